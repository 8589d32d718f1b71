"""Keeps the index of file names in step with the working tree. It never opens a project's file."""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

from hardwon_cli.live import deadline
from hardwon_graph import filenames
from hardwon_routing.words import read_path

MAX_FILES = 100_000  # beyond these, a file is found only through the tasks that changed it
MAX_CHANGES = 40_000  # files that one refresh adds or removes, in a few seconds; the next goes on
MAX_WALKED = 5000  # outside Git, where nothing says which files belong to the project
SMALL_INDEX_BYTES = 1_000_000  # of Git's index: about 10,000 files, which a prompt may list
BATCH = 500  # files between two looks at the clock
LOCK_SECONDS = 0.15  # of indexing in one transaction, so that other hooks get their turn
CACHE_KILOBYTES = 32_000  # every batch changes pages all over the index
HUGE_INDEX_BYTES = 12_000_000  # more than MAX_FILES, which leaves no room for untracked ones
GIT_SECONDS = 2  # in a command. A hook allows the time that it has left,
MIN_GIT_SECONDS = 0.15  # or this
SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "venv", "target", "build", "dist"})


def refresh_files(db: sqlite3.Connection, tree: str, *, patient: bool = False) -> None:
    """List the tree, and index the difference. If Git cannot list it, the index stays as it is.

    A hook stops at its deadline, and marks the index as incomplete for a later one to go on with.
    A caller that is not `patient` only works on an incomplete index, and not of a large project.
    """
    was_complete = filenames.listing(db).complete
    if not patient and (was_complete or _index_bytes(tree) > SMALL_INDEX_BYTES):
        return
    listed = _list(tree)
    complete = listed is None or _index(db, set(filter(str.isprintable, listed[:MAX_FILES])))
    if complete != was_complete:
        filenames.mark_complete(db, complete)


def git_seconds(share: float = 1) -> float:
    """How long Git may run, if it gets this share of the time that is left."""
    return max(MIN_GIT_SECONDS, min(GIT_SECONDS, share * deadline.seconds_left()))


def add(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    """Index files that are known to be there, without waiting for the next listing."""
    filenames.add(db, map(file_name, paths))


def file_name(path: str) -> filenames.FileName:
    name, folder, _ = read_path(path)
    return filenames.FileName(path, name, folder)


def _list(tree: str) -> list[str] | None:
    if not os.path.exists(os.path.join(tree, ".git")):
        return list(islice(_walk(tree), MAX_WALKED))
    if _index_bytes(tree) > HUGE_INDEX_BYTES:
        return _git_files(tree)
    # Looking for untracked files can take too long, or find too many, where little is ignored.
    return _git_files(tree, "--others", "--exclude-standard") or _git_files(tree)


def _index(db: sqlite3.Connection, present: set[str]) -> bool:
    """Returns whether all is done. At least one batch is, however late it has become."""
    indexed = filenames.paths(db)
    gone, new = sorted(indexed - present), sorted(present - indexed)
    batches = deque(
        (change, paths[start : start + BATCH])
        for change, paths in ((filenames.remove, gone), (filenames.add, new))
        for start in range(0, min(len(paths), MAX_CHANGES), BATCH)
    )
    if batches:
        db.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    while batches:
        with _transaction(db):
            until = time.monotonic() + min(LOCK_SECONDS, deadline.seconds_left())
            while batches:
                change, paths = batches.popleft()
                change(db, map(file_name, paths))
                if time.monotonic() >= until:
                    break
        if batches and not deadline.seconds_left():
            return False
    return max(len(gone), len(new)) <= MAX_CHANGES


def _transaction(db: sqlite3.Connection) -> AbstractContextManager[object]:
    if db.in_transaction:
        return nullcontext()
    db.execute("BEGIN IMMEDIATE")
    return db


def _index_bytes(tree: str) -> int:
    try:
        return os.path.getsize(os.path.join(tree, ".git", "index"))
    except OSError:
        return 0


def _git_files(tree: str, *options: str) -> list[str] | None:
    import subprocess

    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", *options]
    try:
        done = subprocess.run(
            command,
            cwd=tree,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=git_seconds(0.5 if options else 1),
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    paths = os.fsdecode(done.stdout).split("\0", MAX_FILES + 1)[:-1]
    return paths if len(paths) <= MAX_FILES or not options else None


def _walk(tree: str) -> Iterator[str]:
    for folder, folders, files in os.walk(tree):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in SKIPPED_FOLDERS)
        if not deadline.seconds_left():
            folders.clear()
        for file in files:
            yield os.path.relpath(os.path.join(folder, file), tree).replace(os.sep, "/")
