"""Copilot CLI, which runs Claude Code's hooks as well as its own."""

import pytest

from rig.agents import Copilot, call, write
from rig.model import INPUT_TOKENS, OUTPUT_TOKENS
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

installs = pytest.mark.parametrize("names", [["claude-code"], ["claude-code", "copilot"]], ids=str)


def installed(machine, names):
    agent = Copilot(machine)
    agent.trust()
    for name in names:
        machine.hardwon("install", name)
    return agent


@installs
def test_through_claude_codes_hooks_it_is_itself_and_counts_and_hears_once(names, machine):
    agent = installed(machine, names)

    fix_the_bug(agent)
    write(
        machine.project / "billing/invoice.py", "def total(price, tax):\n    return price - tax\n"
    )
    requests = agent.play(SIMILAR_PROMPT, *[agent.shell(RUN_TESTS)] * 3)

    assert machine.rows("SELECT DISTINCT agent FROM sessions") == [("copilot",)]
    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,), (SIMILAR_PROMPT,)]
    assert recorded_calls(machine) == [*FIX_CALLS, *[("test", "failed")] * 3]
    assert requests[-1].count(CONTEXT) == 1
    assert [request.count(LOOP_ALERT) for request in requests] == [0, 0, 0, 1]


@installs
def test_a_guard_stops_a_call_once_however_many_hooks_see_it(names, machine):
    agent, rule = installed(machine, names), "Make folders with `install -d`."
    own = ("--title", "Folders", "--rule", rule, "--guard-on", "mkdir")
    machine.hardwon("reflect", "lesson", "add", *own)
    commands = ("mkdir stopped", "mkdir insisted", "mkdir insisted")

    requests = agent.play("Make the folders for the June figures", *map(agent.shell, commands))

    assert rule in requests[1]
    assert [(machine.project / name).exists() for name in ("stopped", "insisted")] == [False, True]
    [lesson] = machine.report("reflect", "lessons")["lessons"]
    assert [lesson["guard"][key] for key in ("stops", "overruled")] == [2, 1]


def test_claude_codes_hooks_block_nothing_when_hardwon_is_gone(machine):
    agent = installed(machine, ["claude-code"])
    machine.program.unlink()

    assert "\nOK" in fix_the_bug(agent)[-1]


def test_its_transcript_gives_the_true_tokens_calls_and_failures(machine):
    agent = Copilot(machine)
    cached = {"cache_read_input_tokens": 700, "cache_creation_input_tokens": 30}
    failing = {**agent.shell(RUN_TESTS), "usage": cached}

    requests = agent.play(FIX_PROMPT, failing, agent.read("gone.py"), agent.shell("true"))

    [row] = machine.report("usage", "--by", "session")["rows"]
    assert row["tokens"] == len(requests) * (INPUT_TOKENS + OUTPUT_TOKENS) + 730
    machine.hardwon("approve")
    machine.hardwon("backfill")
    assert recorded_calls(machine) == [("test", "failed"), ("read", "failed"), ("run", "ok")]


def test_a_command_that_outlasts_its_wait_gets_the_result_of_its_poll(machine):
    agent = installed(machine, ["copilot"])
    slow = {"command": f"sleep 3; {RUN_TESTS}", "description": "Test", "mode": "async"}
    poll = call("read_bash", {"shellId": "slow", "delay": 8})

    agent.play(FIX_PROMPT, call("bash", {**slow, "shellId": "slow"}), poll)

    assert ("test", "failed") in recorded_calls(machine)


def test_a_subagents_calls_belong_to_the_task_that_started_it(machine):
    agent = installed(machine, ["copilot"])
    errand = {"description": "Look", "prompt": "Find out why the test is red", "name": "look"}
    start = call("task", {**errand, "agent_type": "general-purpose"})

    agent.play(FIX_PROMPT, start, agent.shell(RUN_TESTS), "It subtracts.")

    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,)]
    assert machine.rows("SELECT execution, category, subagent FROM calls ORDER BY category") == [
        (1, "agent", False),
        (1, "test", True),
    ]
