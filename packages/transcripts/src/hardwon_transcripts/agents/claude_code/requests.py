"""The model requests of one Claude Code session, in one file."""

from collections.abc import Iterator

from msgspec import Raw

from hardwon_transcripts.agents.claude_code.lines import (
    Content,
    Counts,
    Iteration,
    Reply,
    ReplyUsage,
    blocks_of,
)
from hardwon_transcripts.calls import UNIQUE_ID_LENGTH
from hardwon_transcripts.files import Struct
from hardwon_transcripts.sessions import Request

# Replies whose count is whole have up to 6 characters a token, and nearly all under 4.
_MOST_CHARS_A_TOKEN = 10
_LEAST_CHARS = 500  # shorter replies are many, and hide too little to be worth decoding
_USUAL_CHARS_A_TOKEN = 4
_NOTABLE_SHARE = 0.05  # of a session's output
_FILLED_IN = "ExitPlanMode"  # Claude Code adds the plan's file to this call's input


class _Tally(Struct):
    """A reply, as its lines so far tell it."""

    name: str
    model: str
    time: float
    first_sent: int
    usage: ReplyUsage  # the fullest
    sent: int
    output: int
    turn: int
    request_id: str
    written: int = 0


class RequestCounter:
    """Counts each reply once, although it is written block by block with the usage so far."""

    def __init__(self) -> None:
        self.turn = 0  # to be raised at each prompt or result
        self._tallies: list[_Tally] = []
        self._latest: dict[str, _Tally] = {}  # by the reply's id
        self._reused: set[str] = set()
        self._open = ""  # the id of the reply being written
        self._contents: dict[str, Content] = {}  # its lines

    def add(self, reply: Reply, model: str, line: str, request_id: str, time: float) -> None:
        if not (usage := reply.usage):
            return
        name, output = reply.id or line, usage.output_tokens or 0
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        sent = (usage.input_tokens or 0) + cached
        if name != self._open:
            self._close()
            self._open = name
        tally = self._latest.get(name)
        if sent or output:
            if tally and tally.turn != self.turn and _is_another(tally, sent, request_id):
                self._close()
                self._reused.add(name)
                tally = None
            if not tally:
                tally = _Tally(name, model, time, sent, usage, sent, output, self.turn, request_id)
                self._latest[name] = tally
                self._tallies.append(tally)
            elif sent + output >= tally.sent + tally.output:
                tally.model, tally.usage, tally.sent, tally.output = model, usage, sent, output
            tally.turn = self.turn
        self._contents[line] = reply.content

    def finish(self) -> dict[str, Request]:
        """The requests, by keys that a copy keeps."""
        self._close()
        requests = {}
        for tally in self._tallies:
            key, usage = tally.name, tally.usage
            if key in self._reused:  # other sessions will have it too
                key = f"{key} {tally.time} {tally.first_sent}"
            elif len(key) < UNIQUE_ID_LENGTH:
                key = f"{key} {tally.first_sent}"
            tier = "fast" if usage.speed == "fast" else ""
            searches = (usage.server_tool_use and usage.server_tool_use.web_search_requests) or 0
            requests[key] = Request(
                tally.time, key, tally.model, *_counts(usage), tier, searches, tally.written
            )
            if (runs := usage.iterations) and (len(runs) > 1 or runs[0].type != "message"):
                requests.update((run.id, run) for run in _side_runs(requests[key], runs))
        return requests

    def _close(self) -> None:
        """Hold the reply just ended against its count. Many versions write the count too early."""
        contents, self._contents = self._contents.values(), {}
        if not (tally := self._latest.get(self._open)):
            return
        most = max(tally.output * _MOST_CHARS_A_TOKEN, _LEAST_CHARS)
        size = written = 0
        for content in contents:
            size += len(content) if type(content) is Raw else most + 1
        if size <= most:  # not worth decoding
            tally.written = 0
            return
        for content in contents:
            for block in blocks_of(content):
                if block.text:
                    written += len(block.text)
                elif type(block.input) is dict and block.name != _FILLED_IN:
                    written += sum(map(len, map(str, block.input.values())))
        tally.written = written if written > most else 0


def _is_another(earlier: _Tally, sent: int, request_id: str) -> bool:
    """Whether a gateway has used an id again. A result can also come in the middle of a reply.

    All lines of a reply tell of the same input, and the next reply's input holds the result.
    """
    if len(earlier.name) < UNIQUE_ID_LENGTH:
        return sent != earlier.sent or request_id != earlier.request_id
    if request_id and request_id == earlier.request_id:
        return False
    return sent != earlier.sent and earlier.output > 0  # before any output, it may be an estimate


def _side_runs(reply: Request, runs: list[Iteration]) -> Iterator[Request]:
    """A reply's counts leave out an advisor, a compaction, and a model that gave up on it."""
    fell_back = any(run.type == "fallback_message" for run in runs)
    for number, run in enumerate(runs):
        gave_up = fell_back and run.type == "message" and run.model and run.model != reply.model
        if run.type in ("advisor_message", "compaction") or (gave_up and run.output_tokens):
            model = run.model or (reply.model if run.type == "compaction" else "")
            yield Request(reply.time, f"{reply.id} {number}", model, *_counts(run))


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
