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
from hardwon_transcripts.files import File, Head, PeekAll, Skipped, peek_each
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

    def survey(
        self, files: Sequence[File], since: float, skipped: list[Skipped], peek_all: PeekAll
    ) -> list[Head]: ...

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


class Period(NamedTuple):
    since: float = -math.inf
    until: float = math.inf  # the first moment that is not in it

    def cut(self, session: Session) -> bool:
        """Put a session in order, and take out what is not in the period. Is anything left?"""
        session.events = self._within(session.events)
        session.requests = self._within(session.requests)
        return bool(session.events or session.requests)

    def _within(self, items: list[_Timed]) -> list[_Timed]:
        items.sort(key=_TIME)
        first, end = (bisect_left(items, time, key=_TIME) for time in self)
        return items[first:end]


class SessionReader(NamedTuple):
    """All that it takes to read some of the files, in any process."""

    projects: Projects
    find_secrets: FindSecrets | None

    def read(
        self,
        agent: str,
        heads: Sequence[Head],
        skipped: list[Skipped],
        advance: Callable[[int], None] = lambda size: None,
        *,
        events: bool,
    ) -> Iterator[Session]:
        read = _FORMATS[agent].read
        for session in read(heads, skipped, advance, events=events, find_secrets=self.find_secrets):
            session.project = self.project_of(session.cwd)
            yield session

    def project_of(self, cwd: str) -> str:
        return self.projects.wanted or self.projects.of(cwd)

    def has_stray_copies(self, agent: str) -> bool:
        """Whether files of different families may hold the same request."""
        return getattr(_FORMATS[agent], "HAS_STRAY_COPIES", False)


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
        peek_all: PeekAll = peek_each,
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
        self.found: list[File] = []
        """Those files, and the parts of them that are sessions of a database."""
        self.period = Period(
            -math.inf if since is None else since, math.inf if until is None else until
        )
        self._events = events
        self._progress = progress

        found = {agent: self._survey(agent, peek_all) for agent in _FORMATS}
        recorded = {(head.cwd, head.remote) for heads in found.values() for head in heads}
        self.reader = SessionReader(Projects(recorded, project, project_map), find_secrets)
        self.project = self.reader.projects.wanted
        """The root of the wanted project."""
        self.heads = {agent: self._of_project(heads) for agent, heads in found.items()}
        self.unreadable = tuple(self.skipped)

    def __iter__(self) -> Iterator[Session]:
        self.skipped[:] = self.unreadable
        total = sum(head.file.size for heads in self.heads.values() for head in heads)
        done = 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            if self._progress:
                self._progress(done, total)

        for agent, heads in self.heads.items():
            sessions = self.reader.read(agent, heads, self.skipped, advance, events=self._events)
            yield from filter(self.period.cut, sessions)

    def _survey(self, agent: str, peek_all: PeekAll) -> list[Head]:
        roots = {os.path.realpath(s.root): s.root for s in self.sources if s.agent == agent}
        module = _FORMATS[agent]
        files = [
            file
            for root in roots.values()
            if os.path.lexists(root)
            for file in module.find(root, self.skipped)
        ]
        self.files += len(files)
        heads = module.survey(files, self.period.since, self.skipped, peek_all)
        self.found += [*files, *(head.file for head in heads if not head.file.identity)]
        return heads

    def _of_project(self, heads: list[Head]) -> list[Head]:
        if not self.project:
            return heads
        # A subagent may work elsewhere, and still belongs where its session started.
        folders: dict[str, str] = {}
        for head in sorted(heads, key=attrgetter("subagent", "time")):
            folders.setdefault(head.session, head.cwd)
        place = self.reader.projects.of
        return [head for head in heads if place(folders[head.session]) == self.project]


def read_sessions(project: str | Path | None = None, *, since: float | None = None) -> Reading:
    """This user's sessions, from the agents' usual folders. `project` is any folder in it."""
    folder = None if project is None else os.path.abspath(os.path.expanduser(project))
    return Reading(default_sources(os.environ, Path.home()), project=folder, since=since)
