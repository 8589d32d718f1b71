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


def private_files(
    db: sqlite3.Connection, tree: str, paths: Collection[str], deadline: float
) -> set[str]:
    """The `paths` that no advice may name. Git is asked only about those that are not indexed."""
    found = set(filter(is_private, paths))
    unlisted = [path for path in paths if path not in found and not filenames.has(db, path)]
    if unlisted and os.path.exists(os.path.join(tree, ".git")):
        from hardwon_cli import git

        found.update(git.ignored_files(tree, unlisted, git_seconds(deadline)))
    return found


def is_private(path: str) -> bool:
    """True for `.env`, for a file in `node_modules`, and for a name that contains a token."""
    *folders, name = path.lower().split("/")
    secret = name.startswith(_SECRET_STARTS) or name.endswith(_SECRET_ENDINGS)
    secret = (secret or name in _SECRET_NAMES) and not name.endswith(_TEMPLATE_ENDINGS)
    return secret or not _INSTALLED.isdisjoint(folders) or not filenames.is_storable(path)
