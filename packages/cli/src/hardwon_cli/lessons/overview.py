"""The saved lessons with their figures, and the drafts that wait."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from hardwon_cli.errors import Refusal
from hardwon_cli.lessons.drafts import shown_drafts, waiting
from hardwon_cli.lessons.places import Place
from hardwon_cli.lookback.reading import Scope, notes, read, why_empty
from hardwon_reflect import excerpts
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.lessons import Broken, Lesson
from hardwon_reflect.mistakes import footprint, tally
from hardwon_reflect.placements import Placed, Placement, Placements, placed_rules
from hardwon_reflect.records import Draft
from hardwon_reflect.shelves import Shelf, existing_folder
from hardwon_reflect.verdicts import Measurement, measure
from hardwon_transcripts.reader import Progress
from hardwon_transcripts.sessions import Session

# A session that began before its lesson never saw the rule. Reading from this much earlier shows
# where such a session really starts.
LOOK_BEHIND = timedelta(days=30)

ReadSessions = Callable[[str | None, float], Iterable[Session]]
"""Gives one project's sessions, or all, since a time. Raises Refusal if it may not read them."""


@dataclass
class TranscriptReader:
    """Reads sessions from the user's transcripts, and notes what may be missing from them."""

    scope: Scope = field(default_factory=Scope)
    progress: Progress | None = None
    notes: list[str] = field(default_factory=list)

    def __call__(self, project: str | None, since: float) -> Iterator[Session]:
        reading = read(replace(self.scope, project=project, since=since), self.progress)
        yield from reading
        self.notes = (
            notes(reading, self.scope) if reading.files else [why_empty(reading, self.scope)]
        )


@dataclass
class Standing:
    """A saved lesson, and how it is doing."""

    lesson: Lesson
    path: Path
    is_global: bool
    placement: Placement = "not-applied"
    problem: str = ""  # why its target cannot be used
    measurement: Measurement | None = None

    @property
    def suggestion(self) -> str | None:
        """What the figures say. The user's own verdict comes first."""
        if not self.measurement or self.lesson.verdict != "unknown":
            return None
        # A rule that is not in place has had no chance: a hook gives it only after the mistake.
        untried = self.placement == "not-applied" and self.measurement.suggestion == "not-helped"
        return "too-early" if untried else self.measurement.suggestion

    @property
    def does_not_help(self) -> bool:
        return "not-helped" in (self.lesson.verdict, self.suggestion)


@dataclass
class Overview:
    lessons: list[Standing] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    strays: list[Placed] = field(default_factory=list)  # rules whose lesson file is gone
    problems: list[str] = field(default_factory=list)  # with the reports that hold the drafts
    unmeasured: str = ""  # why no lesson has figures


def overview(place: Place, read_sessions: ReadSessions, *, is_global: bool = False) -> Overview:
    """The project's and the user's own lessons, or with `is_global` only the latter."""
    place.journal.recover()
    found = Overview()
    for shelf in [place.home] if is_global else place.shelves:
        lessons, broken = shelf.read()
        found.lessons += _standings(shelf, lessons)
        found.broken += broken
        known = {lesson.id for lesson in lessons} | {file.path.stem for file in broken}
        found.strays += [line for line in placed_rules(shelf, place.tree) if line.id not in known]
    drafts, found.problems = shown_drafts(place, global_first=is_global)
    found.drafts = waiting((d.draft for d in drafts if not (is_global and d.place)), place.tree)
    try:
        _measure(found.lessons, place, read_sessions)
    except Refusal as refusal:
        found.unmeasured = str(refusal)
    return found


def _standings(shelf: Shelf, lessons: list[Lesson]) -> Iterator[Standing]:
    placements = Placements(shelf)
    for lesson, path in zip(lessons, shelf.files(one.id for one in lessons), strict=True):
        standing = Standing(lesson, path, is_global=not shelf.tree)
        try:
            standing.placement = placements.of(lesson)
        except ReflectError as error:
            standing.problem = str(error)
        yield standing


def _start(lesson: Lesson) -> datetime | None:
    """From when its sessions count."""
    return max(filter(None, (lesson.saved, lesson.applied)), default=None)


def _measure(standings: list[Standing], place: Place, read_sessions: ReadSessions) -> None:
    due = [
        (standing, time.timestamp(), lesson.mistake, lesson.before)
        for standing in standings
        if (lesson := standing.lesson).mistake and lesson.before and (time := _start(lesson))
    ]
    if not due:
        return
    only_here = not any(standing.is_global or standing.lesson.project for standing, *_ in due)
    earliest = min(start for _, start, *_ in due)
    since = max(0, earliest - LOOK_BEHIND.total_seconds())
    sessions = read_sessions(str(place.project) if only_here else None, since)
    footprints = [footprint(session) for session in sessions if session.start > earliest]
    projects = {seen.project for seen in footprints}
    for standing, start, mistake, before in due:
        own = {name for name in projects if only_here or _concerns(standing, name, place)}
        later = [seen for seen in footprints if seen.project in own and seen.start > start]
        standing.measurement = measure(before, tally(mistake, later))


def _concerns(standing: Standing, project: str, place: Place) -> bool:
    """Whether a project's sessions count. Others, where it never went wrong, would flatter it."""
    if not standing.is_global and place.is_project(project):
        return True
    lesson = standing.lesson
    named = (lesson.project,) if lesson.project else lesson.seen_in
    if not named:
        return standing.is_global
    folders = filter(None, map(existing_folder, named))
    return excerpts.place(project) in named or any(Place.at(f).is_project(project) for f in folders)
