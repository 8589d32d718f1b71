"""What a hook costs, in CPU, as a multiple of `python -c pass` in the same run.

    python benchmarks/hooks.py [--experiences 10000] [--rounds 15]

The graph is filled through the engine, with ten calls for each experience. Each round then plays
one task through real `hardwon hook` processes, for each agent. The figures are medians.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from hardwon_cli import projects
from hardwon_cli.live import storage
from hardwon_cli.live.engine import Engine
from hardwon_graph import summary
from hardwon_reflect.guards import CONSENT_FILE, consent
from hardwon_reflect.guards.shapes import SHAPES
from hardwon_reflect.guards.triggers import Trigger
from hardwon_reflect.lessons import Lesson, render
from hardwon_transcripts import calls
from hardwon_transcripts.events import Event, HookEvent, Marker, Prompt, ToolCall
from scratch import HARDWON, measure, scratch_home

TOOL, TURN, UNAPPROVED = 3.5, 6.0, 2.5
MAX_BYTES_PER_CALL = 1000
LONG_SESSION, LONG_TASK_CALLS = "long", 1000
GUARDS, GUARDED = 100, "100 guards:"
HUGE_BYTES, HUGE_SECONDS = 50_000_000, 2.0

VERBS = ["Fix", "Add", "Refactor", "Update", "Remove", "Speed up"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
TEST = "cd . && uv run pytest -x tests/test_{}.py 2>&1 | tail -30"
PASSED = "." * 40 + "\n40 passed in 0.52s"
FAILED = "    rows = load(path)\n" * 40 + "E   KeyError: '{}'\n1 failed, 39 passed in 0.61s"
LESSON = """---
version: 1
target: AGENTS.md
verdict: unknown
kind: command
keys:
  - "command not found: {0}"
---
# {0} is not installed

## Rule

Run `{0}` through `uv run`.
"""


class Project:
    """1,000 files and 10 saved lessons, and tasks in words of very unequal frequency."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.random = random.Random(0)
        self.words = ["".join(self.random.choices(SYLLABLES, k=3)) for _ in range(5000)]
        self.weights = [1 / rank for rank in range(1, len(self.words) + 1)]
        self.files = [f"src/{self.words[n % 40]}/{self.words[n]}.py" for n in range(1000)]
        for name in self.files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        (folder / ".hardwon/lessons").mkdir(parents=True)
        for word in self.words[:10]:
            (folder / f".hardwon/lessons/{word}.md").write_text(LESSON.format(word), "utf-8")
        subprocess.run(["git", "init", "--quiet", folder], check=True)

    def task(self) -> tuple[str, str, str]:
        """A prompt, the word that it is about, and the file of that name."""
        number = self.random.randrange(len(self.files))
        rest = " ".join(self.random.choices(self.words, self.weights, k=20))
        prompt = f"{self.random.choice(VERBS)} the {self.words[number]} so that {rest}"
        return prompt, self.words[number], str(self.folder / self.files[number])


def events(prompt: str, word: str, file: str, now: float) -> Iterator[Event]:
    def run(number: int, output: str, code: int) -> ToolCall:
        call = calls.start_shell(now, f"toolu_{number:024}", "Bash", TEST.format(word), "")
        return calls.finish_shell(call, output, code)

    def touch(number: int, category: Any) -> ToolCall:
        call = ToolCall(now, f"toolu_{number:024}", category.title(), category, paths=(file,))
        return call._replace(arguments=str(number), status="ok", output="line\n" * 400)

    yield Prompt(now, prompt)
    yield from (touch(number, "read") for number in range(6))
    yield from (run(6, FAILED.format(word), 1), touch(7, "edit"), touch(8, "edit"))
    yield from (run(9, PASSED, 0), Marker(now, "stop"))


def fill(project: Project, experiences: int) -> float:
    """Returns the bytes stored for each call, with every other table and index counted in."""
    checkout = projects.locate(str(project.folder))
    projects.approve(checkout.project)
    with storage.open_graph(checkout.project, create=True) as graph:
        with graph.transaction():
            for number in range(experiences):
                # Scoring paths for every task would take minutes. Every tenth has them.
                engine = Engine(graph, checkout, "transcript" if number % 10 else "live")
                for event in events(*project.task(), time.time() - experiences + number):
                    engine.handle(HookEvent("claude-code", f"{number:036}", checkout.tree, event))
            engine, (prompt, read, *_) = Engine(graph, checkout), events(*project.task(), 0)
            reads = (read._replace(id=str(n), arguments=str(n)) for n in range(LONG_TASK_CALLS))
            for event in (prompt, *reads):
                source = HookEvent("claude-code", LONG_SESSION, checkout.tree, event)
                engine.handle(source, can_speak=False)
        stored = summary.counts(graph)["tool_calls"]
    return Path(projects.graph_path(checkout.project)).stat().st_size / max(1, stored)


def transcript(project: Project, file: str) -> Path:
    """Of earlier turns, and longer than what any hook reads of it."""
    path = project.folder.with_name("transcript.jsonl")
    if not path.exists():
        with path.open("w", encoding="utf-8") as lines:
            for number in range(1000):
                key, given = f"toolu_{number:024}", {"file_path": file}
                for block in (
                    {"type": "tool_use", "id": key, "name": "Read", "input": given},
                    {"type": "tool_result", "tool_use_id": key, "content": "line\n" * 800},
                ):
                    line = {"timestamp": "1969-01-01T00:00:00Z", "message": {"content": [block]}}
                    print(json.dumps(line), file=lines)
    return path


def hooks(project: Project, session: str) -> Iterator[tuple[str, float, str, dict[str, Any]]]:
    """One task's hooks: a label, the budget, the agent and the payload."""
    prompt, word, file = project.task()
    common = {"session_id": session, "cwd": str(project.folder)}
    common["transcript_path"] = str(transcript(project, file))

    def event(name: str, **fields: object) -> dict[str, Any]:
        return {**common, "hook_event_name": name, **fields}

    def tool(name: str, kind: str, key: str, given: object, **fields: object) -> dict[str, Any]:
        return event(name, tool_name=kind, tool_use_id=key, tool_input=given, **fields)

    test, path, failed = {"command": TEST.format(word)}, {"file_path": file}, FAILED.format(word)
    known = {"command": f"{project.words[0]} --all"}
    missing = f"Exit code 127\nbash: line 1: {project.words[0]}: command not found"
    end, failure = "PostToolUse", "PostToolUseFailure"
    for label, budget, payload in (
        ("session start", 0, event("SessionStart", source="startup")),
        ("prompt", TURN, event("UserPromptSubmit", prompt=prompt)),
        ("tool start", TOOL, tool("PreToolUse", "Bash", "1", test)),
        ("read", TOOL, tool(end, "Read", "2", path, tool_response={"file": {"content": failed}})),
        ("edit", TOOL, tool(end, "Edit", "3", path, tool_response={"filePath": file})),
        ("passed test", TOOL, tool(end, "Bash", "1", test, tool_response={"stdout": PASSED})),
        *(
            (label, TOOL, tool(failure, "Bash", label, test, error=f"Exit code 1\n{failed}"))
            for label in ("failed test", "failed test again", "failed test, alert")
        ),
        ("failure with a lesson", TOOL, tool(failure, "Bash", "9", known, error=missing)),
        ("stop", TURN, event("Stop")),
    ):
        yield label, budget, "claude-code", payload
    for label, command in (("passes", test), ("stops", {"command": f"{project.words[10]} -v"})):
        yield f"{GUARDED} {label}", TOOL, "claude-code", tool("PreToolUse", "Bash", label, command)
    late = tool(end, "Bash", session, test, tool_response={"stdout": PASSED})
    yield "test in a long task", TOOL, "claude-code", late | {"session_id": LONG_SESSION}
    del common["transcript_path"]
    yield "Codex test", TOOL, "codex", tool(end, "Bash", "5", test, tool_response=PASSED)
    cursor = tool("postToolUse", "Shell", "6", test, tool_output=json.dumps({"stdout": PASSED}))
    yield "Cursor test", TOOL, "cursor", cursor | {"conversation_id": session}
    given = {"tool": "bash", "sessionID": session, "callID": "7", "args": test}
    result = {"output": PASSED, "metadata": {"exit": 0}}
    opencode = {"hook": "tool.execute.after", "input": given, "output": result}
    yield "OpenCode test", TOOL, "opencode", opencode | {"directory": common["cwd"]}
    elsewhere = tool("PreToolUse", "Bash", "8", test) | {"cwd": str(project.folder.parent)}
    yield "unapproved", UNAPPROVED, "claude-code", elsewhere


def huge_payloads(project: Project) -> Iterator[tuple[str, dict[str, Any]]]:
    text = "some output, line after line\n" * (HUGE_BYTES // 30)
    common = {"session_id": "huge", "cwd": str(project.folder), "hook_event_name": "PostToolUse"}
    test = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    yield "prompt", common | {"hook_event_name": "UserPromptSubmit", "prompt": text}
    yield "output", common | test | {"tool_use_id": "1", "tool_response": {"stdout": text}}
    failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{text}"}
    yield "error", common | test | {"tool_use_id": "2"} | failure
    write = {"file_path": project.files[0], "content": text}
    yield "written file", common | {"tool_name": "Write", "tool_input": write, "tool_use_id": "3"}
    yield "command", common | test | {"tool_input": {"command": text}, "tool_use_id": "4"}


def guard(project: Project) -> dict[Path, bytes]:
    """Lessons with guards, and the consent to them, for the hooks that are measured with those."""
    shapes = [Trigger(shape=name) for name in SHAPES if name != "some-tests"]
    words = project.words[10 : 10 + GUARDS - len(shapes)]
    files, given = {}, {}
    for number, trigger in enumerate([*map(Trigger, words), *shapes]):
        name, rule = f"guard-{number}", "Do it the other way."
        lesson = Lesson(id=name, title=name, rule=rule, target="AGENTS.md", guard=(trigger,))
        files[project.folder / f".hardwon/lessons/{name}.md"] = render(lesson)
        given[name] = consent.Agreement(rule, (trigger,))
    path = Path(projects.graph_path(str(project.folder))).with_name(CONSENT_FILE)
    return files | {path: consent.consent_file(given) or b""}


def hook_cost(agent: str, payload: object) -> float:
    return measure([HARDWON, "hook", agent], stdin=json.dumps(payload).encode()).cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--experiences", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    results = []  # a label, the figure, its unit and its limit
    with scratch_home() as home:
        project = Project(home / "app")
        size = fill(project, options.experiences)
        ratios, budgets, guards = defaultdict(list), {}, guard(project)
        for number in range(options.rounds + 1):
            for label, budget, agent, payload in hooks(project, f"round {number}"):
                files = guards if label.startswith(GUARDED) else {}
                for path, content in files.items():
                    path.write_bytes(content)
                base = measure([sys.executable, "-c", "pass"]).cpu
                ratios[label].append(hook_cost(agent, payload) / base)
                for path in files:
                    path.unlink()
                budgets[label] = budget
        # The first round compiles the modules and lists the project's files.
        results += [(label, median(ratios[label][1:]), "x", budgets[label]) for label in ratios]
        results.append(("stored for each call", size, "B", MAX_BYTES_PER_CALL))
        for label, payload in huge_payloads(project):
            results.append((f"50 MB {label}", hook_cost("claude-code", payload), "s", HUGE_SECONDS))
        if (log := home / ".hardwon/logs/errors.log").exists():
            sys.exit(f"Hooks failed, so the figures mean nothing:\n{log.read_text('utf-8')}")
    print(f"{options.experiences:,} experiences")
    for label, figure, unit, limit in results:
        verdict = f"{'within' if figure <= limit else 'OVER'} {limit:g} {unit}" if limit else ""
        print(f"{label:22}{figure:8.2f} {unit}   {verdict}")
    sys.exit(any(limit and figure > limit for _, figure, _, limit in results))


if __name__ == "__main__":
    main()
