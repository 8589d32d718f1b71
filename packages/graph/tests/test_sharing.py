"""One file among many processes: the backlog, deleting it under them, and network folders."""

import os
import sqlite3
import time
from pathlib import Path

import pytest

from hardwon_graph import backlog, experiences, removal, summary, volumes
from hardwon_graph.errors import LockedGraph, RemovedGraph, UnavailableGraph
from hardwon_graph.store import Graph, backlog_folder, lock_folder

posix = pytest.mark.skipif(os.name != "posix", reason="Windows keeps an open file in place")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my home").mkdir()
    return str(tmp_path.resolve() / "my home" / "graph.sqlite3")


@pytest.fixture
def graph(path):
    with Graph(path) as graph:
        yield graph


@pytest.fixture
def mount(path, tmp_path, monkeypatch):
    """Puts the graph's folder on a file system of some kind, as Linux would list it."""

    def mount(kind):
        folder = os.path.dirname(path).replace(" ", r"\040")
        lines = ["/dev/a / nfs rw 0 0", f"a:/b {folder} {kind} rw 0 0", f"c {folder}2 cifs rw 0 0"]
        (tmp_path / "mounts").write_text("\n".join(lines), encoding="utf-8")
        monkeypatch.setattr(volumes, "_LINUX_MOUNTS", str(tmp_path / "mounts"))

    return mount


def add_task(graph):
    with graph.transaction():
        experiences.add_task(graph, "task", 0)


def test_entries_come_in_order_though_the_clock_is_set_back(graph, path, monkeypatch):
    backlog.put(path, b"first")
    monkeypatch.setattr(time, "time_ns", lambda: 5)
    backlog.put(path, b"second")
    taken = []
    assert not backlog.take(graph, taken.append, seconds=-1)
    assert backlog.take(graph, taken.append, seconds=-1)
    assert (taken, backlog.size(path)) == ([b"first", b"second"], 0)


def test_an_entry_stays_if_its_writer_dies_before_the_commit(graph, path):
    def die(entry):
        raise KeyboardInterrupt

    backlog.put(path, b"entry")
    with pytest.raises(KeyboardInterrupt):
        backlog.take(graph, die, 60)
    assert list(backlog.peek(path)) == [b"entry"]


def test_an_entry_is_not_repeated_if_its_writer_dies_after_the_commit(graph, path, monkeypatch):
    backlog.put(path, b"entry")
    taken = []
    with monkeypatch.context() as patch:
        patch.setattr(backlog, "_remove", lambda file: None)
        backlog.take(graph, taken.append, 60)
    backlog.take(graph, taken.append, 60)
    assert (taken, backlog.size(path)) == ([b"entry"], 0)


def test_the_backlog_is_bounded_and_leaves_a_newer_format_alone(graph, path, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_ENTRIES", 2)
    backlog.put(path, b"ours")
    newer = Path(backlog_folder(path), "1-a.v2.json")
    newer.write_bytes(b"theirs")
    with pytest.raises(UnavailableGraph, match="dropped"):
        backlog.put(path, b"one too many")
    taken = []
    assert backlog.take(graph, taken.append, 60)
    assert (taken, backlog.newer(path), newer.read_bytes()) == ([b"ours"], 1, b"theirs")


@posix
def test_a_writer_learns_that_its_file_is_gone_and_does_not_harm_the_next(graph, path):
    add_task(graph)
    backlog.put(path, b"before")
    assert removal.delete(path)
    backlog.put(path, b"after")
    with Graph(path) as new:
        add_task(new)
        with pytest.raises(RemovedGraph):
            backlog.take(graph, len, 60)
        graph.close()
        add_task(new)
    with Graph(path) as new:
        assert summary.counts(new)["tasks"] == 2
    assert list(backlog.peek(path)) == [b"after"]


@posix
def test_nothing_is_deleted_while_the_file_is_being_opened(graph, path, monkeypatch):
    monkeypatch.setattr(removal, "WAIT_SECONDS", 0)
    with lock_folder(path, 0), pytest.raises(LockedGraph):
        removal.delete(path)
    add_task(graph)


@posix
def test_a_stopped_process_with_the_folders_lock_is_not_waited_for_forever(path):
    with lock_folder(path, 0, exclusive=True), pytest.raises(LockedGraph):
        Graph(path, wait=0.01)


def test_a_graph_that_is_open_elsewhere_is_not_moved(graph, path):
    with pytest.raises(LockedGraph):
        removal.move(path, f"{path}.moved")
    add_task(graph)


@posix
@pytest.mark.parametrize(("kind", "log"), [("nfs4", False), ("fuse.sshfs", False), ("ext4", True)])
def test_a_new_graph_has_no_log_on_a_network(path, mount, kind, log):
    mount(kind)
    with Graph(path) as graph:
        add_task(graph)
        assert os.path.exists(f"{path}-shm") == graph.has_log() == log


@posix
def test_an_old_graph_on_a_network_gives_up_its_log_once_it_can(graph, path, mount):
    add_task(graph)
    mount("nfs")
    with Graph(path, wait=0) as other:
        other.suit_volume()
        assert other.has_log()
    graph.suit_volume()
    assert (graph.has_log(), summary.counts(graph)["tasks"]) == (False, 1)


@posix
def test_the_mounts_of_macos_are_understood(monkeypatch):
    printed = "/dev/disk3 on / (apfs, local)\n//ann@nas/home on /Volumes/my home (smbfs, nodev)\n"
    monkeypatch.setattr(volumes, "_LINUX_MOUNTS", "/missing")
    monkeypatch.setattr(volumes, "_printed_mounts", lambda: printed)
    assert [volumes.network_kind(f"/Volumes/{x}/a") for x in ("my home", "my")] == ["smbfs", ""]


def test_without_shared_memory_the_log_is_given_up_and_nothing_lost(path, monkeypatch):
    with Graph(path) as graph:
        add_task(graph)
    version = Graph._version

    def unmappable(graph):
        if not graph.has_log():
            return version(graph)
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_SHMMAP
        raise error

    monkeypatch.setattr(Graph, "_version", unmappable)
    with Graph(path) as graph, Graph(path, wait=0) as other:
        add_task(other)
        assert summary.counts(graph)["tasks"] == 2
