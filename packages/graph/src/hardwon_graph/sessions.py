"""Sessions, their executions, and the alerts raised in those."""

from collections.abc import Iterable
from typing import Any

from hardwon_graph._columns import flag, marks, masked, pack, storable, unpack
from hardwon_graph.records import Alert, Execution, Origin, Session
from hardwon_graph.store import Graph

MAX_KEY_CHARS = 200
_MAX_REPORT_CHARS = 300  # of the steps and the evidence that an agent reports
RULE = "rule "  # in the table of alerts, this and a lesson's id note that its rule was given
_MAX_TOPICS = 200  # per session; the agent will have forgotten older ones

_SESSIONS = f"SELECT {', '.join(Session._fields)} FROM sessions"
_EXECUTIONS = f"SELECT {', '.join(Execution._fields)} FROM executions"


def find_session(graph: Graph, agent: str | None, key: str) -> Session | None:
    """The session that `agent`, or with None any agent, knows as `key`."""
    row = graph.db.execute(
        f"{_SESSIONS} WHERE key = ? AND agent = coalesce(?, agent)",
        (storable(key, MAX_KEY_CHARS), agent),
    ).fetchone()
    return _session(row) if row else None


def get_session(graph: Graph, session: int) -> Session:
    return _session(graph.db.execute(f"{_SESSIONS} WHERE id = ?", (session,)).fetchone())


def open_session(
    graph: Graph, agent: str, key: str, time: float, origin: Origin = "live"
) -> Session:
    """Find the session, or add it."""
    if session := find_session(graph, agent, key):
        return session
    cursor = graph.db.execute(
        "INSERT INTO sessions (agent, key, origin, started) VALUES (?, ?, ?, ?)",
        (agent, storable(key, MAX_KEY_CHARS), origin, time),
    )
    return get_session(graph, cursor.lastrowid or 0)


def note_told(graph: Graph, session: int, topics: Iterable[str]) -> None:
    told = dict.fromkeys((*get_session(graph, session).told, *topics))
    graph.db.execute(
        "UPDATE sessions SET told = ? WHERE id = ?", (pack(list(told)[-_MAX_TOPICS:]), session)
    )


def note_compaction(graph: Graph, session: int) -> None:
    """The agent has lost what it was told."""
    graph.db.execute("UPDATE sessions SET told = '[]', compacted = 1 WHERE id = ?", (session,))


def note_activity(graph: Graph, session: int) -> None:
    graph.db.execute("UPDATE sessions SET compacted = 0 WHERE id = ? AND compacted", (session,))


def last_active(graph: Graph, session: int) -> float:
    """The time of the session's last prompt or call, or 0 if it has none."""
    query = "SELECT coalesce(max(updated), 0) FROM executions WHERE session = ?"
    return float(graph.db.execute(query, (session,)).fetchone()[0])


def start_execution(graph: Graph, session: int, task: int | None, time: float) -> Execution:
    execution = Execution(0, session, task, started=time, updated=time)
    cursor = graph.db.execute(
        f"INSERT INTO executions VALUES (NULL, {marks(len(execution) - 1)})", execution[1:]
    )
    return execution._replace(id=cursor.lastrowid or 0)


def update_execution(graph: Graph, execution: Execution, **changes: Any) -> Execution:
    """Change some fields, and return the new record. `steps` and `evidence` are redacted."""
    for field in changes.keys() & {"steps", "evidence"}:
        changes[field] = masked(changes[field], _MAX_REPORT_CHARS)
    changed = execution._replace(**changes)  # refuses a name that is no field
    columns = ", ".join(f"{field} = ?" for field in changes)
    graph.db.execute(
        f"UPDATE executions SET {columns} WHERE id = ?", (*changes.values(), execution.id)
    )
    return changed


def get_execution(graph: Graph, execution: int) -> Execution:
    return _executions(graph, "id = ?", execution)[0]


def current_execution(graph: Graph, session: int) -> Execution | None:
    """The session's latest execution, stopped or not."""
    return next(iter(_executions(graph, "session = ? ORDER BY id DESC LIMIT 1", session)), None)


def execution_of(graph: Graph, task: int) -> Execution | None:
    """A task that was learned from a commit has none."""
    return next(iter(_executions(graph, "task = ?", task)), None)


def latest_executions(graph: Graph, limit: int) -> list[Execution]:
    """The executions of the newest live tasks, newest first."""
    live = "(SELECT origin FROM tasks WHERE id = task) = 'live'"
    return _executions(graph, f"{live} ORDER BY id DESC LIMIT ?", limit)


def unsettled_executions(graph: Graph, limit: int) -> list[Execution]:
    """Executions with calls that no experience reflects yet, the latest first."""
    worked = "EXISTS (SELECT 1 FROM calls WHERE execution = executions.id)"
    return _executions(graph, f"NOT settled AND {worked} ORDER BY updated DESC LIMIT ?", limit)


def awaits_context(graph: Graph, execution: int) -> bool:
    """Whether a context is held for it. Most hooks need to know no more of `contexts`."""
    query = "SELECT 1 FROM contexts WHERE execution = ? AND NOT delivered"
    return bool(graph.db.execute(query, (execution,)).fetchone())


def add_alert(graph: Graph, execution: int, alert: Alert) -> None:
    graph.db.execute("INSERT INTO alerts VALUES (?, ?, ?, ?)", (execution, *alert))


def alerts_of(graph: Graph, execution: int) -> list[Alert]:
    query = "SELECT time, kind, text FROM alerts WHERE execution = ? ORDER BY time"
    rows = graph.db.execute(query, (execution,))
    return [Alert(*row) for row in rows if not row[1].startswith(RULE)]


def note_rule(graph: Graph, execution: int, time: float, lesson: str) -> None:
    """A saved lesson's rule was given. Its words are not kept, as they may hold a command."""
    query = "INSERT OR IGNORE INTO alerts VALUES (?, ?, ?, '')"
    graph.db.execute(query, (execution, time, RULE + storable(lesson, MAX_KEY_CHARS)))


def rules_of(graph: Graph, execution: int) -> list[str]:
    """The ids of the saved lessons whose rules an execution was given."""
    query = "SELECT kind FROM alerts WHERE execution = ? ORDER BY time"
    kinds = (kind for (kind,) in graph.db.execute(query, (execution,)))
    return [kind.removeprefix(RULE) for kind in kinds if kind.startswith(RULE)]


def _session(row: tuple[Any, ...]) -> Session:
    return Session(*row)._replace(told=unpack(row[-2]), compacted=bool(row[-1]))


def _executions(graph: Graph, condition: str, value: int) -> list[Execution]:
    found = map(Execution._make, graph.db.execute(f"{_EXECUTIONS} WHERE {condition}", (value,)))
    return [
        one._replace(
            stopped=bool(one.stopped), settled=bool(one.settled), held_out=flag(one.held_out)
        )
        for one in found
    ]
