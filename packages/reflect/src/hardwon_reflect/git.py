"""Runs Git, only ever to read. Every call gets the same safeguards. Hooks import this module."""

import os
import subprocess

# No fetch, even in a partial clone, and no file monitor: a repository can name any program as one.
COMMAND = ("git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false")
# These would make Git read another repository than the project's.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_SECONDS = 20

Folder = str | os.PathLike[str]


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


def run(tree: Folder, *arguments: str, seconds: float, given: bytes = b"") -> bytes:
    """A command's output. Raises what `subprocess.run` does, also if the command fails."""
    return subprocess.run(
        [*COMMAND, *arguments],
        cwd=tree,
        env=environment(),
        input=given,
        capture_output=True,
        timeout=seconds,
        check=not given,  # `check-ignore` exits with 1 if none of the given paths is ignored
    ).stdout


def git(tree: Folder, *arguments: str) -> bytes:
    """A command's output. It is empty if the command fails, or if there is no Git."""
    try:
        return run(tree, *arguments, seconds=_SECONDS)
    except (OSError, ValueError, subprocess.SubprocessError):
        return b""


def added_lines(tree: Folder, *paths: str) -> list[str]:
    """Every line that a commit has added to these files."""
    options = ("--format=", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv")
    patch = git(tree, "log", "--full-history", *options, "--", *paths).decode(errors="replace")
    return [line[1:] for line in patch.splitlines() if line.startswith("+")]
