"""Collects the sightings of many sessions, and drafts a lesson for each problem that recurs."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.backtest import guard_for
from hardwon_reflect._drafting.groups import commonest, grouped
from hardwon_reflect._drafting.history import ProjectHistory
from hardwon_reflect._drafting.instructions import Instructions
from hardwon_reflect._drafting.problems import Found, problems, shared_problems
from hardwon_reflect._drafting.sightings import Project, Sighting, draft_id, mark
from hardwon_reflect._kinds import kinds
from hardwon_reflect.facts import Facts
from hardwon_reflect.mistakes import Footprint, tally
from hardwon_reflect.phrases import count, times
from hardwon_reflect.records import HOOK_SETTINGS, Draft, DraftKind, Example, Mistake
from hardwon_transcripts.agents import registry
from hardwon_transcripts.projects import find_checkout
from hardwon_transcripts.sessions import Session

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MOST_KEYS = 20
_EXAMPLES_COMPARED = 8

Settled = Callable[[str], Set[str]]
"""Gives the ids of the drafts that have been saved or dismissed for a `Draft.project`."""


class Shortlist(NamedTuple):
    drafts: list[Draft]  # the ready ones, then the best leads
    more_leads: int
    written: list[Draft]  # rules that an instruction file has, and that were broken all the same


def shortlist(drafts: Sequence[Draft]) -> Shortlist:
    """What to show of the drafts that wait for a decision, in the order in which they came."""
    leads = [draft for draft in drafts if not draft.ready and not draft.written_in]
    last = [draft for draft in leads if kinds()[draft.kind].last][: tuning.LEADS // 2]
    first = [draft for draft in leads if not kinds()[draft.kind].last][: tuning.LEADS - len(last)]
    return Shortlist(
        [*(draft for draft in drafts if draft.ready), *first, *last],
        len(leads) - len(first) - len(last),
        [draft for draft in drafts if draft.written_in],
    )


class _Notes:
    """The little that is kept of one project's sessions."""

    def __init__(self, project: str) -> None:
        self.sightings: dict[DraftKind, list[Sighting[Any]]] = defaultdict(list)
        self.history = ProjectHistory(project)
        self.footprints: list[Footprint] = []
        self.folders = {project}


class Drafter:
    """Takes sessions one by one."""

    def __init__(self) -> None:
        self._notes: dict[str, _Notes] = {}
        self._instructions: dict[str, Instructions] = {}

    def add(self, facts: Facts) -> None:
        seen = facts.footprint
        notes = self._notes.get(seen.project) or _Notes(seen.project)
        self._notes[seen.project] = notes
        for kind, sighting in facts.sightings():
            notes.sightings[kind].append(sighting)
        notes.history.add(Session(seen.session, seen.agent, seen.project, facts.cwd), facts.trail)
        notes.footprints.append(seen)
        notes.folders.add(facts.cwd)

    def drafts(self, settled: Settled | None = None) -> list[Draft]:
        """The ready ones, costliest first, then the leads, the most widespread first.

        A problem of several projects is one draft, for the home folder.
        """
        found: list[Found] = []
        for folder, notes in sorted(self._notes.items()):
            ids = settled(excerpts.place(folder)) if settled else set()
            found += problems(notes.sightings, Project(folder, notes.history, ids))
        everything = {folder: (n.sightings, n.history) for folder, n in self._notes.items()}
        found += shared_problems(everything)
        alike = grouped(found, lambda one: draft_id(one.kind, one.problem.name))
        merged = sorted((one for group in alike.values() for one in _merged(group)), key=_order)
        counted: set[tuple[str, str]] = set()
        return [self._draft(one, counted) for one in merged]

    def _draft(self, found: Found, counted: set[tuple[str, str]]) -> Draft:
        """`counted` holds the failed calls that earlier ready drafts would have spared."""
        kind, problem, projects = found.kind, found.problem, found.projects
        sightings = sorted(problem.sightings, key=lambda sighting: sighting.time)
        seen = [session for project in projects for session in self._notes[project].footprints]
        sessions = tuple(dict.fromkeys(sighting.session for sighting in sightings))
        agents = sorted({sighting.agent for sighting in sightings})
        named = (draft_id(kind, name) for name in (problem.name, *problem.other_names))
        own_id, *aliases = list(dict.fromkeys([*named, *found.former]))[:_MOST_KEYS]
        programs = commonest(name for sighting in sightings for name in sighting.programs)
        mistake = Mistake(kind=kind, keys=self._keys(found), programs=(*programs[:_MOST_KEYS],))
        written_in = self._file_with(found) if problem.rule else ""
        ready = problem.ready and not written_in
        failed = {(s.session, s.call) for s in sightings if s.call and ready} - counted
        counted |= failed
        histories = [self._notes[project].history for project in projects]
        often = f"{times(len(sightings))} in {count(len(sessions), 'session')}"
        usual = "Tell the agent." if problem.rule else "No fix was seen. Write down what works."
        return Draft(
            id=own_id,
            aliases=tuple(aliases),
            kind=kind,
            title=problem.title,
            happened=problem.happened.replace("{often}", often, 1),
            change=problem.change or usual,
            rule=problem.rule,
            ready=ready,
            written_in=written_in,
            target=self._target(found, agents, {session.agent for session in seen}),
            project=excerpts.place(projects[0]) if len(projects) == 1 else "",
            projects=tuple(map(excerpts.place, projects)),
            sessions=tuple(map(_name, sessions)),
            agents=tuple(agents),
            has_fix=problem.ready,
            count=len(sightings),
            spared=len(failed),
            last_seen=sightings[-1].time,
            calls=sum(sighting.calls for sighting in sightings),
            tokens=sum(sighting.tokens for sighting in sightings),
            examples=_examples(sightings),
            mistake=mistake,
            before=tally(mistake, seen),
            guard=guard_for(problem, histories) if problem.rule and kind == "command" else None,
        )

    def _keys(self, found: Found) -> tuple[str, ...]:
        """A hook gives the rule at each signature, so one that other problems share is left out."""
        sightings = found.problem.sightings
        if found.problem.keys is not None:
            return found.problem.keys[:_MOST_KEYS]
        everywhere = [self._notes[project].history.errors for project in found.projects]
        signatures = [
            signature
            for signature, own in Counter(s.signature for s in sightings).most_common()
            if signature and own >= tuning.OWN_SHARE * sum(seen[signature] for seen in everywhere)
        ]
        marks = [mark(found.kind, name) for name in commonest(s.name for s in sightings)]
        return (*signatures[: _MOST_KEYS // 2], *marks[: _MOST_KEYS // 2])

    def _file_with(self, found: Found) -> str:
        """The instruction file that has the rule. Of several projects, each must have it."""
        files = []
        for project in found.projects:
            if project not in self._instructions:
                here = self._notes[project].history.is_here
                self._instructions[project] = Instructions(Path(project) if here else None)
            files.append(
                self._instructions[project].file_with(found.problem.rule, found.problem.terms)
            )
        return excerpts.place(files[0]) if all(files) else ""

    def _target(self, found: Found, met_it: Sequence[str], in_use: Set[str]) -> str:
        if found.projects[1:]:
            own = registry.user_target(met_it)
            return f"~/{HOOK_SETTINGS}" if found.kind == "failing_hook" else own
        if found.kind == "failing_hook":
            return HOOK_SETTINGS
        has_agents_file = any(map(_has_agents_file, self._notes[found.projects[0]].folders))
        return registry.project_target(in_use, has_shared_file=has_agents_file)


def _merged(alike: Sequence[Found]) -> Iterator[Found]:
    """Problems with one id, from several projects. Local ones stay apart, under new ids."""
    if alike[0].problem.local:
        yield alike[0]
        folders = Counter(os.path.basename(one.projects[0]) for one in alike[1:])
        for one in alike[1:]:
            name, folder = one.problem.name, os.path.basename(one.projects[0])
            others = (name, *one.problem.other_names)
            if folders[folder] > 1:  # clones with one name
                others, folder = ((*name, folder), *others), one.projects[0]
            yield one._replace(
                problem=replace(one.problem, name=(*name, folder), other_names=others)
            )
        return
    best = max(alike, key=lambda one: (one.problem.ready, len(one.problem.sightings)))
    problem = replace(
        best.problem,
        sightings=[*{id(s): s for one in alike for s in one.problem.sightings}.values()],
        other_names=tuple(name for one in alike for name in one.problem.other_names),
    )
    projects = sorted({project for one in alike for project in one.projects})
    yield Found(best.kind, problem, (*projects,), tuple(id_ for one in alike for id_ in one.former))


def _order(found: Found) -> tuple[object, ...]:
    problem = found.problem
    spread = 0 if problem.ready else len({sighting.session for sighting in problem.sightings})
    tokens = sum(sighting.tokens for sighting in problem.sightings)
    last = kinds()[found.kind].last
    return (
        not problem.ready,
        last,
        problem.weak,
        -spread,
        -tokens,
        -len(problem.sightings),
        problem.name,
    )


def _examples(sightings: Iterable[Sighting[Any]]) -> tuple[Example, ...]:
    """One for each session at first. Those that show a fix lead, and short before long."""
    turns = grouped(sightings, lambda sighting: sighting.session).values()
    ordered = sorted(
        ((turn, sighting) for own in turns for turn, sighting in enumerate(own)),
        key=lambda pair: (not pair[1].has_fix, pair[0], -pair[1].time),
    )
    best = sorted(
        (sighting for _, sighting in ordered[:_EXAMPLES_COMPARED]),
        key=lambda s: (not s.evidence.worked, not s.evidence.error, len(s.evidence.failed)),
    )
    return tuple(
        Example(session=_name(s.session), call_id=_name(s.call), **s.evidence._asdict())
        for s in best[: tuning.EXAMPLES]
    )


def _name(id_: str) -> str:
    """Nearly every session's id is a UUID, which the redactor need not see."""
    return id_ if re.fullmatch(_UUID, id_) else excerpts.one_line(id_)


def _has_agents_file(folder: str) -> bool:
    """A worktree may have one that the main tree lacks, and a bare repository has no files."""
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return False
    tree, _ = find_checkout(folder) or (folder, folder)
    return os.path.isfile(os.path.join(tree, "AGENTS.md"))
