"""Where a shelf's rules stand in instruction files, and the changes that put them there."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from hardwon_reflect._lessonfile.managed_block import (
    DamagedBlock,
    read_entries,
    read_rules,
    with_rules,
)
from hardwon_reflect.changes import Change, read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.records import HOOK_SETTINGS
from hardwon_reflect.shelves import Shelf
from hardwon_reflect.targets import is_prose, locate
from hardwon_transcripts.agents import registry

Placement = Literal["applied", "outdated", "not-applied", "recorded"]
"""`outdated`: the lesson or its line was reworded. `recorded`: the target is never edited."""

# Searched as well as the lessons' own targets, as a file that was deleted, broken or pointed
# elsewhere by hand no longer says where its rule went.
_USUAL_TARGETS = (*registry.PROJECT_TARGETS, *registry.USER_TARGETS)


class Placed(NamedTuple):
    """A rule's line in an instruction file."""

    id: str
    rule: str
    path: Path
    tag: str


class Placements:
    """Whether the rules of a shelf's lessons stand in their targets. Each file is read once."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._read: dict[Path, dict[str, str] | ReflectError] = {}

    def of(self, lesson: Lesson) -> Placement:
        """Refuses a target that cannot be used."""
        if is_only_recorded(lesson):
            return "recorded"
        rule = self._rules(self._shelf.target(lesson)).get(
            self._shelf.tag(lesson.id, lesson.target)
        )
        return "not-applied" if rule is None else "applied" if rule == lesson.rule else "outdated"

    def _rules(self, path: Path) -> dict[str, str]:
        if path not in self._read:
            try:
                self._read[path] = _rules_in(path, read_file(path), self._shelf)
            except ReflectError as error:
                self._read[path] = error
        if isinstance(rules := self._read[path], ReflectError):
            raise rules.with_traceback(None)
        return rules


def placement(shelf: Shelf, lesson: Lesson) -> Placement:
    """Whether one lesson's rule stands in its target. Refuses a target that cannot be used."""
    return Placements(shelf).of(lesson)


def is_only_recorded(lesson: Lesson) -> bool:
    return lesson.target.removeprefix("~/") == HOOK_SETTINGS


def placed_rules(shelf: Shelf, root: Path | None, *targets: str) -> list[Placed]:
    """The lines that this shelf has in `targets`, and in the files where one is likely to be."""
    found = {}
    for path, target in likely_targets(shelf, root, targets):
        with suppress(ReflectError):
            for tag, rule in read_rules(read_file(path)).items():
                lesson_id = tag.partition("@")[0]
                if tag == shelf.tag(lesson_id, target):
                    found[path, tag] = Placed(lesson_id, rule, path, tag)
    return list(found.values())


def put_in(shelf: Shelf, lesson: Lesson, replacing: str = "") -> Change:
    """Write a lesson's rule into its target. The other lines there stay as people left them.

    `replacing` is a tag under which the file may hold this rule already.
    """
    path = shelf.target(lesson)
    if not is_prose(path):
        raise ReflectError(
            f"A block of Markdown would break {shown(path, shelf.tree)}. "
            "Choose an instruction file, such as AGENTS.md, with --target."
        )
    content = read_file(path)
    _rules_in(path, content, shelf)
    rules: dict[str, str | None] = {replacing: None} if replacing else {}
    rules[shelf.tag(lesson.id, lesson.target)] = lesson.rule
    return Change(path, content, with_rules(content, rules))


def take_out(path: Path, tags: list[str], shelf: Shelf) -> Change:
    content = read_file(path)
    _rules_in(path, content, shelf)
    return Change(path, content, with_rules(content, dict.fromkeys(tags)))


def dropped_rules(change: Change) -> list[str]:
    """The wordings that a change takes out of an instruction file."""
    kept = read_entries(change.after)
    return [rule for tag, rule in read_entries(change.before) if (tag, rule) not in kept]


def _rules_in(path: Path, content: bytes | None, shelf: Shelf) -> dict[str, str]:
    try:
        return read_rules(content)
    except DamagedBlock as error:
        is_ours = shelf.tree and path.is_relative_to(shelf.tree)
        raise DamagedBlock(
            f"Cannot edit {shown(path, shelf.tree)}: {error}. "
            f"Run `hardwon reflect lessons --sync{'' if is_ours else ' --global'}`."
        ) from None


def likely_targets(
    shelf: Shelf, root: Path | None, more: tuple[str, ...] = ()
) -> Iterator[tuple[Path, str]]:
    """Each file in which this shelf may have a line, and the target that names it."""
    named = [(lesson.target, shelf.root(lesson)) for lesson in shelf.read()[0]]
    named += [(target, root) for target in (*_USUAL_TARGETS, *registry.user_targets(), *more)]
    for target, base in dict.fromkeys(named):
        try:
            path = locate(target, base)
        except ReflectError:
            continue
        yield path, target
