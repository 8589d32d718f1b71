"""One Codex thread, read from its files in their order."""

from collections.abc import Iterable

from hardwon_transcripts.agents.codex.activity import Activity, prompt_of
from hardwon_transcripts.agents.codex.lines import FullPayload, RolloutLine
from hardwon_transcripts.agents.codex.replay import Replay
from hardwon_transcripts.agents.codex.requests import COUNT_LINES, COUNT_PAYLOADS, RequestCounter
from hardwon_transcripts.files import Head, seconds
from hardwon_transcripts.preambles import title
from hardwon_transcripts.trimming import Trim

_IMPORTED_TURN = "external-import-turn-"  # a copy of a turn in another agent's session
_CHATTER = frozenset({"reasoning", "agent_reasoning", "agent_message"})  # a third of all lines
_CALLS = {"function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output"}


class Thread:
    def __init__(self, first: Head, trim: Trim, *, events: bool, guess: bool) -> None:
        """With `guess`, its parent is not at hand to show what it inherited."""
        self.activity = Activity(first.cwd, trim, subagent=first.subagent)
        self.counter = RequestCounter()
        self.replay = Replay(first, guess)
        self.title = ""
        self.is_importing = False  # true at the end, if nothing was done after the import
        self._first = first
        self._events = events

    def read(self, head: Head, lines: Iterable[RolloutLine]) -> None:
        counter, events, is_first = self.counter, self._events, head is self._first
        counter.next_file()
        may_replay = is_first and bool(head.origin)
        passed_over = () if may_replay else _CHATTER if events else _CHATTER | _CALLS
        untitled = not (self.title or self._first.subagent)
        stamp: str | None = None
        time = head.time
        for line in lines:
            if not (payload := line.payload):
                continue
            kind, what, counts = line.type, payload.type, payload.info
            if what in passed_over:
                continue
            if payload.turn_id or kind == "turn_context":
                self.is_importing = (payload.turn_id or "").startswith(_IMPORTED_TURN)
            if counts and not may_replay and counter.is_repeat(counts):
                continue
            is_count = counts is not None or kind in COUNT_LINES or what in COUNT_PAYLOADS
            is_prompt = untitled and (payload.role == "user" or what == "user_message")
            if not (is_count or is_prompt or events or may_replay):
                continue
            # A third of the lines have the time of the one before.
            if line.timestamp != stamp and (may_replay or kind != "turn_context"):
                stamp, time = line.timestamp, seconds(line.timestamp, time)
            is_copy = (may_replay and self.replay.holds(line, payload, time)) or self.is_importing
            if is_count:
                counter.add(kind, payload, time, own=not is_copy)
            elif is_prompt and not is_copy:
                self.title = title(prompt_of(payload))
                untitled = not self.title
            is_new = events and not is_copy and (is_first or time >= head.time)
            if is_new and not counts and isinstance(payload, FullPayload):
                self.activity.add(kind, payload, time)
