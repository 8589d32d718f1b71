"""Copilot CLI."""

import os
from collections.abc import Iterator
from pathlib import Path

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
from hardwon_cli.install.program import NAME
from hardwon_cli.install.skills import SkillFile
from hardwon_transcripts.agents.base import real
from hardwon_transcripts.agents.copilot.hooks import EVENTS, NEED_CALLER
from hardwon_transcripts.agents.copilot.record import AGENT
from hardwon_transcripts.agents.copilot.tools import SHELLS

HOOKS = f".github/hooks/{NAME}.json"
SERVERS, OTHER_SERVERS = ".mcp.json", ".github/mcp.json"  # it reads only the first that exists
_BEFORE_CALLS = (
    Entry("preToolUse", "|".join(SHELLS), guards_only=True),
    Entry("preToolUse", f".*-({'|'.join(NEED_CALLER)})"),
)
ENTRIES = tuple(
    entry
    for event in EVENTS
    for entry in (_BEFORE_CALLS if event == "preToolUse" else [Entry(event)])
)


class CopilotInstaller(Installer):
    agent = AGENT
    next_step = "Start a new Copilot CLI session here, and trust the folder when asked."

    def parts(self, site: Site) -> list[Part]:
        entry = {"command": NAME, "args": ["mcp"]}
        first = Server(site.tree / SERVERS, entry=entry, borrowed=True)
        other = Server(site.tree / OTHER_SERVERS, entry=entry)
        servers = [first] if first.path.exists() or not other.path.exists() else [other]
        if other not in servers and other.is_present():
            servers.append(other)
        return [
            HookTable(
                site.tree / HOOKS,
                agent=AGENT.name,
                entries=ENTRIES,
                flat=True,
                blank={"version": 1},
            ),
            *servers,
            SkillFile.under(site.tree / ".github"),
        ]

    def has_plugin(self, site: Site) -> bool:
        return plugin_is_enabled([AGENT.home() / "settings.json"])

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        names = (
            f"{f}/settings{end}"
            for end in (".local.json", ".json")
            for f in (".github/copilot", ".claude")
        )
        files = [*(site.tree / name for name in names), AGENT.home() / "settings.json"]
        yield from hooks_switched_off(files, site)
        yield from hooks_switched_off([site.tree / HOOKS], site)
        if not self.has_plugin(site) and not _is_trusted(site):
            cause = "It does not trust this folder, so it runs none of the project's hooks."
            yield Obstacle(cause, "Start `copilot` here, and have it remember the folder.")

    def limits(self, site: Site) -> Iterator[str]:
        if (site.tree / SERVERS).exists() and (site.tree / OTHER_SERVERS).exists():
            yield f"Copilot CLI ignores {OTHER_SERVERS}, as there is a {SERVERS} too."


def _is_trusted(site: Site) -> bool:
    settings = read_settings(AGENT.home() / "config.json", jsonc.load)
    folders = settings.get("trustedFolders", settings.get("trusted_folders"))
    trusted = [real(Path(f)) for f in folders if _is_path(f)] if isinstance(folders, list) else []
    is_listed = any(place.is_relative_to(folder) for folder in trusted for place in site)
    return is_listed or os.environ.get("COPILOT_ALLOW_ALL") == "true"


def _is_path(value: object) -> bool:
    return isinstance(value, str) and value.isprintable() and os.path.isabs(value)


INSTALLER = CopilotInstaller()
