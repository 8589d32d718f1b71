"""Claude Code's hooks."""

from hardwon_transcripts._payloads import Payload
from hardwon_transcripts.agents._hook_protocol import (
    denial,
    event_name,
    folder,
    lifecycle,
    reply,
    session,
)

TYPE_CHECKING = False  # only `read` needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event

__all__ = ["EVENTS", "TAKE_CONTEXT", "denial", "event_name", "folder", "read", "reply", "session"]

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")

EVENTS = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS, "PreCompact", "Stop", "SessionEnd")
"""The events to register."""

TAKE_CONTEXT: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS)
DENIES_AT = "PreToolUse"
NAMES_FOLDER = True


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    if name not in _TOOL_EVENTS:
        return lifecycle(name, payload, now)
    from hardwon_transcripts.agents.claude_code._hook_calls import read_calls

    return [*read_calls(name, payload, now)]
