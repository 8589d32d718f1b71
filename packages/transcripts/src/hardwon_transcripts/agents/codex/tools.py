"""Codex's tools, and what the text of their results means."""

from collections.abc import Mapping

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts.commands import patch_paths
from hardwon_transcripts.events import Blocker, Category, ToolCall
from hardwon_transcripts.shell import program_name

SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec", "Bash")
_INTERPRETERS = ("bash", "zsh", "sh", "dash", "fish", "pwsh", "powershell", "cmd")
_CATEGORIES: dict[str, Category] = {
    "read_file": "read", "view_image": "read", "list_dir": "search", "grep_files": "search",
    "update_plan": "plan", "web_search": "web", "send_input": "agent",
}  # fmt: skip

_HOOK_LEAD = "blocked by PreToolUse hook:"
_REJECTED = ("patch rejected by user", "exec command rejected by user", "rejected by user")
_NOT_APPROVED = (
    "approval request failed",
    "approval policy is",
    "patch rejected",
    "exec command rejected",
    "MCP tool call cancelled",
    "user cancelled MCP tool call",
    "user rejected MCP tool call",
)
_REVIEWED = "This action was rejected due to"
# The automatic reviewer could not answer, so nobody has judged the call.
_REVIEW_OUTAGES = (
    "Automatic approval review failed",
    "Automatic approval review timed out",
    "The automatic permission approval review did not finish",
)
_FAILED = (
    "apply_patch verification failed",
    "execution error",
    "failed to parse function arguments",
    "unsupported call",
    "unsupported custom tool call",
    "tool call error",
    "tool call failed",
    "command timed out",
    "err:",
)
_SANDBOX = "failed in sandbox"


def start_call(
    time: float, call_id: str, tool: str, tool_input: Mapping[str, object] | str, cwd: str
) -> ToolCall:
    arguments = {"input": tool_input} if isinstance(tool_input, str) else tool_input
    cwd = calls.working_folder(cwd, _payloads.text(arguments, "workdir"))
    text = _command_text(arguments.get("cmd") or arguments.get("command") or arguments.get("input"))
    if tool == "apply_patch" or (tool in SHELLS and text.startswith("apply_patch")):
        return ToolCall(time, call_id, "apply_patch", "edit", "", patch_paths(text), text, cwd)
    if tool in SHELLS:
        return calls.start_shell(time, call_id, tool, text, cwd)
    category = _category(tool)
    path = _payloads.text(arguments, "file_path", "path")
    paths: tuple[str, ...] = (path,) if path and category == "read" else ()
    if category == "mcp":
        paths = calls.mcp_paths(tool, arguments)
    return ToolCall(time, call_id, tool, category, "", paths, calls.describe(arguments), cwd)


def finish_call(call: ToolCall, output: str, *, exit_code: int | None = None) -> ToolCall:
    """The call with its result. Without `exit_code`, Codex's own phrases decide, if any do."""
    if exit_code is None and (refused := refusal(call, output)):
        return refused
    if exit_code is None and output.startswith(_SANDBOX):
        return _finish_in_sandbox(call, output)
    if exit_code is None and output.startswith((*_FAILED, f"{call.tool} failed")):
        return calls.finish(call, "failed", output)
    if call.tool in SHELLS:
        return calls.finish_shell(call, output, exit_code)
    return calls.finish(call, "failed" if exit_code else "ok", output)


def refusal(call: ToolCall, output: str) -> ToolCall | None:
    """The call as blocked or cancelled, if `output` is Codex saying that it did not run it."""
    headline = output[:400].partition("\n")[0]
    if headline.startswith("aborted"):
        return calls.finish(call, "cancelled", output)
    blocker: Blocker = "permission"
    if headline.startswith(("Command " + _HOOK_LEAD, "Tool call " + _HOOK_LEAD)):
        blocker, reason = "hook", output.partition(_HOOK_LEAD)[2].partition(". Command: ")[0]
    elif headline.startswith(_REJECTED):
        blocker, reason = "user", ""
    elif headline.startswith("exec_command failed") and "Rejected(" in output:
        reason = _reason_in(output.partition("Rejected(")[2])
        if "rejected by user" in reason:
            blocker, reason = "user", ""
    elif headline.startswith((_REVIEWED, *_REVIEW_OUTAGES)):
        reason = _reason_in(output)
    elif headline.startswith(_NOT_APPROVED):
        reason = _reason_in(output) if _REVIEWED in headline else output
    else:
        return None
    if blocker == "permission" and reason.startswith(_REVIEW_OUTAGES):
        return calls.finish(call, "cancelled", output)
    return calls.block(call, output, blocker, reason)


def _reason_in(rejection: str) -> str:
    """The policy's or the automatic reviewer's own words. The text comes escaped, often twice."""
    text = rejection.rpartition(" rejected: ")[2]
    if _REVIEWED in text:
        text = text.partition("Reason: ")[2].replace("\\n", "\n").partition("\n")[0] or text
    return text.strip('\\")} ')


def local_path(folder: str) -> str:
    """A completed item's folder, which may be given as a `file://` URL. "" if it is no path."""
    path = folder.removeprefix("file://")
    if path != folder and "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    if "\0" in path:
        return ""
    return path[1:] if path[:1] == "/" and path[2:3] == ":" else path  # "/C:/app" on Windows


def _command_text(command: object) -> str:
    """A command as the model wrote it: an argument vector loses its `bash -lc` wrapper."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    program = program_name(words[0]) if words else ""
    if program == "apply_patch":
        return "\n".join(words)
    wrapped = len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c")
    if program in _INTERPRETERS and wrapped:
        return words[-1]
    import shlex

    return shlex.join(words)


def _finish_in_sandbox(call: ToolCall, output: str) -> ToolCall:
    # Up to 0.45 this marks any failure, a search without a match included; 0.45 gives no code.
    exit_code = calls.number_after("exit code: ", output[:200])
    if ", stdout: " in output:
        stdout, _, stderr = output.partition(", stdout: ")[2].partition(", stderr: ")
        output = stdout + stderr
    else:
        output = output.partition(":")[2].lstrip()
    return finish_call(call, output, exit_code=exit_code or 1)._replace(exit_code=exit_code)


def _category(tool: str) -> Category:
    if tool.startswith("mcp__"):
        return "mcp"
    return "agent" if tool.endswith("_agent") else _CATEGORIES.get(tool, "other")
