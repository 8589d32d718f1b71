"""`hardwon reflect review`, driven through a pseudo-terminal."""

import json
import shlex
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from command_line import hardwon, hardwon_json
from hardwon_reflect.proposals import reworded
from hardwon_reflect.records import Draft, Example, Mistake, Tally
from hardwon_reflect.reports import Report, load_drafts
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.proposals import store_proposal
from hardwon_testkit.repositories import git
from hardwon_testkit.snapshots import snapshot
from hardwon_testkit.transcripts import DAY, Claude
from terminals import Terminal

RULE = "Use `python3`, not `python`."
CTRL_C, CTRL_D, CTRL_U = "\x03", "\x04", "\x15"


def review(*options, **how):
    return Terminal("reflect", "review", *options, **how)


def record_mistakes(project):
    for days in (1, 2, 3):
        session = Claude(project, start=time.time() - days * DAY)
        session.prompt("Run the script")
        session.shell("python x.py", "bash: line 1: python: command not found", 127)
        session.shell("python3 x.py")
        session.write()


def report(project, *changes, days_old=0):
    """A report with a draft for each of `changes`: d1 has "Rule 1.", and so on."""
    drafts = []
    for number, fields in enumerate(changes, 1):
        usual = {
            "id": f"d{number}", "kind": "command", "title": f"Title {number}",
            "happened": "It failed.", "change": "Say how.", "rule": f"Rule {number}.",
            "ready": True, "target": "AGENTS.md", "project": str(project), "sessions": ("a", "b"),
            "agents": ("codex",), "has_fix": True, "count": 4, "calls": 4, "tokens": 900,
            "examples": (Example(session="a", call_id="c", failed="make it", error="No rule"),),
            "mistake": Mistake(kind="command"), "before": Tally(hits=2, chances=2),
        }  # fmt: skip
        drafts.append(Draft(**usual | fields))
    created = datetime.now(UTC) - timedelta(days=days_old)
    document = Report(created=created, sessions=2, ranked=(), drafts=drafts).model_dump_json()
    (project / ".hardwon/reflect").mkdir(parents=True, exist_ok=True)
    (project / ".hardwon/reflect/latest.json").write_text(document, encoding="utf-8")


def rules(project, name="AGENTS.md"):
    return (project / name).read_text(encoding="utf-8")


def waiting():
    return [draft["id"] for draft in hardwon_json("reflect", "lessons")["drafts"]]


def test_from_the_first_run_to_a_committed_lesson_with_its_guard(project):
    record_mistakes(project)
    (project / "AGENTS.md").write_text("# Notes\n", encoding="utf-8")
    with review() as terminal:
        card = terminal.screen()
        assert "Worked  python3 x.py" in card
        assert f"+- {RULE}" in card
        assert "+## Rule" in terminal.press("v")
        assert rules(project) == "# Notes\n"
        assert "Guards need hooks" in terminal.press("g")
        summary = terminal.finish("q")
    assert RULE in rules(project)
    assert "The guard is on" in hardwon("reflect", "lessons").stdout
    assert "1 accepted, 0 dismissed, 0 waiting." in summary
    assert "git add .hardwon/lessons AGENTS.md && git commit" in summary
    git(project, "add", ".hardwon/lessons", "AGENTS.md")
    assert "??" not in git(project, "status", "--porcelain")
    with review() as terminal:
        assert "No drafts are waiting" in terminal.finish()


def test_ready_drafts_come_first_then_proposals_then_leads(project):
    report(project, {"ready": False, "rule": ""}, {"ready": False, "by_agent": True}, {})
    with review() as terminal:
        assert "Draft 1 of 3, ready (d3)" in terminal.screen()
        assert "Draft 2 of 3, worded by your agent (d2)" in terminal.press("d")
        lead = terminal.press("s")
        assert "Draft 3 of 3, a lead (d1)" in lead
        assert "[a]" not in lead
        terminal.press("age", "Rule:")  # without a rule, `a` and `g` do nothing
        assert "+- Run make in docs/." in terminal.press("Run make in docs/.\r")
        terminal.press("t", "Target:")
        assert "+++ docs/AGENTS.md" in terminal.press("docs/AGENTS.md\r")
        terminal.press("a")
        assert "1 accepted, 1 dismissed, 1 waiting." in terminal.finish(CTRL_D)
    assert "Run make in docs/." in rules(project, "docs/AGENTS.md")
    assert waiting() == ["d2"]


def test_a_proposal_takes_the_place_of_the_lead_that_it_words(project):
    report(project, {"ready": False, "rule": ""})
    [lead] = load_drafts(project / ".hardwon")
    store_proposal(Workspace.at(project), reworded(lead, "Use just", "Build with `just`."))
    with review() as terminal:
        card = terminal.screen()
        assert "Draft 1 of 1, worded by your agent" in card
        assert "Failed  make it" in card
        terminal.press("a")
    assert "Build with `just`." in rules(project)
    assert waiting() == []


def test_a_rule_is_edited_in_the_editor_and_a_bad_edit_is_kept_to_mend(project, monkeypatch):
    script = "import sys; open(sys.argv[1], 'a').write('\\nAlways.\\n')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    report(project, {})
    with review() as terminal:
        terminal.screen()
        assert "+- Rule 1. Always." in terminal.press("E")
        terminal.press("e", "Rule:")
        assert "+- Rule 1. Always." in terminal.press(f"{CTRL_U}Never mind{CTRL_C}")
        terminal.press("t", "Target:")
        refused = terminal.press("../outside.md\r")
        assert "outside the project" in refused
        assert "[a]" not in refused
        terminal.press("t", "Target:")
        terminal.press("AGENTS.md\r")
        terminal.press("a")
    assert "Rule 1. Always." in rules(project)


def test_undo_goes_back_through_every_kind_of_decision(project):
    report(project, {}, {}, {})
    before = snapshot(project)
    with review() as terminal:
        assert "[u]" not in terminal.screen()
        for key in "asd":
            terminal.press(key)
        for number in (3, 2, 1):
            assert f"Draft {number} of 3" in terminal.press("u")
        assert "0 accepted, 0 dismissed, 3 waiting." in terminal.finish("q")
    assert snapshot(project) == before


def test_undo_leaves_what_another_command_did(project):
    report(project, {}, {})
    with review() as terminal:
        terminal.screen()
        terminal.press("a")
        hardwon("reflect", "lesson", "dismiss", "d2")
        screen = terminal.press("u")
    assert "nothing was undone" in screen
    assert "saved or dismissed in the meantime" in screen
    assert "Rule 1." in rules(project)
    assert waiting() == []


def test_ctrl_c_keeps_the_decisions_and_each_is_undone_alone(project):
    report(project, {}, {}, {})
    with review() as terminal:
        terminal.screen()
        terminal.press("a")
        terminal.press("a")
        assert "2 accepted" in terminal.finish(CTRL_C, status=130)
    assert waiting() == ["d3"]
    hardwon("rollback")
    assert waiting() == ["d2", "d3"]


def test_a_key_is_bound_to_the_draft_and_the_diff_on_the_screen(project):
    report(project, {})
    with review() as terminal:
        terminal.screen()
        report(project, {"rule": "Another rule.", "target": "CLAUDE.md"})
        (project / "AGENTS.md").write_text("Mine.\n", encoding="utf-8")
        again = terminal.press("a")
        assert "nothing was written" in again
        assert " Mine." in again
        assert rules(project) == "Mine.\n"
        terminal.press("a")
    assert "Rule 1." in rules(project)
    assert not (project / "CLAUDE.md").exists()


def test_keys_typed_early_or_pasted_decide_nothing(project):
    report(project, {}, {}, {})
    with review(typed_early="ad\n") as terminal:
        terminal.screen()
        assert "Draft 2 of 3" in terminal.press("\x1b[200~a\x1b[201~\r\x1b[Asdd")
        assert "0 accepted, 0 dismissed" in terminal.finish("q")


def test_a_draft_cannot_drive_the_terminal_or_write_outside_the_project(project):
    report(project, {"title": "x\x1b]0;owned\x07", "rule": ""}, {"target": "~/.claude/CLAUDE.md"})
    with review() as terminal:
        terminal.screen()
        assert "[a]" not in terminal.press("s")
        assert b"\x1b]0;" not in terminal.raw


def test_an_old_report_is_made_anew_unless_transcripts_are_off(project):
    record_mistakes(project)
    report(project, {}, days_old=2)
    hardwon("config", "read_transcripts", "false")
    with review() as terminal:
        card = terminal.screen()
        assert "from an earlier run" in card
        assert "Rule 1." in card
    hardwon("config", "read_transcripts", "true")
    with review() as terminal:
        assert RULE in terminal.screen()


@pytest.mark.parametrize("options", [("--global",), ("--project", "{project}", "--since", "9d")])
def test_reflect_names_the_review_of_its_drafts(project, home, monkeypatch, options):
    record_mistakes(project)
    (home / "other").mkdir()
    monkeypatch.chdir(home / "other")
    listed = hardwon("reflect", *(word.format(project=project) for word in options)).stdout
    with review() as terminal:
        assert "Try an earlier --since, or --global." in " ".join(terminal.finish().split())
    command = shlex.split(listed.partition("Review them:")[2].splitlines()[0])
    with Terminal(*command[1:]) as terminal:
        terminal.screen()
        terminal.press("a")
    assert any(RULE in rules(project, path.name) for path in project.glob("*.md"))


def test_without_a_terminal_it_says_what_to_run(project):
    record_mistakes(project)
    assert "lesson add --draft ID --apply" in hardwon("reflect", "review", status=1).stderr
    assert snapshot(project) == {}


def test_no_other_command_loads_the_prompt_library():
    script = "import sys, hardwon_cli.commands.app as a; a.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "hardwon_cli.commands.reflect" in loaded
    assert "prompt_toolkit" not in loaded


def test_several_drafts_are_dismissed_together_or_not_at_all(project):
    report(project, {}, {}, {})
    hardwon("reflect", "lesson", "dismiss", "d1", "nope", status=1)
    assert waiting() == ["d1", "d2", "d3"]
    done = hardwon_json("reflect", "lesson", "dismiss", "d1", "d3", "d1")
    assert (done["id"], done["ids"], waiting()) == ("d1", ["d1", "d3"], ["d2"])
    hardwon("rollback")
    assert waiting() == ["d1", "d2", "d3"]
    one = json.loads(hardwon("reflect", "lesson", "dismiss", "d2", "--json").stdout)
    assert list(one) == ["id", "dry_run", "files", "diff"]
