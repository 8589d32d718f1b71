"""The saved lessons with their figures, and the drafts that wait."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from hardwon_reflect import excerpts
from hardwon_reflect._lessonfile.managed_block import block_text
from hardwon_reflect.changes import read_file
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.guards import HOME_SUFFIX
from hardwon_reflect.lessons import Broken, Lesson
from hardwon_reflect.mistakes import Footprint, stop_mark, tally
from hardwon_reflect.placements import Placed, Placement, Placements, likely_targets, placed_rules
from hardwon_reflect.records import Draft
from hardwon_reflect.shelves import Shelf, existing_folder
from hardwon_reflect.targets import is_in_home
from hardwon_reflect.verdicts import Measurement, measure
from hardwon_reflect.workspace.drafts import shown_drafts, waiting
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.guards import Guards, GuardStatus
from hardwon_reflect.workspace.staleness import Staleness

# A session that began before its lesson never saw the rule. Reading from this much earlier shows
# where such a session really starts.
LOOK_BEHIND = timedelta(days=30)

_CHARACTERS_PER_TOKEN = 4  # the usual figure for code and English

ReadSessions = Callable[[str | None, float], Iterable[Footprint]]
"""Gives those of one project's sessions, or of all, since a time. May raise ReflectError."""


@dataclass
class LessonStatus:
    """A saved lesson, and how it is doing."""

    lesson: Lesson
    path: Path
    is_global: bool
    placement: Placement = "not-applied"
    problem: str = ""  # why its target cannot be used
    measurement: Measurement | None = None
    guard: GuardStatus | None = None
    is_deleted: bool = False  # its rule was applied, and someone took the line out
    stale: list[str] = field(default_factory=list)  # paths and scripts in its rule that are gone

    @property
    def suggestion(self) -> str | None:
        """What the figures say. The user's own verdict comes first."""
        if not self.measurement or self.lesson.verdict != "unknown":
            return None
        # A rule that is not in place has had no chance: a hook gives it only after the mistake.
        untried = self.placement == "not-applied" and self.measurement.suggestion == "not-helped"
        return "too-early" if untried else self.measurement.suggestion

    @property
    def is_still_broken(self) -> bool:
        return self.does_not_help or bool(self.measurement and self.measurement.since.hits)

    @property
    def does_not_help(self) -> bool:
        return "not-helped" in (self.lesson.verdict, self.suggestion)


@dataclass
class Overview:
    lessons: list[LessonStatus] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    strays: list[Placed] = field(default_factory=list)  # rules whose lesson file is gone
    problems: list[str] = field(default_factory=list)  # with the reports, or the consent to guards
    tokens: dict[Path, int] = field(default_factory=dict)  # of each file's block, roughly
    unmeasured: str = ""  # why no lesson has figures


def overview(place: Workspace, read_sessions: ReadSessions, *, is_global: bool = False) -> Overview:
    """The project's and the user's own lessons, or with `is_global` only the latter."""
    place.journal.recover()
    found = Overview()
    for shelf in [place.home] if is_global else place.shelves:
        lessons, broken = shelf.read()
        found.lessons += (statuses := list(_statuses(shelf, lessons)))
        try:
            guards = Guards(shelf)
            for status in statuses:
                status.guard = guards.of(status.lesson)
        except ReflectError as error:
            found.problems.append(str(error))
        found.broken += broken
        found.tokens |= _block_tokens(shelf, place.tree)
        known = {lesson.id for lesson in lessons} | {file.path.stem for file in broken}
        found.strays += [line for line in placed_rules(shelf, place.tree) if line.id not in known]
    drafts, problems = shown_drafts(place, global_first=is_global)
    found.problems += problems
    found.drafts = waiting((d.draft for d in drafts if not (is_global and d.place)), place.tree)
    try:
        _measure(found.lessons, place, read_sessions)
    except ReflectError as refusal:
        found.unmeasured = str(refusal)
    return found


def saved_lessons(place: Workspace) -> list[LessonStatus]:
    """The project's and the user's own, without figures. Unlike `overview`, it never writes."""
    return [status for shelf in place.shelves for status in _statuses(shelf, shelf.read()[0])]


def _block_tokens(shelf: Shelf, tree: Path) -> dict[Path, int]:
    tokens = {}
    for path in dict(likely_targets(shelf, tree)):
        with suppress(ReflectError):
            if text := block_text(read_file(path)):
                tokens[path] = len(text) // _CHARACTERS_PER_TOKEN
    return tokens


def _statuses(shelf: Shelf, lessons: list[Lesson]) -> Iterator[LessonStatus]:
    placements, staleness = Placements(shelf), cache(Staleness)
    for lesson, path in zip(lessons, shelf.files(one.id for one in lessons), strict=True):
        status = LessonStatus(lesson, path, is_global=not shelf.tree)
        try:
            status.placement = placements.of(lesson)
            if lesson.applied and status.placement == "not-applied":
                is_read = not (shelf.tree and is_in_home(lesson.target))  # by a hook
                status.is_deleted = is_read and shelf.target(lesson).is_file()
        except ReflectError as error:
            status.problem = str(error)
        if lesson.guard_fault and not status.problem:
            status.problem = f"Its guard cannot be used: {lesson.guard_fault}."
        if root := shelf.root(lesson):
            status.stale = staleness(root).missing(lesson.rule)
        yield status


def _start(lesson: Lesson) -> datetime | None:
    """From when its sessions count."""
    return max(filter(None, (lesson.saved, lesson.applied)), default=None)


def _measure(statuses: list[LessonStatus], place: Workspace, read_sessions: ReadSessions) -> None:
    due = [
        (status, time.timestamp(), lesson.mistake, lesson.before)
        for status in statuses
        if (lesson := status.lesson).mistake and lesson.before and (time := _start(lesson))
    ]
    if not due:
        return
    only_here = not any(status.is_global or status.lesson.project for status, *_ in due)
    earliest = min(start for _, start, *_ in due)
    since = max(0, earliest - LOOK_BEHIND.total_seconds())
    sessions = read_sessions(str(place.project) if only_here else None, since)
    footprints = [seen for seen in sessions if seen.start > earliest]
    projects = {seen.project for seen in footprints}
    for status, start, mistake, before in due:
        own = {name for name in projects if only_here or _concerns(status, name, place)}
        later = [seen for seen in footprints if seen.project in own and seen.start > start]
        name = status.lesson.id + HOME_SUFFIX * status.is_global
        stopped = {seen.session for seen in later if ("command", stop_mark(name)) in seen.made}
        stopped |= status.guard.sessions if status.guard else set()
        status.measurement = measure(before, tally(mistake, later, stopped))


def _concerns(status: LessonStatus, project: str, place: Workspace) -> bool:
    """Whether a project's sessions count. Others, where it never went wrong, would flatter it."""
    if not status.is_global and place.is_project(project):
        return True
    lesson = status.lesson
    named = (lesson.project,) if lesson.project else lesson.seen_in
    if not named:
        return status.is_global
    folders = filter(None, map(existing_folder, named))
    return excerpts.place(project) in named or any(
        Workspace.at(f).is_project(project) for f in folders
    )
