"""What a check ran on and where it failed, so that a pass elsewhere does not count as a fix.

A place is a set of names: folders, a file, a class, a test. More names make a narrower place:
`{"api", "test_login"}` lies within `{"api"}`, and the empty set is the whole project.
"""

from hardwon_transcripts._commands.actions import ShellAction, actions, since_last_edit
from hardwon_transcripts._commands.launchers import is_python
from hardwon_transcripts._output.lines import plain_lines
from hardwon_transcripts.events import ToolCall

Place = frozenset[str]

_MAX_ARGUMENTS = 100
_MAX_FAILURES = 4  # more than this are merged into the one place that they share

_LANGUAGES = {
    "python": "pytest py.test unittest doctest nose2 tox nox manage.py mypy pyright ruff flake8",
    "node": "npm pnpm yarn bun node deno jest vitest mocha ava playwright cypress tsc eslint",
    "go": "go gotestsum ginkgo golangci-lint",
    "rust": "cargo rustc",
    "jvm": "mvn mvnw gradle gradlew sbt javac",
    "ruby": "ruby rspec rake rails rubocop",
    "php": "php phpunit pest composer artisan phpstan",
    "dotnet": "dotnet msbuild",
}
# These lint with whichever tools the project has chosen.
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just", "task", "tox", "nox", "pre-commit")
# These narrow nothing: tasks, runners, the usual folders and extensions.
_COMMON = frozenset(
    {"test", "tests", "__tests__", "spec", "specs", "run", "run_tests", "runtests", "t", "check",
     "verify", "clean", "all", "ci", "build", "lint", "coverage", "discover", "nextest", "jest",
     "vitest", "mocha", "eslint", "manage", "artisan", "src", "scripts", "py", "js", "jsx", "mjs",
     "ts", "tsx", "go", "rs", "rb", "php", "exs", "sh"}
)  # fmt: skip
_FILTERS = ("-k", "-run", "--testPathPattern", "--package")
_EXCLUSIONS = (
    "--deselect", "--ignore", "--ignore-glob", "-m", "--skip", "-skip", "--exclude",
    "--testPathIgnorePatterns", "--grep-invert",
)  # fmt: skip
# What follows one of these is a setting, or a filter on names that a failure's line does not show.
_SETTINGS = (
    "-c", "-e", "-n", "-o", "-r", "-W", "--tb", "--cov", "--cov-report", "--color", "--dist",
    "--config", "--rootdir", "--timeout", "-timeout", "--reporter", "--format", "--output-format",
    "--junitxml", "--features", "--settings", "--verbosity", "--log-level", "-t", "--tests",
    "--filter", "--grep", "--testNamePattern", "--test-name-pattern",
)  # fmt: skip
_FAILURE_STARTS = ("FAILED ", "FAIL ", "FAIL: ", "ERROR: test", "--- FAIL: ", "rspec ")
_SEPARATORS = str.maketrans(dict.fromkeys("/\\:.,()[]#^$*>'\"", " "))


def language(call: ToolCall) -> str:
    """The language of the call's check. "" where a tool such as `make` could be running any."""
    programs = {check.program for check in _checks(call)}
    if any(map(is_python, programs)):
        return "python"
    known = (name for name, tools in _LANGUAGES.items() if not programs.isdisjoint(tools.split()))
    return next(known, "")


def folders(call: ToolCall) -> list[str]:
    """Where its checks ran: absolute, or relative to where the command starts."""
    return [check.folder for check in _checks(call)]


def checked_places(call: ToolCall, root: str) -> list[Place]:
    """What the call's checks were narrowed to, within the folder `root`."""
    outer = _names(root)
    start = _names(call.cwd) if call.cwd.startswith(root) else frozenset()
    places = [
        (start | _names(check.folder)) - outer | place
        for check in _checks(call)
        for place in _selection(check, root)
    ]
    return list(dict.fromkeys(places))


def failed_places(call: ToolCall, checked: list[Place]) -> list[Place]:
    """The tests that the output names as failed, each with the names that all `checked` share.

    There are none unless it says where each of them is.
    """
    lines = plain_lines(call.output)
    named = [line.partition(" - ")[0] for line in lines if _names_a_failure(line)]
    named = named or [word for line in lines if (word := _test_file(line))]
    packages = " ".join(line.split()[1] for line in lines if line.startswith("FAIL\t"))  # Go's
    shared = _names(packages) if " " not in packages else frozenset()
    if not (shared or all(map(_says_where, named))):
        return []
    shared |= frozenset.intersection(*checked) if checked else frozenset()
    places = list(dict.fromkeys(_with_words(line) | shared for line in named))
    return [frozenset.intersection(*places)] if len(places) > _MAX_FAILURES else places


def _checks(call: ToolCall) -> list[ShellAction]:
    return [a for a in since_last_edit(actions(call.command)) if a.category == call.category]


def _selection(check: ShellAction, root: str) -> list[Place]:
    """A place for each operand. Filters and exclusions narrow every one of them."""
    operands, shared = [], set[str]()
    if "." in check.program or (check.category == "lint" and check.program not in _TASK_RUNNERS):
        shared |= _names(check.program)  # a script, or one linter of several
    words = iter(check.arguments[:_MAX_ARGUMENTS])
    for word in words:
        option, equals, value = word.partition("=")
        if not equals and option in (*_FILTERS, *_EXCLUSIONS, *_SETTINGS):
            value = next(words, "-")
        if option in _EXCLUSIONS or (option in _FILTERS and "not" in value.split()):
            shared.add(f"{option} {value}")  # only an exclusion starts with a dash
        elif option in _FILTERS:
            shared |= _names(value)
        elif not equals and not word.startswith(("-", "+", "no:")):
            operands.append(word.removeprefix(root))
    return [names | shared for names in _narrowing(operands)]


def _narrowing(operands: list[str]) -> list[Place]:
    """The operands' places. A bare word such as `test` is the task, unlike the folder `tests/`."""
    named = [word for word in operands if _names(word) or word.endswith((".", "/"))]
    return [_names(word) for word in named] or [frozenset()]


def _names_a_failure(line: str) -> bool:
    if line.startswith(("BUILD", "> Task", "FAILED (")):  # a summary
        return False
    is_unloaded = line.startswith("ERROR ") and line.split()[1].endswith(".py")  # and no log line
    return is_unloaded or line.endswith(" FAILED") or line.startswith(_FAILURE_STARTS)


def _says_where(line: str) -> bool:
    """Whether it gives a path, or unittest's `(module.Class)`. Go's `(0.01s)` is neither."""
    return "::" in line or "/" in line or "." in line.partition(" (")[2].strip(".)s0123456789")


def _test_file(line: str) -> str:
    """The test's file, where the line is a frame of a traceback."""
    file, _, rest = line.partition(":")
    return file if rest[:1].isdigit() and ("test" in file or "spec" in file) else ""


def _with_words(line: str) -> Place:
    """The line's names, plus "login" for `test_login`, since `-k login` selects that test."""
    names = line.translate(_SEPARATORS).split()
    tests = [name for name in names if name.startswith("test_")]
    found = _names(line) | _names("".join(tests[-1:]).replace("_", " "))
    return found - {"failed", "error", "fail", "rspec"}


def _names(text: str) -> Place:
    words = text.lower().translate(_SEPARATORS).split()
    return frozenset(word for word in words if word not in _COMMON and word[0] not in "-0123456789")
