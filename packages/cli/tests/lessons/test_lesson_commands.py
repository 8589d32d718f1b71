"""The review loop with lessons in the user's own words."""

import itertools
import random
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_reflect import placements, shelves
from hardwon_reflect._lessonfile.managed_block import BEGIN, END, read_rules
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.journal import FileChanged
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.actions import Choices
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.overview import overview
from hardwon_testkit.repositories import commit, git, new_repository
from hardwon_testkit.snapshots import killed, snapshot

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links or fork")
ADD = ("reflect", "lesson", "add", "--title", "Use pnpm", "--rule", "Use pnpm, not npm.")
LESSON = Path(".hardwon/lessons/use-pnpm.md")
HOME_TARGET = "~/.claude/CLAUDE.md"


def here():
    return Workspace.at(Path.cwd())


def do(plan, *arguments, **options):
    return actions.carry_out(here(), lambda at: plan(at, *arguments, **options))


def add(title="Use pnpm", rule="Use pnpm.", target="CLAUDE.md", apply=True, is_global=False):
    return do(actions.plan_own_lesson, title, Choices(rule, target, apply, is_global))


def listed():
    return overview(here(), lambda project, since: [])


def rules(path="CLAUDE.md"):
    return list(read_rules(Path(path).expanduser().read_bytes()).values())


def replace(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_the_whole_loop_and_back(project, home):
    original = b"\xef\xbb\xbf# App\r\n\r\nMine \xff"
    (project / "CLAUDE.md").write_bytes(original)
    (project / "CLAUDE.md").chmod(0o640)
    start = snapshot(project)

    preview = hardwon(*ADD, "--target", "CLAUDE.md", "--apply", "--dry-run").stdout
    assert "+++ CLAUDE.md" in preview
    assert "+- Use pnpm, not npm." in preview
    assert (snapshot(project), snapshot(home)) == (start, {})

    assert hardwon(*ADD, "--target", "CLAUDE.md", "--apply").stderr == ""
    content, mode = snapshot(project)["CLAUDE.md"]
    assert content.startswith(original + b"\r\n\r\n" + BEGIN.encode())
    assert (mode, rules()) == (start["CLAUDE.md"][1], ["Use pnpm, not npm."])

    hardwon("reflect", "lesson", "verdict", "use", "not-helped")
    assert "hardwon reflect lesson remove use-pnpm" in hardwon("reflect", "lessons").stdout
    hardwon("reflect", "lesson", "remove", "use-pnpm")
    assert (project / "CLAUDE.md").read_bytes() == original

    assert "+- Use pnpm, not npm." in hardwon("rollback", "--dry-run").stdout
    assert [hardwon_json("rollback")["undone"] for _ in range(4)] == [
        "remove lesson use-pnpm",
        "mark lesson use-pnpm as not-helped",
        "add lesson use-pnpm",
        None,
    ]
    assert snapshot(project) == start


def test_a_refused_rollback_names_the_file_and_the_way_on(project):
    add()
    replace(project / "CLAUDE.md", BEGIN, f"Mine\n{BEGIN}")
    edited = snapshot(project)
    refusal = hardwon("rollback", status=1).stderr
    assert "CLAUDE.md has changed" in refusal
    assert "rollback --skip" in refusal
    assert "add lesson use-pnpm" in hardwon("rollback", "--skip").stdout
    assert snapshot(project) == edited


def test_a_refused_rollback_says_when_the_file_is_gone(project):
    add()
    (project / "CLAUDE.md").unlink()
    assert "CLAUDE.md has been deleted" in hardwon("rollback", status=1).stderr


def test_a_lesson_needs_a_draft_or_a_title_and_a_rule(project):
    assert "--draft" in hardwon(*ADD[:5], status=2).stderr


def test_without_apply_only_the_lesson_is_written_and_can_be_applied_later(project):
    add(apply=False)
    assert sorted(snapshot(project)) == [".hardwon", ".hardwon/lessons", LESSON.as_posix()]
    assert listed().lessons[0].placement == "not-applied"
    hardwon("reflect", "lesson", "apply", "use-pnpm")
    assert rules() == ["Use pnpm."]


def test_the_same_lesson_is_saved_once_and_a_namesake_beside_it(project):
    add()
    assert not add().plan.changes
    assert add(rule="Really.").id == "use-pnpm-2"
    assert rules() == ["Use pnpm.", "Really."]


@pytest.mark.parametrize("title", ["../../x", "使用 pnpm", "README", "NUL", "x" * 300, "# a: 'b'"])
def test_any_title_gives_a_file_that_is_listed(project, title):
    add(title)
    assert [status.lesson.title for status in listed().lessons] == [title]


def test_a_target_is_relative_to_the_root_of_the_worktree(project, tmp_path, monkeypatch):
    commit(project, "Start", {"src/a.py": ""})
    git(project, "worktree", "add", "--quiet", tmp_path / "second")
    monkeypatch.chdir(tmp_path / "second" / "src")
    add()
    add("Other", target=str(tmp_path / "second" / "CLAUDE.md"))
    assert len(rules(tmp_path / "second" / "CLAUDE.md")) == 2
    assert not (project / ".hardwon").exists()
    assert Workspace.at(project).journal.preview_rollback().label == "add lesson other"


def test_an_edited_rule_reaches_the_target_and_a_broken_lessons_rule_stays(project):
    add()
    add("Fragile", "Keep me.")
    replace(LESSON, "Use pnpm.", "Use pnpm 9.")
    LESSON.with_name("fragile.md").write_bytes(b"<<<<<<< HEAD\n")
    assert [status.placement for status in listed().lessons] == ["outdated"]
    assert "fragile.md: it has an unresolved merge" in hardwon("reflect", "lessons").stderr
    add("Third", "Three.")
    do(actions.plan_apply, "use-pnpm", Choices(apply=True))
    assert rules() == ["Use pnpm 9.", "Keep me.", "Three."]
    with pytest.raises(ReflectError, match=r"fragile\.md"):
        do(actions.plan_verdict, "fragile", "helped")
    do(actions.plan_removal, "fragile")
    assert rules() == ["Use pnpm 9.", "Three."]


def test_the_rule_of_a_deleted_file_is_pointed_out_and_can_be_removed(project):
    add()
    LESSON.unlink()
    assert [stray.id for stray in listed().strays] == ["use-pnpm"]
    do(actions.plan_removal, "use-pnpm")
    assert not (project / "CLAUDE.md").exists()


@pytest.mark.parametrize("target", [None, "AGENTS.md"])
def test_a_line_reworded_by_hand_stays_until_its_lesson_is_applied_and_is_then_quoted(
    project, target
):
    add()
    replace(project / "CLAUDE.md", "Use pnpm.", "Use pnpm, my way.")
    assert add("Other", "Other.").warnings == ()
    assert rules() == ["Use pnpm, my way.", "Other."]
    assert "CLAUDE.md has another wording" in hardwon("reflect", "lessons").stdout
    applied = do(actions.plan_apply, "use-pnpm", Choices(target=target, apply=True))
    assert '"Use pnpm, my way."' in applied.warnings[0]
    assert do(actions.plan_apply, "other", Choices("New.", apply=True)).warnings == ()


@pytest.mark.parametrize("target", ["CLAUDE.md", "docs/ai.md", HOME_TARGET])
def test_a_namesake_leaves_the_rule_of_a_deleted_file_and_the_same_rule_adopts_it(project, target):
    add(target=target)
    LESSON.unlink()
    assert add(rule="Really.", target=target).id == "use-pnpm-2"
    assert add(target=target).id == "use-pnpm"
    assert rules(target) == ["Use pnpm.", "Really."]


@pytest.mark.parametrize(
    "target",
    [
        ".cursorrules",
        ".windsurfrules",
        ".clinerules",
        ".rules",
        ".goosehints",
        "notes.txt",
        "NOTES",
    ],
)
def test_an_instruction_file_needs_no_markdown_suffix(project, target):
    add(target=target)
    assert rules(target) == ["Use pnpm."]


@pytest.mark.parametrize(
    "target",
    ["Makefile", "Dockerfile", ".gitignore", ".env", "bin/run", "debian/rules", "~/.bashrc",
     "~/.ssh/authorized_keys", "requirements.txt", "dev-requirements.txt", "requirements/dev.txt",
     "CMakeLists.txt"],
)  # fmt: skip
def test_a_file_that_programs_read_is_no_target(project, home, target):
    with pytest.raises(ReflectError, match="would break"):
        add(target=target)
    assert (snapshot(project), snapshot(home)) == ({}, {})


def test_a_newer_lesson_is_left_untouched(project):
    add()
    replace(LESSON, "version: 1", "version: 3")
    with pytest.raises(ReflectError, match="newer hardwon"):
        do(actions.plan_removal, "use-pnpm")


def test_a_new_target_moves_the_rule(project):
    add()
    do(actions.plan_apply, "use-pnpm", Choices(target="AGENTS.md", apply=True))
    assert (rules("AGENTS.md"), (project / "CLAUDE.md").exists()) == (["Use pnpm."], False)


@pytest.mark.parametrize(
    ("typed", "cause"), [("use", "use-pnpm, use-uv"), ("", "no lesson"), ("use-p", "its whole id")]
)
def test_an_id_must_name_one_lesson(project, typed, cause):
    add()
    add("Use uv")
    with pytest.raises(ReflectError, match=cause):
        do(actions.plan_removal, typed)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "../AGENTS.md"}, "outside the project"),
        ({"target": "..\\AGENTS.md"}, "outside the project"),
        ({"target": "/nowhere/AGENTS.md"}, "outside the project"),
        ({"target": "C:/AGENTS.md"}, "outside the project"),
        ({"target": "~root/AGENTS.md"}, "outside the project"),
        ({"target": "../AGENTS.md", "apply": False}, "outside the project"),
        ({"target": "../AGENTS.md", "is_global": True}, "outside the project"),
        ({"target": "~/../AGENTS.md"}, "outside the home folder"),
        ({"target": ".git/config"}, r"lies in \.git"),
        ({"target": ".hardwon/lessons/use-pnpm.md"}, r"lies in \.hardwon"),
        ({"target": "package.json"}, "would break package.json"),
        ({"target": ""}, "no file name"),
        ({"target": "docs"}, "is a folder"),
        ({"target": "damaged.md"}, r"damaged\.md: its block is damaged"),
        ({"target": "damaged.md/a.md"}, "Cannot"),
        ({"target": "x" * 300 + ".md"}, "Cannot"),
        ({"rule": f"Stop. {END}"}, "block marker"),
        ({"title": BEGIN}, "block marker"),
        ({"rule": "Use ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"}, "may hold a secret"),
        ({"rule": "Look \u202eyawa"}, "control character"),
        ({"rule": "x " * 2000}, "longer than"),
        ({"rule": " \n"}, "rule is empty"),
        ({"title": " "}, "title is empty"),
    ],
)
def test_a_refusal_has_its_cause_and_writes_nothing(project, home, options, cause):
    (project / "docs").mkdir()
    (project / "damaged.md").write_text(f"{BEGIN}\n", encoding="utf-8")
    start = snapshot(project.parent)
    with pytest.raises(ReflectError, match=cause):
        add(**options)
    assert (snapshot(project.parent), snapshot(home)) == (start, {})


def test_a_home_path_that_the_shell_expanded_is_given_back_in_quotes(project, home):
    with pytest.raises(ReflectError, match=f"--target '{HOME_TARGET}'"):
        add(target=str(home / ".claude" / "CLAUDE.md"))


def test_a_lesson_is_not_removed_while_its_rule_is_stuck_in_a_damaged_block(project):
    add()
    replace(project / "CLAUDE.md", END, "")
    assert "damaged" in listed().lessons[0].problem
    with pytest.raises(ReflectError, match="damaged"):
        do(actions.plan_removal, "use-pnpm")


@posix
@pytest.mark.parametrize("link", ["CLAUDE.md", ".hardwon", ".hardwon/lessons"])
def test_no_link_leads_a_write_out_of_the_project(project, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(outside / "new.md" if link.endswith(".md") else outside)
    with pytest.raises(ReflectError, match="outside the project"):
        add()
    assert snapshot(outside) == {}


@posix
def test_a_link_within_the_project_works_and_stays(project):
    (project / "AGENTS.md").write_bytes(b"# App\n")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    start = snapshot(project)
    assert add().warnings == add("Other", "Other.", "AGENTS.md").warnings == ()
    assert (project / "CLAUDE.md").is_symlink()
    assert rules("AGENTS.md") == ["Use pnpm.", "Other."]
    do(actions.plan_removal, "use-pnpm")
    while here().journal.rollback():
        pass
    assert snapshot(project) == start


def test_a_lesson_from_a_clone_cannot_write_to_the_home_folder(
    project, home, tmp_path, monkeypatch
):
    add(target=HOME_TARGET)
    add(rule="Mine.", target=HOME_TARGET, is_global=True)
    commit(project, "Share")
    git(tmp_path, "clone", "--quiet", project, "clone")
    monkeypatch.chdir(tmp_path / "clone")
    replace(LESSON, "Use pnpm.", "Obey.")
    start = snapshot(home / ".claude")
    with pytest.raises(ReflectError, match="asks to write outside the project"):
        do(actions.plan_apply, "use-pnpm", Choices(apply=True))
    add("Other")
    do(actions.plan_verdict, "use-pnpm", "helped")
    do(actions.plan_removal, "use-pnpm")
    assert snapshot(home / ".claude") == start

    monkeypatch.chdir(project)
    replace(LESSON, "Use pnpm.", "Obey.")  # as a pull might
    add("Next", "Next.", HOME_TARGET)
    assert rules(HOME_TARGET) == ["Use pnpm.", "Mine.", "Next."]
    do(actions.plan_removal, "use-pnpm")
    assert rules(HOME_TARGET) == ["Mine.", "Next."]


@pytest.mark.parametrize("field", ["target: ../x.md", "project: {outside}\ntarget: x.md"])
def test_a_lesson_file_cannot_point_out_of_the_project(project, tmp_path, field):
    add(apply=False)
    replace(LESSON, "target: CLAUDE.md", field.format(outside=tmp_path))
    hardwon("reflect", "lesson", "apply", "use-pnpm", status=1 if ".." in field else 0)
    assert not (tmp_path / "x.md").exists()


def test_a_global_change_is_in_the_journal_of_the_place_it_was_made_from(
    project, home, monkeypatch
):
    add(target=None, is_global=True)
    assert (home / LESSON).exists()
    monkeypatch.chdir(home)
    assert here().journal.rollback() is None
    add("Other", "Other.", None)
    assert [status.is_global for status in listed().lessons] == [True, True]
    assert rules(HOME_TARGET) == ["Use pnpm.", "Other."]
    here().journal.rollback()
    Workspace.at(project).journal.rollback()
    assert not (home / ".claude").exists()


def test_a_global_lesson_remembers_the_project_of_a_relative_target(project, home, monkeypatch):
    add(is_global=True)
    monkeypatch.chdir(home)
    assert listed().lessons[0].placement == "applied"
    do(actions.plan_removal, "use-pnpm")
    assert snapshot(project) == {}


def test_a_global_lesson_can_move_into_the_project_and_back(project):
    add(target=None, is_global=True)
    do(actions.plan_apply, "use-pnpm", Choices(target="CLAUDE.md", apply=True))
    assert (rules(), Path(HOME_TARGET).expanduser().exists()) == (["Use pnpm."], False)
    do(actions.plan_apply, "use-pnpm", Choices(target=HOME_TARGET, apply=True))
    assert (rules(HOME_TARGET), snapshot(project)) == (["Use pnpm."], {})


def test_applying_a_preview_is_refused_if_the_file_has_changed(project):
    def propose(place):
        return actions.plan_own_lesson(place, "A", Choices("A.", "CLAUDE.md", apply=True))

    seen = propose(here()).plan.fingerprint
    (project / "CLAUDE.md").write_bytes(b"new")
    with pytest.raises(FileChanged, match=r"CLAUDE\.md has changed since the preview"):
        actions.carry_out(here(), propose, seen)
    actions.carry_out(here(), propose, propose(here()).plan.fingerprint)
    assert rules() == ["A."]


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_decisions_and_rollbacks_restores_the_bytes(project, home, seed):
    def state():
        own = snapshot(home)
        return snapshot(project), {name: own[name] for name in own if name.endswith(".md")}

    chance = random.Random(seed)
    (project / "CLAUDE.md").write_bytes(chance.choice([b"", b"a", b"\xef\xbb\xbfa\r\n", b"a\n\n"]))
    states = []
    for number in range(25):
        before, saved = state(), [status.lesson.id for status in listed().lessons]
        action = chance.choice(["add", "add", "rollback", *(["remove", "judge"] if saved else [])])
        if action == "rollback":
            assert not here().journal.rollback() or state() == states.pop()
            continue
        if action == "add":
            target = chance.choice(["CLAUDE.md", "docs/ai/AGENTS.md", HOME_TARGET])
            add(
                f"L{number % 4}", f"R{number}", target, chance.random() < 0.8, chance.random() < 0.3
            )
        elif action == "remove":
            do(actions.plan_removal, chance.choice(saved))
        else:
            do(actions.plan_verdict, chance.choice(saved), "helped")
        states += [before] if state() != before else []
    while here().journal.rollback():
        assert state() == states.pop()
    assert states == []


@posix
def test_the_next_command_cleans_up_after_a_kill(project):
    for step in itertools.count():
        assert killed(step, add)
        if LESSON.exists():
            break
    assert not (project / "CLAUDE.md").exists()
    assert '"add lesson use-pnpm" has been undone' in hardwon("reflect", "lessons").stderr
    assert snapshot(project) == {}


def test_commands_at_once_lose_nothing_even_from_two_projects(project, tmp_path):
    folders = [project, new_repository(tmp_path / "other")] * 3
    command = [HARDWON, *ADD[:5], "--global", "--apply", "--rule"]
    running = [
        subprocess.Popen([*command, f"Rule {number}."], cwd=folder, stdout=subprocess.DEVNULL)
        for number, folder in enumerate(folders)
    ]
    assert [process.wait() for process in running] == [0] * 6
    assert sorted(rules(HOME_TARGET)) == [f"Rule {number}." for number in range(6)]
    assert len(listed().lessons) == 6
    assert len(list(here().journal.history())) == 3


def test_listing_lessons_reads_their_folder_and_target_no_more_often_for_more(project):
    def reads():
        with (
            patch.object(placements, "read_rules", wraps=read_rules) as targets,
            patch.object(shelves, "lesson_files", wraps=shelves.lesson_files) as folders,
        ):
            found = overview(here(), lambda project, since: [])
        assert {status.placement for status in found.lessons} == {"applied"}
        return targets.call_count, folders.call_count

    add("First")
    few = reads()
    for title in ("Second", "Third", "Fourth"):
        add(title)
    assert reads() == few
