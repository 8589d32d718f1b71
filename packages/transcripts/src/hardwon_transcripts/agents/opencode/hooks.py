"""The hooks that hardwon's OpenCode plugin passes on, in the terms of OpenCode 1.

A payload is `{"hook", "input", "output"}` for a plugin hook, with OpenCode's own arguments, and
`{"hook": "event", "payload"}` for an event. The plugin adds `directory` and, in a subagent's
session, `parentID`: the session that the user started. For `dispose` it gives `input.sessionID`.
As it may send a payload late, `at` is the time in milliseconds, and `earlier` lists the payloads
of the same session that were still waiting.

The reply is nothing, or an object with `context` for the model and `notice` for the user, or
with the `denial` that the plugin throws in place of a call.
"""

from hardwon_transcripts._payloads import Payload, integer, mapping, objects, text

TYPE_CHECKING = False  # only reading a payload needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event, MarkerKind

# A tool that fails gets no `tool.execute.after`, only an update of its part.
_TOOL_EVENTS = ("tool.execute.before", "tool.execute.after", "message.part.updated")

_PROMPTS = ("chat.message", "prompt")  # the second is OpenCode 2's, which can show no notice

EVENTS = (
    "session.created", *_PROMPTS, *_TOOL_EVENTS, "session.compacted", "session.idle", "dispose"
)  # fmt: skip
"""The hooks and events that the plugin passes on."""

TAKE_CONTEXT: tuple[str, ...] = (*_PROMPTS, "tool.execute.after", "message.part.updated")
DENIES_AT = "tool.execute.before"
NAMES_FOLDER = True
_MARKERS: "dict[str, MarkerKind]" = {
    "session.created": "start", "session.compacted": "compaction", "session.idle": "stop",
    "dispose": "end",
}  # fmt: skip


def event_name(payload: Payload, given: str) -> str:
    return text(mapping(payload, "payload"), "type") or text(payload, "hook") or given


def folder(payload: Payload) -> str:
    return text(payload, "directory") or text(_properties(payload, "info"), "directory")


def session(payload: Payload) -> tuple[str, bool]:
    """The session that the user started, and whether one of its subagents sent the payload."""
    created = _properties(payload, "info") if event_name(payload, "") == "session.created" else {}
    parent = text(payload, "parentID") or text(created, "parentID")
    holders = (mapping(payload, "input"), _properties(payload), _properties(payload, "part"))
    own = next(filter(None, (text(holder, "sessionID") for holder in holders)), text(created, "id"))
    return parent or own, bool(parent)


def read(name: str, payload: Payload, now: float) -> "list[Event]":
    records = [(event_name(record, ""), record) for record in objects(payload.get("earlier"))]
    return [
        event
        for hook, record in [*records, (name, payload)]
        for event in _events(hook, record, _time(record, now), folder(payload))
    ]


def reply(name: str, context: str, notice: str) -> Payload | None:
    fields = {"context": context, "notice": notice if name == "chat.message" else ""}
    return {key: value for key, value in fields.items() if value} or None


def denial(reason: str) -> Payload:
    return {"denial": reason}


def _properties(payload: Payload, *keys: str) -> Payload:
    return mapping(payload, "payload", "properties", *keys)


def _time(record: Payload, now: float) -> float:
    sent = integer(record, "at") or 0
    return min(sent / 1000, now) if sent > 0 else now


def _events(name: str, record: Payload, time: float, cwd: str) -> "list[Event]":
    from hardwon_transcripts.events import Marker, Prompt

    if name in _TOOL_EVENTS:
        from hardwon_transcripts.agents.opencode._hook_calls import read_call

        return [*read_call(name, record, time, cwd)]
    if name in _PROMPTS:
        from hardwon_transcripts.agents.opencode.prompts import typed

        prompt = typed(objects(mapping(record, "output").get("parts")))
        return [Prompt(time, prompt)] if prompt else []
    return [Marker(time, _MARKERS[name])] if name in _MARKERS else []
