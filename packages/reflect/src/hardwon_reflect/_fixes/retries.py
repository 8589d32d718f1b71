"""Looks through the calls after a failure for the one that put it right."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz import fuzz

from hardwon_reflect import tuning
from hardwon_reflect._drafting.edits import is_edit, took_effect
from hardwon_reflect._fixes import programs, surroundings
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.invocations import Invocation, invocations
from hardwon_reflect._fixes.options import options
from hardwon_reflect._fixes.rules import NODE_MANAGERS, FixCase
from hardwon_transcripts.commands import CHECKS
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.results import hides_failure

# Each says what differs between a failed invocation and a similar one that worked, or gives None.
_DIFFERENCES = (
    surroundings.variable,
    surroundings.folder,
    programs.runner,
    programs.replacement,
    programs.task,
    options,
)
_PROBES = (
    "--help", "-help", "-h", "help", "--version", "-version", "--dry-run", "--collect-only",
    "--list", "--markers", "--dry-run=client", "--dryrun", "--just-print",
)  # fmt: skip
_SHORT_PROBES = {"make": "-n", "just": "-n", "ninja": "-n", "rsync": "-n", "bash": "-n", "sh": "-n"}
_SCRIPT_LISTS = {(manager, "run") for manager in NODE_MANAGERS}
_COMPARED_CHARS = 500
_LONGEST_STEP_CHARS = 300
_COMPARED_STEPS = 20


class Aftermath(NamedTuple):
    """What came of a failure."""

    fix: FixCase | None = None
    worked: ToolCall | None = None  # the call with the fix, or the same command passing
    calls: int = 1  # from the failure up to that call
    edited: bool = False  # files were edited on the way


def follow(failure: Failure, later: Sequence[ToolCall]) -> Aftermath:
    """`later` is the session's calls after the failed one."""
    between: list[Invocation] = []
    edited = waited = False
    commands, scene = 0, ""
    for distance, call in enumerate(later, 1):
        commands += bool(call.command)
        # Who waits before trying again expects time to help, and not what else was changed.
        waited = waited or ("sleep " in call.command and not failure.never_ran)
        # An edit explains a success better than any other difference, unless no code was run.
        trusted = not edited or failure.never_ran or failure.lacks_file
        if not trusted and (failure.is_verdict or failure.call.category in CHECKS):
            break  # a red check and an edit: ordinary work, however it went on
        trusted = trusted and commands <= tuning.FIX_WITHIN_COMMANDS and not failure.is_transient
        found = []
        works = _worked(call, failure) or (
            trusted and _got_further(call, failure, later[distance:])
        )
        reruns = call.programs[-1:] == failure.call.programs[-1:]
        reruns = reruns and call.category not in ("read", "search")
        if works and (_bears_on(call, failure) if trusted else reruns):
            found = [step for step in _steps(failure, call, scene) if not step.muted]
        scene += _scene(call)
        if found and trusted:
            fix = None if waited else _difference(failure, found)
            if fix := fix or (None if edited else _preparation(failure, found, between)):
                return Aftermath(fix, call, distance, edited)
        if not edited and (is_edit(call) or call.category == "format") and took_effect(call):
            edited = not (found and all(surroundings.prepares(s, failure) for s in found))
        if found and _repeats(failure, found):
            return Aftermath(None, call, distance, edited)
        between += found
    return Aftermath(edited=edited)


def _scene(call: ToolCall) -> str:
    """A call that only sets the folder or a variable, for the ones after it."""
    sets = call.status == "ok" and call.command.startswith(("cd ", "export ")) and not call.programs
    return f"{call.command}\n" if sets else ""


def _steps(failure: Failure, call: ToolCall, scene: str) -> list[Invocation]:
    if scene and call.cwd == failure.call.cwd:  # else the transcript has followed the `cd` itself
        staged = call._replace(command=scene + call.command)
        return invocations(staged, failure.session)[:_COMPARED_STEPS]
    return failure.steps_of(call)[:_COMPARED_STEPS]


def _worked(call: ToolCall, failure: Failure) -> bool:
    # A command that outlives Codex's first wait got past whatever stopped the failed one at once.
    started = call.status == "running" and failure.lacks_program
    if not call.command or not (call.status in ("ok", "empty") or started):
        return False
    # Behind a pipe, the same error comes with exit code 0.
    return not (failure.error and failure.error in call.output) and not hides_failure(call)


def _got_further(call: ToolCall, failure: Failure, after: Sequence[ToolCall]) -> bool:
    """Whether a check now ran, found fault with the code, and passed once that was mended."""
    if call.status != "failed" or call.category not in CHECKS or failure.is_verdict:
        return False
    passes = any(c.status == "ok" and c.programs == call.programs for c in after)
    return passes and failure.error not in call.output and failure.next_failure(call).is_verdict


def _bears_on(call: ToolCall, failure: Failure) -> bool:
    """Most of what follows a failure is looking around, which is not worth taking apart."""
    related = not set(call.programs).isdisjoint(failure.call.programs)
    if len(call.command) > _LONGEST_STEP_CHARS and not (related or failure.lacks_program):
        return False  # a script or a message, which prepares nothing
    if call.category not in ("read", "search") or failure.lacks_program:
        return True
    failed = failure.call
    if failed.category == "read" and failed.paths and failure.lacks_file:
        names = (path.rpartition("/")[2] for path in failed.paths)
        if not any(name in call.command for name in names):
            return False  # it has moved on to another file
    return related


def _repeats(failure: Failure, found: Sequence[Invocation]) -> bool:
    culprit = failure.culprit
    return culprit is not None and any(step.argv == culprit.argv for step in found)


def _difference(failure: Failure, found: Sequence[Invocation]) -> FixCase | None:
    """What was changed in the step that failed."""
    # In the wrong folder, a chain gets no further than its first step that needs the right one.
    working = (step for step in failure.steps if step.category in (*CHECKS, "install"))
    lacks_project = failure.is_misplaced and not failure.lacks_file
    if not (old := next(working, failure.culprit) if lacks_project else failure.culprit):
        return None
    others = {step.argv for step in failure.steps[:_COMPARED_STEPS]} - {old.argv}
    partners = [new for new in found if new.argv not in others and not _is_probe(old, new)]
    scored = ((_similarity(old, new), new) for new in partners)
    similarity, new = max(scored, key=itemgetter(0), default=(0, None))
    if not new or not (failure.lacks_program or similarity >= tuning.SIMILAR_COMMAND):
        return None
    return next(filter(None, (differ(failure, old, new) for differ in _DIFFERENCES)), None)


def _is_probe(old: Invocation, new: Invocation) -> bool:
    """Whether `new` only asks about the program, and does not do what `old` set out to do."""
    added = {*new.argv} - {*old.argv}
    asks = not added.isdisjoint(_PROBES) or _SHORT_PROBES.get(new.name) in added
    return asks or new.argv in _SCRIPT_LISTS


def _preparation(
    failure: Failure, found: Sequence[Invocation], between: Sequence[Invocation]
) -> FixCase | None:
    if not (failure.culprit and _repeats(failure, found)):
        return None
    known = {step.argv for step in failure.steps}
    ahead = found[: [step.argv for step in found].index(failure.culprit.argv)]
    new = [step for step in (*between, *ahead) if step.argv not in known]
    # A step of the failed chain that was run in another way was not a missing one.
    chain = {step.head for step in failure.steps if step != failure.culprit}
    if any(step.head in chain and surroundings.prepares(step, failure) for step in new):
        return None
    if any(
        step.category in ("edit", "format") and not surroundings.prepares(step, failure)
        for step in new
    ):
        return None
    return surroundings.step_first(failure, failure.culprit, new)


def _similarity(old: Invocation, new: Invocation) -> float:
    one, other = (" ".join(step.argv)[:_COMPARED_CHARS] for step in (old, new))
    return (fuzz.ratio(one, other) + fuzz.token_set_ratio(one, other)) / 2
