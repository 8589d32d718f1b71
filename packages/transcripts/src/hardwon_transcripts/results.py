"""How a shell command ended, going by its exit code, what it is, and what it printed."""

from operator import attrgetter

from hardwon_transcripts._commands.actions import ShellAction, actions, since_last_edit
from hardwon_transcripts._commands.file_tools import GREPS
from hardwon_transcripts._output import summaries
from hardwon_transcripts._output.lines import (
    holds_any,
    is_start_up_noise,
    plain_lines,
    shell_complaint,
    shell_message,
)
from hardwon_transcripts.commands import CHECKS, categorize, syncs_last
from hardwon_transcripts.events import Category, Status, ToolCall

_SIGPIPE = 141  # a reader such as `head` had seen enough
_XARGS_FAILED = 123
_CHECKS_PENDING = 8  # of `gh pr checks`
_CONFLICT = "CONFLICT ("
_CANNOT_RUN = (126, 127)
# How far from the end of its output a runner's closing summary lies, at most.
_SUMMARY_CHARS = 600
_SUMMARY_LINES = 6
_HEAD_LINES = 10  # what `head` shows by default
_TRIMMED_LINES = 4  # blank ones around a report, which `head` counts and an agent leaves out
_OPENING_CHARS = 400
_OPENING_LINES = 5  # a command that cannot start says so within these

# These word their "no" like an error.
_LOOKUPS = frozenset({"which", "where", "type", "command", "hash"})
# For these, exit code 1 is the answer "no".
_QUESTIONS = GREPS | _LOOKUPS | {
    "test", "[", "[[", "pgrep", "pidof", "pkill", "lsof", "printenv", "diff", "cmp",
}  # fmt: skip
_GIT_QUESTIONS = frozenset(
    {"grep", "check-ignore", "--is-ancestor", "--exit-code", "--no-index", "--get"}
)
_NEVER_STARTED = (
    "command not found", ": not found", "is not recognized as", "Missing script", "Failed to spawn",
    "No rule to make target", "can't open file", "ERROR: usage: ",
)  # fmt: skip
_GAVE_UP = (
    "fatal: ", "error: ", "FATAL ERROR: ", "npm error ", "npm ERR! ", "ERR_PNPM_", "GraphQL: ",
    "gh: ", "X Pull request ", "could not add label", "unknown flag: ", "Error: unknown ",
    "Unknown JSON field", "ERROR: unrecognized arg", "ERROR: the following arguments",
    "pattern ./...: ",
)  # fmt: skip
_OWN_COMPLAINTS = ("No such file", "invalid option", "illegal option", "file not found")
_SHOWS_RECORD = frozenset({"log", "logs", "show", "view"})
# A `grep` for one of these would show a failure, if there were one.
_KEEPS_FAILURES = ("fail", "result", "tests", "build", "error")
_in_background = attrgetter("step.background")


def judge(command: str, exit_code: int | None, output: str) -> Status:
    """The status of a command that has returned. `exit_code` is None where none was recorded.

    A search without a match is "empty". A check whose output plainly shows failure has "failed",
    even if a pipe hid its exit code, and so has a command that the shell itself complained of.
    A merge that stops at a conflict and a poll of CI that is still pending are "ok". A command
    that was left in the background is "running".
    """
    steps = actions(command)
    if not steps and exit_code is None:  # neither the command nor its end was recorded
        return "unknown"
    if not exit_code and shell_complaint(command, output):
        return "failed"
    checks = _checks(steps)
    if exit_code == 0 and not (checks or _is_blank(output) or any(map(_in_background, steps))):
        return "ok"  # the usual case
    work = [action for action in steps if action.category != "other"]
    if checks:
        checks = _checks(since_last_edit(steps)) or checks
        if _check_failed(checks, exit_code, output):
            return "failed"
    if exit_code and exit_code != _SIGPIPE:
        reports = _reports_state(command, exit_code, output)
        return "ok" if reports else _answer(steps, exit_code, output) or "failed"
    if _left_running(steps, checks or work[-1:]):
        return "running"
    if work and _is_blank(output) and all(_is_search(action) for action in work):
        return "empty"
    return "ok" if exit_code is not None else _without_exit_code(steps, checks, output)


def check_verdict(call: ToolCall) -> bool | None:
    """Whether the check that a call is named for passed. None where the call is no evidence.

    That is so if it is no check, never started or ended, found no test to run, or edited files
    afterwards. Where the exit code is hidden, only the runner's own summary decides.
    """
    category = categorize(call.command)
    if category not in CHECKS or call.status in ("running", "blocked", "cancelled"):
        return None
    steps = actions(call.command)
    checks = [action for action in since_last_edit(steps) if action.category == category]
    lines = plain_lines(call.output)
    shown = not any(action.step.hidden for action in checks)
    passed = (shown and call.exit_code == 0) or _says_passed(steps, category, call.output)
    if _left_running(steps, checks) or call.exit_code in _CANNOT_RUN:
        return None
    if _never_started(lines) and not passed and summaries.last_tally(lines) is None:
        return None
    if category == "test" and summaries.ran_nothing(lines):
        return None
    if _check_failed(checks, call.exit_code, call.output):
        return False
    others = [a for a in _deciders(steps) if a.category not in (*CHECKS, "other", "edit")]
    if shown and call.status == "failed" and not others:
        return False
    return True if passed and not syncs_last(call.command) else None


def hides_failure(call: ToolCall) -> bool:
    """Whether a command could not start, gave up or crashed, and no exit code says so."""
    goes_on = holds_any(call.command, ("|", ";", "\n"))
    hidden = goes_on if call.status == "ok" else call.status == "unknown"
    if not (hidden and call.command):
        return False
    speaker, _, said = call.output[:_OPENING_CHARS].partition("\n")[0].partition(": ")
    if speaker in call.programs and holds_any(said, _OWN_COMPLAINTS):
        return True
    if call.category in ("read", "search"):
        return False
    if not _SHOWS_RECORD.isdisjoint(call.command.split(maxsplit=8)[:8]):
        return False  # what a log or a commit says is not this command's error
    if _CONFLICT in call.output:
        return False
    lines = plain_lines(call.output)
    gave_up = any(line.startswith(_GAVE_UP) for line in lines[:_OPENING_LINES])
    raised = call.category == "test" and any(line.startswith("E   ") for line in lines)  # pytest
    return gave_up or raised or _never_started(lines) or _crashed(lines)


def _reports_state(command: str, exit_code: int, output: str) -> bool:
    """Whether the exit code only says that there is a conflict to resolve, or CI to wait for."""
    if _CONFLICT in output:
        return exit_code == 1 and ("git " in command or "gh " in command)
    pending = exit_code == _CHECKS_PENDING or ("\tpending\t" in output and "\tfail\t" not in output)
    return "gh pr checks" in command and (pending or "no checks reported" in output)


def _checks(steps: tuple[ShellAction, ...]) -> list[ShellAction]:
    return [action for action in steps if action.category in CHECKS]


def _check_failed(checks: list[ShellAction], exit_code: int | None, output: str) -> bool:
    if exit_code == 0 and not any(action.step.hidden for action in checks):
        # Passing tests print all sorts of things, so only their last words outweigh the code.
        ending = plain_lines(output[-_SUMMARY_CHARS:])[-_SUMMARY_LINES:]
        return checks[-1].category == "test" and summaries.ends_in_failure(ending)
    lines = plain_lines(output)
    if summaries.shows_failure(lines):
        return True
    troubled = summaries.shows_findings(lines) or _crashed(lines) or _never_started(lines)
    return troubled and not all(summaries.shows_success(lines, c.category) for c in checks)


def _says_passed(steps: tuple[ShellAction, ...], category: Category, output: str) -> bool:
    """Whether the runner's own summary, and all of it, says so."""
    if any(_leaves_out(action, output) for action in steps if action.step.piped):
        return False
    echoed = {" ".join(action.arguments) for action in steps if action.program == "echo"}
    lines = [line for line in plain_lines(output) if line not in echoed]
    return summaries.shows_success(lines, category)


def _leaves_out(action: ShellAction, output: str) -> bool:
    """Whether a filter may have dropped a failure, such as that of another package."""
    whole = " passed in " in output[-_SUMMARY_CHARS:]  # pytest's one line on the entire run
    if action.program in GREPS:
        pattern = " ".join(action.arguments).lower()
        if "-v" in action.arguments:
            return "fail" in pattern
        return not whole and not holds_any(pattern, _KEEPS_FAILURES)
    if action.program != "head":
        return False
    limit = "".join(action.arguments[-1:]).lstrip("-n")[:9]
    shown = output.rstrip().count("\n") + 1 + (0 if whole else _TRIMMED_LINES)
    return shown >= (int(limit) if limit.isdecimal() else _HEAD_LINES)


def _crashed(lines: list[str]) -> bool:
    """Whether the output ends in an uncaught exception."""
    name = lines[-1].partition(":")[0] if lines else ""
    return name.startswith("Node.js v") or (
        name.endswith(("Error", "Exception")) and " " not in name and name != "Error"
    )


def _never_started(lines: list[str]) -> bool:
    """Whether the output is that of a shell or a launcher that could not find what to run."""
    said = [line for line in lines if not is_start_up_noise(line)][:3]
    return any(
        holds_any(line, _NEVER_STARTED)
        or line.partition(": No module named ")[2][:1].isalpha()  # from `python -m`: no quotes
        or "no such file" in (shell_message(line) or "").lower()
        for line in said
    )


def _left_running(steps: tuple[ShellAction, ...], chosen: list[ShellAction]) -> bool:
    return any(map(_in_background, chosen)) and not any(a.program == "wait" for a in steps)


def _deciders(steps: tuple[ShellAction, ...]) -> list[ShellAction]:
    """The steps from which an exit code other than 0 can have come."""
    return [action for action in steps if not action.step.hidden or action is steps[-1]]


def _answer(steps: tuple[ShellAction, ...], exit_code: int, output: str) -> Status | None:
    """The status of a command whose exit code only means "no", or None if it is an error."""
    deciders = _deciders(steps)
    blank = _is_blank(output)
    work = [action for action in deciders if action.category != "other"]
    if work and exit_code in (1, 2) and all(map(_looks_quietly, work)):
        return None if _complains(steps, plain_lines(output)) else "empty"
    # The user's shell may have `pipefail` on, and then the "no" of `grep | head` comes through.
    only_looks = blank and all(a.category in ("other", "read", "search") for a in steps)
    questions = [action for action in (steps if only_looks else deciders) if _is_question(action)]
    if not questions or exit_code not in (1, _XARGS_FAILED):
        return None
    harmless = all(_is_question(a) or a.category in ("other", "read", "search") for a in deciders)
    if not blank and (not harmless or _complains(steps, plain_lines(output))):
        return None
    compares = questions[-1].program in ("diff", "cmp") or "diff" in questions[-1].arguments[:1]
    return "ok" if compares else "empty"


def _is_question(action: ShellAction) -> bool:
    if action.program == "git":
        arguments = action.arguments
        return not _GIT_QUESTIONS.isdisjoint(arguments) or {"diff", "--quiet"} <= set(arguments)
    return action.program.lower() in _QUESTIONS


def _is_search(action: ShellAction) -> bool:
    quiet = "-q" in action.arguments or any(op in (">", ">>") for op, _ in action.step.redirects)
    return action.category == "search" and not quiet


def _looks_quietly(action: ShellAction) -> bool:
    """Whether the step is a look such as `ls x 2>/dev/null`, which expects to miss."""
    return action.category in ("search", "read") and ("2>", "/dev/null") in action.step.redirects


def _complains(steps: tuple[ShellAction, ...], lines: list[str]) -> bool:
    """Whether the shell or one of the programs printed an error under its own name."""
    names = tuple(f"{action.program}: " for action in steps if action.program not in _LOOKUPS)
    # An error that names a script comes from the shell's profile, not this command.
    own = (line for line in lines if not line.partition(":")[0].endswith((".sh", ".bash")))
    messages = [shell_message(line) or "" for line in own]
    return any(line.startswith(names) for line in lines) or any(
        message and message.partition(":")[0] not in _LOOKUPS for message in messages
    )


def _without_exit_code(
    steps: tuple[ShellAction, ...], checks: list[ShellAction], output: str
) -> Status:
    lines = plain_lines(output)
    if checks and _says_passed(steps, checks[-1].category, output):
        return "ok"
    return "failed" if len(lines) == 1 and _complains(steps, lines) else "unknown"


def _is_blank(output: str) -> bool:
    return not output or output.isspace()
