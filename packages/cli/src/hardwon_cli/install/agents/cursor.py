"""Cursor, as its documentation describes it."""

from hardwon_cli.install.hook_tables import Entry, HookTable
from hardwon_cli.install.installer import Installer, Site
from hardwon_cli.install.parts import Part, Server
from hardwon_cli.install.program import NAME, PLAIN
from hardwon_cli.install.skills import SkillFile
from hardwon_transcripts.agents.cursor.hooks import EVENTS
from hardwon_transcripts.agents.cursor.record import AGENT


class CursorInstaller(Installer):
    agent = AGENT
    next_step = (
        'Open this folder in Cursor as a trusted workspace, and enable the "hardwon" MCP server.'
    )

    def parts(self, site: Site) -> list[Part]:
        folder = site.tree / ".cursor"
        # Cursor may start a server outside the workspace.
        server = {"command": NAME, "args": ["mcp", "--project", "${workspaceFolder}"]}
        return [
            HookTable(
                folder / "hooks.json",
                agent=AGENT.name,
                entries=tuple(map(Entry, EVENTS)),
                form=PLAIN,  # teams commit the file, and Cursor wraps a command for each system
                flat=True,
                blank={"version": 1},
                reads_comments=True,
            ),
            Server(folder / "mcp.json", entry=server, reads_comments=True),
            SkillFile.under(folder),
        ]


INSTALLER = CursorInstaller()
