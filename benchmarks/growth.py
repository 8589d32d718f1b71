"""How the look-back grows: with the number of lessons, and with the size of one session.

    python benchmarks/growth.py [--lessons 1000] [--megabytes 515] [--program PATH] [CASE ...]

Each figure is set beside that for a tenth of the data. `--program` measures another installation.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from hardwon_reflect._lessonfile.managed_block import with_rules
from scratch import HARDWON, measure, scratch_home

MAX_CPU_RATIO, MAX_MEGABYTES = 10, 300
QUIET = subprocess.DEVNULL
LESSON = """---
version: 1
target: AGENTS.md
saved: 2025-01-01T00:00:00Z
before: {{hits: 3, chances: 9}}
kind: command
keys: ["command not found: {0}"]
---
# {0} is not installed

## Rule

Run `{0}` through `uv run`.
"""
CALLS = (
    ("Read", {"file_path": "src/app.py"}, "", ""),
    ("Bash", {"command": "cat build.log"}, "", ""),
    ("Bash", {"command": "pytest -v 2>&1 | tail -999"}, "", "40 passed in 0.52s"),
    ("Bash", {"command": "pytest"}, "Exit code 1\n", "E   KeyError: 'exp'\n1 failed in 0.6s"),
)


def lessons(folder: Path, options: argparse.Namespace) -> bool:
    costs = []
    (folder / ".hardwon/lessons").mkdir(parents=True)
    for size in (options.lessons // 10, options.lessons):
        names = [f"tool{number}" for number in range(size)]
        for name in names:
            (folder / f".hardwon/lessons/{name}.md").write_text(LESSON.format(name), "utf-8")
        rules = {name: f"Run `{name}` through `uv run`." for name in names}
        (folder / "AGENTS.md").write_bytes(with_rules(None, rules) or b"")
        costs.append(measure([options.program, "reflect", "lessons"], cwd=folder, stderr=QUIET).cpu)
    ratio = costs[1] / costs[0]
    print(f"{options.lessons:,} lessons: {costs[1]:.1f} s of CPU, {ratio:.1f} x a tenth of them")
    return ratio <= MAX_CPU_RATIO


def write_session(folder: Path, size: int, output_chars: int) -> None:
    """A quarter each of files read, logs printed, tests that pass and tests that fail."""
    pick = random.Random(0)
    lines = [f"worker {n} handled request {pick.randrange(9**9)} in time\n" for n in range(5000)]
    path = Path.home() / ".claude/projects/app/huge.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for number in range(size // output_chars):
            tool, given, first, last = CALLS[number % len(CALLS)]
            output = first + "".join(pick.choices(lines, k=output_chars // 47)) + last
            key, stamp = f"toolu_{number:024}", datetime.fromtimestamp(1.75e9 + number, UTC)
            use = {"type": "tool_use", "id": key, "name": tool, "input": given}
            result = {"type": "tool_result", "tool_use_id": key, "content": output}
            for kind, block in (("assistant", use), ("user", result | {"is_error": bool(first)})):
                line = {"type": kind, "uuid": kind + key, "sessionId": "huge", "cwd": str(folder)}
                line |= {"timestamp": stamp.isoformat(), "message": {"content": [block]}}
                file.write(json.dumps(line) + "\n")


def session(folder: Path, options: argparse.Namespace) -> bool:
    peaks = []
    for output_chars in (30_000, 1_000_000):
        costs = []
        for size in (options.megabytes * 10**5, options.megabytes * 10**6):
            write_session(folder, size, output_chars)
            shutil.rmtree(folder / ".hardwon", ignore_errors=True)
            argv = [options.program, "reflect", "--since", "2025-01-01"]
            costs.append(measure(argv, cwd=folder, stderr=QUIET))
        small, large = costs
        print(
            f"{options.megabytes} MB in outputs of {output_chars:,} characters: "
            f"{large.megabytes:.0f} MB, {large.megabytes / small.megabytes:.1f} x a tenth of it; "
            f"{large.cpu:.0f} s of CPU"
        )
        peaks.append(large.megabytes)
    return max(peaks) <= MAX_MEGABYTES


def main() -> None:
    cases = {case.__name__: case for case in (lessons, session)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--lessons", type=int, default=1000)
    parser.add_argument("--megabytes", type=int, default=515)
    parser.add_argument("--program", default=HARDWON)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(cases):
        parser.error(f"no such case: {', '.join(unknown)}")
    met = []
    for name in options.cases or cases:
        with scratch_home() as home:
            subprocess.run(["git", "init", "--quiet", home / "app"], check=True)
            met.append(cases[name](home / "app", options))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
