"""Which of the user's transcripts a command reads."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon_cli.errors import Refusal
from hardwon_cli.lookback.cache import open_cache
from hardwon_cli.settings import load_settings
from hardwon_redact import find
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.excerpts import place
from hardwon_reflect.phrases import listing
from hardwon_transcripts.agents.registry import AGENTS
from hardwon_transcripts.gathering import Gathering
from hardwon_transcripts.reader import Progress, Reading, Source, default_sources

if TYPE_CHECKING:
    from hardwon_reflect.mistakes import Footprint

_DAY = 86_400
_SETTING_SECONDS = 0.25


@dataclass(frozen=True)
class Scope:
    """Whatever is left as None does not narrow the reading."""

    project: str | None = None
    since: float | None = None
    until: float | None = None
    agent: str | None = None
    named: tuple[Source, ...] = ()  # in place of the usual ones of these agents
    may_cache: bool = True  # otherwise the cache is only read

    @property
    def sources(self) -> list[Source]:
        moved = {source.agent for source in self.named}
        usual = [s for s in default_sources(os.environ, Path.home()) if s.agent not in moved]
        sources = {*usual, *self.named}
        return sorted(source for source in sources if self.agent in (None, source.agent))


def read(scope: Scope, progress: Progress | None = None) -> Reading:
    """The sessions in `scope`, read as they are iterated. Refuses if the user has said not to."""
    return Reading(scope.sources, **_options(scope, progress))


def gathering(scope: Scope, progress: Progress | None = None) -> Gathering:
    """The same for what is made of them, which the cache may have already."""
    options = _options(scope, progress)
    return Gathering(scope.sources, open_cache(write=scope.may_cache), **options)


def _options(scope: Scope, progress: Progress | None) -> dict[str, Any]:
    require_reading()
    checked = time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal checked
        if time.monotonic() > checked + _SETTING_SECONDS:  # the user may switch it off meanwhile
            require_reading()
            checked = time.monotonic()
        if progress:
            progress(done, total)

    return {
        "since": scope.since,
        "until": scope.until,
        "project": scope.project and _folder(scope.project),
        "progress": advance,
        "find_secrets": _secret_spans,
        "project_map": load_settings().projects,
    }


def require_reading() -> None:
    if not load_settings().read_transcripts:
        raise Refusal(
            "Reading conversation transcripts is switched off. "
            "To allow it: hardwon config read_transcripts true"
        )


def _secret_spans(text: str) -> list[tuple[int, int]]:
    return [(found.start, found.end) for found in find(text) if found.is_secret]


def why_empty(reading: Reading, scope: Scope) -> str:
    """What to tell a user for whom no session was found."""
    places = listing([place(str(source.root)) for source in reading.sources])
    if not reading.files:
        return (
            f"No transcripts were found. Looked in {places}. "
            "If yours are elsewhere, name the place with --source AGENT=PATH."
        )
    whose = f" of {place(reading.project)}" if reading.project else ""
    when = "" if scope.since is None and scope.until is None else " in this period"
    return f"No sessions{whose}{when} were found. Looked in {places}."


def notes(reading: Reading, scope: Scope) -> list[str]:
    """What may make the figures incomplete. Call it once the sessions have been read."""
    found = [f"Skipped in {place(file)}: {reason}." for file, reason in reading.skipped]
    found += [
        f"{place(str(folder))} does not exist."
        for _, folder in scope.named
        if reading.files and not folder.exists()
    ]
    for name in dict.fromkeys(source.agent for source in reading.sources if source.root.is_dir()):
        days, setting = AGENTS[name].retention or (None, "")
        if days and scope.since is not None and scope.since < time.time() - (days + 1) * _DAY:
            found.append(
                f"{AGENTS[name].title} deletes transcripts after {days} days, so older sessions "
                f"may be missing. To keep them, raise {setting} in its settings."
            )
    return found


def _folder(project: str) -> str:
    """A project's path as the user gave it, which may be of another machine or system."""
    if re.match(r"[A-Za-z]:[\\/]|~?[\\/]|~$", project):
        return project
    return os.path.abspath(os.path.expanduser(project))


@dataclass
class TranscriptReader:
    """Reads the footprints of the user's sessions, and notes what may be missing from them."""

    scope: Scope = field(default_factory=Scope)
    progress: Progress | None = None
    notes: list[str] = field(default_factory=list)

    def __call__(self, project: str | None, since: float) -> Iterator["Footprint"]:
        from hardwon_cli.lookback.products import FACTS

        try:
            found = gathering(replace(self.scope, project=project, since=since), self.progress)
            yield from (facts.footprint for _, facts in found.gather(FACTS))
        except Refusal as refusal:
            raise ReflectError(str(refusal)) from None
        reading = found.reading
        self.notes = (
            notes(reading, self.scope) if reading.files else [why_empty(reading, self.scope)]
        )
