"""No planted secret is in any byte that hardwon writes or prints.

To cover a new command, add it to `COMMANDS`. To cover a new place, add it in `planted`.
"""

import json
import sqlite3
import time
import zlib
from contextlib import closing

import pytest

from command_line import hardwon
from conversations import HookedConversation, approved, stored
from hardwon_testkit.repositories import commit
from hardwon_testkit.transcripts import DAY, Claude, Codex
from mcp_client import call as call_tool
from planted import Call, Planted, Refused
from terminals import Terminal

TASK = "Fix the login keys and the dump of rows"
# They run in this order. One that names a draft or a session runs once for each.
COMMANDS = (
    ("reflect", "--top", "9"),
    ("reflect", "--global", "--json"),
    ("reflect", "show", "{session}"),
    ("reflect", "lesson", "add", "--draft", "{draft}", "--rule", "Heed {draft}.", "--apply"),
    ("reflect", "lessons"),
    ("reflect", "lessons", "--sync", "--json"),
    ("reflect", "lessons", "--json"),
    ("backfill",),
    ("backfill", "--git"),
    ("context", TASK, "--json"),
    ("status", "--json"),
    ("usage", "--by", "session"),
)


def record(transcript, steps):
    for step in steps:
        if isinstance(step, str):
            transcript.prompt(step)
        elif isinstance(step, Call) and step.tool == "Bash":
            transcript.shell(step.arguments["command"], step.output, int(step.failed))
        elif isinstance(step, Refused):
            if isinstance(transcript, Claude):
                transcript.rejected(*step)
        elif isinstance(transcript, Codex) and step.tool == "Read":
            transcript.shell(f"cat {step.arguments['file_path']}", step.output)
        elif isinstance(transcript, Codex):
            transcript.call(step.tool, step.arguments, step.output)
        else:
            transcript.tool(step.tool, step.arguments, step.output, error=step.failed)
    transcript.write()
    return transcript.session


def play(agent, steps):
    agent.send("SessionStart", source="startup")
    for step in steps:
        if isinstance(step, str):
            agent.prompt(step)
        elif isinstance(step, Refused):
            agent.send("PreToolUse", **agent.call("Bash", command=step.command))
        elif step.tool == "Bash":
            agent.shell(step.arguments["command"], step.output, code=int(step.failed))
        elif step.failed:
            call = agent.call(step.tool, **step.arguments)
            agent.send("PostToolUseFailure", error=step.output, **call)
        else:
            response = {"file": {"content": step.output}} if step.tool == "Read" else step.output
            call = agent.call(step.tool, **step.arguments)
            agent.send("PostToolUse", tool_response=response, **call)
    agent.stop()


def run_commands(sessions):
    """Yields each command, and all that it printed."""
    drafts = json.loads(hardwon("reflect", "--json").stdout)["drafts"]
    assert "Use `python3`, not `python`." in [draft["rule"] for draft in drafts]
    with Terminal("reflect", "review") as terminal:  # it needs one, so it is not in `COMMANDS`
        screen = terminal.screen()
        while "That was the last draft" not in screen:
            if "[v]" in screen:
                terminal.press("v")
            screen = terminal.press("s")
        yield "reflect review", terminal.raw
    for command in COMMANDS:
        fields = [{"session": name} for name in sessions] if "{session}" in command else [{}]
        fields = [{"draft": draft["id"]} for draft in drafts] if "{draft}" in command else fields
        for values in fields:
            done = hardwon(*(word.format(**values) for word in command))
            yield " ".join(command), (done.stdout + done.stderr).encode()


def call_tools(sessions):
    """Yields each MCP tool that quotes sessions, and its answer."""
    drafts = json.loads(call_tool("list_drafts", {}))["drafts"]
    calls = [
        ("list_drafts", {}),
        ("list_corrections", {"limit": 100}),
        *(("explain_draft", {"draft_id": draft["id"]}) for draft in drafts),
        ("propose_lesson", {"title": "Keys", "rule": "Fix the login keys.", "evidence": sessions}),
    ]
    for tool, arguments in calls:
        yield tool, call_tool(tool, arguments).encode()


def written(home, project):
    """Yields each file of hardwon's or that it changes, and its name and content."""
    folders = [home / ".hardwon", project / ".hardwon"]
    for path in [*project.glob("*.md"), *(path for f in folders for path in f.rglob("*"))]:
        yield str(path), bytes(path) + (path.read_bytes() if path.is_file() else b"")
    for path in home.glob(".hardwon/cache/*.sqlite3"):
        with closing(sqlite3.connect(path)) as db:
            rows = db.execute("SELECT shelf, data FROM kept").fetchall()
        for shelf, data in rows:
            yield f"the cache's {shelf}", data if shelf == b"head" else zlib.decompress(data)


@pytest.mark.parametrize("seed", [1, 2])
def test_no_secret_is_written_or_printed(home, project, seed):
    planted = Planted(seed, project)
    commit(project, f"Add the login keys for {planted.token()}", dict.fromkeys(planted.files, ""))
    approved(project)
    sessions = [
        record(agent(project, start=time.time() - days * DAY), planted.session())
        for days, agent in enumerate([Claude, Claude, Codex], 1)
    ]
    agent, later = HookedConversation(project), HookedConversation(project)
    play(agent, planted.session())
    later.prompt(TASK)
    seen = [("hooks", "\n".join(agent.heard + later.heard).encode())]
    seen += written(home, project)  # before a command empties the graph's log
    seen += [*call_tools(sessions), *run_commands(sessions), *written(home, project)]

    assert [(place, found) for place, content in seen if (found := planted.leaks(content))] == []
    # All of it ran, and kept what is harmless.
    assert "the cache's b'facts'" in dict(seen)
    assert "app/login.py" in "".join(later.heard)
    assert len(stored(project, "SELECT DISTINCT origin FROM tasks")) == 3
    assert ("RuntimeError: rejected '[redacted]'",) in stored(project, "SELECT error FROM calls")
    assert len(list(project.glob(".hardwon/lessons/*.md"))) > 3
