"""Hook payloads as events, and the replies that reach the agent.

A payload is whatever JSON the hook was given. One of the wrong shape yields no events, and
nothing here raises. The event's name may be empty, as most payloads name their own.
"""

import json
import time

from hardwon_transcripts import agents
from hardwon_transcripts._payloads import Payload, mapping

AGENTS = agents.NAMES

_MAX_FOLDER_CHARS = 4096  # Linux allows no more, and a longer path takes long to search

TYPE_CHECKING = False  # finding the folder and replying load neither `typing` nor the events
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Protocol

    from hardwon_transcripts.events import Event, HookEvent, ToolCall

    class CallLog(Protocol):
        """An agent's own record of its latest calls."""

        def ids(self) -> Iterator[str]:
            """The latest first. Nothing is read before this."""

        def began(self, call_id: str) -> float:
            """0 if that is not recorded."""

        def call(self, call_id: str) -> ToolCall:
            """With its result and the time of that, if it has one yet."""

    class _Adapter(Protocol):
        """What `agents.<agent>.hooks` offers.

        It may also have `roots(payload)`, and for guards `DENIES_AT`, `NAMES_FOLDER` and `denial`.
        Where hooks leave gaps, it has `call_log(name, payload)` or `last_prompt(payload)`.
        """

        TAKE_CONTEXT: tuple[str, ...]

        def event_name(self, payload: Payload, given: str) -> str: ...
        def folder(self, payload: Payload) -> str: ...
        def session(self, payload: Payload) -> tuple[str, bool]: ...
        def read(self, name: str, payload: Payload, now: float) -> list[Event]: ...
        def reply(self, name: str, context: str, notice: str) -> Payload | None: ...


def read_hook(agent: str, event_name: str, payload: object) -> "list[HookEvent]":
    """What the payload reports. Of a subagent, only the tool calls are events."""
    from hardwon_transcripts.events import HookEvent, ToolCall

    fields = mapping(payload)
    agent = agents.sender(agent, fields)
    if not (adapter := _adapter(agent, fields)):
        return []
    session, subagent = adapter.session(fields)
    if not session:
        return []
    try:
        events = adapter.read(adapter.event_name(fields, event_name), fields, time.time())
    except RecursionError:  # JSON nested as deeply as the parser allows cannot be printed
        return []
    folder = hook_folder(agent, fields)
    return [
        HookEvent(agent, session, folder, event, subagent)
        for event in events
        if not subagent or isinstance(event, ToolCall)
    ]


def hook_sender(agent: str, payload: object) -> tuple[str, str, bool]:
    """The agent that really sent a payload, its session, and whether a subagent sent it."""
    fields = mapping(payload)
    adapter = _adapter(agent, fields)
    return agents.sender(agent, fields), *(adapter.session(fields) if adapter else ("", False))


def call_log(agent: str, event_name: str, payload: object) -> "CallLog | None":
    """Where to find the calls that no hook has reported, if this event is a time to look."""
    fields = mapping(payload)
    adapter = _adapter(agent, fields)
    find = getattr(adapter, "call_log", None)
    return find(adapter.event_name(fields, event_name), fields) if adapter and find else None


def omits_prompts(agent: str, payload: object) -> bool:
    """Whether the agent can work on a prompt without sending an event for it."""
    return hasattr(_adapter(agent, mapping(payload)), "last_prompt")


def last_prompt(agent: str, payload: object) -> str:
    """For an agent that `omits_prompts`, the latest in its transcript. Otherwise ""."""
    find = getattr(_adapter(agent, mapping(payload)), "last_prompt", None)
    return find(mapping(payload)) if find else ""


def hook_folder(agent: str, payload: object) -> str:
    """The folder that the session works in, or "" if none is named. Cheaper than `read_hook`."""
    fields = mapping(payload)
    adapter = _adapter(agent, fields)
    folder = adapter.folder(fields) if adapter else ""
    return folder if _is_path(folder) else ""


def hook_roots(agent: str, payload: object) -> list[str]:
    """The folders of a workspace that has several, as Cursor's can. Otherwise none."""
    fields = mapping(payload)
    roots = getattr(_adapter(agent, fields), "roots", None)
    found = roots(fields) if roots else []
    return list(filter(_is_path, found)) if len(found) > 1 else []


def takes_context(agent: str, event_name: str, payload: object) -> bool:
    """Whether context in the reply to this event reaches the model."""
    fields = mapping(payload)
    adapter = _adapter(agent, fields)
    return adapter is not None and adapter.event_name(fields, event_name) in adapter.TAKE_CONTEXT


def hook_reply(
    agent: str, event_name: str, payload: object, *, context: str = "", notice: str = ""
) -> str:
    """What the hook must print, even with nothing to say. It never denies or blocks anything.

    `context` is for the model and `notice` for the user. Each is left out where the event cannot
    carry it.
    """
    fields = mapping(payload)
    if not (adapter := _adapter(agent, fields)):
        return ""
    name = adapter.event_name(fields, event_name)
    reply = adapter.reply(name, context if name in adapter.TAKE_CONTEXT else "", notice)
    return "" if reply is None else json.dumps(reply)


def can_deny(agent: str, event_name: str, payload: object) -> bool:
    """Whether the reply to this event can stop a call, and a broken reply would not."""
    fields = mapping(payload)
    adapter = _adapter(agent, fields)
    event = getattr(adapter, "DENIES_AT", None)
    return adapter is not None and adapter.event_name(fields, event_name) == event


def names_folder(agent: str) -> bool:
    """Whether a call that can still be denied says in which folder it is going to run."""
    return bool(getattr(_adapter(agent, {}), "NAMES_FOLDER", False))


def denial_reply(agent: str, reason: str) -> str:
    """What the hook must print to deny the call, at an event that `can_deny`."""
    return json.dumps(agents.load(agent, "hooks").denial(reason))


def _is_path(folder: str) -> bool:
    return len(folder) <= _MAX_FOLDER_CHARS and "\0" not in folder


def _adapter(agent: str, payload: Payload) -> "_Adapter | None":
    return agents.load(agents.sender(agent, payload), "hooks") if agent in AGENTS else None
