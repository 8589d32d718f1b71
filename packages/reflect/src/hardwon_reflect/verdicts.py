"""Whether a lesson's mistake has become rarer, judged from the sessions before and since."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardwon_reflect.records import Tally

Suggestion = Literal["helped", "not-helped", "too-early"]

# On real histories a mistake's rate often halves with no rule at all, as the work moves on. So
# "helped" needs its odds to have fallen to a third.
_BEYOND_DRIFT = 3
_SURE_OF_A_FALL = 0.90
_SURE_OF_NO_HALVING = 0.90  # a rule that does not halve its mistake is not worth its tokens
_MIN_CHANCES = 4  # fewer sessions may all be one afternoon's task
_MIN_RELAPSES = 2  # once is never a lesson, nor the end of one
_GRID_POINTS = 4000  # resolves a rate of one session in a thousand

CAVEAT = (
    "These figures show whether a mistake became rarer, not why. A lesson is drafted after a bad "
    "run, so some fall is expected without it, and the work itself may have changed."
)


class Measurement(NamedTuple):
    before: Tally
    since: Tally
    chance_of_fall: float  # that the mistake's true rate is lower now
    suggestion: Suggestion


def measure(before: Tally, since: Tally) -> Measurement:
    """Compare the two rates by their Beta posteriors, from uniform priors."""
    rates = (np.arange(_GRID_POINTS, dtype=np.float64) + 0.5) / _GRID_POINTS
    old, new = _posterior(before, rates), _posterior(since, rates)
    below = np.cumsum(new) - new / 2
    fall = float(old @ below)
    halving = float(old @ np.interp(rates / 2, rates, below))
    # With few sessions since, the prior alone makes a rare mistake seem to have grown.
    seen_to_persist = 2 * since.hits * before.chances >= before.hits * since.chances
    suggestion: Suggestion = "too-early"
    if since.chances >= _MIN_CHANCES and before.hits:
        if _chance_of_steep_fall(before, below, rates) >= _SURE_OF_A_FALL:
            suggestion = "helped"
        elif since.hits >= _MIN_RELAPSES and seen_to_persist and 1 - halving >= _SURE_OF_NO_HALVING:
            suggestion = "not-helped"
    return Measurement(before, since, fall, suggestion)


def _chance_of_steep_fall(
    before: Tally, below: NDArray[np.float64], rates: NDArray[np.float64]
) -> float:
    """`below` is the chance that the rate since is under each of `rates`."""
    # The failure that led to the draft is no fair sample: without it there would be no lesson.
    old = _posterior(Tally(hits=before.hits - 1, chances=before.chances - 1), rates)
    lowered = rates / (_BEYOND_DRIFT * (1 - rates) + rates)
    return float(old @ np.interp(lowered, rates, below))


def _posterior(tally: Tally, rates: NDArray[np.float64]) -> NDArray[np.float64]:
    logs = tally.hits * np.log(rates) + (tally.chances - tally.hits) * np.log1p(-rates)
    weights: NDArray[np.float64] = np.exp(logs - logs.max())
    weights /= weights.sum()
    return weights
