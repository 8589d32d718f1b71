"""A hook that crashes or times out. That is for the user to mend, and no rule for the agent."""

from collections.abc import Iterator

from hardwon_reflect import tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import by_name, spans
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect._kinds._hooks import hook_name, hook_sighting


def find(digest: Digest) -> list[Sighting[str]]:
    return [hook_sighting(digest, report) for report in digest.hooks if report.kind == "error"]


def group(found: list[Sighting[str]], project: Project) -> Iterator[Problem]:
    for name, errors in by_name(found).items():
        if len(errors) >= tuning.DRAFT_TIMES:
            hook = "".join(spans([errors[0].evidence.failed])) or "`unnamed`"
            said = "".join(spans((error.evidence.error for error in errors), 1))
            yield Problem(
                name,
                errors,
                f"Fix the failing hook {hook}",
                f"The hook {hook} failed {{often}}" + (f": {said}." if said else "."),
                f"Fix or remove the hook {hook}.",
                change="Mend or remove the hook. hardwon never edits the file that holds it.",
                keys=tuple(filter(None, name)),
            )


def recognise(digest: Digest) -> list[str]:
    return [hook_name(report) for report in digest.hooks if report.kind == "error"]


KIND = Kind(find, group, recognise)
