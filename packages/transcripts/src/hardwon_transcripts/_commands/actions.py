"""A shell command as the things that it does, one for each program that it runs."""

import posixpath
from functools import lru_cache

from hardwon_transcripts._commands.file_tools import file_use, is_throwaway, written_files
from hardwon_transcripts._commands.launchers import detaches, launched
from hardwon_transcripts._commands.runners import purpose
from hardwon_transcripts.events import Category
from hardwon_transcripts.shell import Step, parse, program_name, script_of

# A command is parsed for its category, paths and status, with a few parallel calls in between.
_REMEMBERED_COMMANDS = 64
_MAX_NESTED_SHELLS = 4
_MAX_PATH_CHARS = 1024  # stops a long chain of `cd` from taking quadratic time

_MOVES = ("cd", "pushd", "set-location", "push-location")
# These only prepare a command, as `cd` does, so they never decide its category.
_INCIDENTAL = frozenset(
    {"", *_MOVES, "popd", "pop-location", "echo", "printf", "write-output", "write-host",
     "true", ":", "export", "set", "unset", "source", ".", "sleep", "wait", "exit", "pwd", "read",
     "trap", "clear", "disown", "local", "shopt", "date", "test", "[", "[["}
)  # fmt: skip
# The same goes for these, and for reading and searching, at the end of a pipe.
_FILTERS = frozenset(
    {"tr", "tee", "column", "fold", "paste", "rev", "json.tool", "select-object", "where-object",
     "out-string", "out-null", "format-table", "measure-object", "sort-object", "foreach-object"}
)  # fmt: skip
# What a tool prints into such a file is a record of the run, and no edit.
_RECORDS = (".txt", ".json", ".xml", ".diff", ".patch", ".csv")
# With one of these, a check exits with 0 whatever it finds.
_LENIENT = frozenset(
    {"--exit-zero", "--issues-exit-code=0", "--ignore-errors", "--suppress-tests-failed-exit-code",
     "-Dmaven.test.failure.ignore", "-Dmaven.test.failure.ignore=true"}
)  # fmt: skip
_EXPANDED = frozenset("$*?`{<\n\0")


class ShellAction:
    """One step, with its launchers seen through. An incidental one has the category "other"."""

    __slots__ = ("arguments", "category", "edited", "folder", "program", "read", "step")

    def __init__(self, step: Step, argv: list[str]) -> None:
        self.step = step
        self.program = program_name(argv[0]) if argv else ""
        self.arguments = argv[1:]
        self.category: Category = "other"
        self.folder = ""  # where a `cd` before it led
        self.read: list[str] = []
        self.edited: list[str] = []


@lru_cache(_REMEMBERED_COMMANDS)
def actions(command: str) -> tuple[ShellAction, ...]:
    found: list[ShellAction] = []
    folders: dict[tuple[int, ...], str] = {(): ""}  # a `cd` ends with its subshell
    source: Category = "other"  # what the current pipeline's output comes from
    for step, argv in _steps(command, _MAX_NESTED_SHELLS):
        action = ShellAction(step, argv)
        _classify(action, argv)
        scope = step.subshells
        while scope not in folders:
            scope = scope[:-1]
        folder = action.folder = folders[scope]
        if not step.piped or action.category not in ("other", "edit"):
            source = action.category
        if step.redirects or action.edited:
            _note_writes(action, source, folder)
        if action.program.lower() in _MOVES:
            folders[step.subshells] = _join(folder, "".join(action.arguments[-1:]) or "~")
        if action.read:
            action.read = _files(folder, action.read)
        found.append(action)
    return tuple(found)


def since_last_edit(steps: tuple[ShellAction, ...]) -> tuple[ShellAction, ...]:
    """The last edit and what follows it, or all the steps if none edits."""
    edits = [index for index, action in enumerate(steps) if action.category == "edit"]
    return steps[edits[-1] :] if edits else steps


def _steps(command: str, shells: int) -> list[tuple[Step, list[str]]]:
    """Each step with the command that it launches. A shell's script stands in for the shell."""
    found = []
    for step in parse(command):
        argv = launched(step.argv)
        if argv is not step.argv and detaches(step.argv, argv):
            step.background = step.hidden = True
        script = script_of(argv) if shells else None
        if script is None:
            found.append((step, argv))
            continue
        for inner, inner_argv in _steps(script, shells - 1):
            inner.hidden |= step.hidden
            inner.background |= step.background
            inner.captured |= step.captured
            inner.operator = inner.operator or step.operator
            found.append((inner, inner_argv))
    return found


def _classify(action: ShellAction, argv: list[str]) -> None:
    step, name = action.step, action.program.lower()
    # The shell's `test` has operands; the task that `hatch run test` names needs none.
    if name in _INCIDENTAL and not (name == "test" and step.argv[0] != name):
        return
    words = action.arguments
    if "-ErrorAction" in words:  # any PowerShell command takes it, and its value is no file
        words = words[: (at := words.index("-ErrorAction"))] + words[at + 2 :]
    category, files = file_use(name, words, step) or (None, [])
    filters = step.piped and step.argv[0] != "xargs"
    if category == "edit":
        action.category, action.edited = category, files
    elif category:
        action.read = files
        passes_text_on = not files and (filters or bool(step.stdin))
        action.category = "other" if passes_text_on else category
    elif not (filters and name in _FILTERS):
        action.category = purpose(argv[0], action.arguments)
        if action.category in ("test", "lint") and not _LENIENT.isdisjoint(argv):
            step.hidden = True


def _note_writes(action: ShellAction, source: Category, folder: str) -> None:
    """Decides whether a step counts as an edit, from the files that it would write."""
    printed, changed = written_files(action.step), action.edited
    if action.program == "tee":
        printed, changed, action.category = changed, [], "other"
    if source in ("test", "build", "lint", "install"):
        printed = []
    elif source not in ("other", "read", "edit"):
        printed = [file for file in printed if "." in file and not file.endswith(_RECORDS)]
    files = (file for file in changed + printed if file[:4].lower() != "env:")  # in PowerShell
    kept = [file for file in files if not is_throwaway(_join(folder, file))]
    if kept:
        action.category = "edit"
    elif changed:
        action.category = "run"
    action.edited = _files(folder, kept)


def _files(folder: str, words: list[str]) -> list[str]:
    """The words that name one file (no glob or variable), relative to the starting folder."""
    paths = [_join(folder, word) for word in words if word not in ("", ".", "-")]
    return [path for path in paths if _EXPANDED.isdisjoint(path)]


def _join(folder: str, path: str) -> str:
    if (
        not folder
        or len(folder) > _MAX_PATH_CHARS
        or path.startswith(("/", "~", "\\"))
        or path[1:2] == ":"
    ):
        return path
    return posixpath.normpath(f"{folder}/{path}")
