"""How many real agent runs get an alert, when they are replayed through the engine.

    python benchmarks/alerts.py [TRAJECTORIES.jsonl.gz] [--show KIND]

A resolved run needed no alert, so their rate is the rate of needless interruptions. The target is
at most 10%, and at least 25% for the other runs. Each run is replayed twice: into an empty graph,
and into one that holds every run before it, which gives the engine a budget of calls from the
earlier attempts at the same task.
"""

import argparse
import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from hardwon_cli.live.engine import Engine
from hardwon_cli.projects import Checkout
from hardwon_graph import sessions
from hardwon_graph.records import AlertKind
from hardwon_graph.store import Graph
from hardwon_transcripts import calls
from hardwon_transcripts.events import Category, Event, HookEvent, Marker, Prompt, ToolCall
from scratch import SHARED, scratch_home

MAX_RESOLVED, MIN_UNRESOLVED = 0.10, 0.25
CALL_SECONDS = 25  # the runs have no times
PROJECT = "/app"  # where they worked. Nothing is read or written there
SHELLS = ("bash", "bash_run")
FILE_TOOLS: dict[str, Category] = {
    "read": "read", "ls": "search", "grep": "search", "glob": "search",
    "write": "edit", "edit": "edit", "multi_edit": "edit",
}  # fmt: skip

Run = dict[str, Any]


def events(run: Run) -> Iterator[Event]:
    yield Prompt(0, run["prompt"])
    for number, step in enumerate(run["steps"], start=1):
        yield tool_call(number, step)._replace(arguments=step["call"])
    yield Marker(len(run["steps"]) * CALL_SECONDS, "stop")


def tool_call(number: int, step: dict[str, Any]) -> ToolCall:
    begun = (number * CALL_SECONDS, str(number), step["tool"])
    if step["tool"] in SHELLS:
        call = calls.start_shell(*begun, step["command"], PROJECT)
        return calls.finish_shell(call, step["output"], step["exit_code"])
    category = FILE_TOOLS.get(step["tool"], "other")
    return ToolCall(
        *begun,
        category,
        paths=(step["path"],) if category in ("read", "edit") and step.get("path") else (),
        status="failed" if step["exit_code"] else "ok",
        output=step["output"],
    )


def replay(graph: Graph, run: Run, show: str | None) -> list[AlertKind]:
    engine = Engine(graph, Checkout(PROJECT, PROJECT))
    for number, event in enumerate(events(run)):
        said = engine.handle(HookEvent("claude-code", run["id"], PROJECT, event))
        if show and said.lower().startswith(f"[hardwon] {show.replace('_', ' ')}"):
            print(f"{run['id']}, resolved: {run['resolved']}, call {number}\n{said}\n")
    session = sessions.open_session(graph, "claude-code", run["id"], 0)
    execution = sessions.current_execution(graph, session.id)
    return [alert.kind for alert in sessions.alerts_of(graph, execution.id)] if execution else []


def report(title: str, runs: list[Run], raised: list[list[AlertKind]]) -> bool:
    """Print the shares of runs with each alert, and return whether they meet the targets."""
    kinds = get_args(AlertKind)
    print(f"\n{title:24}{'runs':>6}{'any':>8}" + "".join(f"{kind:>16}" for kind in kinds))
    shares = {}
    for resolved in (True, False):
        own = [
            found for run, found in zip(runs, raised, strict=True) if run["resolved"] == resolved
        ]
        counts, size = Counter(kind for found in own for kind in found), max(1, len(own))
        shares[resolved] = sum(map(bool, own)) / size
        row = f"{'resolved' if resolved else 'unresolved':24}{len(own):6}{shares[resolved]:8.1%}"
        print(row + "".join(f"{counts[kind] / size:16.1%}" for kind in kinds))
    return shares[True] <= MAX_RESOLVED and shares[False] >= MIN_UNRESOLVED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "runs", nargs="?", type=Path, default=SHARED / "replay/trajectories.jsonl.gz"
    )
    parser.add_argument("--show", choices=get_args(AlertKind), help="print the alerts of one kind")
    options = parser.parse_args()
    with gzip.open(options.runs, "rt", encoding="utf-8") as file:
        runs = [json.loads(line) for line in file]
    with scratch_home():
        alone = []
        for run in runs:
            with Graph(":memory:") as graph:
                alone.append(replay(graph, run, options.show))
        with Graph(":memory:") as graph:
            together = [replay(graph, run, None) for run in runs]
    met = report("No experience", runs, alone), report("With the earlier runs", runs, together)
    if not all(met):
        sys.exit("\nToo many of the resolved runs got an alert, or too few of the others.")


if __name__ == "__main__":
    main()
