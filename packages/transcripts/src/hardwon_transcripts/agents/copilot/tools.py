"""Copilot CLI's tools, and what the text of their results means."""

from typing import NamedTuple

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._payloads import Payload, decoded, text
from hardwon_transcripts.events import Blocker, Category, ToolCall

SHELLS = ("bash", "powershell")
# These give more of the output of a command that was left running, and in the end its exit code.
POLLS = ("read_bash", "read_powershell", "write_bash", "write_powershell")
_CATEGORIES: dict[str, Category] = {
    "view": "read", "grep": "search", "rg": "search", "glob": "search",
    "edit": "edit", "create": "edit", "apply_patch": "edit", "str_replace_editor": "edit",
    "web_fetch": "web", "web_search": "web", "task": "agent", "write_agent": "agent",
    "update_todo": "plan", "report_intent": "plan", "exit_plan_mode": "plan",
}  # fmt: skip
_WAITS = ("initial_wait", "delay")  # they do not change what a call does
_HOOKS_ADDITION = '\n\nTool "{}" succeeded. Additional guidance from '
_NO_MATCH = ("No matches found", "No files matched")
_MAX_FOOTER_CHARS = 400
_CANCELLED = (
    "The execution of this tool, or a previous tool was interrupted", "Tool execution was aborted",
    "Tool execution was cancelled", "Operation cancelled by user", "Operation aborted",
)  # fmt: skip
# How a refusal starts, who refused, and what stands before their own words.
_REFUSALS: tuple[tuple[str, Blocker, str], ...] = (
    ("The user rejected", "user", "feedback:"),
    ("The tool execution was denied by the user", "user", "feedback:"),
    ("Denied by user", "user", "feedback:"),
    ("Denied by preToolUse hook", "hook", ": "),
    ("Denied by permission request hook", "hook", ": "),
    ("Permission to run this tool was denied", "permission", "rules:"),
    ("Permission denied and could not", "permission", "rules:"),
    ("Permission denied because", "permission", "rules:"),
)
_REFUSAL_CODES: dict[str, Blocker] = {"rejected": "user", "denied": "permission"}


class ShellResult(NamedTuple):
    """A shell tool's text, split at the footer that says how the command stands."""

    output: str
    exit_code: int | None = None
    running_in: str = ""  # the id of its shell, if it has not ended


def start_call(time: float, call_id: str, tool: str, given: object, cwd: str) -> ToolCall:
    arguments = arguments_of(given)
    if tool in SHELLS:
        return calls.start_shell(time, call_id, tool, text(arguments, "command"), cwd)
    category = _CATEGORIES.get(tool, "mcp" if "-" in tool else "other")  # MCP: `server-tool`
    if tool == "str_replace_editor" and arguments.get("command") == "view":
        category = "read"
    paths: tuple[str, ...] = ()
    if category == "mcp":
        paths = calls.mcp_paths(tool.rpartition("-")[2], arguments)
    elif category in ("read", "edit") and (path := text(arguments, "path")):
        paths = (path,)
    elif category == "edit":
        from hardwon_transcripts.commands import patch_paths

        paths = patch_paths(text(arguments, "input", "patch"))
    return ToolCall(time, call_id, tool, category, "", paths, calls.describe(arguments), cwd)


def arguments_of(given: object) -> Payload:
    """They may be JSON in a string. A patch is bare text."""
    fields = _payloads.mapping(decoded(given))
    if not fields and isinstance(given, str) and given != "{}":
        fields = {"input": given}
    return {key: value for key, value in _payloads.arguments(fields).items() if key not in _WAITS}


def without_advice(tool: str, result: str) -> str:
    return result.partition(_HOOKS_ADDITION.format(tool))[0]


def shell_result(result: str) -> ShellResult:
    output, _, footer = result.rstrip().rpartition("\n")
    if not (footer.startswith("<") and footer.endswith(">") and len(footer) < _MAX_FOOTER_CHARS):
        return ShellResult(result)
    if (exit_code := calls.number_after("with exit code ", footer[:-1])) is not None:
        return ShellResult(output, exit_code)
    if "still running" in footer or "background" in footer:
        named = footer[:-1].replace("with id: ", "Id: ").partition("Id: ")[2]
        return ShellResult(result, running_in=named.partition(" ")[0] or "?")
    return ShellResult(result)


def polled_shell(given: object) -> str:
    arguments = arguments_of(given)
    return str(arguments.get("shellId", arguments.get("sessionId", "")))


def finish_call(call: ToolCall, result: str, exit_code: int | None = None) -> ToolCall:
    """A call that Copilot CLI reports as a success, as it does a command that fails."""
    if call.tool in SHELLS:
        shell = shell_result(result)
        exit_code = shell.exit_code if exit_code is None else exit_code
        earlier = call.output.rpartition("\n")[0]  # less the footer of when it was left running
        output = f"{earlier}\n{shell.output}" if earlier else shell.output
        if shell.running_in and exit_code is None:
            return call._replace(output=output)
        return calls.finish_shell(call, output, exit_code)
    is_empty = call.category == "search" and result.startswith(_NO_MATCH)
    return calls.finish(call, "empty" if is_empty else "ok", result)


def fail_call(call: ToolCall, error: str, code: str = "") -> ToolCall:
    for start, blocker, lead in _REFUSALS:
        if error.startswith(start):
            return calls.block(call, error, blocker, error.partition(lead)[2])
    if code in _REFUSAL_CODES:
        return calls.block(call, error, _REFUSAL_CODES[code], "")
    return calls.finish(call, "cancelled" if error.startswith(_CANCELLED) else "failed", error)
