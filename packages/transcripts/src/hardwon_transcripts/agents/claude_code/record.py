"""Claude Code's home and instruction files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from hardwon_transcripts.agents.base import SHARED_FILE, AgentRecord, existing, folder_from, real

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT_DEPTH = 4
_MAX_FILE_BYTES = 4 * 2**20  # a larger file is not searched for imports


class ClaudeCode(AgentRecord):
    name = "claude-code"
    title = "Claude Code"
    signs = (".claude", "CLAUDE.md")
    project_file = "CLAUDE.md"
    other_files = ("CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")
    user_file = "~/.claude/CLAUDE.md"
    home_variable = "CLAUDE_CONFIG_DIR"
    follows_imports = True
    hook_settings = ".claude/settings.json"
    worktrees = ".claude/worktrees"
    questions = ("ExitPlanMode", "AskUserQuestion")
    mcp_call_key = "claudecode/toolUseId"
    has_transcripts = True
    least_version = "2.1.23"
    version_key = "version"
    retention = (30, "cleanupPeriodDays")

    def home(self) -> Path:
        return folder_from(self.home_variable, "~/.claude")

    def reads(self, folder: Path, target: Path) -> list[Path]:
        files = self._own_files(folder, target)
        files = files or existing([folder / SHARED_FILE], target) or [folder / "CLAUDE.md"]
        files.append(self.home() / "CLAUDE.md")
        for rules in (folder / ".claude" / "rules", self.home() / "rules"):
            if target.is_relative_to(real(rules)) and target.suffix == ".md":
                files.append(target)
        for _ in range(_IMPORT_DEPTH):
            files = list(dict.fromkeys([*files, *(p for file in files for p in _imports(file))]))
        return files

    def hides_shared_file(self, root: Path, target: Path) -> bool:
        is_first = self._own_files(root, target) == [target] and not target.exists()
        return is_first and (root / SHARED_FILE).exists()

    def _own_files(self, folder: Path, target: Path) -> list[Path]:
        """Those in `folder` and above it. Any one of them stops it from reading AGENTS.md."""
        found = [place / name for place in (folder, *folder.parents) for name in _OWN_FILES]
        users = {real(home) / "CLAUDE.md" for home in (self.home(), Path.home() / ".claude")}
        return [
            path for path in existing(found, target) if real(path.parent) / path.name not in users
        ]


def _imports(file: Path) -> list[Path]:
    """The files that an instruction file pulls in with `@path`, outside code."""
    text = ""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MAX_FILE_BYTES:
            text = file.read_bytes().decode("utf-8-sig", "replace").replace("\0", "")
    prose = re.sub(r"```.*?```|`[^`\n]*`", " ", text, flags=re.DOTALL)
    names = re.findall(r"(?<!\S)@(\S+)", prose)
    return [real(file.parent / os.path.expanduser(name.rstrip(".,;:)"))) for name in names]


AGENT = ClaudeCode()
