"""Times `usage` and `reflect --global` beside ccusage, on a corpus scaled to a given size.

    uv run python benchmarks/lookback.py [--megabytes 1500] [--rounds 3]

Needs Linux, npm for ccusage, and the corpus with its `scale_corpus.py`. Each figure is the least
wall time of the rounds, which take turns. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from scratch import HARDWON, SHARED, scratch_home, terminal

CCUSAGE = "ccusage@20.0.24"
COMMANDS = {
    "usage": [HARDWON, "usage", "--by", "session", "--json"],
    "reflect": [HARDWON, "reflect", "--global", "--json"],
}
MOST_TIMES_CCUSAGE = {
    "usage, first": 1.3,
    "usage, next": 0.4,
    "reflect, first": 4,
    "reflect, next": 0.8,
}
MOST_MEGABYTES = 400
MOST_CACHE_SHARE = 0.05
SAMPLE_SECONDS = 0.05


def install_ccusage(folder: Path) -> Path:
    """Its native program, without the Node launcher, whose start would count in our favour."""
    npm = ["npm", "install", "--ignore-scripts", "--no-package-lock", "--prefix", str(folder)]
    subprocess.run([*npm, CCUSAGE], check=True, stdout=subprocess.DEVNULL)
    program = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    program.chmod(0o755)
    return program


def seconds(argv: list[str], screen: int) -> float:
    start = time.perf_counter()
    subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=screen, check=True)
    return time.perf_counter() - start


def megabytes(argv: list[str]) -> float:
    """The peak of a command and its children together. A page that they share counts for each."""
    peak = 0
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError):  # one of them has just ended
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_bytes()
                ids = [process.pid, *map(int, children.split())]
                pages = (int(Path(f"/proc/{id_}/statm").read_bytes().split()[1]) for id_ in ids)
                peak = max(peak, sum(pages))
            time.sleep(SAMPLE_SECONDS)
    return peak * os.sysconf("SC_PAGE_SIZE") / 1e6


def grow(transcript: Path) -> None:
    """Add a reply to a session of Claude Code."""
    lines = map(json.loads, transcript.read_bytes().splitlines())
    reply = [line for line in lines if line["type"] == "assistant"][-1]
    reply |= {"uuid": str(uuid.uuid4()), "timestamp": datetime.now(UTC).isoformat()}
    reply["message"]["id"] = f"msg_{uuid.uuid4().hex}"
    with transcript.open("a", encoding="utf-8") as file:
        file.write(json.dumps(reply) + "\n")


def check_totals(ccusage: list[str]) -> None:
    """A quick reader that skips work would prove nothing."""
    theirs = json.loads(subprocess.check_output(ccusage))["totals"]["totalTokens"]
    ours = json.loads(subprocess.check_output(COMMANDS["usage"]))["totals"]["tokens"]
    print(f"Tokens counted: {ours:,} by hardwon, {theirs:,} by ccusage")


def one_round(ccusage: list[str], cache: Path, largest: Path) -> dict[str, float]:
    with terminal() as screen:  # so that the progress bar is drawn
        times = {"ccusage": seconds(ccusage, screen)}
        for name, argv in COMMANDS.items():
            shutil.rmtree(cache, ignore_errors=True)
            times[f"{name}, first"] = seconds(argv, screen)
            grow(largest)
            times[f"{name}, next"] = seconds(argv, screen)
    return times


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, default=SHARED / "corpus")
    parser.add_argument("--megabytes", type=float, default=1500)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    corpus = arguments.corpus.resolve()

    with tempfile.TemporaryDirectory() as tools:
        ccusage = [str(install_ccusage(Path(tools))), "session", "--json", "--offline"]
        with scratch_home() as home:
            os.chdir(home)
            data, cache = home / "data", home / ".hardwon" / "cache"
            scale = [sys.executable, corpus / "scale_corpus.py", corpus, data]
            subprocess.run([*scale, str(arguments.megabytes)], check=True)
            os.sync()
            os.environ.update(CLAUDE_CONFIG_DIR=f"{data}/claude", CODEX_HOME=f"{data}/codex")
            check_totals(ccusage)
            largest = max(data.glob("claude/projects/*/*.jsonl"), key=os.path.getsize)
            rounds = [one_round(ccusage, cache, largest) for _ in range(arguments.rounds)]
            shutil.rmtree(cache)
            memory = max(megabytes(argv) for argv in [*COMMANDS.values()] * 2)
            share = size(cache) / size(data)

    least = {name: min(times[name] for times in rounds) for name in rounds[0]}
    print(f"ccusage: {least['ccusage']:.2f} s")
    rows = [
        (f"{name}: {least[name]:.2f} s, x ccusage", least[name] / least["ccusage"], most)
        for name, most in MOST_TIMES_CCUSAGE.items()
    ]
    rows += [("All processes, MB", memory, MOST_MEGABYTES)]
    rows += [("The cache, % of the transcripts", 100 * share, 100 * MOST_CACHE_SHARE)]
    for name, figure, most in rows:
        print(f"{name:38}{figure:8.2f}  at most {most:<5g}{'' if figure <= most else 'MISSED'}")
    return int(any(figure > most for _, figure, most in rows))


if __name__ == "__main__":
    sys.exit(main())
