"""Cursor cannot be run offline, so these tests play its part as its documentation describes it."""

import json
import subprocess

import pytest

from command_line import hardwon_json
from hardwon_cli.insights.history import recent_tasks
from hardwon_testkit.repositories import commit

INVOICE = "billing/invoice.py"
CLAUDE_NAMES = {
    "beforeSubmitPrompt": "UserPromptSubmit",
    "postToolUse": "PostToolUse",
    "stop": "Stop",
}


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
        options = {"input": json.dumps(payload).encode(), "shell": True}
        replies = [json.loads(subprocess.check_output(h["command"], **options)) for h in handlers]
        assert all(reply.get("continue", True) for reply in replies)
        return "".join(reply.get("additional_context", "") for reply in replies)

    return fire


@pytest.mark.parametrize("agents", [["cursor"], ["cursor", "claude-code"]], ids=" and ".join)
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
