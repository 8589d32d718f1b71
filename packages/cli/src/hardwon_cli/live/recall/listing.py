"""Keeps the index of file names in step with the working tree. It never opens a project's file."""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon_cli.live import NO_DEADLINE
from hardwon_graph import filenames
from hardwon_graph.store import Graph
from hardwon_routing.words import read_path

MAX_FILES = 100_000  # beyond these, a file is found only through the tasks that changed it
MAX_CHANGES = 40_000  # files that one refresh adds or removes, in a few seconds; the next goes on
MAX_WALKED = 5000  # outside Git, where nothing says which files belong to the project
SMALL_INDEX_BYTES = 1_000_000  # of Git's index: about 10,000 files, which a prompt may list
BATCH = 500  # files between two looks at the clock
LOCK_SECONDS = 0.15  # of indexing in one transaction, so that other hooks get their turn
HUGE_INDEX_BYTES = 12_000_000  # more than MAX_FILES, which leaves no room for untracked ones
MAX_GIT_SECONDS = 2
MIN_GIT_SECONDS = 0.15  # even for a hook that is past its deadline
SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "venv", "target", "build", "dist"})


def refresh_files(
    graph: Graph, tree: str, deadline: float = NO_DEADLINE, *, patient: bool = False
) -> None:
    """List the tree, and index the difference. If Git cannot list it, the index stays as it is.

    A hook stops at its deadline, and marks the index as incomplete for a later one to go on with.
    Unless `patient`, nothing is done if the index is complete or the project is large.
    """
    was_complete = filenames.listing(graph.db).complete
    if not patient and (was_complete or _index_bytes(tree) > SMALL_INDEX_BYTES):
        return
    listed = _list(tree, deadline)
    complete = listed is None or _index(graph, listed[:MAX_FILES], deadline)
    if complete != was_complete:
        filenames.mark_complete(graph.db, complete)


def git_seconds(deadline: float, share: float = 1) -> float:
    """How long Git may run, if it gets this share of the time that is left."""
    return max(MIN_GIT_SECONDS, min(MAX_GIT_SECONDS, share * (deadline - time.monotonic())))


def add(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    """Index files that are known to be there, without waiting for the next listing."""
    filenames.add(db, map(file_name, paths))


def file_name(path: str) -> filenames.FileName:
    name, folder, _ = read_path(path)
    return filenames.FileName(path, name, folder)


def _list(tree: str, deadline: float) -> list[str] | None:
    if not os.path.exists(os.path.join(tree, ".git")):
        return list(islice(_walk(tree, deadline), MAX_WALKED))
    from hardwon_cli import git

    if _index_bytes(tree) <= HUGE_INDEX_BYTES:
        # Looking for untracked files can take too long, or find too many, where little is ignored.
        options = ("--cached", "--others", "--exclude-standard")
        paths = git.list_files(tree, *options, seconds=git_seconds(deadline, share=0.5))
        if paths and len(paths) <= MAX_FILES:
            return paths
    return git.list_files(tree, "--cached", seconds=git_seconds(deadline))


def _index(graph: Graph, listed: list[str], deadline: float) -> bool:
    """Returns whether all is done. At least one batch is, however late it has become."""
    indexed, present = filenames.paths(graph.db), set(filter(str.isprintable, listed))
    gone, new = sorted(indexed - present), sorted(present - indexed)
    batches = deque(
        (change, paths[start : start + BATCH])
        for change, paths in ((filenames.remove, gone), (filenames.add, new))
        for start in range(0, min(len(paths), MAX_CHANGES), BATCH)
    )
    if batches:
        filenames.prepare_bulk_write(graph.db)
    while batches:
        with graph.transaction():
            until = min(time.monotonic() + LOCK_SECONDS, deadline)
            while batches:
                change, paths = batches.popleft()
                change(graph.db, map(file_name, paths))
                if time.monotonic() >= until:
                    break
        if batches and time.monotonic() >= deadline:
            return False
    return max(len(gone), len(new)) <= MAX_CHANGES


def _index_bytes(tree: str) -> int:
    try:
        return os.path.getsize(os.path.join(tree, ".git", "index"))
    except OSError:
        return 0


def _walk(tree: str, deadline: float) -> Iterator[str]:
    for folder, folders, files in os.walk(tree):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in SKIPPED_FOLDERS)
        if time.monotonic() >= deadline:
            folders.clear()
        for file in files:
            yield os.path.relpath(os.path.join(folder, file), tree).replace(os.sep, "/")
