"""The events of one Copilot CLI session, its subagents included."""

from hardwon_transcripts import calls
from hardwon_transcripts._payloads import Payload, integer, mapping, text
from hardwon_transcripts.agents.copilot import tools
from hardwon_transcripts.events import Event, HookReport, Marker, Prompt, ToolCall
from hardwon_transcripts.trimming import Trim


class Conversation:
    def __init__(self, cwd: str, trim: Trim) -> None:
        self.events: dict[str, Event] = {}  # by the keys of the lines that began them
        self._cwd = cwd
        self._trim = trim
        self._open: dict[str, tuple[str, str]] = {}  # by call id: its key, and the shell it polls
        self._left_running: dict[str, tuple[str, ToolCall]] = {}  # by shell
        self._demand = ""  # of a hook that refused a stop. It comes back as the next message

    def add(self, kind: str, data: Payload, key: str, time: float) -> None:
        match kind:
            case "tool.execution_start":
                self._start(data, key, time)
            case "tool.execution_complete":
                self._complete(data, time)
            case "system.notification":
                self._notice(mapping(data, "kind"), time)
            case "hook.end":
                self._hook(data, key, time)
            case "session.start":
                self.events[key] = Marker(time, "start")
            case "session.resume":
                self._cwd = text(mapping(data, "context"), "cwd") or self._cwd
            case "session.context_changed":
                self._cwd = text(data, "cwd") or self._cwd
            case "session.compaction_complete" if data.get("success") is not False:
                self.events[key] = Marker(time, "compaction")
            case "abort":
                self._abort()

    def add_prompt(self, prompt: str, key: str, time: float) -> None:
        if prompt and prompt != self._demand:
            self.events[key] = Prompt(time, prompt)
        self._demand = ""

    def _start(self, data: Payload, key: str, time: float) -> None:
        call_id, tool = text(data, "toolCallId"), text(data, "toolName")
        given = data.get("arguments")
        self.events[key] = tools.start_call(time, call_id, tool, given, self._cwd)
        self._open[call_id] = key, tools.polled_shell(given) if tool in tools.POLLS else ""

    def _complete(self, data: Payload, time: float) -> None:
        key, shell = self._open.pop(text(data, "toolCallId"), ("", ""))
        if not isinstance(call := self.events.get(key), ToolCall):
            return
        if data.get("success") is False:
            error = mapping(data, "error")
            self._end(key, tools.fail_call(call, text(error, "message"), text(error, "code")), time)
            return
        result = tools.without_advice(call.tool, text(mapping(data, "result"), "content"))
        exit_code = integer(mapping(data, "shellExecution"), "exitCode")
        if shell in self._left_running:  # the result is the command's, and not the poll's
            self._end(key, tools.finish_call(call, ""), time)
            key, call = self._left_running.pop(shell)
        call = tools.finish_call(call, result, exit_code)
        if call.status == "running":
            self._left_running[tools.shell_result(result).running_in] = key, call
        self._end(key, call, time)

    def _notice(self, notice: Payload, time: float) -> None:
        """That a command has ended. A poll may still bring its output."""
        left = self._left_running.get(text(notice, "shellId"))
        if left and (exit_code := integer(notice, "exitCode")) is not None:
            self._end(left[0], tools.finish_call(left[1], "", exit_code), time)

    def _hook(self, data: Payload, key: str, time: float) -> None:
        event, output = text(data, "hookType"), mapping(data, "output")
        if data.get("success") is False:
            error = mapping(data, "error")
            hook = text(error, "source") or event
            self.events[key] = HookReport(time, "error", hook, text(error, "message"))
        elif event in ("agentStop", "subagentStop") and output.get("decision") == "block":
            self._demand = text(output, "reason").strip()
            self.events[key] = HookReport(time, "stop_loop", event, self._demand)

    def _abort(self) -> None:
        for key, _ in self._open.values():
            if isinstance(call := self.events[key], ToolCall):
                self.events[key] = calls.finish(call, "cancelled", "")
        self._open.clear()

    def _end(self, key: str, call: ToolCall, time: float) -> None:
        self.events[key] = self._trim(calls.ended_at(call, time))
