"""Claude Code.

The hooks go into the main working tree's `settings.local.json`: that is the only project file
whose hooks also run in a session started in a subfolder, or in another worktree. Where Claude Code
does not look there, they go into the folders in which it is likely to be started.
"""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hardwon_cli import git
from hardwon_cli.install import jsonc
from hardwon_cli.install.hook_tables import Entry, HookTable
from hardwon_cli.install.installer import (
    Installer,
    Obstacle,
    Site,
    hooks_switched_off,
    plugin_is_enabled,
    read_settings,
)
from hardwon_cli.install.parts import Part, Server
from hardwon_cli.install.program import ANY_SHELL, NAME, POSIX_SHELL, is_on_lasting_path, own_path
from hardwon_cli.install.skills import SkillFile
from hardwon_cli.install.versions import version_below
from hardwon_transcripts.agents.claude_code import tools
from hardwon_transcripts.agents.claude_code.hooks import EVENTS
from hardwon_transcripts.agents.claude_code.record import AGENT

LOCAL_SETTINGS = ".claude/settings.local.json"
IGNORE_LINES = ("# hardwon: this file holds a path of one machine.", "settings.local.json")
FINDS_ROOT_SINCE = "2.1.211"
_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_CALL: dict[str, object] = {
    "tool_name": "Bash",
    "tool_input": {"command": "echo hello"},
    "tool_use_id": "trial",
}


def _entries(event: str) -> list[Entry]:
    """Claude Code waits only where a hook may have to deny a call, or to advise on its result."""
    acting, looking = "|".join((*tools.SHELLS, *_EDITS)), "Read|Grep|Glob"
    # A subagent's calls follow the one that starts it, and these tools must know who calls them.
    announced = "^(Agent|Task|mcp__.*__(get_execution_context|choose_path|record_outcome))$"
    return {
        "PreToolUse": [
            Entry(event, "|".join(tools.SHELLS), guards_only=True),
            Entry(event, announced),
        ],
        "PostToolUse": [Entry(event, acting), Entry(event, f"^(?!({acting})$).*", waits=False)],
        "PostToolUseFailure": [
            Entry(event, f"^(?!({looking})$).*"),
            Entry(event, looking, waits=False),
        ],
    }.get(event, [Entry(event)])


ENTRIES = tuple(entry for event in EVENTS for entry in _entries(event))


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
        needed = (site.tree, site.folder) if _why_only_here(site) else (site.main_tree,)
        folders = dict.fromkeys((*needed, *filter(_has_our_hooks, site)))
        tables = [_hook_table(folder) for folder in folders]
        return [
            *tables,
            Server(site.tree / ".mcp.json", entry={"command": NAME, "args": ["mcp"]}),
            *map(_IgnoreRule.beside, tables),
            SkillFile.under(site.tree / ".claude"),
        ]

    def limits(self, site: Site) -> Iterator[str]:
        if (cause := _why_only_here(site)) and not self.has_plugin(site):
            yield (
                f"{cause}, Claude Code reads {LOCAL_SETTINGS} only in the folder where it starts."
                " Run `hardwon install claude-code` in each other subfolder or worktree where you"
                " start it, or use the plugin."
            )

    def has_plugin(self, site: Site) -> bool:
        return plugin_is_enabled(_settings_files(site))

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        return hooks_switched_off(_settings_files(site), site)


@dataclass(frozen=True, kw_only=True)
class _IgnoreRule(Part):
    """Claude Code keeps its local settings out of Git only if it made the file itself."""

    needed: bool

    @classmethod
    def beside(cls, hooks: HookTable) -> "_IgnoreRule":
        return cls(hooks.path.with_name(".gitignore"), needed=hooks.program != NAME)

    def add(self, text: str) -> str:
        return self._lines(text) + text if self.needed and not self.is_in(text) else text

    def remove(self, text: str) -> str:
        return text.replace(self._lines(text), "")

    @staticmethod
    def _lines(text: str) -> str:
        return "".join(line + jsonc.line_end(text) for line in IGNORE_LINES)


def _why_only_here(site: Site) -> str:
    """Why a session would not read the main working tree's settings from anywhere else."""
    if sys.platform == "win32":
        return "On Windows"
    places = filter(os.path.exists, (site.main_tree / name for name in ("", ".git", ".claude")))
    if any(place.stat().st_uid != os.getuid() for place in places):
        return "As another user owns this repository"
    if version := version_below(AGENT, FINDS_ROOT_SINCE):
        return f"Before version {FINDS_ROOT_SINCE} (you have {version})"
    return ""


def _hook_table(folder: Path) -> HookTable:
    """Settings that are committed get neither a path of this machine nor the form for its shell."""
    path, own = folder / LOCAL_SETTINGS, own_path()
    is_shared = os.path.exists(path) and bool(git.list_files(str(folder), LOCAL_SETTINGS))
    # Git Bash reads a backslash as an escape.
    program = NAME if not own or is_shared or is_on_lasting_path() else own.as_posix()
    # Cursor runs these hooks too, and outside Windows it appends the payload as a heredoc.
    form = ANY_SHELL if is_shared or sys.platform == "win32" else POSIX_SHELL
    return HookTable(path, agent=AGENT.name, entries=ENTRIES, program=program, form=form)


def _has_our_hooks(folder: Path) -> bool:
    return f" hook {AGENT.name}" in str(read_settings(folder / LOCAL_SETTINGS, jsonc.load))


def _settings_files(site: Site) -> list[Path]:
    """The one that wins is first."""
    return [
        (site.folder if _why_only_here(site) else site.main_tree) / LOCAL_SETTINGS,
        site.tree / ".claude/settings.json",
        AGENT.home() / "settings.json",
    ]


INSTALLER = ClaudeCodeInstaller()
