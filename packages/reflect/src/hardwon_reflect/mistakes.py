"""Recognises a lesson's mistake in other sessions, to count how often it is still made."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.edits import is_edit
from hardwon_reflect._drafting.masking import masked, with_stand_ins
from hardwon_reflect._drafting.sightings import Sighting, mark
from hardwon_reflect._fixes.invocations import unversioned
from hardwon_reflect._kinds import kinds
from hardwon_reflect.records import DraftKind, Mistake, Tally
from hardwon_transcripts.sessions import Session

# These stand in for a program, as any program can be given such a path.
_AWKWARD_PATHS = {"a path with parentheses": "/(", "a path with square brackets": "/["}


class Footprint(NamedTuple):
    """The little that has to be kept of a session to tally any mistake."""

    session: str
    agent: str
    project: str
    start: float
    used: frozenset[str]  # programs and tools; "edit" if it edited
    made: frozenset[tuple[DraftKind, str]]  # each mistake's kind and key


def footprint(session: Session) -> Footprint:
    digest = Digest(session)
    return footprint_of(digest, sightings_in(digest))


def sightings_in(digest: Digest) -> dict[DraftKind, list[Sighting[Any]]]:
    return {name: list(map(_masked, kind.find(digest))) for name, kind in kinds().items()}


def _masked(sighting: Sighting[Any]) -> Sighting[Any]:
    name, detail = with_stand_ins(sighting[:2])
    return Sighting(name, detail, *sighting[2:])


def footprint_of(digest: Digest, found: Mapping[DraftKind, list[Sighting[Any]]]) -> Footprint:
    session = digest.session
    used = {call.tool for call in digest.calls if not call.command}
    used.update(*[call.programs for call in digest.commands])
    if (names := " ".join(used)) != masked(names):
        used = set(map(masked, used))
    used |= set(map(unversioned, used))  # to run python3 is to have had the chance to run python
    commands = "\n".join([call.command for call in digest.commands])
    used |= {name for name, sign in _AWKWARD_PATHS.items() if sign in commands}
    used |= {"edit"} if any(map(is_edit, digest.calls)) else set()
    made: set[tuple[DraftKind, str]] = {("command", stop_mark(name)) for name in digest.stopped_by}
    for name, kind in kinds().items():
        made.update((name, key) for key in kind.recognise(digest))
        made.update((name, mark(name, seen)) for seen in {s.name for s in found[name]})
    return Footprint(
        session.id, session.agent, session.project, session.start, frozenset(used), frozenset(made)
    )


def stop_mark(lesson: str) -> str:
    """In a footprint, it says that this lesson's guard stopped a call."""
    return f"stopped:{lesson}"


def tally(mistake: Mistake, footprints: Iterable[Footprint], stopped: Container[str] = ()) -> Tally:
    """Of the sessions that had the chance to make the mistake, how many made it.

    In the `stopped` sessions a guard got there first. They count, as the agent did try.
    """
    marks = {(mistake.kind, key) for key in mistake.keys or ("",)}
    hits = chances = 0
    for seen in footprints:
        hit = not marks.isdisjoint(seen.made) or seen.session in stopped
        # Without a program to go by, any session that did some work had the chance.
        chance = not seen.used.isdisjoint(mistake.programs) if mistake.programs else bool(seen.used)
        hits += hit
        chances += hit or chance
    return Tally(hits=hits, chances=chances)
