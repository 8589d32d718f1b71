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
    used = [AGENTS.get(name) for name in set(agents)]
    read = [{agent.project_file, *agent.also_reads} if agent else set() for agent in used]
    own = (agent.project_file for agent in used if agent and agent.project_file != SHARED_FILE)
    read_by_all = (file for file in own if all(file in files for files in read))
    return SHARED_FILE if has_shared_file else next(read_by_all, SHARED_FILE)


def user_target(agents: Iterable[str]) -> str:
    """The file for a new rule that holds in all projects."""
    return (_only(agents) or DEFAULT).user_target() or DEFAULT.user_target()


def user_targets() -> list[str]:
    """`USER_TARGETS`, where this user has them."""
    return [agent.user_target() for agent in AGENTS.values() if agent.user_file]


def _only(agents: Iterable[str]) -> AgentRecord | None:
    names = set(agents)
    return AGENTS.get(names.pop()) if len(names) == 1 else None
