"""Deleting a graph, or moving it, while other processes may be using it."""

import os
from contextlib import suppress

from hardwon_graph import backlog
from hardwon_graph.errors import LockedGraph
from hardwon_graph.store import WAIT_SECONDS, Graph, lock_folder


def delete(path: str) -> bool:
    """Delete a graph, its backlog and the copies that were set aside. Says if there was any.

    A process that has the graph open gets `RemovedGraph` from its next write.
    """
    folder, stem = os.path.split(os.path.abspath(path))
    if not os.path.isdir(folder):
        return False
    with lock_folder(path, WAIT_SECONDS, exclusive=True):
        names = [name for name in os.listdir(folder) if name.startswith(stem)]
        waited = backlog.clear(path)
        for name in sorted(names, reverse=True):  # the log first, or a new file would adopt it
            with suppress(FileNotFoundError, IsADirectoryError):
                os.remove(os.path.join(folder, name))
    return waited or bool(names)


def move(old: str, new: str) -> None:
    """Move a graph to another folder. Raises `LockedGraph` if it is in use, or has a backlog."""
    with Graph(old) as graph:  # so that the one file holds it all
        busy = graph.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    with lock_folder(old, WAIT_SECONDS, exclusive=True):
        # The last process to close a graph deletes its log.
        if busy or backlog.size(old) or os.path.exists(f"{old}-wal"):
            raise LockedGraph(f"{old} is in use")
        os.replace(old, new)
