"""Looks past an error line that says only that something failed, or where."""

from hardwon_transcripts._output.error_lines import best_line, exception_in, reports_pass
from hardwon_transcripts._output.lines import holds_any
from hardwon_transcripts._output.summaries import last_tally

# What launchers and task runners add to the failure of the program that they ran.
_WRAPPINGS = (
    "see above for", "elifecycle", "] error task failed", "some errors were emitted",
    "recursive_run_first_fail", "could not compile", "aborting due to", ": *** [",
    "[error] command failed", "error command failed", "pnpm: command failed", " exited (",
    "error: test failed", "no fixes applied",
)  # fmt: skip
_POINTERS = ("Error Trace:", "Error Context:", "(Background on this error", "FAIL\t")
_COMPLAINING = (
    "expect", "want", "got ", "fail", "error", "should", "not ", "n't ", "must ", "missing",
)  # fmt: skip


def telling_lines(lines: list[str], best: str) -> list[str] | None:
    """Lines among which the cause comes out best. None if that is `best` already.

    They are empty if the output names no cause, as when `tail` has cut it off.
    """
    if best.startswith("FAILED ") and best.endswith(" - ..."):  # pytest had no room for it
        return [best.removesuffix(" - ...")]
    if not best or not (_is_vague(best) or _is_go_log(best, lines)):
        return None
    if found := _testify_error(lines) or _failed_go_test(lines):
        return [found]
    rest = [_without_task(line).removesuffix(" - ...") for line in lines if not _is_vague(line)]
    cause = best_line(rest, strict=True)
    if cause and not (_is_vague(cause) or _is_go_log(cause, lines)):
        return rest
    return [line for line in rest if line.startswith(("FAILED ", "FAIL ", "not ok "))][:1]


def _is_vague(line: str) -> bool:
    if exception_in(line):
        return False
    if line == "FAIL" or reports_pass(line) or last_tally([line]) is not None:
        return True
    points = line.removeprefix("E ").lstrip().startswith(_POINTERS)
    return points or holds_any(line.lower(), _WRAPPINGS)


def _is_go_log(line: str, lines: list[str]) -> bool:
    """Go prints what a test logs in the same form as what it complains of."""
    place, _, message = line.partition(": ")
    if "_test.go:" not in place or place.count(":") > 1 or holds_any(message.lower(), _COMPLAINING):
        return False
    ran_tests = any(other.startswith(("=== RUN", "--- FAIL")) for other in lines)
    return ran_tests and sum("_test.go:" in other for other in lines) > 1


def _testify_error(lines: list[str]) -> str:
    """As with pytest, the test's name tells its assertions from those of others."""
    start = next((n for n, line in enumerate(lines) if line.startswith("Error Trace:")), len(lines))
    fields = [line.split() for line in lines[start:]]
    error = next((" ".join(words) for words in fields if words[0] == "Error:"), "")
    test = next((words[-1] for words in fields if words[0] == "Test:"), "").partition("/")[0]
    return error.rstrip(".:") + f" in {test}" * bool(test) if error else ""


def _failed_go_test(lines: list[str]) -> str:
    names = (line.split()[2] for line in lines if line.startswith("--- FAIL: "))
    return next((f"FAILED test::{name.partition('/')[0]}" for name in names), "")


def _without_task(line: str) -> str:
    """mise and concurrently start each line with the name of its task, as in `[lint] `."""
    name, _, rest = line.partition("] ")
    is_task = name.startswith("[") and " " not in name and name.islower()
    return rest.lstrip() if rest and is_task and name not in ("[warn", "[error", "[info") else line
