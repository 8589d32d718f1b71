"""OpenCode 1 and 2: one plugin for both, what it costs, and the database that a run leaves."""

import shutil
import subprocess
from pathlib import Path

import pytest

from command_line import HARDWON
from hardwon_transcripts.reader import Reading, default_sources
from rig.agents import OpenCode, OpenCode2, call, write
from rig.model import INPUT_TOKENS, OUTPUT_TOKENS
from rig.tasks import (
    CONTEXT,
    FIX_CALLS,
    FIX_PROMPT,
    INVOICE,
    RUN_TESTS,
    SIMILAR_PROMPT,
    fix_the_bug,
    recorded_calls,
)

pytestmark = pytest.mark.live

OLD_PLUGIN = Path(__file__).parents[1] / "released/0.1.0/stored/app/dot-opencode/plugins/hardwon.js"
REQUEST_TOKENS = INPUT_TOKENS + OUTPUT_TOKENS


@pytest.fixture(params=[OpenCode, OpenCode2])
def agent(request, machine):
    return request.param(machine)


def replace_hardwon(machine, script):
    machine.program.unlink()
    write(machine.program, f"#!/bin/sh\n{script}\n")
    machine.program.chmod(0o755)


def read_back(machine):
    reading = Reading(default_sources({}, machine.home))
    sessions = list(reading)
    assert reading.skipped == []
    return sessions


def test_version_2_captures_a_fix_and_helps_with_the_next_task(machine):
    agent = OpenCode2(machine)
    agent.install()

    assert "[hardwon]" not in fix_the_bug(agent)[-1]

    assert machine.rows("SELECT agent FROM sessions") == [("opencode",)]
    assert recorded_calls(machine) == FIX_CALLS
    assert machine.rows("SELECT outcome, strategy FROM experiences") == [("success", "test-first")]

    before, found, _ = agent.play(
        SIMILAR_PROMPT,
        agent.mcp("search_experience", query="invoice tax"),
        agent.mcp("record_outcome", status="failure", evidence="still red"),
        cwd=machine.project / "shipping",
    )

    assert (before.count(CONTEXT), found.count(CONTEXT)) == (1, 1)
    assert INVOICE in before.partition(CONTEXT)[2]
    assert (FIX_PROMPT in before, FIX_PROMPT in found) == (False, True)
    assert machine.rows("SELECT reported_outcome FROM executions") == [(None,), ("failure",)]
    assert [session.first_prompt for session in read_back(machine)] == [FIX_PROMPT, SIMILAR_PROMPT]
    assert machine.report("doctor")["ok"]


def test_version_2_hears_a_guard_and_an_alert(machine):
    agent, rule = OpenCode2(machine), "Make folders with `install -d`."
    agent.install()
    own = ("--title", "Folders", "--rule", rule, "--guard-on", "mkdir")
    machine.hardwon("reflect", "lesson", "add", *own)
    folders = map(agent.shell, ("mkdir stopped", "mkdir insisted", "mkdir insisted"))

    requests = agent.play(FIX_PROMPT, *folders, *[agent.shell(RUN_TESTS)] * 5)

    assert [rule in request for request in requests[:2]] == [False, True]
    assert [(machine.project / name).exists() for name in ("stopped", "insisted")] == [False, True]
    [(alert,)] = machine.rows("SELECT text FROM alerts")
    assert requests[-1].count(alert) == 1
    [session] = read_back(machine)
    assert [c.blocker for c in session.calls][:3] == ["hook", "hook", ""]
    assert not any(alert in c.output for c in session.calls)


def test_version_2_tells_of_failing_edits_with_their_error(machine):
    agent = OpenCode2(machine)
    agent.install()

    requests = agent.play(FIX_PROMPT, *[agent.edit(INVOICE, "no such line", "x")] * 5)

    assert recorded_calls(machine) == [("edit", "failed")] * 5
    assert requests[-1].count("[hardwon]") == 1


def test_version_2_has_the_skill_as_a_command(machine):
    agent = OpenCode2(machine)
    agent.install()

    [asked] = agent.play(agent.skill("hardwon-reflect"))[-1:]

    assert "Group the sentences that ask for the same thing." in asked


def test_the_hooks_and_the_database_both_give_the_true_counts(agent, machine):
    agent.install()
    write(machine.project / ".env", "A=1\n")
    steps = [
        (agent.shell(RUN_TESTS), ("test", "failed")),
        (agent.read("missing.py"), ("read", "failed")),
        (call("no-such-tool", {"a": 1}), ("other", "failed")),
        (call("grep", {"pattern": "nowhere"}), ("search", "empty")),
        (agent.mcp("search_experience", query="tax"), ("mcp", "ok")),
        (agent.subagent("Find out why the test is red"), ("agent", "ok")),
        (agent.shell("python3 -c 'exit(3)'"), ("run", "failed")),
        ("It subtracts.", None),
        (agent.edit(INVOICE, "price - tax", "price + tax"), ("edit", "ok")),
        (agent.read(".env"), ("read", "blocked")),  # nobody is there to allow it
    ]

    done = agent.run(*agent.headless(FIX_PROMPT), steps=[step for step, _ in steps])

    true_calls = [outcome for _, outcome in steps if outcome]
    assert recorded_calls(machine) == true_calls
    assert machine.rows("SELECT prompt FROM tasks") == [(FIX_PROMPT,)]
    assert machine.rows("SELECT category FROM calls WHERE subagent") == [("run",)]
    [session] = read_back(machine)
    assert [(c.category, c.status) for c in session.calls] == true_calls
    titles = isinstance(agent, OpenCode2)  # version 1 keeps no record of that request
    tokens = machine.report("usage", "--agent", "opencode")["totals"]["tokens"]
    assert tokens == (len(done.requests) + titles) * REQUEST_TOKENS


def test_an_upgrade_and_forks_in_both_versions_count_once(machine):
    old, new = OpenCode(machine), OpenCode2(machine)
    old.play(FIX_PROMPT, old.shell("exit 1"))
    [first] = read_back(machine)
    for agent, code, options in ((old, 2, "--fork"), (new, 3, ""), (new, 4, "--fork")):
        agent.play(f"--session {first.id} {options} Try again", agent.shell(f"exit {code}"))

    sessions = read_back(machine)

    assert [[c.exit_code for c in s.calls] for s in sessions] == [[1, 3], [2], [4]]
    assert [s.tokens / REQUEST_TOKENS for s in sessions] == [4, 2, 2]


def test_reads_wait_for_no_process_and_none_is_lost_at_the_end(agent, machine):
    agent.install()
    # A hook about a call goes on only once the last call but one has written its file.
    replace_hardwon(
        machine,
        f"""[ "$1" = hook ] || exec "{HARDWON}" "$@"
        echo "$3" >> ~/hooks
        case "$3" in tool.*) until [ -e "{machine.project}/written" ]; do sleep 0.1; done; esac
        exec flock --shared ~/hooks "{HARDWON}" "$@"
        """,
    )
    path = "path" if isinstance(agent, OpenCode2) else "filePath"

    agent.play(
        FIX_PROMPT,
        agent.read(INVOICE),
        call("grep", {"pattern": "total"}),
        call("write", {path: str(machine.project / "written"), "content": "x"}),
        agent.shell("echo on"),
        agent.read(INVOICE),
    )

    subprocess.run(["flock", machine.home / "hooks", "true"], check=True)
    categories = ["read", "search", "edit", "run", "read"]
    assert recorded_calls(machine) == [(category, "ok") for category in categories]
    assert machine.rows("SELECT stopped FROM executions") == [(True,)]
    hooks = (machine.home / "hooks").read_text(encoding="utf-8").split()
    assert hooks.count("tool.execute.before") == 1
    assert hooks.count("tool.execute.after") <= 4


@pytest.mark.parametrize(
    ("kind", "remains"),
    [
        (OpenCode2, ""),
        (OpenCode2, 'echo \'{"denial": 1, "context": [\'; exit 1'),
        (OpenCode2, "exec sleep 600"),
        (OpenCode, "exec sleep 600"),
    ],
)
def test_a_missing_broken_or_hanging_hardwon_blocks_no_call(kind, remains, machine):
    agent = kind(machine)
    agent.install()
    replace_hardwon(machine, f'[ "$1" = hook ] || exit 1\necho $$ >> ~/hooks\n{remains}')
    if not remains:
        machine.program.unlink()

    requests = fix_the_bug(agent)

    assert "Ran 1 test" in requests[1]
    assert "\nOK" in requests[-1]
    if "sleep" in remains:  # had each of the seven hooks been waited for, each would have started
        assert len((machine.home / "hooks").read_text(encoding="utf-8").split()) < 7


def test_an_old_plugin_still_records_and_doctor_knows_that_version_2_skips_it(machine):
    old, new = OpenCode(machine), OpenCode2(machine)
    old.install()
    shutil.copy(OLD_PLUGIN, machine.project / ".opencode/plugins/hardwon.js")

    fix_the_bug(old)
    new.play(SIMILAR_PROMPT, new.shell("echo unseen"))

    assert recorded_calls(machine) == FIX_CALLS
    assert "OpenCode 2 does not load" in machine.hardwon("doctor", status=1)
