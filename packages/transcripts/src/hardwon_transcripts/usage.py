"""Tokens and estimated cost, added up by session, project, model, agent or date."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from typing import Literal

from hardwon_transcripts.prices import SLOT_SECONDS, cost, unpriced_extras
from hardwon_transcripts.sessions import Request, Session

Grouping = Literal["session", "project", "model", "day", "week", "month", "agent"]
CALENDAR: tuple[Grouping, ...] = ("day", "week", "month")
_UNKNOWN = "unknown"


@dataclass(slots=True)
class Usage:
    """A sum of requests. `input` is without cached tokens."""

    requests: int = 0
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    unpriced_tokens: int = 0
    unpriced_models: set[str] = field(default_factory=set)
    _dollars: float = 0.0
    unpriced_extras: set[str] = field(default_factory=set)  # premiums and fees, in words
    doubtful_output: int = 0  # the part of `output` that is too small for what was written
    doubtful_characters: int = 0  # what was written in those replies

    @classmethod
    def of(cls, requests: Iterable[Request]) -> "Usage":
        usage = cls()
        for request in requests:
            usage.add(request, cost(request))
        return usage

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_write + self.cache_read

    @property
    def cost(self) -> float | None:
        """US dollars for the requests that have a price; None if there are only others."""
        return None if self.tokens and self.unpriced_tokens == self.tokens else self._dollars

    @property
    def is_partial(self) -> bool:
        """Whether `cost` is known to leave something out."""
        return bool(self.unpriced_tokens or self.unpriced_extras or self.doubtful_characters)

    @property
    def cache_hit_rate(self) -> float | None:
        """The share of all input that was read from the cache."""
        sent = self.tokens - self.output
        return self.cache_read / sent if sent else None

    def add(self, request: Request, dollars: float | None) -> None:
        self.requests += 1
        self.input += request.input
        self.output += request.output
        self.cache_write += request.cache_write
        self.cache_read += request.cache_read
        if dollars is None:
            self.unpriced_tokens += request.tokens
            self.unpriced_models.add(request.model or _UNKNOWN)
        else:
            self._dollars += dollars
        if request.tier or request.searches:
            self.unpriced_extras.update(unpriced_extras(request))
        if request.output == request.tokens > 0:
            self.unpriced_extras.add("input that was not recorded")
        if request.written:
            self.doubtful_output += request.output
            self.doubtful_characters += request.written

    def include(self, other: "Usage") -> None:
        self.requests += other.requests
        self.input += other.input
        self.output += other.output
        self.cache_write += other.cache_write
        self.cache_read += other.cache_read
        self.unpriced_tokens += other.unpriced_tokens
        self.unpriced_models |= other.unpriced_models
        self._dollars += other._dollars
        self.unpriced_extras |= other.unpriced_extras
        self.doubtful_output += other.doubtful_output
        self.doubtful_characters += other.doubtful_characters


Part = tuple[str, float, Usage]
"""What one model used in the quarter of an hour from that time. No date begins within it."""


class Ledger:
    """Usage in total and under each of the given groupings, from one pass over the sessions."""

    def __init__(self, *groupings: Grouping, zone: tzinfo | None = None) -> None:
        """Days are those of `zone`; by default, local ones. A week's key is its Monday."""
        self.totals = Usage()
        self.rows: dict[Grouping, dict[str, Usage]] = {by: defaultdict(Usage) for by in groupings}
        self._zone = zone

    def add(self, session: Session) -> None:
        self.add_parts(session.id, session.project, session.agent, parts_of(session))

    def add_parts(self, session: str, project: str, agent: str, parts: Iterable[Part]) -> None:
        keys = {"session": session, "project": project, "agent": agent}
        whole = [rows[keys[by] or _UNKNOWN] for by, rows in self.rows.items() if by in keys]
        by_model = self.rows.get("model")
        by_date = [(by, self.rows[by]) for by in CALENDAR if by in self.rows]
        for model, time, part in parts:
            for usage in (self.totals, *whole):
                usage.include(part)
            if by_model is not None:
                by_model[model or _UNKNOWN].include(part)
            for by, rows in by_date:
                day = datetime.fromtimestamp(time, self._zone).date()
                first = day - timedelta(day.weekday()) if by == "week" else day
                rows[str(first)[: 7 if by == "month" else None]].include(part)


def parts_of(session: Session) -> list[Part]:
    parts: dict[tuple[str, float], Usage] = defaultdict(Usage)
    for request in session.requests:
        parts[request.model, request.time // SLOT_SECONDS].add(request, cost(request))
    return [(model, slot * SLOT_SECONDS, usage) for (model, slot), usage in parts.items()]
