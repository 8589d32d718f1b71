"""Claude Code.

The hooks go into the main working tree's `settings.local.json`: that is the only project file
whose hooks also run in a session started in a subfolder, or in another worktree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon_cli import git
from hardwon_cli.install import jsonc
from hardwon_cli.install.installer import (
    Installer,
    Obstacle,
    Site,
    is_our_plugin,
    read_settings,
    table,
)
from hardwon_cli.install.parts import HookTable, Part, Server
from hardwon_cli.install.program import NAME, is_on_lasting_path, own_path
from hardwon_cli.install.skills import SkillFile
from hardwon_reflect.changes import shown
from hardwon_transcripts.agents.claude_code.hooks import EVENTS
from hardwon_transcripts.agents.claude_code.record import AGENT

LOCAL_SETTINGS = ".claude/settings.local.json"
IGNORE_LINES = ("# hardwon: this file holds a path of one machine.", "settings.local.json")
_CALL: dict[str, object] = {
    "tool_name": "Bash",
    "tool_input": {"command": "echo hello"},
    "tool_use_id": "trial",
}


class ClaudeCodeInstaller(Installer):
    agent = AGENT
    next_step = (
        'Start a new Claude Code session here, and allow the "hardwon" MCP server when asked.'
    )
    trial = (
        ("UserPromptSubmit", {"prompt": "Check that the hooks record this small task"}),
        ("PreToolUse", _CALL),
        ("PostToolUse", {**_CALL, "tool_response": {"stdout": "hello", "stderr": ""}}),
    )

    def parts(self, site: Site) -> list[Part]:
        settings = site.main_tree / LOCAL_SETTINGS
        program = _program(site.main_tree)
        return [
            HookTable(settings, agent=AGENT.name, events=EVENTS, program=program),
            Server(site.tree / ".mcp.json", entry={"command": NAME, "args": ["mcp"]}),
            _IgnoreRule(settings.with_name(".gitignore"), needed=program != NAME),
            SkillFile.under(site.tree / ".claude"),
        ]

    def has_plugin(self, site: Site) -> bool:
        states = [
            state
            for _, settings in _settings(site)
            for key, state in table(settings, "enabledPlugins").items()
            if is_our_plugin(key)
        ]
        return bool(states) and states[0] is True

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        deciding = [(path, found) for path, found in _settings(site) if "disableAllHooks" in found]
        if deciding and deciding[0][1]["disableAllHooks"]:
            where = shown(deciding[0][0], site.tree)
            yield Obstacle("All hooks are switched off.", f'Remove "disableAllHooks" from {where}.')


@dataclass(frozen=True, kw_only=True)
class _IgnoreRule(Part):
    """Claude Code keeps its local settings out of Git only if it made the file itself."""

    needed: bool

    def add(self, text: str) -> str:
        return self._lines(text) + text if self.needed and not self.is_in(text) else text

    def remove(self, text: str) -> str:
        return text.replace(self._lines(text), "")

    @staticmethod
    def _lines(text: str) -> str:
        return "".join(line + jsonc.line_end(text) for line in IGNORE_LINES)


def _program(tree: Path) -> str:
    """The bare name if that will be found, or if the settings are committed; else our own path."""
    path = own_path()
    if path is None or is_on_lasting_path() or _is_tracked(tree, LOCAL_SETTINGS):
        return NAME
    return path.as_posix()  # Git Bash reads a backslash as an escape


def _is_tracked(tree: Path, name: str) -> bool:
    return (tree / name).exists() and bool(git.list_files(str(tree), name))


def _settings(site: Site) -> list[tuple[Path, dict[str, Any]]]:
    """The settings files, the one that wins first."""
    paths = (
        site.main_tree / LOCAL_SETTINGS,
        site.tree / ".claude/settings.json",
        AGENT.home() / "settings.json",
    )
    return [(path, read_settings(path, jsonc.load)) for path in paths]


INSTALLER = ClaudeCodeInstaller()
