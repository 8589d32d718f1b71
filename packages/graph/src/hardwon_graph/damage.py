"""Finding out that a graph is damaged, and moving it out of the way."""

import os
import sqlite3
import time
from contextlib import closing, suppress

from hardwon_graph.errors import DamagedGraph, GraphError, NewerGraph, UnavailableGraph
from hardwon_graph.store import WAIT_SECONDS, Graph, inode, lock_folder


def check(path: str, wait: float | None = None) -> None:
    """Read the whole file. Raises `DamagedGraph` if it is damaged, or another `GraphError`."""
    try:
        with Graph(path, wait=wait) as graph:
            (verdict,) = graph.db.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise DamagedGraph(f"{path}: {verdict.splitlines()[-1]}")
            if graph.db.execute("PRAGMA foreign_key_check").fetchone():
                raise DamagedGraph(f"{path}: a row refers to one that is missing")
            _read_every_row(graph)
    except (DamagedGraph, NewerGraph, UnavailableGraph):
        raise
    except (GraphError, UnicodeDecodeError) as error:  # the message might quote the garbage
        raise DamagedGraph(f"{path}: a table cannot be read") from error


def set_aside(path: str, damaged: int | None, wait: float = WAIT_SECONDS) -> str | None:
    """Rename a damaged file and its log, and return the new name. Nothing is deleted.

    `damaged` is the file's `inode` from before it was opened. If another process has replaced
    the file since, it stays, and the result is None.
    """
    try:
        # SQLite is the one portable file lock in the standard library.
        with closing(sqlite3.connect(f"{path}.lock", timeout=wait)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if damaged is None or inode(path) != damaged:
                return None
            aside = f"{path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}-{damaged}"
            with lock_folder(path, wait, exclusive=True):
                for suffix in ("-wal", "-shm", ""):  # the log first, or a new file would adopt it
                    with suppress(FileNotFoundError):
                        os.rename(path + suffix, aside + suffix)
            return aside
    except (sqlite3.Error, OSError) as error:
        raise UnavailableGraph(f"{path} is damaged, and cannot be set aside: {error}") from error


def _read_every_row(graph: Graph) -> None:
    """SQLite's own check passes a garbled column name, or text that is no UTF-8."""
    with Graph(":memory:") as sound:
        tables = sound.db.execute(
            "SELECT t.name, group_concat(c.name) FROM sqlite_master AS t, pragma_table_info(t.name)"
            " AS c WHERE t.type = 'table' AND t.rootpage GROUP BY t.name"
        ).fetchall()
    for table, columns in tables:
        for _ in graph.db.execute(f"SELECT {columns} FROM {table}"):
            pass
