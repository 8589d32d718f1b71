"""The wait that hardwon adds to 100 mixed tool calls in the real Claude Code and Codex.

    uv run python benchmarks/waits.py [--rounds 5] [--agent codex] [--beside OTHER_HARDWON]

Needs what the live tests need, and a quiet machine. A scripted model that answers at once makes the
calls, one in each reply. They are timed by the clock, without hardwon and after `hardwon install`,
each time in a new home and after a short session that warms the caches. The set-ups take turns, and
the least time of each counts. Exits 1 if the target is missed.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from scratch import HARDWON

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))
from rig import agents, machine, programs

MOST_OF_THE_OTHER_BUILD = 0.4
CALLS = 100
PROMPT = "Add the discounts to the invoice total"
NONE, OURS, OTHER = "without hardwon", "this build", "the other build"

# Of every 100 calls in the open teams' sessions. Claude Code's subagents, plans and MCP tools count
# as "plan". Codex's polls of a running command are left out, as they reach no hook.
MIXES = {
    agents.ClaudeCode: {"shell": 40, "failure": 2, "edit": 21, "read": 18, "search": 6, "plan": 13},
    agents.Codex: {"shell": 58, "failure": 3, "edit": 10, "read": 16, "search": 11, "plan": 2},
}


def step(agent: Any, kind: str, number: int) -> dict[str, Any]:
    """No two are alike, so that no alert interrupts the work."""
    name, is_codex = f"notes/{number}.txt", isinstance(agent, agents.Codex)
    agents.write(agent.project / name, "old\n")
    if kind == "edit" and not is_codex:  # an Edit would need a Read first
        return agents.call("Write", {"file_path": f"{agent.project / name}.new", "content": "new"})
    if kind == "search" and not is_codex:
        return agents.call("Grep", {"pattern": "old", "path": name})
    if kind == "plan" and not is_codex:
        return agents.call("ToolSearch", {"query": f"select:Read,Tool{number}"})
    return {
        "shell": agent.shell(f"git log --oneline -n {number + 1}"),
        "failure": agent.shell(f"git show missing-{number}"),
        "edit": agent.edit(name, "old", "new"),
        "read": agent.read(name),
        "search": agent.shell(f"grep -n old {name}"),
        "plan": agents.call("view_image", {"path": name}),
    }[kind]


def session(kind: Any, hardwon: str, tools: dict[str, Path]) -> tuple[float, float]:
    """The seconds that the calls took, and those of the whole session."""
    with tempfile.TemporaryDirectory(prefix="hardwon-benchmark-") as folder:
        host = machine.Machine(Path(folder).resolve(), tools)
        agent = kind(host)
        host.program.unlink()
        if hardwon:
            host.program.symlink_to(hardwon)
            agent.install()
        agent.play("Say hello to the billing team", agent.shell("echo hello"))
        mix = [name for name, share in MIXES[kind].items() for _ in range(share)]
        mix.remove("shell")  # the second half of one, and the first of another, read the clock
        random.Random(0).shuffle(mix)
        clock = agent.shell("date +%s.%N >> notes/clock")
        steps = [clock, *(step(agent, name, n) for n, name in enumerate(mix)), clock, "Done."]
        allowed = [a.replace("Edit,", "Write,Grep,") for a in agent.headless(PROMPT)]
        started = time.monotonic()
        done = agent.run(*allowed, steps=steps)
        whole = time.monotonic() - started
        if done.unplayed:
            sys.exit(f"{agent.name} did not make every call:\n{done.stdout}{done.stderr}")
        if hardwon:
            check_capture(host)
        first, last = map(float, (host.project / "notes/clock").read_text("utf-8").split())
    return last - first, whole


def check_capture(host: Any) -> None:
    """A quick hook that records nothing would prove nothing."""
    statuses = dict(host.rows("SELECT status, count(*) FROM calls WHERE execution = 2 GROUP BY 1"))
    worked = statuses.get("ok", 0) + statuses.get("empty", 0)
    if sum(statuses.values()) != CALLS + 1 or worked < 0.95 * CALLS:
        sys.exit(f"The graph does not hold the calls that were made: {statuses}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--agent", choices=[kind.name for kind in MIXES])
    parser.add_argument("--beside", type=os.path.abspath, help="another build's hardwon")
    options = parser.parse_args()
    builds = {NONE: "", OURS: HARDWON} | ({OTHER: options.beside} if options.beside else {})
    tools, missed = programs.install(dict(os.environ)), False
    print(f"{'':30}{'calls, s':>9}{'spread':>8}{'added':>7}{'session, s':>12}{'added':>7}")
    for kind in (kind for kind in MIXES if options.agent in (None, kind.name)):
        runs, names = defaultdict(list), list(builds)
        for number in range(options.rounds):
            for name in names[number % len(names) :] + names[: number % len(names)]:
                runs[name].append(session(kind, builds[name], tools))
        calls = {name: min(seconds for seconds, _ in runs[name]) for name in builds}
        whole = {name: min(seconds for _, seconds in runs[name]) for name in builds}
        for name in builds:
            spread = max(runs[name])[0] - calls[name]
            print(
                f"{kind.name + ', ' + name:30}{calls[name]:9.2f}{spread:8.2f}"
                f"{calls[name] - calls[NONE]:7.2f}{whole[name]:12.2f}"
                f"{whole[name] - whole[NONE]:7.2f}"
            )
        if options.beside:
            share = (calls[OURS] - calls[NONE]) / (calls[OTHER] - calls[NONE])
            missed |= share > MOST_OF_THE_OTHER_BUILD
            verdict = "MISSED" if share > MOST_OF_THE_OTHER_BUILD else "met"
            print(f"{kind.name}: {share:.0%} of the other build's wait, {verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
