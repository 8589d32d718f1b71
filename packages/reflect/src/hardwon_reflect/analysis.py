"""The look-back: ranks sessions by struggle, and drafts lessons from what recurs."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from hardwon_reflect import excerpts
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect.drafts import Drafter, Settled
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.records import Draft, Record
from hardwon_reflect.signals import Signals, signals_of
from hardwon_reflect.timeline import Step, timeline
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.usage import Usage

_ID_CHARS = 200


class Ranked(Record):
    """A session and its score. All text in it is redacted."""

    session: str
    agent: str
    project: str
    start: float
    end: float
    prompt: str
    score: int
    reasons: tuple[str, ...]
    signals: Signals
    cost: float | None  # US dollars at list prices; None if its models have no price
    trajectory: str | None = None  # the file's name, once it is written


class Analysis(NamedTuple):
    sessions: int  # how many were read
    struggled: int  # how many of them scored
    unknown: int  # calls whose outcome the transcripts do not record
    ranked: list[Ranked]
    timelines: list[list[Step]]  # one for each of `ranked`
    drafts: list[Draft]


def analyze(
    sessions: Iterable[Session], *, top: int = 5, settled: Settled | None = None
) -> Analysis:
    """Go through the sessions once. Only the `top` ones are held in memory. Writes nothing.

    Blocks and Stop loops that a `settled` draft covers are left out, so that they hide no new ones.
    """
    drafter = Drafter()
    best: list[tuple[int, int, float, int, Session, Signals]] = []
    read = struggled = unknown = 0
    for session in sessions:
        digest = Digest(session)
        session = digest.session
        signals = signals_of(digest)
        drafter.add(digest)
        read += 1
        unknown += signals.unknown
        if score := signals.score:
            struggled += 1
            heapq.heappush(best, (score, signals.tokens, session.start, read, session, signals))
            if len(best) > top:
                heapq.heappop(best)
    chosen = [(session, signals) for *_, session, signals in sorted(best, reverse=True)]
    ranked = [describe(session, signals) for session, signals in chosen]
    timelines = [timeline(session) for session, _ in chosen]
    return Analysis(read, struggled, unknown, ranked, timelines, drafter.drafts(settled))


def describe(session: Session, signals: Signals) -> Ranked:
    """One session as the ranking shows it, whether or not it scored."""
    return Ranked(
        session=excerpts.one_line(session.id, _ID_CHARS),
        agent=session.agent,
        project=excerpts.place(session.project),
        start=session.start,
        end=session.end,
        prompt=excerpts.one_line(mask_secrets(session).first_prompt),
        score=signals.score,
        reasons=tuple(reason.text for reason in signals.reasons),
        signals=signals,
        cost=Usage.of(session.requests).cost,
    )
