"""Cursor's hooks, as its documentation describes them."""

from hardwon_transcripts._payloads import Payload, content, mapping, text

TYPE_CHECKING = False  # only reading a payload needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event, MarkerKind

EVENTS = (
    "sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "preCompact", "stop",
    "sessionEnd",
)  # fmt: skip
"""The events to register. No permission hook is among them, as one that breaks blocks the call."""

# `sessionStart` takes context too, but is not waited for.
TAKE_CONTEXT: tuple[str, ...] = ("postToolUse", "postToolUseFailure")
_MARKERS: "dict[str, MarkerKind]" = {
    "sessionStart": "start", "preCompact": "compaction", "stop": "stop", "sessionEnd": "end",
}  # fmt: skip
_TRANSCRIPT_BYTES = 1024 * 1024  # it holds no results, so this reaches far back


def event_name(payload: Payload, given: str) -> str:
    """Cursor's own name for the event, also where it ran a hook under Claude Code's."""
    name = text(payload, "hook_event_name") or given
    return "beforeSubmitPrompt" if name == "UserPromptSubmit" else name[:1].lower() + name[1:]


def folder(payload: Payload) -> str:
    # Only tool events have a `cwd`, so the first root keeps a conversation in one project.
    return next(iter(roots(payload)), "") or text(payload, "cwd")


def roots(payload: Payload) -> list[str]:
    given = payload.get("workspace_roots")
    named = (text({"root": root}, "root") for root in given) if isinstance(given, list) else ()
    return [root[1:] if root[2:3] == ":" else root for root in named if root]  # "/c:/app": Windows


def session(payload: Payload) -> tuple[str, bool]:
    return text(payload, "conversation_id", "session_id"), False


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    from hardwon_transcripts.events import Marker, Prompt

    if name in ("preToolUse", "postToolUse", "postToolUseFailure"):
        from hardwon_transcripts.agents.cursor._hook_calls import read_call

        return [*read_call(name, payload, now, text(payload, "cwd") or folder(payload))]
    if name == "beforeSubmitPrompt":
        prompt = text(payload, "prompt").strip()
        return [Prompt(now, prompt)] if prompt else []
    return [Marker(now, _MARKERS[name])] if name in _MARKERS else []


def last_prompt(payload: Payload) -> str:
    """From the transcript, as `agent -p` sends no event for its prompt."""
    from hardwon_transcripts.agents._tails import lines_with, read_tail

    tail = read_tail(text(payload, "transcript_path"), _TRANSCRIPT_BYTES)
    typed = (line for line in lines_with(tail, b"<user_query>") if line.get("role") == "user")
    message = content(mapping(next(typed, {}), "message"))
    return message.partition("<user_query>")[2].rpartition("</user_query>")[0].strip()


def reply(name: str, context: str, notice: str) -> Payload:
    """Always an object, as Cursor blocks the call when a permission hook prints no JSON.

    The object decides nothing: an explicit "allow" might waive an approval that the user wants.
    """
    if name == "beforeSubmitPrompt":
        return {"continue": True, "user_message": notice} if notice else {"continue": True}
    return {"additional_context": context} if context else {}
