"""Lessons that come from drafts: accepting, dismissing and measuring them."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hardwon_cli.commands.lessons import print_overview
from hardwon_reflect._lessonfile.managed_block import read_rules
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.hints import read_hints
from hardwon_reflect.mistakes import footprint
from hardwon_reflect.records import HOOK_SETTINGS, Draft, Example, Mistake, Tally
from hardwon_reflect.reports import Report
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.actions import Choices
from hardwon_reflect.workspace.drafts import remember_report, waiting
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.overview import overview
from hardwon_testkit.repositories import commit, git, new_repository
from hardwon_testkit.snapshots import snapshot
from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.signatures import error_signature

RULE = "Run `python3`, not `python`."
ERROR = "bash: line 1: python: command not found"
LESSON = Path(".hardwon/lessons/use-python3.md")
SAVED = 1_800_000_000
DAY = 86_400


def draft(project, **changes):
    fields = {
        "id": "3f9a1c2e",
        "kind": "command",
        "title": "Use python3",
        "happened": "`python` was not found.",
        "change": "Say which program to run.",
        "rule": RULE,
        "target": "AGENTS.md",
        "project": str(project),
        "sessions": ("a", "b"),
        "agents": ("codex",),
        "has_fix": True,
        "count": 4,
        "calls": 4,
        "tokens": 900,
        "examples": (
            Example(session="a", failed="python x.py", error=ERROR, worked="python3 x.py"),
        ),
        "mistake": Mistake(
            kind="command", keys=(error_signature(ERROR),), programs=("python", "python3")
        ),
        "before": Tally(hits=4, chances=5),
    }
    return Draft(**fields | changes)


def report(folder, *drafts):
    path = folder / ".hardwon" / "reflect" / "latest.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    document = Report(created=datetime.now(UTC), sessions=5, ranked=(), drafts=drafts)
    path.write_text(document.model_dump_json(), encoding="utf-8")
    return path


def here(now=SAVED):
    return Workspace.at(Path.cwd(), datetime.fromtimestamp(now, UTC))


def do(plan, *arguments, now=SAVED, **options):
    return actions.carry_out(here(now), lambda at: plan(at, *arguments, **options))


def accept(typed="3f9a", apply=True, **choices):
    return do(actions.plan_draft_lesson, typed, Choices(apply=apply, **choices))


def listed(*sessions):
    seen = list(map(footprint, sessions))
    return overview(here(), lambda only, since: [s for s in seen if only in (None, s.project)])


def rules(path):
    return list(read_rules(path.read_bytes()).values())


def session(project, *calls):
    """Each call is its time in days from the lesson, and its command."""
    started = [
        start_shell(SAVED + days * DAY, f"c{days}", "Bash", text, "") for days, text in calls
    ]
    events = [
        finish_shell(call, ERROR, 127)
        if call.command == "python x.py"
        else finish_shell(call, "", 0)
        for call in started
    ]
    return Session(os.urandom(8).hex(), "codex", str(project), str(project), events)


def test_an_accepted_draft_becomes_a_lesson_a_rule_and_a_hint(project):
    report(project, draft(project), draft(project, id="77aa"))
    assert accept().warnings == ()
    text = LESSON.read_text(encoding="utf-8")
    assert "before: {hits: 4, chances: 5}" in text
    assert "worked: python3 x.py" in text
    assert str(project) not in text
    assert rules(project / "AGENTS.md") == [RULE]
    assert [hint.signatures for hint in read_hints(str(LESSON.parent))] == [
        (error_signature(ERROR),)
    ]
    assert [each.id for each in listed().drafts] == ["77aa"]


def test_accepting_again_changes_the_lesson_even_when_the_draft_is_no_longer_shown(project):
    report(project, draft(project))
    accept(apply=False)
    accept(rule="Mine.")
    report(project)
    accept("3f9a1c2e", rule="Mine again.")
    assert rules(project / "AGENTS.md") == ["Mine again."]
    do(actions.plan_verdict, "3f9a", "helped")
    assert [status.lesson.verdict for status in listed().lessons] == ["helped"]


def test_a_draft_without_a_fix_needs_a_rule_to_be_applied(project):
    report(project, draft(project, rule="", has_fix=False))
    with pytest.raises(ReflectError, match="--rule"):
        accept()
    assert accept(apply=False).lesson.rule == ""
    accept(rule="Mine.")
    assert rules(project / "AGENTS.md") == ["Mine."]


def test_hook_settings_are_recorded_and_never_edited(project):
    report(project, draft(project, kind="failing_hook", target=HOOK_SETTINGS))
    assert "never edits" in accept().warnings[0]
    assert not (project / ".claude").exists()
    assert listed().lessons[0].placement == "recorded"


def test_the_agents_of_the_draft_and_of_the_project_decide_the_warning(project):
    (project / "CLAUDE.md").write_bytes(b"# App\n")
    report(project, draft(project))
    assert "Codex does not read CLAUDE.md" in accept(target="CLAUDE.md").warnings[0]
    assert "Claude Code does not read AGENTS.md" in accept(target="AGENTS.md").warnings[0]


@pytest.mark.parametrize(("typed", "cause"), [("3", "More than one"), ("9", "no draft")])
def test_an_id_must_name_one_draft(project, typed, cause):
    report(project, draft(project), draft(project, id="3b"))
    with pytest.raises(ReflectError, match=cause):
        accept(typed)


@pytest.mark.parametrize(
    ("about", "is_global", "kept_in", "target"),
    [
        ("here", False, "here", "here/AGENTS.md"),
        ("here", True, "home", "here/AGENTS.md"),
        ("other", False, "other", "other/AGENTS.md"),
        ("other", True, "home", "other/AGENTS.md"),
        ("absent", False, "here", "here/AGENTS.md"),
        ("absent", True, "home", "home/.codex/AGENTS.md"),
        ("several", False, "home", "home/.codex/AGENTS.md"),
        ("several", True, "home", "home/.codex/AGENTS.md"),
    ],
)
def test_any_global_draft_can_be_accepted(
    project, home, tmp_path, about, is_global, kept_in, target
):
    folders = {"here": project, "home": home, "other": new_repository(tmp_path.resolve() / "other")}
    shown = draft(folders.get(about, "/no/such/app"))
    if about == "several":
        shown = draft("", target="~/.codex/AGENTS.md")
    report(home, shown)
    assert bool(accept(is_global=is_global).warnings) == (about == "absent")
    folder, _, name = target.partition("/")
    assert (folders[kept_in] / LESSON).exists()
    assert rules(folders[folder] / name) == [RULE]
    assert waiting([shown], project) == []
    assert not accept(is_global=is_global).plan.changes
    here().journal.rollback()
    assert waiting([shown], project) == [shown]


def test_a_draft_of_a_run_for_another_project_is_accepted_there(project, tmp_path):
    other = new_repository(tmp_path.resolve() / "other")
    report(other, draft(other))
    remember_report(other / ".hardwon", project)
    assert listed().drafts == []
    accept()
    assert (rules(other / "AGENTS.md"), snapshot(project)) == ([RULE], {})


def test_the_report_shown_last_is_the_one_meant(project, home):
    earlier = report(project, draft(project))
    report(home, draft("", target="~/.codex/AGENTS.md"))
    os.utime(earlier, (time.time() - 60,) * 2)
    assert accept().lesson.target == "~/.codex/AGENTS.md"


def test_a_global_lesson_about_one_project_leaves_anothers_draft_waiting(project, tmp_path):
    report(project, draft(project))
    accept(is_global=True)
    other = new_repository(tmp_path / "other")
    assert waiting([draft(other)], other) == [draft(other)]


@pytest.mark.parametrize("settle", [accept, lambda: do(actions.plan_dismissal, "3f9a")])
def test_a_draft_of_several_projects_waits_for_all_of_them_wherever_one_stands(
    project, home, tmp_path, monkeypatch, settle
):
    other = new_repository(tmp_path.resolve() / "other")
    both = draft("", projects=(str(project), str(other)))
    for folder, left in [(project, [both]), (other, [])]:
        monkeypatch.chdir(folder)
        report(folder, draft(folder))
        settle()
        assert [waiting([both], at) for at in (project, other, home)] == [left] * 3


def test_a_draft_of_several_projects_can_be_accepted_from_one_that_has_the_lesson(project, home):
    report(project, draft(project))
    accept()
    report(project)
    report(home, draft("", target="~/.codex/AGENTS.md"))
    accept("3f9a1c2e")
    assert rules(home / ".codex/AGENTS.md") == rules(project / "AGENTS.md") == [RULE]


@pytest.mark.parametrize("is_global", [False, True])
def test_a_draft_from_a_clone_cannot_write_outside_the_project(project, home, tmp_path, is_global):
    other = new_repository(tmp_path / "other")
    report(
        project, draft(other), draft(project, id="77", target="~/.profile"), draft("", id="../x")
    )
    with pytest.raises(ReflectError, match="outside the project"):
        accept("77", is_global=is_global)
    with pytest.raises(ReflectError, match="no draft id"):
        do(actions.plan_dismissal, "../x", is_global=is_global)
    accept(is_global=is_global)
    assert (snapshot(other), (home / ".profile").exists()) == ({}, False)


@pytest.mark.parametrize("settle", [accept, lambda: do(actions.plan_dismissal, "3f9a")])
def test_a_settled_draft_does_not_come_back_under_another_id(project, settle):
    report(project, draft(project, aliases=("without-fix",)))
    settle()
    later = [
        draft(project, id="without-fix"),
        draft(project, id="other-fix", aliases=("without-fix",)),
        draft(project, id="unrelated"),
    ]
    assert waiting(later, project) == later[2:]


def test_teammates_dismissals_merge(project, tmp_path, monkeypatch):
    drafts = [draft(project, id=name) for name in ("a1", "b2", "c3", "d4")]
    commit(project, "Start", {".gitignore": ".hardwon/reflect/\n"})
    git(tmp_path, "clone", "--quiet", project, "theirs")
    for folder, names in [(tmp_path / "theirs", "ab"), (project, "bc")]:
        monkeypatch.chdir(folder)
        report(folder, *drafts)
        for name in names:
            do(actions.plan_dismissal, name)
        commit(folder, "Dismiss")
    git(project, "pull", "--quiet", "--no-rebase", "--no-edit", tmp_path / "theirs", "main")
    assert [each.id for each in listed().drafts] == ["d4"]
    assert not do(actions.plan_dismissal, "a1").plan.changes


def test_since_counts_the_projects_later_sessions_that_had_the_chance(project, capsys):
    report(project, draft(project))
    accept()
    not_counted = [
        session(project, (-2, "python x.py")),
        session(project, (-1, "ls"), (1, "python x.py")),
        session(project, (1, "ls")),
        session("/another/app", (1, "python x.py")),
    ]
    clean = [session(project, (day, "python3 x.py")) for day in range(1, 7)]
    print_overview(listed(*not_counted, *clean))
    printed = capsys.readouterr().out
    assert "before: 4 of 5 sessions; since: 0 of 6" in printed
    assert "suggest that it helped" in printed
    print_overview(listed(*clean[:2]))
    assert "too early" in capsys.readouterr().out


def test_since_starts_when_the_rule_is_applied(project):
    report(project, draft(project))
    accept(apply=False)
    do(actions.plan_apply, "use", Choices(apply=True), now=SAVED + 2 * DAY)
    sessions = session(project, (1, "python x.py")), session(project, (3, "python3 x.py"))
    assert listed(*sessions).lessons[0].measurement.since == Tally(hits=0, chances=1)


def test_a_lesson_for_all_projects_is_measured_where_its_before_was(project, home):
    report(home, draft("", target="~/.codex/AGENTS.md", projects=(str(project), "/another/app")))
    accept()
    sessions = [session(name, (1, "python3 x.py")) for name in (project, "/never/failed")]
    sessions.append(session("/another/app", (1, "python x.py")))
    assert listed(*sessions).lessons[0].measurement.since == Tally(hits=1, chances=2)


@pytest.mark.parametrize(
    ("command", "said"), [("python x.py", "too-early"), ("python3 x.py", "helped")]
)
def test_a_rule_that_is_not_in_place_is_not_blamed(project, capsys, command, said):
    report(project, draft(project))
    accept(apply=False)
    found = listed(*(session(project, (day, command)) for day in range(1, 7)))
    print_overview(found)
    printed = capsys.readouterr().out
    assert found.lessons[0].suggestion == said
    assert "lesson apply use-python3" in printed
    assert "remove" not in printed


def test_removal_is_offered_but_the_users_verdict_stands(project, capsys):
    report(project, draft(project))
    accept()
    relapses = [session(project, (day, "python x.py")) for day in range(1, 7)]
    saved = snapshot(project)
    print_overview(listed(*relapses))
    assert "hardwon reflect lesson remove use-python3" in capsys.readouterr().out
    assert snapshot(project) == saved
    do(actions.plan_verdict, "use-python3", "helped")
    print_overview(listed(*relapses))
    printed = capsys.readouterr().out
    assert "since: 6 of 6\n    Your verdict: helped." in printed
    assert "remove" not in printed
