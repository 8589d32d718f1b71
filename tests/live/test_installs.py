"""The ways in which hardwon gets into a real agent, and out again."""

import json
from pathlib import Path

import pytest

from hardwon_testkit.repositories import commit, git
from rig.agents import ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode, write
from rig.tasks import (
    CONTEXT,
    FIX_CALLS,
    FIX_PROMPT,
    LOOP_ALERT,
    RUN_TESTS,
    SIMILAR_PROMPT,
    fix_the_bug,
    recorded_calls,
)

pytestmark = pytest.mark.live

MARKETPLACE = Path(__file__).resolve().parents[2]
each_program = pytest.mark.parametrize("kind", [ClaudeCode, Codex, Copilot, OpenCode])


def problems(machine):
    return [c["text"] for c in machine.report("doctor", status=1)["checks"] if not c["ok"]]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, CodexCodeMode])
def test_the_plugin_captures_with_no_project_files(kind, machine):
    agent = kind(machine)
    agent.add_plugin(MARKETPLACE)
    machine.hardwon("approve")
    assert git(machine.project, "status", "--porcelain", "--ignored") == ""

    fix_the_bug(agent)

    assert recorded_calls(machine) == FIX_CALLS
    assert machine.rows("SELECT outcome FROM experiences") == [("success",)]
    before, after = agent.play(SIMILAR_PROMPT, agent.mcp("search_experience", query="invoice tax"))
    assert before.count(CONTEXT) == 1
    assert FIX_PROMPT in after
    assert machine.report("doctor")["ok"]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_the_plugin_and_a_project_install_together_count_and_speak_once(kind, machine):
    agent = kind(machine)
    agent.add_plugin(MARKETPLACE)
    agent.install()

    fix_the_bug(agent)
    git(machine.project, "restore", ".")
    requests = agent.play(SIMILAR_PROMPT, *[agent.shell(RUN_TESTS)] * 3)

    assert recorded_calls(machine) == [*FIX_CALLS, *[("test", "failed")] * 3]
    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,), (SIMILAR_PROMPT,)]
    assert requests[-1].count(CONTEXT) == 1
    assert [request.count(LOOP_ALERT) for request in requests] == [0, 0, 0, 1]


def test_claude_code_finds_the_manifests_valid(machine):
    for folder in (MARKETPLACE, MARKETPLACE / "plugins/hardwon"):
        assert "Validation passed\n" in ClaudeCode(machine).run("plugin", "validate", folder).stdout


@each_program
def test_a_session_in_a_subfolder_of_a_worktree_is_captured(kind, machine):
    agent = kind(machine)
    agent.install()
    write(machine.project / ".git/info/exclude", "settings.local.json\n")
    commit(machine.project, "Add hardwon")
    git(machine.project, "worktree", "add", "--quiet", machine.home / "feature")

    agent.play(FIX_PROMPT, agent.shell("cat invoice.py"), cwd=machine.home / "feature/billing")

    assert machine.rows("SELECT paths FROM calls") == [('["billing/invoice.py"]',)]


@pytest.mark.parametrize(
    "remains",
    ["", "#!/gone/python", "#!/usr/bin/env python3\nimport gone", "#!/bin/sh\nexit 2"],
    ids=["removed", "no interpreter", "traceback", "exit code 2"],
)
@each_program
def test_a_removed_or_broken_hardwon_never_stops_the_agent(kind, remains, machine):
    agent = kind(machine)
    agent.install()
    machine.program.unlink()
    if remains:
        write(machine.program, f"{remains}\n")
        machine.program.chmod(0o755)

    requests = fix_the_bug(agent)

    assert "Ran 1 test" in requests[1]
    assert "\nOK" in requests[-1]
    assert not list(machine.home.glob(".hardwon/projects/*/experience.sqlite3"))


def test_claude_code_captures_through_a_hardwon_that_is_not_on_path(machine):
    agent = ClaudeCode(machine)
    (machine.home / "my tools").mkdir()
    machine.program = machine.program.rename(machine.home / "my tools/hardwon")
    agent.install()

    fix_the_bug(agent)

    assert recorded_calls(machine) == FIX_CALLS


def test_doctor_reads_codexs_trust_as_codex_does(machine):
    agent = Codex(machine)
    machine.hardwon("install", "codex")
    folder, hooks = problems(machine)
    assert "does not trust this folder" in folder
    assert "skips hardwon's hooks (all)" in hooks

    agent.trust()
    assert machine.report("doctor")["ok"]

    path = machine.project / ".codex/hooks.json"
    table = json.loads(path.read_bytes())
    table["hooks"]["PreToolUse"][0]["matcher"] = ".*"
    table["hooks"]["Stop"].insert(0, {"hooks": [{"type": "command", "command": "true"}]})
    write(path, table)
    skipped = [hook["eventName"] for hook in agent.hooks() if hook["trustStatus"] != "trusted"]
    assert skipped == ["preToolUse", "stop", "stop"]
    [hooks] = problems(machine)
    assert "(PreToolUse, Stop)" in hooks

    agent.trust()
    assert machine.report("doctor")["ok"]


@pytest.mark.parametrize(
    ("kind", "answer"),
    [(ClaudeCode, "the user has not confirmed"), (Codex, "interactive approval is unavailable")],
)
def test_a_model_cannot_approve_a_project_on_its_own_word(kind, answer, machine):
    agent = kind(machine)
    agent.add_plugin(MARKETPLACE)

    requests = agent.play(FIX_PROMPT, agent.mcp("approve_project", confirm=True))

    assert answer in requests[-1]
    assert machine.report("status")["approved"] is False
