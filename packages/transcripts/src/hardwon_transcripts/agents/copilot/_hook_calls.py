"""The tool calls in Copilot CLI's hook payloads.

A payload has no id for its call. One is made from what is the same in both forms of the payload,
so that a call counts once if Claude Code's hooks report it too.
"""

import os
import time
from binascii import crc32
from collections.abc import Iterator

from hardwon_transcripts._payloads import Payload, integer, mapping, text
from hardwon_transcripts.agents.copilot import tools
from hardwon_transcripts.agents.copilot.hooks import NEED_CALLER
from hardwon_transcripts.events import ToolCall

_OWN_TOOLS = {
    "Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep",
    "Glob": "glob", "WebFetch": "web_fetch", "WebSearch": "web_search", "Agent": "task",
    "AskUserQuestion": "ask_user", "TodoWrite": "update_todo",
}  # fmt: skip
_TRANSCRIPT_BYTES = 4 * 2**20


def read_call(name: str, payload: Payload, now: float) -> list[ToolCall]:
    tool = text(payload, "toolName", "tool_name")
    if not tool:
        return []
    tool = _OWN_TOOLS.get(tool, tool)
    call = tools.start_call(now, "", tool, _given(payload), text(payload, "cwd"))
    checksum = crc32(call.arguments.encode(errors="replace"))
    if tool.endswith(NEED_CALLER):  # it has to be found while it runs, so its two ends must match
        call = call._replace(id=f"{tool} {checksum}")
    elif name != "preToolUse":
        call = call._replace(id=f"{_moment(payload) or repr(now)} {checksum}")
    if name == "preToolUse":
        return [call]
    if name == "postToolUseFailure":
        return [tools.fail_call(call, text(payload, "error"))]
    kind = text(_result(payload), "resultType", "result_type")
    if kind == "success":
        return [tools.finish_call(call, _result_text(payload))]
    if kind:
        return [tools.fail_call(call, _result_text(payload), kind)]
    return [call._replace(status="unknown")]


def ended_command(payload: Payload, session: str) -> "EndedCommand | None":
    """For a poll that has seen its command end."""
    is_poll = text(payload, "toolName", "tool_name") in tools.POLLS
    if not is_poll or tools.shell_result(_result_text(payload)).exit_code is None:
        return None
    from hardwon_transcripts.agents.copilot.record import AGENT  # few hooks get this far

    path = os.path.join(AGENT.home(), "session-state", os.path.basename(session), "events.jsonl")
    return EndedCommand(path, payload)


class EndedCommand:
    """A log of one call. The poll names only its shell, but the transcript keeps each payload."""

    def __init__(self, transcript: str, poll: Payload) -> None:
        self._transcript = transcript
        self._poll = poll
        self._start: Payload = {}

    def ids(self) -> Iterator[str]:
        from hardwon_transcripts.agents._tails import lines_with, read_tail

        shell = tools.polled_shell(_given(self._poll))
        for line in lines_with(read_tail(self._transcript, _TRANSCRIPT_BYTES), b'"toolResult"'):
            sent = mapping(line, "data", "input")
            is_command = sent.get("toolName") in tools.SHELLS
            if is_command and shell and tools.shell_result(_result_text(sent)).running_in == shell:
                self._start = sent
                yield read_call("postToolUse", sent, 0.0)[0].id
                return

    def began(self, call_id: str) -> float:
        return (integer(self._start, "timestamp") or 0) / 1000

    def call(self, call_id: str) -> ToolCall:
        [running] = read_call("postToolUse", self._start, time.time())
        return tools.finish_call(running, _result_text(self._poll))


def _given(payload: Payload) -> object:
    return payload.get("toolArgs", payload.get("tool_input"))


def _result(payload: Payload) -> Payload:
    return mapping(payload, "toolResult") or mapping(payload, "tool_result")


def _result_text(payload: Payload) -> str:
    return text(_result(payload), "textResultForLlm", "text_result_for_llm")


def _moment(payload: Payload) -> str:
    """The payload's time as Claude Code's hooks are given it. Its own get milliseconds."""
    milliseconds = integer(payload, "timestamp")
    if milliseconds is None or milliseconds < 0:
        return text(payload, "timestamp")
    seconds, rest = divmod(milliseconds, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds % 2**33))}.{rest:03}Z"
