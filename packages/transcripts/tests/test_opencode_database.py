"""OpenCode's database is the user's: it is read without a trace, and their keys not at all."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing, contextmanager

import pytest

from hardwon_testkit.opencode import Database, reply, shell
from hardwon_transcripts.agents.opencode import connection
from hardwon_transcripts.reader import Reading, Source

WRITER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(sys.argv[2])
print(flush=True)
sys.stdin.read()
"""
RENAME = "UPDATE session SET directory = '/renamed';"


@pytest.fixture
def db(tmp_path):
    db = Database(tmp_path / "odd #name 100%/opencode.db", 1)
    db.add("ses_a", [reply(0, shell("make"))])
    db.add("ses_b", [reply(50, shell("make"))])
    return db


@contextmanager
def opencode(db, script):
    """Another process that has run `script`. It is killed, as OpenCode 2 is, so its log stays."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER, db.path, script], **pipes) as process:
        assert process.stdout.readline()
        try:
            yield
        finally:
            process.kill()


def read(root):
    reading = Reading([Source("opencode", root)])
    return [session.cwd for session in reading], [reason for _, reason in reading.skipped]


def contents(db):
    return {p.name: (p.read_bytes(), p.stat().st_mtime_ns) for p in db.path.parent.iterdir()}


def test_a_closed_database_gets_no_file_beside_it(db):
    before = contents(db)
    assert read(db.path) == (["/work/app"] * 2, [])
    assert contents(db) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows lets nobody read the locked index")
def test_the_log_is_read_during_a_write_and_after_a_kill(db):
    with opencode(db, f"{RENAME} BEGIN IMMEDIATE; DELETE FROM message;"):
        before = contents(db)
        assert read(db.path) == (["/renamed"] * 2, [])
        assert contents(db) == before
    assert read(db.path.parent) == (["/renamed"] * 2, [])
    assert contents(db) == before


def test_a_copy_without_its_index_is_read_in_a_read_only_folder(db, monkeypatch):
    with opencode(db, RENAME):
        pass
    os.remove(f"{db.path}-shm")
    before = contents(db)
    monkeypatch.setattr(connection.os, "access", lambda *_: False)  # root may write anywhere

    assert read(db.path) == (["/renamed"] * 2, [])
    assert contents(db) == before


def test_opencode_may_start_in_the_middle_of_a_reading(db):
    sessions = iter(Reading([Source("opencode", db.path)]))
    assert next(sessions).tokens == 110
    with opencode(db, "UPDATE message SET data = json_set(data, '$.tokens.input', 500)"):
        assert next(sessions).tokens == 510


def test_keys_and_accounts_are_never_read(db):
    with closing(sqlite3.connect(db.path)) as own:
        [(size,)] = own.execute("PRAGMA page_size")
        query = "SELECT rootpage FROM sqlite_master WHERE name IN ('credential', 'account')"
        pages = own.execute(query).fetchall()
    with db.path.open("r+b") as file:  # any look at them would now find the database damaged
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    for name in ("auth.json", "mcp-auth.json"):
        db.path.with_name(name).write_text('{"info": "a key"}', encoding="utf-8")

    assert len(pages) == 2
    assert read(db.path.parent) == (["/work/app"] * 2, [])


@pytest.mark.parametrize(
    "query", ["SELECT * FROM credential", "SELECT count(*) FROM account", "DELETE FROM part"]
)
def test_sqlite_itself_refuses_other_tables_and_writing(db, query):
    refused = pytest.raises(connection.Unreadable, match=r"prohibited|not authorized")
    with closing(connection.Connection(db.path)) as opened, refused:
        opened.read(lambda sql: sql.execute(query).fetchall())


def test_a_locked_database_gets_one_note(db, monkeypatch):
    monkeypatch.setattr(connection, "LOCK_SECONDS", 0)
    db.run("PRAGMA journal_mode = DELETE")
    begun = Reading([Source("opencode", db.path)])
    with opencode(db, "BEGIN EXCLUSIVE"):
        note = "the database is locked by another program; try again when that has ended"
        assert read(db.path) == ([], [note])
        assert (list(begun), begun.skipped) == ([], [(str(db.path), note)])


def test_a_damaged_or_foreign_file_gets_a_note(db, tmp_path):
    cut, noise, other = (tmp_path / f"{name}.db" for name in ("cut", "noise", "other"))
    cut.write_bytes(db.path.read_bytes()[:5000])
    noise.write_bytes(b"noise" * 1000)
    shutil.copy(db.path, other)
    with closing(sqlite3.connect(other)) as own:
        own.execute("DROP TABLE session")

    assert read(cut) == read(noise) == ([], ["the database is damaged"])
    assert read(other) == ([], ["the database has none of OpenCode's session tables"])


def test_damage_costs_only_the_sessions_that_it_touches(db):
    db.add("ses_c", [reply(100, shell("make", "z" * 50_000))])
    data = db.path.read_bytes()
    page = data.index(b"z" * 4092) // 4096 * 4096
    db.path.write_bytes(data[:page] + b"\xff" * 4096 + data[page + 4096 :])

    assert read(db.path) == (["/work/app"] * 2, ["session ses_c: the database is damaged"])


def test_one_session_is_in_memory_at_a_time(db):
    for number in range(40):
        db.add(f"ses_{number}", [reply(100 + number, shell("cat log", "x" * 500_000))])
    read(db.path)  # for the imports
    tracemalloc.start()
    try:
        assert len(read(db.path)[0]) == 42
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
