"""Scores the three ways into a task, and the regret of the one that was taken."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hardwon_graph.experiences import Candidate, Experience
from hardwon_graph.records import Strategy


class Similar(NamedTuple):
    """A past task, and how much it resembles the one at hand, from 0 to 1."""

    experience: Experience
    similarity: float


class _Terms(NamedTuple):
    success: float
    seconds: float
    calls: float
    tokens: float
    risk: float
    reversibility: float


_PRIORS: dict[Strategy, _Terms] = {
    "inspect-first": _Terms(0.78, 420, 14, 5000, 0.15, 0.90),
    "test-first": _Terms(0.85, 540, 18, 6000, 0.10, 0.95),
    "incremental": _Terms(0.82, 660, 22, 8000, 0.12, 0.95),
}
STRATEGIES = tuple(_PRIORS)

_WEIGHTS = _Terms(0.55, -0.12, -0.10, -0.08, -0.08, 0.03)
_UNCERTAINTY_WEIGHT = -0.04
_PRIOR_OBSERVATIONS = 4  # a prior counts as this many tasks that are just like the one at hand
# Similarity is of words, and two wordings of one task share only so many. From here up, a task
# counts as a whole observation.
_ALIKE = 0.4
_HINDSIGHT_TRIES = 3  # a path that was lucky once or twice has not yet done best
_BY_CHANCE = 0.05  # 3 of 3 against 0 of 3 is just enough to tell two paths apart

# A cost x is scaled to x / (x + half), so that no one huge task drowns the rest. Each is half
# way at about twice its prior.
_HALF_SECONDS, _HALF_CALLS, _HALF_TOKENS = 1200, 40, 15_000
_IRREVERSIBLE_FILES = 20  # a change to this many files is as hard to take back as any


def score_paths(similar: Sequence[Similar]) -> list[Candidate]:
    """Every path, best first. Each term blends its prior with the similar tasks that took it.

    A task counts by its similarity, and not at all if its outcome is unknown.
    """
    known = _weighed(similar)
    sizes = _relative_sizes(known)
    candidates = [_score(strategy, sizes, known) for strategy in STRATEGIES]
    return sorted(candidates, key=lambda candidate: -candidate.utility)


def suggested_path(candidates: Sequence[Candidate]) -> Candidate | None:
    """The best path. None by priors alone, and no untried one while every task has succeeded."""
    tried = [one for one in candidates if one.tried]
    if not tried:
        return None
    return tried[0] if all(one.succeeded == one.tried for one in tried) else candidates[0]


def clearly_worse(best: Candidate, candidates: Sequence[Candidate]) -> Candidate | None:
    """A path that has failed more often than `best` in similar tasks, and hardly by chance."""
    for other in candidates:
        tried, succeeded = best.tried + other.tried, best.succeeded + other.succeeded
        # Fisher's exact test: the ways in which `best` could get this many of the successes.
        ways = sum(
            math.comb(best.tried, own) * math.comb(other.tried, succeeded - own)
            for own in range(best.succeeded, succeeded + 1)
        )
        if ways <= _BY_CHANCE * math.comb(tried, succeeded):
            return other
    return None


def realized_utility(experience: Experience) -> float | None:
    """What a task turned out to be worth. None if its outcome is unknown."""
    return _utility(_scaled(_observed(experience))) if _is_evidence(experience) else None


def regret(experience: Experience, candidates: Sequence[Candidate]) -> float | None:
    """The best other path's expected utility, less what the path that was taken realized.

    It is negative where the task went better than any alternative promised, and None where the
    outcome is unknown.
    """
    realized = realized_utility(experience)
    others = [one.utility for one in candidates if one.strategy != experience.strategy]
    return None if realized is None or not others else max(others) - realized


def best_in_hindsight(similar: Sequence[Similar], tries: int = _HINDSIGHT_TRIES) -> Strategy | None:
    """The path with the best mean realized utility. None unless two have had `tries` each."""
    results: dict[Strategy | None, list[tuple[float, float]]] = {}
    for past, weight in _weighed(similar):
        results.setdefault(past.strategy, []).append((weight, _utility(_scaled(_observed(past)))))
    means = {path: _mean(own) for path, own in results.items() if len(own) >= tries}
    return max(means, key=means.__getitem__) if len(means) > 1 else None


def _weighed(similar: Sequence[Similar]) -> list[Similar]:
    """The tasks that are evidence, each with its weight in place of its similarity."""
    return [
        Similar(experience, min(1.0, similarity / _ALIKE))
        for experience, similarity in similar
        if similarity > 0 and _is_evidence(experience)
    ]


def _score(strategy: Strategy, sizes: Sequence[float], known: Sequence[Similar]) -> Candidate:
    prior = _PRIORS[strategy]
    prior = prior._replace(
        seconds=prior.seconds * sizes[0],
        calls=prior.calls * sizes[1],
        tokens=prior.tokens * sizes[2],
    )
    own = [one for one in known if one.experience.strategy == strategy]
    samples = [(_PRIOR_OBSERVATIONS, prior), *((s, _observed(e)) for e, s in own)]
    scaled = [(weight, _scaled(terms)) for weight, terms in samples]
    blend = _Terms(*(_mean([(w, t[i]) for w, t in scaled]) for i in range(len(prior))))
    evidence = sum(one.similarity for one in own)
    return Candidate(
        strategy,
        utility=_utility(blend) + _UNCERTAINTY_WEIGHT / math.sqrt(1 + evidence),
        success=blend.success,
        calls=_mean([(weight, terms.calls) for weight, terms in samples]),
        evidence=evidence,
        tried=len(own),
        succeeded=sum(one.experience.outcome == "success" for one in own),
    )


def _relative_sizes(known: Sequence[Similar]) -> list[float]:
    """How many times the priors' seconds, calls and tokens this kind of task takes, on any path.

    Without it, an untried path would look cheap wherever tasks are large, and dear where small.
    """
    sizes = []
    for cost in ("seconds", "calls", "tokens"):
        ratios = [
            (similarity, getattr(past, cost) / getattr(_PRIORS[past.strategy], cost))
            for past, similarity in known
            if past.strategy
        ]
        sizes.append(_mean([(1, 1.0), *ratios]))
    return sizes


def _is_evidence(experience: Experience) -> bool:
    return experience.outcome != "unknown" and experience.strategy is not None


def _observed(experience: Experience) -> _Terms:
    return _Terms(
        success=float(experience.outcome == "success"),
        seconds=experience.seconds,
        calls=experience.calls,
        tokens=experience.tokens,
        risk=experience.failures / max(1, experience.calls),
        reversibility=max(0.0, 1 - len(experience.files) / _IRREVERSIBLE_FILES),
    )


def _scaled(terms: _Terms) -> _Terms:
    return terms._replace(
        seconds=terms.seconds / (terms.seconds + _HALF_SECONDS),
        calls=terms.calls / (terms.calls + _HALF_CALLS),
        tokens=terms.tokens / (terms.tokens + _HALF_TOKENS),
    )


def _utility(scaled: _Terms) -> float:
    return sum(weight * term for weight, term in zip(_WEIGHTS, scaled, strict=True))


def _mean(weighted: Sequence[tuple[float, float]]) -> float:
    return sum(w * value for w, value in weighted) / sum(w for w, _ in weighted)
