"""What could not be written to a graph in time. It waits in files, for the next writer.

Each entry is one file in a folder beside the graph, so adding one needs no lock. The caller decides
what an entry holds, and must have redacted it.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from hardwon_graph.errors import UnavailableGraph
from hardwon_graph.store import Graph, backlog_folder

MAX_ENTRIES = 10_000  # days of an agent's work, in at most 40 MB of disk blocks
_ENDING = ".v1.json"  # with the format's version, so that a newer entry is never even opened

# Lists the entries that are written but whose files may remain, so that none is written twice if
# its writer is killed, or overtaken, before it deletes the file. This table is outside the schema,
# since a graph means the same without it.
_RECEIPTS = "CREATE TABLE IF NOT EXISTS backlog_receipts (name TEXT PRIMARY KEY) WITHOUT ROWID"


def size(path: str) -> int:
    """How many entries wait for the graph at `path`."""
    return len(_entries(path))


def newer(path: str) -> int:
    """How many more are in a later format. They are left untouched."""
    return sum(name.endswith(".json") and not name.endswith(_ENDING) for name in _names(path))


def put(path: str, entry: bytes) -> None:
    """Add an entry, whole or not at all. It is open to its owner only."""
    if len(_names(path)) >= MAX_ENTRIES:
        raise UnavailableGraph(f"{path}: {MAX_ENTRIES:,} events wait already, so one was dropped")
    folder = backlog_folder(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    last = max(_entries(path), default="").partition("-")[0]
    number = max(time.time_ns(), int(last) + 1 if last.isdecimal() else 0)  # clocks get set back
    draft = os.path.join(folder, f"{number:020}-{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(entry)
        with suppress(FileNotFoundError):  # the backlog has just been cleared, and this with it
            os.rename(draft, draft + _ENDING)
    finally:
        _remove(draft)


def peek(path: str) -> Iterator[bytes]:
    """The entries, newest first."""
    for name in sorted(_entries(path), reverse=True):
        if (entry := _read(path, name)) is not None:
            yield entry


def take(graph: Graph, write: Callable[[bytes], object], seconds: float) -> bool:
    """Hand `write` the entries, oldest first and in one transaction, and then delete them.

    It stops after `seconds`, but takes at least one. Returns whether it took them all.
    """
    folder, taken = backlog_folder(graph.path), list[str]()
    with graph.transaction():
        graph.db.execute(_RECEIPTS)
        for (name,) in graph.db.execute("SELECT name FROM backlog_receipts").fetchall():
            _remove(os.path.join(folder, name))
        graph.db.execute("DELETE FROM backlog_receipts")
        names, deadline = sorted(_entries(graph.path)), time.monotonic() + seconds
        for name in names:
            if taken and time.monotonic() > deadline:
                break
            if (entry := _read(graph.path, name)) is not None:
                write(entry)
            taken.append(name)
        graph.db.executemany("INSERT INTO backlog_receipts VALUES (?)", zip(taken))
    for name in taken:
        _remove(os.path.join(folder, name))
    return taken == names


def clear(path: str) -> bool:
    """Delete every entry. Returns whether there was any. The folder stays: a `put` may need it."""
    names = _names(path)
    for name in names:
        _remove(os.path.join(backlog_folder(path), name))
    return bool(names)


def _names(path: str) -> list[str]:
    try:
        return os.listdir(backlog_folder(path))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _entries(path: str) -> list[str]:
    return [name for name in _names(path) if name.endswith(_ENDING)]


def _read(path: str, name: str) -> bytes | None:
    try:
        with open(os.path.join(backlog_folder(path), name), "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _remove(file: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(file)
