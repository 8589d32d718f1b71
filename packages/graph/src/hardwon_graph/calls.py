"""Tool calls."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any

from hardwon_graph._columns import flag, holds_secret, marks, masked, pack, storable, unpack
from hardwon_graph.hashing import digest
from hardwon_graph.records import Call
from hardwon_graph.store import Graph

# Together these keep a call under 1 kB.
_MAX_TOOL_CHARS = 80
_MAX_ERROR_CHARS = 200
_MAX_LISTS_BYTES = 550  # paths and places together

_RECENT = "id > (SELECT max(id) FROM calls) - 200"
_FIELDS = Call._fields[:-1]
_CALLS = f"SELECT {', '.join(Call._fields)} FROM calls"
_PLACED_CALLS = f"SELECT execution, {', '.join(Call._fields)} FROM calls"


def fingerprint(arguments: str) -> bytes:
    """The SHA-256 by which equal calls are recognised."""
    return digest(arguments.encode("utf-8", "replace"))


def is_recent_error(graph: Graph, signature: str) -> bool:
    """Whether a recent call holds this very signature, which then has nothing left to mask.

    Errors come in runs, and loading the redactor is the dearest part of recording one.
    """
    query = f"SELECT 1 FROM calls WHERE {_RECENT} AND error = ?"
    return signature.isprintable() and bool(graph.db.execute(query, (signature,)).fetchone())


def add_call(graph: Graph, execution: int, key: str | int, call: Call) -> Call:
    """Store a call, which the agent knows as `key`, and return it as stored."""
    call = fit(graph, call)
    cursor = graph.db.execute(
        f"INSERT INTO calls (execution, key, {', '.join(_FIELDS)})"
        f" VALUES ({marks(len(_FIELDS) + 2)})",
        (execution, short_key(key), *_row(call)),
    )
    return call._replace(id=cursor.lastrowid or 0)


def replace_call(graph: Graph, call: Call) -> Call:
    """Overwrite the call with this id, which keeps its place, and return it as stored."""
    call = fit(graph, call)
    columns = ", ".join(f"{field} = ?" for field in _FIELDS)
    graph.db.execute(f"UPDATE calls SET {columns} WHERE id = ?", (*_row(call), call.id))
    return call


def find_call(graph: Graph, session: int | None, key: str | int) -> tuple[int, Call] | None:
    """The latest call known as `key` in `session`, or in any, with the id of its execution."""
    own = (
        ""
        if session is None
        else "AND execution IN (SELECT id FROM executions WHERE session = :of)"
    )
    row = graph.db.execute(
        f"{_PLACED_CALLS} WHERE key = :key {own} ORDER BY time DESC LIMIT 1",
        {"key": short_key(key), "of": session},
    ).fetchone()
    return (row[0], _call(row[1:])) if row else None


def calls_of(graph: Graph, execution: int, last: int = -1) -> list[Call]:
    """An execution's calls, or only the `last` few, in the order in which they began."""
    query = f"{_CALLS} WHERE execution = ? ORDER BY id DESC LIMIT ?"
    return [_call(row) for row in graph.db.execute(query, (execution, last))][::-1]


def call_statuses(graph: Graph, execution: int) -> dict[int, str]:
    """The status of each of an execution's calls, in their order, by its short key."""
    query = "SELECT key, status FROM calls WHERE execution = ? ORDER BY id"
    return dict(graph.db.execute(query, (execution,)))


def put_in_order(graph: Graph, execution: int, keys: Sequence[int]) -> None:
    """Move each call with one of these short keys ahead of those whose keys follow it.

    Calls are ordered by their ids, so those that move exchange theirs.
    """
    query = "SELECT key, id FROM calls WHERE execution = ? ORDER BY id"
    rows = graph.db.execute(query, (execution,)).fetchall()
    ids = dict(rows)
    wanted = [ids[key] for key in keys if key in ids]
    places, taken, order = {call: place for place, call in enumerate(wanted)}, 0, []
    for _, call in rows:
        if call not in places:
            order.append(call)
        elif places[call] >= taken:
            order += wanted[taken : places[call] + 1]
            taken = places[call] + 1
    moves = {old: new for old, (_, new) in zip(order, rows, strict=True) if old != new}
    # By way of negative ids, as no two calls may share one even for a moment.
    graph.db.executemany("UPDATE calls SET id = ? WHERE id = ?", [(-moves[n], n) for n in moves])
    graph.db.execute("UPDATE calls SET id = -id WHERE id < 0")
    query = "SELECT reported_after FROM executions WHERE id = ?"
    (last,) = graph.db.execute(query, (execution,)).fetchone()
    query = "UPDATE executions SET reported_after = ?, settled = 0 WHERE id = ?"
    graph.db.execute(query, (moves.get(last, last), execution))


def execution_at(graph: Graph, session: int, time: float) -> int | None:
    """The id of the session's execution that a call of that time belongs to."""
    query = "SELECT max(id) FROM executions WHERE session = ? AND started <= ?"
    found: int | None = graph.db.execute(query, (session, time)).fetchone()[0]
    return found


def running_calls(graph: Graph) -> list[tuple[int, Call]]:
    """Of the recent calls, those that have not ended, each with the id of its execution."""
    rows = graph.db.execute(
        f"{_PLACED_CALLS} WHERE {_RECENT} AND status = 'running' ORDER BY id DESC"
    )
    return [(row[0], _call(row[1:])) for row in rows]


def link_resolutions(graph: Graph, execution: int, edits: Mapping[int, int]) -> None:
    """Record which edit resolved which of an execution's failed calls, both by id."""
    graph.db.execute(
        "UPDATE calls SET resolved_by = NULL WHERE execution = ? AND resolved_by", (execution,)
    )
    graph.db.executemany(
        "UPDATE calls SET resolved_by = ? WHERE id = ?",
        [(edit, call) for call, edit in edits.items()],
    )


def short_key(key: str | int) -> int:
    """All that is stored of an agent's id for a call. It can be given in place of that id."""
    return key if isinstance(key, int) else int.from_bytes(fingerprint(key)[:8], signed=True)


def fit(graph: Graph, call: Call) -> Call:
    """A call as it would be stored: redacted, and cut to size."""
    if len(pack(call.checked + call.failed_in)) > _MAX_LISTS_BYTES:
        call = call._replace(checked=(call.fingerprint[:4].hex(),), failed_in=())  # like no other
    paths: list[str] = []
    for path in filterfalse(holds_secret, call.paths):
        if len(pack([*call.checked, *call.failed_in, *paths, path])) > _MAX_LISTS_BYTES:
            break
        paths.append(path)
    error = call.error
    if error and not is_recent_error(graph, error):
        error = masked(error, _MAX_ERROR_CHARS).replace("\n", " ")
    return call._replace(tool=storable(call.tool, _MAX_TOOL_CHARS), paths=tuple(paths), error=error)


def _row(call: Call) -> tuple[object, ...]:
    return tuple(pack(value) if isinstance(value, tuple) else value for value in call[:-1])


def _call(row: tuple[Any, ...]) -> Call:
    call = Call(*row)
    return call._replace(
        paths=unpack(row[5]),
        edited=bool(call.edited),
        passed=flag(call.passed),
        subagent=bool(call.subagent),
        checked=unpack(row[-3]),
        failed_in=unpack(row[-2]),
    )
