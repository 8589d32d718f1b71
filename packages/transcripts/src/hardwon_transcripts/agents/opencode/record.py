"""OpenCode's home and instruction files."""

from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, folder_from


class OpenCode(AgentRecord):
    name = "opencode"
    title = "OpenCode"
    signs = (".opencode", "opencode.json")
    questions = ("question",)
    has_transcripts = True
    transcripts_variable = "OPENCODE_DB"
    least_version = "1.18.29"  # its manual promises no earlier one for a plugin like ours

    def home(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def reads(self, folder: Path, target: Path) -> list[Path]:
        # Version 1 falls back on CLAUDE.md, but version 2 does not.
        return [folder / SHARED_FILE, self.home() / SHARED_FILE]


AGENT = OpenCode()
