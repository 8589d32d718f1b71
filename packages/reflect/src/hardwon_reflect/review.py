"""The review loop, as plans: nothing here writes a file. A journal carries the plans out."""

import hashlib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hardwon_reflect._lessonfile.layout import unwrapped
from hardwon_reflect.changes import Change, Plan, read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.excerpts import one_line
from hardwon_reflect.guards.triggers import Trigger
from hardwon_reflect.lessons import (
    BrokenLesson,
    Lesson,
    NewerLesson,
    Verdict,
    fault_in,
    parse,
    render,
    revise,
)
from hardwon_reflect.placements import (
    dropped_rules,
    is_only_recorded,
    placed_rules,
    put_in,
    take_out,
)
from hardwon_reflect.records import Draft, Example
from hardwon_reflect.shelves import Shelf, recorded
from hardwon_reflect.targets import is_in_home

_MAX_ID_CHARACTERS = 40  # short enough to type, long enough to recognise

_NOT_LESSON_NAMES = r"readme|con|prn|aux|nul|com\d|lpt\d"  # all but the first: devices on Windows


class Review(NamedTuple):
    """A plan, and the lesson as it will then be."""

    plan: Plan
    lesson: Lesson
    overwritten: tuple[str, ...] = ()  # wordings that it drops, and that only a target held


def from_draft(draft: Draft) -> Lesson:
    """The lesson that a draft proposes. It gets its id when it is saved."""
    taken = {"title", "happened", "change", "rule", "target", "aliases", "mistake", "before"}
    if not draft.before.chances:  # a proposal may have no mistake to count
        taken -= {"mistake", "before"}
    seen_in = () if draft.project else draft.projects
    guard = draft.guard.triggers if draft.guard else ()
    fields = draft.model_dump(include=taken)
    return Lesson(id="", draft=draft.id, seen_in=seen_in, guard=guard, **fields)


def save(
    shelf: Shelf, lesson: Lesson, *, now: datetime, apply: bool, examples: Sequence[Example] = ()
) -> Review:
    """Plan a new lesson file and, with `apply`, the rule's line in its target."""
    title, rule = _checked("title", lesson.title), _checked("rule", lesson.rule)
    if not title:
        raise ReflectError("The title is empty. Give one with --title.")
    apply = apply and not is_only_recorded(lesson)
    # A rule whose lesson file is gone keeps its id, unless this is the same rule again.
    placed = placed_rules(shelf, shelf.root(lesson), lesson.target)
    taken = [*shelf.ids(), *(line.id for line in placed if line.rule != rule)]
    fields = {"id": _new_id(title, taken), "title": title, "rule": rule, "saved": now}
    lesson = lesson.model_copy(update={**fields, "applied": now if apply else None})
    path = shelf.file(lesson.id)
    content = render(lesson, examples)
    lesson = _parsed(path, content, shelf)
    _check_target(shelf, lesson)
    changes = [Change(path, None, content)]
    if apply:
        changes.append(put_in(shelf, _with_rule(lesson)))
    return Review(Plan(f"add lesson {lesson.id}", tuple(changes)), lesson)


def amend(
    shelf: Shelf,
    lesson_id: str,
    *,
    now: datetime,
    apply: bool,
    rule: str | None = None,
    target: str | None = None,
    root: Path | None = None,
    guard: tuple[Trigger, ...] = (),
) -> Review:
    """Plan a saved lesson's new rule, target or guard and, with `apply`, the rule's line there.

    A relative `target` is taken in `root` if the lesson has no project of its own to take it in.
    """
    path, content, old = _open(shelf, lesson_id)
    rule = None if rule is None else _checked("rule", rule)
    if rule == "" and old.rule:
        raise ReflectError("The rule is empty. Give one with --rule.")
    fields: dict[str, object] = {"target": target} if target and target != old.target else {}
    fields |= {"guard": guard} if guard and guard != old.guard else {}
    rootless = not shelf.tree and (is_in_home(old.target) or not shelf.root(old))
    if target and root and rootless and not is_in_home(target):
        fields["project"] = recorded(root)
    revised = revise(content, fields, None if rule == old.rule else rule)
    lesson = _parsed(path, revised, shelf)
    _check_target(shelf, lesson)
    placing: list[Change] = []
    if apply and not is_only_recorded(lesson):
        if shelf.tree and is_in_home(lesson.target) and not target:
            raise ReflectError(
                f"{shown(path, shelf.tree)} asks to write outside the project, and anyone can "
                f"commit such a file. If you want that, add --target '{lesson.target}'."
            )
        placing = _move_rule(shelf, old, _with_rule(lesson))
        if any(change.before != change.after for change in placing):
            revised = revise(revised, {"applied": now})
            lesson = _parsed(path, revised, shelf)
    label = f"{'apply' if apply else 'change'} lesson {lesson.id}"
    dropped = dict.fromkeys(text for change in placing for text in dropped_rules(change))
    overwritten = tuple(text for text in dropped if text not in (old.rule, lesson.rule))
    return Review(Plan(label, (Change(path, content, revised), *placing)), lesson, overwritten)


def judge(shelf: Shelf, lesson_id: str, verdict: Verdict) -> Review:
    """Plan the user's own verdict."""
    path, content, old = _open(shelf, lesson_id)
    revised = content if verdict == old.verdict else revise(content, {"verdict": verdict})
    plan = Plan(f"mark lesson {lesson_id} as {verdict}", (Change(path, content, revised),))
    return Review(plan, _parsed(path, revised, shelf))


def remove(shelf: Shelf, lesson_id: str, lines: Iterable[tuple[Path, str]]) -> Plan:
    """Plan the removal of a lesson's file, sound, broken or gone, and of its rule.

    `lines` are the files and tags under which the rule was found. Only a line with this shelf's
    tag is taken out, so a lesson from a clone changes nothing outside the project.
    """
    file = Change.of(shelf.file(lesson_id), None)
    tags: dict[Path, list[str]] = {}
    for path, tag in lines:
        tags.setdefault(path, []).append(tag)
    try:
        lesson = parse(lesson_id, file.before or b"")
        # A damaged block hides its lines, and the rule must not be left behind in one.
        if lesson.applied:
            tags.setdefault(shelf.target(lesson), [])
    except NewerLesson as error:
        raise _unusable(file.path, error, shelf) from None
    except ReflectError:
        pass
    changes = (take_out(path, found, shelf) for path, found in tags.items())
    return Plan(f"remove lesson {lesson_id}", (file, *changes))


def dismiss(shelf: Shelf, draft: Draft) -> Plan:
    """Plan a draft's dismissal, under every id that it might come back with.

    To dismiss an agent's wording is not to dismiss the draft that it worded.
    """
    ids = dict.fromkeys((draft.id, *(() if draft.by_agent else draft.aliases)))
    return Plan(f'dismiss draft "{one_line(draft.title)}"', tuple(map(shelf.dismissal, ids)))


def _checked(name: str, text: str) -> str:
    text = unwrapped(text)
    if fault := fault_in(text):
        raise ReflectError(f"The {name} {fault}, so nothing was written. Reword it.")
    return text


def _check_target(shelf: Shelf, lesson: Lesson) -> None:
    _checked("target", lesson.target)
    if not is_only_recorded(lesson) and os.path.isdir(shelf.target(lesson)):
        raise ReflectError(f"The target {lesson.target} is a folder. Name a file in it.")


def _with_rule(lesson: Lesson) -> Lesson:
    if not lesson.rule:
        raise ReflectError("No fix was seen, so there is no rule to apply. Give one with --rule.")
    return lesson


def _move_rule(shelf: Shelf, old: Lesson, new: Lesson) -> list[Change]:
    old_tag, was = shelf.tag(old.id, old.target), None
    with suppress(ReflectError):
        was = shelf.target(old)
    if was == shelf.target(new):
        return [put_in(shelf, new, replacing=old_tag)]
    return [put_in(shelf, new), *([take_out(was, [old_tag], shelf)] if was and old.applied else [])]


def _open(shelf: Shelf, lesson_id: str) -> tuple[Path, bytes, Lesson]:
    path = shelf.file(lesson_id)
    content = read_file(path)
    if content is None:
        raise ReflectError(f"There is no {shown(path, shelf.tree)}. See `hardwon reflect lessons`.")
    return path, content, _parsed(path, content, shelf)


def _parsed(path: Path, content: bytes, shelf: Shelf) -> Lesson:
    try:
        return parse(path.stem, content)
    except BrokenLesson as error:
        raise _unusable(path, error, shelf) from None


def _unusable(path: Path, error: BrokenLesson, shelf: Shelf) -> ReflectError:
    return ReflectError(f"Cannot use {shown(path, shelf.tree)}: {error}. Nothing was written.")


def _new_id(title: str, taken: Iterable[str]) -> str:
    """A readable file name that every file system takes, and keeps apart from the others."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain.replace("'", "")))
    if len(slug) > _MAX_ID_CHARACTERS:
        slug = slug[: _MAX_ID_CHARACTERS + 1].rpartition("-")[0] or slug[:_MAX_ID_CHARACTERS]
    if not slug or re.fullmatch(_NOT_LESSON_NAMES, slug):
        slug = f"lesson-{hashlib.sha256(title.encode()).hexdigest()[:6]}"
    used = {name.lower() for name in taken}
    names = itertools.chain([slug], (f"{slug}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in used)
