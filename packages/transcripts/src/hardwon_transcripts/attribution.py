"""Which project a recorded working directory belongs to, even if it is gone or was never here."""

import ntpath
import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from hardwon_transcripts.agents.worktrees import HOME, Stored, repository_above, stored, tree_of
from hardwon_transcripts.errors import TranscriptError
from hardwon_transcripts.projects import find_checkout
from hardwon_transcripts.sessions import Session

_WINDOWS = r"[A-Za-z]:[\\/]|\\\\"
_MAX_PATH_CHARS = 4096  # no real folder is longer, and each of a path's parents is looked at
_REMEMBERED_PATHS = 16  # a session names its own folder again and again


class Projects:
    """Resolves folders together, since one session's remote can place another's folder."""

    def __init__(
        self,
        recorded: Iterable[tuple[str, str]],
        named: str | None = None,
        project_map: Mapping[str, str] | None = None,
    ) -> None:
        """`recorded` is pairs of a folder and its remote, if any.

        `named` is a folder of a wanted project. A `~` in it may stand for another machine's home
        folder, and TranscriptError is raised if that could be several.

        `project_map` gives the project of some folders and all below them, whatever else is known.
        In those folders, `*` stands for any part of one name. The longest that fits counts.
        """
        pairs = {(_normal(folder), _repository(remote)) for folder, remote in recorded if folder}
        self._remotes = {folder: remote for folder, remote in sorted(pairs) if remote}
        folders = {folder for folder, _ in pairs}
        self._local = {folder: root for folder in folders if (root := _local_project(folder))}
        above = set(filter(None, map(repository_above, folders)))
        known = {*folders, *self._local.values(), *above}
        self._map = [
            (_pattern(folder), _mapped_project(project, known))
            for folder, project in sorted((project_map or {}).items(), key=lambda x: -len(x[0]))
        ]
        given = {project for _, project in self._map}
        if named:
            named = _in_which_home(named, known | given)
            given.add(_normal(named))
        self._local |= {folder: root for folder in given if (root := _local_project(folder))}

        self._by_name: dict[str, set[str]] = {}
        self._kin: dict[tuple[str, str], dict[str, Stored]] = {}
        for folder in known | given | set(self._local.values()):
            root = self._local.get(folder) or repository_above(folder) or folder
            if kept := stored(folder):
                self._kin.setdefault((kept.home, kept.repository), {})[folder] = kept
            if not stored(root) and not re.fullmatch(HOME, root):
                name = posixpath.basename(root).lower()
                self._by_name.setdefault(name, set()).add(self._mapped(root) or root)
        self._by_remote = self._place_remotes()
        self._roots = {*self._by_remote.values(), *above, *(project for _, project in self._map)}
        self._of_kin = {key: self._place_kin(kin) for key, kin in self._kin.items()}
        self._roots.update(self._of_kin.values())
        if named and not os.path.exists(named):
            self._roots.add(self._root_of_absent(_normal(named), known))
        self._resolved: dict[str, str] = {}
        self.wanted = named and self.of(named)
        """The root of the project that was named."""

    def of(self, folder: str) -> str:
        """The root of the repository, or the folder itself if it is in none."""
        if folder and folder not in self._resolved:
            root = self._mapped(_normal(folder)) or self._resolve(_normal(folder))
            root = self._mapped(root) or root
            self._resolved[folder] = ntpath.normpath(root) if re.match(_WINDOWS, root) else root
        return self._resolved.get(folder, "")

    def _mapped(self, folder: str) -> str:
        project = next((project for pattern, project in self._map if pattern.match(folder)), "")
        return self._local.get(project, project)

    def _resolve(self, folder: str) -> str:
        if (root := self._local.get(folder)) and not _is_orphan(root):
            return root
        above = repository_above(folder)
        if above and (root := _local_project(above)):
            return root
        if remote := self._remotes.get(above or folder) or self._remotes.get(folder):
            return self._by_remote[remote]
        if (kept := stored(folder)) and (root := self._of_kin.get((kept.home, kept.repository))):
            return root
        if above:
            return above
        if _is_here(folder) and os.path.isdir(folder):
            return _normal(os.path.realpath(folder))
        return self._around(folder) or folder

    def _place_remotes(self) -> dict[str, str]:
        """The likeliest root for each remote."""
        candidates: dict[str, set[str]] = {}
        for root in set(self._local.values()):
            for remote in _configured_remotes(root):
                candidates.setdefault(remote, set()).add(root)
        for folder, remote in self._remotes.items():
            root = self._local.get(folder) or repository_above(folder) or folder
            candidates.setdefault(remote, set()).add(root)
        with_remote = {root for roots in candidates.values() for root in roots}
        places = {}
        for remote, roots in candidates.items():
            root = min(roots, key=lambda root: self._unlikeliness(root, remote))
            if kept := stored(root):  # only worktrees are known to have this remote
                namesakes = self._namesakes(kept) - with_remote
                root = namesakes.pop() if len(namesakes) == 1 else kept.tree
            places[remote] = root
        return places

    def _place_kin(self, kin: Mapping[str, Stored]) -> str:
        """The project of one user's stored worktrees of one name, for those without a remote."""
        kept = min(kin.values(), key=lambda kept: kept.store)
        together = f"{kept.store}/{kept.repository}"
        living = {self._local.get(folder, "") for folder in kin}
        if _is_here(together):
            with suppress(OSError):
                living |= {_local_project(f"{together}/{name}") for name in os.listdir(together)}
        for roots in (
            {root for root in living if root and not stored(root)},
            self._namesakes(kept),
            {self._by_remote[self._remotes[folder]] for folder in kin if folder in self._remotes},
        ):
            if roots:  # of several, none is guessed
                return roots.pop() if len(roots) == 1 else together
        return together

    def _namesakes(self, kept: Stored) -> set[str]:
        """The projects that have the repository's name, but for those of other users."""
        roots = self._by_name.get(kept.repository.lower(), set())
        own = {root for root in roots if _is_within(root, kept.home)}
        return own or {root for root in roots if not re.match(f"{HOME}/", root)}

    def _root_of_absent(self, named: str, known: set[str]) -> str:
        """A folder without sessions of its own is taken for a part of the nearest one above it."""
        if above := repository_above(named):
            return above
        if any(_is_within(folder, named) for folder in known):
            return self._around(named) or named
        holders = [folder for folder in known if _holds_absent(folder, named)]
        nearest = max(holders, key=len, default="")
        return self._resolve(nearest) if nearest else named

    def _around(self, folder: str) -> str:
        """The repository that a deleted or foreign folder was in."""
        while (parent := posixpath.dirname(folder)) != folder and not re.fullmatch(HOME, folder):
            if folder in self._roots:
                return folder
            if _is_here(folder) and os.path.isdir(folder):
                return _local_project(folder)
            folder = parent
        return ""

    def _unlikeliness(self, root: str, remote: str) -> tuple[bool, bool, bool, bool, int, str]:
        named_alike = posixpath.basename(root).lower() == posixpath.basename(remote)
        return (
            bool(stored(root)),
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
    project, cwd = _normal(project), _normal(cwd)
    own = _own_tree(cwd, project)
    tree = own if own and _is_within(path, own) else tree_of(path, project)
    for root in filter(None, (tree, project, cwd)):
        if _is_within(path, root.rstrip("/")):
            return path[len(root) :].strip("/") or "."
    return None


@lru_cache(_REMEMBERED_PATHS)
def _own_tree(cwd: str, project: str) -> str:
    return tree_of(cwd, project, started_here=True)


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
    if not _is_within(folder, root) or "/" not in root or re.fullmatch(HOME, root):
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
    homes = {found[0] for folder in known if (found := re.match(f"{HOME}(?=/|$)", folder))}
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
        return repository_above(_normal(tree)) or _normal(tree)
    return _normal(project)


def _is_orphan(root: str) -> bool:
    """Whether it is a stored worktree that its repository no longer knows."""
    return bool((kept := stored(root)) and kept.tree == root and os.path.isfile(f"{root}/.git"))


def _mapped_project(project: str, known: set[str]) -> str:
    own = os.path.expanduser(project)
    return _normal(own if os.path.isdir(own) else _in_which_home(project, known))


def _pattern(folder: str) -> re.Pattern[str]:
    """Matches the folder and all below it. A `~` is any home folder, as in hardwon's output."""
    home = ""
    if re.match(r"~([\\/]|$)", folder):
        home = f"(?:{re.escape(_normal(os.path.expanduser('~')))}|{HOME})"
        folder = folder[1:].replace("\\", "/") or "/"
    pieces = re.split(r"\*+", _normal(folder).rstrip("/"))
    return re.compile(home + "[^/]*".join(map(re.escape, pieces)) + "(?:/|$)")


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
