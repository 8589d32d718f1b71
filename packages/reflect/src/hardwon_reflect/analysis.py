"""The look-back: ranks sessions by struggle, and drafts lessons from what recurs."""

import heapq
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from hardwon_reflect import excerpts
from hardwon_reflect.drafts import Drafter, Settled
from hardwon_reflect.facts import Facts, facts_of
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.phrases import dollars
from hardwon_reflect.records import Draft, Record
from hardwon_reflect.signals import Signals, measure
from hardwon_reflect.timeline import Step, timeline
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.usage import Usage

_ID_CHARS = 200
_Handle = TypeVar("_Handle")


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
    cost_is_partial: bool = False  # it is known to leave something out

    @property
    def cost_text(self) -> str:
        return dollars(self.cost, partial=self.cost_is_partial)


class Trajectory(NamedTuple):
    session: Ranked
    steps: list[Step]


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
    pairs = ((facts_of(masked), masked) for masked in map(mask_secrets, sessions))
    return analyze_facts(pairs, lambda best: map(trajectory_of, best), top=top, settled=settled)


def analyze_facts(
    sessions: Iterable[tuple[Facts, _Handle]],
    trajectories: Callable[[list[_Handle]], Iterable[Trajectory]],
    *,
    top: int,
    settled: Settled | None,
) -> Analysis:
    """Each session comes with whatever `trajectories` needs to find it again, if it ranks."""
    drafter = Drafter()
    best: list[tuple[int, int, float, int, _Handle]] = []
    read = struggled = unknown = 0
    for facts, handle in sessions:
        drafter.add(facts)
        read += 1
        unknown += facts.unknown
        if facts.score:
            struggled += 1
            heapq.heappush(best, (facts.score, facts.tokens, facts.footprint.start, read, handle))
            if len(best) > top:
                heapq.heappop(best)
    chosen = list(trajectories([handle for *_, handle in sorted(best, reverse=True)]))
    ranked, timelines = [one.session for one in chosen], [one.steps for one in chosen]
    return Analysis(read, struggled, unknown, ranked, timelines, drafter.drafts(settled))


def trajectory_of(session: Session) -> Trajectory:
    session = mask_secrets(session)
    return Trajectory(describe(session, measure(session)), timeline(session))


def describe(session: Session, signals: Signals) -> Ranked:
    """One session as the ranking shows it, whether or not it scored."""
    usage = Usage.of(session.requests)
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
        cost=usage.cost,
        cost_is_partial=usage.is_partial,
    )
