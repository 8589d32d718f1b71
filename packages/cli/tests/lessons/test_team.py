"""Lessons that several people share through Git."""

import subprocess
from pathlib import Path

import pytest

from command_line import hardwon, hardwon_json
from hardwon_reflect._lessonfile.managed_block import BEGIN, END, DamagedBlock, read_entries
from hardwon_reflect.hints import is_deleted
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.staleness import Staleness
from hardwon_reflect.workspace.sync import plan_sync
from hardwon_testkit.repositories import git

FILE = Path("AGENTS.md")
SYNC = ("reflect", "lessons", "--sync")
styles = pytest.mark.parametrize("style", ["merge", "diff3"])


def do(plan, *arguments, **options):
    place = Workspace.at(Path.cwd())
    return actions.carry_out(place, lambda at: plan(at, *arguments, **options))


def add(name, rule="", target="AGENTS.md", apply=True, is_global=False):
    choices = actions.Choices(rule or f"Rule {name}.", target, apply, is_global)
    return do(actions.plan_own_lesson, name, choices).lesson


def edit(old, new, path=FILE):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def line(name):
    return f"- Rule {name}. <!-- lesson {name} -->\n"


def rules():
    return [rule for _, rule in read_entries(FILE.read_bytes())]


def save():
    git(Path.cwd(), "add", "-A")
    git(Path.cwd(), "commit", "-qm", "Work")


@pytest.fixture
def merge(project, monkeypatch):
    """Changes the project and a clone of it, and pulls the clone into a conflict."""
    FILE.write_bytes(b"# App\n")

    def run(style, ours, theirs):
        save()
        git(project, "clone", "-q", ".", "../clone")
        for folder, change in ((project.parent / "clone", theirs), (project, ours)):
            monkeypatch.chdir(folder)
            change()
            save()
        pull = ["git", "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", "../clone"]
        subprocess.run(pull, capture_output=True, check=False)
        assert b"<<<<<<<" in FILE.read_bytes()

    return run


@styles
def test_two_clones_that_each_add_a_first_lesson_are_merged(merge, style):
    merge(style, lambda: add("a"), lambda: add("b"))
    conflict = FILE.read_bytes()
    with pytest.raises(DamagedBlock, match="reflect lessons --sync"):
        add("c")
    assert hardwon_json(*SYNC, "--dry-run")["files"] == [{"path": FILE.name, "change": "changed"}]
    assert FILE.read_bytes() == conflict
    hardwon(*SYNC)
    heading = "## Lessons from earlier sessions\n\n"
    expected = f"# App\n\n{BEGIN}\n{heading}{line('a')}{line('b')}{END}\n"
    assert FILE.read_bytes() == expected.encode()
    assert not do(plan_sync).plan.changes
    hardwon("rollback")
    assert FILE.read_bytes() == conflict


@styles
def test_a_merge_keeps_rewordings_and_deletions(merge, style):
    for name in "abc":
        add(name)
    merge(
        style,
        lambda: (edit(line("c"), ""), edit("Rule a.", "Mine."), edit("Rule b.", "Better.")),
        lambda: (add("d"), edit("Rule a.", "Yours.")),
    )
    notes = " ".join(do(plan_sync).warnings)
    assert rules() == ["Mine.", "Yours.", "Better.", "Rule d."]
    assert "2 wordings of a" in notes
    assert "c was deleted" in notes


@styles
def test_a_conflict_outside_the_block_stays(merge, style):
    FILE.write_bytes(b"# App\n\none\ntwo\nthree\nfour\n")
    add("a")
    merge(style, lambda: (add("b"), edit("App", "X")), lambda: (add("c"), edit("App", "Y")))
    outside = FILE.read_bytes().partition(BEGIN.encode())[0]
    do(plan_sync)
    assert FILE.read_bytes().startswith(outside + BEGIN.encode())
    assert rules() == ["Rule a.", "Rule b.", "Rule c."]


def test_a_conflict_over_the_block_and_other_text_is_refused(merge):
    merge("diff3", lambda: add("a"), lambda: edit("App\n", "App\n\nMore.\n"))
    with pytest.raises(DamagedBlock, match="outside the block"):
        do(plan_sync)


@pytest.mark.parametrize(
    ("old", "new"),
    [(f"{BEGIN}\n", ""), (f"{END}\n", ""), (END, f"{END}\n{BEGIN}\n{line('a')}{END}")],
)
def test_damaged_markers_are_mended(project, old, new):
    add("a")
    FILE.write_bytes(sound := b"- Above\n\n" + FILE.read_bytes() + b"\n- Below\n")
    edit(old, new)
    do(plan_sync)
    assert FILE.read_bytes() == sound


def test_lines_follow_their_lesson_files(project):
    for name in "ab":
        add(name)
    add("unapplied", apply=False)
    save()
    edit("Rule a.", "New.", Path(".hardwon/lessons/a.md"))
    Path(".hardwon/lessons/b.md").unlink()
    do(plan_sync)
    assert rules() == ["New."]


def test_a_hook_sees_a_deleted_line_but_looks_only_in_the_project(project, home):
    add("a"), add("b"), add("saved", apply=False), add("far", target="~/far.md")
    edit(line("a"), "")
    (home / "far.md").write_bytes(b"")
    folder = str(project / ".hardwon" / "lessons")
    assert [name for name in ("a", "b", "saved", "far") if is_deleted(folder, name)] == ["a"]
    for target in (home / "far.md", "../far.md"):
        (project / target).write_bytes(b"")
        text = f"---\ntarget: {target}\napplied: 2026-01-01\n---\n## Rule\nRule.\n"
        Path(folder, "far.md").write_text(text, encoding="utf-8")
        assert not is_deleted(folder, "far")


def test_the_list_gives_cost_deletions_and_stale_rules(project):
    Path("ci.sh").write_bytes(b"true\n")
    add("a"), add("b", "Run `./ci.sh` first.")
    save()
    edit(line("a"), "")
    Path("ci.sh").unlink()
    found = hardwon_json("reflect", "lessons")
    assert [(x["deleted"], x["stale"]) for x in found["lessons"]] == [
        (True, []),
        (False, ["ci.sh"]),
    ]
    assert found["blocks"] == [{"file": "AGENTS.md", "tokens": FILE.stat().st_size // 4}]


def test_only_what_a_rule_relies_on_goes_stale(project):
    Path("package.json").write_bytes(b'{"scripts": {"lint": "x", "test": "y"}}')
    Path("old.py").write_bytes(b"")
    save()
    edit('"lint": "x", ', "", Path("package.json"))
    Path("old.py").unlink()
    missing = Staleness(project).missing
    assert missing("Run `npm run lint`, then `npm run test`.") == ["npm run lint"]
    assert missing("There is no `a.py`: look in `old.py`.") == ["old.py"]
    for rule in ("There is no `old.py`.", "`old.py` does not exist.", "Pull `origin/main`."):
        assert missing(rule) == []


def test_the_stand_in_for_a_link_is_followed(project):
    FILE.write_bytes(b"CLAUDE.md")
    Path("CLAUDE.md").write_bytes(b"@more.md")
    add("a")
    assert FILE.read_bytes() == b"CLAUDE.md"
    assert read_entries(Path("CLAUDE.md").read_bytes()) == [("a", "Rule a.")]
    assert not is_deleted(str(project / ".hardwon" / "lessons"), "a")


@pytest.mark.parametrize("is_in_home", [True, False])
def test_a_global_rule_follows_the_configuration_folder(project, home, monkeypatch, is_in_home):
    folder = (home if is_in_home else project.parent) / "config"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    add("a", target=None, is_global=True)
    assert read_entries((folder / "CLAUDE.md").read_bytes()) == [("a@home", "Rule a.")]
