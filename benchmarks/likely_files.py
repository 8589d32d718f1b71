"""Replay streams of tasks through the engine as shipped, and score the files that it suggests.

    python benchmarks/likely_files.py [FOLDER] [--chatty]

Each task is a session of its own in a real Git working tree: the prompt is answered from the past
alone, then the task's files are edited. What is scored is the context that the prompt's hook would
send, and for an unrelated prompt any context at all is a fault. likely_files_streams.py describes
the streams.
"""

import argparse
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from hardwon_cli import projects
from hardwon_cli.live import storage
from hardwon_cli.live.advice import briefing
from hardwon_cli.live.engine import Engine
from hardwon_transcripts.events import Event, HookEvent, Marker, Prompt, ToolCall
from likely_files_chatter import chatty
from likely_files_streams import (
    Score,
    Stream,
    Task,
    change_tree,
    load_streams,
    mean,
    print_scores,
    score,
)
from scratch import SHARED, scratch_home

LEAST_HIT, LEAST_PRECISION, MOST_FALSE = 0.58, 0.52, 0.11


def play(engine: Engine, root: Path, session: str, task: Task) -> list[str]:
    """One task from start to stop. Returns the files that were suggested for it."""

    def send(event: Event) -> str:
        return engine.handle(HookEvent("claude-code", session, str(root), event))

    change_tree(root, task.tree_add, task.tree_del)
    send(Marker(task.time, "start"))
    suggested = re.search(
        r"^Likely files: (.*)", send(Prompt(task.time, task.prompt)), re.MULTILINE
    )
    change_tree(root, task.added, task.deleted)
    for path in task.files:
        send(ToolCall(task.time, path, "Edit", "edit", paths=(path,), arguments=path, status="ok"))
    send(Marker(task.time, "stop"))
    return [name.strip("`") for name in suggested[1].split(", ")] if suggested else []


def replay(stream: Stream, root: Path, reword: Callable[[str], str]) -> Score:
    subprocess.run(["git", "init", "--quiet", root], check=True)
    change_tree(root, stream.tree, [])
    checkout = projects.locate(str(root))
    projects.approve(checkout.project)
    with storage.open_graph(checkout.project, create=True) as graph:
        engine = Engine(graph, checkout)
        answers = [
            play(engine, root, str(number), task._replace(prompt=reword(task.prompt)))
            for number, task in enumerate(stream.tasks)
        ]
    unrelated = [briefing.preview(checkout, reword(prompt)).text for prompt in stream.unrelated]
    return score(stream, answers, unrelated)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "replay")
    parser.add_argument("--chatty", action="store_true", help="wrap each prompt in small talk")
    options = parser.parse_args()
    streams, chance = load_streams(options.folder), random.Random(0)

    def reword(prompt: str) -> str:
        return chatty(prompt, chance, fitting=False) if options.chatty else prompt

    with scratch_home() as home:
        scores = {stream.name: replay(stream, home / stream.name, reword) for stream in streams}
    print_scores("Through the engine, at its shipped settings", scores)
    hit, precision, false, gone, *_ = mean(scores.values())
    if hit < LEAST_HIT or precision < LEAST_PRECISION or false > MOST_FALSE or gone:
        sys.exit("Below the floor.")


if __name__ == "__main__":
    main()
