"""The lessons and the journal that apply in a folder."""

import hashlib
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from hardwon_reflect.journal import Journal
from hardwon_reflect.shelves import Shelf, existing_folder
from hardwon_transcripts.projects import find_checkout


@dataclass(frozen=True)
class Workspace:
    """A project's lessons and the user's own. A folder in no repository is a project of its own."""

    tree: Path
    project: Path  # the repository, which differs from `tree` in a linked worktree
    home: Shelf
    now: datetime

    @classmethod
    def at(cls, folder: str | Path, now: datetime | None = None) -> "Workspace":
        tree, project = find_checkout(str(folder)) or (os.path.realpath(folder),) * 2
        home = Shelf(_home() / "lessons")
        return cls(Path(tree), Path(project), home, now or datetime.now(UTC))

    @property
    def shelf(self) -> Shelf:
        """The project's lessons. In the home folder itself, those are the user's own."""
        shelf = Shelf.of_project(self.tree, self.project)
        is_home = shelf.folder.parent == Path(os.path.realpath(self.home.folder.parent))
        return self.home if is_home else shelf

    @property
    def shelves(self) -> list[Shelf]:
        return list(dict.fromkeys([self.shelf, self.home]))

    @property
    def journal(self) -> Journal:
        return journal_for(self.tree)

    def is_project(self, recorded: str) -> bool:
        """Whether a project, as a draft or a lesson records it, is this one."""
        return existing_folder(recorded) in (self.project, self.tree)


def journal_for(folder: Path) -> Journal:
    """The journal of the project that holds `folder`, or the home journal outside any project.

    All journals share one lock, as two projects can both change a file in the home folder.
    """
    checkout = find_checkout(str(folder))
    return Journal((private_folder(checkout[1]) if checkout else _home()) / "journal", _home())


def private_folder(project: str | Path) -> Path:
    """What is kept about a project in the home folder, where a clone cannot put anything."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(project))).hexdigest()[:16]
    return _home() / "projects" / name


def _home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("HARDWON_HOME") or "~/.hardwon")))
