"""Finds the draft or the lesson that the user means."""

from collections.abc import Iterable
from pathlib import Path

from hardwon_reflect.errors import ReflectError
from hardwon_reflect.placements import placed_rules
from hardwon_reflect.shelves import Shelf
from hardwon_reflect.workspace.drafts import ShownDraft, shown_drafts
from hardwon_reflect.workspace.folders import Workspace

MAX_NAMED_MATCHES = 5  # of an ambiguous id


def find_draft(place: Workspace, typed: str, *, global_first: bool) -> ShownDraft:
    """By its id, or the start of it."""
    drafts, problems = shown_drafts(place, global_first=global_first, elsewhere=True)
    by_id = {found.draft.id: found for found in drafts}
    draft_id = _complete("draft", typed, by_id)
    if draft_id:
        return by_id[draft_id]
    if problems:
        raise ReflectError(problems[0])
    raise ReflectError(f'There is no draft "{typed}". Run `hardwon reflect`, without --no-write.')


def find_lesson(
    place: Workspace, typed: str, *, is_global: bool, whole: bool = False
) -> tuple[Shelf, str]:
    """By its id or its draft's, or the start of either. The project's lessons come first.

    With `whole`, the start of a lesson's id is not enough: run twice, a removal of `use-pnpm`
    would go on to `use-pnpm-2`.
    """
    by_id: dict[str, tuple[Shelf, str]] = {}
    by_draft: dict[str, tuple[Shelf, str]] = {}
    for shelf in [place.home] if is_global else place.shelves:
        for lesson_id in (*shelf.ids(), *(line.id for line in placed_rules(shelf, place.tree))):
            by_id.setdefault(lesson_id, (shelf, lesson_id))
        for lesson in shelf.read()[0]:
            if lesson.draft:
                by_draft.setdefault(lesson.draft, (shelf, lesson.id))
    names = by_draft | by_id
    typed = Path(typed).stem if typed.endswith(".md") else typed
    name = _complete("lesson", typed, names)
    if not name:
        raise ReflectError(f'There is no lesson "{typed}". `hardwon reflect lessons` lists them.')
    if whole and name != typed and name in by_id:
        raise ReflectError(f'There is no lesson "{typed}". If you mean {name}, type its whole id.')
    return names[name]


def _complete(kind: str, typed: str, ids: Iterable[str]) -> str | None:
    matches = sorted(name for name in ids if typed and name.startswith(typed))
    if len(matches) > 1 and typed not in matches:
        named = ", ".join(matches[:MAX_NAMED_MATCHES])
        raise ReflectError(
            f'More than one {kind} starts with "{typed}": {named}. Type more of the id.'
        )
    return matches[0] if matches else None
