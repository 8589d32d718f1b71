"""The tools of OpenCode 1 and 2, and what the state of a call means."""

from hardwon_transcripts import _payloads, calls
from hardwon_transcripts._payloads import Payload, integer, mapping, objects, text
from hardwon_transcripts.events import Category, ToolCall

_SHELLS = ("bash", "shell")
_CATEGORIES: dict[str, Category] = {
    "read": "read",
    "grep": "search", "glob": "search", "list": "search",
    "edit": "edit", "multiedit": "edit", "write": "edit", "patch": "edit", "apply_patch": "edit",
    "webfetch": "web", "websearch": "web", "codesearch": "web",
    "task": "agent", "subagent": "agent",
    "todowrite": "plan", "todoread": "plan", "plan_enter": "plan", "plan_exit": "plan",
}  # fmt: skip
_INVALID_TOOL = "invalid"  # version 1 "completes" this in place of a call that it cannot make
_ADVICE = "\n\n[hardwon] "  # what our plugin adds to a result is saved with it
_NO_OUTPUT = "(no output)"
_NO_MATCH = ("No files found", "No matches found")
_SHELL_NOTES = ("<shell_metadata>", "<bash_metadata>")  # version 1 says there why it has no code
_REJECTED = ("The user rejected permission", "The user declined", "The user dismissed")
_FEEDBACK = "with the following feedback:"
_RULE = "The user has specified a rule"
_NOBODY_ASKED = ("Permission denied: ", "This non-interactive run")
_ABORTED = ("Tool execution aborted", "The operation was aborted", "Aborted")
_INVALID_ARGUMENTS = "invalid arguments"


def start_call(time: float, call_id: str, tool: str, given: object, cwd: str) -> ToolCall:
    arguments = _payloads.arguments(given)
    if tool in _SHELLS:
        cwd = calls.working_folder(cwd, text(arguments, "workdir"))
        return calls.start_shell(time, call_id, tool, text(arguments, "command"), cwd)
    category = _CATEGORIES.get(tool, "mcp" if "_" in tool else "other")  # MCP: `server_tool`
    paths: tuple[str, ...] = ()
    if category == "mcp":
        paths = calls.mcp_paths(tool, arguments)
    elif category in ("read", "edit") and (path := text(arguments, "filePath", "path")):
        paths = (path,)
    elif patch := text(arguments, "patchText"):
        from hardwon_transcripts.commands import patch_paths

        paths = patch_paths(patch)
    return ToolCall(time, call_id, tool, category, "", paths, calls.describe(arguments), cwd)


def finish_call(call: ToolCall, result: Payload) -> ToolCall:
    """A call that returned `output` or `content`. A command that fails returns too."""
    blocks = _texts(result)
    if call.tool in _SHELLS:  # further blocks only repeat the metadata
        return _finish_shell(call, _own("".join(blocks[:1])), mapping(result, "metadata"))
    output = _own("\n".join(blocks))
    if call.category == "search" and output.startswith(_NO_MATCH):
        return calls.finish(call, "empty", output)
    flags = (result.get("isError"), mapping(result, "metadata").get("error"))
    failed = call.tool == _INVALID_TOOL or any(flag is True for flag in flags)
    return calls.finish(call, "failed" if failed else "ok", output)


def fail_call(call: ToolCall, state: Payload) -> ToolCall:
    """A call whose `error` is a text, or in version 2 a `type` and a `message`."""
    kind = text(mapping(state, "error"), "type")
    error = _own(text(state, "error") or text(mapping(state, "error"), "message"))
    if error.startswith(_REJECTED):
        return calls.block(call, error, "user", error.partition(_FEEDBACK)[2])
    refused = kind == "permission.rejected"
    if error.startswith(_RULE) or (refused and error.startswith(_NOBODY_ASKED)):
        return calls.block(call, error, "permission", "")
    if refused:
        return calls.block(call, error, "user", error)
    if kind == "aborted" or error.startswith(_ABORTED):
        return calls.finish(call, "cancelled", error)
    thrown = kind in ("", "unknown") or error.startswith(calls.STOPPED)
    if call.tool not in _SHELLS or not thrown or _INVALID_ARGUMENTS in error:
        return calls.finish(call, "failed", error)
    # A command that fails is no error here. This is a plugin that threw, before it or after it.
    if mapping(state, "metadata"):
        return calls.finish(call, "unknown", error)
    return calls.block(call, error, "hook", error)


def _finish_shell(call: ToolCall, output: str, metadata: Payload) -> ToolCall:
    if metadata.get("status") == "running":
        return call._replace(output=output)
    exit_code = integer(metadata, "exit")
    if exit_code is None:
        notes = "".join(output.rpartition(tag)[2] for tag in _SHELL_NOTES if tag in output)
        if "User aborted" in notes:
            return calls.finish(call, "cancelled", output)
        if metadata.get("timeout") or metadata.get("signal") or "exceeding timeout" in notes:
            return calls.finish(call, "failed", output.removeprefix(_NO_OUTPUT).lstrip())
    return calls.finish_shell(call, "" if output == _NO_OUTPUT else output, exit_code)


def _texts(result: Payload) -> list[str]:
    if whole := text(result, "output", "content"):
        return [whole]
    texts = (text(block, "text") for block in objects(result.get("content")))
    return [block for block in texts if block and not block.startswith(_ADVICE.lstrip())]


def _own(output: str) -> str:
    return output.partition(_ADVICE)[0]
