"""The graph is the same whether Claude Code waits for every hook or not."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from command_line import hardwon
from conversations import PASSED, approved, failure, stored
from hardwon_cli.hook.process import respond
from hardwon_cli.hook.service import HookService
from hardwon_testkit.repositories import new_repository
from hardwon_testkit.transcripts import REJECTION, Claude
from mcp_client import call as mcp_call

LOGIN = "Fix the login bug where expired tokens are accepted"
EXPORT = "Add a CSV export to the monthly reports page"
NOT_FOUND = "<tool_use_error>String to replace not found in file.</tool_use_error>"
GRAPH = (
    "SELECT execution, tool, category, status, paths, edited, passed, error, output_size,"
    " resolved_by FROM calls ORDER BY id",
    "SELECT prompt, stopped, settled FROM executions JOIN tasks ON tasks.id = task",
    "SELECT files, outcome, strategy, calls, failures FROM experiences",
    "SELECT error, files FROM lessons",
)


class Session:
    """Writes a transcript and sends hooks: all of them, or those of today's install.

    Those that run in the background are held until `land`.
    """

    def __init__(self, folder, clock, *, waits=False):
        self.folder, self.clock, self.waits = approved(folder, "auth.py"), clock, waits
        self.log, self.held, self.lands_at = Claude(folder), [], ""
        self.path = folder.with_suffix(".jsonl")

    def send(self, event, *mode, **fields):
        common = {"session_id": "s", "cwd": str(self.folder), "transcript_path": str(self.path)}
        self.clock[0] += 1
        with closing(HookService()) as service:
            reply = respond(service, ["claude-code", event, *mode], lambda: common | fields)
        if event == self.lands_at:
            self.land()
        return reply

    def land(self):
        held, self.held = self.held, []
        for event, fields in reversed(held):
            self.send(event, **fields)

    def write(self, kind, block, **fields):
        self.clock[0] += 1
        stamp = datetime.fromtimestamp(self.clock[0], UTC).isoformat()
        self.log.line(kind, message={"content": [block]}, timestamp=stamp, **fields).save(self.path)

    def batch(self, *steps):
        """Calls that begin in this order, and end in the opposite one."""
        calls = []
        for tool, given, *_ in steps:
            key = f"toolu_{len(self.log.lines)}"
            self.write("assistant", {"type": "tool_use", "id": key, "name": tool, "input": given})
            calls.append({"tool_name": tool, "tool_input": given, "tool_use_id": key})
        for call in calls:
            if self.waits or call["tool_name"] == "Bash":
                self.send("PreToolUse", *["guards"] * (not self.waits), **call)
        for call, (_, _, result) in reversed(list(zip(calls, steps, strict=True))):
            self.end(call, result)
        if self.waits:
            shown = [c | {"tool_response": s[2]} for c, s in zip(calls, steps, strict=True)]
            self.send("PostToolBatch", tool_calls=shown)

    def end(self, call, result):
        failed = isinstance(result, str)
        event = "PostToolUseFailure" if failed else "PostToolUse"
        fields = call | {"error" if failed else "tool_response": result}
        if result in (REJECTION, NOT_FOUND):
            pass  # it never ran
        elif self.waits or call["tool_name"] in ("Bash", "Edit"):
            self.send(event, **fields)
        else:
            self.held.append((event, fields))
        block = {"tool_use_id": call["tool_use_id"], "content": result if failed else "1\ttext"}
        self.write("user", block | {"is_error": failed}, toolUseResult=result)
        if self.lands_at == "at once":
            self.land()

    def read(self, name="auth.py", result=None):
        return "Read", {"file_path": name}, result or {"file": {"content": "text"}}

    def work(self):
        edit = {"file_path": "auth.py", "new_string": "x"}
        self.send("UserPromptSubmit", prompt=LOGIN)
        self.batch(self.read(), ("Grep", {"pattern": "x"}, {"numFiles": 0}), self.read("b.py"))
        self.batch(self.read("gone.py", "File does not exist."))
        self.batch(("Bash", {"command": "pytest"}, f"Exit code 1\n{failure()}"))
        self.batch(("Edit", edit, NOT_FOUND), ("Bash", {"command": "rm -r x"}, REJECTION))
        self.batch(self.read(), ("Edit", edit, {}), self.read("c.py"))
        self.batch(("Bash", {"command": "pytest"}, {"stdout": PASSED}))
        self.batch(self.read("d.py"))
        self.send("Stop")
        self.send("UserPromptSubmit", prompt=EXPORT)
        self.batch(self.read("e.py"))
        self.batch(("Edit", edit, REJECTION))  # with Esc, after which no Stop comes
        self.send("SessionEnd")
        return [stored(self.folder, query) for query in GRAPH]


@pytest.fixture
def clock(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


@pytest.fixture
def session(project, clock):
    return Session(project, clock)


def tools(session):
    return stored(session.folder, "SELECT execution, tool FROM calls ORDER BY id")


@pytest.mark.parametrize(
    "moment", ["at once", "PostToolUse", "Stop", "UserPromptSubmit", "SessionEnd", "never"]
)
def test_the_graph_is_the_same_whenever_the_background_hooks_land(
    moment, session, clock, tmp_path, home
):
    expected = Session(new_repository(tmp_path / "other"), clock, waits=True).work()
    session.lands_at = moment

    assert session.work() == expected
    assert {row[3] for row in expected[0]} == {"ok", "empty", "failed", "blocked"}
    assert (len(expected[0]), expected[2][0][1]) == (14, "success")
    assert not (home / ".hardwon/logs").exists()


def test_without_a_transcript_a_late_read_does_not_reopen_its_task(session):
    hardwon("config", "read_transcripts", "false")
    session.send("UserPromptSubmit", prompt=LOGIN)
    session.batch(session.read())
    session.send("Stop")
    assert tools(session) == []

    session.land()

    assert stored(session.folder, "SELECT stopped, settled FROM executions") == [(1, 1)]
    assert stored(session.folder, "SELECT calls FROM experiences") == [(1,)]


def test_a_slow_hook_finds_its_task_after_the_next_prompt(session, clock):
    session.send("UserPromptSubmit", prompt=LOGIN)
    session.batch(session.read())
    session.path.unlink()
    session.send("UserPromptSubmit", prompt=EXPORT)

    clock[0] -= 2  # it read the clock, and then lost the race for the graph
    session.land()

    assert tools(session) == [(1, "Read")]


def test_calls_made_while_capture_was_off_stay_out(session, monkeypatch):
    session.batch(session.read("before the first prompt"))
    session.send("UserPromptSubmit", prompt=LOGIN)
    session.send("Stop")
    with monkeypatch.context() as patch:
        patch.setenv("HARDWON_DISABLE", "1")
        session.batch(session.read("private"))
    session.send("UserPromptSubmit", prompt="yes")
    session.send("Stop")

    assert tools(session) == []


def test_a_subagents_calls_are_found_in_its_own_transcript(session):
    session.send("UserPromptSubmit", prompt=LOGIN)
    main = session.path
    session.path = main.with_suffix("") / "subagents/agent-a1.jsonl"
    session.batch(session.read())
    session.path = main

    session.send("SubagentStop", agent_id="a1")

    assert stored(session.folder, "SELECT tool, subagent FROM calls") == [("Read", 1)]


@pytest.mark.parametrize(
    "line",
    [
        b'"tool_use","id":"\xff"',
        b'{"timestamp":"9999","message":{"content":[{"type":"tool_use","id":"a","name":1}]}}',
        b'{"timestamp":"2999-01-01","message":{"content":[{"type":"tool_use","id":"a"},7]}}',
    ],
)
def test_a_transcript_that_makes_no_sense_loses_no_event(line, session):
    session.send("UserPromptSubmit", prompt=LOGIN)
    session.path.write_bytes(line + b"\n")

    session.send("PostToolUse", tool_name="Edit", tool_use_id="1")

    assert tools(session) == [(1, "Edit")]


def test_the_hook_that_only_guards_denies_and_records_nothing(project):
    call = {"tool_name": "Bash", "tool_input": {"command": "mkdir a"}, "tool_use_id": "1"}
    payload = json.dumps({"session_id": "s", "cwd": str(approved(project)), **call})

    def reply():
        return hardwon("hook", "claude-code", "PreToolUse", "guards", stdin=payload).stdout

    assert reply() == "{}"
    hardwon("reflect", "lesson", "add", "--title", "T", "--rule", "No.", "--guard-on", "mkdir")
    assert ['"deny"' in reply() for _ in range(2)] == [True, False]
    assert stored(project, "SELECT * FROM calls") == []


def test_the_mcp_server_takes_hooks_and_knows_a_subagent_by_its_thread(project):
    call = {"agent": "codex", "session_id": "s", "cwd": str(approved(project)), "tool_name": "Bash"}
    call |= {"hook_event_name": "PostToolUse", "tool_input": {"command": "pytest"}}

    for thread in ("s", "child"):
        fields = call | {"tool_use_id": thread, "tool_response": failure()}
        assert mcp_call("hardwon_hook", fields, meta={"threadId": thread}) == ""

    assert stored(project, "SELECT passed, subagent FROM calls") == [(0, 0), (0, 1)]
