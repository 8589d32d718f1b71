"""Picks, from everything that a failed command printed, the line that names the cause."""

from itertools import takewhile

from hardwon_transcripts._output.lines import holds_any, is_start_up_noise, shell_message

# How much a line's wording says, from least to most.
_NOTHING, _VERDICT, _HINT, _PHRASE, _DIAGNOSTIC = range(5)

# In a longer output, a weak hint of an error is more likely to be ordinary prose.
_MAX_LINES_FOR_HINTS = 6

_ASIDES = (
    "warn", "npm warn", "[warn", "hint:", "note:", "help:", "= note", "= help", "info ", "info:",
    "[info", "debug", "at ", 'file "', "raise ", "throw ", "except ", "assert ", "return ",
    "//", ">", "+", "|", "✓", "✔", "ok ", "pass ", "passed", "traceback ", "exit code ",
    "during handling", "the above exception",
)  # fmt: skip
_ASIDE_PARTS = ("warning:", ": note:", " passed [", "... ok")
# These only say that something failed. The line that says what is elsewhere.
_VERDICTS = (
    "*** [", "elifecycle", "command failed", "could not compile", "aborting due to", "test failed",
    "tests failed", "build failed", "build failure", "compilation failure", "compilation error",
    "failed to push some", "exited with", "exit status", "exit code", "returned non-zero",
    "error: usage:", "ld returned", "failed to compile", "error collecting", "during collection",
    "while importing", "while loading conftest", "recipe `", "could not read from remote",
    "npm error code", "npm error errno", "npm error path", "npm error syscall",
    "npm error a complete log", "npm error lifecycle", "npm error workspace", "npm error location",
    "npm error command", "subprocess-exited", "error: could not apply", "unhandled 'error'",
    "*** waiting for", " deselected in ", "# fail ", "would be reformatted",
)  # fmt: skip
_DIAGNOSTIC_STARTS = (
    "error:", "error[", "error ", "[error", "fatal:", "fatal ", "panic:", "e: ", "npm error ",
    "err_pnpm_", "! [", "conflict (", "\N{MULTIPLICATION SIGN} ", "✘ ", "❌ ", "● ", "** (",
    "usage error", "type error", "syntax error", "parse error", "php fatal", "php parse",
    "cmake error", "failure/error", "failed asserting ",
)  # fmt: skip
_DIAGNOSTIC_PARTS = (
    ": error", " - error", "  error  ", ": fatal error", ": *** ", " error: ", " panicked at ",
    "undefined reference", "(publickey", " lint/",
)  # fmt: skip
_PHRASES = (
    "not found", "no such ", "no matches", "no module named", "denied", "not permitted", "refused",
    "cannot ", "can't ", "could not ", "couldn't ", "unable to ", "failed to ", "does not exist",
    "doesn't exist", "already exists", "already in use", "is not a ", "not recognized",
    "unrecognized", "unknown ", "invalid ", "illegal ", "unexpected ", "undefined", "unsupported",
    "missing ", "timed out", "segmentation fault", "core dumped", "no space left", "no test",
    "nothing to commit", "no required module", "is a directory", "not a directory",
    "read-only file system", "is not in std", "no go files", "does not contain main module",
)  # fmt: skip
_HINTS = (
    "error", "fail", "fatal", "abort", "killed", " not ", "n't ", "no ", "must ", "require",
    "usage", "please ", "instead", "bad ", "too many", "too long",
)  # fmt: skip
_PASS_STARTS = (
    "--- PASS", "=== RUN", "=== PAUSE", "=== CONT", "PASS", "ok ", "ok\t", "✓", "✔", "√",
    "Success: ", "test result: ok", "Passed ", "Passed!", "(pass) ",
)  # fmt: skip
_GRADLE_HEADING = "* What went wrong:"
_EXCEPTION_LEADS = ("E ", "Caused by: ", "Uncaught ", "Unhandled exception. ")
_EXCEPTION_ENDINGS = (
    "Error", "Exception", "Interrupt", "Exit", "Expired", "Timeout", "NotFound", "DoesNotExist",
    "Configured", "StopIteration",
)  # fmt: skip


def best_line(lines: list[str], *, strict: bool = False) -> str:
    """The line that best names the cause, or "" if none looks like an error.

    Of causes the last one counts, as it ended the run. Of diagnostics the first does, as the
    others often follow from it. If `strict`, nothing less than these two counts.
    """
    for line in reversed(lines):  # pytest marks the failure itself, unlike the logs around it
        if line.startswith("E  ") and (exception_in(line) or line[1:].lstrip()[:7] == "assert "):
            return line[1:].lstrip()
    for index in reversed(range(len(lines))):
        if _is_cause(lines[index]):
            return _message(lines, index)
    if heading := _headed(lines):
        return heading
    best, best_rank = "", _PHRASE if strict else _NOTHING
    for index, line in enumerate(lines):
        rank = _rank(line, "".join(lines[index + 1 : index + 2]))
        if rank > best_rank and (rank != _HINT or len(lines) <= _MAX_LINES_FOR_HINTS):
            best, best_rank = _message(lines, index), rank
        if rank == _DIAGNOSTIC:
            break
    return best


def exception_in(line: str) -> str:
    """The line from its exception's name on, as in "KeyError: 'a'", or "" if it raises none."""
    if line.startswith(("FAILED ", "ERROR ")):  # pytest's short summary
        line = line.partition(" - ")[2]
    elif line.startswith("Exception in thread "):
        line = line.rpartition('" ')[2] if line.count('"') == 2 else line.partition('" ')[2]
    elif line.startswith(_EXCEPTION_LEADS):
        line = line.removeprefix(next(filter(line.startswith, _EXCEPTION_LEADS))).lstrip()
    name = line.partition(":")[0].partition(" [")[0]  # Node adds a code: "Error [ERR_X]: ..."
    named = name.endswith(_EXCEPTION_ENDINGS) and name.replace(".", "_").isidentifier()
    return line if named and name != "Error" else ""


def reports_pass(line: str) -> bool:
    """Whether it tells of a test or a check that passed, whatever words its name has."""
    if line.startswith(_PASS_STARTS) or line.endswith((" ok", " PASSED", "[no test files]")):
        return True
    return " passed" in line and not holds_any(
        line.lower().replace(" 0 fail", ""), ("fail", "error")
    )


def _headed(lines: list[str]) -> str:
    """The cause, where the layout points to it: Terraform's box, or Gradle's chain of reasons."""
    if "╷" in lines:
        return next((line[2:] for line in lines if line.startswith("│ Error: ")), "")
    if _GRADLE_HEADING not in lines:
        return ""
    cause, *rest = lines[lines.index(_GRADLE_HEADING) + 1 :] or [""]
    located = any(_is_located_finding(line) or ".java:" in line for line in lines)
    reasons = [line[2:] for line in takewhile(lambda line: line.startswith("> "), rest)]
    return "" if located else (reasons or [cause])[-1]


def _is_cause(line: str) -> bool:
    """Whether it is an exception, a shell's complaint or a timeout, any of which ends a run."""
    if exception_in(line) or " timed out after " in line:
        return True
    if message := shell_message(line):
        # After a syntax error, bash repeats the command.
        return not message.startswith(("`", "warning")) and not is_start_up_noise(line)
    return line.startswith("FAILED ") and " - " in line


def _message(lines: list[str], index: int) -> str:
    """The line, or the next one if it only introduces that, as the place of a Rust panic does."""
    line = lines[index]
    heading = line.endswith(":") and (" panicked at " in line or " " not in line)
    if (heading or line in ("error: |-", "Error Message:")) and index + 1 < len(lines):
        return lines[index + 1]
    return line[1:].lstrip() if line.startswith("E  ") else line


def _rank(line: str, following: str) -> int:
    if following.startswith("--> ") and not line.startswith(("warning", "note", "help")):
        return _DIAGNOSTIC  # in the layout of rustc and Ruff, the place follows the message
    lower = line.lower().replace("npm err!", "npm error")
    quotes_source = line.lstrip("0123456789 ").startswith(("|", "│"))
    if quotes_source or lower.startswith(_ASIDES) or holds_any(lower, _ASIDE_PARTS):
        return _NOTHING
    if is_start_up_noise(line) or shell_message(line):
        return _NOTHING
    return _rank_by_wording(line, lower)


def _rank_by_wording(line: str, lower: str) -> int:
    if holds_any(lower, _VERDICTS) or lower.rstrip(":") in ("npm error", "[error]"):
        return _VERDICT
    if line.startswith("ERROR ") and line.count(" ") == 1:  # pytest names the test, and no more
        return _VERDICT
    if lower.startswith(_DIAGNOSTIC_STARTS) or holds_any(lower, _DIAGNOSTIC_PARTS):
        return _DIAGNOSTIC
    if _is_located_finding(line) or line.startswith("E  "):
        return _DIAGNOSTIC
    if holds_any(lower, _PHRASES):
        # "sed: no such file" is a program's complaint; further in, the phrase may be anything.
        return _DIAGNOSTIC if line.partition(" ")[0].endswith(":") else _PHRASE
    if line.startswith(("FAIL", "--- FAIL", "not ok ")) or " failed" in lower[:40]:
        return _VERDICT
    return _HINT if holds_any(lower, _HINTS) else _NOTHING


def _is_located_finding(line: str) -> bool:
    """Whether it reads "file:line:column: message", or is Go's or Ruby's form of that."""
    place, _, message = line.partition(": ")
    parts = place.split(":")
    if len(parts) < 2 or not parts[1].isdigit() or "." not in parts[0] or not message:
        return False
    with_column = len(parts) == 3 and parts[2].isdigit()
    return with_column or parts[0].endswith("_test.go") or message.endswith("Error)")
