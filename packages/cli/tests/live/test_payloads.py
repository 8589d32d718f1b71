"""Whole sessions of payloads through the hook's entry point: real ones, and mangled ones."""

import io
import json
import sys
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations import PASSED, approved, failure, stored
from hardwon_cli import log
from hardwon_cli.hook import process
from hardwon_cli.hook.service import HookService
from hardwon_cli.insights import history
from hardwon_cli.live import storage

PROMPT = "Fix the login bug where expired tokens are accepted"
STEPS = (("pytest", failure(), 1), ("sed -i s/a/b/ auth.py", "", 0), ("pytest", PASSED, 0))


def send(agent, payload):
    """As a hook's process does, which then exits."""
    stdin = io.BytesIO(json.dumps(payload).encode())
    with pytest.MonkeyPatch.context() as patch, closing(HookService()) as service:
        patch.setattr(sys, "stdin", io.TextIOWrapper(stdin, encoding="utf-8"))
        return process.respond(service, [agent])


def claude_code(cwd, *, codex=False):
    common = {"session_id": "s", "cwd": cwd}
    yield common | {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    for number, (command, output, code) in enumerate(STEPS):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"{number}"}
        yield common | call | {"hook_event_name": "PreToolUse"}
        if code and not codex:
            result = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{output}"}
        else:
            response = output if codex else {"stdout": output}
            result = {"hook_event_name": "PostToolUse", "tool_response": response}
        yield common | call | result
    yield common | {"hook_event_name": "PreCompact"}
    yield common | {"hook_event_name": "Stop"}


def cursor(cwd):
    common = {"conversation_id": "s", "workspace_roots": [cwd], "cursor_version": "2"}
    yield common | {"hook_event_name": "beforeSubmitPrompt", "prompt": PROMPT}
    for number, (command, output, code) in enumerate(STEPS):
        yield common | {
            "hook_event_name": "postToolUse",
            "tool_name": "Shell",
            "tool_input": {"command": command},
            "tool_use_id": f"{number}",
            "tool_output": json.dumps({"exitCode": code, "stdout": output}),
            "duration": 20,
        }
    yield common | {"hook_event_name": "stop", "status": "completed"}


def opencode(cwd):
    def payload(name, given, result):
        return {
            "hook": name,
            "directory": cwd,
            "input": {"sessionID": "s", **given},
            "output": result,
        }

    yield payload("chat.message", {}, {"parts": [{"type": "text", "text": PROMPT}]})
    for number, (command, output, code) in enumerate(STEPS):
        call, arguments = {"tool": "bash", "callID": f"{number}"}, {"args": {"command": command}}
        yield payload("tool.execute.before", call, arguments)
        result = {"output": output, "metadata": {"exit": code}}
        yield payload("tool.execute.after", call | arguments, result)
    yield payload("dispose", {}, {})


SESSIONS = {
    "claude-code": claude_code,
    "codex": lambda cwd: claude_code(cwd, codex=True),
    "cursor": cursor,
    "opencode": opencode,
}
every_agent = pytest.mark.parametrize("agent", SESSIONS)
seeded = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])

junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(exclude_categories=()))
    | st.sampled_from(["\0", "a\ud800 b c d e", "../..", "/", 10**400, -1]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def mangle(data, value):
    """Replace one part of `value`, at any depth."""
    if isinstance(value, dict) and value and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(sorted(value)))
        return value | {key: mangle(data, value[key])}
    return data.draw(junk)


def fresh(project, agent):
    storage.forget(str(approved(project, "auth.py")))
    return list(SESSIONS[agent](str(project)))


@every_agent
@seeded
@given(data=st.data())
def test_duplicated_payloads_give_the_same_graph(project, agent, data):
    for payload in fresh(project, agent):
        for _ in range(data.draw(st.integers(1, 3))):
            send(agent, payload)
    (story,) = history.recent_tasks(str(project))
    assert (story.outcome, story.strategy, story.calls) == ("success", "test-first", 3)
    assert (story.files, story.alerts) == (("auth.py",), [])


@every_agent
@seeded
@given(data=st.data())
def test_reordered_payloads_lose_no_call_and_double_none(project, agent, data):
    for payload in data.draw(st.permutations(fresh(project, agent) * 2)):
        send(agent, payload)
    assert stored(project, "SELECT count(*) FROM calls WHERE status != 'running'") == [(3,)]
    assert stored(project, "SELECT count(*) FROM calls") == [(3,)]
    assert log.recent_errors() == []


@every_agent
@seeded
@given(data=st.data())
def test_malformed_payloads_cause_no_error_and_no_denial(project, agent, data):
    for payload in fresh(project, agent):
        for sent in (mangle(data, payload), payload):
            reply = json.loads(send(agent, sent) or "{}")
            assert reply.get("continue", True)
            assert not {"decision", "permission", "followup_message"} & reply.keys()
    assert log.recent_errors() == []
    assert stored(project, "PRAGMA foreign_key_check") == []


# Calls that no hook reports, and those whose end none does.
UNSEEN = {
    "claude-code/subfolder": {"calls": 1},
    "codex/long-command": {"calls": 1},
    "codex-code-mode/long-command": {"calls": 1},
    "codex-code-mode/basic": {"failed": 1},
}
# Prompts that hooks got, and that the scripted model had no script for.
UNSCRIPTED = {"Work while the prompt hook fails hard", "A prompt given as one argument"}
SUBAGENT_PROMPT = "Scout why the add check is red"


def recorded(folder, project):
    parents = {}
    for line in (folder / "hooks.jsonl").read_text(encoding="utf-8").splitlines():
        for old, new in (("/home/dev/app", project), ("/home/dev/.codex", folder / "transcripts")):
            line = line.replace(old, new.as_posix())
        record = json.loads(line)
        if folder.parent.name != "opencode":
            yield record["payload"]
            continue
        # Add what the plugin does.
        about = record.get("payload", {}).get("properties", record.get("input", {}))
        if parent := about.get("info", {}).get("parentID"):
            parents.setdefault(about["info"]["id"], parent)
        yield record | {"directory": str(project), "parentID": parents.get(about.get("sessionID"))}


@pytest.mark.shared
@pytest.mark.parametrize("name", ["claude-code", "codex", "codex-code-mode", "opencode"])
def test_every_recording_replays_into_the_right_graph(shared, project, name):
    folders = sorted((shared / "recordings" / name).iterdir())
    assert folders
    for folder in folders:
        storage.forget(str(approved(project, "calc.py", "check.py")))
        for payload in recorded(folder, project):
            send(name.removesuffix("-code-mode"), payload)
        expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        statuses = Counter(status for (status,) in stored(project, "SELECT status FROM calls"))
        found = Counter(calls=statuses.total(), failed=statuses["failed"])
        found.update(UNSEEN.get(f"{name}/{folder.name}"))
        totals = expected["totals"]
        assert found == Counter(calls=totals["tool_calls"], failed=totals["failed_tool_calls"])

        stories = history.recent_tasks(str(project))
        prompts = [story.prompt for story in stories]
        assert len(prompts) == len(set(prompts)), folder.name
        assert set(prompts) <= {*expected["by_prompt"], *UNSCRIPTED} - {SUBAGENT_PROMPT}
        sent = (folder / "hooks.jsonl").read_text(encoding="utf-8")
        asked = {prompt for prompt in expected["by_prompt"] if len(prompt.split()) >= 5}
        assert {p for p in asked - {SUBAGENT_PROMPT} if p in sent} <= set(prompts), folder.name
        alerts = [alert.kind for story in stories for alert in story.alerts]
        assert alerts == (["failure_loop"] if folder.name == "struggle" else []), folder.name
        if folder.name == "basic":
            assert [(one.outcome, one.files) for one in stories] == [("success", ("calc.py",))]
    assert log.recent_errors() == []
