"""Plans the rebuilding of the managed blocks from the lesson files."""

from pathlib import Path

from hardwon_redact import redact
from hardwon_reflect._lessonfile.managed_block import DamagedBlock, read_rules
from hardwon_reflect._lessonfile.mending import mended
from hardwon_reflect.changes import Change, Plan, read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.git import added_lines, git
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.placements import likely_targets
from hardwon_reflect.shelves import Shelf
from hardwon_reflect.targets import is_in_home, is_prose
from hardwon_reflect.workspace.actions import Proposal
from hardwon_reflect.workspace.folders import Workspace


def plan_sync(place: Workspace, *, is_global: bool = False) -> Proposal:
    """Mend the blocks of the project or, with `is_global`, those of the user's own lessons.

    No rule is added to a block, and no wording is dropped that only a block holds.
    """
    shelf = place.home if is_global else place.shelf
    lessons, broken = shelf.read()
    notes = [f"Passed over {shown(file.path, place.tree)}: {file.reason}." for file in broken]
    # A project's lesson may have come with a clone, so it changes nothing in the home folder.
    named = [x for x in likely_targets(shelf, place.tree) if not (shelf.tree and is_in_home(x[1]))]
    files = {path: target for path, target in named if is_prose(path) and path.is_file()}
    changes = []
    for path, target in files.items():
        block = _Block(shelf, lessons, path, target)
        changes.append(block.rebuilt(place.tree))
        notes += block.notes
    plan = Plan("sync the lessons", tuple(changes))
    return Proposal(plan, "", warnings=tuple(map(redact, notes)))


class _Block:
    """One file's block, and what the user should know of it."""

    def __init__(self, shelf: Shelf, lessons: list[Lesson], path: Path, target: str) -> None:
        self._shelf, self._path, self._target = shelf, path, target
        self._lessons = {shelf.tag(x.id, x.target): x for x in lessons if self._is_target_of(x)}
        self._ids = set(shelf.ids())
        self._flag = "" if shelf.tree else " --global"
        self.notes: list[str] = []

    def rebuilt(self, tree: Path) -> Change:
        before, name = read_file(self._path) or b"", shown(self._path, tree)
        if b"hardwon:" not in before.replace(b"\0", b""):
            return Change(self._path, before, before)
        is_ours = self._path.is_relative_to(tree)
        ancestor = git(tree, "cat-file", "blob", f":1:./{name}") if is_ours else None
        try:
            after = mended(before, self._choose, ancestor)
        except DamagedBlock as error:
            raise DamagedBlock(
                f"Cannot sync {name}: {error}. Mend that by hand, "
                f"then run `hardwon reflect lessons --sync{self._flag}` again."
            ) from None
        rules = read_rules(after)
        self.notes += [
            f"The rule of {lesson.id} was deleted from {self._target}, and stays out. "
            f"To put it back: hardwon reflect lesson apply {lesson.id}{self._flag}"
            for tag, lesson in self._lessons.items()
            if lesson.applied and tag not in rules
        ]
        return Change(self._path, before, after)

    def _is_target_of(self, lesson: Lesson) -> bool:
        try:
            return self._shelf.target(lesson) == self._path
        except ReflectError:
            return False

    def _choose(self, tag: str, wordings: list[str]) -> list[str]:
        lesson_id, lesson = tag.partition("@")[0], self._lessons.get(tag)
        is_gone = tag == self._shelf.tag(lesson_id, self._target) and lesson_id not in self._ids
        rule = lesson.rule if lesson else ""
        if not (rule or is_gone) or wordings == [rule]:
            return wordings
        own = {rule, *self._committed(lesson_id)}
        if not (reworded := [text for text in wordings if text not in own]):
            return [rule] if rule else []
        kept = "a wording" if len(reworded) == 1 else f"{len(reworded)} wordings"
        way_out = "use the lesson's rule: hardwon reflect lesson apply"
        way_out = way_out if rule else "take it out: hardwon reflect lesson remove"
        self.notes.append(
            f"Kept {kept} of {lesson_id} that only {self._target} has. "
            f"To {way_out} {lesson_id}{self._flag}"
        )
        return reworded

    def _committed(self, lesson_id: str) -> list[str]:
        """The lines that a lesson's file has had. A rule among them was not reworded in a block."""
        if not (tree := self._shelf.tree):
            return []
        file = f":(literal){shown(self._shelf.folder, tree)}/{lesson_id}.md"
        return [line.strip().removeprefix("\\") for line in added_lines(tree, file)]
