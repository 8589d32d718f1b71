"""Turns the lines of one Codex thread into events.

Codex tells of one call in up to three places: the model's call, a completed item, and the output
that the model was shown. In code mode only the item is of the command itself.
"""

import re

from hardwon_transcripts import calls
from hardwon_transcripts.agents.codex import tools
from hardwon_transcripts.agents.codex.code_mode import CodeMode
from hardwon_transcripts.agents.codex.lines import FullPayload, Item, Payload, json_object, text_of
from hardwon_transcripts.agents.codex.log import Log
from hardwon_transcripts.agents.codex.outcomes import finish_item, split_output, start_item
from hardwon_transcripts.events import Event, HookReport, Marker, Prompt, ToolCall
from hardwon_transcripts.trimming import Trim

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_TOOL_ITEMS = ("CommandExecution", "FileChange", "McpToolCall")
_NOT_TYPED = ("<", "# AGENTS.md instructions")
_REQUEST_LEAD = "## My request for Codex:"  # the editor extension puts open tabs before this
_INTERRUPT = "\x03"


class Activity:
    """The events of one thread, in the order of its lines."""

    def __init__(self, cwd: str, trim: Trim, *, subagent: bool) -> None:
        self.cwd = cwd
        self._subagent = subagent
        self._log = Log(trim)
        self._code_mode = CodeMode(self._log)
        self._reported: set[str] = set()  # calls whose item was seen
        self._polls: dict[str, tuple[str, bool]] = {}  # the process, and whether it was sent Ctrl-C
        self._waits: dict[str, str] = {}  # the script that each asks about
        self._processes: dict[str, str] = {}  # the call that started each
        self._printed: dict[str, list[str]] = {}  # by those calls, while they run
        self._last_said: tuple[str, str] = ("", "")

    def finish(self) -> list[Event]:
        """The events, with what is known of the scripts and processes that never ended."""
        self._code_mode.close()
        for call_id, parts in self._printed.items():
            if (call := self._log.call(call_id)) and call.status == "running":
                self._log.put(call._replace(output="".join(parts)))
        return self._log.events

    def add(self, kind: str, payload: FullPayload, time: float) -> None:
        if payload.type in _CALLS:
            self._add_call(payload, time)
        elif payload.type in _OUTPUTS:
            self._add_output(payload, time)
        elif payload.type == "item_completed" and payload.item:
            self._add_item(payload.item, time)
        elif payload.type == "exec_command_end" and (call := self._log.call(payload.call_id)):
            if payload.aggregated_output:
                call = call._replace(output=payload.aggregated_output, left_out=0)
            self._log.put(tools.finish_call(call, call.output, exit_code=payload.exit_code))
        elif payload.type == "user_message":
            self._add_prompt("event", text_of(payload.message), time)
        elif payload.type == "message" and payload.role == "user":
            self._add_message(text_of(payload.content), time)
        elif kind == "turn_context":
            self.cwd = payload.cwd or self.cwd
        elif kind == "compacted":
            self._log.events.append(Marker(time, "compaction"))

    def _add_message(self, text: str, time: float) -> None:
        if text.startswith("<hook_prompt"):
            self._add_stop_loop("message", re.sub(r"</?hook_prompt[^<>]*>", "", text), time)
        elif not text.lstrip().startswith(_NOT_TYPED):
            self._add_prompt("message", text, time)

    def _add_prompt(self, source: str, text: str, time: float) -> None:
        text = text.rpartition(_REQUEST_LEAD)[2].strip()
        if text and not self._subagent:
            self._say(source, Prompt(time, text))

    def _add_stop_loop(self, source: str, text: str, time: float) -> None:
        self._say(source, HookReport(time, "stop_loop", "Stop", text.strip()))

    def _say(self, source: str, event: Prompt | HookReport) -> None:
        # The same words come as a message and as an event or item, one after the other. The
        # message may be escaped or have more around it.
        last_source, last_kind = self._last_said
        kind = type(event).__name__
        if last_kind == kind and last_source != source:
            if source != "message" and isinstance(self._log.events[-1], type(event)):
                self._log.events[-1] = event
            self._last_said = ("", "")
        else:
            self._log.events.append(event)
            self._last_said = (source, kind)

    def _add_call(self, payload: FullPayload, time: float) -> None:
        call_id = payload.call_id or payload.id or ""
        tool = payload.name or "local_shell"
        if payload.namespace and payload.namespace.startswith("mcp__"):
            tool = f"{payload.namespace.rstrip('_')}__{tool}"
        text = payload.input if isinstance(payload.input, str) else None
        arguments = json_object(payload.arguments or payload.action)
        call = tools.start_call(time, call_id, tool, arguments if text is None else text, self.cwd)
        # A line may be repeated, but some providers also give every call the same few ids.
        if (earlier := self._log.call(call_id)) and calls.is_repeat(call, earlier):
            return
        self._last_said = ("", "")
        self._reported.discard(call_id)
        if tool == "exec" and text is not None:
            self._code_mode.start(call, text)
            return
        if tool == "write_stdin":
            self._polls[call_id] = str(arguments.get("session_id")), _INTERRUPT in call.arguments
        elif tool == "wait":
            self._waits[call_id] = self._code_mode.script_of(arguments.get("cell_id"))
        self._log.add(call)

    def _add_output(self, payload: FullPayload, time: float) -> None:
        if self._code_mode.add_output(payload.call_id or "", payload.output):
            return
        if not (call := self._log.call(payload.call_id)):
            return
        header, output, exit_code = split_output(payload.output)
        if call.id in self._reported:
            # A PostToolUse hook that objects has its words put in place of the whole output.
            replaced = not header and not _is_output_of(call, output)
            if call.command and replaced and call.exit_code is not None:
                self._log.events.append(HookReport(time, "block", "PostToolUse", output, call.id))
                self._reported.discard(call.id)
        elif call.status != "running":
            return
        elif call.id in self._polls:
            self._end_poll(call, output, exit_code)
        elif (script := self._waits.get(call.id)) and header.startswith("Script "):
            self._code_mode.add_output(script, payload.output)
            self._log.put(call._replace(status="ok"))
        elif (process := calls.number_after("running with session ID ", header)) is not None:
            self._processes[str(process)] = call.id
            self._printed.setdefault(call.id, [output])
        else:
            if call.tool == "spawn_agent" and output[:1].isalpha():  # success is JSON
                exit_code = 1
            call = tools.finish_call(call, output, exit_code=exit_code)
            self._log.put(calls.ended_at(call, time))

    def _end_poll(self, poll: ToolCall, output: str, exit_code: int | None) -> None:
        """A poll brings the output and the exit code of the command that started the process."""
        process, interrupted = self._polls[poll.id]
        started = self._log.call(self._processes.get(process))
        poll = tools.finish_call(poll, output, exit_code=None if started else exit_code)
        self._log.put(poll._replace(output="") if started and poll.status == "ok" else poll)
        if not started:
            return
        if started.status == "running" and poll.status == "ok":
            printed = self._printed.setdefault(started.id, [])
            printed.append(output)
            if exit_code is not None:
                started = tools.finish_call(started, "".join(printed), exit_code=exit_code)
                if started.status != "running":
                    del self._printed[started.id]
        cancelled = interrupted and started.status == "failed"
        self._log.put(started._replace(status="cancelled") if cancelled else started)

    def _add_item(self, item: Item, time: float) -> None:
        if item.type == "UserMessage":
            self._add_prompt("event", text_of(item.content), time)
        elif item.type == "HookPrompt":
            self._add_stop_loop("event", text_of(item.fragments), time)
        elif item.type in _TOOL_ITEMS and item.id not in self._reported:
            item.id = item.id or f"item {len(self._log.events)}"
            self._reported.add(item.id)
            call = self._log.call(item.id)
            call = call or self._code_mode.claim(start_item(item, time, self.cwd))
            self._log.put(finish_item(call._replace(left_out=0) if call.left_out else call, item))


def prompt_of(payload: Payload) -> str:
    """What the user typed, if the line holds that."""
    text = text_of(payload.message if payload.type == "user_message" else payload.content)
    if payload.type == "message" and text.lstrip().startswith(_NOT_TYPED):
        return ""
    return text.rpartition(_REQUEST_LEAD)[2].strip()


def _is_output_of(call: ToolCall, text: str) -> bool:
    if call.left_out:  # the call has only a part of it
        return len(text) == len(call.output) + call.left_out
    return text == call.output
