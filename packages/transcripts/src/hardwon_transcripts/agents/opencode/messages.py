"""Turns the messages of one OpenCode session into events and requests.

Version 1 keeps a message's parts apart from it. Version 2 has them in its `content`, unless they
are in a table of their own. The database and the exports hold the same JSON.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import sub
from typing import NamedTuple

import msgspec

from hardwon_transcripts import calls
from hardwon_transcripts._payloads import Payload, integer, mapping, objects, text
from hardwon_transcripts.agents.opencode.prompts import typed
from hardwon_transcripts.agents.opencode.tools import fail_call, finish_call, start_call
from hardwon_transcripts.events import Event, Marker, Prompt, ToolCall
from hardwon_transcripts.files import parse_leniently
from hardwon_transcripts.sessions import Request
from hardwon_transcripts.trimming import Trim

Tokens = tuple[int, int, int, int]  # input, output, cache writes and cache reads, as in `Request`

_LATEST_MILLISECONDS = 10**14  # a later time is past what a date can hold
_KINDS = ("user", "assistant", "compaction")  # the others are OpenCode's own notes
_RAN_BY_USER = "The following tool was executed by the user"
_OUR_COMMAND = "<!-- Written by `hardwon install`"  # a command's text is saved as if it were typed


class Thread(NamedTuple):
    """A session of OpenCode's own: the user's, a subagent's or a fork."""

    id: str
    parent: str
    forked_from: str  # version 1 does not say
    cwd: str
    created: float
    first_message: float  # before `created` in a fork, whose copies keep their times


@dataclass(slots=True)
class Message:
    id: str
    kind: str
    time: float
    cwd: str
    finished: bool
    request: Request | None
    answers: str  # the id of the user's message
    by_shell: bool = False  # the user ran a command with `!`, which the answer then holds
    texts: list[Payload] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


class Conversation:
    """What one database or export holds of one thread. Without `trim`, only its requests."""

    def __init__(self, cwd: str, created: float, trim: Trim | None) -> None:
        self.messages: dict[str, Message] = {}
        self.totals: Tokens = (0, 0, 0, 0)  # of the whole thread, by OpenCode's own count
        self.title = ""
        self.bad = 0  # records that could not be read
        self._cwd = cwd
        self._created = created
        self._trim = trim
        self._call_ids: set[str] = set()

    @property
    def wants_parts(self) -> bool:
        return self._trim is not None

    def decode(self, data: bytes) -> Payload:
        """A record, which is empty if it is a bad one."""
        try:
            value = msgspec.json.decode(data)
        except (ValueError, msgspec.MsgspecError, RecursionError):
            value = parse_leniently(data.decode("utf-8", "replace"))
        self.bad += not isinstance(value, dict)
        return mapping(value)

    def add_message(self, key: str, kind: str, fields: Payload) -> None:
        if kind not in _KINDS or not fields:
            return
        times = mapping(fields, "time")
        time = moment(times.get("created"), self._created)
        model = text(fields, "modelID") or text(mapping(fields, "model"), "id")
        counts = tokens(mapping(fields, "tokens"))
        request = Request(time, key, model, *counts) if any(counts) else None
        cwd = text(mapping(fields, "path"), "cwd") or self._cwd
        finished = "completed" in times or fields.get("status") == "completed"
        self.messages[key] = Message(
            key, kind, time, cwd, finished, request, text(fields, "parentID")
        )
        if kind == "compaction" and finished:
            self.add_part(key, {"type": kind})
        if kind == "user":
            self.add_part(key, {"type": "text", "text": text(fields, "text")})
        for part in objects(fields.get("content")):
            self.add_part(key, part)

    def add_part(self, key: str, part: Payload) -> None:
        if not (self._trim and (message := self.messages.get(key))):
            return
        kind = part.get("type")
        if kind == "compaction":
            message.events.append(Marker(message.time, "compaction"))
        elif kind == "text" and message.kind == "user":
            message.by_shell |= text(part, "text").startswith(_RAN_BY_USER)
            if not (part.get("synthetic") or part.get("ignored")):
                message.texts.append(part)
        elif kind == "tool":
            asked = self.messages.get(message.answers)
            if not (asked and asked.by_shell):
                message.events += map(self._trim, self._calls(message, part))

    def unlisted(self, thread: str) -> Request | None:
        """What OpenCode 2 counts in no message, such as the title. It does not name the model."""
        own, copied = [0] * 4, [0] * 4
        for message in self.messages.values():
            if request := message.request:
                sums = copied if message.time < self._created else own
                counts = request.input, request.output, request.cache_write, request.cache_read
                sums[:] = map(sum, zip(sums, counts, strict=True))
        rest: list[int] = list(map(sub, self.totals, own))
        # The totals of a fork include its copies only if version 1 made it.
        if min(without_copies := list(map(sub, rest, copied))) >= 0:
            rest = without_copies
        if self.bad or min(rest) < 0 or not any(rest):
            return None
        fresh, output, written, read = rest
        return Request(self._created, thread, "", fresh, output, written, read)

    def _calls(self, message: Message, part: Payload) -> Iterator[ToolCall]:
        state = mapping(part, "state")
        times = mapping(state, "time") or mapping(part, "time")
        start = moment(integer(times, "start", "ran", "created"), message.time)
        end = moment(integer(times, "end", "completed"), 0.0)
        key = text(part, "callID", "id")
        if not key or key in self._call_ids:  # some providers number the calls of every reply anew
            key = f"{key}-{message.id}-{len(message.events)}"
        self._call_ids.add(key)
        for number, (tool, result) in enumerate(_steps(text(part, "tool", "name"), state)):
            call_id = f"{key}-{number + 1}" if number else key
            call = start_call(start, call_id, tool, result.get("input"), message.cwd)
            if result.get("status") == "completed":
                call = finish_call(call, result)
            elif result.get("status") == "error":
                call = fail_call(call, result)
            yield calls.ended_at(call, end) if end else call


def prompt_of(message: Message) -> list[Event]:
    prompt = typed(message.texts)
    return [Prompt(message.time, prompt)] if prompt and _OUR_COMMAND not in prompt else []


def moment(milliseconds: object, default: float) -> float:
    if isinstance(milliseconds, int | float) and 0 < milliseconds < _LATEST_MILLISECONDS:
        return milliseconds / 1000
    return default


def tokens(fields: Payload) -> Tokens:
    """Reasoning counts as output. Older versions have it in both, as their `total` shows."""

    def count(holder: Payload, key: str) -> int:
        return max(integer(holder, key) or 0, 0)

    fresh, output, cache = count(fields, "input"), count(fields, "output"), mapping(fields, "cache")
    written, read = count(cache, "write"), count(cache, "read")
    if count(fields, "total") != fresh + output + written + read:
        output += count(fields, "reasoning")
    return fresh, output, written, read


def _steps(tool: str, state: Payload) -> list[tuple[str, Payload]]:
    """The call itself, or the calls made by its script, which is how version 2 reaches MCP tools.

    Their results are not kept, so the script's stands for that of the last and of any that failed.
    """
    steps = objects(mapping(state, "metadata").get("toolCalls")) if tool == "execute" else []
    content = state.get("content")
    return [
        (
            text(step, "tool").replace(".", "_"),
            {
                "status": "completed" if step.get("status") == "error" else step.get("status"),
                "isError": step.get("status") == "error",
                "input": step.get("input"),
                "content": content if step is steps[-1] or step.get("status") == "error" else [],
            },
        )
        for step in steps
    ] or [(tool, state)]
