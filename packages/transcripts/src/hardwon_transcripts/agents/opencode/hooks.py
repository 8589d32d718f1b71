"""The hooks that hardwon's OpenCode plugin passes on.

A payload is `{"hook", "input", "output"}` for a plugin hook, with OpenCode's own arguments, and
`{"hook": "event", "payload"}` for an event. The plugin adds `directory` and, in a subagent's
session, `parentID`: the session that the user started. For `dispose` it gives `input.sessionID`.
The reply is nothing, or an object with `context` for the model and `notice` for the user, or
with the `denial` that the plugin throws in place of a call.
"""

from hardwon_transcripts._payloads import Payload, mapping, objects, text

TYPE_CHECKING = False  # only reading a payload needs the events
if TYPE_CHECKING:
    from hardwon_transcripts.events import Event, MarkerKind

# A tool that fails gets no `tool.execute.after`, only an update of its part.
_TOOL_EVENTS = ("tool.execute.before", "tool.execute.after", "message.part.updated")

EVENTS = (
    "session.created", "chat.message", *_TOOL_EVENTS, "session.compacted", "session.idle", "dispose"
)  # fmt: skip
"""The hooks and events that the plugin passes on."""

TAKE_CONTEXT: tuple[str, ...] = ("chat.message", "tool.execute.after", "message.part.updated")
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
    from hardwon_transcripts.events import Marker, Prompt

    if name in _TOOL_EVENTS:
        from hardwon_transcripts.agents.opencode._hook_calls import read_call

        return [*read_call(name, payload, now, folder(payload))]
    if name == "chat.message":
        prompt = _prompt(objects(mapping(payload, "output").get("parts")))
        return [Prompt(now, prompt)] if prompt else []
    return [Marker(now, _MARKERS[name])] if name in _MARKERS else []


def reply(name: str, context: str, notice: str) -> Payload | None:
    fields = {"context": context, "notice": notice if name == "chat.message" else ""}
    return {key: value for key, value in fields.items() if value} or None


def denial(reason: str) -> Payload:
    return {"denial": reason}


def _properties(payload: Payload, *keys: str) -> Payload:
    return mapping(payload, "payload", "properties", *keys)


def _prompt(parts: list[Payload]) -> str:
    """What the user typed. Attached files and plugins' context are synthetic parts."""
    typed = [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    prompt = "\n".join(text(part, "text") for part in typed).strip()
    inner = prompt[1:-1]
    # `opencode run` puts an argument that has spaces in quotes.
    if prompt == f'"{inner}"' and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt
