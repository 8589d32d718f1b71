"""Copilot CLI's home and instruction files."""

from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, folder_from


class Copilot(AgentRecord):
    name = "copilot"
    title = "Copilot CLI"
    signs = (".github/hooks/hardwon.json", ".github/copilot")
    also_reads = ("CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    user_file = "~/.copilot/copilot-instructions.md"
    home_variable = "COPILOT_HOME"
    questions = ("ask_user", "exit_plan_mode")
    has_transcripts = True
    least_version = "1.0.68"  # before it, a hook that times out or cannot start denies the call
    version_key = "copilotVersion"

    def home(self) -> Path:
        return folder_from(self.home_variable, "~/.copilot")

    def reads(self, folder: Path, target: Path) -> list[Path]:
        files = [folder / name for name in (SHARED_FILE, *self.also_reads)]
        scoped = sorted((folder / ".github" / "instructions").glob("**/*.instructions.md"))
        return [*files, *scoped, self.home() / Path(self.user_file).name]


AGENT = Copilot()
