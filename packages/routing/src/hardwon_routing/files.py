"""Which files a task is likely to touch, and whether to say so.

A logistic regression over a few signals gives each candidate its chance of being used.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import log, tanh
from operator import mul
from typing import NamedTuple

from hardwon_routing.features import Evidence, Features, file_features, prompt_features
from hardwon_routing.relevance import Neighbour, close_neighbours, votes
from hardwon_routing.words import is_common, read_path

MAX_FILES = 5
_MAX_GUESSES = 3  # of those, by the weights alone

# Fitted by benchmarks/likely_files.py. A commit's message says what changed, and a prompt seldom
# does, so each kind of history has its own weights.
WEIGHTS = {
    "sessions": {"recent": 1.97, "similar": 1.72, "known_name": 2.53, "test": -0.84, "steady": 0.99,
                 "bias": -3.09},
    "commits": {"vote": 4.01, "heat": 0.7, "whole_name": 1.85, "name": 2.18, "folder_share": 1.3,
                "used": 0.81, "test": -0.54, "bias": -6.06},
}  # fmt: skip
LEAST_CHANCE = 0.31  # chosen on teams that were left out of the fit
_FURTHER_CHANCE = 0.55  # for any but the first guess: one right file is worth most

_YOUNG = 20  # experiences; up to here the weights have too little to go on
_NEW = 5  # experiences; up to here any task, not only a session's first, may repeat another
_COMMITS_SHARE = 0.9  # of the similar tasks that changed files, in a history of commits
_COMMITS_SEEN = 8  # fewer such tasks may be chance
_USUAL_SHARE = 0.5  # of the close experiences that must have changed a file, for it to be named
_LEADING_SHARE = 0.75  # and of the tasks that had the prompt's words
_SPELLED_WORDS = 2  # of a file's name, none of them common; one alone is too often a coincidence
_SUBJECT_WEIGHT = 0.75  # which those words have if they are among the first five of the prompt
_MAX_SPELLED = 2  # a file and its test; a name that more files bear points to none of them
_FIRST_CHANCE, _LAST_CHANCE = 0.15, 0.6  # for `worth_naming`
_CONFIDENT = 0.37  # for a caller's own `Model`


class Network(NamedTuple):
    """One hidden layer of rectified units, and a logistic output. Each row ends in its bias."""

    inputs: Sequence[str]
    lowest: Sequence[float]  # an input is held within the range that the network was fitted on
    highest: Sequence[float]
    hidden: Sequence[Sequence[float]]
    output: Sequence[float]

    def chance(self, features: Features) -> float:
        given = map(features.__getitem__, self.inputs)
        values = [*map(min, map(max, given, self.lowest), self.highest), 1.0]
        units = [max(0.0, sum(map(mul, row, values))) for row in self.hidden]
        return _logistic(sum(map(mul, self.output, [*units, 1.0])))


class Model(NamedTuple):
    """A caller's own networks, to be used in place of the shipped weights."""

    files: Network  # a file's chance, from `file_features`
    confidence: Network  # the chance that any is right, from `prompt_features` and `outlook`


def likely_files(evidence: Evidence, model: Model | None = None) -> list[str]:
    """At most five of the candidates, the likeliest first; none unless the evidence is good."""
    rows = file_features(evidence)
    if not model:
        return choose(evidence, rows)
    chances = {path: model.files.chance(row) for path, row in rows.items()}
    seen = prompt_features(evidence) | outlook(chances.values() or [0])
    guesses = worth_naming(chances) if model.confidence.chance(seen) >= _CONFIDENT else []
    return _with_evident(evidence, guesses, chances)


def choose(
    evidence: Evidence,
    rows: Mapping[str, Features],
    weights: Mapping[str, Features] = WEIGHTS,
    least: float = LEAST_CHANCE,
) -> list[str]:
    """`likely_files` by the given weights, so that other weights can be measured."""
    histories = ("sessions", "commits") if _is_like_commits(evidence) else ("sessions",)
    chances = {
        path: max(_chance(weights[history], row) for history in histories)
        for path, row in rows.items()
    }
    # An agent that has a plan, or is under way, knows its way around already.
    unnamed = [] if evidence.is_plan or evidence.under_way else chances.keys() - evidence.named
    best = sorted(unnamed, key=lambda path: (-chances[path], path))[:_MAX_GUESSES]
    guesses = [p for p in best if chances[p] >= (least if p == best[0] else _FURTHER_CHANCE)]
    return _with_evident(evidence, guesses, chances)


def _is_like_commits(evidence: Evidence) -> bool:
    """Whether nearly all similar tasks changed files. Of real prompts, fewer than half do."""
    changes = sum(bool(neighbour.entry.files) for neighbour in evidence.neighbours)
    return changes >= max(_COMMITS_SEEN, _COMMITS_SHARE * len(evidence.neighbours))


def outlook(chances: Iterable[float]) -> Features:
    """What a model's second network learns from the first."""
    best = sorted(chances, reverse=True)[:MAX_FILES]
    return {"top": best[0], "log_top": log(best[0] + 1e-3), "log_total": log(sum(best) + 1e-3)}


def worth_naming(chances: Mapping[str, float]) -> list[str]:
    """A file needs a better chance the likelier it is that a right one has been named already."""
    chosen, all_wrong = [], 1.0
    for path in sorted(chances, key=lambda path: -chances[path])[:MAX_FILES]:
        if chances[path] < 1 / (all_wrong / _FIRST_CHANCE + (1 - all_wrong) / _LAST_CHANCE):
            break
        chosen.append(path)
        all_wrong *= 1 - chances[path]
    return chosen


def _chance(weights: Mapping[str, float], row: Features) -> float:
    return _logistic(sum(w if name == "bias" else w * row[name] for name, w in weights.items()))


def _logistic(odds: float) -> float:
    return 0.5 + tanh(odds / 2) / 2


def _with_evident(evidence: Evidence, guesses: list[str], chances: Features) -> list[str]:
    """The files that the prompt names come first, but leave room for those that are news."""
    named = [path for path, fits in evidence.named.items() if fits == 1 and path in chances]
    found = {*guesses, *_usual_files(evidence)} or (set() if named else _spelled_files(evidence))
    news = sorted(found.difference(named), key=lambda path: (-chances[path], path))
    return [*named[: MAX_FILES - min(len(news), _MAX_GUESSES)], *news][:MAX_FILES]


def _usual_files(evidence: Evidence) -> list[str]:
    """The files that much the same task changed, so that one task helps with the next like it."""
    if evidence.size > _NEW and (evidence.under_way or evidence.is_long):
        return []
    changes = [neighbour for neighbour in evidence.neighbours if neighbour.entry.files]
    shares = votes(close_neighbours(evidence.query.weights, changes, evidence.size))
    usual = [p for p in shares if shares[p] >= _USUAL_SHARE and p in evidence.candidates]
    usual = [path for path in usual if _words_lead_to(path, evidence, changes)]
    # The first is the most edited. The others are seldom used, unless there is little else.
    return usual if evidence.size <= _NEW and len(usual) <= MAX_FILES else usual[:1]


def _words_lead_to(path: str, evidence: Evidence, changes: Sequence[Neighbour]) -> bool:
    """False for a prompt such as "address the review", which has led to other files each time."""
    known = leading = 0.0
    for term, weight in evidence.query.weights.items():
        if led_here := [path in entry.files for entry, _ in changes if term in entry.terms]:
            known += (weight * evidence.rarity[term]) ** 2
            leading += (weight * evidence.rarity[term]) ** 2 * sum(led_here) / len(led_here)
    return leading >= _LEADING_SHARE * known


def _spelled_files(evidence: Evidence) -> set[str]:
    """Files whose name the prompt spells out in words, as "rate limiter" does rateLimiter.ts."""
    if evidence.size > _YOUNG or evidence.under_way:
        return set()
    weights, found = evidence.query.weights, set()
    subject = {term for term in weights if weights[term] >= _SUBJECT_WEIGHT and not is_common(term)}
    for path in evidence.candidates:
        name, _, whole = read_path(path.rpartition("/")[2].partition(".")[0])
        if len(words := name - {whole}) >= _SPELLED_WORDS and words <= subject:
            found.add(path)
    return found if len(found) <= _MAX_SPELLED else set()
