"""Which files a lesson may write to."""

import os
import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from hardwon_reflect._lessonfile.links import followed
from hardwon_reflect.changes import shown
from hardwon_reflect.errors import ReflectError
from hardwon_transcripts.agents.registry import AGENTS

_MARKUP_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx", ".rst")
# Without a suffix a file is usually a script or settings, so only these names are taken for prose.
_BARE_PROSE = (
    r".+(rules|hints)(-.+)?"  # .cursorrules, .goosehints, .roorules-code, but not debian/rules
    r"|\.?(agents?|claude|contributing|conventions|guidelines|instructions|notes|readme)"
)
# With .txt it is the other way round. These are read by programs.
_TXT_FOR_PROGRAMS = (
    r"(.*[-_.])?(requirements|constraints)([-_.].*)?"
    r"|apt|cmakecache|cmakelists|conanfile|entry_points|meson_options|packages|robots|runtime"
)

_RESERVED_FOLDERS = {".git", ".hardwon"}
_MOVED = {agent.moved_user_file: agent for agent in AGENTS.values() if agent.home_variable}


def inside(root: Path, relative: str | Path) -> Path:
    """`root / relative` with its links resolved. Refuses a path that leads out of `root`."""
    path = Path(followed(str(root / relative), str(root)))
    if not path.is_relative_to(os.path.realpath(root)):
        raise ReflectError(
            f"{relative} leads outside the project, to {shown(path)}. "
            "Use a file in the project, or replace the link."
        )
    return path


def is_in_home(target: str) -> bool:
    """Whether a target is one of the user's own files, and not a project's."""
    return target.startswith("~/") or target in _MOVED


def spell(target: str, root: Path | None) -> str:
    """A target as a lesson records it: relative to `root`, or starting with `~/`."""
    target = target.strip().replace("\\", "/")
    if root and target.isprintable() and Path(target).is_absolute():
        path = Path(os.path.realpath(Path(target).parent), Path(target).name)
        if path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return PurePosixPath(target).as_posix()


def locate(target: str, root: Path | None) -> Path:
    """The file that a target names, with its links resolved.

    Refuses one outside the project at `root`, unless it starts with `~/`.
    """
    if target in ("", ".", "~") or not target.isprintable():
        raise ReflectError("The target is no file name. Give one such as AGENTS.md.")
    if agent := _MOVED.get(target):
        return Path(os.path.realpath(agent.home() / PurePosixPath(target).name))
    if is_in_home(target):
        relative = target.removeprefix("~/")
        if _is_anchored(relative) or ".." in PureWindowsPath(relative).parts:
            raise ReflectError(f"The target {target} may lead outside the home folder.")
        # The user's own links are followed anywhere: people keep these files with their dotfiles.
        base = Path(os.path.realpath(Path.home()))
        path = Path(os.path.realpath(base / relative))
    elif root is None or _is_anchored(target) or target.startswith("~"):
        raise _outside(shown(Path(target)))
    else:
        base, path = root, inside(root, target)
    parts = path.relative_to(base).parts if path.is_relative_to(base) else path.parts
    if reserved := _RESERVED_FOLDERS.intersection(part.lower().rstrip(". ") for part in parts):
        raise ReflectError(f"The target {target} lies in {min(reserved)}. Choose another file.")
    return path


def is_prose(path: Path) -> bool:
    """Whether a file is for reading, by its name. A block of Markdown would break any other."""
    stem, suffix = path.stem.lower(), path.suffix.lower()
    if suffix == ".txt":
        return path.parent.name != "requirements" and not re.fullmatch(_TXT_FOR_PROGRAMS, stem)
    return suffix in _MARKUP_SUFFIXES if suffix else bool(re.fullmatch(_BARE_PROSE, stem))


def _outside(name: str) -> ReflectError:
    if is_in_home(name):  # most likely typed with ~/, which the shell then expanded
        return ReflectError(
            f"The target is outside the project. If you mean it, quote it: --target '{name}'"
        )
    return ReflectError(
        f"The target {name} is outside the project. "
        "Give a path in the project, or one that starts with ~/."
    )


def _is_anchored(path: str) -> bool:
    # By the rules of Windows, which take in those of POSIX: lesson files travel between systems.
    return bool(PureWindowsPath(path).anchor)
