"""What the installer and the doctor need to know of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hardwon_cli.install.parts import Part, decode
from hardwon_cli.install.program import NAME
from hardwon_cli.projects import Checkout
from hardwon_reflect.changes import Plan, read_file
from hardwon_reflect.errors import ReflectError
from hardwon_transcripts.agents.base import AgentRecord


class Obstacle(NamedTuple):
    cause: str
    fix: str


class Site(NamedTuple):
    """Where an agent's project files go. The two differ only in a linked worktree."""

    tree: Path
    main_tree: Path

    @classmethod
    def of(cls, checkout: Checkout) -> "Site":
        tree, project = Path(checkout.tree), Path(checkout.project)
        # The project of a bare repository's worktree is not a working tree.
        return cls(tree, project if (project / ".git").is_dir() else tree)


class Installer(ABC):
    agent: AgentRecord
    next_step: str  # what only the user can do, once the files are written
    trial: tuple[tuple[str, dict[str, object]], ...] = ()  # events and payloads of one tool call

    @abstractmethod
    def parts(self, site: Site) -> list[Part]:
        """What to add, the hooks first."""

    def has_plugin(self, site: Site) -> bool:
        """Whether the agent's own settings show our plugin, switched on."""
        return False

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        """What in the agent's own settings keeps our hooks from running."""
        return iter(())

    def after_uninstall(self, site: Site, plan: Plan) -> Iterator[str]:
        """What an uninstall leaves for the user to do."""
        return iter(())


def read_settings(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    """An agent's own settings, to look at only. Empty if they cannot be read."""
    try:
        return table(parse(decode(read_file(path))))
    except (ValueError, ReflectError):
        return {}


def table(settings: object, *keys: str) -> dict[str, Any]:
    """The table under `keys`, or an empty one."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def is_our_plugin(plugin_id: str) -> bool:
    """Whether `name@marketplace` is ours, from whichever marketplace."""
    return plugin_id.startswith(f"{NAME}@")
