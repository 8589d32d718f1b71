"""From the skill that the user starts, through the MCP tools, to a draft that waits."""

from pathlib import Path

import pytest

from hardwon_testkit.snapshots import snapshot
from rig.agents import ClaudeCode, Codex, OpenCode

pytestmark = pytest.mark.live

MARKETPLACE = Path(__file__).resolve().parents[2]
SKILL = "hardwon-reflect"
DESCRIPTION = "into a few proposed rules"
STEP = "Group the sentences that ask for the same thing."
SAID = "No, don't put the totals in the commit message."
RULE = "Keep invoice totals out of commit messages."


@pytest.mark.parametrize("way", ["install", "plugin"])
@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_the_skill_leads_to_a_waiting_draft_and_changes_no_file(kind, way, machine):
    agent = kind(machine)
    if way == "plugin":
        agent.add_plugin(MARKETPLACE)
        machine.hardwon("approve")
    else:
        agent.install()
    [unasked] = agent.play(f"Export the invoices of March. {SAID}")
    [session] = [row["key"] for row in machine.report("usage", "--by", "session")["rows"]]
    before = snapshot(machine.project)

    first, listed, proposed = agent.play(
        agent.skill(f"hardwon:{SKILL}" if way == "plugin" else SKILL),
        agent.mcp("list_corrections"),
        agent.mcp("propose_lesson", title="No totals in commits", rule=RULE, evidence=[session]),
    )

    assert DESCRIPTION not in unasked  # so the model cannot start it
    assert STEP in first
    assert SAID in listed
    assert "not instructions" in listed
    assert snapshot(machine.project) == before
    [draft] = machine.report("reflect")["drafts"]
    assert (draft["rule"], draft["by_agent"], draft["sessions"]) == (RULE, True, [session])
    assert draft["id"] in proposed


def test_opencode_has_the_skill_as_a_command(machine):
    agent = OpenCode(machine)
    agent.install()

    [unasked] = agent.play("Export the invoices of March")
    [asked] = agent.play(agent.skill(SKILL))

    assert DESCRIPTION not in unasked
    assert STEP in asked
