"""What a shell call shows of how the work is going, beyond the verdict of a check."""

from hardwon_graph.records import Call
from hardwon_transcripts.commands import commits
from hardwon_transcripts.events import ToolCall

_MAX_REPORT_CHARS = 20_000  # at the end of an output, where a commit's hooks report


def with_evidence(call: Call, event: ToolCall) -> Call:
    """Marks a commit and the hooks that it passed, and a failure that the exit code hid."""
    if call.error or call.passed is False:
        return call._replace(status="ok") if event.exit_code == 0 else call
    if call.status not in ("ok", "unknown") or call.git_move or not commits(event.command):
        return call
    # The hooks say nothing of a test in the same command whose result nobody saw.
    passed = call.category not in ("test", "build") and _passed_hooks(event.output)
    return call._replace(git_move="commit", passed=call.passed or passed or None)


def _passed_hooks(output: str) -> bool:
    """Whether pre-commit reports a pass, and then Git the commit, as in `[main 1a2b3c4] Fix`."""
    _, passed, rest = output[-_MAX_REPORT_CHARS:].rpartition("...Passed\n")
    heads = (line.partition("] ")[0] for line in rest.splitlines() if line.startswith("["))
    names = (head.rpartition(" ")[2] for head in heads)
    made = any(len(name) >= 7 and not name.strip("0123456789abcdef") for name in names)
    return bool(passed) and made
