"""What worked in a project, against which every rule is tested before it is proposed."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hardwon_reflect._fixes.invocations import Invocation, invocations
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
    cwd: str
    place: Session  # without its events
    call: str

    @property
    def key(self) -> tuple[str, str]:
        return self.place.id, self.call


class ProjectHistory:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.errors: Counter[str] = Counter()
        """How often each error signature was seen."""
        self._commands: list[_Run] = []
        self._failed: dict[tuple[str, str], _Run] = {}
        self._paths: dict[tuple[str, str], tuple[Session, float]] = {}

    def add(self, session: Session, worked: Sequence[ToolCall], failed: Sequence[ToolCall]) -> None:
        place = Session(session.id, session.agent, session.project, session.cwd)  # no events
        self._commands += [
            _Run(call.time, call.command[:_COMMAND_CHARS], _start(call), place, call.id)
            for call in worked
            if call.command
        ]
        for call in failed:
            run = _Run(call.time, call.command[:_FAILED_CHARS], call.cwd, place, call.id)
            self._failed[run.key] = run
        for call in worked:
            for path in call.certain_paths:
                key = path, "" if path[:1] == "/" else call.cwd
                if call.time >= self._paths.get(key, (place, 0))[1]:
                    self._paths[key] = place, call.time

    def absorb(self, other: "ProjectHistory") -> None:
        self._commands += other._commands

    def passes(self, trigger: CommandUse) -> Iterator[tuple[float, Invocation]]:
        """When such a command worked, the latest first. Of very many, only the latest."""
        found = self._commands
        for word in trigger.words:
            found = [record for record in found if word in record[1]]
        program = re.compile(rf"(?<![\w.-]){re.escape(trigger.words[0])}(?![\w/-])")
        found = sorted((r for r in found if program.search(r[1])), key=lambda record: -record[0])
        for time, command, cwd, place, _ in islice(found, _MOST_PARSED):
            steps = invocations(ToolCall(time, "", "", "other", command, cwd=cwd), place)
            yield from islice(((time, s) for s in steps if trigger.matches(s) and not s.muted), 1)

    def refutes(self, ban: CommandUse, failures: Sequence[float]) -> bool:
        """Whether what failed at these times usually works, or has come to work since."""
        last = max(failures, default=0)
        return any(
            number >= len(failures) or (number >= _WORKS_NOW and time > last)
            for number, (time, _) in enumerate(self.passes(ban), 1)
        )

    def stopped(self, trigger: Trigger, calls: Set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Of these failed calls, each a session's id and its own, those that `trigger` matches."""
        runs = filter(None, map(self._failed.get, calls))
        return (run.key for run in runs if self._matches(trigger, run))

    def wrongly_stopped(
        self, trigger: Trigger, failed: Set[tuple[str, str]]
    ) -> Iterator[tuple[str, str]]:
        """The calls that worked and that `trigger` matches. Some of `failed` only seemed to."""
        runs = (run for run in self._commands if trigger.may_match(run.command))
        return (run.key for run in runs if self._matches(trigger, run) and run.key not in failed)

    def _matches(self, trigger: Trigger, run: _Run) -> bool:
        folder = relative_path(run.cwd or run.place.cwd, run.place)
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
        for (typed, cwd), (place, time) in self._paths.items():
            path = relative_path(typed, place, cwd)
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
