"""Accepting, judging, removing and undoing, as a browser without scripts does it."""

import json

from command_line import hardwon
from hardwon_cli.lookback.reading import Scope
from hardwon_testkit.repositories import new_repository
from panels import PYTHON, Visitor, accept, draft_id, running, write_session, write_struggles


def test_a_review_writes_nothing_and_apply_writes_the_edited_rule(visitor, found, project):
    draft, before = draft_id(found, "python3"), (project / "CLAUDE.md").read_bytes()
    review = visitor.post("preview", draft=draft, rule="Läuft nur mit `python3`.")
    assert "+ - Läuft nur mit `python3`." in review.text
    assert (project / "CLAUDE.md").read_bytes() == before
    assert not (project / ".hardwon" / "lessons").exists()

    saved = accept(visitor, draft, rule="Läuft nur mit `python3`.")
    assert "Läuft nur mit <code>python3</code>." in saved.html
    assert draft not in saved.html
    assert "- Läuft nur mit `python3`." in (project / "CLAUDE.md").read_text(encoding="utf-8")

    visitor.post("undo", previewed=saved.field("previewed"))
    assert (project / "CLAUDE.md").read_bytes() == before
    assert draft in visitor.get().html


def test_apply_refuses_a_file_that_changed_and_keeps_the_wording(visitor, found, project):
    fields = {"draft": draft_id(found, "python3"), "rule": "My own wording."}
    previewed = visitor.post("preview", **fields).field("previewed")
    (project / "CLAUDE.md").write_bytes(b"Rewritten.\n")
    refused = visitor.post("apply", **fields, previewed=previewed)
    assert refused.status == 409
    assert "has changed since the preview" in refused.text
    assert "My own wording.</textarea>" in refused.html
    assert visitor.post("apply", **fields, previewed="").status == 400
    assert (project / "CLAUDE.md").read_bytes() == b"Rewritten.\n"

    visitor.post("apply", **fields, previewed=refused.field("previewed"))
    assert b"My own wording." in (project / "CLAUDE.md").read_bytes()


def test_a_rule_that_cannot_be_written_has_no_apply(visitor, found):
    for rule, cause in [(" ", "Write the rule"), ("x" * 3000, "Reword it")]:
        review = visitor.post("preview", draft=draft_id(found, "python3"), rule=rule)
        assert cause in review.text
        assert "disabled>Apply" in review.html


def test_a_saved_lesson_can_be_reworded_and_moved(visitor, found, project):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    fields = {"lesson": lesson, "rule": "Only python3.", "target": "agents"}
    visitor.post("apply", **fields, previewed=visitor.get("review", **fields).field("previewed"))
    assert "Only python3." in (project / "AGENTS.md").read_text(encoding="utf-8")
    assert "python3" not in (project / "CLAUDE.md").read_text(encoding="utf-8")


def test_remove_shows_its_diff_and_refuses_once_that_is_out_of_date(visitor, found, project):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    removal = visitor.get("removal", lesson=lesson)
    assert "Remove this lesson? Use python3 , not python" in removal.text
    assert "− - Use `python3`" in removal.text
    visitor.post("verdict", lesson=lesson, verdict="not-helped")
    stale = visitor.post("remove", lesson=lesson, previewed=removal.field("previewed"))
    assert "changed since the preview" in stale.text

    previewed = visitor.get("removal", lesson=lesson).field("previewed")
    assert (
        "No lesson is saved yet" in visitor.post("remove", lesson=lesson, previewed=previewed).text
    )
    assert "python3" not in (project / "CLAUDE.md").read_text(encoding="utf-8")


def test_an_old_page_cannot_judge_another_lesson(visitor, found):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    page = visitor.post("verdict", lesson=lesson[:-2], verdict="helped")
    assert "There is no lesson" in page.text
    assert 'aria-pressed="true"' not in page.html


def test_a_guard_is_switched_on_only_as_the_page_showed_it(visitor, found, project):
    page = accept(visitor, draft_id(found, "python3"))
    switch = {"lesson": page.field("lesson"), "shown": page.field("shown")}
    assert "The guard is on: it stops" in visitor.post("guard", state="on", **switch).text
    assert "The guard is off" in visitor.post("guard", state="off", **switch).text
    file = project / f".hardwon/lessons/{switch['lesson']}.md"
    file.write_bytes(file.read_bytes().replace(b'"command": "python"', b'"command": "git"'))
    assert "changed since it was shown" in visitor.post("guard", state="on", **switch).text


def test_undo_takes_back_only_the_change_that_it_showed(visitor, found):
    dismissed = visitor.post("dismiss", draft=draft_id(found, "Quote"))
    accept(visitor, draft_id(found, "python3"))
    page = visitor.post("undo", previewed=dismissed.field("previewed"))
    assert "Look at Undo again" in page.text
    assert "Lessons 1" in page.text
    assert "Drafts 0" in page.text


def test_a_change_that_cannot_be_undone_can_be_kept(visitor, found, project):
    visitor.post("dismiss", draft=draft_id(found, "Quote"))
    accept(visitor, draft_id(found, "python3"))
    (project / "CLAUDE.md").write_bytes(b"Rewritten.\n")
    stuck = visitor.get("rollback")
    assert "CLAUDE.md has changed" in stuck.text
    visitor.post("keep", label=stuck.field("label"))
    assert 'It was: dismiss draft "Quote' in visitor.get("rollback").text
    assert (project / "CLAUDE.md").read_bytes() == b"Rewritten.\n"


def test_a_lesson_shows_its_figures_before_and_since(visitor, found, home, project):
    assert "Before 3 of 3 sessions" in accept(visitor, draft_id(found, "python3")).text
    for number in range(6):
        write_session(home, project, f"later{number}", PYTHON[1:], days_ago=-0.01)
    page = visitor.post("find")
    assert "Since 0 of 6 sessions The figures suggest that it helped." in page.text


def test_another_projects_lesson_is_listed_and_goes_into_its_file(home, project, tmp_path):
    other = new_repository(tmp_path.resolve() / "other")
    write_struggles(home, other)
    with running(project, Scope()) as address:
        visitor = Visitor(address)
        assert "No sessions of" in visitor.post("find", projects="this").text
        found = visitor.post("find", projects="all")
        assert "Lessons 1" in accept(visitor, draft_id(found, "python3")).text
    assert "python3" in (other / "CLAUDE.md").read_text(encoding="utf-8")
    assert [path.name for path in project.iterdir()] == [".git"]


def test_the_commands_and_the_panel_share_reports_and_the_journal(visitor, home, project):
    write_struggles(home, project)
    hardwon("reflect")
    page = visitor.get()
    assert "Fix the cart" in page.text
    assert "python: command not found" in visitor.get("session", id="first").text
    accept(visitor, draft_id(page, "python3"))
    hardwon("rollback")
    assert "Lessons 0" in visitor.get().text


def test_unusable_files_are_named_and_the_page_still_works(visitor, found, project):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    folder = project / ".hardwon"
    (folder / "lessons" / f"{lesson}.md").unlink()
    (folder / "lessons" / "torn.md").write_text("---\n[", encoding="utf-8")
    (folder / "reflect" / "latest.json").write_text(json.dumps({"version": 99}), encoding="utf-8")
    page = visitor.get()
    assert "its lesson file is gone" in page.text
    assert "Remove this rule?" in visitor.get("removal", lesson=lesson).text
    assert "Passed over .hardwon/lessons/torn.md" in page.text
    assert "from a newer hardwon" in page.text
    assert "the report was not saved" in visitor.post("find").text
