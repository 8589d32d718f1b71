"""The charts' geometry, in percentages: a chart fits any width, and its text keeps its size."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from hardwon_transcripts.usage import Usage

MAX_COLUMNS = 400  # a year by the day; beyond that a column is one or more weeks
MIN_COLUMNS = 7  # a single day does not become one vast bar
DATE_LABELS = 5  # as many as fit on a phone
GRID_STEPS = 4
MONTHS_FROM_DAYS = 120  # a longer span is labelled with months


class Axis(NamedTuple):
    """A vertical scale between round numbers, which takes in zero."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Sequence[float], least_step: float) -> "Axis":
        low, high = min([0, *values]), max([0, *values])
        rough = max((high - low) / GRID_STEPS, least_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([number * step for number in range(first, last + 1)])

    def y(self, value: float) -> float:
        """How far below the top `value` lies."""
        return round(100 * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0]), 2)


class Column(NamedTuple):
    x: float
    start: date
    usage: Usage


class Calendar(NamedTuple):
    """Usage over time. Days without any keep their room, and have no column."""

    columns: list[Column]
    width: float
    days: int  # in a column
    labels: list[tuple[float, str]]
    cost: Axis
    tokens: Axis


def calendar(usage: Mapping[date, Usage], period: Sequence[date] = ()) -> Calendar:
    """A chart of the days in `usage`, wide enough to take in those of `period` too."""
    last = max([*usage, *period])
    span = max((last - min([*usage, *period])).days + 1, MIN_COLUMNS)
    first = last - timedelta(span - 1)
    days = 1 if span <= MAX_COLUMNS else 7 * math.ceil(span / 7 / MAX_COLUMNS)
    width = 100 / math.ceil(span / days)
    sums: dict[int, Usage] = defaultdict(Usage)
    for day, used in usage.items():
        sums[(day - first).days // days].include(used)
    columns = [Column(i * width, first + timedelta(i * days), sums[i]) for i in sorted(sums)]
    labels = [((offset + 0.5) / days * width, text) for offset, text in _labels(first, span)]
    cost = Axis.over([column.usage.cost or 0 for column in columns], least_step=0.01)
    tokens = Axis.over([column.usage.tokens for column in columns], least_step=1)
    return Calendar(columns, width, days, labels, cost, tokens)


class Trend(NamedTuple):
    points: list[tuple[float, float]]  # each one's x, and its value
    axis: Axis


def trend(values: Sequence[float]) -> Trend:
    points = [(100 * (index + 0.5) / len(values), value) for index, value in enumerate(values)]
    return Trend(points, Axis.over(values, least_step=0.01))


def _labels(first: date, span: int) -> list[tuple[int, str]]:
    """A few dates at even steps, each with its distance in days from `first`."""
    days = [first + timedelta(offset) for offset in range(span)]
    if span < MONTHS_FROM_DAYS:
        return [((day - first).days, f"{day.day} {day:%b}") for day in _few(days)]
    months = _few([day for day in days if day.day == 1])
    # A year on every label would make them touch on a phone.
    return [
        ((day - first).days, f"{day:%b}" if day.year == year else f"{day:%b %Y}")
        for day, year in zip(months, [None, *(day.year for day in months)], strict=False)
    ]


def _few(days: list[date]) -> list[date]:
    stride = math.ceil(len(days) / DATE_LABELS)
    return days[stride // 2 :: stride]
