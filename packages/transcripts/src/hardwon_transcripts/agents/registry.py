"""Every agent's record, and the instruction files that follow from them."""

from collections.abc import Iterable
from itertools import chain, zip_longest

from hardwon_transcripts.agents import NAMES, load
from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord

AGENTS: dict[str, AgentRecord] = {name: load(name, "record").AGENT for name in NAMES}
WITH_TRANSCRIPTS = {name: agent for name, agent in AGENTS.items() if agent.has_transcripts}
DEFAULT = AGENTS[NAMES[0]]  # its files are proposed where the sessions point to no single agent

PROJECT_TARGETS = tuple(dict.fromkeys([SHARED_FILE, *(a.project_file for a in AGENTS.values())]))
USER_TARGETS = tuple(agent.user_file for agent in AGENTS.values() if agent.user_file)


def project_files() -> list[str]:
    """Globs of a project's instruction files, with every agent's first choice before any second."""
    own = (filter(SHARED_FILE.__ne__, (a.project_file, *a.other_files)) for a in AGENTS.values())
    return [SHARED_FILE, *filter(None, chain(*zip_longest(*own)))]


def project_target(agents: Iterable[str], *, has_shared_file: bool) -> str:
    """The file for a new rule in a project that uses these agents."""
    names = set(agents)
    if has_shared_file or not names <= AGENTS.keys():
        return SHARED_FILE
    used = [AGENTS[name] for name in names]
    for file in {agent.project_file for agent in used} - {SHARED_FILE}:
        if all(file in (agent.project_file, *agent.also_reads) for agent in used):
            return file
    return SHARED_FILE


def user_target(agents: Iterable[str]) -> str:
    """The file for a new rule that holds in all projects."""
    return (_only(agents) or DEFAULT).user_target() or DEFAULT.user_target()


def user_targets() -> list[str]:
    """`USER_TARGETS`, where this user has them."""
    return [agent.user_target() for agent in AGENTS.values() if agent.user_file]


def _only(agents: Iterable[str]) -> AgentRecord | None:
    names = set(agents)
    return AGENTS.get(names.pop()) if len(names) == 1 else None
