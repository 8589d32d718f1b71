"""Switches a lesson's guard on and off for this user, and says how it has fared."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hardwon_reflect.changes import Change
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.guards import CONSENT_FILE, HOME_SUFFIX
from hardwon_reflect.guards.consent import Agreement, consent_file, read_consent
from hardwon_reflect.guards.stops import Stop, all_stops
from hardwon_reflect.guards.triggers import MAX_TRIGGERS, Trigger, described
from hardwon_reflect.lessons import Lesson, fault_in
from hardwon_reflect.phrases import count
from hardwon_reflect.shelves import Shelf
from hardwon_reflect.workspace.folders import private_folder
from hardwon_transcripts.shell import parse

_OVERRULED_TIMES = 3  # and in a third of its stops: then a guard costs more than it spares

GuardState = Literal["on", "off", "changed"]
"""`changed`: it was switched on for another rule or trigger than the lesson has now, so is off."""


@dataclass(frozen=True)
class GuardStatus:
    state: GuardState
    description: str  # of what it stops
    stops: int
    corrected: int  # the agent then did it right
    overruled: int  # the agent sent the same command again, and it worked
    sessions: frozenset[str]  # in which it stopped a call
    fingerprint: str

    @property
    def is_often_overruled(self) -> bool:
        return self.overruled >= max(_OVERRULED_TIMES, self.stops / _OVERRULED_TIMES)

    @property
    def summary(self) -> str:
        states = {
            "on": "The guard is on: it stops {}.",
            "off": "The guard is off. It would stop {}.",
            "changed": "The guard is off, as the lesson has changed since you switched it on. "
            "It would now stop {}.",
        }
        figures = (
            f" It has stopped {count(self.stops, 'call')}: {self.corrected} then done right, "
            f"and {self.overruled} sent again with success."
        )
        return states[self.state].format(self.description) + (figures if self.stops else "")


class Guards:
    """Those of one shelf."""

    def __init__(self, shelf: Shelf) -> None:
        self._consent = read_consent(str(_folder(shelf)))
        self._suffix = "" if shelf.project else HOME_SUFFIX
        self._stops: dict[str, list[Stop]] = defaultdict(list)
        folders = [_folder(shelf)] if shelf.project else _folder(shelf).glob("projects/*")
        for stop in (stop for folder in folders for stop in all_stops(str(folder))):
            for lesson in stop.lessons:
                self._stops[lesson].append(stop)

    def of(self, lesson: Lesson) -> GuardStatus | None:
        if not lesson.guard:
            return None
        given, stops = self._consent.get(lesson.id), self._stops[lesson.id + self._suffix]
        outcomes = Counter(stop.outcome for stop in stops)
        return GuardStatus(
            "off" if not given else "on" if given == (lesson.rule, lesson.guard) else "changed",
            described(lesson.guard),
            len(stops),
            outcomes["corrected"],
            outcomes["overruled"],
            frozenset(stop.session for stop in stops),
            fingerprint(lesson),
        )


def fingerprint(lesson: Lesson) -> str:
    """Of what a user consents to, so that a page can tell when it showed something else."""
    return hashlib.sha256(ascii((lesson.rule, lesson.guard)).encode()).hexdigest()


def is_on(shelf: Shelf, lesson: Lesson) -> bool:
    return read_consent(str(_folder(shelf))).get(lesson.id) == (lesson.rule, lesson.guard)


def switch_on(shelf: Shelf, lesson: Lesson) -> Change:
    if lesson.guard_fault:
        raise ReflectError(f"Cannot use the guard of {lesson.id}: {lesson.guard_fault}.")
    if not lesson.guard:
        raise ReflectError(
            f"Lesson {lesson.id} has no guard, as no trigger tells its mistake from the call alone."
            ' Name the command to stop, as in --guard-on "npm install".'
        )
    if not lesson.rule:
        raise ReflectError("A guard needs a rule to give as its reason. Give one with --rule.")
    given = read_consent(str(_folder(shelf)))
    return _change(shelf, given | {lesson.id: Agreement(lesson.rule, lesson.guard)})


def switch_off(shelf: Shelf, lesson_id: str) -> Change:
    given = read_consent(str(_folder(shelf)))
    return _change(shelf, {name: one for name, one in given.items() if name != lesson_id})


def typed_triggers(commands: Iterable[str]) -> tuple[Trigger, ...]:
    """From what the user gave to `--guard-on`."""
    triggers = []
    for command in dict.fromkeys(commands):
        if fault := fault_in(command):
            raise ReflectError(f"The command to guard {fault}, so nothing was written.")
        words = [word for step in parse(command) for word in step.argv]
        is_one_step = len(words) == len(command.split()) and set(command).isdisjoint("*$`|;&<>")
        if not (words and all(words) and is_one_step):
            raise ReflectError(
                f'Cannot guard "{command}". Give one program with any subcommands and options, '
                'as in "npm install", and no wildcards, pipes or variables.'
            )
        triggers.append(Trigger(" ".join(words)))
    if len(triggers) > MAX_TRIGGERS:
        raise ReflectError(f"A guard can have at most {MAX_TRIGGERS} commands.")
    return tuple(triggers)


def _change(shelf: Shelf, guards: dict[str, Agreement]) -> Change:
    return Change.of(_folder(shelf) / CONSENT_FILE, consent_file(guards), mode=0o600)


def _folder(shelf: Shelf) -> Path:
    return private_folder(shelf.project) if shelf.project else shelf.folder.parent
