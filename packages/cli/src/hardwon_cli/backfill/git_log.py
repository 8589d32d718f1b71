"""Reads commits from Git, newest first. It changes nothing, and fetches nothing."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from hardwon_cli import git
from hardwon_cli.errors import Refusal

# Every option that a user's configuration could set otherwise is spelled out.
_LOG = (
    "log", "-z", "--name-status", "--no-merges", "--date-order", "--no-color",
    "--no-show-signature", "--no-ext-diff", "--no-textconv", "--ignore-submodules",
    "--encoding=UTF-8", "--format=%x00%H%x00%at%x00%an <%ae>%x00%B",
)  # fmt: skip


class ChangedFile(NamedTuple):
    status: str  # Git's letter: A for added, D for deleted, R for renamed, and so on
    path: str
    before: str = ""  # the earlier path of a renamed file


class Commit(NamedTuple):
    id: str
    time: float
    author: str
    message: str
    changes: list[ChangedFile]


def count_commits(tree: str) -> int:
    """How many commits `read_commits` yields: none on a branch that has no commit yet."""
    if not os.path.exists(os.path.join(tree, ".git")):
        raise Refusal(f"{tree} is not a Git repository. Without --git, transcripts are read.")
    count = git.stream(tree, "rev-list", "--count", "--no-merges", "--ignore-missing", "HEAD", "--")
    return int("".join(count))


def read_commits(tree: str) -> Generator[Commit]:
    """The commits of the current branch, without merges. Close it to stop early."""
    # A partial clone lacks the old contents, so it can detect only renames without changes.
    partial = "promisor=true" in "".join(git.stream(tree, "config", "--list"))
    # The oldest commit of a shallow clone seems to add every file, so it is given none.
    shallow = "true" in "".join(git.stream(tree, "rev-parse", "--is-shallow-repository"))
    root = ("-c", f"log.showRoot={not shallow}")
    renames = "-M100%" if partial else "-M"
    with closing(git.stream(tree, *root, *_LOG, renames, "HEAD", "--")) as fields:
        yield from _parse(fields)


def _parse(fields: Iterable[str]) -> Iterator[Commit]:
    """An empty field starts a commit. Any other is a status, followed by its one or two paths."""
    rest, commit = iter(fields), None
    for field in rest:
        if status := field.strip()[:1]:
            first = next(rest, "")
            path, before = (next(rest, ""), first) if status == "R" else (first, "")
            if commit:
                commit.changes.append(ChangedFile(status, path, before))
        elif name := next(rest, ""):
            if commit:
                yield commit
            time, author, message = (next(rest, "") for _ in range(3))
            commit = Commit(name, float(time or 0), author, message, [])
    if commit:
        yield commit
