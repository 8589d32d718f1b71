"""The one vocabulary for what an agent did. Transcripts and hook payloads both end up here.

Times are seconds since the epoch. Text is as the agent recorded it: nothing here is redacted.
"""

from typing import Literal, NamedTuple

Category = Literal[
    "read", "search", "edit", "test", "build", "lint", "format", "install", "vcs", "run",
    "web", "agent", "plan", "mcp", "other",
]  # fmt: skip
"""What a call is for. `lint` includes type checks; `run` is any other shell command."""

CHECKS: frozenset[Category] = frozenset({"test", "build", "lint"})
"""The categories whose passing or failing says something about the work."""

Status = Literal["running", "ok", "failed", "empty", "blocked", "cancelled", "unknown"]
"""How a call ended.

`running`: started, or left in the background. `empty`: a search that found nothing.
`blocked`: it never ran, because a hook, a rule or the user refused it. `cancelled`: interrupted,
or dropped because a sibling failed or an automatic reviewer was down. `unknown`: it ended, but
nothing says how.
"""

Blocker = Literal["", "user", "hook", "permission"]
MarkerKind = Literal["start", "compaction", "stop", "end"]


class ToolCall(NamedTuple):
    """A call and, unless it is still running, its result."""

    time: float
    id: str
    tool: str  # the agent's own name for it
    category: Category
    command: str = ""  # shell commands only, without a `bash -lc` wrapper
    paths: tuple[str, ...] = ()  # files that it reads or edits: absolute, or relative to `cwd`
    arguments: str = ""  # what was asked for, without labels or timeouts: equal for equal calls
    cwd: str = ""
    status: Status = "running"
    exit_code: int | None = None
    output: str = ""
    duration: float | None = None
    blocker: Blocker = ""
    reason: str = ""  # why it was blocked, in the blocker's words, if any were given
    programs: tuple[str, ...] = ()  # those that a shell command runs, seen through their launchers
    left_out: int = 0  # characters that were cut from `output`, in a huge session

    @property
    def certain_paths(self) -> tuple[str, ...]:
        """`paths`, except for an MCP tool, whose paths are guessed from its arguments' names."""
        return () if self.category == "mcp" else self.paths


class Prompt(NamedTuple):
    """Text that the user typed."""

    time: float
    text: str


class Marker(NamedTuple):
    """A point in a session's life."""

    time: float
    kind: MarkerKind


class HookReport(NamedTuple):
    """What one of the user's own hooks did, other than refuse a call.

    `block`: it objected to something that had already happened. `stop_loop`: it kept the turn
    from ending. `error`: it crashed or timed out.
    """

    time: float
    kind: Literal["block", "stop_loop", "error"]
    hook: str  # its command where that is recorded, else its event
    text: str
    call_id: str = ""


Event = ToolCall | Prompt | Marker | HookReport


class HookEvent(NamedTuple):
    """An event as a hook delivers it, with the session that it belongs to."""

    agent: str  # the agent that really sent it, whichever agent's configuration ran the hook
    session: str  # for a subagent, its parent's
    cwd: str
    event: Event
    subagent: bool = False
