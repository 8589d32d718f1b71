"""The cache's file. Whatever is wrong with it costs time, and never a result."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

_NAME = "transcripts.sqlite3"
_WAIT_SECONDS = 2  # another command holds the lock for milliseconds, unless it was suspended
_PENDING_BYTES = 2_000_000  # written at once. A run that is interrupted keeps what it has read
_NOT_DAMAGE = ("BUSY", "LOCKED", "READONLY", "FULL", "CANTOPEN", "IOERR", "PERM", "NOMEM")
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA secure_delete = ON;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS kept (
    shelf BLOB, key BLOB, version BLOB, checksum INTEGER, projects BLOB, files BLOB, data BLOB,
    UNIQUE (shelf, key)
)
"""


class Row(NamedTuple):
    shelf: str  # what kind of data it is
    key: bytes
    projects: Sequence[str]
    files: bytes  # those that it was made from
    data: bytes


class Store:
    """Without a folder it keeps nothing. Rows of another `version` are never given."""

    def __init__(self, folder: Path | None, version: bytes = b"", *, write: bool = True) -> None:
        self._path = folder and folder / _NAME
        self._version = version
        self.writes = write and folder is not None
        self._pending: list[tuple[object, ...]] = []
        self._pending_bytes = 0

    def load(self, shelf: str | None) -> dict[bytes, bytes]:
        """The data of each key, from one shelf or from any."""
        among = ("shelf = ?", shelf.encode()) if shelf else ("1",)
        rows = self._select("key, data, checksum", *among)
        return {
            key: data
            for key, data, checksum in rows
            if type(key) is type(data) is bytes and checksum == self._checksum(key, data)
        }

    def put(self, row: Row) -> None:
        if self.writes:
            projects = b"".join(b"\0%b/" % os.fsencode(project) for project in row.projects)
            head = row.shelf.encode(), row.key, self._version, self._checksum(row.key, row.data)
            self._pending.append((*head, projects, row.files, row.data))
            self._pending_bytes += len(row.data)
            if self._pending_bytes > _PENDING_BYTES:
                self.flush()

    def flush(self) -> None:
        rows, self._pending, self._pending_bytes = self._pending, [], 0
        if rows and self.writes:
            with self._tolerance(), self._writing() as db:
                db.executemany("REPLACE INTO kept VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def prune(self, is_stale: Callable[[bytes, bytes], bool]) -> None:
        """Delete the rows of other versions, and those whose key and files `is_stale` names."""
        if not self.writes:
            return
        rows = self._select("rowid, key, version, files", "1")
        stale = [row[:2] for row in rows if row[2] != self._version or is_stale(row[1], row[3])]
        if stale:
            with self._tolerance(), self._writing() as db:
                db.executemany("DELETE FROM kept WHERE rowid = ? AND key IS ?", stale)

    def keep_latest(self, shelf: str, count: int) -> None:
        self.flush()
        if self.writes:
            older = "SELECT rowid FROM kept WHERE shelf = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
            with self._tolerance(), self._writing() as db:
                db.execute(f"DELETE FROM kept WHERE rowid IN ({older})", (shelf.encode(), count))

    def forget(self, project: str) -> bool:
        """Delete the rows of a project and the folders in it. Returns whether there were any."""
        if not (self._path and self._path.exists()):
            return False
        try:
            with self._writing() as db:
                mark = b"\0%b/" % os.fsencode(project)
                gone = db.execute("DELETE FROM kept WHERE instr(projects, ?)", (mark,))
                return gone.rowcount > 0
        except sqlite3.Error:  # locked or damaged, and it is only a cache
            self._delete()
            return True

    def _checksum(self, key: bytes, data: bytes) -> int:
        return zlib.crc32(data, zlib.crc32(self._version + key))

    def _select(self, columns: str, condition: str, *values: bytes) -> list[tuple[Any, ...]]:
        with self._tolerance():
            if self._path and self._path.exists():
                with closing(self._connect("rw" if self.writes else "ro")) as db:
                    query = f"SELECT {columns} FROM kept WHERE {condition}"
                    return db.execute(query, values).fetchall()
        return []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        assert self._path
        for folder in (self._path.parent.parent, self._path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):  # SQLite gives its journal the same mode
            self._path.touch(mode=0o600, exist_ok=False)
        with closing(self._connect("rw")) as db:
            db.executescript(_SCHEMA)
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db

    def _connect(self, mode: str) -> sqlite3.Connection:
        assert self._path
        address = f"{self._path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)

    @contextmanager
    def _tolerance(self) -> Iterator[None]:
        """A damaged file is deleted. One that cannot be used now is left alone for this run."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # a message can quote damaged bytes
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if code.startswith(_NOT_DAMAGE) or not self.writes:
                self._path, self.writes = None, False
            elif "no such table" not in str(error):  # another command has only just made the file
                with suppress(OSError):
                    self._delete()
        except OSError:
            self.writes = False

    def _delete(self) -> None:
        assert self._path
        for name in (_NAME, f"{_NAME}-journal"):
            self._path.with_name(name).unlink(missing_ok=True)
