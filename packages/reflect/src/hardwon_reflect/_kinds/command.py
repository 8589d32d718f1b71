"""Shell commands that fail in the same way, and what to run instead.

The fix comes from the table of well-known errors, from retries that two sessions share, or from
the error's own words, in that order. An error that recurs without a fix is a lead.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon_reflect import tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import label, private_names, without
from hardwon_reflect._drafting.groups import by_name, grouped, recurs, session_count, shared
from hardwon_reflect._drafting.sightings import (
    Kind,
    Name,
    Problem,
    Project,
    Sighting,
    checksum,
    draft_id,
)
from hardwon_reflect._fixes.drift import DRIFT, drifted
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.known import KnownError, hidden_error, known_error, known_problems
from hardwon_reflect._fixes.retries import Aftermath, follow
from hardwon_reflect._fixes.rules import symptom
from hardwon_reflect._fixes.stated import stated
from hardwon_reflect._fixes.wording import Case, problem_of
from hardwon_transcripts.commands import CHECKS


def find(digest: Digest) -> Iterator[Sighting[KnownError] | Sighting[Case]]:
    for failure, following in zip(digest.failures, [*digest.failures[1:], None], strict=False):
        sighting = known_error("command", failure.call, digest)
        if found := sighting or _plain(failure, digest, following):
            private = private_names(f"{failure.call.command}\n{failure.error}")
            withheld = sighting and sighting.detail.row.vague
            shareable = without(failure.signature, private) == failure.signature and not withheld
            yield found._replace(
                signature=failure.signature if shareable else "",
                former=(draft_id("command", (failure.signature, label(failure.scope))),),
            )
    for call in digest.worked:
        if call.command and (sighting := hidden_error(call, digest)):
            yield sighting


def _plain(failure: Failure, digest: Digest, following: Failure | None) -> Sighting[Case] | None:
    call, later = failure.call, digest.after(failure.call)
    path, retry = drifted(failure, digest)
    after = Aftermath(DRIFT, retry) if path else follow(failure, later)
    said = DRIFT if path else stated(failure)
    if not (said or after.fix) and _is_daily_work(failure, after):
        return None
    looking = (failure.culprit or call).category in ("read", "search")
    passing = failure.is_transient or after.worked or (failure.culprit and failure.culprit.inline)
    chancy = failure.is_verdict or failure.lacks_file or looking or after.edited
    case = Case(
        label(failure.missing or (failure.culprit.label if failure.culprit else "a command")),
        checksum(call.command.strip()),
        retry=after.fix,
        stated=said,
        symptom=symptom(failure) if said or after.fix else "",
        specific=not (failure.is_transient or failure.is_tally or (failure.lacks_file and looking)),
        lasting=bool(failure.cause) and not passing and (failure.never_ran or not chancy),
    )
    name = said.key if said else (failure.gist, label(failure.scope))
    about = path or (failure.culprit.verbs[0] if failure.culprit else "")
    worked = after.worked if after.fix else None
    sighting = digest.sighting(name, case, call, failure.error, about=about, worked=worked)
    if not (worked and not path):
        return sighting
    # Two failures with one fix share their detour, which is to count once.
    end = min(worked.time, following.call.time) if following else worked.time
    calls = max(1, sum(other.time <= end for other in later[: after.calls]))
    return sighting._replace(calls=calls, tokens=digest.cost(call.time, end))


def _is_daily_work(failure: Failure, after: Aftermath) -> bool:
    """Whether this is the round of running the code and mending it."""
    if failure.never_ran or not after.edited:
        return False
    return failure.call.category in CHECKS or failure.is_verdict or after.worked is not None


def group(found: list[Sighting[Any]], project: Project) -> Iterator[Problem]:
    yield from known_problems([s for s in found if isinstance(s.detail, KnownError)])
    left: list[Sighting[Case]] = [s for s in found if isinstance(s.detail, Case)]
    for cause in shared(left, _cause):
        cases, left = _with_same_error(left, cause)
        fixed = [(s, fix) for s in cases if (fix := s.detail.retry) and _cause(s.detail) == cause]
        if fixed:
            yield problem_of(cause, cases, fixed, project.history)
    for name, cases in by_name(left).items():
        fixed = [(s, s.detail.stated) for s in cases if s.detail.stated]
        lasting = [s for s in cases if s.detail.lasting or s.detail.retry or s.detail.stated]
        habit = session_count(s for s in cases if s.detail.specific) >= tuning.HABIT_SESSIONS
        if recurs(lasting) or habit or _repeats(cases):
            yield problem_of(name, cases, fixed, project.history)


def _cause(case: Case) -> Name:
    return (case.retry.cause or case.retry.key) if case.retry else ()


def _with_same_error(
    found: Sequence[Sighting[Case]], cause: Name
) -> tuple[list[Sighting[Case]], list[Sighting[Case]]]:
    """The cases of a fix with the other failures of their errors, and then all the rest."""
    fixed = [sighting for sighting in found if _cause(sighting.detail) == cause]
    if not shared(fixed, _cause):  # a more widespread fix has taken them
        return [], list(found)
    errors = {s.name for s in fixed if s.detail.stated or s.detail.symptom}
    parts = grouped(found, lambda s: s.name in errors or _cause(s.detail) == cause)
    return parts[True], parts.get(False, [])


def _repeats(cases: Sequence[Sighting[Case]]) -> bool:
    """Whether the very same command kept failing within a session."""
    runs = grouped(cases, lambda case: (case.session, case.detail.command))
    return max(map(len, runs.values())) >= tuning.DRAFT_TIMES


def recognise(digest: Digest) -> list[str]:
    return [failure.signature for failure in digest.failures]


KIND = Kind(find, group, recognise, details=(KnownError, Case), travels=True)
