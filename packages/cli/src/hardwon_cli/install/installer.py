"""What the installer and the doctor need to know of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hardwon_cli.install import jsonc
from hardwon_cli.install.parts import Part, decode
from hardwon_cli.install.program import NAME
from hardwon_cli.install.versions import version_below
from hardwon_cli.projects import Checkout
from hardwon_reflect.changes import Plan, read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.phrases import listing
from hardwon_transcripts.agents.base import AgentRecord


class Obstacle(NamedTuple):
    cause: str
    fix: str


class Site(NamedTuple):
    """Where an agent's project files go."""

    tree: Path
    main_tree: Path  # the same, except in a linked worktree
    folder: Path  # in `tree`: where the user is, and so is likely to start the agent

    @classmethod
    def of(cls, checkout: Checkout) -> "Site":
        tree, project, here = Path(checkout.tree), Path(checkout.project), Path.cwd().resolve()
        # The project of a bare repository's worktree is not a working tree.
        main_tree = project if (project / ".git").is_dir() else tree
        return cls(tree, main_tree, here if here.is_relative_to(tree) else tree)

    @property
    def trees(self) -> tuple[Path, Path]:
        return self.tree, self.main_tree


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

    def limits(self, site: Site) -> Iterator[str]:
        """What the user should know of an install that works."""
        return iter(())

    def version_obstacles(self) -> Iterator[Obstacle]:
        title, least = self.agent.title, self.agent.least_version
        if found := version_below(self.agent, least):
            cause = f"Version {found} is older than {least}, the oldest that hardwon supports."
            yield Obstacle(cause, f"Update {title}, then run: {NAME} install {self.agent.name}")

    def after_uninstall(self, site: Site, plan: Plan) -> Iterator[str]:
        """What an uninstall leaves for the user to do."""
        return iter(())


def served_twice(part: Part, site: Site) -> Iterator[Obstacle]:
    """For a file that can be read and understood."""
    if len(names := part.server_names(decode(read_file(part.path)))) > 1:
        listed = listing([f'"{name}"' for name in names], "and")
        cause = f"{shown(part.path, site.tree)} starts hardwon's server as {listed}."
        yield Obstacle(cause, "Keep one of these entries, or each tool is offered more than once.")


def read_settings(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    """An agent's own settings, to look at only. Empty if they cannot be read."""
    try:
        return table(parse(decode(read_file(path))))
    except (ValueError, ReflectError):
        return {}


def hooks_switched_off(files: Iterable[Path], site: Site) -> Iterator[Obstacle]:
    """For settings in Claude Code's form. The first file that has the key decides."""
    for path in files:
        if "disableAllHooks" in (settings := read_settings(path, jsonc.load)):
            if settings["disableAllHooks"]:
                fix = f'Remove "disableAllHooks" from {shown(path, site.tree)}.'
                yield Obstacle("All hooks are switched off.", fix)
            return


def plugin_is_enabled(files: Iterable[Path]) -> bool:
    """For settings in Claude Code's form. The first file that names our plugin decides."""
    listed = (table(read_settings(path, jsonc.load), "enabledPlugins") for path in files)
    states = (state for found in listed for key, state in found.items() if is_our_plugin(key))
    return next(states, False) is True


def table(settings: object, *keys: str) -> dict[str, Any]:
    """The table under `keys`, or an empty one."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def is_our_plugin(plugin_id: str) -> bool:
    """Whether `name@marketplace` is ours, from whichever marketplace."""
    return plugin_id.startswith(f"{NAME}@")
