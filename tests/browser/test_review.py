"""An action does what its card showed, whatever other tabs and commands have done meanwhile."""

import time

import pytest

from browsing import button, card, link
from command_line import hardwon, hardwon_json
from hardwon_reflect.proposals import reworded
from hardwon_reflect.reports import load_drafts
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.proposals import store_proposal
from hardwon_testkit.repositories import new_repository
from hardwon_testkit.transcripts import DAY, Claude
from panels import PYTHON, QUOTING, write_session, write_struggles

pytestmark = pytest.mark.browser

RULE = "Only ever run python3."
ALL = "?projects=all"


def find(page, period="30d"):
    page.get_by_label("Period").select_option(period)
    with page.expect_response(lambda response: response.request.method == "POST"):
        button(page, "Find struggling sessions").click()
    page.wait_for_selector('form.sending, #findings[aria-busy="true"]', state="detached")
    return page


def follow(page, within, name):
    with page.expect_navigation():
        link(within, name).click()


def review(page, text="python3", name="Accept"):
    follow(page, card(page, "draft", text), name)
    return page


def apply(page):
    with page.expect_navigation():
        button(page, "Apply").click()


@pytest.fixture
def reword(expect):
    def reword(page):
        page.get_by_label("Rule").fill(RULE)
        expect(page.locator(".diff").first).to_contain_text(RULE)
        return page

    return reword


def text_of(path):
    return path.read_text(encoding="utf-8")


def chosen(page, label):
    return page.get_by_label(label).locator("option:checked")


def write_searches(home, project):
    """Sessions that give the lead "Add a code map", which names a file of this project alone."""
    file = f"{project.parent.name}.py"
    (project / file).touch()
    for number in range(3):
        session = Claude(project, f"{file}-{number}", start=time.time() - DAY).prompt("Find it")
        for search in range(30):
            session.shell(f"grep -r word{search} .")
        session.edit(file).write(home / ".claude" / "projects")


def test_a_card_is_not_taken_for_the_other_reports_draft_of_its_id(
    tab, expect, target, home, tmp_path
):
    other = new_repository(tmp_path.resolve() / "other")
    for number in range(3):
        write_session(home, other, f"other{number}", PYTHON)
        write_session(home, other, f"quoting{number}", QUOTING)
    page = find(tab())
    expect(card(find(tab(ALL)), "draft", "python3")).to_contain_text("~/.claude/CLAUDE.md")
    button(card(page, "draft", "Quote"), "Dismiss").click()
    expect(page.locator("#notice")).to_contain_text("Dismissed")
    apply(review(page))
    assert "python3" in text_of(target)
    assert list(target.parent.glob(".hardwon/lessons/dismissed/*"))
    assert not (home / ".claude" / "CLAUDE.md").exists()
    assert not (home / ".hardwon" / "lessons").exists()


def test_clones_with_one_name_are_told_apart(tab, expect, home):
    clones = [new_repository(home / name / "shop") for name in ("one", "two", "three")]
    for clone in clones:
        write_searches(home, clone)
    page = find(tab(ALL))
    button(card(page, "draft", "~/three/shop"), "Dismiss").click()
    expect(card(page, "draft", "Add a code map")).to_have_count(2)
    apply(review(page, "~/two/shop", "Word the rule"))
    assert "two.py" in text_of(clones[1] / "CLAUDE.md")
    assert [(clone / "CLAUDE.md").exists() for clone in clones] == [False, True, False]
    expect(card(find(page), "draft", "Add a code map")).to_contain_text(["one.py"])
    expect(card(page, "draft", "Add a code map")).to_have_count(1)


def test_a_wording_outlives_a_search_that_drops_its_draft(tab, expect, reword, home, project):
    for number in range(3):
        write_session(home, project, f"old{number}", PYTHON, days_ago=20)
    write_session(home, project, "new", QUOTING)
    page = review(find(tab()))
    expect(find(tab(), "7d").locator(".ranked")).to_have_count(1)
    expect(reword(page).locator("#preview")).to_contain_text("no longer has this draft")
    apply(page)
    assert RULE in text_of(project / "CLAUDE.md")


def test_a_wording_outlives_the_removal_of_its_lesson(tab, expect, reword, target):
    apply(page := review(find(tab())))
    follow(page, page, "Edit")
    reword(page)
    hardwon("reflect", "lesson", "remove", "use-python3-not-python")
    apply(page)
    expect(page.get_by_role("alert")).to_contain_text("This lesson has been removed")
    expect(page.get_by_label("Rule")).to_have_value(RULE)
    hardwon("rollback")
    button(page, "Try again").click()
    apply(page)
    assert RULE in text_of(target)


@pytest.mark.parametrize("scripts", [True, False])
def test_an_action_that_is_sent_twice_is_done_once(tab, expect, target, scripts):
    hardwon("reflect")
    page = tab(java_script_enabled=scripts)

    def send_twice(route):
        """A double click, at its worst: the first is done, and the second's answer is shown."""
        route.fetch(max_redirects=0)
        route.continue_()

    for action in ("dismiss", "apply", "remove", "undo"):
        page.route(f"**/{action}", send_twice)
    button(card(page, "draft", "Quote"), "Dismiss").click()
    expect(page.locator("#notice")).to_contain_text("Dismissed")
    apply(review(page))
    expect(page.locator("#notice")).to_contain_text("The lesson is saved")
    follow(page, page, "Remove")
    button(page, "Remove").click()
    expect(page.locator("#notice")).to_contain_text("are removed")
    button(page.locator("#notice"), "Undo").click()
    expect(page.locator("#notice")).to_contain_text("Undid: remove lesson")
    assert "python3" in text_of(target)


def test_the_second_click_of_a_double_click_presses_no_other_button(tab, expect, target):
    page = find(tab())
    button(page, "Dismiss").first.click()
    expect(page.locator(".draft")).to_have_count(1)
    button(page, "Dismiss").dispatch_event("click", {"detail": 2})
    expect(page.locator(".sending")).to_have_count(0)
    assert page.locator(".draft").count() == 1


def test_the_latest_report_is_shown_with_its_own_period(tab, expect, home, project):
    for number in range(3):
        write_session(home, project, f"old{number}", PYTHON, days_ago=50)
    hardwon("reflect", "--since", "1970-01-01")
    page = tab()
    expect(chosen(page, "Period")).to_have_text("All time")
    expect(find(page).get_by_text("No sessions to look at")).to_be_visible()
    for since, period in [("90d", "Last 90 days"), ("2020-02-03", "From 3 Feb 2020")]:
        hardwon("reflect", "--since", since)
        page.reload()
        expect(page.locator(".ranked")).to_have_count(3)
        expect(chosen(page, "Period")).to_have_text(period)
    expect(chosen(find(page, "saved"), "Period")).to_have_text("From 3 Feb 2020")


def test_a_projects_lesson_in_the_home_file_can_be_edited(tab, expect, reword, target, home):
    page = review(find(tab()))
    page.get_by_label("Write it into").select_option("home-claude")
    expect(page.locator(".diff").first).to_contain_text("~/.claude/CLAUDE.md")
    apply(page)
    follow(page, page, "Edit")
    expect(page.locator("option", has_text="~/.claude/CLAUDE.md")).to_have_count(1)
    apply(reword(page))
    assert RULE in text_of(home / ".claude" / "CLAUDE.md")


def test_a_cloned_lesson_reaches_the_home_file_only_by_choice(tab, expect, project):
    hardwon("reflect", "lesson", "add", "--title", "Mine", "--rule", RULE, "--target", "CLAUDE.md")
    file = project / ".hardwon" / "lessons" / "mine.md"
    file.write_bytes(file.read_bytes().replace(b"CLAUDE.md", b"~/.claude/CLAUDE.md"))
    follow(page := tab(), page, "Review")
    expect(page.get_by_role("alert")).to_contain_text("Choose the file yourself")
    expect(button(page, "Apply")).to_be_disabled()
    page.get_by_label("Write it into").select_option("home-claude")
    expect(button(page, "Apply")).to_be_enabled()


def test_an_absent_projects_draft_names_the_file_of_its_diff(tab, expect, home, tmp_path):
    write_struggles(home, tmp_path / "gone")
    page = find(tab(ALL))
    expect(card(page, "draft", "python3")).to_contain_text("~/.claude/CLAUDE.md")
    expect(chosen(review(page), "Write it into")).to_have_text("~/.claude/CLAUDE.md (as proposed)")
    expect(page.locator(".diff .name b").first).to_have_text("~/.claude/CLAUDE.md")


def test_a_conflict_names_only_files_that_exist(tab, expect, target):
    page = review(find(tab()))
    target.write_bytes(b"Rewritten.\n")
    apply(page)
    expect(page.get_by_role("alert")).to_have_text(
        "CLAUDE.md has changed since the preview. Review it again."
    )


def test_a_draft_that_another_tab_accepted_says_so(tab, expect, reword, target):
    reviewing, listing = reword(review(find(tab()))), tab()
    apply(review(tab()))
    apply(reviewing)
    expect(reviewing.locator("#preview")).to_contain_text("already been accepted")
    expect(reviewing.get_by_label("Rule")).to_have_value(RULE)
    button(card(listing, "draft", "python3"), "Dismiss").click()
    expect(listing.locator("#notice")).to_contain_text("already been accepted")
    assert RULE not in text_of(target)


def test_a_long_step_can_be_unfolded(tab, expect, home, project):
    command, output = "echo" + " word" * 100 + " last-word", "error: no\n" * 60 + "last line"
    write_session(home, project, "long", [(command, output, 1)])
    follow(page := find(tab()), page, "Open trajectory")
    expect(page.get_by_text("last-word")).to_be_hidden()
    button(page, "Unfold all").click()
    expect(page.get_by_text("last-word")).to_be_visible()
    expect(page.get_by_text("last line")).to_be_visible()


def test_undo_names_a_dismissed_draft_by_its_title(tab, expect, target):
    page = find(tab())
    button(card(page, "draft", "python3"), "Dismiss").click()
    expect(page.locator("a.undo")).to_contain_text("Use python3, not python")


def test_a_users_folder_named_lessons_is_not_taken_for_ours(tab, expect, project):
    rule = ("--rule", RULE, "--target", "docs/lessons/rules.md")
    hardwon("reflect", "lesson", "add", "--title", "Mine", *rule)
    follow(page := tab(), page, "Review")
    expect(page.locator(".diff[open] .name b")).to_have_text(["docs/lessons/rules.md"])


def test_a_lead_stands_apart_and_can_be_worded(tab, expect, reword, target, home, project):
    write_searches(home, project)
    page = find(tab())
    expect(page.get_by_role("region", name="Ready").locator(".draft")).to_have_count(2)
    follow(page, page.get_by_role("region", name="Leads"), "Word the rule")
    apply(reword(page))
    assert RULE in text_of(target)
    expect(page.get_by_role("region", name="Leads")).to_have_count(0)


def test_an_agents_proposal_stands_apart_and_replaces_its_lead(tab, expect, target, home, project):
    write_searches(home, project)
    hardwon("reflect")
    lead = next(draft for draft in load_drafts(project / ".hardwon") if not draft.ready)
    store_proposal(Workspace.at(project), reworded(lead, "Where things are", RULE))
    page = find(tab())
    expect(page.get_by_role("region", name="Leads")).to_have_count(0)
    follow(page, page.get_by_role("region", name="Proposed by your agent"), "Accept")
    expect(page.get_by_text("Your agent worded this rule: check it")).to_be_visible()
    apply(page)
    assert RULE in text_of(target)
    expect(page.locator(".tier > header h3")).to_have_text(["Ready 2"])


def test_the_guard_switch(tab, expect, target):
    page = find(tab())
    expect(card(page, "draft", "python3").locator(".guard")).to_contain_text("would have stopped")
    apply(review(page))
    switch = page.get_by_role("switch", name="Guard")
    for state in ("on", "off"):
        switch.press("Space")
        expect(switch).to_be_checked(checked=state == "on")
        expect(switch).to_be_focused()
        assert hardwon_json("reflect", "lessons")["lessons"][0]["guard"]["state"] == state
