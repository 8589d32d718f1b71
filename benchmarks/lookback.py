"""Measures `usage` and `reflect --global` beside ccusage, on a corpus scaled to a given size.

    uv run python benchmarks/lookback.py [--megabytes 500] [--rounds 3] [--beside OTHER_HARDWON]

Needs npm, for ccusage, and the corpus with its `scale_corpus.py`. Every figure is CPU time, the
least of the rounds, which take turns. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scratch import HARDWON, SHARED, Cost, measure, scratch_home, terminal

CCUSAGE = "ccusage@20.0.24"
MOST_TIMES_CCUSAGE = {"usage": 2.0, "reflect": 4.0}
MOST_MEGABYTES = 200
MOST_TIMES_A_TENTH = 11.0

COMMANDS = {
    "usage": [HARDWON, "usage", "--by", "session", "--json"],
    "reflect": [HARDWON, "reflect", "--global", "--json"],
}
NARROWED = {
    "usage, the last day": [HARDWON, "usage", "--since", "1d"],
    "reflect, another project": [HARDWON, "reflect", "--project", "/nowhere"],
}


def install_ccusage(folder: Path) -> Path:
    """Its native program, without the Node launcher, whose start would count in our favour."""
    npm = ["npm", "install", "--ignore-scripts", "--no-package-lock", "--prefix", str(folder)]
    subprocess.run([*npm, CCUSAGE], check=True, stdout=subprocess.DEVNULL)
    program = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    program.chmod(0o755)
    return program


def use_corpus(folder: Path) -> None:
    os.environ.update(CLAUDE_CONFIG_DIR=str(folder / "claude"), CODEX_HOME=str(folder / "codex"))


def least(commands: dict[str, list[str]], rounds: int, home: Path) -> dict[str, Cost]:
    with terminal() as screen:  # so that the progress bar is drawn
        runs = [
            {name: measure(argv, stderr=screen, cwd=home) for name, argv in commands.items()}
            for _ in range(rounds)
        ]
    return {
        name: Cost(min(run[name].cpu for run in runs), max(run[name].megabytes for run in runs))
        for name in commands
    }


def check_totals(ccusage: list[str]) -> None:
    """A quick reader that skips work would prove nothing."""
    theirs = json.loads(subprocess.check_output(ccusage))["totals"]["totalTokens"]
    ours = json.loads(subprocess.check_output(COMMANDS["usage"]))["totals"]["tokens"]
    print(f"Tokens counted: {ours:,} by hardwon, {theirs:,} by ccusage")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus")
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--beside", help="another build's hardwon, whose reflect is measured too")
    arguments = parser.parse_args()
    other = {"reflect, the other build": [arguments.beside, *COMMANDS["reflect"][1:], "--no-write"]}
    others = NARROWED | (other if arguments.beside else {})
    corpus = arguments.corpus.resolve()

    with tempfile.TemporaryDirectory() as tools:
        ccusage = [str(install_ccusage(Path(tools))), "session", "--json", "--offline"]
        with scratch_home() as home:
            for name, size in ("full", arguments.megabytes), ("tenth", arguments.megabytes / 10):
                scale = [sys.executable, corpus / "scale_corpus.py", corpus, home / name, str(size)]
                subprocess.run(scale, check=True, stdout=subprocess.DEVNULL)
            use_corpus(home / "tenth")
            tenth = least(COMMANDS, arguments.rounds, home)
            use_corpus(home / "full")
            check_totals(ccusage)
            full = least({"ccusage": ccusage, **COMMANDS, **others}, arguments.rounds, home)

    print(f"{'':26}{'CPU s':>7}{'x ccusage':>11}{'MB':>6}{'x a tenth':>11}")
    missed = False
    for name, cost in full.items():
        ratio = cost.cpu / full["ccusage"].cpu
        line = f"{name:26}{cost.cpu:7.2f}{ratio:11.2f}{cost.megabytes:6.0f}"
        if name in COMMANDS:
            growth = cost.cpu / tenth[name].cpu
            met = ratio <= MOST_TIMES_CCUSAGE[name] and cost.megabytes < MOST_MEGABYTES
            met = met and growth <= MOST_TIMES_A_TENTH
            missed |= not met
            line += f"{growth:11.1f}  {'met' if met else 'MISSED'}"
        print(line)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
