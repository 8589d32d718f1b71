"""The model requests of one Codex thread."""

from msgspec.structs import astuple

from hardwon_transcripts.agents.codex.lines import Counts, Payload, TokenUsage, json_object
from hardwon_transcripts.sessions import Request

# The types of line and of payload that bear on requests, besides any with `info`.
COUNT_LINES = ("turn_context", "token_usage_record")
COUNT_PAYLOADS = ("thread_settings_applied", "web_search_call")
_TIERS = {"priority": "priority", "fast": "priority", "flex": "flex"}


class RequestCounter:
    """Counts each request once, although Codex repeats its counts and has two kinds of them."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self._model = self._tier = ""
        self._searches = 0  # since the last request
        self._total: TokenUsage | None = None
        self._totals: list[TokenUsage | None] = []
        self._restated: set[TokenUsage | None] = set()
        self._last_counted: TokenUsage | None = None
        self._recorded: set[str] = set()
        self._has_records = False

    def next_file(self) -> None:
        """The thread goes on in another file, which may start with totals that are counted."""
        self._restated.update(filter(None, self._totals))
        self._totals, self._has_records, self._last_counted = [], False, None

    def is_repeat(self, counts: Counts) -> bool:
        """Whether the line only restates the running total, as nearly half of the counts do."""
        total = counts.total_token_usage
        return total is not None and total == self._total

    def add(self, kind: str, payload: Payload, time: float, *, own: bool) -> None:
        if payload.info:
            self._add_counts(payload.info, payload.model, time, own=own)
        elif kind == "turn_context":
            self._model = payload.model or self._model
        elif kind == "token_usage_record" and payload.usage:
            key = payload.response_id or f"{time} {payload.usage}"
            if own and key not in self._recorded:
                if self._last_counted == payload.usage:
                    self._searches += self.requests.pop().searches
                self._count(key, payload.usage, payload.model, time)
            self._last_counted, self._has_records = None, True
            self._recorded.add(key)
        elif payload.thread_settings:
            self._tier = _TIERS.get(payload.thread_settings.service_tier or "", "")
        elif own and json_object(payload.action).get("type") == "search":  # opening a page is free
            self._searches += 1

    def _add_counts(self, counts: Counts, model: str | None, time: float, *, own: bool) -> None:
        total = counts.total_token_usage
        # Only until the file's first new total: an edited turn can reach an old one again.
        is_restated = bool(self._restated) and not self._totals and total in self._restated
        if not (self._has_records or is_restated or self.is_repeat(counts)):
            usage = counts.last_token_usage or _difference(total, self._total)
            # It has no id, but a replay repeats the running total with it.
            if own and self._count(str(hash((total, usage))), usage, model, time):
                self._last_counted = usage
        if not is_restated:
            self._totals.append(total)
        self._total = total

    def _count(self, key: str, usage: TokenUsage, model: str | None, time: float) -> bool:
        read, written = usage.cached_input_tokens, usage.cache_write_input_tokens
        counts = (max(0, usage.input_tokens - read - written), usage.output_tokens, written, read)
        if counted := any(counts):
            model = model or self._model
            self.requests.append(Request(time, key, model, *counts, 0, self._tier, self._searches))
            self._searches = 0
        return counted


def _difference(total: TokenUsage | None, before: TokenUsage | None) -> TokenUsage:
    now, then = total or TokenUsage(), before or TokenUsage()
    if now.input_tokens < then.input_tokens:  # the counter started again
        return now
    return TokenUsage(*(max(0, a - b) for a, b in zip(astuple(now), astuple(then), strict=True)))
