"""Adds up tokens and cost for `usage` and the panel."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hardwon_cli.lookback.reading import Scope, gathering, notes, why_empty
from hardwon_reflect.excerpts import cut, one_line, place
from hardwon_reflect.known_secrets import without_suspects
from hardwon_reflect.phrases import compact, dollars, listing
from hardwon_transcripts.files import Skipped
from hardwon_transcripts.gathering import Product
from hardwon_transcripts.reader import Progress
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.usage import CALENDAR, Grouping, Ledger, Part, Usage, parts_of

_TITLE_CHARS = 120
_MODELS_REMEMBERED = 64


@dataclass(frozen=True)
class Row:
    key: str
    usage: Usage
    agent: str = ""  # these are for sessions
    project: str = ""
    start: float | None = None
    title: str = ""


@dataclass(frozen=True)
class Spending:
    totals: Usage
    rows: dict[Grouping, list[Row]]  # dates in order; otherwise the costliest first
    skipped: list[Skipped]
    notes: list[str]
    empty: str = ""  # why there are no sessions, if there are none


class _Spent(NamedTuple):
    """What the cache keeps of a session."""

    agent: str
    project: str
    start: float
    title: str
    parts: list[Part]


def _spent(session: Session) -> _Spent:
    parts = [(_name(model), time, masked(usage)) for model, time, usage in parts_of(session)]
    title = cut(without_suspects(one_line(session.title, 2 * _TITLE_CHARS)), _TITLE_CHARS)
    return _Spent(session.agent, session.project, session.start, title, parts)


_SPENT = Product("usage", _spent, _Spent, events=False)


def add_up(scope: Scope, *groupings: Grouping, progress: Progress | None = None) -> Spending:
    found = gathering(scope, progress)
    reading, ledger = found.reading, Ledger(*groupings)
    sessions: dict[str, tuple[str, str, float, str]] = {}
    for name, spent in found.gather(_SPENT):
        ledger.add_parts(name, spent.project, spent.agent, spent.parts)
        sessions[name] = spent[:4]
    shown = _names({project for _, project, _, _ in sessions.values()})

    def row(by: Grouping, key: str, usage: Usage) -> Row:
        if by == "session":
            agent, project, start, title = sessions.get(key, ("", "", None, ""))
            return Row(_session(key), usage, agent, shown.get(project, ""), start, title)
        return Row(shown[key] if by == "project" and key in shown else place(key), usage)

    rows = {
        by: [
            row(by, *item)
            for item in sorted(sums.items(), key=None if by in CALENDAR else _by_cost)
        ]
        for by, sums in ledger.rows.items()
    }
    empty = "" if sessions else why_empty(reading, scope)
    return Spending(ledger.totals, rows, reading.skipped, notes(reading, scope), empty)


def cost_text(usage: Usage) -> str:
    """The cost, with a + if it leaves something out."""
    return dollars(usage.cost, partial=usage.is_partial)


def left_out(usage: Usage) -> list[str]:
    """Why a cost has a +, in sentences."""
    unpriced = sorted(map(place, usage.unpriced_extras))
    if usage.unpriced_models:
        models = listing(sorted(map(place, usage.unpriced_models)))
        unpriced.insert(0, f"{compact(usage.unpriced_tokens)} tokens of {models}")
    reasons = []
    if unpriced:
        reasons.append(f"Unpriced, and so left out of the costs marked +: {'; '.join(unpriced)}.")
    if usage.doubtful_characters:
        reasons.append(
            "The count of output tokens cannot be right, so the costs marked + are too low: "
            f"{usage.doubtful_output:,} recorded for replies of "
            f"{usage.doubtful_characters:,} characters."
        )
    return reasons


def _names(projects: set[str]) -> dict[str, str]:
    """Two users' `~/app` are told apart by a number. The one on this machine has none."""
    names, seen = {}, Counter[str]()
    home = os.path.join(os.path.expanduser("~"), "")
    for project in sorted(projects, key=lambda project: (not project.startswith(home), project)):
        name = place(project)
        seen[name] += 1
        names[project] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def masked(usage: Usage) -> Usage:
    # A gateway's name for a model can be an address with a key in it, or a local file's path.
    if usage.unpriced_models or usage.unpriced_extras:
        usage.unpriced_models = set(map(_name, usage.unpriced_models))
        usage.unpriced_extras = set(map(_name, usage.unpriced_extras))
    return usage


_name = lru_cache(_MODELS_REMEMBERED)(place)


def _session(name: str) -> str:
    """Nearly every id is a UUID, which the redactor need not see."""
    return place(name) if name.strip("0123456789abcdef-") else name


def _by_cost(item: tuple[str, Usage]) -> tuple[float, int, str]:
    key, usage = item
    return -(usage.cost or 0), -usage.tokens, key
