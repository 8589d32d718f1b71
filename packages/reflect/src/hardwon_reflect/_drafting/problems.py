"""Has each kind group its sightings, puts the rules through the gate, and drops what is double."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from hardwon_reflect import tuning
from hardwon_reflect._drafting.gate import objection
from hardwon_reflect._drafting.groups import grouped
from hardwon_reflect._drafting.history import ProjectHistory
from hardwon_reflect._drafting.instructions import states
from hardwon_reflect._drafting.sightings import Problem, Project, Sighting
from hardwon_reflect._kinds import kinds
from hardwon_reflect.records import DraftKind

Sightings = Mapping[DraftKind, list[Sighting[Any]]]


class Found(NamedTuple):
    kind: DraftKind
    problem: Problem
    projects: tuple[str, ...]
    former: tuple[str, ...] = ()  # the ids that version 0.1 gave its drafts


def problems(sightings: Sightings, project: Project) -> list[Found]:
    """One project's problems. One cause gives one, and the kind that is listed first has it."""
    found = [
        Found(name, _gated(problem, project.history), (project.folder,))
        for name, kind in kinds().items()
        for problem in kind.group(sorted(sightings[name], key=lambda s: s.time), project)
    ]
    ready: list[Found] = []
    explained: set[tuple[str, str]] = set()  # the calls that the ready rules of earlier kinds cover
    for own in grouped((one for one in found if one.problem.ready), lambda one: one.kind).values():
        for one in sorted(own, key=lambda one: -len(one.problem.rule)):  # the fuller rule first
            if not _mostly(one.problem, explained):
                _add_or_join(ready, one)
        explained = {_call(s) for one in ready for s in one.problem.sightings if s.call}
    leads = [one for one in found if not (one.problem.ready or _mostly(one.problem, explained))]
    everywhere = Counter(id_ for own in sightings.values() for s in own for id_ in s.former)
    return [one._replace(former=_former_ids(one.problem, everywhere)) for one in (*ready, *leads)]


def shared_problems(projects: Mapping[str, tuple[Sightings, ProjectHistory]]) -> Iterator[Found]:
    """The ready problems of several projects taken together, even if each met one only once."""
    if len(projects) < 2:
        return
    history = ProjectHistory("")
    homes: dict[int, str] = {}
    pooled: dict[DraftKind, list[Sighting[Any]]] = {name: [] for name in kinds()}
    for folder, (sightings, own) in projects.items():
        history.absorb(own)
        for name in (name for name, kind in kinds().items() if kind.travels):
            pooled[name] += sightings[name]
            homes |= {id(sighting): folder for sighting in sightings[name]}
    for one in problems(pooled, Project("", history, set())):
        folders = {homes[id(sighting)] for sighting in one.problem.sightings}
        if one.problem.ready and not one.problem.local and len(folders) > 1:
            yield one._replace(projects=tuple(folders))


def _gated(problem: Problem, history: ProjectHistory) -> Problem:
    """A rule that the gate refuses is not shown at all, so that nobody accepts it by mistake."""
    if not (problem.rule and (why := objection(problem, history))):
        return problem
    change = f"The rule that suggests itself {why}. Write down what does hold."
    if not problem.ready:
        return replace(problem, rule="", change=change)
    title = problem.happened.replace(" {often}", "", 1).partition(". Reasons")[0].removesuffix(".")
    return replace(problem, title=title, rule="", ready=False, change=change)


def _add_or_join(ready: list[Found], new: Found) -> None:
    """A rule that an earlier one states already only adds its evidence to that."""
    for position, old in enumerate(ready):
        if states(old.problem.rule, new.problem.rule, new.problem.terms):
            if old.kind == new.kind:
                joined = replace(
                    old.problem,
                    sightings=[*old.problem.sightings, *new.problem.sightings],
                    other_names=(*old.problem.other_names, new.problem.name),
                )
                ready[position] = old._replace(problem=joined)
            return
    ready.append(new)


def _call(sighting: Sighting[Any]) -> tuple[str, str]:
    return sighting.session, sighting.call


def _mostly(problem: Problem, calls: set[tuple[str, str]]) -> bool:
    return 2 * sum(_call(s) in calls for s in problem.sightings) > len(problem.sightings)


def _former_ids(problem: Problem, everywhere: Counter[str]) -> tuple[str, ...]:
    """Those that are mostly this problem's. Two drafts with one id would settle each other."""
    own = Counter(id_ for sighting in problem.sightings for id_ in sighting.former)
    return tuple(id_ for id_, n in own.most_common() if n >= tuning.OWN_SHARE * everywhere[id_])
