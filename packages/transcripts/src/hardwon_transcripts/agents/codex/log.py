"""The events of one Codex thread, in which a call is rewritten as more is learned of it."""

from hardwon_transcripts.events import Event, ToolCall
from hardwon_transcripts.trimming import Trim


class Log:
    def __init__(self, trim: Trim) -> None:
        self._trim = trim
        self.events: list[Event] = []
        self._places: dict[str | None, int] = {}

    def call(self, call_id: str | None) -> ToolCall | None:
        event = self.events[self._places[call_id]] if call_id in self._places else None
        return event if isinstance(event, ToolCall) else None

    def add(self, call: ToolCall) -> None:
        """Add a call, even if an earlier one had its id."""
        self._places[call.id] = len(self.events)
        self.events.append(self._trim(call))

    def put(self, call: ToolCall) -> None:
        """Replace the call that has this id, or add it."""
        if call.id in self._places:
            self.events[self._places[call.id]] = self._trim(call)
        else:
            self.add(call)

    def rename(self, old: str, new: str) -> None:
        if old in self._places:
            self._places[new] = self._places.pop(old)
