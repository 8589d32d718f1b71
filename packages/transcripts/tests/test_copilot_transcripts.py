"""Copilot CLI's sessions."""

import json
import tarfile
from itertools import count

import pytest

from hardwon_transcripts.events import Prompt
from hardwon_transcripts.reader import Reading, Source

IDS = count()


def line(kind, agent="", **data):
    number = next(IDS)
    time = f"2026-05-01T10:{number // 60 % 60:02}:{number % 60:02}.000Z"
    return {"type": kind, "data": data, "id": f"{number:036}", "timestamp": time, "agentId": agent}


def start(session="one"):
    return line("session.start", sessionId=session, context={"cwd": "/app"}, selectedModel="m")


def call(tool, arguments, result="", **end):
    name = f"call-{next(IDS)}"
    return [
        line("tool.execution_start", toolCallId=name, toolName=tool, arguments=arguments),
        line("tool.execution_complete", toolCallId=name, result={"content": result}, **end),
    ]


def used(request, sent, output, cached=0):
    counts = {"inputTokens": sent, "outputTokens": output, "cacheReadTokens": cached}
    return line("session.usage_record", usage={"apiCallId": request, "model": "m", **counts})


def shutdown(sent, output, cached=0):
    usage = {"inputTokens": sent, "outputTokens": output, "cacheReadTokens": cached}
    return line("session.shutdown", modelMetrics={"m": {"usage": usage}})


@pytest.fixture
def save(tmp_path):
    def save(lines, name="one/events.jsonl"):
        (path := tmp_path / "state" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{json.dumps(each)}\n" for each in lines), encoding="utf-8")

    return save


def read(folder):
    reading = Reading([Source("copilot", folder)])
    sessions = {session.id: session for session in reading}
    assert reading.skipped == []
    return sessions


@pytest.fixture
def session_of(save, tmp_path):
    def session_of(*lines):
        save([start(), *lines])
        return read(tmp_path / "state")["one"]

    return session_of


def test_a_command_that_fails_is_no_success(session_of):
    session = session_of(
        *call("bash", {"command": "pytest"}, "1 failed", shellExecution={"exitCode": 1}),
        *call("bash", {"command": "make"}, "No rule\n<exited with exit code 2>", success=True),
        *call("edit", {"path": "a.py"}, success=False, error={"message": "No match found"}),
        *call("bash", {"command": "rm a"}, success=False, error={"message": "Denied by user"}),
    )
    assert [(each.status, each.exit_code) for each in session.calls] == [
        ("failed", 1),
        ("failed", 2),
        ("failed", None),
        ("blocked", None),
    ]


def test_a_poll_ends_the_command_that_was_left_running(session_of):
    command, poll = session_of(
        *call("bash", {"command": "pytest"}, "<command with shellId: 7 is still running>"),
        *call("read_bash", {"shellId": "7"}, "1 failed\n<exited with exit code 1>"),
    ).calls
    assert (command.status, command.exit_code, poll.status) == ("failed", 1, "ok")
    assert "1 failed" in command.output


def test_only_what_the_user_typed_is_a_prompt(session_of):
    session = session_of(
        line("user.message", content="Fix the export"),
        line("user.message", content="The text of a skill", source="skill-x"),
        line("user.message", agent="scout", content="Look around"),
        line("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Test it"}),
        line("user.message", content="Test it"),
    )
    assert [e.text for e in session.events if isinstance(e, Prompt)] == ["Fix the export"]
    assert session.name == "Fix the export"


def test_a_request_counts_once_with_its_reply_and_the_totals(session_of):
    session = session_of(
        used("r1", 1000, 20, cached=900),
        line("assistant.message", apiCallId="r1", outputTokens=20),
        shutdown(1000, 20, cached=900),
    )
    assert [(r.input, r.output, r.cache_read) for r in session.requests] == [(100, 20, 900)]


@pytest.mark.parametrize(("second", "tokens"), [((1500, 30), 1530), ((400, 10), 1430)])
def test_an_older_versions_totals_count_once_across_a_resume(session_of, second, tokens):
    session = session_of(
        line("assistant.message", outputTokens=20),
        shutdown(1000, 20),
        line("session.resume"),
        line("assistant.message", outputTokens=10),
        shutdown(*second),  # they go on from the first, or begin anew
    )
    assert session.tokens == tokens


def test_a_fork_counts_only_its_own_work(save, tmp_path):
    first = [start(), used("r1", 100, 1), *call("bash", {"command": "ls"})]
    renamed = {**first[0], "data": {**first[0]["data"], "sessionId": "two"}}
    save(first)
    save([renamed, *first[1:], used("r2", 200, 2)], "two/events.jsonl")

    sessions = read(tmp_path / "state").values()

    assert [(s.tokens, len(list(s.calls))) for s in sessions] == [(101, 1), (202, 0)]


def test_a_file_that_the_model_saved_in_its_session_is_no_transcript(save, tmp_path):
    save([start()])
    save([start("copy")], "one/files/events.jsonl")
    assert list(read(tmp_path / "state")) == ["one"]


@pytest.mark.shared
def test_real_sessions_are_read_whole(shared, tmp_path):
    with tarfile.open(shared / "teams/copilot-events.tar.xz") as archive:
        archive.extractall(tmp_path / "real", filter="data")
    lines = [
        json.loads(each)
        for path in (tmp_path / "real").rglob("*.jsonl")
        for each in path.read_bytes().splitlines()
    ]

    sessions = read(tmp_path / "real").values()

    assert len(sessions) == 12
    assert sum(len(list(session.calls)) for session in sessions) == sum(
        each["type"] == "tool.execution_start" for each in lines
    )
