"""Claude Code's tools, and what the text of their errors means."""

from collections.abc import Mapping

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._output.lines import holds_any
from hardwon_transcripts.events import Blocker, Category, ToolCall

SHELLS = ("Bash", "PowerShell")
_CATEGORIES: dict[str, Category] = {
    "Read": "read", "NotebookRead": "read",
    "Grep": "search", "Glob": "search", "LS": "search",
    "Edit": "edit", "MultiEdit": "edit", "Write": "edit", "NotebookEdit": "edit",
    "WebFetch": "web", "WebSearch": "web",
    "Agent": "agent", "Task": "agent", "SendMessage": "agent",
    "TodoWrite": "plan", "TodoRead": "plan", "EnterPlanMode": "plan", "ExitPlanMode": "plan",
    "TaskCreate": "plan", "TaskUpdate": "plan", "TaskList": "plan", "TaskGet": "plan",
}  # fmt: skip

_NO_MATCH = ("No files found", "No matches found", "(Bash completed with no output)")
_BACKGROUND = ("Command running in background", "Command was manually backgrounded")
_CANCELLED = (
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "The user doesn't want to take this action right now",
    "[Request interrupted",
    "Interrupted by user",
)
# Auto mode's classifier could not answer, so nobody has judged the call.
_OUTAGES = ("so auto mode cannot determine the safety", "classifier error - blocking based on")
_REJECTED = ("The user doesn't want to proceed with this tool use", "User rejected")
_REASON_LEADS = ("reason for the rejection:", "the user said:")
_PERMISSION_STARTS = (
    "Claude requested permissions to",
    "Permission to ",
    "Permission for this ",
    "Answer questions?",  # a question that nobody was there to answer
)
_PERMISSION_PHRASES = (
    "requires approval",
    "require approval",
    "needs approval",
    "was blocked. For security",
    "denied by your permission settings",
)
_BLOCKED_BY_HOOK = "operation blocked by hook:"
_HOOK_LEADS = (" hook error: ", " hook blocking error", _BLOCKED_BY_HOOK)
_HOOK_STARTS = ("PreToolUse", "Hook PreToolUse", "Blocked by hook", "Blocked by PreToolUse")


def start_call(
    time: float, call_id: str, tool: str, tool_input: Mapping[str, object], cwd: str
) -> ToolCall:
    if tool in SHELLS:
        command = _payloads.text(tool_input, "command")
        return calls.start_shell(time, call_id, tool, command, cwd)
    category = _CATEGORIES.get(tool, "mcp" if tool.startswith("mcp__") else "other")
    path = _payloads.text(tool_input, "file_path", "notebook_path")
    paths: tuple[str, ...] = (path,) if path and category in ("read", "edit") else ()
    if category == "mcp":
        paths = calls.mcp_paths(tool, tool_input)
    return ToolCall(time, call_id, tool, category, "", paths, calls.describe(tool_input), cwd)


def finish_call(call: ToolCall, output: str, *, is_error: bool) -> ToolCall:
    """The call with its result. `is_error` also covers denials and interruptions."""
    if not is_error:
        return _finish_cleanly(call, output)
    text = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    headline, _, rest = text.partition("\n")
    exit_code = calls.number_after("Exit code ", headline[:24]) if call.tool in SHELLS else None
    if (text if exit_code is None else rest).startswith(_CANCELLED):
        return calls.finish(call, "cancelled", text)
    if exit_code is not None:
        return calls.finish_shell(call, rest, exit_code)
    if holds_any(headline, _OUTAGES):
        return calls.finish(call, "cancelled", text)
    if blocker := _blocker(headline.removeprefix("Error: ")):
        return refuse(call, text.removeprefix("Error: "), blocker)
    if call.category == "search" and text.startswith(_NO_MATCH):
        return calls.finish(call, "empty", text)
    if call.tool in SHELLS and text == output:
        # Before 2.0.37 the code was not recorded, and a silent failure was just "Error".
        silent = text.strip() == "Error"
        return calls.finish_shell(call, "" if silent else text, 1)._replace(exit_code=None)
    return calls.finish(call, "failed", text)


def refuse(call: ToolCall, text: str, blocker: Blocker) -> ToolCall:
    """The call as blocked, with the blocker's own words cut out of Claude Code's framing."""
    reason = text
    if text.startswith(_REJECTED):
        reason = next((text.partition(lead)[2] for lead in _REASON_LEADS if lead in text), "")
        reason = reason.partition("\n\nNote:")[0]
    elif blocker == "hook":
        reason = next((text.partition(lead)[2] for lead in _HOOK_LEADS if lead in text), text)
        reason = split_hook(reason)[1]
    return calls.block(call, text, blocker, reason)


def split_hook(text: str) -> tuple[str, str]:
    """A hook's command, if it is named, and its message, from `[command]: message`."""
    text = text.strip().removeprefix("- ")
    command, found, message = text.partition("]: ")
    return (command[1:], message) if found and text.startswith("[") else ("", text)


def _finish_cleanly(call: ToolCall, output: str) -> ToolCall:
    # Claude Code itself takes the exit code of a `grep` without a match for a success.
    if call.category == "search" and (not output or output.startswith(_NO_MATCH)):
        return calls.finish(call, "empty", output)
    if call.tool not in SHELLS:
        return calls.finish(call, "ok", output)
    if output.startswith(_BACKGROUND):
        return call._replace(output=output)
    return calls.finish_shell(call, output, 0)


def _blocker(headline: str) -> Blocker:
    if headline.startswith(_REJECTED):
        return "user"
    if headline.startswith(_HOOK_STARTS) or _BLOCKED_BY_HOOK in headline:
        return "hook"
    if headline.startswith(_PERMISSION_STARTS) or holds_any(headline, _PERMISSION_PHRASES):
        return "permission"
    return ""
