"""The drafts that `reflect` last showed, and which of them still wait for a decision."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from hardwon_reflect._disk import make_private_folder
from hardwon_reflect.drafts import Settled
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.records import Draft, Record
from hardwon_reflect.reports import load_drafts
from hardwon_reflect.shelves import Shelf, existing_folder
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.proposals import read_proposals

_ELSEWHERE = "reflect/elsewhere.json"  # in the home folder


class ShownDraft(NamedTuple):
    draft: Draft
    place: Workspace | None  # whose report has it; None for the global one, which is trusted


class _Elsewhere(Record):
    version: Literal[1] = 1
    project: str


def remember_report(folder: Path, here: Path) -> None:
    """Note a report in another project's `.hardwon`, so that its drafts are found from here."""
    place = Workspace.at(here)
    if folder not in _report_folders(place):
        content = json.dumps(_Elsewhere(project=str(folder.parent)).model_dump())
        path = place.home.folder.parent / _ELSEWHERE
        make_private_folder(path.parent)
        path.write_text(content, encoding="utf-8")


def shown_drafts(
    place: Workspace, *, global_first: bool = False, elsewhere: bool = False
) -> tuple[list[ShownDraft], list[str]]:
    """The drafts of this project's and the global report, the later report's first; then proposals.

    With `elsewhere`, also those of the last `reflect --project`. The second list says why any
    report could not be read.
    """
    folders = _report_folders(place)
    if elsewhere and (other := _remembered(place)):
        folders.setdefault(other.tree / ".hardwon", other)
    order = sorted(folders, key=lambda f: (global_first and bool(folders[f]), -_written(f)))
    found: dict[str, ShownDraft] = {}
    problems = []
    for folder in order:
        try:
            for draft in load_drafts(folder):
                found.setdefault(draft.id, ShownDraft(draft, folders[folder]))
        except (ReflectError, OSError) as error:
            problems.append(str(error))
    for owner in {owner.project: owner for owner in reversed(folders.values()) if owner}.values():
        proposed, unread = read_proposals(owner)
        problems += unread
        for draft in proposed:
            found.setdefault(draft.id, ShownDraft(draft, owner))
    return list(found.values()), problems


def waiting(drafts: Iterable[Draft], folder: Path) -> list[Draft]:
    """The drafts that have been neither saved nor dismissed, for a user standing in `folder`.

    A draft about several projects waits until the home folder, or each of them, has settled it.
    A lead is left out while a proposal that words it is among them.
    """
    ids = settled(folder)

    def is_settled(draft: Draft) -> bool:
        names = {draft.id, *draft.aliases}
        in_each = (existing_folder(name) and names & ids(name) for name in draft.projects)
        return bool(names & ids(draft.project) or (draft.projects and all(in_each)))

    found = [draft for draft in drafts if not is_settled(draft)]
    worded = {name for draft in found if draft.by_agent for name in draft.aliases}
    return [draft for draft in found if draft.ready or draft.id not in worded]


def settled(folder: Path) -> Settled:
    """Gives the ids of a project's saved and dismissed drafts, for a user standing in `folder`."""
    place = Workspace.at(folder)
    dismissed, saved = cache(Shelf.dismissed), cache(lambda shelf: shelf.read()[0])

    @cache
    def ids(project: str) -> set[str]:
        found = set()
        for shelf in _shelves(project, place):
            found |= {name.removesuffix(only_in(project)) for name in dismissed(shelf)}
            lessons = (lesson for lesson in saved(shelf) if _covers(lesson, shelf, project))
            found |= {name for lesson in lessons for name in (lesson.draft, *lesson.aliases)}
        return found

    return ids


def only_in(project: str) -> str:
    """What follows a draft's id in a dismissal that holds for one project alone."""
    return "." + hashlib.sha256(os.fsencode(existing_folder(project) or project)).hexdigest()[:8]


def is_from(draft: Draft, lesson: Lesson, shelf: Shelf) -> bool:
    """Whether a lesson answers a draft. Two projects' drafts of one mistake have the same id."""
    if {draft.id, *draft.aliases}.isdisjoint((lesson.draft, *lesson.aliases)):
        return False
    return _covers(lesson, shelf, draft.project)


def _covers(lesson: Lesson, shelf: Shelf, project: str) -> bool:
    if shelf.tree or not lesson.project:
        return True
    ours, theirs = (existing_folder(name) or name for name in (lesson.project, project))
    return ours == theirs


def _shelves(project: str, place: Workspace) -> Iterator[Shelf]:
    yield place.home
    folder = existing_folder(project)
    if folder:
        yield Shelf.of_project(folder)
    # The lesson of a project that is not on this machine is kept in the current one.
    if (project and not folder) or place.is_project(project):
        yield place.shelf


def _report_folders(place: Workspace) -> dict[Path, Workspace | None]:
    home = Path(os.path.realpath(place.home.folder.parent))
    return {place.tree / ".hardwon": place, place.project / ".hardwon": place, home: None}


def _remembered(place: Workspace) -> Workspace | None:
    try:
        note = json.loads((place.home.folder.parent / _ELSEWHERE).read_bytes())
        folder = existing_folder(_Elsewhere.model_validate(note).project)
    except (OSError, ValueError):
        return None
    return Workspace.at(folder, place.now) if folder else None


def _written(folder: Path) -> float:
    try:
        return (folder / "reflect" / "latest.json").stat().st_mtime
    except OSError:
        return 0
