"""Which project a recorded working directory belongs to, even if it is gone or was never here."""

import ntpath
import os
import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from hardwon_transcripts.agents.registry import AGENTS
from hardwon_transcripts.errors import TranscriptError
from hardwon_transcripts.projects import find_checkout
from hardwon_transcripts.sessions import Session

_OF_AGENTS = "".join(f"/{re.escape(a.worktrees)}|" for a in AGENTS.values() if a.worktrees)
_WORKTREE = rf"(.+?)(?:/\.worktrees|{_OF_AGENTS}(?<!/)[-.]worktrees)/[^/]+"
_HOME = r"(?:[A-Z]:)?/(?:(?:Users|home)/[^/]+|root)"
_WINDOWS = r"[A-Za-z]:[\\/]|\\\\"
_MAX_PATH_CHARS = 4096  # no real folder is longer, and each of a path's parents is looked at
_REMEMBERED_PATHS = 16  # a session names its own folder again and again


class Projects:
    """Resolves folders together, since one session's remote can place another's folder."""

    def __init__(self, recorded: Iterable[tuple[str, str]], named: str | None = None) -> None:
        """`recorded` is pairs of a folder and its remote, if any.

        `named` is a folder of a wanted project. A `~` in it may stand for another machine's home
        folder, and TranscriptError is raised if that could be several.
        """
        pairs = {(_normal(folder), _repository(remote)) for folder, remote in recorded if folder}
        self._remotes = {folder: remote for folder, remote in sorted(pairs) if remote}
        folders = {folder for folder, _ in pairs}
        self._local = {folder: root for folder in folders if (root := _local_project(folder))}
        known = {*folders, *self._local.values(), *filter(None, map(_above_worktree, folders))}
        named = named and _in_which_home(named, known)
        if named and (root := _local_project(_normal(named))):
            self._local[_normal(named)] = root

        candidates: dict[str, set[str]] = {}
        for root in set(self._local.values()):
            for remote in _configured_remotes(root):
                candidates.setdefault(remote, set()).add(root)
        for folder, remote in self._remotes.items():
            root = self._local.get(folder) or _above_worktree(folder) or folder
            candidates.setdefault(remote, set()).add(root)
        self._by_remote = {
            remote: min(roots, key=lambda root: self._unlikeliness(root, remote))
            for remote, roots in candidates.items()
        }
        self._roots = {*self._by_remote.values(), *filter(None, map(_above_worktree, folders))}
        if named and not os.path.exists(named):
            self._roots.add(self._root_of_absent(_normal(named), known))
        self._resolved: dict[str, str] = {}
        self.wanted = named and self.of(named)
        """The root of the project that was named."""

    def of(self, folder: str) -> str:
        """The root of the repository, or the folder itself if it is in none."""
        if folder not in self._resolved:
            root = self._resolve(_normal(folder)) if folder else ""
            self._resolved[folder] = ntpath.normpath(root) if re.match(_WINDOWS, folder) else root
        return self._resolved[folder]

    def _resolve(self, folder: str) -> str:
        if root := self._local.get(folder):
            return root
        above = _above_worktree(folder)
        if above and (root := _local_project(above)):
            return root
        if remote := self._remotes.get(above or folder) or self._remotes.get(folder):
            return self._by_remote[remote]
        if above:
            return above
        if _is_here(folder) and os.path.isdir(folder):
            return _normal(os.path.realpath(folder))
        return self._around(folder) or folder

    def _root_of_absent(self, named: str, known: set[str]) -> str:
        """A folder without sessions of its own is taken for a part of the nearest one above it."""
        if above := _above_worktree(named):
            return above
        if any(_is_within(folder, named) for folder in known):
            return self._around(named) or named
        holders = [folder for folder in known if _holds_absent(folder, named)]
        nearest = max(holders, key=len, default="")
        return self._resolve(nearest) if nearest else named

    def _around(self, folder: str) -> str:
        """The repository that a deleted or foreign folder was in."""
        while (parent := posixpath.dirname(folder)) != folder and not re.fullmatch(_HOME, folder):
            if folder in self._roots:
                return folder
            if _is_here(folder) and os.path.isdir(folder):
                return _local_project(folder)
            folder = parent
        return ""

    def _unlikeliness(self, root: str, remote: str) -> tuple[bool, bool, bool, int, str]:
        named_alike = posixpath.basename(root).lower() == posixpath.basename(remote)
        return (
            root not in self._local.values(),
            "worktree" in root,
            not named_alike,
            len(root),
            root,
        )


def relative_path(path: str, session: Session, start: str = "") -> str | None:
    """A path from the root of the working tree that a session used, or None if it is outside.

    A relative `path` is taken from `start`, or else from where the session started.
    """
    return _relative_path(path, start or session.cwd, session.project, session.cwd)


@lru_cache(_REMEMBERED_PATHS)
def _relative_path(path: str, start: str, project: str, cwd: str) -> str | None:
    if path.startswith("~"):
        return None
    if project[1:2] == ":" and path[:1] == path[2:3] == "/":  # Git Bash's /d/app for D:\app
        path = f"{path[1]}:{path[2:]}"
    path = _normal(path)
    if not re.match(r"/|[A-Z]:", path):
        path = _normal(posixpath.join(_normal(start), path))
    worktree = re.match(_WORKTREE, path) if "worktrees/" in path else None
    own = worktree[0] if worktree and worktree[1] == _normal(project) else ""
    for root in filter(None, (own, _normal(project), _normal(cwd))):
        if _is_within(path, root.rstrip("/")):
            return path[len(root) :].strip("/") or "."
    return None


@lru_cache(_REMEMBERED_PATHS)
def _normal(folder: str) -> str:
    """With forward slashes, whichever system recorded it."""
    folder = folder[:_MAX_PATH_CHARS].replace("\0", "").removeprefix("\\\\?\\")
    if re.match(_WINDOWS, folder):
        folder = folder[0].upper() + folder[1:].replace("\\", "/")
    return posixpath.normpath(folder)


def _is_here(folder: str) -> bool:
    """Whether the path is absolute on this system. Network shares are left out."""
    return Path(folder).is_absolute() and not folder.startswith("//")


def _is_within(folder: str, root: str) -> bool:
    return f"{folder}/".startswith(f"{root}/")


def _holds_absent(root: str, folder: str) -> bool:
    """Whether `folder` lies in `root`, and `root` is a project that is not on this machine."""
    if not _is_within(folder, root) or "/" not in root or re.fullmatch(_HOME, root):
        return False
    return not (_is_here(root) and os.path.isdir(root))


def _in_which_home(named: str, known: set[str]) -> str:
    """`named` with its `~` spelled out: this user's home folder, unless only another's fits."""

    def fits(path: str) -> bool:
        path = _normal(path)
        return any(_is_within(folder, path) or _holds_absent(folder, path) for folder in known)

    own = os.path.expanduser(named)
    if not re.match(r"~([\\/]|$)", named) or fits(own):
        return own
    homes = {found[0] for folder in known if (found := re.match(f"{_HOME}(?=/|$)", folder))}
    paths = [path for home in homes if fits(path := home + named[1:].replace("\\", "/"))]
    if len(paths) > 1:
        raise TranscriptError(
            f"{len(paths)} home folders have a project {named}. "
            f"Give its whole path, such as /home/NAME{named[1:]}."
        )
    return paths[0] if paths else own


def _local_project(folder: str) -> str:
    if not (_is_here(folder) and os.path.isdir(folder) and (found := find_checkout(folder))):
        return ""
    tree, project = found
    if tree == project and os.path.isfile(os.path.join(tree, ".git")):
        # A submodule, or a worktree that its repository no longer knows.
        return _above_worktree(_normal(tree)) or _normal(tree)
    return _normal(project)


def _above_worktree(folder: str) -> str:
    """The repository that a folder belongs to by the usual layouts of worktrees."""
    found = re.match(_WORKTREE, folder)
    return found[1] if found and not re.fullmatch(_HOME, found[1]) else ""


def _repository(url: str) -> str:
    """The same for a repository's SSH and HTTPS addresses."""
    url = re.sub(r"^(?:[a-z+]+://)?(?:[^/@]*@)?", "", url.strip().lower())
    return re.sub(r":(?:\d+/)?", "/", url).rstrip("/").removesuffix(".git")


def _configured_remotes(root: str) -> list[str]:
    try:
        config = Path(root, ".git", "config").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    urls = re.findall(r"(?m)^\[remote [^\[]*?^\s*url\s*=\s*(\S+)", config)
    return [_repository(url) for url in urls]
