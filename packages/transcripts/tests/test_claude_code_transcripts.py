import time

import pytest

from hardwon_testkit.transcripts import DAY, REJECTION, Claude, read_all, read_one
from hardwon_transcripts.events import HookReport, Prompt

TEXT = {"type": "text", "text": "Done."}
STOP = " STOP what you are doing and wait for the user to tell you how to proceed."


def reports(transcript):
    return [e.kind for e in read_one(transcript).events if isinstance(e, HookReport)]


@pytest.mark.parametrize(
    ("version", "command", "text", "expected"),
    [
        ("2.1.358", "make", "Exit code 2\nboom", ("failed", "", "")),
        ("2.1.358", "./x", "Exit code 126\nbash: ./x: Permission denied", ("failed", "", "")),
        ("2.1.358", "./x", "Exit code 1\nThis command requires approval", ("failed", "", "")),
        ("2.1.358", "sleep 999", "Command timed out after 2m 0s", ("failed", "", "")),
        ("2.1.358", "grep a b", "Exit code 1", ("empty", "", "")),
        (
            "2.1.358",
            "ls",
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            ("cancelled", "", ""),
        ),
        ("2.1.358", "ls", "[Request interrupted by user for tool use]", ("cancelled", "", "")),
        (
            "2.1.358",
            "ls",
            "The user doesn't want to take this action right now.",
            ("cancelled", "", ""),
        ),
        ("2.1.358", "rm x", REJECTION + STOP, ("blocked", "user", "")),
        (
            "2.1.358",
            "rm x",
            REJECTION + " To tell you how to proceed, the user said:\nkeep it",
            ("blocked", "user", "keep it"),
        ),
        (
            "2.1.358",
            "rm x",
            "PreToolUse:Bash hook error: [./guard]: No.",
            ("blocked", "hook", "No."),
        ),
        (
            "2.1.39",
            "rm x",
            "Deleting is not allowed",
            ("blocked", "hook", "Deleting is not allowed"),
        ),
        (
            "2.1.17",
            "rm x",
            "This command requires approval",
            ("blocked", "permission", "This command requires approval"),
        ),
        ("2.1.358", "./x", "It would not start", ("failed", "", "")),
        ("2.1.39", "./x", "bash: ./x: Permission denied", ("failed", "", "")),
        ("2.1.39", "x", "zsh: command not found: x", ("failed", "", "")),
        ("2.1.39", "rg a | head", "Exit code 1", ("empty", "", "")),
        ("", "rm x", "Blocked by hook", ("blocked", "hook", "Blocked by hook")),
        ("", "x", "Error: Permission to use", ("blocked", "permission", "Permission to use")),
        ("2.0.5", "rm x", "please keep that file", ("blocked", "user", "please keep that file")),
        ("2.0.5", "rm x", "rm: x: No such file or directory", ("failed", "", "")),
        ("1.0.51", "make", "something went wrong", ("failed", "", "")),
        ("1.0.51", "grep a b", "Error", ("empty", "", "")),
    ],
)
def test_an_error_is_a_failure_a_block_or_neither(version, command, text, expected):
    transcript = Claude("/app")
    transcript.version = version
    [call] = read_one(transcript.tool("Bash", {"command": command}, text, error=True)).calls
    assert (call.status, call.blocker, call.reason) == expected


def test_the_line_says_who_refused_whatever_the_text():
    marks = {"toolDenialKind": "permission-rule", "permissionDecision": {"source": "hook"}}
    [call] = read_one(Claude("/app").tool("Write", {}, "Not here", error=True, **marks)).calls
    assert (call.status, call.blocker) == ("blocked", "hook")


def test_a_red_check_behind_a_pipe_has_failed():
    transcript = Claude("/app").shell("pytest | tail -3", "=== 2 failed, 1 passed in 0.3s ===")
    [call] = read_one(transcript).calls
    assert (call.status, call.category) == ("failed", "test")


def test_only_what_the_user_typed_is_a_prompt():
    transcript = Claude("/app").prompt("<command-name>/clear</command-name>")
    for flag in ("isMeta", "isCompactSummary", "isSidechain"):
        transcript.prompt("not typed", **{flag: True})
    opened = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
    transcript.prompt([opened, {"type": "image"}, {"type": "text", "text": "Fix it"}])
    transcript.attachment("queued_command", prompt="And this")
    events = read_one(transcript).events
    assert [event.text for event in events if isinstance(event, Prompt)] == ["Fix it", "And this"]


def test_the_signs_of_one_refused_stop_are_one_loop():
    transcript = Claude("/app")
    for _ in range(2):
        transcript.reply(TEXT).prompt("Stop hook feedback:\nRun the tests", isMeta=True)
        transcript.attachment(
            "hook_blocking_error", hookEvent="Stop", blockingError="Run the tests"
        )
        transcript.line("system", subtype="stop_hook_summary", preventedContinuation=True)
    transcript.reply(TEXT).line("system", subtype="stop_hook_summary", preventedContinuation=True)
    assert reports(transcript) == ["stop_loop"] * 3


def test_a_denial_told_twice_is_one_block_and_no_failure():
    transcript = Claude("/app").tool("Edit", {}, "Not that file", error=True)
    transcript.attachment(
        "hook_blocking_error", hookEvent="PreToolUse", toolUseID=transcript.last_call
    )
    assert reports(transcript) == []
    assert [call.status for call in read_one(transcript).calls] == ["blocked"]


def test_hook_errors_of_every_version():
    transcript = Claude("/app").attachment("hook_cancelled", hookName="PostToolUse:Bash")
    transcript.attachment("hook_non_blocking_error", command="./lint", stderr="boom")
    transcript.line("system", content="Stop [./x] failed with non-blocking status code 1: boom")
    transcript.line("system", content="Stop [./x] completed successfully")
    assert reports(transcript) == ["error"] * 3


def test_compaction_is_paid_for_and_progress_copies_are_not():
    transcript = Claude("/app").reply(TEXT)
    transcript.line("progress", data={"message": transcript.lines[0]})
    transcript.lines.append({"type": "something-new", "message": 7, "cwd": []})
    side = Claude("/app", transcript.session).attachment("model_call", sent={"model": "m"})
    side.attachment("model_call", came={"usage": {"input_tokens": 5}})
    side.write(name=f"{transcript.session}/subagents/model-calls/calls.jsonl.record")
    assert {r.model: r.tokens for r in read_one(transcript).requests} == {
        "claude-sonnet-4-5": 110,
        "m": 5,
    }


def test_a_resumed_session_keeps_the_old_lines_under_the_old_id():
    old = Claude("/app").shell("make")
    new = Claude("/app", start=old.time).shell("ls")
    new.lines[:0] = old.lines
    Claude("/app", new.session, new.time).shell("pwd").write(name="agent-1.jsonl")
    old.write(), new.write()
    found = {session.id: [call.command for call in session.calls] for session in read_all()[1]}
    assert found == {old.session: ["make"], new.session: ["ls", "pwd"]}


def test_a_fork_of_only_the_later_lines_adds_nothing_twice():
    original = Claude("/app").shell("one").shell("two")
    fork = Claude("/app", start=original.time)
    fork.lines = [{**line, "sessionId": fork.session} for line in original.lines[2:]]
    fork.shell("three").write(), original.write()
    assert [[call.command for call in s.calls] for s in read_all()[1]] == [
        ["one", "two"],
        ["three"],
    ]


def test_a_provider_that_numbers_its_replies_loses_none():
    for start in (1000, 2000):
        Claude("/app", start=start).reply(TEXT, message_id="msg_1").write()
    assert [session.tokens for session in read_all()[1]] == [110, 110]


def test_a_period_filters_events_and_not_whole_sessions():
    now = time.time()
    transcript = Claude("/app", start=now - 9 * DAY).shell("old")
    transcript.time = now - 5 * DAY
    transcript.shell("wanted").time = now - DAY
    session = read_one(transcript.shell("new"), since=now - 7 * DAY, until=now - 3 * DAY)
    assert ([call.command for call in session.calls], session.tokens) == (["wanted"], 110)


def test_a_session_belongs_where_it_started_wherever_it_goes():
    transcript = Claude("/app").shell("cd /other")
    transcript.cwd = "/other"
    Claude("/other", transcript.session).prompt("Look", isSidechain=True).shell("ls").write(
        name="agent-1.jsonl"
    )
    assert len(list(read_one(transcript.shell("ls"), project="/app").calls)) == 3
    assert read_all(project="/other")[1] == []


def test_a_search_tool_without_a_match_has_not_failed_even_if_marked_so():
    [call] = read_one(Claude("/app").tool("Glob", {}, "No files found", error=True)).calls
    assert call.status == "empty"


@pytest.mark.parametrize(
    ("error", "goes_on", "expected"),
    [
        ("[./check]: Run the tests", True, ["stop_loop"]),
        ("[./check]: Run the tests", False, []),
        ("Failed with non-blocking status code: boom", True, []),
    ],
)
def test_a_summary_alone_is_a_stop_loop_if_the_turn_goes_on(error, goes_on, expected):
    transcript = Claude("/app").line("system", subtype="stop_hook_summary", hookErrors=[error])
    if not goes_on:
        transcript.prompt("Next")
    assert reports(transcript.reply(TEXT)) == expected


def test_a_result_may_be_written_before_its_call():
    transcript = Claude("/app").shell("make", "boom", 2)
    transcript.lines.reverse()
    assert [call.status for call in read_one(transcript).calls] == ["failed"]


def test_calls_that_share_a_short_id_all_count():
    for commands in (["one", "two", "two"], ["three"]):
        transcript = Claude("/app", start=1000)
        for command in commands:
            transcript.shell(command, "boom", 2)
            call, result = (line["message"]["content"][0] for line in transcript.lines[-2:])
            call["id"] = result["tool_use_id"] = "call_0"
        transcript.write()
    found = sorted((call.command, call.status) for s in read_all()[1] for call in s.calls)
    assert found == [("one", "failed"), ("three", "failed"), ("two", "failed")]


def test_null_stands_for_a_missing_field():
    transcript = Claude("/app").shell("make", "boom", 2)
    for line in transcript.lines:
        line.update(version=None, subtype=None)
    assert [call.status for call in read_one(transcript).calls] == ["failed"]
