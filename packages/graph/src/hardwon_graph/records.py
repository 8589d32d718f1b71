"""What the graph holds about a task in progress. Times are seconds since the epoch.

Every hook loads this module. The records that only some need are in `experiences` and `contexts`.
"""

from typing import Literal, NamedTuple

Origin = Literal["live", "transcript", "git"]
"""Where a task came from: hooks, a replayed transcript, or a commit."""

Strategy = Literal["inspect-first", "test-first", "incremental"]
Outcome = Literal["success", "failure", "unknown"]
GitMove = Literal["", "discard", "stash", "unstash", "sync", "commit"]
AlertKind = Literal["failure_loop", "repeated_calls", "stagnation", "context_growth", "over_budget"]


class Session(NamedTuple):
    """One conversation of one agent."""

    id: int
    agent: str
    key: str  # the agent's own id for it
    origin: Origin
    started: float
    told: tuple[str, ...] = ()  # the topics that it has heard of since its last compaction
    compacted: bool = False  # nothing has happened since its last compaction


class Execution(NamedTuple):
    """A session's work on a task, over one turn or several."""

    id: int
    session: int
    task: int | None  # None for calls that no task's prompt came before
    started: float
    updated: float
    seconds: float = 0.0  # spent working, without the waits between turns
    stopped: bool = False  # its last turn has ended
    settled: bool = False  # its experience is up to date
    held_out: bool | None = None  # picked at random to get no help; None if holdout is off
    expected_calls: float = 0.0  # going by similar tasks; 0 where there were none
    rule_chars: int = 0  # the length of the accepted lessons' rules that it was given
    reported_strategy: Strategy | None = None
    steps: str = ""  # the plan that the agent reported with its strategy
    reported_outcome: Outcome | None = None
    evidence: str = ""  # what the agent gave for its outcome
    reported_after: int = 0  # the id of the last call before that report
    prompted: float = 0.0  # when the user last followed up on it


class Call(NamedTuple):
    """All that is kept of a tool call: no command, no output, no file contents."""

    time: float
    tool: str
    category: str  # "read", "search", "edit", "test", "build", "lint", "wait", ...
    fingerprint: bytes  # the SHA-256 of its arguments
    status: str  # "running", "ok", "failed", "empty", "blocked", "cancelled" or "unknown"
    paths: tuple[str, ...] = ()  # relative to the project
    edited: bool = False  # it changed the project's files
    passed: bool | None = None  # the verdict of a check, where there is one
    error: str = ""  # a masked one-line signature
    duration: float | None = None
    output_size: int = 0  # in characters
    subagent: bool = False
    git_move: GitMove = ""  # Git committed the work; or undid, restored or merged some
    language: str = ""  # of a check, where its runner has one: "python", "node", ...
    # A place is the short hashes of its names. "tests" covers "tests auth", which has more.
    checked: tuple[str, ...] = ()  # what a check was narrowed to; none for the whole project
    failed_in: tuple[str, ...] = ()  # the tests that it names as failed
    id: int = 0  # given by the graph


class Alert(NamedTuple):
    """Something that the agent was told in the middle of a task."""

    time: float
    kind: AlertKind
    text: str
