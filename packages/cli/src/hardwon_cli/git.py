"""Runs Git, only ever to read. Every call gets the same safeguards."""

import os
import subprocess
from collections.abc import Generator, Sequence

from hardwon_cli.errors import Refusal

# No fetch, even in a partial clone, and no file monitor: a repository can name any program as one.
_GIT = ("git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false")
# These would make Git read another repository than the project's.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


def list_files(tree: str, *arguments: str, seconds: float = 30) -> list[str] | None:
    """What `git ls-files` lists. None if Git is missing, fails or takes too long."""
    try:
        return _paths(tree, ["ls-files", "-z", *arguments], seconds)
    except (OSError, subprocess.SubprocessError):
        return None


def ignored_files(tree: str, paths: Sequence[str], seconds: float) -> Sequence[str]:
    """Those of `paths` that Git ignores. If it takes too long, all of them count as ignored."""
    try:
        return _paths(tree, ["check-ignore", "-z", "--stdin"], seconds, paths)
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
                [*_GIT, *arguments],
                cwd=tree,
                env=_environment(),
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


def _paths(tree: str, arguments: list[str], seconds: float, given: Sequence[str] = ()) -> list[str]:
    done = subprocess.run(
        [*_GIT, *arguments],
        cwd=tree,
        env=_environment(),
        input=os.fsencode("\0".join(given)),
        capture_output=True,
        timeout=seconds,
        check=not given,  # `check-ignore` exits with 1 if none of the given paths is ignored
    )
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
