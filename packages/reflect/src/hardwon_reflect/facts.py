"""All that the analysis needs of one session, as plain data that a cache can keep."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.history import Trail, trail_of
from hardwon_reflect._drafting.sightings import Sighting
from hardwon_reflect._kinds import kinds
from hardwon_reflect.mistakes import Footprint, footprint_of, sightings_in
from hardwon_reflect.records import DraftKind
from hardwon_reflect.signals import signals_of
from hardwon_transcripts.sessions import Session

_PLAIN = -1  # the class of a detail that is no named tuple


class Facts(NamedTuple):
    """It holds no secret that the redactor can find, and no output but for lines of errors."""

    footprint: Footprint
    cwd: str
    score: int
    tokens: int
    unknown: int  # calls whose outcome is not recorded
    trail: Trail
    packed: list[tuple[DraftKind, int, Sighting[Any]]]  # with the number of its detail's class

    def sightings(self) -> Iterator[tuple[DraftKind, Sighting[Any]]]:
        for kind, number, sighting in self.packed:
            if number != _PLAIN:
                detail: object = msgspec.convert(sighting.detail, kinds()[kind].details[number])
                sighting = Sighting(sighting.name, detail, *sighting[2:])
            yield kind, sighting


def facts_of(session: Session) -> Facts:
    digest = Digest(session)
    signals, found = signals_of(digest), sightings_in(digest)
    sighted = {sighting.call for sighting in found["command"]}
    failed = [call for call in digest.commands if call.id in sighted]
    errors = [failure.signature for failure in digest.failures]
    return Facts(
        footprint_of(digest, found),
        session.cwd,
        *(signals.score, signals.tokens, signals.unknown),
        trail_of(session, digest.worked, failed, errors),
        [(kind, _class_of(one.detail, kind), one) for kind in found for one in found[kind]],
    )


def _class_of(detail: object, kind: DraftKind) -> int:
    return kinds()[kind].details.index(type(detail)) if isinstance(detail, tuple) else _PLAIN
