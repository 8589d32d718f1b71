"""Runs the same tasks in both arms, and reports the difference."""

import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from hardwon_cli.insights.status import comparable
from hardwon_cli.live.engine import Engine
from hardwon_cli.projects import Checkout
from hardwon_cli.settings import Settings
from hardwon_cli.simulation.agent import Episode, SimulatedAgent
from hardwon_cli.simulation.assumptions import BEHAVIOUR, CAVEAT, FAMILIES, OTHER_FILES
from hardwon_graph import summary
from hardwon_graph.records import Strategy
from hardwon_graph.store import Graph
from hardwon_routing.paths import best_in_hindsight
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.hooks import read_hook

VERSION = 1
ARMS = ("unguided", "guided")


class Scored(NamedTuple):
    """An episode, and what the engine made of it."""

    episode: Episode
    late: bool  # it is in the second half of its run
    regret: float | None
    recommended: Strategy | None
    hindsight: Strategy | None  # as `hardwon status` judges it; only for a late, guided episode
    hindsight_after_one_try: Strategy | None


class _Hooks:
    """Takes payloads to an engine, on a clock of its own."""

    def __init__(self, graph: Graph, tree: str) -> None:
        self._engine = Engine(graph, Checkout(tree, tree), settings=Settings())
        self._tree = tree
        self._now = 0.0
        self.session = ""

    def __call__(self, fields: dict[str, object]) -> str:
        payload = {"session_id": self.session, "cwd": self._tree, **fields}
        (source,) = read_hook("claude-code", "", payload)
        self._now += BEHAVIOUR.call_seconds if isinstance(source.event, ToolCall) else 0
        return self._engine.handle(source._replace(event=source.event._replace(time=self._now)))


def run_trial(episodes: int, seeds: int, progress: Callable[[int, int], None]) -> dict[str, Any]:
    """The benchmark's report. The same arguments give the same one. No project is touched."""
    results: dict[str, list[Scored]] = {arm: [] for arm in ARMS}
    runs = [(seed, arm) for seed in range(seeds) for arm in ARMS]
    with tempfile.TemporaryDirectory(prefix="hardwon-simulation-") as folder:
        tree = Path(folder).resolve()
        for name in (*OTHER_FILES, *(file for family in FAMILIES for file in family.files)):
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).touch()
        for done, (seed, arm) in enumerate(runs):
            progress(done, len(runs))
            results[arm] += run_arm(str(tree), seed, episodes, guided=arm == "guided")
    arms = {arm: _figures(results[arm]) for arm in ARMS}
    return {
        "version": VERSION,
        "caveat": CAVEAT,
        "episodes": episodes,
        "seeds": seeds,
        **arms,
        "change": {
            cost: round(arms["guided"][cost] / arms["unguided"][cost] - 1, 4)
            for cost in ("calls", "tokens", "seconds")
        },
        "routing": _routing([result for result in results["guided"] if result.late]),
        "assumptions": {
            "behaviour": BEHAVIOUR._asdict(),
            "families": [family._asdict() for family in FAMILIES],
            "other_files": OTHER_FILES,
        },
    }


def run_arm(tree: str, seed: int, episodes: int, *, guided: bool) -> list[Scored]:
    """One project's life, from an empty graph."""
    families = random.Random(seed).choices(FAMILIES, k=episodes)
    with Graph(":memory:") as graph:
        hooks, played = _Hooks(graph, tree), []
        for number, family in enumerate(families):
            hooks.session = f"{seed} {number}"
            played.append(SimulatedAgent(hooks, family, hooks.session, guided=guided).work())
        results = []
        for number, task in enumerate(summary.live_tasks(graph)):
            late = number >= episodes // 2
            similar = comparable(graph, task.id) if late and guided else []
            best = best_in_hindsight(similar), best_in_hindsight(similar, tries=1)
            results.append(Scored(played[number], late, task.regret, task.recommended, *best))
    return results


def _figures(results: Sequence[Scored]) -> dict[str, Any]:
    episodes = [result.episode for result in results]
    return {
        "success_rate": _mean(episode.succeeded for episode in episodes),
        "calls": _mean(episode.calls for episode in episodes),
        "tokens": _mean(episode.tokens for episode in episodes),
        "seconds": _mean(episode.calls * BEHAVIOUR.call_seconds for episode in episodes),
        "regret_first_half": _mean(result.regret for result in results if not result.late),
        "regret_second_half": _mean(result.regret for result in results if result.late),
    }


def _routing(results: Sequence[Scored]) -> dict[str, Any]:
    """Hindsight sees only the outcomes that came up. The simulator also knows their odds."""
    judged = [result for result in results if result.hindsight]
    return {
        "agreement": _mean(result.recommended == result.hindsight for result in judged),
        "n": len(judged),
        "agreement_after_one_try": _mean(
            result.recommended == result.hindsight_after_one_try
            for result in results
            if result.hindsight_after_one_try
        ),
        "agreement_with_odds": _mean(r.recommended == _likeliest(r.episode) for r in results),
    }


def _likeliest(episode: Episode) -> Strategy:
    """In every family, the path that is likeliest to succeed is also the cheapest."""
    return max(episode.family.success, key=episode.family.success.__getitem__)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
