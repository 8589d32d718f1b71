"""What hardwon knows of an agent, apart from the formats of its hooks and transcripts."""

import os
from abc import ABC, abstractmethod
from pathlib import Path

SHARED_FILE = "AGENTS.md"  # the instruction file that most agents read


class AgentRecord(ABC):
    name: str  # on the command line. With `_` for `-`, it names the folder
    title: str
    signs: tuple[str, ...]  # files and folders which show that a project uses the agent
    project_file = SHARED_FILE  # gets a new rule if this is the only agent and AGENTS.md is missing
    other_files: tuple[str, ...] = ()  # globs of its other instruction files in a project
    also_reads: tuple[str, ...] = ()  # other agents' project files that it always reads
    user_file = ""  # gets a rule that holds for all projects
    home_variable = ""  # moves the folder of `user_file`
    transcripts_variable = ""  # moves its transcripts alone
    max_bytes: int | None = None  # it reads no more of a project's instruction files, together
    follows_imports = False  # `@path` in an instruction file pulls in that file
    hook_settings = ""  # the file in which users set up their own hooks
    worktrees = ""  # the folder of a repository in which it makes worktrees
    questions: tuple[str, ...] = ()  # tools that ask the user, to whom "no" is no refusal
    mcp_call_key = ""  # names the call's id in the metadata of an MCP request
    has_transcripts = False  # its folder has a `transcript` module
    least_version = "1.0"  # the oldest with which hardwon's hooks work
    version_key = ""  # under which its transcripts record its version
    retention: tuple[int, str] | None = None  # days until it deletes one, and the setting for that

    @abstractmethod
    def home(self) -> Path:
        """The folder of the settings and instructions that hold for all projects."""

    @abstractmethod
    def reads(self, folder: Path, target: Path) -> list[Path]:
        """The instruction files that it would read in `folder` if `target` existed, best first."""

    @property
    def program(self) -> str:
        """The command whose `--version` prints the agent's version and does nothing else."""
        return self.name.partition("-")[0]

    @property
    def moved_user_file(self) -> str:
        return f"${self.home_variable}/{Path(self.user_file).name}"

    def user_target(self) -> str:
        """`user_file`, where this user has it. Outside the home folder, its variable names it."""
        if not (self.home_variable and os.environ.get(self.home_variable)):
            return self.user_file
        path = Path(os.path.abspath(self.home()), Path(self.user_file).name)
        if path.is_relative_to(Path.home()):
            return f"~/{path.relative_to(Path.home()).as_posix()}"
        return self.moved_user_file

    def hides_shared_file(self, root: Path, target: Path) -> bool:
        """Whether creating `target` would stop it from reading the project's AGENTS.md."""
        return False


def folder_from(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def existing(paths: list[Path], target: Path) -> list[Path]:
    """`target` counts as existing, since it is about to be written."""
    return [path for path in paths if os.path.exists(path) or real(path) == target]
