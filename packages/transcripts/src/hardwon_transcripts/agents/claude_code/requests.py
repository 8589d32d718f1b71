"""The model requests of one Claude Code session, in one file."""

from msgspec import Raw

from hardwon_transcripts.agents.claude_code.lines import (
    Content,
    Counts,
    Iteration,
    Reply,
    blocks_of,
)
from hardwon_transcripts.calls import UNIQUE_ID_LENGTH
from hardwon_transcripts.sessions import Request

# Replies whose count is whole have up to 6 characters a token, and nearly all under 4.
_MOST_CHARS_A_TOKEN = 10
_LEAST_CHARS = 200  # a shorter reply tells too little
_USUAL_CHARS_A_TOKEN = 4
_NOTABLE_SHARE = 0.05  # of a session's output
_FILLED_IN = "ExitPlanMode"  # Claude Code adds the plan's file to this call's input


class RequestCounter:
    """Counts each reply once, although it is written block by block with the usage so far."""

    def __init__(self) -> None:
        self.requests: dict[str, Request] = {}  # by a key that a copy keeps
        self.turn = 0  # to be raised at each prompt or result
        self._latest: dict[str, tuple[str, int, str]] = {}  # each id's key, turn and request id
        self._open = ""  # the id of the reply being written
        self._contents: dict[str, Content] = {}  # its lines

    def add(self, reply: Reply, model: str, line: str, request_id: str, time: float) -> None:
        if not (usage := reply.usage):
            return
        name = reply.id or line
        fresh, output, write, read, hour = _counts(usage)
        sent = fresh + write + read
        if name != self._open:
            self.close()
            self._open = name
        if not sent + output:
            self._contents[line] = reply.content
            return
        if not (latest := self._latest.get(name)):
            key = name if len(name) >= UNIQUE_ID_LENGTH else f"{name} {sent}"
        elif latest[1] != self.turn and self._is_another(name, sent, request_id):
            self.close()
            self._date_key(name)
            key = f"{name} {time} {sent}"
        else:
            key = latest[0]
        self._latest[name] = key, self.turn, request_id
        self._contents[line] = reply.content

        earlier = self.requests.get(key)
        searches = (usage.server_tool_use and usage.server_tool_use.web_search_requests) or 0
        tier = "fast" if usage.speed == "fast" else ""
        if not earlier or (sent + output, searches, tier) > (
            earlier.tokens, earlier.searches, earlier.tier,
        ):  # fmt: skip
            time = earlier.time if earlier else time
            self.requests[key] = Request(
                time, key, model, fresh, output, write, read, hour, tier, searches
            )
        if usage.iterations and (usage.iterations[0].type != "message" or usage.iterations[1:]):
            self._add_side_runs(self.requests[key], usage.iterations)

    def close(self) -> None:
        """Hold the reply just ended against its count. Many versions write the count too early."""
        contents, self._contents = self._contents.values(), {}
        if not (contents and (latest := self._latest.get(self._open))):
            return
        request = self.requests[latest[0]]
        most, written = max(request.output * _MOST_CHARS_A_TOKEN, _LEAST_CHARS), 0
        if sum([len(part) if type(part) is Raw else most + 1 for part in contents]) <= most:
            return  # not worth decoding
        for content in contents:
            for block in blocks_of(content):
                written += len(block.text or "")
                if isinstance(block.input, dict) and block.name != _FILLED_IN:
                    written += sum(map(len, map(str, block.input.values())))
        if written > most:
            self.requests[request.id] = request._replace(written=written)

    def _is_another(self, name: str, sent: int, request_id: str) -> bool:
        """Whether a gateway has used an id again. A result can also come in the middle of a reply.

        All lines of a reply tell of the same input, and the next reply's input holds the result.
        """
        key, _, earlier_id = self._latest[name]
        earlier = self.requests[key]
        differs = sent != earlier.tokens - earlier.output
        if len(name) < UNIQUE_ID_LENGTH:
            return differs or request_id != earlier_id
        # Before any output, the input may be only an estimate.
        return differs and earlier.output > 0 and not (request_id and request_id == earlier_id)

    def _date_key(self, name: str) -> None:
        """Other sessions will have this id too, so the time must tell its replies apart."""
        earlier = self.requests.pop(self._latest[name][0])
        key = f"{name} {earlier.time} {earlier.tokens - earlier.output}"
        self.requests[key] = earlier._replace(id=key)

    def _add_side_runs(self, reply: Request, runs: list[Iteration]) -> None:
        """A reply's counts leave out an advisor, a compaction, and a model that gave up on it."""
        fell_back = any(run.type == "fallback_message" for run in runs)
        for number, run in enumerate(runs):
            gave_up = fell_back and run.type == "message" and run.model not in ("", reply.model)
            if run.type in ("advisor_message", "compaction") or (gave_up and run.output_tokens):
                key = f"{reply.id} {number}"
                model = run.model or (reply.model if run.type == "compaction" else "")
                self.requests[key] = Request(reply.time, key, model, *_counts(run))


def drop_slight_doubts(requests: list[Request]) -> list[Request]:
    """A session's requests. A few short counts among many whole ones deserve no warning."""
    doubtful = [request for request in requests if request.written]
    missing = sum(request.written / _USUAL_CHARS_A_TOKEN - request.output for request in doubtful)
    if not doubtful or missing >= _NOTABLE_SHARE * sum(request.output for request in requests):
        return requests
    return [request._replace(written=0) if request.written else request for request in requests]


def _counts(usage: Counts) -> tuple[int, int, int, int, int]:
    return (
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        usage.cache_read_input_tokens or 0,
        (usage.cache_creation and usage.cache_creation.ephemeral_1h_input_tokens) or 0,
    )
