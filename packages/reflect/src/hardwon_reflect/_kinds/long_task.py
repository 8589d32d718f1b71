"""Sessions so long that every request paid for a huge conversation."""

from collections.abc import Iterator

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import Evidence
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect.phrases import compact, count


def find(digest: Digest) -> Iterator[Sighting[None]]:
    session = digest.session
    if (excess := digest.tokens - tuning.LONG_TASK_TOKENS) >= 0:
        example = Evidence(excerpts.one_line(session.first_prompt))
        where = session.agent, session.id, session.start
        yield Sighting((), None, *where, example, tokens=excess)


def group(found: list[Sighting[None]], project: Project) -> Iterator[Problem]:
    if len(found) >= tuning.DRAFT_SESSIONS:
        longest = max(sighting.tokens for sighting in found) + tuning.LONG_TASK_TOKENS
        yield Problem(
            (),
            found,
            "Split long tasks",
            f"{count(len(found), 'session')} took {compact(tuning.LONG_TASK_TOKENS)} tokens or"
            f" more, the longest {compact(longest)}.",
            "Split a long task into parts."
            " After each, note what is left and suggest a new session.",
            change="Every request carries the whole conversation, so start anew for each part.",
            keys=(),
        )


def recognise(digest: Digest) -> list[str]:
    return [""] if digest.tokens >= tuning.LONG_TASK_TOKENS else []


KIND = Kind(find, group, recognise, last=True)
