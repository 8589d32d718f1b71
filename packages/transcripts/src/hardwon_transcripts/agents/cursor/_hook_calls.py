"""The tool calls in Cursor's hook payloads.

Results, and the arguments of MCP tools, come as JSON inside a string.
"""

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._payloads import Payload, content, decoded, integer, mapping, text
from hardwon_transcripts.events import Category, ToolCall

_SHELLS = ("Shell", "Bash")
_CATEGORIES: dict[str, Category] = {
    "Read": "read",
    "Grep": "search", "Glob": "search", "LS": "search", "SemanticSearch": "search",
    "Write": "edit", "Edit": "edit", "StrReplace": "edit", "Delete": "edit", "EditNotebook": "edit",
    "WebFetch": "web", "WebSearch": "web", "Task": "agent", "TodoWrite": "plan",
}  # fmt: skip


def read_call(name: str, payload: Payload, now: float, cwd: str) -> list[ToolCall]:
    if not text(payload, "tool_name") or (
        name == "preToolUse" and not text(payload, "tool_use_id")
    ):
        return []
    call = _start(payload, now, cwd)
    if name == "preToolUse":
        return [call]
    call = call._replace(duration=_payloads.seconds(integer(payload, "duration", "duration_ms")))
    if name == "postToolUse":
        return [_returned(call, payload.get("tool_output"))]
    return [_failed(call, payload)]


def _start(payload: Payload, now: float, cwd: str) -> ToolCall:
    tool, call_id = text(payload, "tool_name"), _payloads.call_id(payload, "tool_use_id", now)
    arguments = _payloads.arguments(decoded(payload.get("tool_input")))
    if tool in _SHELLS:
        cwd = text(arguments, "working_directory", "cwd") or cwd
        return calls.start_shell(now, call_id, tool, text(arguments, "command"), cwd)
    category = _CATEGORIES.get(tool, "mcp" if tool.lower().startswith("mcp") else "other")
    path = text(arguments, "file_path", "path", "target_file", "target_notebook")
    paths: tuple[str, ...] = (path,) if path and category in ("read", "edit") else ()
    if category == "mcp":
        paths = calls.mcp_paths(tool, arguments)
    return ToolCall(now, call_id, tool, category, "", paths, calls.describe(arguments), cwd)


def _returned(call: ToolCall, result: object) -> ToolCall:
    fields = mapping(decoded(result))
    if call.tool not in _SHELLS:
        failed = fields.get("isError") is True or fields.get("success") is False
        output = content(fields) or content(result)
        return call._replace(status="failed" if failed else "ok", output=output)
    # Whether a command that fails comes here is not documented, so no exit code is assumed.
    streams = (text(fields, "stdout", "output"), text(fields, "stderr"))
    output = "\n".join(filter(None, streams)) if fields else content(result)
    return calls.finish_shell(call, output, integer(fields, "exitCode", "exit_code"))


def _failed(call: ToolCall, payload: Payload) -> ToolCall:
    message, kind = text(payload, "error_message"), text(payload, "failure_type")
    if payload.get("is_interrupt") is True:
        return call._replace(status="cancelled", output=message)
    if kind == "permission_denied":
        return calls.block(call, message, "permission", message)
    if call.tool not in _SHELLS or kind == "timeout":
        return call._replace(status="failed", output=message)
    headline, _, rest = message.partition("\n")
    exit_code = calls.number_after("exit code ", headline.lower())
    result = calls.finish_shell(call, message if exit_code is None else rest, exit_code or 1)
    return result._replace(exit_code=exit_code, output=result.output or message)
