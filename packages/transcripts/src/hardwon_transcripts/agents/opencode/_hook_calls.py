"""The tool calls in the payloads of the OpenCode plugin."""

from hardwon_transcripts._payloads import Payload, integer, mapping, seconds, text
from hardwon_transcripts.agents.opencode.tools import fail_call, finish_call, start_call
from hardwon_transcripts.events import ToolCall


def read_call(name: str, payload: Payload, now: float, cwd: str) -> list[ToolCall]:
    if name == "message.part.updated":
        part = mapping(payload, "payload", "properties", "part")
        state = mapping(part, "state")
        if state.get("status") != "error" or not (call := _start(part, state, now, cwd)):
            return []
        start, end = (integer(mapping(state, "time"), key) for key in ("start", "end"))
        duration = seconds(end - start if start and end else None)
        return [fail_call(call._replace(duration=duration), state)]
    given, result = mapping(payload, "input"), mapping(payload, "output")
    if not (call := _start(given, given if given.get("args") else result, now, cwd)):
        return []
    return [call if name == "tool.execute.before" else finish_call(call, result)]


def _start(names: Payload, holder: Payload, now: float, cwd: str) -> ToolCall | None:
    tool, call_id = text(names, "tool"), text(names, "callID")
    arguments = holder.get("args") or holder.get("input")
    return start_call(now, call_id, tool, arguments, cwd) if tool and call_id else None
