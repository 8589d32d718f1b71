"""Chooses the instruction file for a rule, and warns if an agent would never see it there."""

from collections.abc import Iterable
from pathlib import Path

from hardwon_reflect.changes import shown
from hardwon_reflect.phrases import listing
from hardwon_transcripts.agents import registry
from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, real
from hardwon_transcripts.agents.registry import AGENTS


def agents_in_use(root: Path, seen: Iterable[str] = ()) -> list[str]:
    """Those `seen` in transcripts and those with files in the project; else those installed."""
    here = [name for name, a in AGENTS.items() if any((root / s).exists() for s in a.signs)]
    return [*seen, *here] or [name for name, agent in AGENTS.items() if agent.home().is_dir()]


def usual_target(root: Path | None, agents: Iterable[str]) -> str:
    """The instruction file of the project at `root`, or the user's own."""
    if root is None:
        return registry.user_target(agents)
    return registry.project_target(agents, has_shared_file=(root / SHARED_FILE).exists())


def reading_warnings(target: Path, size: int, root: Path, agents: Iterable[str]) -> list[str]:
    """Why these agents would miss a rule at the end of `target`, when that has `size` bytes."""
    name = shown(target, root)
    readers = [agent for agent in AGENTS.values() if _reads(agent, target, root)]
    used = set(agents)
    in_use = [agent for agent in AGENTS.values() if agent.name in used]
    found = [_not_read(agent, target, root) for agent in in_use if agent not in readers]
    if not in_use and not readers:
        usual = listing(registry.PROJECT_TARGETS, "or")
        found.append(f"No agent reads {name} by itself. They read {usual}.")
    found += [
        f"{agent.title} reads only the first {agent.max_bytes // 1024} KB of {name}. "
        "Move the block up, or shorten the file."
        for agent in in_use
        if agent in readers and agent.max_bytes and size > agent.max_bytes
    ]
    found += [
        f"Once {name} exists, {agent.title} reads it instead of {SHARED_FILE}. "
        f"Add the line @{SHARED_FILE} to it, or use --target {SHARED_FILE}."
        for agent in AGENTS.values()
        if agent.hides_shared_file(root, target)
    ]
    return found


def _reads(agent: AgentRecord, target: Path, root: Path) -> bool:
    # An instruction file in a subfolder is read when the agent works there.
    nested = target.is_relative_to(root) and not target.parent.name.startswith(".")
    folders = {root, target.parent} if nested else {root}
    return any(real(path) == target for folder in folders for path in agent.reads(folder, target))


def _not_read(agent: AgentRecord, target: Path, root: Path) -> str:
    files = agent.reads(root, target)
    in_project = target.is_relative_to(root)
    instead = next((path for path in files if path.is_relative_to(root) == in_project), files[0])
    name, other = shown(target, root), shown(instead, root)
    advice = f"add the line @{name} to it" if agent.follows_imports else "put the rule there too"
    return f"{agent.title} does not read {name}. It reads {other}: {advice}."
