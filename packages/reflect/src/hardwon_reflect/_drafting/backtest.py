"""Offers a guard only if it would have stopped a project's failures, and hardly anything else."""

from collections.abc import Sequence
from itertools import islice

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect._drafting.sightings import Problem
from hardwon_reflect.guards.triggers import MAX_TRIGGERS, Trigger
from hardwon_reflect.records import Guard


def guard_for(problem: Problem, histories: Sequence[ProjectHistory]) -> Guard | None:
    calls = {(sighting.session, sighting.call) for sighting in problem.sightings}
    triggers: list[Trigger] = []
    failed: set[object] = set()
    worked: set[object] = set()
    for trigger in list(dict.fromkeys([*problem.guard, *map(_trigger, problem.bans)])):
        words = " ".join((trigger.command, trigger.outside, *trigger.without)).strip()
        if excerpts.one_line(words) != words:  # it holds something that must not be committed
            continue
        right = {call for history in histories for call in history.stopped(trigger, calls)}
        allowed = len(right) // tuning.GUARD_RIGHT_FOR_EACH_WRONG
        others = (call for history in histories for call in history.wrongly_stopped(trigger, calls))
        if right - failed and len(wrong := set(islice(others, allowed + 1))) <= allowed:
            triggers.append(trigger)
            failed |= right
            worked |= wrong
        if len(triggers) == MAX_TRIGGERS:
            break
    if len(failed) < tuning.GUARD_FAILURES:
        return None
    return Guard(triggers=tuple(triggers), failed=len(failed), worked=len(worked))


def _trigger(ban: CommandUse) -> Trigger:
    return Trigger(" ".join(ban.words), ban.without, ban.outside, any_runner=not ban.bare)
