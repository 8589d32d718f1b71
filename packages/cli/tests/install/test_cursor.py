"""Cursor cannot be run offline, so these tests play its part as its documentation describes it."""

import json
import os
import subprocess
import sys

import pytest

from command_line import hardwon, hardwon_json
from hardwon_cli.hook.gaps import UNKNOWN_PROMPT
from hardwon_cli.insights.history import recent_tasks
from hardwon_testkit.repositories import commit

INVOICE = "billing/invoice.py"
CLAUDE_NAMES = {
    "beforeSubmitPrompt": "UserPromptSubmit",
    "postToolUse": "PostToolUse",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}


def run_hook(command, payload):
    """Outside Windows, Cursor hands over the payload as a heredoc."""
    if os.name != "posix":
        return subprocess.check_output(command, shell=True, input=payload.encode())
    script = f"{command} <<'END'\n{payload}\nEND"
    return subprocess.check_output(script, shell=True, stdin=subprocess.DEVNULL)


@pytest.fixture
def fire(project):
    """Run an event's hooks, Claude Code's included, and return the context that they give."""

    def hooks(name, event):
        path = project / name
        return json.loads(path.read_bytes())["hooks"][event] if path.exists() else []

    def fire(conversation, event, **fields):
        common = {
            "cursor_version": "3.0.0",
            "workspace_roots": [str(project)],
            "generation_id": "g",
        }
        payload = {"conversation_id": conversation, "hook_event_name": event, **common, **fields}
        groups = hooks(".claude/settings.local.json", CLAUDE_NAMES[event])
        handlers = hooks(".cursor/hooks.json", event) + [group["hooks"][0] for group in groups]
        replies = [json.loads(run_hook(h["command"], json.dumps(payload))) for h in handlers]
        assert all(reply.get("continue", True) for reply in replies)
        return "".join(reply.get("additional_context", "") for reply in replies)

    return fire


@pytest.mark.parametrize(
    "agents", [["cursor"], ["claude-code"], ["cursor", "claude-code"]], ids=" and ".join
)
def test_a_fix_is_captured_once_and_its_context_comes_with_the_first_result(
    agents, project, install, fire
):
    commit(project, "Start", {INVOICE: ""})
    for agent in agents:
        install(agent)
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(project / INVOICE)}}
    passed = json.dumps({"exitCode": 0, "stdout": "1 passed in 0.1s"})
    test = {"tool_name": "Shell", "tool_input": {"command": "pytest"}, "tool_output": passed}

    fire("one", "beforeSubmitPrompt", prompt="Fix the invoice total, which gets the tax wrong")
    fire("one", "postToolUse", tool_use_id="1", tool_output="{}", **edit)
    fire("one", "postToolUse", tool_use_id="2", **test)
    fire("one", "stop", status="completed", loop_count=0)

    [task] = recent_tasks(str(project))
    assert (task.agent, task.outcome, task.files) == ("cursor", "success", (INVOICE,))
    assert hardwon_json("status")["counts"]["tool_calls"] == 2
    assert (
        fire("two", "beforeSubmitPrompt", prompt="The invoice total has the wrong tax again") == ""
    )
    assert (
        fire("two", "postToolUse", tool_use_id="3", **test).count(f"Likely files: {INVOICE}") == 1
    )


@pytest.mark.parametrize("written_before", ["the first call", "the end", "never"])
def test_a_run_without_prompt_and_stop_events_is_learned_from(
    written_before, project, tmp_path, install, fire
):
    commit(project, "Start", {INVOICE: ""})
    install("cursor")
    prompt, transcript = "Fix the invoice total, which gets the tax wrong", tmp_path / "chat.jsonl"
    block = {"type": "text", "text": f"<user_query>\n{prompt}\n</user_query>"}
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(project / INVOICE)}}
    passed = json.dumps({"exitCode": 0, "stdout": "1 passed in 0.1s"})
    test = {"tool_name": "Shell", "tool_input": {"command": "pytest"}, "tool_output": passed}

    for moment, event, fields in (
        ("the first call", "postToolUse", edit | {"tool_use_id": "1"}),
        ("", "postToolUse", test | {"tool_use_id": "2"}),
        ("the end", "sessionEnd", {}),
    ):
        if moment == written_before:
            line = {"role": "user", "message": {"content": [block]}}
            transcript.write_text(json.dumps(line) + "\n", encoding="utf-8")
        fire("one", event, transcript_path=str(transcript), **fields)

    [task] = recent_tasks(str(project))
    assert task.prompt == (UNKNOWN_PROMPT + INVOICE if written_before == "never" else prompt)
    assert (task.outcome, task.files) == ("success", (INVOICE,))


@pytest.mark.parametrize("agent", ["cursor", "claude-code"])
def test_two_byte_order_marks_are_read_past(agent, project, install):
    install(agent)
    fields = {"cursor_version": "3.0.0", "conversation_id": "c", "workspace_roots": [str(project)]}
    payload = json.dumps(fields | {"prompt": "Fix the total of the invoice please"})

    reply = hardwon("hook", agent, "UserPromptSubmit", stdin=f"\ufeff\ufeff{payload}").stdout

    assert json.loads(reply) == {"continue": True}
    assert [task.agent for task in recent_tasks(str(project))] == ["cursor"]


@pytest.mark.parametrize("payload", ["", "{cut", "[]", "{}", '{"cursor_version": "3", "cwd": 1}'])
def test_through_claude_codes_hooks_a_bad_payload_still_gets_a_reply(payload, project):
    assert hardwon("hook", "claude-code", "PreToolUse", stdin=payload).stdout == "{}"


def test_so_does_a_hook_that_cannot_load_its_modules(project):
    broken = "import sys; sys.modules['hardwon_cli.projects'] = None"
    program = [sys.executable, "-c", f"{broken}; from hardwon_cli.main import main; main()"]
    assert subprocess.check_output([*program, "hook", "claude-code"], input=b"{}") == b"{}"
