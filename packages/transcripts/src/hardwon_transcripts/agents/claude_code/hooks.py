"""Claude Code's hooks."""

from hardwon_transcripts._payloads import Payload, text
from hardwon_transcripts.agents._hook_protocol import (
    denial,
    event_name,
    folder,
    lifecycle,
    reply,
    session,
)

TYPE_CHECKING = False  # only reading needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.agents.claude_code._hook_log import TranscriptTail
    from hardwon_transcripts.events import Event

__all__ = ["EVENTS", "TAKE_CONTEXT", "denial", "event_name", "folder", "read", "reply", "session"]

_CALL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# Only an install of hardwon 0.1 registers the batch. Claude Code before 2.1.101 does not know that
# event, and ignores a settings file that names it.
_TOOL_EVENTS = (*_CALL_EVENTS, "PostToolBatch")
_TURN_ENDS = ("UserPromptSubmit", "SubagentStop", "Stop", "SessionEnd")

EVENTS = (
    "SessionStart", "UserPromptSubmit", *_CALL_EVENTS, "PreCompact", "SubagentStop", "Stop",
    "SessionEnd",
)  # fmt: skip
"""The events to register."""

TAKE_CONTEXT: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS)
DENIES_AT = "PreToolUse"
NAMES_FOLDER = True


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    if name not in _TOOL_EVENTS:
        return lifecycle(name, payload, now)
    from hardwon_transcripts.agents.claude_code._hook_calls import read_calls

    return [*read_calls(name, payload, now)]


def call_log(name: str, payload: Payload) -> "TranscriptTail | None":
    path = text(payload, "transcript_path")
    if not path or name not in (*_CALL_EVENTS, *_TURN_ENDS):
        return None
    from hardwon_transcripts.agents.claude_code._hook_log import TranscriptTail

    if subagent := text(payload, "agent_id"):
        beside = f"{path.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
        path = text(payload, "agent_transcript_path") or beside
    return TranscriptTail(path, whole_turn=name in _TURN_ENDS)
