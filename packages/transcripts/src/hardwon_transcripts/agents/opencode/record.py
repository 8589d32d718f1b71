"""OpenCode's home and instruction files."""

from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, existing, folder_from


class OpenCode(AgentRecord):
    name = "opencode"
    title = "OpenCode"
    signs = (".opencode", "opencode.json")

    def home(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def reads(self, folder: Path, target: Path) -> list[Path]:
        choices = (
            [folder / SHARED_FILE, folder / "CLAUDE.md"],
            [self.home() / SHARED_FILE, Path.home() / ".claude" / "CLAUDE.md"],
        )
        return [(existing(files, target) or files)[0] for files in choices]


AGENT = OpenCode()
