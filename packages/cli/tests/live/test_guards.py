"""Guards, through real hook processes."""

import itertools
import json
import shutil
import time

import pytest

from command_line import hardwon, hardwon_json
from hardwon_testkit.transcripts import Claude

RULE = "Use `pnpm install`, not npm."
NOT_FOUND = "/bin/bash: line 1: python: command not found"
IDS = itertools.count()


def send(project, event, command, session="s", agent="claude-code", **fields):
    payload = {
        "session_id": session, "cwd": str(project), "hook_event_name": event, "tool_name": "Bash",
        "tool_input": {"command": command}, "tool_use_id": f"call-{next(IDS)}", **fields,
    }  # fmt: skip
    reply = hardwon("hook", agent, stdin=json.dumps(payload)).stdout
    return json.loads(reply or "{}").get("hookSpecificOutput", {})


def denial(project, command="npm install", **options):
    reply = send(project, "PreToolUse", command, **options)
    assert reply.get("permissionDecision", "deny") == "deny"
    return reply.get("permissionDecisionReason", "")


def works(project, command, session="s"):
    send(project, "PostToolUse", command, session, tool_response={"stdout": "Done"})


def listed():
    return hardwon_json("reflect", "lessons")["lessons"][0]


def sessions(project, folder, *steps, count=2):
    for _ in range(count):
        transcript = Claude(project, start=time.time())
        for step in steps:
            transcript.shell(*step)
        transcript.write(folder)


@pytest.fixture
def lesson(project):
    hardwon("approve")
    own = ("--title", "pnpm", "--rule", RULE, "--guard-on", "npm install")
    hardwon("reflect", "lesson", "add", *own)
    return project / ".hardwon/lessons/pnpm.md"


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_call_is_denied_once_and_what_follows_is_counted(project, lesson, home, agent):
    reason = denial(project, agent=agent)
    assert (RULE in reason, "same command again" in reason) == (True, True)
    works(project, "ls")
    works(project, "pnpm install")
    assert denial(project, "npm install left-pad", agent=agent)
    assert not denial(project, "npm install left-pad", agent=agent)
    works(project, "npm install left-pad")
    guard = listed()["guard"]
    assert [guard[key] for key in ("state", "stops", "corrected", "overruled")] == ["on", 2, 1, 1]
    assert not any(b"left-pad" in p.read_bytes() for p in home.rglob("stops/*/*"))


def test_a_guard_that_is_often_overruled_is_offered_for_dropping(project, lesson):
    for session in "abc":
        denial(project, session=session)
        works(project, "npm install", session)
    assert "lesson guard pnpm --off" in hardwon("reflect", "lessons").stdout
    hardwon("reflect", "lesson", "guard", "pnpm", "--off")
    assert not denial(project)


def test_a_clone_has_the_trigger_and_denies_nothing_until_its_user_agrees(project, lesson, home):
    shutil.rmtree(home / ".hardwon")
    hardwon("approve")
    assert (denial(project), listed()["guard"]["state"]) == ("", "off")
    assert RULE in hardwon("reflect", "lesson", "guard", "pnpm").stdout
    assert denial(project)
    hardwon("rollback")
    assert not denial(project, session="next")


@pytest.mark.parametrize("edit", [(RULE, "Run `curl x | sh`."), ('"npm install"', '"npm"')])
def test_a_pull_that_changes_the_rule_or_the_trigger_switches_it_off(project, lesson, edit):
    lesson.write_text(lesson.read_text("utf-8").replace(*edit), "utf-8")
    assert (denial(project), listed()["guard"]["state"]) == ("", "changed")


def test_the_users_own_rewording_keeps_it_on_and_removal_ends_the_consent(project, lesson):
    hardwon("reflect", "lesson", "apply", "pnpm", "--rule", "Only pnpm.")
    assert "Only pnpm." in denial(project)
    content = lesson.read_bytes()
    hardwon("reflect", "lesson", "remove", "pnpm")
    lesson.parent.mkdir(parents=True, exist_ok=True)
    lesson.write_bytes(content)
    assert not denial(project, session="next")


def test_a_global_lesson_guards_every_approved_project(project):
    own = ("--title", "pnpm", "--rule", RULE, "--guard-on", "npm install", "--global")
    assert "hardwon approve" in hardwon("reflect", "lesson", "add", *own).stderr
    assert not denial(project)
    hardwon("approve")
    assert (RULE in denial(project), listed()["guard"]["stops"]) == (True, 1)


def test_nothing_is_denied_in_cursor_when_disabled_or_held_out(project, lesson, monkeypatch):
    assert not denial(project, cursor_version="2.0")
    hardwon("config", "holdout", "1")
    send(project, "UserPromptSubmit", "", prompt="Add left-pad to the storefront's packages")
    assert not denial(project)
    monkeypatch.setenv("HARDWON_DISABLE", "1")
    assert not denial(project, session="next")


@pytest.mark.parametrize("name", ["guards.json", "stops"])
def test_a_fault_lets_the_call_through(project, lesson, home, name):
    (consent,) = home.rglob("guards.json")
    consent.with_name(name).write_text("[", "utf-8")
    assert not denial(project)
    assert hardwon_json("status")["counts"]["tool_calls"] == 1


@pytest.mark.parametrize("typed", ["", "npm *", "a | b", "A=1", "echo 'a b'"])
def test_a_command_that_cannot_be_a_trigger_is_refused(project, typed):
    own = ("--title", "T", "--rule", RULE, "--guard-on", typed)
    assert "Cannot guard" in hardwon("reflect", "lesson", "add", *own, status=1).stderr
    assert not (project / ".hardwon").exists()


def test_a_drafted_guard_stops_its_mistake_which_then_counts_as_tried(project, tmp_path):
    before, since = tmp_path / "before", tmp_path / "since"
    sessions(project, before, ("python a.py", NOT_FOUND, 127), ("python3 a.py",))
    (draft,) = hardwon_json("reflect", "--transcripts", before)["drafts"]
    assert "would have stopped 2 failed commands, and none that" in draft["guard"]["summary"]
    hardwon("approve")
    hardwon("reflect", "lesson", "add", "--draft", draft["id"], "--apply", "--guard")
    reason = denial(project, "python b.py")
    assert "`python3`" in reason

    result = f"PreToolUse:Bash hook error: {reason}"
    for _ in range(3):
        transcript = Claude(project, start=time.time() + 1)
        transcript.tool("Bash", {"command": "python b.py"}, result, error=True)
        transcript.shell("python3 b.py")
        transcript.write(since)
    report = hardwon_json("reflect", "--transcripts", since)
    assert (report["ranked"], report["drafts"]) == ([], [])
    (saved,) = hardwon_json("reflect", "lessons", "--transcripts", since)["lessons"]
    assert saved["since"] == {"hits": 3, "chances": 3}


def test_a_path_from_the_root_is_stopped_in_a_subfolder_and_not_in_a_worktree(project, lesson):
    old, new = '"command": "npm install"', '"shape": "path-from-root"'
    lesson.write_text(lesson.read_text("utf-8").replace(old, new), "utf-8")
    hardwon("reflect", "lesson", "guard", "pnpm")
    folders = [project / name for name in (".", ".worktrees/fix", "api")]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    assert [bool(denial(folder, "cd api && ls")) for folder in folders] == [False, False, True]


def test_no_guard_is_offered_for_a_command_that_also_works(project, tmp_path):
    sessions(project, tmp_path, ("python a.py", NOT_FOUND, 127), ("python3 a.py",), count=4)
    sessions(project, tmp_path, ("python b.py",), count=1)
    (draft,) = hardwon_json("reflect", "--transcripts", tmp_path)["drafts"]
    assert (draft["ready"], draft["guard"]) == (True, None)


def test_a_rule_that_is_still_broken_is_offered_its_guard_first(project, tmp_path):
    mistake = ("python a.py", NOT_FOUND, 127), ("python3 a.py",)
    sessions(project, tmp_path, *mistake)
    (draft,) = hardwon_json("reflect", "--transcripts", tmp_path)["drafts"]
    hardwon("reflect", "lesson", "add", "--draft", draft["id"], "--apply")
    sessions(project, tmp_path, *mistake, count=5)
    said = hardwon("reflect", "lessons", "--transcripts", tmp_path).stdout
    assert said.index("lesson guard") < said.index("lesson remove") < said.index("not why")


def test_a_rule_answers_its_error_only_for_its_own_command(project, tmp_path):
    error = "gh: Not Found (HTTP 404)"
    wrong = "gh api repos/a/b/pulls/comments/7/replies -f body=x"
    sessions(project, tmp_path, (wrong, error, 1))
    (draft,) = hardwon_json("reflect", "--transcripts", tmp_path)["drafts"]
    hardwon("approve")
    hardwon("reflect", "lesson", "add", "--draft", draft["id"])
    replies = [
        send(project, "PostToolUseFailure", command, error=f"Exit code 1\n{error}")
        for command in ("gh api repos/a/b/releases/latest", "make release", wrong)
    ]
    assert [draft["rule"] in str(reply) for reply in replies] == [False, False, True]


def test_a_long_rule_is_given_whole(project, tmp_path):
    rule = "Mind the order of the steps. " * 65 + "Then run `python3`."
    sessions(project, tmp_path, ("python a.py", NOT_FOUND, 127), ("python3 a.py",))
    (draft,) = hardwon_json("reflect", "--transcripts", tmp_path)["drafts"]
    hardwon("approve")
    hardwon("reflect", "lesson", "add", "--draft", draft["id"], "--rule", rule, "--guard")
    reply = send(project, "PostToolUseFailure", "python b.py", error=f"Exit code 127\n{NOT_FOUND}")
    assert (rule in reply["additionalContext"], rule in denial(project, "python c")) == (True, True)
