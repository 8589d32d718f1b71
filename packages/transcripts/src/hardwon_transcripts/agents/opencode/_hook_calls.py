"""The tool calls in the payloads of the OpenCode plugin."""

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._payloads import Payload, content, integer, mapping, text
from hardwon_transcripts.commands import patch_paths
from hardwon_transcripts.events import Category, ToolCall

_SHELL = "bash"
_CATEGORIES: dict[str, Category] = {
    "read": "read",
    "grep": "search", "glob": "search", "list": "search",
    "edit": "edit", "multiedit": "edit", "write": "edit", "patch": "edit", "apply_patch": "edit",
    "webfetch": "web", "websearch": "web", "codesearch": "web", "task": "agent",
    "todowrite": "plan", "todoread": "plan", "plan_enter": "plan", "plan_exit": "plan",
}  # fmt: skip
_NO_OUTPUT = "(no output)"
_NO_MATCH = ("No files found", "No matches found")
_REJECTED = "The user rejected permission"
_FEEDBACK = "with the following feedback:"
_RULE = "The user has specified a rule"
_ABORTED = ("Tool execution aborted", "The operation was aborted", "Aborted")
_INVALID = "invalid arguments"


def read_call(name: str, payload: Payload, now: float, cwd: str) -> list[ToolCall]:
    if name == "message.part.updated":
        part = mapping(payload, "payload", "properties", "part")
        state = mapping(part, "state")
        call = (
            _start(part, state.get("input"), now, cwd) if state.get("status") == "error" else None
        )
        return [_errored(call, state)] if call else []
    given, result = mapping(payload, "input"), mapping(payload, "output")
    call = _start(given, given.get("args") or result.get("args"), now, cwd)
    if not call:
        return []
    return [call if name == "tool.execute.before" else _returned(call, result)]


def _start(fields: Payload, given: object, now: float, cwd: str) -> ToolCall | None:
    tool, call_id, arguments = (
        text(fields, "tool"),
        text(fields, "callID"),
        _payloads.arguments(given),
    )
    if not tool or not call_id:
        return None
    if tool == _SHELL:
        cwd = calls.working_folder(cwd, text(arguments, "workdir"))
        return calls.start_shell(now, call_id, tool, text(arguments, "command"), cwd)
    category = _CATEGORIES.get(tool, "mcp" if "_" in tool else "other")  # MCP: `server_tool`
    path = text(arguments, "filePath") if category in ("read", "edit") else ""
    paths = (path,) if path else patch_paths(text(arguments, "patchText"))
    if category == "mcp":
        paths = calls.mcp_paths(tool, arguments)
    return ToolCall(now, call_id, tool, category, "", paths, calls.describe(arguments), cwd)


def _returned(call: ToolCall, result: Payload) -> ToolCall:
    output = text(result, "output") or content(result)
    if call.tool == _SHELL:
        exit_code = integer(mapping(result, "metadata"), "exit")
        return calls.finish_shell(call, "" if output == _NO_OUTPUT else output, exit_code)
    if call.category == "search" and output.startswith(_NO_MATCH):
        return call._replace(status="empty", output=output)
    return call._replace(status="failed" if result.get("isError") is True else "ok", output=output)


def _errored(call: ToolCall, state: Payload) -> ToolCall:
    error, times = text(state, "error"), mapping(state, "time")
    start, end = integer(times, "start"), integer(times, "end")
    call = call._replace(duration=_payloads.seconds(end - start if start and end else None))
    if error.startswith(_REJECTED):
        return calls.block(call, error, "user", error.partition(_FEEDBACK)[2])
    if error.startswith(_RULE):
        return calls.block(call, error, "permission", "")
    if error.startswith(_ABORTED):
        return call._replace(status="cancelled", output=error)
    if call.tool != _SHELL or _INVALID in error:
        return call._replace(status="failed", output=error)
    # A command that fails is no error here. This is a plugin that threw, before it or after it.
    if mapping(state, "metadata"):
        return call._replace(status="unknown", output=error)
    return calls.block(call, error, "hook", error)
