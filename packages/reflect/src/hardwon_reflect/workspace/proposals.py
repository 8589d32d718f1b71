"""Where an agent's proposals wait: in the home folder, so that making one changes no project."""

import json
from pathlib import Path

from hardwon_reflect import _disk
from hardwon_reflect.changes import shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.records import Draft, Record
from hardwon_reflect.workspace.folders import Workspace, private_folder

_VERSION = 1
_PRIVATE = 0o600


class _Stored(Record):
    version: int = _VERSION
    draft: Draft


def read_proposals(place: Workspace) -> tuple[list[Draft], list[str]]:
    """A project's proposals, settled or not, and why any file was passed over."""
    drafts, problems = [], []
    for path in sorted(_folder(place.project).glob("*.json")):
        try:
            drafts.append(_read(path))
        except (ReflectError, OSError) as error:
            problems.append(str(error))
    return sorted(drafts, key=lambda draft: -len(draft.sessions)), problems


def store_proposal(place: Workspace, draft: Draft) -> None:
    """Each has a file of its own, so two agents can propose at once. None is ever replaced."""
    path = _folder(place.project) / f"{draft.id}.json"
    if path.exists():
        _read(path)  # refuses a damaged or a newer one
        return
    _disk.make_private_folder(path.parent)
    _disk.write(path, _Stored(draft=draft).model_dump_json(indent=2).encode(), _PRIVATE)


def forget_proposals(project: str | Path) -> bool:
    """Delete a project's proposals, and say whether there were any."""
    paths = list(_folder(project).glob("*.json"))
    for path in paths:
        _disk.write(path, None)
    return bool(paths)


def _folder(project: str | Path) -> Path:
    return private_folder(project) / "proposals"


def _read(path: Path) -> Draft:
    try:
        document = json.loads(path.read_bytes())
        if document["version"] > _VERSION:
            raise ReflectError(f"{shown(path)} is from a newer hardwon. Upgrade to see it.")
        return _Stored.model_validate(document).draft
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ReflectError(f"{shown(path)} is damaged. Delete it.") from None
