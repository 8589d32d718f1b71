"""Cursor's home and instruction files."""

from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord


class Cursor(AgentRecord):
    name = "cursor"
    title = "Cursor"
    signs = (".cursor", ".cursorrules")
    least_version = "2.4"  # it has hooks for every tool
    program = ""  # `cursor` may open a window

    def home(self) -> Path:
        return Path.home() / ".cursor"

    def reads(self, folder: Path, target: Path) -> list[Path]:
        # A new file in `.cursor/rules` is not listed: without front matter, Cursor ignores it.
        rules = sorted((folder / ".cursor" / "rules").glob("**/*.mdc"))
        return [folder / SHARED_FILE, folder / "CLAUDE.md", folder / ".cursorrules", *rules]


AGENT = Cursor()
