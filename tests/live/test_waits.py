"""Today's hooks, few of which an agent waits for, give the graph that the first release's give."""

import json
from pathlib import Path

import pytest

from command_line import HARDWON
from rig.agents import ClaudeCode, Codex, CodexCodeMode, call, write
from rig.tasks import FIX_PROMPT, INVOICE, RUN_TESTS

pytestmark = pytest.mark.live

RELEASED = Path(__file__).resolve().parents[1] / "released/0.1.0/stored/app"
HOOK_FILES = {"claude-code": ".claude/settings.local.json", "codex": ".codex/hooks.json"}
GRAPH = (
    "SELECT tool, category, status, paths, edited, passed, error, subagent FROM calls ORDER BY id",
    "SELECT files, outcome, strategy, calls, failures FROM experiences",
    "SELECT error, files FROM lessons",
    "SELECT stopped, settled FROM executions",
)
# Notes each hook's process. With `delay`, those of a Read are held up, until they are killed too.
WATCHED = """#!/bin/sh
[ "$1" = hook ] || exec {hardwon} "$@"
payload=$(cat)
printf '%s\\n' "$payload" >> ~/hooks.jsonl
case $payload in *'"tool_name":"Read"'*) sleep {delay};; esac
printf %s "$payload" | {hardwon} "$@"
"""


def work(agent):
    """Plays a task with every kind of ending, and returns what the graph holds of it."""
    write(agent.project / INVOICE, "def total(price, tax):\n    return price - tax\n")
    agent.play(
        FIX_PROMPT,
        agent.read("gone.py"),
        agent.shell(RUN_TESTS),
        agent.read(INVOICE),
        agent.edit(INVOICE, "no such line", "x"),
        *[call("Write", {"file_path": str(agent.project / "refused.py"), "content": ""})]
        * isinstance(agent, ClaudeCode),
        agent.edit(INVOICE, "    return price - tax", "    return price + tax"),
        agent.shell(RUN_TESTS),
        agent.read("shipping/labels.py"),
    )
    graph = [agent.machine.rows(query) for query in GRAPH]
    agent.machine.hardwon("forget", "--yes")
    return graph


@pytest.mark.parametrize(
    ("kind", "delay"), [(ClaudeCode, 0), (ClaudeCode, 60), (Codex, 0), (CodexCodeMode, 0)]
)
def test_the_graph_is_that_of_the_released_hooks(kind, delay, machine):
    agent = kind(machine)
    name = HOOK_FILES[agent.name]
    machine.hardwon("install", agent.name)
    write(machine.project / name, (RELEASED / f"dot-{name[1:]}").read_text(encoding="utf-8"))
    agent.trust()
    expected = work(agent)
    agent.install()
    machine.program.unlink()
    write(machine.program, WATCHED.format(hardwon=HARDWON, delay=delay))
    machine.program.chmod(0o755)

    assert work(agent) == expected

    assert expected[1][0][1] == "success"
    lines = (machine.home / "hooks.jsonl").read_text(encoding="utf-8").splitlines()
    started = [json.loads(line).get("tool_name") for line in lines]
    counts = [started.count(tool) for tool in ("Bash", "Edit", "apply_patch")]
    assert counts == ([4, 1, 0] if kind is ClaudeCode else [0, 0, 0])
