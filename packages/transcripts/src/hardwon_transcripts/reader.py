"""Reads every agent's transcripts into sessions, counting each call and each token once."""

import math
import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from hardwon_transcripts.agents import load
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS
from hardwon_transcripts.attribution import Projects
from hardwon_transcripts.errors import TranscriptError
from hardwon_transcripts.events import Event
from hardwon_transcripts.files import File, Head, Skipped
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.trimming import FindSecrets

_Timed = TypeVar("_Timed", Event, Request)
_TIME = attrgetter("time")

Progress = Callable[[int, int], None]
"""Called with the bytes read so far, and the total."""


class _Format(Protocol):
    """An agent's `transcript` module."""

    def default_roots(self, environ: Mapping[str, str], home: Path) -> list[Path]: ...

    def find(self, root: Path, skipped: list[Skipped]) -> Iterator[File]: ...

    def survey(self, files: Sequence[File], since: float, skipped: list[Skipped]) -> list[Head]: ...

    def read(
        self,
        heads: Sequence[Head],
        skipped: list[Skipped],
        advance: Callable[[int], None],
        *,
        events: bool,
        find_secrets: FindSecrets | None,
    ) -> Iterator[Session]: ...


_FORMATS: dict[str, _Format] = {name: load(name, "transcript") for name in WITH_TRANSCRIPTS}


class Source(NamedTuple):
    """Where an agent keeps transcripts: Claude Code's `projects` folder, or Codex's home."""

    agent: str
    root: Path


def default_sources(environ: Mapping[str, str], home: Path) -> list[Source]:
    """Where each agent would write, given its environment variables. They need not exist."""
    return [
        Source(agent, root)
        for agent, module in _FORMATS.items()
        for root in module.default_roots(environ, home)
    ]


class Reading:
    """The sessions of some sources. Iterating reads them, a few at a time, so memory stays flat.

    `since` (inclusive) and `until` (exclusive) filter events and requests. `project` is any folder
    of the wanted project, and need not exist. With `events=False` only requests are read, which
    is quicker. Files of other projects, and files last changed before `since`, are not parsed.
    Nothing is ever written.

    With `find_secrets`, the outputs of a huge session are cut to what judgements rest on. It is
    needed so that no cut hides a secret, or splits one.

    `project_map` gives the project of folders that cannot be placed otherwise, or should not be.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        *,
        since: float | None = None,
        until: float | None = None,
        project: str | None = None,
        events: bool = True,
        progress: Progress | None = None,
        find_secrets: FindSecrets | None = None,
        project_map: Mapping[str, str] | None = None,
    ) -> None:
        for source in sources:
            if source.agent not in _FORMATS:
                known = " and ".join(_FORMATS)
                raise TranscriptError(
                    f"Transcripts of {source.agent!r} are not read, only {known}."
                )
        self.sources = tuple(sources)
        self.skipped: list[Skipped] = []
        """What could not be read. Complete once the sessions have been iterated."""
        self.files = 0
        """How many transcript files the sources hold, in any project and period."""
        self._since = -math.inf if since is None else since
        self._until = math.inf if until is None else until
        self._events = events
        self._progress = progress
        self._find_secrets = find_secrets

        found = {agent: self._survey(agent) for agent in _FORMATS}
        recorded = ((head.cwd, head.remote) for heads in found.values() for head in heads)
        self._projects = Projects(recorded, project, project_map)
        self.project = self._projects.wanted
        """The root of the wanted project."""
        self._heads = {agent: self._of_project(heads) for agent, heads in found.items()}
        self._unreadable = len(self.skipped)

    def __iter__(self) -> Iterator[Session]:
        del self.skipped[self._unreadable :]
        total = sum(head.file.size for heads in self._heads.values() for head in heads)
        done = 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            if self._progress:
                self._progress(done, total)

        for agent, heads in self._heads.items():
            for session in _FORMATS[agent].read(
                heads, self.skipped, advance, events=self._events, find_secrets=self._find_secrets
            ):
                session.project = self.project or self._projects.of(session.cwd)
                session.events = self._in_period(session.events)
                session.requests = self._in_period(session.requests)
                if session.events or session.requests:
                    yield session

    def _survey(self, agent: str) -> list[Head]:
        roots = {os.path.realpath(s.root): s.root for s in self.sources if s.agent == agent}
        module = _FORMATS[agent]
        files = [
            file
            for root in roots.values()
            if os.path.lexists(root)
            for file in module.find(root, self.skipped)
        ]
        self.files += len(files)
        return module.survey(files, self._since, self.skipped)

    def _of_project(self, heads: list[Head]) -> list[Head]:
        if not self.project:
            return heads
        # A subagent may work elsewhere, and still belongs where its session started.
        folders: dict[str, str] = {}
        for head in sorted(heads, key=attrgetter("subagent", "time")):
            folders.setdefault(head.session, head.cwd)
        return [head for head in heads if self._projects.of(folders[head.session]) == self.project]

    def _in_period(self, items: list[_Timed]) -> list[_Timed]:
        items.sort(key=_TIME)
        first, end = (bisect_left(items, time, key=_TIME) for time in (self._since, self._until))
        return items[first:end]


def read_sessions(project: str | Path | None = None, *, since: float | None = None) -> Reading:
    """This user's sessions, from the agents' usual folders. `project` is any folder in it."""
    folder = None if project is None else os.path.abspath(os.path.expanduser(project))
    return Reading(default_sources(os.environ, Path.home()), project=folder, since=since)
