import json
from datetime import UTC, datetime

import pytest

from command_line import hardwon, hardwon_json
from conversations import PASSED, Conversation, approved, failure, stored
from hardwon_cli import projects
from hardwon_cli.backfill import pacing
from hardwon_cli.backfill.transcripts import replay_sessions
from hardwon_cli.live import storage
from hardwon_cli.live.engine import Engine
from hardwon_cli.lookback.reading import Scope, read

EXPIRY = "Fix the expiry check for login tokens"
WEBHOOK = "Verify the webhook signature before parsing the body"


class Transcript:
    """Writes a session as Claude Code does."""

    def __init__(self, home, cwd, session="one", start=1_750_000_000):
        self.path = home / ".claude/projects/app" / f"{session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.cwd, self.session, self.now = cwd, session, start

    def say(self, role, content):
        self.now += 1
        key = f"{self.session}-{self.now}"
        record = {
            "type": role,
            "uuid": key,
            "sessionId": self.session,
            "cwd": str(self.cwd),
            "timestamp": datetime.fromtimestamp(self.now, UTC).isoformat(),
            "message": {"id": key, "role": role, "content": content},
        }
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")

    def start(self, tool, **given):
        self.call = f"toolu_{self.session}_{self.now}"
        self.say("assistant", [{"type": "tool_use", "id": self.call, "name": tool, "input": given}])

    def finish(self, output, failed=False):
        result = {"tool_use_id": self.call, "content": output, "is_error": failed}
        self.say("user", [{"type": "tool_result", **result}])

    def fix(self, prompt, name):
        self.say("user", prompt)
        self.start("Bash", command="pytest -k plantedcommand")
        self.finish(f"Exit code 1\nplantedoutput\n{failure()}", failed=True)
        self.start("Edit", file_path=str(self.cwd / name), new_string="plantedcontent")
        self.finish("Done")
        self.start("Bash", command="pytest")
        self.finish(PASSED)
        return self


@pytest.fixture
def app(project):
    return approved(project, "src/auth.py", "src/hooks.py")


def replay(folder):
    checkout = projects.locate(str(folder))
    with storage.open_graph(checkout.project, create=True) as graph:
        return replay_sessions(graph, checkout, read(Scope(project=checkout.project)))


def learned(folder):
    query = (
        "SELECT prompt, files, outcome, calls FROM tasks JOIN experiences USING (id) ORDER BY id"
    )
    return [(prompt, json.loads(files), *rest) for prompt, files, *rest in stored(folder, query)]


def test_a_past_session_helps_the_next_and_never_poses_as_a_live_result(home, app, tmp_path):
    Transcript(home, app).fix(EXPIRY, "src/auth.py")
    Transcript(home, tmp_path / "other", "two").fix(WEBHOOK, "src/hooks.py")

    assert hardwon("backfill").stdout == "Learned 1 task from 1 session.\n"
    again = hardwon_json("backfill")

    assert (again["experiences"], again["sessions"], again["known"]) == (0, 0, 1)
    status = hardwon_json("status")
    assert status["counts"].items() >= {"tasks": 1, "tool_calls": 3, "experiences": 1}.items()
    assert status["outcomes"]["success"] == 0
    told = Conversation(app).prompt("Login tokens are accepted after their expiry")
    assert "KeyError" not in told  # an error that one task met says nothing of the next
    assert "Likely files: src/auth.py" in told


def test_no_command_output_content_or_secret_is_stored(home, app):
    Transcript(home, app).fix(f"{EXPIRY} with ghp_{'Zq7Lw2' * 6}", "src/auth.py")

    assert replay(app).experiences == 1

    everything = b"".join(p.read_bytes() for p in (home / ".hardwon").rglob("*") if p.is_file())
    assert b"planted" not in everything
    assert b"zq7lw2" not in everything.lower()


def test_a_session_that_has_grown_adds_only_what_is_new(home, app):
    transcript = Transcript(home, app)
    transcript.say("user", EXPIRY)
    transcript.start("Edit", file_path=str(app / "src/auth.py"))
    transcript.finish("Done")
    replay(app)
    assert learned(app) == [(EXPIRY, ["src/auth.py"], "unknown", 1)]

    transcript.start("Bash", command="pytest")
    transcript.finish(PASSED)
    replay(app)
    assert learned(app) == [(EXPIRY, ["src/auth.py"], "success", 2)]

    transcript.fix(WEBHOOK, "src/hooks.py")
    replay(app)
    assert learned(app)[1:] == [(WEBHOOK, ["src/hooks.py"], "success", 3)]


@pytest.mark.parametrize("events", range(9))
def test_a_run_stopped_at_any_event_ends_the_same_once_repeated(home, app, monkeypatch, events):
    Transcript(home, app).fix(EXPIRY, "src/auth.py").fix(WEBHOOK, "src/hooks.py")
    handle, left = Engine.handle, iter(range(events))

    def interrupted(engine, event):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return handle(engine, event)

    with monkeypatch.context() as patch:
        patch.setattr(pacing, "BATCH_SECONDS", -1)
        patch.setattr(pacing, "PAUSE_SECONDS", 0)
        patch.setattr(Engine, "handle", interrupted)
        with pytest.raises(KeyboardInterrupt):
            replay(app)
    replay(app)

    assert learned(app) == [
        (EXPIRY, ["src/auth.py"], "success", 3),
        (WEBHOOK, ["src/hooks.py"], "success", 3),
    ]


def test_a_session_that_hooks_recorded_is_not_recorded_twice(home, app):
    live = Conversation(app).fix(EXPIRY, "src/auth.py")
    Transcript(home, app, live.session, start=live.now + 60).fix(EXPIRY, "src/auth.py")

    assert replay(app).known == 1
    assert len(learned(app)) == 1


def resume(app):
    live = Conversation(app)
    live.session = "one"
    live.send("SessionStart", source="resume")
    return live


def test_the_past_of_a_resumed_session_is_learned_once_and_its_task_goes_on(home, app):
    transcript = Transcript(home, app).fix(EXPIRY, "src/auth.py")
    live = resume(app)
    live.prompt(WEBHOOK)
    live.edit("src/hooks.py")
    transcript.now = live.now - 2
    transcript.fix(WEBHOOK, "src/hooks.py")

    assert [replay(app).experiences, replay(app).known] == [1, 1]

    live.succeed()
    live.stop()
    assert learned(app) == [
        (WEBHOOK, ["src/hooks.py"], "success", 2),
        (EXPIRY, ["src/auth.py"], "success", 3),
    ]
    assert stored(app, "SELECT origin FROM tasks ORDER BY id") == [("live",), ("transcript",)]


@pytest.mark.parametrize("first", ["prompt", "call"])
def test_the_first_event_that_hooks_saw_is_not_replayed_though_dated_before(home, app, first):
    transcript = Transcript(home, app).fix(EXPIRY, "src/auth.py")
    live = Conversation(app)
    live.session = transcript.session
    if first == "prompt":
        transcript.say("user", WEBHOOK)
        live.prompt(WEBHOOK)
    else:
        transcript.start("Bash", command="hardwon approve")
        transcript.finish("Approved")
        live.shell("hardwon approve", tool_use_id=transcript.call)

    replay(app)

    assert learned(app) == [(EXPIRY, ["src/auth.py"], "success", 3)]


@pytest.mark.parametrize(("prompt", "task"), [("yes, continue", EXPIRY), (WEBHOOK, WEBHOOK)])
def test_work_in_a_resumed_session_is_live_and_its_backfilled_past_is_not(home, app, prompt, task):
    Transcript(home, app).fix(EXPIRY, "src/auth.py")
    replay(app)

    live = resume(app)
    live.prompt(prompt)
    live.edit("src/hooks.py")
    live.fail()
    live.stop()

    assert replay(app).known == 1
    assert learned(app) == [
        (EXPIRY, ["src/auth.py"], "success", 3),
        (task, ["src/hooks.py"], "failure", 2),
    ]
    status = hardwon_json("status")
    assert (status["outcomes"]["success"], status["outcomes"]["failure"]) == (0, 1)
    assert status["activation"]["first_session_captured"]
    assert list(storage.last_capture(str(app))) == ["claude-code"]


def test_work_in_a_deleted_worktree_counts_for_the_projects_own_files(home, app):
    Transcript(home, app / ".claude/worktrees/topic").fix(EXPIRY, "src/auth.py")

    replay(app)

    assert learned(app) == [(EXPIRY, ["src/auth.py"], "success", 3)]


def test_the_limit_takes_the_newest_sessions(home, app):
    Transcript(home, app, "b").fix(EXPIRY, "src/auth.py")
    Transcript(home, app, "a", start=1_760_000_000).fix(WEBHOOK, "src/hooks.py")

    hardwon("backfill", "--limit", 1)

    assert [row[0] for row in learned(app)] == [WEBHOOK]


def test_it_needs_approval_and_leave_to_read_transcripts(home, project):
    Transcript(home, project).fix(EXPIRY, "src/auth.py")
    assert "hardwon approve" in hardwon("backfill", status=1).stderr
    approved(project)
    hardwon("config", "read_transcripts", "false")

    assert "read_transcripts" in hardwon("backfill", status=1).stderr
    assert learned(project) == []


def test_without_transcripts_it_says_where_it_looked_and_what_else_to_try(app):
    said = hardwon("backfill").stdout

    assert ".claude" in said
    assert "hardwon backfill --git" in said


def test_a_skipped_file_is_named_as_reflect_names_it(home, app):
    transcript = Transcript(home, app).fix(EXPIRY, "src/auth.py")
    with transcript.path.open("a", encoding="utf-8") as file:
        file.write("{broken\n")
    transcript.say("user", WEBHOOK)

    [skipped] = hardwon_json("backfill")["skipped"]

    assert skipped["file"].startswith("~")


def test_a_task_that_hooks_record_meanwhile_is_not_counted(app, home):
    Transcript(home, app).fix(EXPIRY, "src/auth.py")

    def sessions():
        yield from read(Scope(project=str(app)))
        Conversation(app).fix(WEBHOOK, "src/hooks.py")

    with storage.open_graph(str(app), create=True) as graph:
        replayed = replay_sessions(graph, projects.locate(str(app)), sessions())
    assert (replayed.experiences, len(learned(app))) == (1, 2)
