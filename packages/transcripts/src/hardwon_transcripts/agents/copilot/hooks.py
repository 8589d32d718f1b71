"""Copilot CLI's hooks, in its own terms and in those that it uses for Claude Code's hooks.

Its own payloads have keys in camel case, and do not name their event.
"""

from hardwon_transcripts._payloads import Payload, text

TYPE_CHECKING = False  # only reading a payload needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.agents.copilot._hook_calls import EndedCommand
    from hardwon_transcripts.events import Event, MarkerKind

_CALL_EVENTS = ("preToolUse", "postToolUse", "postToolUseFailure")

EVENTS = (
    "sessionStart", "userPromptSubmitted", *_CALL_EVENTS, "preCompact", "agentStop", "sessionEnd"
)  # fmt: skip
"""The events to register."""

TAKE_CONTEXT: tuple[str, ...] = ("userPromptSubmitted", "postToolUse", "postToolUseFailure")
DENIES_AT = "preToolUse"
NAMES_FOLDER = True  # a `cd` does not outlast its command
NEED_CALLER = ("get_execution_context", "choose_path", "record_outcome")
"""The MCP tools that learn from a hook which session calls them."""

_OWN_NAMES = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}
_MARKERS: "dict[str, MarkerKind]" = {
    "sessionStart": "start", "preCompact": "compaction", "agentStop": "stop", "sessionEnd": "end",
}  # fmt: skip


def event_name(payload: Payload, given: str) -> str:
    name = text(payload, "hook_event_name") or given
    return _OWN_NAMES.get(name, name[:1].lower() + name[1:])


def folder(payload: Payload) -> str:
    return text(payload, "cwd")


def session(payload: Payload) -> tuple[str, bool]:
    """A subagent has a session id of its own, and names its parent's."""
    parent = text(payload, "parentAgentId", "parent_agent_id")
    return parent or text(payload, "sessionId", "session_id"), bool(parent)


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    from hardwon_transcripts.events import Marker, Prompt

    if name in _CALL_EVENTS:
        from hardwon_transcripts.agents.copilot._hook_calls import read_call

        return [*read_call(name, payload, now)]
    if name == "userPromptSubmitted":
        prompt = text(payload, "prompt").strip()
        return [Prompt(now, prompt)] if prompt and not prompt.startswith("<system_") else []
    return [Marker(now, _MARKERS[name])] if name in _MARKERS else []


def call_log(name: str, payload: Payload) -> "EndedCommand | None":
    if name != "postToolUse":
        return None
    from hardwon_transcripts.agents.copilot._hook_calls import ended_command

    return ended_command(payload, session(payload)[0])


def reply(name: str, context: str, notice: str) -> Payload | None:
    return {"additionalContext": context} if context else None


def denial(reason: str) -> Payload:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}
