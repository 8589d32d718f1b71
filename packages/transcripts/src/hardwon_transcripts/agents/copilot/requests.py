"""The model requests of one Copilot CLI session.

Recent versions record each request's tokens. Older ones record only a reply's output, and the
totals of each model when the program exits. Neither includes a compaction.
"""

from operator import sub

from hardwon_transcripts._payloads import Payload, integer, mapping, text
from hardwon_transcripts.sessions import Request

_Counts = tuple[int, int, int, int]  # in the order of a `Request`
_NONE: _Counts = (0, 0, 0, 0)


class RequestCounter:
    def __init__(self) -> None:
        self.model = ""  # the one selected, for a line that names none
        self.requests: dict[str, Request] = {}  # by keys that a fork keeps
        self._of_this_run: dict[str, bool] = {}  # by key, whether its input is known
        self._totals: dict[str, _Counts] = {}  # by model, at the last exit

    def add_usage(self, usage: Payload, line: str, time: float) -> None:
        key = text(usage, "apiCallId")
        key = line if not key or self._of_this_run.get(key) or self._is_past(key) else key
        self._put(key, time, text(usage, "model"), _counts(usage))
        self._of_this_run[key] = True

    def add_reply(self, reply: Payload, line: str, time: float) -> None:
        key = text(reply, "apiCallId") or line
        if key not in self.requests:
            self._put(key, time, text(reply, "model"), _counts(reply))
            self._of_this_run[key] = False

    def add_compaction(self, usage: Payload, line: str, time: float) -> None:
        self._put(line, time, text(usage, "model"), _counts(usage))

    def add_totals(self, metrics: Payload, line: str, time: float) -> None:
        """Share out what the totals hold beyond the requests, as a price depends on their size."""
        for model in metrics:
            totals = _counts(mapping(metrics, model, "usage"))
            rest = [*map(sub, totals, self._totals.get(model, _NONE))]
            if min(rest) < 0:  # the count began anew when the session was resumed
                rest = [*totals]
            self._totals[model] = totals
            own = [
                key
                for key in self._of_this_run
                if len(metrics) == 1 or self.requests[key].model in (model, "")
            ]
            for key in own:
                rest = [*map(sub, rest, self.requests[key][3:7])]
            keys = [key for key in own if not self._of_this_run[key]] or [f"{line} {model}"]
            for place, key in enumerate(keys):
                known = self.requests.get(key) or Request(time, key, model, *_NONE)
                shares = ((max(count, 0) + place) // len(keys) for count in rest)
                a, b, c, d = map(sum, zip(known[3:7], shares, strict=True))
                self._put(key, known.time, model, (a, b, c, d))
        self._of_this_run.clear()

    def _is_past(self, key: str) -> bool:
        return key in self.requests and key not in self._of_this_run

    def _put(self, key: str, time: float, model: str, counts: _Counts) -> None:
        self.requests[key] = Request(time, key, model or self.model, *counts)


def _counts(usage: Payload) -> _Counts:
    """`inputTokens` includes the cached ones, and `outputTokens` the reasoning."""
    keys = ("inputTokens", "outputTokens", "cacheWriteTokens", "cacheReadTokens")
    sent, output, written, read = (max(integer(usage, key) or 0, 0) for key in keys)
    return max(sent - written - read, 0), output, written, read
