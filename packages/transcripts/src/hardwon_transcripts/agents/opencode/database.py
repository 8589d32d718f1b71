"""The sessions in OpenCode's database, in the tables of version 1, of version 2, or of both.

Version 2 copies the old sessions under the same ids and leaves the old tables. Its copies lack the
tokens of compactions, and version 1 may have written since. So a message is taken from the old
tables if it is there, and otherwise from the new ones.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon_transcripts._payloads import Payload, text
from hardwon_transcripts.agents.opencode.connection import Unreadable
from hardwon_transcripts.agents.opencode.messages import Conversation, Thread, moment, tokens
from hardwon_transcripts.files import File

ROW_BYTES = 2000  # about what a real row holds; measuring them would mean reading them
NEWEST_ROWS = 32  # only a reply under way changes its rows, so older ones need no look


class _Schema(NamedTuple):
    sessions: str
    messages: str
    parts: str


_OLD = _Schema("session", "message", "part")
_NEW = _Schema("session_v2", "session_message", "session_part")
# The order of each table's index on its session, from the newest row back.
_NEWEST_FIRST = {
    "message": "time_created DESC",
    "part": "rowid DESC",
    "session_message": "seq DESC",
    "session_part": "message_id DESC, ordinal DESC",
}


def list_threads(
    db: sqlite3.Connection, path: Path, since: float
) -> list[tuple[Thread, File | None]]:
    """Every thread and, if it has changed since, its size and time. No message's JSON is read."""
    tables = _tables(db)
    schemas = [schema for schema in (_OLD, _NEW) if {schema.sessions, schema.messages} <= tables]
    if not schemas:
        raise Unreadable("the database has none of OpenCode's session tables")
    threads: dict[str, Thread] = {}
    files: dict[str, File] = {}
    for schema in schemas:
        query = _survey_query(schema, tables, _columns(db, schema.sessions))
        for *names, created, first, rows, changed in db.execute(query, {"since": since * 1000}):
            key, parent, origin, cwd = (str(name or "") for name in names)
            start = moment(created, 0.0)
            threads[key] = Thread(key, parent, origin, cwd, start, moment(first, start))
            if rows:
                _, size, modified, _ = files.get(key, File(path, 0, 0.0))
                modified = max(modified, moment(changed, start))
                files[key] = File(path, size + rows * ROW_BYTES, modified)
    return [(thread, files.get(key)) for key, thread in threads.items()]


def fill(db: sqlite3.Connection, thread: str, conversation: Conversation) -> Conversation:
    """Add the thread's messages, a row at a time."""
    tables = _tables(db)

    def rows(table: str, columns: str, order: str) -> Iterator[tuple[str, str, bytes]]:
        query = (
            f"SELECT {columns}, ifnull(CAST(data AS BLOB), x'') FROM {table}"
            f" WHERE session_id = ? ORDER BY {order}"
        )
        wanted = conversation.wants_parts or table not in (_OLD.parts, _NEW.parts)
        return db.execute(query, [thread]) if wanted and table in tables else iter(())

    before, about = (
        _session(db, schema.sessions, thread) if schema.sessions in tables else {}
        for schema in (_OLD, _NEW)
    )
    conversation.title = text(about or before, "title")
    for key, _, data in rows(_OLD.messages, "id, ''", "time_created, id"):
        fields = conversation.decode(data)
        conversation.add_message(key, text(fields, "role"), fields)
    for key, _, data in rows(_OLD.parts, "message_id, ''", "rowid"):
        conversation.add_part(key, conversation.decode(data))
    if _NEW.sessions not in tables:  # version 1 has a `session_message` too
        return conversation
    old = set(conversation.messages)
    for key, kind, data in rows(_NEW.messages, "id, type", "seq"):
        if key not in old:
            conversation.add_message(key, kind, conversation.decode(data))
    for key, _, data in rows(_NEW.parts, "message_id, ''", "message_id, ordinal"):
        if key not in old:
            conversation.add_part(key, conversation.decode(data))
    totals = {name.removeprefix("tokens_"): value for name, value in about.items()}
    cache = {name: totals.get(f"cache_{name}") for name in ("write", "read")}
    conversation.totals = tokens(totals | {"cache": cache})
    return conversation


def _session(db: sqlite3.Connection, table: str, thread: str) -> Payload:
    """Its row, by whichever columns this version has."""
    row = db.execute(f"SELECT * FROM {table} WHERE id = ?", [thread]).fetchone()
    return dict(zip(_columns(db, table), row or (), strict=False))


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    return [name for name, *_ in db.execute(f"SELECT * FROM {table} LIMIT 0").description]


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _survey_query(schema: _Schema, tables: set[str], columns: list[str]) -> str:
    """The counts come from the indexes. A session from before the period costs a row per table."""
    present = [table for table in (schema.messages, schema.parts) if table in tables]

    def last_change(newest: int) -> str:
        looks = (
            f"ifnull((SELECT max(time_updated) FROM (SELECT time_updated FROM {table}"
            f" WHERE session_id = s.id ORDER BY {_NEWEST_FIRST[table]} LIMIT {newest})), 0)"
            for table in present
        )
        return f"max(s.time_updated, {', '.join(looks)})"

    counts = " + ".join(f"(SELECT count(*) FROM {t} WHERE session_id = s.id)" for t in present)
    forked_from = "fork_session_id" if "fork_session_id" in columns else "NULL"
    return (
        f"SELECT id, parent_id, {forked_from}, directory, time_created,"
        f" (SELECT min(time_created) FROM {schema.messages} WHERE session_id = s.id),"
        f" CASE WHEN {last_change(1)} >= :since THEN {counts} END,"
        f" CASE WHEN {last_change(1)} >= :since THEN {last_change(NEWEST_ROWS)} END"
        f" FROM {schema.sessions} s"
    )
