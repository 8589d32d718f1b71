"""The model requests of one Codex thread."""

from msgspec.structs import astuple

from hardwon_transcripts.agents.codex.lines import Counts, Payload, TokenUsage
from hardwon_transcripts.sessions import Request

COUNT_LINES = ("turn_context", "token_usage_record")  # besides any line with `info`


class RequestCounter:
    """Counts each request once, although Codex repeats its counts and has two kinds of them."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self._model = ""
        self._total: TokenUsage | None = None
        self._last_counted: TokenUsage | None = None
        self._recorded: set[str] = set()

    def is_repeat(self, counts: Counts) -> bool:
        """Whether the line only restates the running total, as nearly half of the counts do."""
        total = counts.total_token_usage
        return total is not None and total == self._total

    def add(self, kind: str, payload: Payload, time: float, *, own: bool) -> None:
        if kind == "turn_context":
            self._model = payload.model or self._model
        elif kind == "token_usage_record" and payload.usage:
            key = payload.response_id or f"{time} {payload.usage}"
            if own and key not in self._recorded:
                if self._last_counted == payload.usage:
                    self.requests.pop()
                self._count(key, payload.usage, payload.model, time)
            self._last_counted = None
            self._recorded.add(key)
        elif payload.info and not self._recorded:
            total, last = payload.info.total_token_usage, payload.info.last_token_usage
            if total is None or total != self._total:
                usage = last or _difference(total, self._total)
                # It has no id, but a replay repeats the running total with it.
                key = str(hash((total, usage)))
                if own and self._count(key, usage, payload.model, time):
                    self._last_counted = usage
            self._total = total

    def _count(self, key: str, usage: TokenUsage, model: str | None, time: float) -> bool:
        read, written = usage.cached_input_tokens, usage.cache_write_input_tokens
        counts = (max(0, usage.input_tokens - read - written), usage.output_tokens, written, read)
        if counted := any(counts):
            self.requests.append(Request(time, key, model or self._model, *counts))
        return counted


def _difference(total: TokenUsage | None, before: TokenUsage | None) -> TokenUsage:
    now, then = total or TokenUsage(), before or TokenUsage()
    if now.input_tokens < then.input_tokens:  # the counter started again
        return now
    return TokenUsage(*(max(0, a - b) for a, b in zip(astuple(now), astuple(then), strict=True)))
