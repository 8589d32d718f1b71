"""Fit the weights of likely files on real sessions, and score each team when it is left out.

    python benchmarks/likely_files.py TEAM_FOLDER... [--streams FOLDER] [--cache FILE] [--show N]

A team's folder has its transcripts in claude/ and codex/, and history.jsonl: the base tree, then
each commit's time, message, and changed and deleted paths. Its sessions are played through the
engine, which starts afresh every 4,000 calls, since a short history is the hard case. Their first
prompts are also put to a history of commits alone.

A stream is NAME.tree.txt, the files at the start; NAME.jsonl, a commit a line, whose message stands
for a prompt; and NAME.unrelated.jsonl, prompts that should get nothing.
"""

import argparse
import json
import pickle
import random
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hardwon_cli.backfill.commits import MAX_FILES, task_text
from hardwon_cli.live import learning
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.recall import listing, retrieval
from hardwon_cli.projects import Checkout
from hardwon_graph import experiences, filenames
from hardwon_graph.store import Graph
from hardwon_routing import files
from hardwon_routing.features import Evidence, Features, file_features
from hardwon_routing.prompts import starts_task
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import Event, HookEvent, Marker, Prompt, ToolCall
from hardwon_transcripts.reader import Reading, Source
from hardwon_transcripts.sessions import Session
from scratch import SHARED, scratch_home

RUN_CALLS = 4000
TIMES_COUNTED = 8  # for each file in a run, so that one habitual file cannot carry a team
WARM_UP, EVERY = 500, 3  # of a stream's commits: those that are only learned, and every n-th asked
# How much each kind of history counts in each fit.
MIX = {"sessions": {"sessions": 1}, "commits": {"commits": 0.5, "stream": 1, "unrelated": 4}}


class Question(NamedTuple):
    kind: str  # "sessions", "commits", "stream" or "unrelated"
    source: str
    run: int
    prompt: str
    evidence: Evidence | None
    known: frozenset[str] = frozenset()  # candidates that the prompt names or the agent has opened
    used: frozenset[str] = frozenset()  # opened or edited later in the session
    edited: frozenset[str] = frozenset()  # of a first prompt only, and without those that it names
    told: str = ""  # by the engine as shipped


class Project:
    """A tree of empty files, and a graph."""

    def __init__(self, folder: str) -> None:
        self.root, self.files, self.graph = folder, set[str](), Graph(":memory:")

    def change(self, added: Iterable[str], deleted: Iterable[str]) -> None:
        for name in self.files.intersection(deleted):
            self.files.remove(name)
            Path(self.root, name).unlink()
            filenames.remove(self.graph.db, [listing.file_name(name)])
        for name in sorted(filter(retrieval.is_news, set(added) - self.files)):
            path = Path(self.root, name)
            if ".." not in name and not path.exists() and not any(map(Path.is_file, path.parents)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
                self.files.add(name)
                listing.add(self.graph.db, [name])

    def forget(self) -> None:
        self.graph.close()
        self.graph = Graph(":memory:")
        listing.add(self.graph.db, sorted(self.files))
        filenames.mark_complete(self.graph.db)

    def gather(self, prompt: str, opened: Iterable[str] = ()) -> Evidence | None:
        stored = experiences.mask_prompt(prompt)
        return retrieval.gather(self.graph.db, stored, self.root, set(opened))


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def in_tree(event: Event, session: Session, root: str) -> Event:
    if not isinstance(event, ToolCall):
        return event
    paths = (relative_path(path, session, event.cwd) for path in event.paths)
    return event._replace(paths=tuple(path or "/elsewhere" for path in paths), cwd=root)


def ask(project: Project, events: Sequence[Event], at: int) -> dict[str, Any]:
    """The fields of a question about the prompt at this position."""
    prompt = events[at].text
    opened = {p for e in events[:at] if isinstance(e, ToolCall) for p in e.paths} & project.files
    later = [event for event in events[at:] if isinstance(event, ToolCall)]
    is_first = not any(isinstance(event, Prompt) for event in events[:at])
    is_task = starts_task(prompt, after_task=not is_first)
    evidence = project.gather(prompt, opened) if is_task else None
    candidates = evidence.candidates if evidence else ()
    paths = {path for call in later for path in call.paths}
    commands = "\n".join(call.command for call in later)
    edited = {p for call in later if call.category == "edit" for p in call.paths} & project.files
    return {
        "prompt": prompt,
        "evidence": evidence,
        "known": frozenset(p for p in candidates if p in opened or Path(p).name in prompt),
        "used": frozenset(path for path in candidates if path in paths or path in commands),
        "edited": frozenset(p for p in edited if is_first and Path(p).name not in prompt),
    }


def replay_team(folder: Path, live: Project, past: Project) -> Iterator[Question]:
    history, run, played = rows(folder / "history.jsonl")[::-1], 0, 0
    sources = [Source("claude-code", folder / "claude/projects"), Source("codex", folder / "codex")]
    live.forget()
    for session in sorted(Reading(sources), key=lambda session: session.start):
        while history and (not live.files or history[-1]["time"] <= session.start):
            commit = history.pop()
            live.change(commit["changed"], commit["deleted"])
            past.change(commit["changed"], commit["deleted"])
            if 0 < len(commit["changed"]) <= MAX_FILES:
                task = (commit["time"], task_text(commit["message"]), commit["changed"])
                learning.learn_commit(past.graph, str(len(history)), *task)
        if played > RUN_CALLS:
            live.forget()
            run, played = run + 1, 0
        engine = Engine(live.graph, Checkout(live.root, live.root))
        events = [in_tree(event, session, live.root) for event in session.events]
        prompts = [at for at, event in enumerate(events) if isinstance(event, Prompt)]
        for at, event in enumerate([*events, Marker(session.end, "stop")]):
            if isinstance(event, ToolCall | Prompt | Marker):
                told = engine.handle(
                    HookEvent(session.agent, session.id, live.root, event), can_speak=at in prompts
                )
            if at in prompts:
                yield Question("sessions", folder.name, run, told=told, **ask(live, events, at))
            played += isinstance(event, ToolCall)
        if prompts:
            yield Question("commits", folder.name, run, **ask(past, events, prompts[0]))


def replay_stream(tree: Path, project: Project) -> Iterator[Question]:
    name = tree.name.removesuffix(".tree.txt")
    project.change(tree.read_text("utf-8").splitlines(), [])
    for number, task in enumerate(rows(tree.with_name(f"{name}.jsonl"))):
        project.change(task["tree_add"], task["tree_del"])
        if number >= WARM_UP and number % EVERY == 0:
            evidence, right = project.gather(task["prompt"]), frozenset(task["files"])
            yield Question(
                "stream", name, number, task["prompt"], evidence, used=right, edited=right
            )
        learning.learn_commit(
            project.graph, str(number), task["time"], task["prompt"], task["files"]
        )
        project.change(task["added"], task["deleted"])
    for number, row in enumerate(rows(tree.with_name(f"{name}.unrelated.jsonl"))):
        yield Question("unrelated", name, number, row["prompt"], project.gather(row["prompt"]))


def replay(teams: Sequence[Path], streams: Path) -> Iterator[Question]:
    with scratch_home() as home:
        for team in teams:
            live, past = (Project(tempfile.mkdtemp(dir=home)) for _ in range(2))
            yield from replay_team(team, live, past)
        for tree in sorted(streams.glob("*.tree.txt")):
            yield from replay_stream(tree, Project(tempfile.mkdtemp(dir=home)))


Asked = tuple[Question, dict[str, Features]]


def fit(asked: Sequence[Asked], history: str) -> Features:
    """A logistic regression by Newton's method. A large source counts by the root of its size."""
    names = [name for name in files.WEIGHTS[history] if name != "bias"]
    examples = [
        (question, path, row)
        for question, found in asked
        if question.kind in MIX[history] and found
        if not (question.evidence.under_way or question.evidence.is_plan)
        for path, row in found.items()
        if path not in question.known and path not in question.evidence.named
    ]
    sizes = Counter(question[:2] for question, _, _ in examples)
    x = np.array([[*(row[name] for name in names), 1] for _, _, row in examples])
    y = np.array([path in question.used for question, path, _ in examples])
    share = np.array([MIX[history][q.kind] / sizes[q[:2]] ** 0.5 for q, _, _ in examples])
    share, weights, ridge = share / share.mean(), np.zeros(x.shape[1]), np.eye(x.shape[1])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-x @ weights))
        curve = (x.T * share * chance * (1 - chance)) @ x + ridge
        weights -= np.linalg.solve(curve, x.T @ (share * (chance - y)) + weights)
    return dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))


def score(asked: Iterable[Asked], weights: dict[str, Features], least: float) -> Counter[str]:
    counts, times = Counter[str](), Counter[object]()
    for question, found in asked:
        chosen = files.choose(question.evidence, found, weights, least) if found else []
        named = {path for path in chosen if path not in question.known}
        times.update((question.run, path) for path in named)
        named = {path for path in named if times[question.run, path] <= TIMES_COUNTED}
        counts.update(named=len(named), used=len(named & question.used), answered=bool(named))
        counts.update(tasks=bool(question.edited), hit=bool(named & question.edited), prompts=1)
    return counts


def report(label: str, counts: Counter[str]) -> None:
    pairs = (("used", "named"), ("hit", "tasks"), ("answered", "prompts"))
    shares = (f"{a} {counts[a] / (counts[b] or 1):4.0%} of {counts[b]:<5}" for a, b in pairs)
    print(f"  {label:12}", *shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("teams", nargs="+", type=Path)
    parser.add_argument("--streams", type=Path, default=SHARED / "replay")
    parser.add_argument("--cache", type=Path, help="keep the replay here, or take it from here")
    parser.add_argument("--least", type=float, default=files.LEAST_CHANCE, help="another cut-off")
    parser.add_argument("--show", type=int, default=0, help="print this many contexts, at random")
    options = parser.parse_args()
    if options.cache and options.cache.exists():
        questions = pickle.loads(options.cache.read_bytes())
    else:
        questions = list(replay(options.teams, options.streams))
        if options.cache:
            options.cache.write_bytes(pickle.dumps(questions))
    asked = [(q, file_features(q.evidence) if q.evidence else {}) for q in questions]
    held_out = {}
    for source in dict.fromkeys(question.source for question in questions):
        others = [one for one in asked if one[0].source != source]
        held_out[source] = {history: fit(others, history) for history in MIX}
    for kind in dict.fromkeys(question.kind for question in questions):
        print(f"{kind}, each with weights fitted on the others")
        total = Counter[str]()
        for source, weights in held_out.items():
            if own := [one for one in asked if one[0][:2] == (kind, source)]:
                report(source, counts := score(own, weights, options.least))
                total += counts
        report("all", total)
    print("Fitted on all:", {history: fit(asked, history) for history in MIX})
    spoken = [question for question in questions if question.told]
    for question in random.sample(spoken, min(options.show, len(spoken))):
        used = sorted(path for path in question.used if path in question.told)
        print(f"\n{question.source}: {question.prompt[:300]!r}\n{question.told}\nUsed: {used}")


if __name__ == "__main__":
    main()
