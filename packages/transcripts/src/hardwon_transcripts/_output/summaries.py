"""Reads the verdict that a test runner, a compiler or a linter prints."""

from hardwon_transcripts._output.lines import holds_any
from hardwon_transcripts.events import Category

_FAILED_STARTS = (
    "FAILED ", "FAILED:", "FAIL ", "FAIL\t", "FAIL:", "--- FAIL", "FAILURES!", "ERRORS!",
    "FAILURE: ", "Failed!", "not ok ", "Result: FAIL", "test result: FAILED", "BUILD FAILED",
    "Build FAILED", "Build failed", "[INFO] BUILD FAILURE", "** BUILD FAILED", "** TEST FAILED",
    "Failed to compile", "error: could not compile", "error: test failed", "error[E",
    "error during build", "npm ERR!", "npm error", "ELIFECYCLE", "ERR_PNPM_",
    "error Command failed", "error: script ", "error: Recipe ", "ninja: build stopped",
    "The following tests FAILED", "ERROR: failed to", "ERROR collecting",
    "ImportError while", "Would reformat", "[warn] Code style issues", "Type error: ",
    "No test files found", "ERROR: file or directory not found", "ERROR: not found: ",
    "ERROR: usage: ", "CMake Error", "Test Run Failed", "Test run failed",
)  # fmt: skip
_FAILED_INITIALS = frozenset(start[0] for start in _FAILED_STARTS)  # rules out most lines quickly
_FAILED_PARTS = (
    "[build failed]", "[setup failed]", " during collection", "ERR_PNPM_", ": *** ",
    "Some tests failed", "would be reformatted",
)  # fmt: skip
# A compiler's or a linter's findings, which a test that passes may print as well.
_FINDINGS = (
    ": error TS",
    " - error TS",
    ": error: ",
    ": fatal error: ",
    ": error CS",
    ": error MSB",
    " - error: ",
)
_PASSED_STARTS: dict[Category, tuple[str, ...]] = {
    "test": (
        "OK (", "ok  ", "ok \t", "test result: ok", "Passed!", "Result: PASS", "All tests passed",
        "** TEST SUCCEEDED", "BUILD SUCCESS", "[INFO] BUILD SUCCESS",
        "congratulations :)",
    ),
    "build": (
        "BUILD SUCCESS", "[INFO] BUILD SUCCESS", "** BUILD SUCCEEDED", "Build succeeded",
        "Build complete", "Finished `", "Finished dev", "Finished release", "Successfully built",
        "built in ", "Compiled successfully",
    ),
    "lint": (
        "All checks passed", "Success: no issues", "Finished `", "Finished dev", "[OK] No errors",
        "No issues found", "✔ No ESLint warnings", "All matched files use Prettier",
    ),
}  # fmt: skip
_NOTHING_RAN = (
    "Ran 0 tests", "no tests ran", "deselected in ", "skipped in ", "No tests found",
    "No test files found", "No tests were found", "No tests to run",
)  # fmt: skip

_PACKAGE_REPORTS = ("ok  \t", "?   \t", "FAIL", "test result: ", "error")

_BAD = frozenset({"failed", "failing", "fail", "failure", "failures", "error", "errors", "errored"})
_GOOD = frozenset({"passed", "passing", "pass", "succeeded", "successful"})
_UNITS = frozenset({"test", "tests", "example", "examples", "spec", "specs", "run", "runs"})
# A line that holds nothing but numbers and these words is a runner's tally, and no log message.
_FILLERS = (
    "skipped skips pending ignored deselected xfailed xpassed todo flaky rerun warning warnings "
    "total in of out and with on from run ran found file files suites suite assertions expect "
    "calls measured filtered finished result results summary time elapsed duration sec secs "
    "seconds s ms m checked source problem problems info informations notes fixed remaining "
    "executed unexpected completed doctest doctests properties excluded subtests ok canceled "
    "cancelled incomplete risky snapshots occurred outside generated prevented further checking"
)
_TALLY_WORDS = _BAD | _GOOD | _UNITS | frozenset(_FILLERS.split())
_PUNCTUATION = str.maketrans(dict.fromkeys(",;|()[]=!#*✖✗×✓✔ℹ⨯", " "))  # noqa: RUF001


def shows_failure(lines: list[str]) -> bool:
    """Whether a runner says in these lines that it failed."""
    if "FAIL" in lines or "FAILED" in lines or holds_any("\n".join(lines), _FAILED_PARTS):
        return True
    return any(
        (line[:1] in _FAILED_INITIALS and line.startswith(_FAILED_STARTS)) or _tally(line) is False
        for line in lines
    )


def shows_findings(lines: list[str]) -> bool:
    """Whether a compiler or a linter reports an error in these lines."""
    return holds_any("\n".join(lines), _FINDINGS) or any(map(_is_bare_finding, lines))


def _is_bare_finding(line: str) -> bool:
    """Go and flake8 give a place and a message, and no word such as "error"."""
    file, *numbers = line.partition(": ")[0].split(":")
    return file.endswith((".go", ".py")) and len(numbers) == 2 and "".join(numbers).isdigit()


def shows_success(lines: list[str], category: Category) -> bool:
    """Whether a check of this kind says in these lines that it passed."""
    if ran_nothing(lines):
        return False
    # Flutter starts every line with the time and its counts.
    said = (line.lstrip("✓ 0123456789:+~") for line in lines)
    if any(line.startswith(_PASSED_STARTS[category]) for line in said):
        return True
    if category != "test":
        if any(map(_is_clean_report, lines)) and not shows_findings(lines):
            return True
        clean = ("Found 0 errors", "0 errors")
        return any(line.startswith(clean) or line.endswith(" 0 remaining).") for line in lines)
    unittest = "OK" in lines and any(line.startswith("Ran ") for line in lines)
    cut_short = lines == ["OK"] or (lines[-2:-1] == ["PASS"] and lines[-1].startswith("ok"))
    return unittest or cut_short or any(map(_tally, lines))


def _is_clean_report(line: str) -> bool:
    """Turborepo's "Tasks: 3 successful, 3 total", or the like from Biome, golangci-lint or .NET."""
    match line.split():
        case ["Tasks:", done, "successful,", total, "total"]:
            return done == total != "0"
        case ["Checked", files, *_, "No", "fixes", "applied."]:
            return files != "0"
    return line.rpartition("] ")[2] in ("0 issues.", "0 Error(s)", "0 Erro(s)")


def ends_in_failure(lines: list[str]) -> bool:
    """Whether the last line that gives a verdict on tests gives a bad one."""
    if (tally := last_tally(lines)) is not None:
        return not tally
    for line in reversed(lines):
        if line == "OK" or line.startswith(_PASSED_STARTS["test"]):
            return False
        if shows_failure([line]):
            return True
    return False


def last_tally(lines: list[str]) -> bool | None:
    """The verdict of the last line that counts passes and failures, if there is one."""
    return next((tally for tally in map(_tally, reversed(lines)) if tally is not None), None)


def ran_nothing(lines: list[str]) -> bool:
    """Whether a test runner says that it had no test to run."""
    said = (line.lstrip("= 0123456789") for line in lines)
    if "0 examples, 0 failures" in lines or any(line.startswith(_NOTHING_RAN) for line in said):
        return last_tally(lines) is None
    # Go and Cargo report on each package apart, and most have no test that a filter matches.
    reports = [line for line in lines if line.startswith(_PACKAGE_REPORTS)]
    return bool(reports) and all("[no test" in line or "ok. 0 passed" in line for line in reports)


def _tally(line: str) -> bool | None:
    """Reads a line such as "1 failed, 2 passed in 0.1s" or "Tests run: 3, Failures: 0"."""
    line = line.lower().removeprefix("[info] ").removeprefix("[error] ")
    if "fail" not in line and "pass" not in line and "error" not in line:
        return None
    words = line.replace("=", ": ").translate(_PUNCTUATION).split()
    names = [word.strip(":.-") for word in words]
    if any(name and not name[0].isdigit() for name in set(names) - _TALLY_WORDS):
        return None
    counts = _counts(words, names) if names else {}
    if counts.get("remaining") is False:  # "Found 2 errors (2 fixed, 0 remaining)."
        return None
    if any(counts.get(name) for name in _BAD):
        return False
    complete = not _BAD.isdisjoint(counts) and any(counts.get(name) for name in _UNITS)
    return True if complete or any(counts.get(name) for name in _GOOD) else None


def _counts(words: list[str], names: list[str]) -> dict[str, bool]:
    """For each word that has a number, whether that number is above zero."""
    numbers = [index for index, name in enumerate(names) if name.isdecimal()]
    # Either every number follows its word, as in "failed: 0" and "fail 0", or none does.
    labelled = [index for index in numbers if index and words[index - 1].endswith(":")]
    follows = len(labelled) > 1 or (names[-1].isdecimal() and "of" not in names)
    counts: dict[str, bool] = {}
    for index in numbers:
        if names[index - 1] == "of":  # "0 tests failed out of 4"
            about = ["tests"]
        elif follows:
            about = names[index - 1 : index]
        else:  # "3 failed", or "3 tests failed"
            about = names[index + 1 : index + 3]
            about = about if about[:1] and about[0] in _UNITS else about[:1]
        for name in about:
            counts[name] = counts.get(name, False) or bool(names[index].strip("0"))
    return counts
