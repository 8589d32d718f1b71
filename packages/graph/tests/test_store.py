"""The file: formats, transactions, locks and damage."""

import os
import random
import shutil
import string
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from hardwon_graph import calls, damage, experiences, nodes, pruning, sessions, store, summary
from hardwon_graph.errors import DamagedGraph, NewerGraph, UnavailableGraph
from hardwon_graph.experiences import Experience, Lesson
from hardwon_graph.records import Call
from hardwon_graph.store import Graph

SAMPLE = Path(__file__).parent / "samples" / "experience-1.sqlite3"
SECRET = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "my 図 #1?.sqlite3")


@pytest.fixture
def graph(path):
    with Graph(path) as graph:
        yield graph


def start(graph, time=0):
    session = sessions.open_session(graph, "agent", f"session {time}", time)
    task = experiences.add_task(graph, f"task {time}", time)
    return task, sessions.start_execution(graph, session.id, task.id, time)


def a_call(**fields):
    return Call(0, "Bash", "test", calls.fingerprint("pytest"), "failed")._replace(**fields)


def test_a_graph_of_the_first_format_migrates_to_the_tables_of_a_new_one(path):
    shutil.copy(SAMPLE, path)
    query = "SELECT sql FROM sqlite_master ORDER BY name"
    with Graph(path) as old, Graph(":memory:") as new:
        assert old.db.execute(query).fetchall() == new.db.execute(query).fetchall()


def test_a_graph_of_the_first_format_is_read_and_written(path):
    shutil.copy(SAMPLE, path)
    with Graph(path) as graph:
        first, second = experiences.get_experiences(graph, [1, 2])
        assert (first.outcome, first.strategy) == ("success", "test-first")
        assert (first.files, second.outcome) == (("src/auth.py",), "failure")
        assert experiences.fixes_for(graph, "KeyError: 'exp'")[0].files == ("src/auth.py",)
        assert [alert.kind for alert in sessions.alerts_of(graph, 2)] == ["failure_loop"]
        assert ("context:1", "used", "experience:1") in nodes.get_node(graph, "context:1").edges
        assert start(graph)[0].id == 3


def test_a_newer_format_is_refused(graph, path):
    graph.db.execute(f"PRAGMA user_version = {store.SCHEMA_VERSION + 1}")
    with pytest.raises(NewerGraph):
        Graph(path)


def test_a_transaction_is_all_or_nothing_and_can_be_a_trial(graph):
    def interrupted():
        with graph.transaction():
            with graph.transaction():
                start(graph)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    with graph.transaction(keep=False):
        start(graph)
        assert summary.counts(graph)["tasks"] == 1
    assert summary.counts(graph)["tasks"] == 0


def test_a_locked_graph_is_an_error_and_no_damage(graph, path, monkeypatch):
    monkeypatch.setattr(store, "WAIT_SECONDS", 0.01)
    with (
        graph.transaction(),
        Graph(path) as other,
        pytest.raises(UnavailableGraph, match="locked"),
    ):
        other.transaction().__enter__()


def test_a_full_disk_loses_only_the_write_that_met_it(graph):
    def fill():
        with graph.transaction():
            for _ in range(1000):
                experiences.add_task(graph, "word " * 200, 0)

    start(graph)
    graph.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(UnavailableGraph, match="full"):
        fill()
    assert summary.counts(graph)["tasks"] == 1


def test_a_long_log_is_trimmed(graph, path):
    for time in range(40):
        start(graph, time)
    assert os.path.getsize(f"{path}-wal") > store._MAX_LOG_BYTES
    graph.trim_log()
    assert os.path.getsize(f"{path}-wal") == 0


def test_a_damaged_file_is_set_aside_once(path):
    Path(path).write_bytes(b"not a database" * 100)
    with pytest.raises(DamagedGraph):
        damage.check(path)
    damaged = store.inode(path)
    aside = damage.set_aside(path, damaged)
    damage.check(path)
    assert damage.set_aside(path, damaged) is None
    assert Path(aside).read_bytes() == b"not a database" * 100


@pytest.mark.skipif(os.name != "posix", reason="Windows does not rename an open file")
def test_a_file_is_not_set_aside_while_it_is_being_opened(path, monkeypatch):
    prepare, renames = Graph._prepare, []

    def overtaken(graph, **options):
        renames.append(pool.submit(damage.set_aside, path, store.inode(path)))
        assert not wait(renames, timeout=0.2).done
        prepare(graph, **options)

    monkeypatch.setattr(Graph, "_prepare", overtaken)
    with ThreadPoolExecutor(1) as pool, Graph(path):
        assert os.path.exists(renames[0].result())


@pytest.mark.parametrize("before", [0, 985, 19_990])
def test_a_prompt_is_redacted_before_it_is_cut(graph, before):
    prompt = experiences.add_task(graph, f"{'x' * before} {SECRET} {'y ' * 20_000}", 0).prompt
    assert len(prompt) <= 1000
    assert "ghp_" not in prompt


def test_reports_and_errors_are_redacted(graph):
    _, execution = start(graph)
    sessions.update_execution(graph, execution, steps=SECRET, evidence=f"ran with {SECRET}")
    calls.add_call(graph, execution.id, SECRET, a_call(error=f"bad token {SECRET}"))
    assert SECRET not in repr(graph.db.execute("SELECT * FROM executions, calls").fetchall())


def test_a_call_comes_back_as_stored_and_is_small_whatever_it_was_given(graph):
    _, execution = start(graph)
    huge = a_call(tool="t\ud800" * 5000, paths=("フォルダ/file.py",) * 5000, error="e " * 5000)
    stored = calls.add_call(graph, execution.id, "k" * 5000, huge._replace(passed=False))
    assert calls.calls_of(graph, execution.id) == [stored]
    assert len(repr(graph.db.execute("SELECT * FROM calls").fetchone())) < 1100


def test_a_call_id_belongs_to_its_session(graph):
    (_, first), (_, second) = start(graph, 1), start(graph, 2)
    calls.add_call(graph, first.id, "call_1", a_call())
    assert calls.find_call(graph, first.session, "call_1")[0] == first.id
    assert calls.find_call(graph, second.session, "call_1") is None


def test_replacing_an_experience_keeps_the_ids_of_lessons_that_still_hold(graph):
    task, _ = start(graph)
    kept, dropped = Lesson(task.id, "A", ("a.py",)), Lesson(task.id, "B", ("b.py",))
    experiences.put_experience(graph, Experience(*task), [dropped, kept])
    experiences.put_experience(graph, Experience(*task, outcome="success"), [kept])
    assert experiences.lessons_of(graph, [task.id]) == [kept._replace(id=2)]
    assert summary.counts(graph)["experiences"] == 1


@pytest.mark.parametrize("node", ["task:2", "task:", "tasks:1", "task:1;", f"task:{'9' * 30}"])
def test_an_unknown_node_is_none(graph, node):
    start(graph)
    assert nodes.get_node(graph, node) is None


def test_pruning_stops_the_file_from_growing(graph, monkeypatch):
    for limit, value in {"MAX_TASKS": 50, "_MAX_CALLS": 100, "_MAX_SPARE_SESSIONS": 5}.items():
        monkeypatch.setattr(pruning, limit, value)
    pages = []
    with graph.transaction():
        for time in range(1000):
            task, execution = start(graph, time)
            for key in "abc":
                calls.add_call(graph, execution.id, key, a_call())
            experiences.put_experience(graph, Experience(*task), [Lesson(task.id, "", ("a",))])
            assert pruning.prune(graph) == ([task.id - 50] if task.id > 50 else [])
            pages.append(graph.db.execute("PRAGMA page_count").fetchone()[0])
    counts = summary.counts(graph)
    assert [counts[name] for name in ("lessons", "tool_calls", "sessions")] == [50, 100, 55]
    assert pages[-1] <= pages[200] + 2
