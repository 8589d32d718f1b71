"""The files that no advice may name: those that hold secrets, and those that Git ignores."""

import os
import sqlite3
from collections.abc import Collection

from hardwon_cli.live.recall.listing import git_seconds
from hardwon_graph import filenames

_SECRET_NAMES = (".netrc", ".pypirc", ".pgpass", "credentials", "credentials.json")
_SECRET_STARTS = (".env.", "id_rsa", "id_ed25519", "id_ecdsa")
_SECRET_ENDINGS = (".env", ".envrc", ".pem", ".key", ".p12", ".pfx", ".keystore")
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")
_INSTALLED = frozenset({"node_modules", ".venv", "site-packages", "__pycache__"})


def unnamed_files(db: sqlite3.Connection, tree: str, paths: Collection[str]) -> set[str]:
    """Those of the `paths` in `tree`. Git is asked only about what its last listing left out."""
    found = set(filter(is_private, paths))
    unlisted = [path for path in paths if path not in found and not filenames.has(db, path)]
    if unlisted and os.path.exists(os.path.join(tree, ".git")):
        found |= _ignored(tree, unlisted)
    return found


def is_private(path: str) -> bool:
    """Whether its name is a secret, or shows it to hold secrets or to be no part of the project."""
    *folders, name = path.lower().split("/")
    secret = name.startswith(_SECRET_STARTS) or name.endswith(_SECRET_ENDINGS)
    secret = (secret or name in _SECRET_NAMES) and not name.endswith(_TEMPLATE_ENDINGS)
    return secret or not _INSTALLED.isdisjoint(folders) or not filenames.is_storable(path)


def _ignored(tree: str, paths: list[str]) -> set[str]:
    import subprocess

    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "check-ignore", "-z", "--stdin"],
            cwd=tree,
            input=os.fsencode("\0".join(paths)),
            capture_output=True,
            timeout=git_seconds(),
            check=False,  # it exits with 1 if none is ignored
        )
    except subprocess.TimeoutExpired:  # any of them may be ignored
        return set(paths)
    except (OSError, subprocess.SubprocessError):
        return set()
    return set(os.fsdecode(done.stdout).split("\0")[:-1])
