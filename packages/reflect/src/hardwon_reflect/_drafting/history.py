"""What worked in a project, against which every rule is tested before it is proposed."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hardwon_reflect._drafting.masking import masked
from hardwon_reflect._fixes.invocations import Invocation, invocations
from hardwon_reflect.guards.shapes import SHAPES
from hardwon_reflect.guards.triggers import Trigger
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.sessions import Session

_COMMAND_CHARS = 600  # the rest of a longer one is nearly always a heredoc
_FAILED_CHARS = 4000  # few fail, and the mistake may be anywhere in them
_MOST_PARSED = 100  # commands for one question, the latest first
_WORKS_NOW = 3  # passes after the last failure, which show that the cause is gone


class CommandUse(NamedTuple):
    """Some uses of a program, as in `CommandUse(("cargo", "test", "--lib"))`."""

    words: tuple[str, ...]  # the program, then any subcommands and options
    without: tuple[str, ...] = ()  # only if it has none of these options or variables
    outside: str = ""  # only if it runs in any folder but this one
    bare: bool = False  # only if no runner or path stands before the program

    def matches(self, step: Invocation) -> bool:
        program, *rest = self.words
        if program != step.argv[0] and (self.bare or program not in (step.name, step.program)):
            return False
        given = {*step.argv, *(word.partition("=")[0] for word in (*step.argv, *step.env))}
        elsewhere = not self.outside or step.folder not in (self.outside, None)
        return given.issuperset(rest) and given.isdisjoint(self.without) and elsewhere


class _Run(NamedTuple):
    time: float
    command: str
    cwd: str  # empty if it is where the session started
    call: str


class Trail(NamedTuple):
    """What one session adds to its project's history."""

    worked: list[_Run]
    failed: list[_Run]
    opened: dict[str, float]  # each path from the project's root, and when it was last used
    errors: list[str]  # signatures


def trail_of(
    session: Session, worked: Sequence[ToolCall], failed: Sequence[ToolCall], errors: list[str]
) -> Trail:
    safe: dict[str, str] = {}  # a session repeats its folders, and many of its commands

    def run(call: ToolCall, cwd: str, size: int) -> _Run:
        command = call.command
        if len(command) > size:  # between words, as half a secret would not be recognised
            command = command[:size].rpartition(" ")[0]
        for text in (command, cwd := "" if cwd == session.cwd else cwd):
            if text not in safe:
                safe[text] = text and masked(text)
        return _Run(call.time, safe[command], safe[cwd], call.id)

    typed = {
        (path, "" if path[:1] == "/" else call.cwd): call.time
        for call in worked
        for path in call.certain_paths
    }
    opened: dict[str, float] = {}
    for (path, cwd), time in typed.items():
        if (inside := relative_path(path, session, cwd)) and time > opened.get(inside, 0):
            opened[inside] = time
    if (paths := "\n".join(opened)) != masked(paths):
        opened = {masked(path): time for path, time in opened.items()}
    return Trail(
        [run(call, _start(call), _COMMAND_CHARS) for call in worked if call.command],
        [run(call, call.cwd, _FAILED_CHARS) for call in failed],
        opened,
        errors,
    )


class ProjectHistory:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.errors: Counter[str] = Counter()
        """How often each error signature was seen."""
        self._worked: list[tuple[str, _Run, Session]] = []  # the command first, for quick searches
        self._failed: dict[tuple[str, str], tuple[_Run, Session]] = {}
        self._paths: list[dict[str, float]] = []

    def add(self, place: Session, trail: Trail) -> None:
        """`place` is the session without its events."""
        self._worked += [(run.command, run, place) for run in trail.worked]
        self._failed |= {(place.id, run.call): (run, place) for run in trail.failed}
        self._paths.append(trail.opened)
        if trail.errors:
            self.errors.update(trail.errors)

    def absorb(self, other: "ProjectHistory") -> None:
        self._worked += other._worked

    def passes(self, trigger: CommandUse) -> Iterator[tuple[float, Invocation]]:
        """When such a command worked, the latest first. Of very many, only the latest."""
        program = re.compile(rf"(?<![\w.-]){re.escape(trigger.words[0])}(?![\w/-])")
        latest = sorted(self._with(trigger.words), key=lambda record: -record[1].time)
        for command, run, place in islice(
            (r for r in latest if program.search(r[0])), _MOST_PARSED
        ):
            steps = invocations(ToolCall(run.time, "", "", "other", command, cwd=run.cwd), place)
            fitting = (step for step in steps if trigger.matches(step) and not step.muted)
            yield from ((run.time, step) for step in islice(fitting, 1))

    def _with(self, words: Sequence[str]) -> list[tuple[str, _Run, Session]]:
        found = self._worked
        for word in words:
            found = [record for record in found if word in record[0]]
        return found

    def refutes(self, ban: CommandUse, failures: Sequence[float]) -> bool:
        """Whether what failed at these times usually works, or has come to work since."""
        last = max(failures, default=0)
        return any(
            number >= len(failures) or (number >= _WORKS_NOW and time > last)
            for number, (time, _) in enumerate(self.passes(ban), 1)
        )

    def stopped(self, trigger: Trigger, calls: Set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Of these failed calls, each a session's id and its own, those that `trigger` matches."""
        known = (key for key in calls if key in self._failed)
        return (key for key in known if self._matches(trigger, *self._failed[key]))

    def wrongly_stopped(
        self, trigger: Trigger, failed: Set[tuple[str, str]]
    ) -> Iterator[tuple[str, str]]:
        """The calls that worked and that `trigger` matches. Some of `failed` only seemed to."""
        found = self._with(trigger.command.split()[:1])
        if trigger.shape:
            clue = re.compile(SHAPES[trigger.shape].clue).search
            found = [record for record in found if clue(record[0])]
        stopped = ((p.id, run.call) for _, run, p in found if self._matches(trigger, run, p))
        return (key for key in stopped if key not in failed)

    def _matches(self, trigger: Trigger, run: _Run, place: Session) -> bool:
        folder = relative_path(run.cwd or place.cwd, place)
        if trigger.shape == "path-from-root" and folder == ".":  # as most are: no need to parse
            return False
        return trigger.matches(run.command, folder, self.exists)

    def last_used(self, path: str) -> float:
        """When a session last opened `path`, or a file below it. 0 if none did."""
        return self._opened.get(path, 0)

    def only_one_like(self, path: str) -> list[str]:
        """The one file of the same name that sessions opened. Empty if there are several."""
        ending = f"/{path.rpartition('/')[2]}"
        alike = (other for other in self._opened if f"/{other}".endswith(ending) and other != path)
        files = list(filter(self.exists, alike))
        return files if len(files) == 1 else []

    @cached_property
    def _opened(self) -> dict[str, float]:
        """From the project's root. Few rules ask, and only once all sessions have been added."""
        opened: dict[str, float] = {}
        for path, time in (pair for paths in self._paths for pair in paths.items()):
            while path and opened.get(path, 0) < time:
                opened[path], path = time, path.rpartition("/")[0]
        return opened

    @property
    def is_here(self) -> bool:
        """Whether the project's files are on this machine."""
        return os.path.isabs(self.folder) and os.path.isdir(self.folder)

    def exists(self, path: str) -> bool:
        """By the disk if the project is on it, and else by what its sessions opened."""
        if self.is_here:
            return os.path.lexists(os.path.join(self.folder, path))
        return path == "." or self.last_used(path) > 0


def _start(worked: ToolCall) -> str:
    """A transcript may give the folder after a call. A `cd` that worked began one level up."""
    if not worked.command.startswith("cd "):
        return worked.cwd
    target = "".join(worked.command[:_COMMAND_CHARS].split()[1:2]).rstrip(";/")
    return worked.cwd.removesuffix(f"/{target}")
