"""The tool calls in Codex's hook payloads, completed from the end of its transcript.

A payload holds no exit code, and there is none at all for a failed patch, an MCP error or a denial.
"""

import json

from hardwon_transcripts import _payloads
from hardwon_transcripts._payloads import Payload, content, decoded, integer, mapping, text
from hardwon_transcripts.agents._tails import lines_with, read_tail
from hardwon_transcripts.agents.codex import tools
from hardwon_transcripts.events import ToolCall

# A call's record is among the last lines, but it holds the whole output, as may its neighbours.
_TAIL_BYTES = (64 * 1024, 8 * 1024 * 1024)
# How far back the end of a turn is searched for calls that no hook reported.
_TURN_BYTES = 512 * 1024
# Only a line with one of these can be such a call's result; no other is decoded.
_TROUBLE = (b"failed", b"declined", b"blocked by", b"ejected")


def read_call(name: str, payload: Payload, now: float) -> list[ToolCall]:
    tool = text(payload, "tool_name")
    if not tool or (name == "PreToolUse" and not text(payload, "tool_use_id")):
        return []
    call_id = _payloads.call_id(payload, "tool_use_id", now)
    arguments = _payloads.arguments(payload.get("tool_input"))
    call = tools.start_call(now, call_id, tool, arguments, text(payload, "cwd"))
    if name == "PreToolUse":
        return [call]
    response = payload.get("tool_response")
    if call.tool not in tools.SHELLS:
        failed = mapping(response).get("isError") is True
        return [tools.finish_call(call, content(response), exit_code=1 if failed else None)]
    item = _completed_item(text(payload, "transcript_path"), call_id)
    call = call._replace(cwd=tools.local_path(text(item, "cwd")) or call.cwd)
    return [tools.finish_call(call, content(response), exit_code=integer(item, "exit_code"))]


def unreported_calls(payload: Payload, now: float) -> list[ToolCall]:
    """The calls of this turn that failed or were refused without a PostToolUse.

    Those inside a code-mode script are found only if Codex gave them a record of their own.
    """
    turn = text(payload, "turn_id").encode()
    tail = read_tail(text(payload, "transcript_path"), _TURN_BYTES) if turn else b""
    start = tail.find(turn)
    if start < 0:
        return []
    found: dict[str, ToolCall] = {}
    for line in tail[start:].split(b"\n"):
        if b'"call_id"' not in line and b'"McpToolCall"' not in line:
            continue
        if any(word in line for word in _TROUBLE) and (
            call := _unreported(mapping(decoded(line), "payload"), tail, now, text(payload, "cwd"))
        ):
            found.setdefault(call.id, call)
    return list(found.values())


def _unreported(record: Payload, tail: bytes, now: float, cwd: str) -> ToolCall | None:
    item = mapping(record, "item")
    if item.get("type") == "McpToolCall" and item.get("status") == "failed":
        tool = f"mcp__{text(item, 'server')}__{text(item, 'tool')}"
        arguments = _payloads.arguments(item.get("arguments"))
        call = tools.start_call(now, text(item, "id"), tool, arguments, cwd)
        output = text(mapping(item, "error"), "message") or content(item.get("result"))
        return tools.refusal(call, output) or tools.finish_call(call, output, exit_code=1)
    call_id, output = text(record, "call_id"), content(record.get("output"))
    probe = tools.finish_call(ToolCall(now, call_id, "apply_patch", "edit"), output)
    if not call_id or probe.status == "ok":
        return None
    request = next((each for each in _records(tail, call_id) if "name" in each), {})
    if text(request, "name") in ("", "exec"):  # a script is not itself a call
        return None
    arguments = _payloads.arguments(decoded(text(request, "arguments")))
    call = tools.start_call(
        now, call_id, text(request, "name"), arguments or text(request, "input"), cwd
    )
    return tools.finish_call(call, output)


def _completed_item(path: str, call_id: str) -> Payload:
    for size in _TAIL_BYTES:
        tail = read_tail(path, size)
        for record in _records(tail, call_id):
            item = mapping(record, "item")
            if item.get("id") == call_id and "exit_code" in item:
                return item
            if record.get("type") == "exec_command_end":  # the same, in older versions
                return record
        if len(tail) < size:
            break
    return {}


def _records(tail: bytes, call_id: str) -> list[Payload]:
    """The records that name the call, latest first."""
    return [mapping(line, "payload") for line in lines_with(tail, json.dumps(call_id).encode())]
