"""The evidence about a prompt, as the signals by which likely files are chosen.

No signal stands for a particular path or project, so what was fitted on one team holds for another.
After a change here, run benchmarks/likely_files.py.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import log1p, sqrt
from typing import NamedTuple

from hardwon_graph.filenames import PathUse
from hardwon_graph.search import FileUse, TermUse, Work
from hardwon_routing.relevance import Neighbour, path_rarities, votes
from hardwon_routing.words import Query, is_common, read_path

_HALF_LIFE = 4  # sessions, after which a file's part in recent work has halved
_CHANCE_LIKENESS = 0.1  # joins the sum of squared similarities, so faint ones carry no vote
_TEST_TERMS = frozenset({"test", "spec"})

Features = dict[str, float]


class Evidence(NamedTuple):
    """What the index knows that bears on one prompt."""

    query: Query
    size: int  # experiences in all
    term_uses: Mapping[str, TermUse]
    rarity: Mapping[str, float]
    neighbours: Sequence[Neighbour]
    tree_size: int  # files in all
    path_uses: Mapping[str, PathUse]
    named: Mapping[str, int]  # files that the prompt names, and how many files that name fits
    candidates: Sequence[str]  # files that exist, and have anything in their favour
    file_uses: Mapping[str, FileUse]
    similar_work: Sequence[Work] = ()  # the sessions and commits of the neighbours
    latest_work: Sequence[Work] = ()  # newest first
    is_long: bool = False  # the prompt was cut, as one with a pasted log is
    is_plan: bool = False  # it is a plan that the agent wrote, after looking at the files itself
    under_way: bool = False  # the session has opened some of the project's files already


def file_features(evidence: Evidence) -> dict[str, Features]:
    """The signals of each candidate. docs/likely-files.md says what each one means."""
    position = evidence.query.weights
    weights = {term: weight * evidence.rarity[term] for term, weight in position.items()}
    rarity = path_rarities(evidence.path_uses, evidence.tree_size)
    recent, by_task = recent_shares(evidence.latest_work), votes(evidence.neighbours)
    by_session = similar_shares(evidence.neighbours, evidence.similar_work)
    shared = prompt_features(evidence)
    found = {}
    for path in evidence.candidates:
        name, folder, whole = read_path(path)
        spelled = sqrt(weights.get(whole, 0) * position.get(whole, 0))
        spelled *= rarity.get(whole, 0)
        use = evidence.file_uses.get(path)
        found[path] = shared | {
            "recent": sqrt(recent.get(path, 0)),
            "similar": sqrt(by_session.get(path, 0)),
            "vote": sqrt(by_task.get(path, 0)),
            "heat": log1p(use.heat) if use else 0,
            "whole_name": spelled,
            "known_name": spelled if use else 0,
            "name": sum(weights[term] * rarity[term] for term in name.intersection(rarity)),
            "folder_share": sum(position.get(term, 0) for term in folder) / (len(folder) or 1),
            "test": float(not _TEST_TERMS.isdisjoint(name | folder)),
        }
    return found


def prompt_features(evidence: Evidence) -> Features:
    """The signals that all candidates share."""
    uses = evidence.term_uses
    own = {term: w for term, w in evidence.query.weights.items() if not is_common(term)}
    used = sum(w * uses[t].weight / (uses[t].weight + 1) for t, w in own.items() if t in uses)
    latest = [work.files.keys() for work in evidence.latest_work]
    kept = (len(newer & older) / len(older) for newer, older in pairwise(latest))
    return {
        "used": used / (sum(own.values()) + 0.5),
        "steady": sum(kept) / (len(latest) + 1),
        "nearest": max((neighbour.similarity for neighbour in evidence.neighbours), default=0),
        "size": log1p(evidence.size),
    }


def recent_shares(latest: Sequence[Work]) -> dict[str, float]:
    """Each file's part in the latest sessions, the newer counting more. Highest first."""
    fading = 0.5 ** (1 / _HALF_LIFE)
    return _tally((work, (1 - fading) * fading**age) for age, work in enumerate(latest))


def similar_shares(neighbours: Sequence[Neighbour], works: Sequence[Work]) -> dict[str, float]:
    """Each file's part in the sessions of similar tasks. Highest first.

    The whole session counts, since the edits often come some prompts after the one that asked.
    """
    likeness = {entry.experience: similarity**2 for entry, similarity in neighbours}
    weights = [max(likeness.get(number, 0) for number in work.experiences) for work in works]
    total = sum(weights) + _CHANCE_LIKENESS
    return _tally((work, weight / total) for work, weight in zip(works, weights, strict=True))


def _tally(weighted: Iterable[tuple[Work, float]]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for work, weight in weighted:
        for path in work.files:
            shares[path] = shares.get(path, 0) + weight
    return {path: shares[path] for path in sorted(shares, key=shares.__getitem__, reverse=True)}
