"""Code mode: the model sends a script, and the calls that count are those that it makes.

Codex writes an item for most of them, with no link to the script. For the others, the script's
source and output are all there is.
"""

import re
from collections import deque
from dataclasses import dataclass

from hardwon_transcripts.agents.codex import tools
from hardwon_transcripts.agents.codex.lines import json_object, text_of
from hardwon_transcripts.agents.codex.log import Log
from hardwon_transcripts.agents.codex.outcomes import split_output
from hardwon_transcripts.agents.codex.scripts import calls_in
from hardwon_transcripts.events import HookReport, ToolCall

_YIELDED = r"Script running with cell ID (\S+)"
_OWN_ERROR = r"(?:Uncaught )?\w*Error\b"  # the script itself threw, and no tool that it called
_REMEMBERED = 32  # an item comes soon after its call, or never


@dataclass(slots=True)
class _CallSite:
    """Where a script calls a tool. In a loop, it stands for many calls."""

    call: ToolCall
    reported: bool = False  # Codex wrote an item for it, which is the better record


class _Script:
    def __init__(self, call: ToolCall, source: str) -> None:
        self.call = call
        self.places = [_CallSite(found) for found in calls_in(call, source)]
        self.last_item = ""
        self.unclaimed: dict[tuple[str, str], deque[_CallSite]] = {}
        for place in self.places:
            self.unclaimed.setdefault(_kind(place.call), deque()).append(place)


class CodeMode:
    """The scripts of one thread. Their calls go into `log`."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._open: dict[str, _Script] = {}
        self._cells: dict[str, str] = {}  # the scripts that have yielded, and run on
        self._late: deque[ToolCall] = deque(maxlen=_REMEMBERED)  # an item may still come for these
        self._seen: set[tuple[str, str]] = set()

    def start(self, call: ToolCall, source: str) -> None:
        if (call.id, source) in self._seen:
            return
        self._seen.add((call.id, source))
        self._open[call.id] = _Script(call, source)
        if len(self._open) > _REMEMBERED:
            self._abandon(next(iter(self._open)))

    def script_of(self, cell: object) -> str:
        """The id of the script that a `wait` for this cell asks about, if there is one."""
        return self._cells.get(str(cell), "")

    def add_output(self, call_id: str, shown: object) -> bool:
        """False if no script waits for this output."""
        if call_id not in self._open:
            return False
        if yielded := re.match(_YIELDED, text_of(shown)):
            self._cells[yielded[1]] = call_id
        else:
            self._end(self._open.pop(call_id), shown)
        return True

    def claim(self, call: ToolCall) -> ToolCall:
        """Match an item to its call in a script, so that the call does not count twice."""
        # Best is a place that names this command, then one whose command is computed.
        for kind in (_kind(call), (_kind(call)[0], "")):
            for script in self._open.values():
                if places := script.unclaimed.get(kind):
                    place = places.popleft()
                    place.reported, script.last_item = True, call.id
                    return call._replace(time=place.call.time)
            for earlier in reversed(self._late):
                if _kind(earlier) == kind:
                    self._late.remove(earlier)
                    self._log.rename(earlier.id, call.id)
                    return call._replace(time=earlier.time)
        if script_id := next(reversed(self._open), None):  # a loop's later turns
            self._open[script_id].last_item = call.id
        return call

    def close(self) -> None:
        """Count the calls of the scripts that never ended."""
        for call_id in list(self._open):
            self._abandon(call_id)

    def _abandon(self, call_id: str) -> None:
        for place in self._open.pop(call_id).places:
            if not place.reported:
                self._log.put(place.call)

    def _end(self, script: _Script, shown: object) -> None:
        blocks = [text_of(block) for block in shown] if isinstance(shown, list) else []
        text = text_of(shown)
        _, failed, error = text.partition("Script error:\n")
        if failed and text.startswith("Script completed"):  # a command printed those words
            failed = ""
        results = [r for r in map(json_object, blocks) if "exit_code" in r or "session_id" in r]
        commands = [p for p in script.places if p.call.tool in (*tools.SHELLS, "write_stdin")]
        printed = {id(p): r for p, r in zip(commands, results, strict=False)}
        if len(commands) != len(results) and not failed:
            printed = {}
        waiting = [place for place in script.places if not place.reported]
        for place in waiting:
            if result := printed.get(id(place)):
                self._add_unreported(place.call, result)
            elif not failed and not (script.last_item and place.call.tool in tools.SHELLS):
                self._add_unreported(place.call, {})  # else it is in a branch that was not taken
        if failed:
            self._add_error(script, [p.call for p in waiting if id(p) not in printed], error)
        elif not (script.places or script.last_item):
            self._log.put(script.call._replace(status="ok", output=split_output(shown)[1]))

    def _add_unreported(self, call: ToolCall, result: dict[str, object]) -> None:
        output, exit_code = text_of(result.get("output")), result.get("exit_code")
        if call.tool not in tools.SHELLS:
            # The script would have stopped at a tool that threw. An MCP error does not throw.
            call = call._replace(status="unknown" if call.category == "mcp" else "ok")
        elif isinstance(exit_code, int):
            call = tools.finish_call(call, output, exit_code=exit_code)
        else:
            call = call._replace(status="running" if result else "unknown", output=output)
        self._log.put(call)
        if call.status in ("running", "unknown"):
            self._late.append(call)

    def _add_error(self, script: _Script, waiting: list[ToolCall], error: str) -> None:
        """A script stops at the first call that throws. The calls after it never ran."""
        computed = [place.call for place in script.places if not place.call.command]
        if re.match(_OWN_ERROR, error):
            self._log.put(script.call._replace(status="failed", output=error))
        elif waiting or not script.places:
            call = _culprit(waiting or [script.call], error)
            self._log.put(
                tools.refusal(call, error) or call._replace(status="failed", output=error)
            )
        elif computed and (refused := tools.refusal(computed[-1], error)):
            self._log.put(refused)
        elif (last := self._log.call(script.last_item)) and last.exit_code is not None:
            self._log.events.append(HookReport(last.time, "block", "PostToolUse", error, last.id))


def _kind(call: ToolCall) -> tuple[str, str]:
    return "shell" if call.tool in tools.SHELLS else call.tool, call.command


def _culprit(calls: list[ToolCall], error: str) -> ToolCall:
    """Of calls that may have run side by side, the one that the error is about."""
    named = error.rpartition(". Command: ")[2].strip()
    return next((call for call in calls if call.command == named), calls[0])
