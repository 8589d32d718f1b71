"""The line of an output that says what went wrong, and a form of it that like errors share."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hardwon_transcripts._output.causes import telling_lines
from hardwon_transcripts._output.error_lines import best_line, exception_in, reports_pass
from hardwon_transcripts._output.lines import is_start_up_noise, plain_lines, shell_message, shorten

# Enough to tell errors apart, and too little to be a copy of the output.
_MAX_CHARS = 120
# A longer quotation is data, and a longer word with digits in it an id or a key.
_MAX_QUOTED_CHARS = 32
_MAX_WORD_CHARS = 20
_MAX_NAME_CHARS = 60
_MAX_SPACES_IN_NAME = 4  # of a folder or a file

_PATH = "<path>"
_RULES = " =━─⎯"
_NO_SUCH_FILE = "no such file or directory"
_BRACKETS = "'\"`‘’“”()[]{}<>,;:.!?"  # noqa: RUF001
_EXTENSIONS = frozenset(
    {"py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "go", "rs", "rb", "php", "java",
     "kt", "swift", "cs", "c", "cc", "cpp", "h", "o", "ex", "exs", "sh", "sql", "json", "yaml",
     "yml", "toml", "xml", "ini", "cfg", "md", "txt", "csv", "log", "html", "css", "pdf", "png",
     "zip", "gz", "db", "env"}
)  # fmt: skip
# In an error, these stand for a kind of project rather than for a file.
_MANIFESTS = ("Cargo.toml", "package.json", "pyproject.toml", "tsconfig.json", "pom.xml")

# Ways to say that a program is missing: the name follows the first kind and precedes the second.
_BEFORE_PROGRAM = (
    "command not found: ", "Unknown command: ", "The term ", "failed to run command ",
)  # fmt: skip
_AFTER_PROGRAM = (
    ": command not found", ": Command not found", ": not found", " is not recognized as an int",
    ": executable file not found",
)  # fmt: skip
# These report a missing program as "no such file".
_LAUNCHERS = ("env: ", "/usr/bin/env: ", "xargs: ", "make: ", "make[")
# What follows these is the name of something to install, even where it looks like a path.
_BEFORE_MODULE = (
    "Cannot find module '", "Cannot find package '", "Can't resolve '", 'Could not resolve "',
    'resolve import "', "provides package ", 'cannot find package "', "cannot load such file -- ",
    "fatal error: ", "locate package ", 'Missing script: "',
)  # fmt: skip
# What follows these is the command, a commit's subject, or what a pattern failed to match.
_LAST_WORDS = (
    "no matches found", "Command failed", "command failed", "could not apply", "Merge conflict",
    "replace not found", "failed to solve: process", "expected lines", "verification failed",
    "Command '", 'Command "', "Command `",
)  # fmt: skip
_BEFORE_REVISION = frozenset(
    {"branch", "named", "refspec", "ref", "reference:", "pathspec", "revision", "upstream",
     "merge:"}
)  # fmt: skip
_NOT_REVISIONS = frozenset({"named", "is", "has", "to", "of", "branch", "for", "and", "or", "name"})
_GIT_STARTS = ("fatal: ", "error: ", "merge: ", "! [")
_GIT_WORDS = (
    "worktree", "checked out", "ambiguous argument", "commit", "git repo", "branch", "! [",
)  # fmt: skip

_QUOTED = r"""(?<!\w)(['"`])([^'"`]*)(['"`])(?!\w)"""
_NUMBER = r"\b(?:0x\w+|(?=[a-f]*\d)[0-9a-f]{7,}\b|v?\d+(?:[-.:T_]\d+)*(?:[a-zA-Z]{1,2}\b)?)"


def error_line(output: str) -> str:
    """The one line that best says what went wrong, without colours.

    Where none looks like an error it is the last line, and "" for a blank output. It is never
    a line that reports a pass.
    """
    lines, best = _read(output)
    if best and not reports_pass(best):
        return best
    lines = [line for line in lines if not (reports_pass(line) or is_start_up_noise(line))]
    return (best and best_line(lines)) or "".join(lines[-1:])


def error_signature(output: str) -> str:
    """A short text that is equal for two cases of one error. "" if the output shows no error.

    Paths, numbers, hashes, branch names and long quotations are masked. The name of a missing
    program, module or key stays, so redact the result before you store it.
    """
    lines, line = _read(output)
    message = shell_message(line)
    line = " ".join((message or exception_in(line) or line).strip(_RULES).split())
    if " timed out after " in line and not exception_in(line):
        return "timed out"  # the rest of such a line tends to be the command
    if message and line.startswith("permission denied: "):  # zsh's order of words
        return f"{_PATH}: Permission denied"
    signature = (
        _missing_program(line, from_shell=message is not None)
        or _missing_module(line)
        or _missing_file(line)
        or _failed_assertion(line, lines)
        or _masked(line)
    )
    return "".join(filter(str.isprintable, shorten(signature, _MAX_CHARS)))


def telling_output(output: str) -> str:
    """The output, narrowed so that its error line is the error and not `Error Trace: <path>`.

    "" if it only says that something failed. Saved lessons know an error by the signature of the
    whole output, so do not look them up by this.
    """
    lines = telling_lines(*_read(output))
    return output if lines is None else "\n".join(lines)


def silent_signature(programs: Sequence[str]) -> str:
    """A stand-in signature, for a failure that printed no error or one unsafe to store."""
    return f"{programs[-1] if programs else 'a command'} failed"


@lru_cache(1)  # callers often want both the line and the signature
def _read(output: str) -> tuple[list[str], str]:
    lines = plain_lines(output)
    return lines, best_line(lines)


def _missing_program(line: str, *, from_shell: bool) -> str:
    name = next((line.partition(lead)[2] for lead in _BEFORE_PROGRAM if lead in line), "")
    for ending in _AFTER_PROGRAM:
        if ending in line and not name and (from_shell or ending != ": not found"):
            name = line.partition(ending)[0].rpartition(" ")[2]
    if line.startswith(_LAUNCHERS) and _NO_SUCH_FILE in line.lower() and "***" not in line:
        name = line.partition(" ")[2]
    name = _name(name).replace("\\", "/").rpartition("/")[2]
    return f"command not found: {name}" if name else ""


def _missing_module(line: str) -> str:
    if name := _name(line.partition("No module named ")[2]):
        return f"ModuleNotFoundError: No module named '{name}'"
    for lead in _BEFORE_MODULE:
        before, _, rest = line.partition(lead)
        name = _name(rest)
        header = lead != "fatal error: " or name.endswith((".h", ".hpp"))
        if name and header and not _is_absolute(name):
            return _masked(before + lead.rstrip("'\"")) + f" '{name}'"
    return ""


def _missing_file(line: str) -> str:
    """One form for the many ways in which a program says that its operand does not exist."""
    program, _, rest = line.partition(": ")
    cannot_enter = rest.startswith("can't cd to ")  # dash's words
    if _NO_SUCH_FILE not in line.lower() and not cannot_enter:
        return ""
    if " " in program and program.lower() != _NO_SUCH_FILE:
        return ""
    program = program.rpartition("/")[2] if ": " in rest or program == "cd" or cannot_enter else ""
    named = f"{program}: " if program.replace("-", "").isalnum() else ""
    return f"{named}{_PATH}: No such file or directory"


def _failed_assertion(line: str, lines: list[str]) -> str:
    """Assertions all read alike and their values vary, so the test's name tells them apart."""
    summary = line.partition(" - ")[2] if line.startswith("FAILED ") else line
    if line.startswith(("FAILED ", "ERROR ")) and "::" in line and line.count(" ") == 1:
        return f"{line.partition(' ')[0]} {_test_name([line])}"
    if not summary.startswith(("assert", "AssertionErr", "Assert...", "Assertion...")):
        return ""
    name = _test_name(lines)
    return f"AssertionError in {name}" if name else _masked(summary)


def _test_name(lines: list[str]) -> str:
    """The last test that pytest, unittest or Cargo names as having failed."""
    for each in reversed(lines):
        first, *rest = each.split()
        if rest and (first in ("FAILED", "ERROR", "FAIL:", "----") or first.startswith("___")):
            name = rest[0].partition("[")[0].replace("::", ".").rpartition(".")[2]
        else:
            name = rest[-1] if first == "File" and rest and rest[-1].startswith("test") else ""
        if name.isidentifier():
            return name
    return ""


def _name(text: str) -> str:
    """The first word of `text`, without its quotes."""
    name = text.partition(" ")[0].lstrip("'\"`‘").rstrip(_BRACKETS)  # noqa: RUF001
    return name if len(name) <= _MAX_NAME_CHARS else ""


def _masked(line: str) -> str:
    line = line.replace("npm ERR!", "npm error")
    for phrase in _LAST_WORDS:
        if phrase in line:
            line = line.partition(phrase)[0] + phrase.rstrip(" '\"`")
    if "unrecognized arguments: " in line:
        line = "unrecognized arguments: " + _name(line.partition("unrecognized arguments: ")[2])
    # GNU tools curl their quotes in some locales, and the error is the same.
    line = line.replace("\u2018", "'").replace("\u2019", "'")
    if any(quote in line for quote in "'\"`"):
        line = re.sub(_QUOTED, _masked_quotation, line)
    words = _join_paths(line.split())
    if line.startswith(_GIT_STARTS):
        words = _without_revisions(words, any(word in line for word in _GIT_WORDS))
    masked = [_masked_word(word) for word in words]
    # A place in a file is no part of the error.
    if len(masked) > 1 and masked[0].startswith(_PATH) and words[0].rstrip(":)")[-1:].isdigit():
        del masked[: 2 if masked[1] == "-" else 1]
    return " ".join(masked)


def _masked_quotation(match: re.Match[str]) -> str:
    inner = match[2]
    if _is_absolute(inner) or _is_path(inner):
        inner = _PATH
    elif len(inner) > (_MAX_QUOTED_CHARS if " " in inner else _MAX_NAME_CHARS):
        inner = "..."
    return f"{match[1]}{inner}{match[3]}"


def _join_paths(words: list[str]) -> list[str]:
    """Makes one word of an absolute path that has spaces in it."""
    joined: list[str] = []
    start = None  # where the path that may go on began
    for word in words:
        if _is_absolute(word.lstrip("([")):
            start = len(joined)
        elif start is not None and len(joined) - start > _MAX_SPACES_IN_NAME:
            start = None
        elif start is not None and (_is_path(word.strip(_BRACKETS)) or word.endswith(":")):
            word = "".join([*joined[start:], word])
            del joined[start:]
        joined.append(word)
        if word.endswith((":", ",", ";", ")", ".")) or word.rpartition(":")[2].isdigit():
            start = None
    return joined


def _without_revisions(words: list[str], about_git: bool) -> list[str]:
    masked = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        named = before in _BEFORE_REVISION and word.rstrip(".") not in _NOT_REVISIONS
        quoted = (word.startswith("'") and before != "at") or "->" in (before, after)
        masked.append("<ref>" if named or (about_git and quoted) else word)
    return masked


def _masked_word(word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and value.strip("=>") and name.strip("=!<>"):
        return f"{_masked_word(name)}=..."
    core = word.strip(_BRACKETS)
    if _is_path(core):
        return _PATH + (":" if word.endswith(":") else "")
    if not any(map(str.isdigit, core)):
        return word
    spelled = core.replace(".", "_").isidentifier() and sum(map(str.isdigit, core)) <= 3
    if len(core) > _MAX_WORD_CHARS and not spelled:
        return word.replace(core, "N")
    return re.sub(_NUMBER, "N", word)


def _is_path(word: str) -> bool:
    if "/" in word or "\\" in word:
        return len(word) > 2 and not word.startswith(("I/O", "and/or", "lint/", "Failure/Error"))
    name, _, extension = word.partition(":")[0].partition("(")[0].rpartition(".")
    return bool(name) and extension in _EXTENSIONS and word not in _MANIFESTS


def _is_absolute(word: str) -> bool:
    return word.startswith(("/", "~/", "\\\\", "file:")) or word[1:3] in (":\\", ":/")
