"""Codex's home and instruction files."""

from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, existing, folder_from


class Codex(AgentRecord):
    name = "codex"
    title = "Codex"
    signs = (".codex", "AGENTS.override.md")
    other_files = ("AGENTS.override.md",)
    user_file = "~/.codex/AGENTS.md"
    home_variable = "CODEX_HOME"
    max_bytes = 32 * 1024  # the default of its `project_doc_max_bytes`
    mcp_call_key = "callId"
    has_transcripts = True
    least_version = "0.147.0"
    version_key = "cli_version"

    def home(self) -> Path:
        return folder_from(self.home_variable, "~/.codex")

    def reads(self, folder: Path, target: Path) -> list[Path]:
        return [
            (existing([place / "AGENTS.override.md"], target) or [place / SHARED_FILE])[0]
            for place in (folder, self.home())
        ]


AGENT = Codex()
