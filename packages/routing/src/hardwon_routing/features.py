"""The evidence about a prompt, as numbers for the two networks that choose likely files.

No number stands for a particular word, path or language, so what was fitted on one repository
holds on another. After a change here, run benchmarks/likely_files_fit.py.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import asinh, exp, hypot, log, log1p, sqrt
from typing import NamedTuple

from hardwon_graph.filenames import PathUse
from hardwon_graph.search import FileUse, TermUse
from hardwon_routing.relevance import Neighbour, path_rarities, votes
from hardwon_routing.words import Query, general_rank, is_common, read_path, specificity

_SHORTLIST = 16  # candidates that the network sees; the others are too far behind to be named
_LEADERS = 4  # a file scores for having been changed together with this many top candidates
# The rough score that makes the shortlist.
_ROUGH = {"vote": 2, "association": 2, "name": 2, "named": 2, "whole_name": 1, "name_share": 1,
          "folder_share": 0.5, "heat": 0.2}  # fmt: skip
_UNUSED = FileUse(0, 0.0, {})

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


def file_features(evidence: Evidence) -> dict[str, Features]:
    """For each file on the shortlist: how it relates to the prompt, and to the other files."""
    weights = {term: w * evidence.rarity[term] for term, w in evidence.query.weights.items()}
    shares = votes(evidence.neighbours)
    path_rarity = path_rarities(evidence.path_uses, evidence.tree_size)
    found = {}
    for path in evidence.candidates:
        row = {"vote": sqrt(shares.get(path, 0))}
        row |= _history(evidence, path, weights)
        row |= _wording(evidence, path, weights, path_rarity)
        row["rough"] = sum(row[name] * weight for name, weight in _ROUGH.items())
        found[path] = row
    best = sorted(found, key=lambda path: -found[path]["rough"])[:_SHORTLIST]
    shortlist = {path: found[path] for path in best}
    _add_neighbourhood(evidence, shortlist)
    _add_standing(evidence, shortlist)
    return shortlist


def prompt_features(evidence: Evidence) -> Features:
    """Whether the prompt speaks this project's language."""
    weights, uses, in_paths = evidence.query.weights, evidence.term_uses, evidence.path_uses
    own = {term: weight for term, weight in weights.items() if not is_common(term)}
    own_total = sum(own.values()) + 0.5
    unknown = [term for term in own if term not in uses and term not in in_paths]
    jargon = {term: w * max(0, 2 * specificity(term) - 1) ** 2 for term, w in weights.items()}
    surprise = {term: _surprise(evidence, term) for term in weights}
    similarities = [neighbour.similarity for neighbour in evidence.neighbours]
    return {
        "used": sum(w * _saturated(uses[t].weight) for t, w in own.items() if t in uses)
        / own_total,
        "in_paths": sum(w for t, w in own.items() if t in in_paths) / own_total,
        "in_both": log1p(sum(w * w for t, w in own.items() if t in in_paths and t in uses)),
        "unknown": sum(own[term] for term in unknown) / own_total,
        "unknown_head": sum(term in unknown for term in list(weights)[:4]) / 4,
        "unknown_jargon": log1p(sum(jargon[term] for term in unknown)),
        "known_jargon": sum(w for t, w in jargon.items() if t not in unknown)
        / (sum(jargon.values()) + 0.3),
        "path_jargon": log1p(sum(w for t, w in jargon.items() if t in in_paths)),
        "surprise": _mean(surprise, weights, power=1),
        "head_surprise": _mean(surprise, weights, power=3),
        "most_surprise": max(weights[term] * value for term, value in surprise.items()),
        "least_surprise": min(weights[term] * value for term, value in surprise.items()),
        "nearest": max(similarities, default=0),
        "nearest_five": sum(similarities[:5]) / 5,
        "named": max((fits**-0.5 for fits in evidence.named.values()), default=0),
        "own_words": own_total / (sum(weights.values()) + 0.5),
        "length": log1p(len(weights)),
        "size": log1p(evidence.size),
    }


def _history(evidence: Evidence, path: str, weights: Mapping[str, float]) -> Features:
    """How often the prompt's terms have led to this file."""
    use, position = evidence.file_uses.get(path, _UNUSED), evidence.query.weights
    chances = {t: weight / (evidence.term_uses[t].weight + 1) for t, weight in use.terms.items()}
    usual = (use.entries + 0.2) / (evidence.size + 10)
    odds = sum(
        position[term] * log((use.terms.get(term, 0) / usual + 2) / (total + 2))
        for term, (_, total) in evidence.term_uses.items()
    )
    association = sum(weights[term] * chance for term, chance in chances.items())
    return {
        "association": sqrt(association / hypot(*weights.values())),
        "best_term": max((chance * sqrt(position[t]) for t, chance in chances.items()), default=0),
        "first_term": sqrt(chances.get(next(iter(position)), 0)),
        "odds": asinh(odds),
        "heat": log1p(use.heat),
        "share": sqrt(use.entries / (evidence.size + 5)),
    }


def _wording(
    evidence: Evidence, path: str, weights: Mapping[str, float], rarity: Mapping[str, float]
) -> Features:
    """How well the path itself fits the prompt."""
    name, folder, whole = read_path(path)
    position, used = evidence.query.weights, evidence.file_uses.get(path, _UNUSED).terms
    in_name, in_folder = name.intersection(rarity), folder.intersection(rarity)
    tried = {t: evidence.term_uses[t].weight if t in evidence.term_uses else 0 for t in in_name}
    inside = [term for term in weights if len(term) > 2 and term in whole and term not in name]
    return {
        "name": sum(weights[term] * rarity[term] for term in in_name),
        "name_share": sum(sqrt(position[term]) for term in in_name) / (len(name) or 1),
        "name_head": max((position[term] ** 3 * rarity[term] for term in in_name), default=0),
        "name_jargon": max((position[term] * specificity(term) for term in in_name), default=0),
        "name_missed": log1p(len(name) - len(in_name)),
        "name_led_here": max((used.get(t, 0) / (tried[t] + 1) for t in in_name), default=0),
        "name_led_away": log1p(min((abs(tried[t] - used.get(t, 0)) for t in in_name), default=0)),
        "whole_name": sqrt(weights.get(whole, 0) * position.get(whole, 0)) * rarity.get(whole, 0),
        "name_part": max((weights[term] * len(term) / len(whole) for term in inside), default=0),
        "named": evidence.named[path] ** -0.5 if path in evidence.named else 0,
        "folder": sum(weights[term] * rarity[term] for term in in_folder - in_name),
        "folder_share": sum(position[term] for term in in_folder) / (len(folder) or 1),
    }


def _add_neighbourhood(evidence: Evidence, shortlist: dict[str, Features]) -> None:
    """What similar tasks touched: this file, its folder, or its type of file."""
    folders, types = votes(evidence.neighbours, _folder), votes(evidence.neighbours, _type)
    nearest = {p: n.similarity for n in reversed(evidence.neighbours) for p in n.entry.files}
    for path, row in shortlist.items():
        row["nearest"] = nearest.get(path, 0)
        row["folder_vote"] = sqrt(folders.get(_folder(path), 0))
        row["type_vote"] = sqrt(types.get(_type(path), 0))


def _add_standing(evidence: Evidence, shortlist: dict[str, Features]) -> None:
    """How a file stands beside its rivals, and whether it goes with the leading ones."""
    top = max((row["rough"] for row in shortlist.values()), default=0)
    lead = {path: exp(2 * (row["rough"] - top)) for path, row in shortlist.items()}
    total = sum(lead.values())
    trust = {path: lead[path] / total for path in list(shortlist)[:_LEADERS]}
    company = {path: _company(evidence.neighbours, path) for path in trust}
    shared = {
        "best_vote": max((row["vote"] for row in shortlist.values()), default=0),
        "best_named": max((row["named"] for row in shortlist.values()), default=0),
        "length": log1p(len(evidence.query.weights)),
        "size": log1p(evidence.size),
    }
    for path, row in shortlist.items():
        others = [leader for leader in trust if leader != path]
        row["gap"] = row["rough"] - top
        row["lead"] = sqrt(lead[path] / total)
        row["changed_with"] = sum(trust[other] * company[other].get(path, 0) for other in others)
        row["beside"] = sum(trust[other] for other in others if _folder(other) == _folder(path))
        row |= shared


def _company(neighbours: Sequence[Neighbour], path: str) -> dict[str, float]:
    """How often each file was changed together with `path`."""
    counts = Counter(other for n in neighbours if path in n.entry.files for other in n.entry.files)
    return {other: count / (counts[path] + 1) for other, count in counts.items()}


def _surprise(evidence: Evidence, term: str) -> float:
    """How much more this project uses the term than any project would, by Zipf's law."""
    used = evidence.term_uses[term].weight if term in evidence.term_uses else 0
    expected = 1.2 * evidence.size / (general_rank(term) + 30)
    return log((used + 0.3 + 0.5 * (term in evidence.path_uses)) / (expected + 0.5))


def _mean(values: Mapping[str, float], weights: Mapping[str, float], power: int) -> float:
    total = sum(weight**power for weight in weights.values())
    return sum(weights[term] ** power * value for term, value in values.items()) / (total + 1)


def _saturated(count: float) -> float:
    return count / (count + 1)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _type(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2]
