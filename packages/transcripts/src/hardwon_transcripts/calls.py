"""Starting and ending a `ToolCall`: the part that is the same for every agent."""

from collections.abc import Mapping

from hardwon_transcripts.events import Blocker, Status, ToolCall

# Some providers number their ids from 1 in every session or turn. Real ones are at least this long.
STOPPED = "[hardwon] Stopped by the lesson "  # then its name, a colon and its rule
UNIQUE_ID_LENGTH = 20
# Arguments that describe a call or limit it, and do not change what it does.
_LABELS = frozenset({
    "description", "justification", "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens",
})  # fmt: skip
_EDITING_VERBS = ("edit", "write", "replace", "insert", "create", "move", "rename", "patch")
_PATH_ARGUMENTS = ("path", "file", "filename", "pathinproject", "destination")


def describe(arguments: Mapping[str, object]) -> str:
    """The arguments as `name: value` lines, the same whatever their order."""
    lines = [f"{key}: {arguments[key]}" for key in sorted(arguments) if key not in _LABELS]
    return "\n".join(lines)


def working_folder(cwd: str, workdir: str) -> str:
    """Where a call runs that names `workdir`, by the rules of whichever system recorded it."""
    if workdir in ("", "."):
        return cwd
    absolute = workdir.startswith(("/", "\\")) or workdir[1:2] == ":"
    return workdir if absolute or not cwd else f"{cwd}/{workdir}"


def start_shell(time: float, call_id: str, tool: str, command: str, cwd: str) -> ToolCall:
    """A running shell call, with its category, paths and programs taken from the command."""
    from hardwon_transcripts.commands import summarize  # other calls need no shell parser

    category, paths, names = summarize(command)
    return ToolCall(time, call_id, tool, category, command, paths, command, cwd, programs=names)


def mcp_paths(tool: str, arguments: Mapping[str, object]) -> tuple[str, ...]:
    """The files that an MCP tool is given, if its name says that it changes them."""
    name = tool.rpartition("__")[2].lower()
    if "repo" in arguments or not any(verb in name for verb in _EDITING_VERBS):
        return ()  # with `repo`, the file is on a code host
    named = (arguments[key] for key in sorted(arguments) if key.lower().endswith(_PATH_ARGUMENTS))
    return tuple(path for path in named if path and isinstance(path, str))


def finish(call: ToolCall, status: Status, output: str, exit_code: int | None = None) -> ToolCall:
    return call._replace(status=status, exit_code=exit_code, output=output)


def finish_shell(call: ToolCall, output: str, exit_code: int | None) -> ToolCall:
    """The call with its result and its status. `exit_code` is None where none was recorded."""
    from hardwon_transcripts.results import judge

    return finish(call, judge(call.command, exit_code, output), output, exit_code)


def ended_at(call: ToolCall, time: float) -> ToolCall:
    return call._replace(duration=max(0.0, time - call.time))


def is_repeat(call: ToolCall, earlier: ToolCall) -> bool:
    """Whether a call is only a second record of the earlier one whose id it has."""
    unique = len(call.id) >= UNIQUE_ID_LENGTH
    return unique or (bool(call.id) and call.arguments == earlier.arguments)


def block(call: ToolCall, output: str, blocker: Blocker, reason: str) -> ToolCall:
    return call._replace(status="blocked", output=output, blocker=blocker, reason=reason.strip())


def stopped_by(call: ToolCall) -> list[str]:
    """The lessons whose guards denied the call, if it was hardwon that denied it."""
    reasons = call.output.split(STOPPED)[1:] if call.blocker == "hook" else []
    return [reason.partition(":")[0] for reason in reasons]


def number_after(prefix: str, text: str) -> int | None:
    """The integer that directly follows `prefix` in `text`."""
    start = text.find(prefix)
    if start < 0:
        return None
    words = text[start + len(prefix) : start + len(prefix) + 16].split()
    try:
        return int(words[0].rstrip(",.:)"))
    except (IndexError, ValueError):
        return None
