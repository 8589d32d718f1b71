"""Asks Git what a project's files used to hold."""

import subprocess
from pathlib import Path

_SECONDS = 20


def git(tree: Path, *arguments: str) -> bytes:
    """A command's output. It is empty if the command fails, or if there is no Git."""
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(tree), *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS, check=True
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return b""
    return done.stdout


def added_lines(tree: Path, *paths: str) -> list[str]:
    """Every line that a commit has added to these files."""
    options = ("--format=", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv")
    patch = git(tree, "log", "--full-history", *options, "--", *paths).decode(errors="replace")
    return [line[1:] for line in patch.splitlines() if line.startswith("+")]
