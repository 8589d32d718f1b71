"""Writes small OpenCode databases and exports, in the formats of its versions 1 and 2."""

import json
import sqlite3
from itertools import count

START = 1_780_000_000_000  # milliseconds, as all of OpenCode's times
_ROW = "session_id, time_created INTEGER, time_updated INTEGER, data"
_SESSION = "id PRIMARY KEY, parent_id, title, directory, time_created INT, time_updated INT"
_TOKENS = ("input", "output", "reasoning", "cache_read", "cache_write")
_TABLES = {
    1: f"""
        CREATE TABLE session ({_SESSION});
        CREATE TABLE message (id PRIMARY KEY, {_ROW});
        CREATE TABLE part (id PRIMARY KEY, message_id, {_ROW});
        CREATE INDEX message_idx ON message (session_id, time_created, id);
        CREATE INDEX part_idx ON part (session_id);
    """,
    2: f"""
        CREATE TABLE session_v2 (
            {_SESSION}, fork_session_id, {", ".join(f"tokens_{name} DEFAULT 0" for name in _TOKENS)}
        );
        CREATE TABLE session_part (message_id, ordinal, {_ROW});
        CREATE INDEX session_part_idx ON session_part (session_id, message_id, ordinal);
    """,
}
_COMMON = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS credential (value);
    CREATE TABLE IF NOT EXISTS account (access_token);
    CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, type, seq, {_ROW});
    CREATE INDEX IF NOT EXISTS session_message_idx ON session_message (session_id, seq);
"""
_serials = count()


def prompt(at, text):
    return {"id": f"msg_{next(_serials)}", "kind": "user", "at": START + at, "text": text}


def reply(at, *calls, model="gpt-5.4", **tokens):
    """By default it costs 100 tokens of input and 10 of output."""
    used = {"input": 100, "output": 10, "reasoning": 0, "cache": {"read": 0, "write": 0}} | tokens
    own = {"calls": calls, "model": model, "tokens": used}
    return {"id": f"msg_{next(_serials)}", "kind": "assistant", "at": START + at, **own}


def tool(name, given, output="", **state):
    done = {"status": "error" if "error" in state else "completed", "input": given}
    return {"id": f"call_{next(_serials):020}", "name": name, "output": output, **done, **state}


def shell(command, output="", exit_code=0):
    return tool("bash", {"command": command}, output, metadata={"exit": exit_code})


def copies(messages):
    """As a fork has them: under new ids."""
    return [message | {"id": f"msg_{next(_serials)}"} for message in messages]


class Database:
    """Each change is committed and closed, so no log is left."""

    def __init__(self, path, *versions):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.version = path, versions[-1]
        self.run(_COMMON + "".join(_TABLES[version] for version in versions))

    def run(self, script, rows=()):
        db = sqlite3.connect(self.path)
        db.executescript(script)
        for table, row in rows:
            marks = ", ".join("?" * len(row))
            db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])
        db.commit()
        db.close()

    def add(self, key, messages, *, cwd="/work/app", at=None, version=None, **columns):
        version = version or self.version
        created = messages[0]["at"] if at is None else START + at
        times = {"time_created": created, "time_updated": created}
        session = {"id": key, "directory": cwd, **times, **columns}
        rows = [("session" if version == 1 else "session_v2", session)]
        for number, message in enumerate(messages):
            fields, parts = _stored(message, version)
            row = {"session_id": key, **dict.fromkeys(times, message["at"])}
            own = row | {"id": message["id"], "data": json.dumps(fields)}
            if version == 2:
                rows.append(("session_message", own | {"type": message["kind"], "seq": number}))
                continue
            rows.append(("message", own))
            for part in parts:
                names = {"id": f"prt_{next(_serials)}", "message_id": message["id"]}
                rows.append(("part", row | names | {"data": json.dumps(part)}))
        self.run("", rows)


def export(key, messages, version, *, cwd="/work/app", **more):
    """What `opencode export` prints."""
    place = {"directory": cwd} if version == 1 else {"location": {"directory": cwd}}
    info = {"id": key, "time": {"created": messages[0]["at"]}, **place, **more}
    listed = []
    for message in messages:
        fields, parts = _stored(message, version)
        fields["id"] = message["id"]
        old = {"info": fields, "parts": parts}
        listed.append(old if version == 1 else fields | {"type": message["kind"]})
    return json.dumps({"info": info, "messages": listed}, indent=2)


def _stored(message, version):
    """The message's JSON and, in version 1, that of its parts."""
    at = message["at"]
    fields = {"time": {"created": at}} | ({"role": message["kind"]} if version == 1 else {})
    if message["kind"] == "user":
        text = {"text": message["text"]}
        return (fields, [{"type": "text", **text}]) if version == 1 else (fields | text, [])
    fields |= {"tokens": message["tokens"], "time": {"created": at, "completed": at + 9}}
    parts = [_tool_part(call, at + 1, version) for call in message["calls"]]
    if version == 1:
        return fields | {"modelID": message["model"]}, parts
    return fields | {"model": {"id": message["model"]}, "content": parts}, []


def _tool_part(call, at, version):
    state = dict(call)
    key, name = state.pop("id"), state.pop("name")
    if version == 1:
        state["time"] = {"start": at, "end": at + 5}
        return {"type": "tool", "callID": key, "tool": name, "state": state}
    state["content"] = [{"type": "text", "text": state.pop("output")}]
    times = {"created": at, "ran": at, "completed": at + 5}
    return {"type": "tool", "id": key, "name": name, "state": state, "time": times}
