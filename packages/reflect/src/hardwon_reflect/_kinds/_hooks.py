"""What the three kinds about the user's own hooks share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from string import punctuation
from typing import TypeVar

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import Evidence, private_names, without
from hardwon_reflect._drafting.groups import commonest
from hardwon_reflect._drafting.sightings import Name, Sighting, draft_id
from hardwon_reflect.records import DraftKind
from hardwon_transcripts.events import HookReport

_Detail = TypeVar("_Detail")
_HOOK_CHARS = 200
_GIST_WORDS = 8


def hook_name(report: HookReport) -> str:
    """It is "" for a Stop hook that is not named."""
    hook = excerpts.one_line(report.hook, _HOOK_CHARS)
    return "" if report.kind == "stop_loop" and hook == "Stop" else hook


def gist(message: str) -> str:
    """How a redacted message begins, without the paths and numbers that differ each time."""
    words = (word.strip(punctuation) for word in message.lower().split())
    return " ".join([word for word in words if word.isalpha()][:_GIST_WORDS])


def hook_sighting(digest: Digest, report: HookReport) -> Sighting[str]:
    """Its name is the hook, and its detail what the hook said."""
    session, said = digest.session, excerpts.one_line(report.text)
    names = private_names(f"{report.hook}\n{said}")
    example = Evidence(without(excerpts.one_line(report.hook), names), without(said, names))
    tokens = 0 if report.kind == "error" else digest.cost(report.time, report.time)
    where = session.agent, session.id, report.time
    return Sighting((hook_name(report),), said, *where, example, tokens=tokens)


def pooled(
    kind: DraftKind,
    found: Sequence[Sighting[_Detail]],
    names: Callable[[Sighting[_Detail]], Iterable[Name]],
    settled: Set[str],
) -> tuple[list[Name], list[Sighting[_Detail]]]:
    """The names and the sightings of one problem whose causes may differ. Empty if too few."""
    left, own, wider = [], [], []
    for sighting in found:
        first, *others = names(sighting)
        if settled.isdisjoint(draft_id(kind, name) for name in (first, *others)):
            left.append(sighting)
            own.append(first)
            wider += others
    # Once some are settled, it takes a new cause that recurs by itself to bring the matter up.
    times = max(Counter(own).values(), default=0) if len(left) < len(found) else len(left)
    if times < tuning.DRAFT_TIMES:
        return [], []
    best, *rest = commonest(own)
    return [best, *commonest(wider), *rest], left
