"""The signs that a session was a struggle, and their points."""

from typing import NamedTuple

from hardwon_reflect import tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect.phrases import compact, count, times
from hardwon_reflect.records import Record
from hardwon_transcripts.sessions import Session


class Reason(NamedTuple):
    points: int
    text: str


class Signals(Record):
    """Counts, not points."""

    tool_calls: int
    failed: int
    blocked: int
    repeated: int  # failing runs of a command after its first
    stop_loops: int
    hook_errors: int
    searches_before_edit: int  # 0 if nothing was edited
    tokens: int
    unknown: int  # calls whose transcript does not say how they ended

    @property
    def reasons(self) -> list[Reason]:
        """Each signal that scored, in plain words, the weightiest first."""
        searches = self.searches_before_edit
        reasons = [
            Reason(self.failed * tuning.FAILED_POINTS, count(self.failed, "failed tool call")),
            Reason(self.blocked * tuning.BLOCKED_POINTS, count(self.blocked, "blocked action")),
            Reason(
                self.repeated * tuning.REPEATED_POINTS,
                f"{count(self.repeated, 'repeat')} of a failing command",
            ),
            Reason(
                self.stop_loops * tuning.STOP_LOOP_POINTS,
                f"a Stop hook sent the agent back {times(self.stop_loops)}",
            ),
            Reason(
                self.hook_errors * tuning.HOOK_ERROR_POINTS, count(self.hook_errors, "hook error")
            ),
            Reason(
                searches // tuning.SEARCHES_PER_POINT if searches >= tuning.MANY_SEARCHES else 0,
                f"{searches} searches before the first edit",
            ),
            Reason(
                min(self.tokens // tuning.TOKENS_PER_POINT, tuning.MAX_LENGTH_POINTS),
                f"a long session: {compact(self.tokens)} tokens",
            ),
        ]
        return sorted((r for r in reasons if r.points), key=lambda reason: -reason.points)

    @property
    def score(self) -> int:
        return sum(reason.points for reason in self.reasons)


def measure(session: Session) -> Signals:
    return signals_of(Digest(session))


def signals_of(digest: Digest) -> Signals:
    statuses = [call.status for call in digest.calls]
    hooks = [report.kind for report in digest.hooks]
    failing = [failure.call.command.strip() for failure in digest.failures]
    return Signals(
        tool_calls=len(statuses),
        failed=len(failing) + len(digest.tool_failures),
        blocked=statuses.count("blocked") + hooks.count("block"),
        repeated=len(failing) - len(set(failing)),
        stop_loops=hooks.count("stop_loop"),
        hook_errors=hooks.count("error"),
        searches_before_edit=len(digest.searches),
        tokens=digest.tokens,
        unknown=statuses.count("unknown")
        - sum(f.call.status == "unknown" for f in digest.failures),
    )
