"""A session as read from transcripts: its events and its model requests."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hardwon_transcripts.events import Event, Prompt, ToolCall
from hardwon_transcripts.preambles import title


class Request(NamedTuple):
    """One model request. The four token counts do not overlap."""

    time: float
    id: str
    model: str
    input: int
    output: int
    cache_write: int
    cache_read: int
    cache_write_1h: int = 0  # the part of `cache_write` that is kept for an hour, and costs more
    tier: str = ""  # "fast", "priority" or "flex", unless it ran at the standard price
    searches: int = 0  # of the web, which the provider bills apart
    written: int = 0  # the reply's characters, only if `output` is too small to be their count

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_write + self.cache_read


@dataclass(slots=True)
class Session:
    """One conversation, with its subagents. Both lists are in time order."""

    id: str
    agent: str
    project: str  # the repository's root, which need not exist on this machine
    cwd: str  # where the session started
    events: list[Event] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    name: str = ""  # as the agent lists it, or else its first prompt, whatever the period read

    @property
    def calls(self) -> Iterator[ToolCall]:
        return iter([event for event in self.events if isinstance(event, ToolCall)])

    @property
    def first_prompt(self) -> str:
        """Without a harness's preamble, unless the session has no other prompt."""
        prompts = [event.text for event in self.events if isinstance(event, Prompt)]
        return next(filter(None, map(title, prompts)), "".join(prompts[:1]))

    @property
    def title(self) -> str:
        """What to list it as. Like all else here, it is neither redacted nor cut."""
        return self.name or self.first_prompt

    @property
    def start(self) -> float:
        return min((item.time for item in (*self.events[:1], *self.requests[:1])), default=0.0)

    @property
    def end(self) -> float:
        return max((item.time for item in (*self.events[-1:], *self.requests[-1:])), default=0.0)

    @property
    def tokens(self) -> int:
        return sum(request.tokens for request in self.requests)
