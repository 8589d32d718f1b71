"""Whether the live loop is used and whether it helps, from live tasks only.

Each figure comes with its sample size `n`, and is None where that is too small to say anything.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

from hardwon_graph.summary import LiveTask

_MIN_SAMPLE = 5  # on each side of a comparison
_MIN_TRIAL_SAMPLE = 10  # below this a bootstrap interval is too narrow to trust
_REGRET_WINDOW = 50  # "early" and "recent" are each at most this many tasks
_TREND_POINTS = 20
_RESAMPLES = 2000
_NOT_ENOUGH = "not enough data"

_WEEK = 7 * 24 * 3600
_COSTS = ("calls", "tokens", "seconds")

Figures = dict[str, Any]


class History(NamedTuple):
    """One project's live record."""

    approved: float | None  # the time of approval
    first_session: int | None  # the first that a hook saw
    tasks: Sequence[LiveTask]
    agreements: Sequence[bool] = ()  # whether a recommendation was the best path in hindsight


def measure(histories: Sequence[History], now: float) -> Figures:
    """Every metric, over one project or several."""
    tasks = sorted((task for one in histories for task in one.tasks), key=lambda task: task.time)
    finished = [task for task in tasks if task.outcome]
    agreements = [agreed for one in histories for agreed in one.agreements]
    return {
        "outcomes": _outcomes(finished),
        "activation": _activation(histories),
        "engagement": _engagement(histories, tasks, now),
        "experience_reuse": _reuse(tasks),
        "efficiency": _efficiency([task for task in finished if task.calls]),
        "routing": _sample(len(agreements), _MIN_SAMPLE, agreement=_mean(agreements, _MIN_SAMPLE)),
        "execution_regret": _regret([task.regret for task in tasks if task.regret is not None]),
        "injected": _injected(tasks),
        "holdout": _holdout([task for task in finished if task.held_out is not None]),
    }


def _outcomes(tasks: Sequence[LiveTask]) -> Figures:
    known = _successes(tasks)
    return _sample(
        len(known),
        1,
        success=sum(known),
        failure=len(known) - sum(known),
        unknown=len(tasks) - len(known),
        success_rate=_mean(known),
    )


def _activation(histories: Sequence[History]) -> Figures:
    """Over several projects: the median wait, and whether every first session was captured."""
    waits = [max(0.0, h.tasks[0].time - h.approved) for h in histories if h.tasks and h.approved]
    captured = [
        any(task.session == one.first_session for task in one.tasks)
        for one in histories
        if one.first_session is not None
    ]
    return _sample(
        len(waits),
        1,
        seconds_to_first_task=round(median(waits), 1) if waits else None,
        first_session_captured=all(captured) if captured else None,
    )


def _engagement(histories: Sequence[History], tasks: Sequence[LiveTask], now: float) -> Figures:
    """Weeks are counted from the first approval."""
    starts = [one.approved for one in histories if one.approved] + [t.time for t in tasks[:1]]
    start = min(starts, default=now)
    active = {(task.time - start) // _WEEK for task in tasks}
    weeks = int(max([0, (now - start) // _WEEK, *active])) + 1 if starts else 0
    share = round(len(active) / weeks, 4) if weeks > 1 else None
    return _sample(weeks, 2, active_weeks=len(active), share=share)


def _reuse(tasks: Sequence[LiveTask]) -> Figures:
    helped = [task.context_chars > 0 for task in tasks]
    return _sample(len(helped), 1, with_context=sum(helped), share=_mean(helped))


def _efficiency(tasks: Sequence[LiveTask]) -> Figures:
    """A correlation only: tasks that drew on experience also differ in other ways."""
    groups = {
        "with_experience": [task for task in tasks if task.context_chars],
        "without_experience": [task for task in tasks if not task.context_chars],
    }
    sides = {name: _costs(group) for name, group in groups.items()}
    enough = min(map(len, groups.values())) >= _MIN_SAMPLE
    return {
        "n": len(tasks),
        "note": "" if enough else _NOT_ENOUGH,
        "basis": "observational",
        **sides,
    }


def _costs(tasks: Sequence[LiveTask]) -> Figures:
    means = {cost: _mean([getattr(task, cost) for task in tasks], _MIN_SAMPLE) for cost in _COSTS}
    return _sample(len(tasks), _MIN_SAMPLE, **means)


def _regret(regrets: Sequence[float]) -> Figures:
    window = min(len(regrets) // 2, _REGRET_WINDOW)
    points = min(len(regrets), _TREND_POINTS)
    cuts = [len(regrets) * point // points for point in range(points + 1)] if points else []
    return _sample(
        len(regrets),
        2 * _MIN_SAMPLE,
        mean=_mean(regrets),
        window=window,
        early=_mean(regrets[:window], _MIN_SAMPLE),
        recent=_mean(regrets[len(regrets) - window :], _MIN_SAMPLE),
        trend=[_mean(regrets[start:end]) for start, end in pairwise(cuts)],
    )


def _injected(tasks: Sequence[LiveTask]) -> Figures:
    sizes = [task.context_chars + task.alert_chars for task in tasks]
    alerts = sum(task.alerts for task in tasks)
    return _sample(len(tasks), 1, characters=sum(sizes), per_task=_mean(sizes), alerts=alerts)


def _holdout(tasks: Sequence[LiveTask]) -> Figures:
    """Helped tasks minus held-out ones. Every task in the trial counts, even if told nothing."""
    helped = [task for task in tasks if not task.held_out]
    held = [task for task in tasks if task.held_out]
    differences = {
        cost: _difference(*([getattr(task, cost) for task in arm] for arm in (helped, held)))
        for cost in _COSTS
    }
    return {
        "n": len(tasks),
        "note": "" if differences["calls"] else _NOT_ENOUGH,
        "helped": len(helped),
        "held_out": len(held),
        "success_rate": _difference(_successes(helped), _successes(held), rates=True),
        **differences,
    }


def _difference(
    first: Sequence[float], second: Sequence[float], *, rates: bool = False
) -> Figures | None:
    """The difference of two means, with a 95% interval. The same data give the same interval."""
    if min(len(first), len(second)) < _MIN_TRIAL_SAMPLE:
        return None
    import numpy

    random = numpy.random.default_rng(0)

    def means(values: Sequence[float]) -> Any:
        if rates:  # resampling nothing but successes would show no doubt at all
            return random.beta(sum(values) + 0.5, len(values) - sum(values) + 0.5, _RESAMPLES)
        sample = numpy.asarray(values)
        return numpy.array([random.choice(sample, len(sample)).mean() for _ in range(_RESAMPLES)])

    low, high = numpy.quantile(means(first) - means(second), [0.025, 0.975])
    return {
        "n": len(first) + len(second),
        "difference": round(fmean(first) - fmean(second), 4),
        "interval": [round(float(low), 4), round(float(high), 4)],
    }


def _successes(tasks: Sequence[LiveTask]) -> list[bool]:
    return [task.outcome == "success" for task in tasks if task.outcome != "unknown"]


def _mean(values: Sequence[float], least: int = 1) -> float | None:
    return round(fmean(values), 4) if len(values) >= least else None


def _sample(size: int, least: int, **figures: object) -> Figures:
    return {**figures, "n": size, "note": "" if size >= least else _NOT_ENOUGH}
