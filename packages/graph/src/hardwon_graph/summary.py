"""The whole graph in figures, and the rows that metrics are computed from."""

from typing import Literal, NamedTuple

from hardwon_graph._columns import flag, unpack
from hardwon_graph.experiences import Lesson
from hardwon_graph.records import Outcome, Strategy
from hardwon_graph.sessions import RULE
from hardwon_graph.store import Graph


class LiveTask(NamedTuple):
    """A task that hooks captured. Until it has an experience, its outcome is None."""

    id: int
    time: float
    session: int
    held_out: bool | None
    context_chars: int  # of the contexts that it was given
    alerts: int
    alert_chars: int  # with those of the accepted lessons' rules
    recommended: Strategy | None  # None where no similar task had a known outcome
    outcome: Outcome | None
    calls: int
    tokens: int
    seconds: float
    regret: float | None


class Told(NamedTuple):
    """All that agents were told, in tasks or before any."""

    contexts: int
    alerts: int
    rules: int  # of saved lessons
    characters: int


TaskFilter = Literal["live", "told", "backfilled"]

_IS_RULE = f"kind LIKE '{RULE}%'"
_FILTERS: dict[TaskFilter, str] = {
    "live": "origin = 'live' ORDER BY t.id DESC",
    "told": """rule_chars OR x.id IN (SELECT execution FROM alerts)
        OR x.id IN (SELECT execution FROM contexts WHERE delivered) ORDER BY t.id DESC""",
    "backfilled": "origin != 'live' ORDER BY time DESC, t.id DESC",
}
_ROWS = {
    "tasks": "tasks",
    "tool_calls": "calls",
    "experiences": "experiences",
    "lessons": "lessons",
    "known_fixes": "lessons WHERE error != ''",
    "sessions": "sessions",
    "backfilled": "experiences JOIN tasks USING (id) WHERE origin != 'live'",
}
COUNTED = tuple(_ROWS)


def counts(graph: Graph) -> dict[str, int]:
    return {
        name: graph.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
        for name, rows in _ROWS.items()
    }


def live_tasks(graph: Graph) -> list[LiveTask]:
    """Every task that was not backfilled, oldest first."""
    rows = graph.db.execute(f"""
        SELECT t.id, t.time, x.session, x.held_out,
            (SELECT total(length(text)) FROM contexts WHERE execution = x.id AND delivered),
            (SELECT count(*) FROM alerts WHERE execution = x.id AND NOT {_IS_RULE}),
            (SELECT total(length(text)) FROM alerts WHERE execution = x.id) + x.rule_chars,
            (SELECT strategy FROM candidates WHERE task = t.id
                AND (SELECT total(tried) FROM candidates WHERE task = t.id) ORDER BY id LIMIT 1),
            e.outcome, coalesce(e.calls, 0), coalesce(e.tokens, 0), x.seconds, e.regret
        FROM tasks AS t
        JOIN executions AS x ON x.task = t.id
        LEFT JOIN experiences AS e ON e.id = t.id
        WHERE t.origin = 'live' ORDER BY t.id
    """)
    return [
        task._replace(
            held_out=flag(task.held_out),
            context_chars=int(task.context_chars),
            alert_chars=int(task.alert_chars),
        )
        for task in map(LiveTask._make, rows)
    ]


def told(graph: Graph) -> Told:
    """Version 0.1 kept only the length of a task's rules, and those count as one."""
    row = graph.db.execute(f"""
        SELECT (SELECT count(*) FROM contexts WHERE delivered),
            (SELECT count(*) FROM alerts WHERE NOT {_IS_RULE}),
            total(max(1, (SELECT count(*) FROM alerts WHERE execution = x.id AND {_IS_RULE}))),
            total(rule_chars) + (SELECT total(length(text)) FROM alerts)
                + (SELECT total(length(text)) FROM contexts WHERE delivered)
        FROM executions AS x WHERE rule_chars
    """).fetchone()
    return Told(*map(int, row))


def latest_tasks(graph: Graph, which: TaskFilter, limit: int) -> list[int]:
    """The ids of the newest tasks: live ones, those that were told something, or backfilled."""
    query = "SELECT t.id FROM tasks AS t LEFT JOIN executions AS x ON x.task = t.id"
    return [
        row[0] for row in graph.db.execute(f"{query} WHERE {_FILTERS[which]} LIMIT ?", (limit,))
    ]


def latest_fixes(graph: Graph, limit: int) -> list[Lesson]:
    """The newest known fix of each error."""
    query = "SELECT experience, error, files, max(id) FROM lessons WHERE error != '' GROUP BY error"
    rows = graph.db.execute(f"{query} ORDER BY 4 DESC LIMIT ?", (limit,))
    return [Lesson(task, error, unpack(files), number) for task, error, files, number in rows]


def first_live_session(graph: Graph) -> int | None:
    """The id of the first session that a hook saw."""
    query = "SELECT min(id) FROM sessions WHERE origin = 'live'"
    first: int | None = graph.db.execute(query).fetchone()[0]
    return first


def last_captures(graph: Graph) -> dict[str, float]:
    """When a hook last recorded something, for each agent."""
    return dict(
        graph.db.execute(
            "SELECT agent, max(coalesce(x.updated, s.started)) FROM sessions AS s"
            " LEFT JOIN executions AS x ON x.session = s.id WHERE origin = 'live' GROUP BY agent"
        )
    )
