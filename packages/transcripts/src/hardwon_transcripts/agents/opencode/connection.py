"""Reads OpenCode's SQLite file while OpenCode may be writing, and leaves its folder as it was."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from hardwon_transcripts.errors import TranscriptError

# The file also holds the user's keys and accounts, so SQLite itself refuses every other table.
TABLES = frozenset(
    {"sqlite_master", "session", "message", "part", "session_v2", "session_message", "session_part"}
)
LOCK_SECONDS = 2.0
_ATTEMPTS = 3
_MAGIC = b"SQLite format 3\0"
_WAL_FLAG = slice(18, 19)
_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION)
_UNLOCKED = "vfs=win32-none" if os.name == "nt" else "vfs=unix-none"

_T = TypeVar("_T")


class Unreadable(TranscriptError):
    """Why a database or an export cannot be read, worded for the user."""


class Locked(Unreadable):
    """Trying the next session would only mean another wait."""


def is_database(path: Path) -> bool:
    return path.suffix == ".db" or _header(path).startswith(_MAGIC)


class Connection:
    """Opens the file when it is first read."""

    def __init__(self, path: Path) -> None:
        self._path = Path(os.path.realpath(path))  # the log is beside the real file
        self._db: sqlite3.Connection | None = None
        self._opened_as: tuple[object, ...] = ()
        self._locks = True

    def read(self, job: Callable[[sqlite3.Connection], _T]) -> _T:
        """Run `job` on one snapshot. It runs again if the file changed where no lock held it."""
        for _ in range(_ATTEMPTS):
            try:
                db = self._db = self._db or self._open()
                db.execute("BEGIN")
                try:
                    result = job(db)
                finally:
                    db.rollback()
                if self._locks or self._state() == self._opened_as:
                    return result
            except sqlite3.Error as error:
                self.close()
                explained = _explained(error)
                if isinstance(explained, Locked) or self._state() == self._opened_as:
                    raise explained from None
            self.close()
        raise Unreadable("the database kept changing while it was read; try again")

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _open(self) -> sqlite3.Connection:
        self._opened_as = self._state()
        option = self._option()
        self._locks = option not in ("immutable=1", _UNLOCKED)
        uri = self._path.as_uri().replace("file://", "file:////" if self._is_remote else "file://")
        # A reading may be started in one thread and finished in another.
        db = self._db = sqlite3.connect(
            f"{uri}?mode=ro&{option}",
            timeout=LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        if option == _UNLOCKED:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
        db.text_factory = lambda value: value.decode("utf-8", "replace")
        db.set_authorizer(_authorize)
        return db

    @property
    def _is_remote(self) -> bool:
        """SQLite takes a Windows share only as a path, not as the host of a URI."""
        return self._path.drive.startswith("\\\\")

    def _option(self) -> str:
        """With `mode=ro` alone, SQLite would create the log and its index, and write to that."""
        if _header(self._path)[_WAL_FLAG] != b"\2":
            return ""
        log, index = (_stamp(f"{self._path}{suffix}") for suffix in ("-wal", "-shm"))
        if log and index:
            return "readonly_shm=1"
        if not log or not log[0]:  # OpenCode is not running, and the file holds everything
            return "immutable=1"
        # A copy that lacks the index. Unlocked, SQLite may delete the log if the folder lets it.
        return "" if os.access(self._path.parent, os.W_OK) else _UNLOCKED

    def _state(self) -> tuple[object, ...]:
        return _stamp(str(self._path)), _stamp(f"{self._path}-wal")


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    allowed = table in TABLES if action == sqlite3.SQLITE_READ else action in _ACTIONS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _explained(error: sqlite3.Error) -> Unreadable:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return Locked("the database is locked by another program; try again when that has ended")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return Unreadable("the database is damaged")
    if name in ("SQLITE_ERROR", "SQLITE_AUTH"):
        return Unreadable(f"the database is not in a known format ({error})")
    return Unreadable(f"the database cannot be read ({error})")


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_WAL_FLAG.stop)


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
