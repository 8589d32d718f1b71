"""Claude Code's hook protocol, as far as Codex shares it: everything but tool calls."""

from hardwon_transcripts._payloads import Payload, text

TYPE_CHECKING = False  # only reading a payload needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event, MarkerKind

# Text that arrives as a prompt although nobody typed it.
_NOTICES = (
    "<task-notification", "<teammate-message", "<subagent_notification", "<hook_prompt",
    "<local-command-", "<bash-input", "<bash-stdout", "Stop hook feedback:",
)  # fmt: skip
_MARKERS: "dict[str, MarkerKind]" = {
    "SessionStart": "start", "PreCompact": "compaction", "Stop": "stop", "SessionEnd": "end",
}  # fmt: skip
_SHOW_NOTICES = ("SessionStart", "UserPromptSubmit")


def event_name(payload: Payload, given: str) -> str:
    return text(payload, "hook_event_name") or given


def folder(payload: Payload) -> str:
    return text(payload, "cwd")


def session(payload: Payload) -> tuple[str, bool]:
    """The session's id, which a subagent shares, and whether a subagent sent the payload."""
    return text(payload, "session_id"), bool(text(payload, "agent_id"))


def lifecycle(name: str, payload: Payload, now: float) -> "list[Event]":
    """The prompt or the marker that an event other than a tool call reports."""
    from hardwon_transcripts.events import Marker, Prompt

    if name == "UserPromptSubmit":
        prompt = text(payload, "prompt").strip()
        return [Prompt(now, prompt)] if prompt and not prompt.startswith(_NOTICES) else []
    if name == "SessionStart" and payload.get("source") == "compact":
        return [Marker(now, "compaction")]
    return [Marker(now, _MARKERS[name])] if name in _MARKERS else []


def reply(name: str, context: str, notice: str) -> Payload | None:
    # Codex silently drops a reply with any key that it does not know.
    fields: Payload = {}
    if context:
        fields["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
    if notice and name in _SHOW_NOTICES:
        fields["systemMessage"] = notice
    return fields or None


def denial(reason: str) -> Payload:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
