"""Adds up tokens and cost for `usage` and the panel."""

import os
from collections import Counter
from dataclasses import dataclass

from hardwon_cli.lookback.reading import Scope, notes, read, why_empty
from hardwon_reflect.excerpts import place
from hardwon_transcripts.files import Skipped
from hardwon_transcripts.reader import Progress
from hardwon_transcripts.usage import Grouping, Ledger, Usage


@dataclass(frozen=True)
class Row:
    key: str
    usage: Usage
    agent: str = ""  # these three are for sessions
    project: str = ""
    start: float | None = None


@dataclass(frozen=True)
class Spending:
    totals: Usage
    rows: dict[Grouping, list[Row]]  # days in order; otherwise the costliest first
    skipped: list[Skipped]
    notes: list[str]
    empty: str = ""  # why there are no sessions, if there are none


def add_up(scope: Scope, *groupings: Grouping, progress: Progress | None = None) -> Spending:
    reading = read(scope, progress, events=False)
    ledger = Ledger(*groupings)
    sessions: dict[str, tuple[str, str, float]] = {}
    for session in reading:
        ledger.add(session)
        sessions[session.id] = session.agent, session.project, session.start
    shown = _names({project for _, project, _ in sessions.values()})

    def row(by: Grouping, key: str, usage: Usage) -> Row:
        _mask_models(usage)
        if by == "session":
            agent, project, start = sessions.get(key, ("", "", None))
            return Row(_session(key), usage, agent, shown.get(project, ""), start)
        return Row(shown[key] if by == "project" and key in shown else place(key), usage)

    rows = {
        by: [row(by, *item) for item in sorted(sums.items(), key=None if by == "day" else _by_cost)]
        for by, sums in ledger.rows.items()
    }
    _mask_models(ledger.totals)
    empty = "" if sessions else why_empty(reading, scope)
    return Spending(ledger.totals, rows, reading.skipped, notes(reading, scope), empty)


def _names(projects: set[str]) -> dict[str, str]:
    """Two users' `~/app` are told apart by a number. The one on this machine has none."""
    names, seen = {}, Counter[str]()
    home = os.path.join(os.path.expanduser("~"), "")
    for project in sorted(projects, key=lambda project: (not project.startswith(home), project)):
        name = place(project)
        seen[name] += 1
        names[project] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _mask_models(usage: Usage) -> None:
    # A gateway's name for a model can be an address with a key in it, or a local file's path.
    usage.unpriced_models = set(map(place, usage.unpriced_models))


def _session(name: str) -> str:
    """Nearly every id is a UUID, which the redactor need not see."""
    return place(name) if name.strip("0123456789abcdef-") else name


def _by_cost(item: tuple[str, Usage]) -> tuple[float, int, str]:
    key, usage = item
    return -(usage.cost or 0), -usage.tokens, key
