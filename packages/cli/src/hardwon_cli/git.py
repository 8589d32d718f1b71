"""Asks Git for a project's files and its history."""

import os
import subprocess
from collections.abc import Generator, Sequence

from hardwon_cli.errors import Refusal
from hardwon_reflect.git import COMMAND, environment, run


def list_files(tree: str, *arguments: str, seconds: float = 30) -> list[str] | None:
    """What `git ls-files` lists. None if Git is missing, fails or takes too long."""
    try:
        return _paths(run(tree, "ls-files", "-z", *arguments, seconds=seconds))
    except (OSError, subprocess.SubprocessError):
        return None


def ignored_files(tree: str, paths: Sequence[str], seconds: float) -> Sequence[str]:
    """Those of `paths` that Git ignores. If it takes too long, all of them count as ignored."""
    given = os.fsencode("\0".join(paths))
    try:
        return _paths(run(tree, "check-ignore", "-z", "--stdin", seconds=seconds, given=given))
    except subprocess.TimeoutExpired:
        return paths
    except OSError:
        return []


def stream(tree: str, *arguments: str) -> Generator[str]:
    """Git's output as it comes, split at each NUL. Closing the generator stops Git."""
    import tempfile  # slow to load, and no hook streams

    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [*COMMAND, *arguments],
                cwd=tree,
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except FileNotFoundError:
            raise Refusal("Git was not found. Install it, or put it on the PATH.") from None
        with process:
            assert process.stdout
            rest = b""
            try:
                while chunk := process.stdout.read(1 << 16):
                    *fields, rest = (rest + chunk).split(b"\0")
                    yield from (field.decode(errors="replace") for field in fields)
                if rest:
                    yield rest.decode(errors="replace")
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().partition("\n")[0]
            raise Refusal(f"Git cannot read the history ({cause}). Check that `git log` works.")


def _paths(listed: bytes) -> list[str]:
    return os.fsdecode(listed).split("\0")[:-1]
