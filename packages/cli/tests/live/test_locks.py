"""While another process holds the graph, or deletes it: no long wait, and nothing lost."""

import os
import random
import sqlite3
import string
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from command_line import hardwon_json
from conversations import Conversation, HookedConversation, approved, failure, stored
from hardwon_cli import log, projects
from hardwon_cli.doctor import database
from hardwon_cli.errors import Refusal
from hardwon_cli.hook import capture
from hardwon_cli.hook.service import HookService
from hardwon_cli.insights import history, status
from hardwon_cli.live import NO_DEADLINE, storage
from hardwon_cli.live.advice import alerts, briefing
from hardwon_cli.live.engine import Engine
from hardwon_cli.projects import graph_path
from hardwon_graph import backlog, store, volumes
from hardwon_testkit.repositories import new_repository
from hardwon_transcripts import hooks

LOGIN = "Fix the login bug where expired tokens are accepted"
SECRET = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


class Captured(Conversation):
    """Takes the hook's own path to the graph, without a process for each event."""

    elsewhere = False

    def deliver(self, payload):
        events = [
            source._replace(event=source.event._replace(time=self.now))
            for source in hooks.read_hook("claude-code", "", payload)
        ]
        checkout = projects.locate(payload["cwd"])
        with closing(HookService()) as service:
            writer = capture.Capture(service.graphs, checkout, NO_DEADLINE)
            return writer.record(events, can_speak=True, elsewhere=self.elsewhere)


@pytest.fixture(autouse=True)
def _impatient(project, monkeypatch):
    approved(project, "src/auth.py")
    monkeypatch.setattr(capture, "RETRY_SECONDS", 0)
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    for module in (capture, store):
        monkeypatch.setattr(module, "BRIEF_WAIT_SECONDS", 0)


@contextmanager
def locked(project, *, readers_too=False):
    with storage.open_graph(str(project), create=True):
        pass
    with closing(sqlite3.connect(graph_path(str(project)), isolation_level=None)) as db:
        db.execute(f"PRAGMA locking_mode = {'EXCLUSIVE' if readers_too else 'NORMAL'}")
        db.execute("BEGIN IMMEDIATE")
        yield


def waiting(project):
    return b"\n".join(backlog.peek(graph_path(str(project))))


def play(project):
    agent = Captured(project)
    agent.session, agent.now = "session", 1000.0
    agent.send("SessionStart", source="startup")
    agent.prompt(LOGIN)
    call = agent.call("Bash", command="pytest tests/test_auth.py")
    agent.send("PreToolUse", **call)
    agent.send("PostToolUseFailure", error=f"Exit code 1\n{failure()}", **call)
    agent.shell("ls", agent_id="subagent")
    agent.stop()
    agent.prompt("yes, go on")
    agent.send("PreCompact", trigger="auto")
    agent.send("PostToolUse", tool_response={}, **agent.call("Edit", file_path="src/auth.py"))
    agent.succeed()
    agent.prompt("Add a CSV export to the monthly reports page")
    agent.elsewhere = True
    agent.prompt("Translate the other project's manual into French")
    agent.shell("make manual")
    agent.send("SessionEnd")


@pytest.mark.parametrize("readers_too", [False, True])
def test_a_session_under_a_lock_is_recorded_just_as_without_it(project, readers_too):
    def tables():
        names = ("sessions", "tasks", "executions", "calls", "experiences", "lessons", "candidates")
        return {name: stored(project, f"SELECT * FROM {name}") for name in names}

    play(project)
    expected = tables()
    storage.forget(str(project))
    with locked(project, readers_too=readers_too):
        play(project)
    assert b"French" not in waiting(project)
    assert tables() == expected
    assert (len(expected["calls"]), len(expected["tasks"]), waiting(project)) == (4, 2, b"")
    assert log.recent_errors() == []


def test_the_next_hook_writes_what_waits_first_and_gives_the_context_late(project):
    Conversation(project).fix(LOGIN, "src/auth.py")
    agent = HookedConversation(project)
    with locked(project):
        assert agent.prompt(LOGIN) == ""
        agent.fail()
    assert "src/auth.py" in agent.succeed()
    assert waiting(project) == b""
    statuses = stored(project, "SELECT status FROM calls WHERE execution = 2 ORDER BY id")
    assert statuses == [("failed",), ("ok",)]


def test_what_waits_is_private_and_goes_with_forget(project):
    agent = Captured(project)
    with locked(project):
        agent.prompt(f"Deploy the site to staging with the token {SECRET}")
        agent.prompt("ok PLANTED")
        error = f"PLANTED_LINE\nValueError: bad token {SECRET}"
        agent.shell("./deploy PLANTED_FLAG", error, code=1, tool_use_id="PLANTED_ID")
    assert b"ValueError: bad token" in waiting(project)
    assert not [part for part in ("PLANTED", SECRET[4:12]) if part.encode() in waiting(project)]
    folder = Path(store.backlog_folder(graph_path(str(project))))
    if os.name == "posix":
        assert not [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077]

    assert hardwon_json("forget", "--yes")["deleted"]

    assert list(folder.iterdir()) == []


def test_a_spoiled_entry_holds_up_no_other(project):
    for entry in (b"", b"[]", b'{"agent": "a", "session": "s", "time": 0, "kind": "call"}'):
        backlog.put(graph_path(str(project)), entry)
    Captured(project).prompt(LOGIN)
    assert (stored(project, "SELECT prompt FROM tasks"), waiting(project)) == ([(LOGIN,)], b"")
    assert len(log.recent_errors()) == 3


def test_a_lock_taken_between_an_event_and_its_advice_costs_only_the_advice(project, monkeypatch):
    with storage.open_graph(str(project), create=True) as other:
        record_call = Engine.record_call

        def then_lock(*arguments):
            recorded = record_call(*arguments)
            other.db.execute("BEGIN IMMEDIATE")
            return recorded

        monkeypatch.setattr(Engine, "record_call", then_lock)
        monkeypatch.setattr(alerts, "advise", lambda _: "An alert")
        assert Captured(project).shell("ls", tool_use_id="") == ""
        assert waiting(project) == b""
    assert stored(project, "SELECT count(*) FROM calls") == [(1,)]


def test_a_session_that_began_under_a_lock_is_followed_into_a_submodule(project):
    agent = HookedConversation(project)
    with locked(project):
        agent.prompt(LOGIN)
        agent.folder = new_repository(project / "vendor" / "lib")
        agent.edit("parser.py")
    assert stored(project, "SELECT paths FROM calls") == [('["vendor/lib/parser.py"]',)]


def test_readers_answer_under_a_lock(project):
    agent = Conversation(project).fix(LOGIN, "src/auth.py")
    agent.now -= 2 * status.ABANDONED_SECONDS
    agent.prompt("Add a CSV export to the monthly reports page")
    agent.succeed()
    (project / "new.py").touch()
    with locked(project):
        assert status.project_status(str(project))["counts"]["tasks"] == 2
        assert len(history.recent_tasks(str(project))) == 2
        assert "src/auth.py" in briefing.preview(projects.locate(str(project)), LOGIN).text


def test_doctor_reports_a_lock_while_it_is_held(project):
    with locked(project):
        Captured(project).prompt(LOGIN)
        held = database.check_database(str(project))
        [backlog_finding] = database.check_backlog(str(project))
    assert not held.ok
    assert "holds the lock" in held.text
    assert backlog_finding.text.startswith("1 event put aside")
    assert database.check_database(str(project)).ok


def test_doctor_names_a_network_folder_and_a_log_that_is_still_in_use(project, monkeypatch):
    with storage.open_graph(str(project), create=True):
        for module in (database, volumes):
            monkeypatch.setattr(module, "network_kind", lambda path: "nfs4")
        assert not database.check_database(str(project)).ok
    finding = database.check_database(str(project))
    assert finding.ok
    assert "network file system (nfs4). It has no write-ahead log" in finding.text
    assert Captured(project).fix(LOGIN, "src/auth.py").story().outcome == "success"


@posix
def test_an_event_that_forget_overtakes_goes_into_the_new_graph(project, monkeypatch):
    Captured(project).prompt(LOGIN)
    reduce, forgotten = Engine.reduce, []

    def overtaken(*arguments, **options):
        if not forgotten:
            forgotten.append(storage.forget(str(project)))
        return reduce(*arguments, **options)

    monkeypatch.setattr(Engine, "reduce", overtaken)
    Captured(project).succeed()
    assert waiting(project) == b""
    counts = status.project_status(str(project))["counts"]
    assert (counts["tasks"], counts["tool_calls"], log.recent_errors()) == (0, 1, [])


@posix
def test_hooks_go_on_after_forget_and_a_writer_that_was_at_work_is_refused(project):
    def backfill():
        with storage.open_graph(str(project), create=True) as graph, graph.transaction():
            storage.forget(str(project))
            HookedConversation(project).prompt(LOGIN)

    for _ in range(3):
        with pytest.raises(Refusal, match="nothing that this wrote is kept"):
            backfill()
        assert stored(project, "SELECT prompt FROM tasks") == [(LOGIN,)]
    assert log.recent_errors() == []
