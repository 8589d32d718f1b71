"""The live loop in each real agent, after `hardwon install`."""

import json

import pytest

from rig.agents import ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode, call
from rig.tasks import (
    CONTEXT,
    FIX_CALLS,
    FIX_PROMPT,
    INVOICE,
    LOOP_ALERT,
    RUN_TESTS,
    SIMILAR_PROMPT,
    fix_the_bug,
    recorded_calls,
)

pytestmark = pytest.mark.live


def likely_files(request):
    assert request.count(CONTEXT) == 1
    return request.partition(CONTEXT)[2].partition("Likely files: ")[2].splitlines()[0].split(", ")


def test_a_fix_is_captured_and_helps_with_a_similar_task(agent, machine):
    agent.install()

    first = fix_the_bug(agent)

    assert "[hardwon]" not in first[-1]
    assert machine.rows("SELECT agent FROM sessions") == [(agent.name,)]
    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,)]
    assert recorded_calls(machine) == FIX_CALLS
    files = json.dumps([INVOICE])
    assert machine.rows("SELECT outcome, reported, strategy, files FROM experiences") == [
        ("success", False, "test-first", files)
    ]
    assert machine.rows("SELECT files FROM lessons WHERE error LIKE 'Assertion%'") == [(files,)]

    before, after = agent.play(SIMILAR_PROMPT, agent.mcp("search_experience", query="invoice tax"))

    assert likely_files(before)[0] == INVOICE
    assert machine.rows("SELECT delivered FROM contexts") == [(True,)]
    # Only the server's answer can hold the earlier prompt, or name the file once more.
    assert (FIX_PROMPT in before, FIX_PROMPT in after) == (False, True)
    assert after.count(INVOICE) > before.count(INVOICE)
    assert machine.report("doctor")["ok"]


def test_a_loop_of_failing_tests_raises_one_alert_that_the_model_gets(agent, machine):
    agent.install()

    requests = agent.play(FIX_PROMPT, *[agent.shell(RUN_TESTS)] * 5)

    assert recorded_calls(machine) == [("test", "failed")] * 5
    assert machine.rows("SELECT kind FROM alerts") == [("failure_loop",)]
    assert [request.count("[hardwon]") for request in requests] == [0, 0, 0, 1, 1, 1]
    assert LOOP_ALERT in requests[3]


@pytest.mark.parametrize("kind", [ClaudeCode, Copilot, OpenCode])
def test_an_alert_reaches_the_model_when_the_tool_itself_fails(kind, machine):
    agent = kind(machine)
    agent.install()
    edits = [agent.edit(INVOICE, "no such line", "x")] * 3

    requests = agent.play(FIX_PROMPT, agent.read(INVOICE), *edits, agent.shell("echo on"))

    assert recorded_calls(machine)[1:4] == [("edit", "failed")] * 3
    # Claude Code runs no hook for an edit that it rejects, so the next call's hook finds those.
    heard = [0, 0, 0, 0, int(kind is not ClaudeCode), 1]
    assert [request.count("[hardwon]") for request in requests] == heard


def test_a_report_lands_on_the_callers_task_while_another_is_open(agent, machine):
    agent.install()
    # The other session acts after the caller's prompt, so its task is the newest.
    other = {"session_id": "other", "prompt": "Print the shipping labels in capital letters"}
    (machine.home / "other.json").write_text(json.dumps(other), encoding="utf-8")

    agent.play(
        FIX_PROMPT,
        agent.shell("hardwon hook claude-code UserPromptSubmit < ~/other.json"),
        agent.mcp("choose_path", strategy="incremental", steps=["one", "two"]),
        agent.mcp("record_outcome", status="failure", evidence="still red"),
    )

    assert machine.rows(
        "SELECT prompt, reported_strategy, reported_outcome"
        " FROM executions JOIN tasks ON tasks.id = task ORDER BY task"
    ) == [(FIX_PROMPT, "incremental", "failure"), (other["prompt"], None, None)]


@pytest.mark.parametrize(
    ("teacher", "learner"),
    [
        (ClaudeCode, Codex),
        (Codex, OpenCode),
        (OpenCode, CodexCodeMode),
        (CodexCodeMode, Copilot),
        (Copilot, ClaudeCode),
    ],
)
def test_what_one_agent_learned_reaches_another(teacher, learner, machine):
    teacher, learner = teacher(machine), learner(machine)
    teacher.install()
    learner.install()
    fix_the_bug(teacher)

    [request] = learner.play(SIMILAR_PROMPT)

    assert likely_files(request)[0] == INVOICE
    assert "AssertionError" not in request.partition(CONTEXT)[2]  # one task met it, and no more
    assert machine.rows("SELECT agent FROM sessions ORDER BY id") == [
        (teacher.name,),
        (learner.name,),
    ]


def test_a_subagents_calls_belong_to_the_task_that_started_it(machine):
    agent = OpenCode(machine)  # the one agent in which our own code has to join the two sessions
    agent.install()
    errand = {
        "description": "Look",
        "prompt": "Find out why the test is red",
        "subagent_type": "general",
    }

    agent.play(FIX_PROMPT, call("task", errand), agent.shell(RUN_TESTS), "It subtracts.")

    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,)]
    assert machine.rows("SELECT execution, category, subagent FROM calls ORDER BY id") == [
        (1, "agent", False),
        (1, "test", True),
    ]
