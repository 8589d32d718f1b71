"""Chooses the instruction file for a rule, and warns if an agent would never see it there."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hardwon_reflect._lessonfile.links import followed
from hardwon_reflect.changes import read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.phrases import listing
from hardwon_reflect.text import encoding_of
from hardwon_transcripts.agents import registry
from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, real
from hardwon_transcripts.agents.registry import AGENTS

_HEAD_LINES = 10  # a generator leaves its mark within these
_GENERATED = (
    r"@generated|\bauto-?generated\b.*\bdo not edit|\bdo not edit\b.*\bgenerated\b"
    r"|^\W*(?:(?:note|warning)\W+)?(?:(?:this )?(?:file|document|code) (?:is|was|has been) )?"
    r"(?:auto(?:matically)?[- ]?)?generated(?: automatically| file)?"
    r"(?: (?:by|from|with)\b|[^\w`]*$|\W+do not edit)"
)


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
    found += filter(None, (_cut_off(a, target, size, root) for a in in_use if a in readers))
    found += filter(None, [_generated(target, root)])
    found += [
        f"Once {name} exists, {agent.title} reads it instead of {SHARED_FILE}. "
        f"Add the line @{SHARED_FILE} to it, or use --target {SHARED_FILE}."
        for agent in AGENTS.values()
        if agent.hides_shared_file(root, target)
    ]
    return found


def _folder_of(target: Path, root: Path) -> Path:
    """An instruction file in a subfolder is read when the agent works there."""
    nested = target.is_relative_to(root) and not target.parent.name.startswith(".")
    return target.parent if nested else root


def _reads(agent: AgentRecord, target: Path, root: Path) -> bool:
    folders = {root, _folder_of(target, root)}
    return any(real(path) == target for folder in folders for path in agent.reads(folder, target))


def _not_read(agent: AgentRecord, target: Path, root: Path) -> str:
    files = agent.reads(root, target)
    in_project = target.is_relative_to(root)
    own = [path for path in files if path.is_relative_to(root) == in_project]
    instead = next((p for p in own if in_project or p.parent == agent.home()), files[0])
    name, other = shown(target, root), shown(instead, root)
    if Path(followed(str(instead), str(root))) == target:
        advice = f"in this clone that is only Git's stand-in for a link to {name}"
    elif not agent.follows_imports:
        advice = "put the rule there too"
    elif in_project and not own:
        advice = f"add a {agent.project_file} to the project, with the line @{name}"
    else:
        path = Path(os.path.relpath(target, instead.parent)).as_posix() if in_project else name
        advice = f"add the line @{path} to it"
    return f"{agent.title} does not read {name}. It reads {other}: {advice}."


def _cut_off(agent: AgentRecord, target: Path, size: int, root: Path) -> str:
    """The files from the project's root down to the target share one budget."""
    if not agent.max_bytes:
        return ""
    folders = [f for f in _folder_of(target, root).parents if f.is_relative_to(root)]
    above = [agent.reads(folder, target)[0] for folder in reversed(folders)]
    above = [path for path in above if path.is_file() and real(path) != target]
    if size + sum(path.stat().st_size for path in above) <= agent.max_bytes:
        return ""
    names = listing([shown(path, root) for path in (*above, target)])
    advice = " together. Shorten them." if above else ". Move the block up, or shorten the file."
    return f"{agent.title} reads only the first {agent.max_bytes // 1024} KB of {names}{advice}"


def _generated(target: Path, root: Path) -> str:
    head: list[str] = []
    with suppress(ReflectError):
        content = read_file(target) or b""
        head = content.decode(encoding_of(content), "replace").splitlines()[:_HEAD_LINES]
    # A list item such as "- Do not edit generated code" is an instruction, not a mark.
    marks = [line[:300] for line in head if not re.match(r"\s*[-*+] |\s*\w", line)]
    marks += [line[:300] for line in head if re.match(r"(?i)this (file|document) ", line)]
    if not any(re.search(_GENERATED, line, re.IGNORECASE) for line in marks):
        return ""
    named = (root / name for line in marks for name in re.findall(r"[\w.][\w./-]*\.md\b", line))
    sources = [
        p for p in map(real, named) if p.is_relative_to(root) and p != target and os.path.isfile(p)
    ]
    source = shown(sources[0], root) if sources else "FILE"
    return (
        f"{shown(target, root)} is generated, so its generator may drop the rule. "
        f"Put it in the file's source with --target {source}."
    )
