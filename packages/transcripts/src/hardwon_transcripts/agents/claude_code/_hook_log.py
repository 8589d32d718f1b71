"""The calls at the end of a running session's transcript.

No hook reports a call that was refused or invalid, and one that runs in the background can be late
or be killed. The transcript has them all, in order.
"""

from collections.abc import Iterator
from datetime import datetime

from hardwon_transcripts._payloads import Payload, content, mapping, objects, text
from hardwon_transcripts.agents._tails import lines_with, read_tail
from hardwon_transcripts.events import ToolCall

_CALL_BYTES = 256 * 1024  # that a tool call's hook reads. The end of the turn finds what it missed
_TURN_BYTES = 4 * 1024 * 1024
_REQUEST = b'"tool_use",'  # inside a text, these quotes would be escaped
_ID_BYTES = 200  # after that, within which the call's id ends


class TranscriptTail:
    def __init__(self, path: str, *, whole_turn: bool) -> None:
        self._path = path
        self._size = _TURN_BYTES if whole_turn else _CALL_BYTES
        self._tail = b""

    def ids(self) -> Iterator[str]:
        tail = self._tail = read_tail(self._path, self._size)
        end = len(tail)
        while (end := tail.rfind(_REQUEST, 0, end)) >= 0:
            start = end + len(_REQUEST)
            match tail[start : start + _ID_BYTES].split(b'"', 4):
                case [_, b"id", _, call_id, _]:
                    yield call_id.decode(errors="replace")

    def began(self, call_id: str) -> float:
        return _time(self._find("id", call_id)[0])

    def call(self, call_id: str) -> ToolCall:
        from hardwon_transcripts import _payloads
        from hardwon_transcripts.agents.claude_code import tools
        from hardwon_transcripts.agents.claude_code._hook_calls import succeeded

        asked, request = self._find("id", call_id)
        arguments, cwd = _payloads.arguments(request.get("input")), text(asked, "cwd")
        call = tools.start_call(_time(asked), call_id, text(request, "name"), arguments, cwd)
        answered, result = self._find("tool_use_id", call_id)
        if not result:
            return call
        ended = max(call.time, _time(answered))
        call = call._replace(time=ended, duration=ended - call.time)
        # This is what a hook gets. The model's text has line numbers and advice added.
        response, shown = answered.get("toolUseResult"), content(result)
        if result.get("is_error") is True:
            error = text(answered, "toolUseResult").removeprefix("Error: ")
            output = error if error and call.category == "mcp" else shown
            return tools.finish_call(call, output, is_error=True)
        return succeeded(call, shown if response is None else response)

    def _find(self, key: str, call_id: str) -> tuple[Payload, Payload]:
        """The latest line with a block that names the call under `key`, and that block."""
        for line in lines_with(self._tail, f'"{call_id}"'.encode()):
            for block in objects(mapping(line, "message").get("content")):
                if block.get(key) == call_id:
                    return line, block
        return {}, {}


def _time(line: Payload) -> float:
    try:
        return datetime.fromisoformat(text(line, "timestamp")).timestamp()
    except (ValueError, OverflowError):
        return 0.0
