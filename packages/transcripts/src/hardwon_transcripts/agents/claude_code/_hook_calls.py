"""The tool calls in Claude Code's hook payloads."""

import posixpath

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._payloads import Payload, content, integer, mapping, objects, text
from hardwon_transcripts.agents.claude_code import tools
from hardwon_transcripts.events import CHECKS, ToolCall


def read_calls(name: str, payload: Payload, now: float) -> list[ToolCall]:
    cwd = text(payload, "cwd")
    if name == "PostToolBatch":
        found = (_never_run(entry, now, cwd) for entry in objects(payload.get("tool_calls")))
        return [call for call in found if call]
    if not text(payload, "tool_name"):
        return []
    call = _start(payload, now, cwd)
    if name == "PreToolUse":
        return [call] if text(payload, "tool_use_id") else []
    duration = _payloads.seconds(integer(payload, "duration_ms"))
    call = call._replace(duration=duration, cwd=_folder_before(call))
    if name == "PostToolUse":
        in_background = mapping(payload, "tool_input").get("run_in_background") is True
        if in_background and call.tool in tools.SHELLS:
            return [call]
        return [succeeded(call, payload.get("tool_response"))]
    if payload.get("is_interrupt") is True:
        return [call._replace(status="cancelled", output=text(payload, "error"))]
    return [tools.finish_call(call, text(payload, "error"), is_error=True)]


def _start(fields: Payload, now: float, cwd: str) -> ToolCall:
    call_id = _payloads.call_id(fields, "tool_use_id", now)
    arguments = _payloads.arguments(fields.get("tool_input"))
    return tools.start_call(now, call_id, text(fields, "tool_name"), arguments, cwd)


def _never_run(entry: Payload, now: float, cwd: str) -> ToolCall | None:
    """A call that was refused, or rejected as invalid: nothing but the batch reports those.

    A batch does not say which of its results are errors, so the others are left to their events.
    """
    output = content(entry.get("tool_response"))
    call_id, tool = text(entry, "tool_use_id"), text(entry, "tool_name")
    if not call_id or not tool or output[:8].lstrip()[:1].isdigit():  # a file's numbered lines
        return None
    # Most entries are of no interest, so the status is tried before any command is parsed.
    status = tools.finish_call(ToolCall(now, call_id, "", "other"), output, is_error=True).status
    if status == "failed" and not output.startswith("<tool_use_error>"):
        return None
    return tools.finish_call(_start(entry, now, cwd), output, is_error=True)


def succeeded(call: ToolCall, response: object) -> ToolCall:
    fields = mapping(response)
    if call.tool in tools.SHELLS and fields:
        return _shell_result(call, fields)
    names = fields.get("filenames")
    names = [name for name in names if isinstance(name, str)] if isinstance(names, list) else []
    listing = content("\n".join(names))
    # The response to an edit repeats the whole file, which the model is not shown.
    shown = "" if call.category == "edit" else content(response) or content(fields.get("file"))
    output = shown or listing or text(fields, "result")
    if call.category == "search" and not output and integer(fields, "numFiles") == 0:
        return call._replace(status="empty")
    return tools.finish_call(call, output, is_error=False)


def _shell_result(call: ToolCall, fields: Payload) -> ToolCall:
    output = "\n".join(filter(None, (text(fields, "stdout"), text(fields, "stderr"))))
    if fields.get("interrupted") is True:
        return call._replace(status="cancelled", output=output)
    if text(fields, "backgroundTaskId"):  # moved there by the user, or by a timeout
        return call._replace(output=output)
    # Exit code 1 is reported as a success when the last program is one for which it means "no".
    # With a check before it, the code can just as well be the check's.
    if text(fields, "exitMeaning", "returnCodeInterpretation"):
        result = calls.finish_shell(call, output, 1)
        if result.status != "failed" or call.category in CHECKS:
            return result
    return tools.finish_call(call, output, is_error=False)


def _folder_before(call: ToolCall) -> str:
    """Where a finished command started: by then, the payload's `cwd` has followed its `cd`."""
    if not call.paths or not call.command.startswith("cd "):
        return call.cwd
    from hardwon_transcripts.shell import parse

    target = posixpath.normpath("".join(parse(call.command)[0].argv[-1:]))
    moved = call.cwd.replace("\\", "/").endswith(f"/{target}")
    return call.cwd[: -len(target) - 1] if moved else call.cwd
