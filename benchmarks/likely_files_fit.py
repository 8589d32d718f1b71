"""Fit the weights of likely files, and measure them on each stream when it is left out of the fit.

    python benchmarks/likely_files_fit.py [FOLDER] [--write]

A real project differs from a stream of commits, so each stream is replayed in four ways: whole;
whole, by a user who always makes the same small talk; cut into short histories, half of them in
small trees; and as habits, a few tasks that come back again and again in other words. The other
streams' prompts serve as unrelated ones. A stream's own unrelated prompts are only ever scored.
"""

import argparse
import random
import sqlite3
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hardwon_cli.live.recall import listing, retrieval
from hardwon_graph import filenames, search
from hardwon_redact import redact
from hardwon_routing import files
from hardwon_routing.features import Evidence, Features, file_features, prompt_features
from hardwon_routing.files import Model, Network
from likely_files_chatter import chatty
from likely_files_streams import Score, Stream, Task, change_tree, load_streams, print_scores, score
from scratch import SHARED

SHORT_HISTORY = 50  # tasks
HABIT_HISTORY, HABIT_EXAMPLES = 200, 10  # tasks, and how many of them are fitted on
CHATTY_SHARE = 0.3
TALKATIVE_SHARE = 0.3  # of that user's tasks, which are fitted on
UNRELATED_SHARE = 0.5  # of the tasks, before which an unrelated prompt is asked
UNRELATED_WEIGHT = 3  # of such a prompt, against a task
BATCH, RATE = 512, 0.01


class Training(NamedTuple):
    units: int
    decay: float
    steps: int


FILES = Training(units=16, decay=3e-4, steps=8000)
CONFIDENCE = Training(units=8, decay=3e-3, steps=2000)


class Example(NamedTuple):
    source: str  # the stream that the prompt came from
    prompt: Features
    files: dict[str, Features]
    right: Sequence[str]


class Run(NamedTuple):
    stream: Stream
    examples: list[Example]  # to fit
    tasks: list[Evidence | None]  # to score
    unrelated: list[Evidence | None]


def new_index(paths: Sequence[str]) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    for statement in search.SCHEMA:
        db.execute(statement)
    listing.add(db, paths)
    return db


def walk(stream: Stream, root: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    """Yield the index as it stands before each task, and after the last."""
    change_tree(root, stream.tree, [])
    with closing(new_index(stream.tree)) as db:
        for number, task in enumerate(stream.tasks):
            change_tree(root, task.tree_add, task.tree_del)
            listing.add(db, task.tree_add)
            filenames.remove(db, map(listing.file_name, task.tree_del))
            yield db, number
            retrieval.remember(db, number, redact(task.prompt), task.files)
            change_tree(root, task.added, task.deleted)
            filenames.remove(db, map(listing.file_name, task.deleted))
        yield db, len(stream.tasks)


def replay(stream: Stream, others: Sequence[Stream], root: Path) -> Run:
    run, chance = Run(stream, [], [], []), random.Random(stream.name)

    def note(db: sqlite3.Connection, source: str, prompt: str, right: Sequence[str]) -> None:
        if db is talkative or chance.random() < CHATTY_SHARE:
            prompt = chatty(prompt, chance, fitting=True)
        if (found := retrieval.gather(db, redact(prompt), str(root))) and found.candidates:
            rows = file_features(found)
            run.examples.append(Example(source, prompt_features(found), rows, right))

    def ask(db: sqlite3.Connection, task: Task) -> None:
        note(db, stream.name, task.prompt, task.files)
        if chance.random() < UNRELATED_SHARE:
            other = chance.choice(others)
            note(db, other.name, chance.choice(other.tasks).prompt, [])

    short, talkative = new_index([]), new_index(stream.tree)
    for whole, number in walk(stream, root):
        if number == len(stream.tasks):
            run.unrelated.extend(retrieval.gather(whole, p, str(root)) for p in stream.unrelated)
            break
        if number and number % SHORT_HISTORY == 0:
            short.close()
            short = new_index(tree := short_tree(stream, number, root))
            with closing(new_index(tree)) as db:
                for count, habit in enumerate(habits(stream.tasks[:number], chance)):
                    if chance.random() < HABIT_EXAMPLES / HABIT_HISTORY:
                        ask(db, habit)
                    retrieval.remember(db, count, redact(habit.prompt), habit.files)
        task = stream.tasks[number]
        run.tasks.append(retrieval.gather(whole, redact(task.prompt), str(root)))
        ask(whole, task)
        ask(short, task)
        if chance.random() < TALKATIVE_SHARE:
            ask(talkative, task)
        talk = chatty(task.prompt, chance, fitting=True)
        retrieval.remember(talkative, number, redact(talk), task.files)
        retrieval.remember(short, number, redact(task.prompt), task.files)
    short.close()
    talkative.close()
    return run


def habits(past: Sequence[Task], chance: random.Random) -> Iterator[Task]:
    """A few recent tasks over and over, with words lost and gained, and others now and then."""
    recent = past[-SHORT_HISTORY:]
    usual = chance.sample(recent, chance.choice((1, 2, 4, 8)))
    for _ in range(HABIT_HISTORY):
        task = chance.choice(usual if chance.random() < 0.9 else recent)
        kept = [word for word in task.prompt.split()[:20] if chance.random() < 0.85]
        gained = chance.choices(chance.choice(recent).prompt.split(), k=chance.randrange(5))
        yield task._replace(prompt=" ".join(kept + gained))


def short_tree(stream: Stream, start: int, root: Path) -> list[str]:
    """The tree of a short history: in turns all files, and only those that a few tasks touch."""
    if start // SHORT_HISTORY % 2:
        tasks = stream.tasks[max(0, start - SHORT_HISTORY) : start + SHORT_HISTORY]
        return sorted({path for task in tasks for path in task.files})
    return sorted(p.relative_to(root).as_posix() for p in root.rglob("*") if p.is_file())


def train(
    rows: Sequence[Features], labels: Sequence[bool], weights: Sequence[float], plan: Training
) -> Network:
    """Adam on the weighted log loss. The inputs' scaling is folded into the first layer."""
    names = tuple(rows[0])
    raw = np.array([list(row.values()) for row in rows], np.float32)
    centre, spread = raw.mean(0), raw.std(0) + 1e-3
    x = np.c_[(raw - centre) / spread, np.ones(len(raw))]
    y, weight = np.array(labels, float), np.array(weights) / np.mean(weights)
    chance = np.random.default_rng(0)
    layers = [chance.normal(0, 0.1, s) for s in ((x.shape[1], plan.units), plan.units + 1)]
    moments = [[np.zeros_like(layer), np.zeros_like(layer)] for layer in layers]
    for step in range(plan.steps):
        batch = chance.integers(len(x), size=BATCH)
        units = np.c_[np.maximum(x[batch] @ layers[0], 0), np.ones(BATCH)]
        error = (0.5 + np.tanh(units @ layers[1] / 2) / 2 - y[batch]) * weight[batch] / BATCH
        inner = (np.outer(error, layers[1]) * (units > 0))[:, :-1]
        slopes = x[batch].T @ inner, units.T @ error
        for layer, slope, moment in zip(layers, slopes, moments, strict=True):
            slope[:-1] += plan.decay * layer[:-1]
            moment[:] = 0.9 * moment[0] + 0.1 * slope, 0.99 * moment[1] + 0.01 * slope**2
            layer -= RATE * (1 - step / plan.steps) * moment[0] / (np.sqrt(moment[1]) + 1e-7)
    scaled = layers[0][:-1].T / spread
    hidden = np.c_[scaled, layers[0][-1] - scaled @ centre]
    lowest, highest = raw.min(0), raw.max(0)
    return Network(names, *map(rounded, (lowest, highest, hidden, layers[1])))


def rounded(values: np.ndarray) -> tuple:
    return tuple(rounded(value) if value.ndim else round(float(value), 3) for value in values)


def fit(runs: Sequence[Run]) -> Model:
    """Fit on these streams alone: no prompt of another is used, not even as an unrelated one."""
    names = {run.stream.name for run in runs}
    examples = [e for run in runs for e in run.examples if e.source in names]
    pairs = [(row, path in e.right) for e in examples if e.right for path, row in e.files.items()]
    first = train(*zip(*pairs, strict=True), [1] * len(pairs), FILES)
    rows, hits = [], []
    for example in examples:
        chances = {path: first.chance(row) for path, row in example.files.items()}
        best = sorted(chances, key=chances.__getitem__)[-files.MAX_FILES :]
        rows.append(example.prompt | files.outlook(chances.values()))
        hits.append(any(path in example.right for path in best))
    weights = [1 if example.right else UNRELATED_WEIGHT for example in examples]
    return Model(first, train(rows, hits, weights, CONFIDENCE))


def measure(run: Run, model: Model) -> Score:
    tasks, unrelated = (
        [files.likely_files(evidence, model) if evidence else [] for evidence in part]
        for part in (run.tasks, run.unrelated)
    )
    return score(run.stream, tasks, unrelated)


def write(model: Model) -> None:
    target = Path(files.__file__).with_name("_weights.py")
    lines = ['"""The networks of likely files. Written by benchmarks/likely_files_fit.py."""', ""]
    lines.append("# fmt: off")
    for name, network in zip(("FILES", "CONFIDENCE"), model, strict=True):
        rows = [line for row in network.hidden for line in wrapped(row, 8)]
        lines += [f"{name} = (", *(line for part in network[:3] for line in wrapped(part, 4))]
        lines += ["    (", *rows, "    ),", *wrapped(network.output, 4), ")"]
    target.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"\nWrote {target}")


def wrapped(values: Sequence[object], indent: int) -> list[str]:
    text, margin = f"{values},".replace("'", '"'), " " * indent
    return textwrap.wrap(text, 100, initial_indent=margin, subsequent_indent=margin + " ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "replay")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    streams, runs = load_streams(options.folder), []
    if len(streams) < 3:
        parser.error("it takes three streams: one to leave out, and two unrelated to each other")
    for stream in streams:
        with tempfile.TemporaryDirectory() as root:
            runs.append(replay(stream, [s for s in streams if s is not stream], Path(root)))
    held_out = {r.stream.name: measure(r, fit([o for o in runs if o is not r])) for r in runs}
    print_scores("Each stream, with weights fitted on the others", held_out)
    model = fit(runs)
    print_scores("With weights fitted on all", {r.stream.name: measure(r, model) for r in runs})
    if options.write:
        write(model)


if __name__ == "__main__":
    main()
