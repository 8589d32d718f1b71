"""A folder of lessons and dismissals: a project's, or the user's own."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hardwon_reflect._lessonfile.folder import lesson_files
from hardwon_reflect.changes import Change, read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.lessons import Broken, Lesson, read_lessons
from hardwon_reflect.targets import inside, is_in_home, locate

_FOLDER = ".hardwon/lessons"
_DISMISSED = "dismissed"
# One file for each dismissal, with nothing in it that differs from one person to the next: Git
# merges any two teammates' dismissals without a conflict.
_DISMISSAL = b"version: 1\nDelete this file, and hardwon may propose its draft again.\n"


@dataclass(frozen=True)
class Shelf:
    """Where lessons are kept. A project's may have come with a clone, and are not trusted."""

    folder: Path
    tree: Path | None = None  # the working tree; None for the user's own lessons
    project: Path | None = None  # its repository, which is the same for all of its worktrees

    @classmethod
    def of_project(cls, tree: Path, project: Path | None = None) -> "Shelf":
        tree = Path(os.path.realpath(tree))
        return cls(tree / _FOLDER, tree, project or tree)

    def read(self) -> tuple[list[Lesson], list[Broken]]:
        try:
            return read_lessons(self.path(""))
        except ReflectError:
            return [], [Broken(self.folder, "a link leads it outside the project")]

    def path(self, name: str) -> Path:
        """Where a file of this shelf really lies. Refuses links that lead out of the project."""
        folder = inside(self.tree, _FOLDER) if self.tree else Path(os.path.realpath(self.folder))
        path = folder / name
        if Path(os.path.realpath(path)) != path:
            raise ReflectError(f"{name} in {_FOLDER} is reached by a link. Remove the link.")
        return path

    def file(self, lesson_id: str) -> Path:
        """Where a lesson's file lies, or is to lie."""
        return self.files([lesson_id])[0]

    def files(self, ids: Iterable[str]) -> list[Path]:
        """The same for many lessons, with one look at the folder."""
        names = {Path(name).stem: name for name in reversed(self._names())}
        return [self.path(names.get(one, f"{one}.md")) for one in ids]

    def ids(self) -> list[str]:
        """Of every lesson file, sound or broken."""
        return [Path(name).stem for name in self._names()]

    def root(self, lesson: Lesson) -> Path | None:
        """The folder to which a lesson's target is relative."""
        if self.tree or not lesson.project:
            return self.tree
        return existing_folder(lesson.project)

    def target(self, lesson: Lesson) -> Path:
        root = self.root(lesson)
        if not root and not is_in_home(lesson.target):
            raise ReflectError(
                f"The project of {lesson.target} is not on this machine. "
                "Give another file with --target."
            )
        return locate(lesson.target, root)

    def tag(self, lesson_id: str, target: str) -> str:
        """What marks a lesson's line in its target, where other shelves' lines may stand too."""
        if not self.project:
            return f"{lesson_id}@home"
        if is_in_home(target):
            return f"{lesson_id}@{hashlib.sha256(os.fsencode(self.project)).hexdigest()[:8]}"
        return lesson_id

    def dismissal(self, draft_id: str) -> Change:
        if not re.fullmatch(r"\w[\w.-]*", draft_id):
            raise ReflectError(f'"{draft_id}" is no draft id. Run `hardwon reflect` again.')
        path = self.path(f"{_DISMISSED}/{draft_id}.txt")
        return Change.of(path, read_file(path) or _DISMISSAL)

    def dismissed(self) -> set[str]:
        """The ids of the drafts that have been dismissed here."""
        return {path.stem for path in (self.folder / _DISMISSED).glob("*.txt")}

    def _names(self) -> list[str]:
        return lesson_files(str(self.folder)) if self.folder.is_dir() else []


def recorded(project: Path) -> str:
    """A project's folder as a lesson records it."""
    return shown(project) if project.is_relative_to(os.path.realpath(Path.home())) else str(project)


def existing_folder(project: str) -> Path | None:
    """A recorded project's folder, if it is on this machine."""
    path = os.path.expanduser(project) if project.isprintable() else ""
    return Path(os.path.realpath(path)) if os.path.isabs(path) and os.path.isdir(path) else None
