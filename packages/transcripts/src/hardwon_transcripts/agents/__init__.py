"""A folder for each agent: `record`, `hooks` (standard library only) and, for some, `transcript`.

This module has what a hook needs before it loads an agent. `registry` has the agents' records.
"""

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any

NAMES = ("claude-code", "codex", "cursor", "opencode", "copilot")

START_FOLDER_VARIABLE = "CLAUDE_PROJECT_DIR"
"""In a hook's environment, the folder in which the session began. Not every agent sets it."""

NEEDS_REPLY_VARIABLE = "CURSOR_VERSION"
"""Set by an agent that runs other agents' hooks too, and may block a call if one prints nothing."""


def load(name: str, module: str) -> "Any":
    return __import__(f"{__name__}.{name.replace('-', '_')}.{module}", fromlist=["__name__"])


def sender(name: str, payload: dict[str, object]) -> str:
    """Who sent a payload to `name`'s hook. Other agents run Claude Code's hooks too."""
    if name != "claude-code":
        return name
    if (version := payload.get("cursor_version")) and isinstance(version, str):
        return "cursor"
    # Claude Code names its transcript in every payload, and sends no time.
    is_unnamed = str(payload.get("transcript_path") or "events.jsonl").endswith("events.jsonl")
    return "copilot" if "timestamp" in payload and is_unnamed else name
