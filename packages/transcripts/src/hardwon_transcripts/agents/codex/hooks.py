"""Codex's hooks."""

from hardwon_transcripts._payloads import Payload, mapping, text
from hardwon_transcripts.agents._hook_protocol import (
    denial,
    event_name,
    folder,
    lifecycle,
    reply,
)

TYPE_CHECKING = False  # only `read` needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event

__all__ = ["EVENTS", "TAKE_CONTEXT", "denial", "event_name", "folder", "read", "reply", "session"]

_TOOL_EVENTS = ("PreToolUse", "PostToolUse")

EVENTS = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS, "PreCompact", "Stop", "SessionEnd")
"""The events to register."""

TAKE_CONTEXT: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS)
DENIES_AT = "PreToolUse"
NAMES_FOLDER = False  # the payload has the session's folder, and not the call's `workdir`


def session(payload: Payload) -> tuple[str, bool]:
    """A hook that calls the MCP server cannot pass `agent_id`, but its request names the thread."""
    own, thread = text(payload, "session_id"), text(mapping(payload, "_meta"), "threadId")
    return own, bool(text(payload, "agent_id")) or thread not in ("", own)


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    if name not in (*_TOOL_EVENTS, "Stop"):
        return lifecycle(name, payload, now)
    from hardwon_transcripts.agents.codex._hook_calls import read_call, unreported_calls

    if name == "Stop":
        return [*unreported_calls(payload, now), *lifecycle(name, payload, now)]
    return [*read_call(name, payload, now)]
