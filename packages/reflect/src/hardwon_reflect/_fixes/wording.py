"""Words one rule for several cases of a fix, as widely as the project's history allows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.groups import (
    commonest,
    grouped,
    recurs,
    session_count,
    shared,
    spans,
)
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect._drafting.sightings import Name, Problem, Sighting
from hardwon_reflect._fixes.programs import in_place_of, runner_of, through_runner
from hardwon_reflect._fixes.rules import FixCase
from hardwon_reflect.phrases import listing


class Case(NamedTuple):
    """A failed command that no row of the table explains."""

    subject: str  # what people would call it
    command: int  # its checksum
    retry: FixCase | None = None
    stated: FixCase | None = None
    symptom: str = ""
    specific: bool = False  # its error says what was wrong, so is worth a lead if it is a habit
    lasting: bool = False  # worth a lead even without a fix: no probe, red check or bad luck


Fixed = Sequence[tuple[Sighting[Case], FixCase]]
"""The cases that show a fix, each with that fix."""


def problem_of(
    name: Name, cases: Sequence[Sighting[Case]], fixed: Fixed, history: ProjectHistory
) -> Problem:
    """Without any case that shows a fix, it is a lead."""
    subject = listing(spans((case.detail.subject for case in cases), 2)) or "A command"
    errors = [case.evidence.error for case in cases[-tuning.EXAMPLES :]]
    error = "".join(f": {span}" for span in spans(errors, 1))
    keys = commonest(fix.key for _, fix in reversed(fixed))
    retries = commonest(case.detail.retry.key for case in cases if case.detail.retry)
    lead = Problem(
        (*keys, name)[0],
        cases,
        f"{subject} {'keep' if '` and `' in subject else 'keeps'} failing{error}",
        f"{subject} failed {{often}}{error}.",
        other_names=(*keys, *retries, *commonest(case.name for case in cases)),
    )
    problem = _with_rule(lead, cases, fixed, history) if fixed else lead
    # An error that only names a bad word sets the agent right at once. That takes a habit.
    is_slip = problem.name[0] == "drop" and all(case.detail.stated for case in cases)
    needed = tuning.HABIT_SESSIONS if is_slip else tuning.DRAFT_SESSIONS
    return replace(problem, ready=problem.ready and session_count(cases) >= needed)


def _with_rule(
    lead: Problem, cases: Sequence[Sighting[Case]], fixed: Fixed, history: ProjectHistory
) -> Problem:
    # Of equally common fixes the latest is taken, as the project may have moved on.
    best = commonest(fix for _, fix in reversed(fixed) if fix.key == lead.name)[0]
    times = [case.time for case in cases]
    candidates = _scopes([pair for pair in fixed if _reads_alike(pair[1], best)], history, times)
    if best.key == ("program", best.command) and (known := _run_otherwise(best.command, history)):
        best, candidates = known, [known]
    holding = [fix for fix in candidates if not (fix.ban and history.refutes(fix.ban, times))]
    symptom = "".join(shared(cases, lambda case: case.symptom)[:1])
    problem = replace(
        lead,
        name=best.key,
        local=best.local,
        needs=best.needs,
        advice=best.advice,
        paths=best.paths,
        terms=best.terms,
        guard=best.guard,
    )
    if best.rule and holding:
        title = best.rule.replace("{}", listing(spans(fix.command for fix in holding)))
        says_more = not (best.paths or ", not " in best.rule)
        otherwise = f"; otherwise it fails with {symptom}" if symptom and says_more else ""
        bans = tuple(fix.ban for fix in holding if fix.ban)
        rule = f"{title}: {best.reason}." if best.reason else f"{title}{otherwise}."
        return _worded(replace(problem, bans=bans), title, rule)
    if best.remedy and symptom and candidates:
        commands = listing(spans((fix.command for fix in candidates), 2), "or")
        title = f"If {commands} fails with {symptom}, {best.remedy}"
        return _worded(problem, title, f"{title}.")
    return lead


def _worded(problem: Problem, title: str, rule: str) -> Problem:
    title, rule = (excerpts.one_line(text, tuning.RULE_CHARS) for text in (title, rule))
    return replace(problem, title=title, rule=rule, ready=True)


def _reads_alike(one: FixCase, other: FixCase) -> bool:
    return one.rule == other.rule and (bool(one.rule) or one.remedy == other.remedy)


def _scopes(fixed: Fixed, history: ProjectHistory, times: list[float]) -> list[FixCase]:
    """The commands to name. If `go test` and `go vet` both needed the fix, all of `go` may."""
    found = []
    for program, own in grouped(fixed, lambda pair: pair[1].command.split(" ")[0]).items():
        commands = grouped(own, lambda pair: pair[1].command).values()
        first, ban = own[0][1], own[0][1].ban
        if len(commands) > 1 and ban and (ban.outside or ban.without) and _recurs(own):
            wider = ban._replace(words=(program, *ban.words[len(first.command.split()) :]))
            if not history.refutes(wider, times):
                found.append(first._replace(command=program, ban=wider))
                continue
        found += [pairs[-1][1] for pairs in commands if _recurs(pairs)]
    # Where no one command recurs, the fix still does. But any command can be in the wrong folder.
    once_each = {fix.command: fix for _, fix in fixed if not fix.paths}
    return found or list(once_each.values())


def _recurs(fixed: Fixed) -> bool:
    return recurs([case for case, _ in fixed])


def _run_otherwise(program: str, history: ProjectHistory) -> FixCase | None:
    """A program that is not on the PATH may be one that the project starts in another way."""
    name, *rest = program.split()
    ways = []
    for _, step in history.passes(CommandUse((name, *rest))):
        if through := runner_of(step, name):
            ways.append(through_runner(program, through))
        elif step.name == name and not step.argv[0].startswith((name, "/", "~", "$")):
            ways.append(in_place_of(name, step.argv[0]))
    if any(history.passes(CommandUse((f"{name}3",), bare=True))) and not ways:
        return in_place_of(name, f"{name}3")
    return commonest(ways)[0] if ways else None
