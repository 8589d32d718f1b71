"""From the transcripts that a real agent wrote, to a lesson that answers its next mistake."""

import pytest

from hardwon_testkit.repositories import commit
from rig.agents import ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode

pytestmark = pytest.mark.live

SCRIPT = {"tools/export.py": "import billing.invoice\n\nprint('exported 3 invoices')\n"}
MISTAKE = "python3 tools/export.py"  # the project's root is not on the module path
FIX = "PYTHONPATH=. python3 tools/export.py"


@pytest.mark.parametrize(
    ("past", "present"),
    [
        (ClaudeCode, ClaudeCode),
        (Codex, CodexCodeMode),
        (CodexCodeMode, OpenCode),
        (Copilot, Copilot),
    ],
)
def test_a_past_mistake_is_drafted_accepted_and_answered_with_its_fix(past, present, machine):
    past, present = past(machine), present(machine)
    commit(machine.project, "Add the export", SCRIPT)
    for month in ("March", "April", "May"):
        past.play(f"Export the invoices of {month} for me", past.shell(MISTAKE), past.shell(FIX))

    [draft] = machine.report("reflect")["drafts"]

    assert len(draft["sessions"]) == 3
    assert "PYTHONPATH=." in draft["rule"]

    # Without --apply the rule is in no instructions file, so only a hook can bring it.
    machine.hardwon("reflect", "lesson", "add", "--draft", draft["id"])
    present.install()
    calls = [present.shell("exit 3"), present.shell(MISTAKE), present.shell(MISTAKE)]

    requests = present.play("Send the accountant the June figures", *calls)

    assert [request.count(draft["rule"]) for request in requests] == [0, 0, 1, 1]


@pytest.mark.parametrize("agent", [ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode])
def test_a_guard_stops_the_mistake_once_and_gives_way_to_insisting(agent, machine):
    agent, rule = agent(machine), "Make folders with `install -d`."
    commit(machine.project, "Add the export", SCRIPT)
    agent.install()
    own = ("--title", "Folders", "--rule", rule, "--guard-on", "mkdir")
    machine.hardwon("reflect", "lesson", "add", *own)
    commands = ("mkdir stopped", "install -d corrected", "mkdir insisted", "mkdir insisted")

    requests = agent.play("Make the folders for the June figures", *map(agent.shell, commands))

    assert [rule in request for request in requests] == [False, True, True, True, True]
    assert "same command again" in requests[1]
    made = [(machine.project / name).exists() for name in ("stopped", "corrected", "insisted")]
    assert made == [False, True, True]
    [lesson] = machine.report("reflect", "lessons")["lessons"]
    assert [lesson["guard"][key] for key in ("stops", "corrected", "overruled")] == [2, 1, 1]
    report = machine.report("reflect")
    assert (report["ranked"], report["drafts"]) == ([], [])
