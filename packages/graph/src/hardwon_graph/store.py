"""The database file: opening it, transactions, and its write-ahead log."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

from hardwon_graph.errors import (
    DamagedGraph,
    GraphError,
    LockedGraph,
    NewerGraph,
    RemovedGraph,
    UnavailableGraph,
)

# `sqlite3` adds only adapters for dates to this module, and they take longer to load than a write.
if TYPE_CHECKING:
    import sqlite3
else:
    import _sqlite3 as sqlite3

SCHEMA_VERSION = 1
WAIT_SECONDS = 5.0  # for another writer
BRIEF_WAIT_SECONDS = 0.25  # if an agent is waiting for us, or the write can be left out
_MAX_LOG_BYTES = 256 * 1024  # a process that opens the file first reads all of the log

_RETRY_SECONDS = 0.002  # for the folder's lock
_HEADER = b"SQLite format 3\0"
_NO_SHARED_MEMORY = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMMAP)
_ERRORS: dict[int, type[GraphError]] = {
    sqlite3.SQLITE_CORRUPT: DamagedGraph,
    sqlite3.SQLITE_NOTADB: DamagedGraph,
    sqlite3.SQLITE_BUSY: LockedGraph,
    sqlite3.SQLITE_CANTOPEN: UnavailableGraph,
    sqlite3.SQLITE_FULL: UnavailableGraph,
    sqlite3.SQLITE_IOERR: UnavailableGraph,
    sqlite3.SQLITE_NOMEM: UnavailableGraph,
    sqlite3.SQLITE_PERM: UnavailableGraph,
    sqlite3.SQLITE_PROTOCOL: UnavailableGraph,
    sqlite3.SQLITE_READONLY: UnavailableGraph,
}


class Graph:
    """An open experience graph, created or migrated as needed. `":memory:"` is an empty one.

    Any number of processes may use one file. A committed write survives a killed process; a power
    cut can lose the last few, but leaves the file sound. As a context manager it closes the file,
    and turns SQLite's errors into `GraphError`. `wait` is the seconds to wait for each lock.
    """

    def __init__(self, path: str | os.PathLike[str], *, wait: float | None = None) -> None:
        self.path = os.fspath(path)
        self._wait = WAIT_SECONDS if wait is None else wait
        self._inode: int | None = None
        with lock_folder(self.path, self._wait), self.translating():
            try:
                self._open(log=True)
            except sqlite3.OperationalError as error:
                if getattr(error, "sqlite_errorcode", 0) not in _NO_SHARED_MEMORY:
                    raise
                self._open(log=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise self._translate(error) from error

    def close(self) -> None:
        with suppress(LockedGraph), lock_folder(self.path, self._wait):
            self.db.close()
        self.db.close()  # even without the folder's lock

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """Write all or nothing. Inside another transaction, it joins that one.

        With `keep=False` the writes are seen inside the block, and then discarded.
        """
        if self.db.in_transaction:
            yield
            return
        with self.translating():
            self.db.execute("BEGIN IMMEDIATE")
            try:
                yield
                if keep:
                    self.db.commit()
            finally:
                self.db.rollback()
        if keep and (removed := self._removal()):
            raise removed

    @contextmanager
    def if_free(self) -> Iterator[None]:
        """For writes that can be left out: the block ends early if the graph is locked or gone."""
        with (
            suppress(LockedGraph, RemovedGraph),
            self._waiting(min(self._wait, BRIEF_WAIT_SECONDS)),
            self.translating(),
        ):
            yield

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Turn SQLite's errors into `GraphError`, for queries outside a transaction."""
        try:
            yield
        except sqlite3.Error as error:
            raise self._translate(error) from error

    def trim_log(self) -> None:
        """Fold a long log into the file, unless that would mean waiting for another process.

        Closing does so every time, for four disk syncs. A short-lived process can call this
        instead, and exit.
        """
        log = f"{self.path}-wal"
        if os.path.exists(log) and os.path.getsize(log) > _MAX_LOG_BYTES:
            with self._waiting(0), suppress(sqlite3.Error):  # the writes are safe in the log
                self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def has_log(self) -> bool:
        """Whether it has a write-ahead log, and not the slower rollback journal."""
        return bool(self.db.execute("PRAGMA journal_mode").fetchone()[0] == "wal")

    def suit_volume(self) -> None:
        """Give up the log if the file has come to lie on a network, and nobody else has it open."""
        from hardwon_graph.volumes import network_kind

        if self.has_log() and network_kind(self.path):
            with self.if_free():
                self.db.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def _waiting(self, seconds: float) -> Iterator[None]:
        before = self._wait
        self._set_wait(seconds)
        try:
            yield
        finally:
            self._set_wait(before)

    def _set_wait(self, seconds: float) -> None:
        if seconds != self._wait:
            self._wait = seconds
            self.db.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    def _open(self, *, log: bool) -> None:
        self.db = _connect(self.path, self._wait)
        self._inode = inode(self.path)
        try:
            if not log:  # only a connection that has the file to itself needs no shared memory
                for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = DELETE"):
                    self.db.execute(f"PRAGMA {pragma}")
                self.db.execute("PRAGMA locking_mode = NORMAL")
            self._prepare(log=log)
        except BaseException:
            self.db.close()
            raise

    def _prepare(self, *, log: bool) -> None:
        version = self._version()
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("PRAGMA foreign_keys = ON")
        if version < SCHEMA_VERSION:
            from hardwon_graph._schema import migrate
            from hardwon_graph.volumes import network_kind

            if log and self.path != ":memory:" and not network_kind(self.path):
                self._start_log()
            with self.transaction():
                migrate(self.db, self._version())  # again: another process may have come first

    def _version(self) -> int:
        version: int = self.db.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise NewerGraph(f"{self.path} has format {version}, from a newer hardwon: upgrade")
        return version

    def _start_log(self) -> None:
        # SQLite does not wait for the lock that this takes.
        deadline = time.monotonic() + self._wait
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _removal(self) -> RemovedGraph | None:
        """SQLite goes on writing to a file that has been deleted, and reports success."""
        if self._inode in (None, inode(self.path)):
            return None
        return RemovedGraph(f"{self.path} was deleted or set aside meanwhile")

    def _translate(self, error: sqlite3.Error) -> GraphError:
        return self._removal() or _ERRORS.get(_code(error), GraphError)(f"{self.path}: {error}")


@contextmanager
def lock_folder(path: str, wait: float, *, exclusive: bool = False) -> Iterator[None]:
    """Lock the folder of `path`, if the system can. To rename or delete, pass `exclusive`.

    SQLite finds a database's log by name. Across a rename, it would pair one file with another's
    log. So no file is renamed or deleted while another process opens or closes it.
    """
    folder = None
    try:
        if sys.platform != "win32" and path != ":memory:":  # Windows does not rename an open file
            import fcntl

            deadline = time.monotonic() + wait
            kind = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
            with suppress(OSError):  # opening the file will name the cause, if there is one
                folder = os.open(os.path.dirname(path) or ".", os.O_RDONLY | os.O_DIRECTORY)
                while True:
                    with suppress(BlockingIOError):  # to block would be to wait without a limit
                        fcntl.flock(folder, kind | fcntl.LOCK_NB)
                        break
                    if time.monotonic() > deadline:
                        raise LockedGraph(f"{path}: its folder is locked")
                    time.sleep(_RETRY_SECONDS)
        yield
    finally:
        if folder is not None:
            os.close(folder)


def inode(path: str) -> int | None:
    """Tells this file apart from a later one of the same name. None if there is no file."""
    try:
        return os.stat(path).st_ino
    except (FileNotFoundError, NotADirectoryError):
        return None


def backlog_folder(path: str) -> str:
    """Where the graph's backlog is. Most never have one, and so never load `backlog`."""
    return f"{os.path.splitext(path)[0]}.backlog"


def is_overwritten(path: str) -> bool:
    """Whether the file holds something other than a database.

    SQLite does not notice while the pages that it needs are in the log. Call this only while the
    process has no connection to the file: closing any descriptor drops its POSIX locks.
    """
    try:
        with open(path, "rb") as file:
            return file.read(len(_HEADER)) not in (_HEADER, b"")
    except FileNotFoundError:
        return False


def _connect(path: str, wait: float) -> sqlite3.Connection:
    # SQLite would make the file readable by all. Its side files take the mode of this one.
    if path != ":memory:" and not os.path.exists(path):
        try:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            raise UnavailableGraph(f"{path}: {error.strerror}") from error
    return sqlite3.connect(path, timeout=wait, isolation_level=None)


def _code(error: sqlite3.Error) -> int:
    """The primary result code. The errors that Python itself raises have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
