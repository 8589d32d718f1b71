"""Mistakes that lie in how a command is written, and that no list of words describes."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from hardwon_transcripts.shell import Step

_QUOTED = r"""(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\{[^}]*\}|\$[?*]"""
_PLAIN_PATH = r"(?:\./)?(\.?\w[\w.-]*)(/[^$`]*)?"
_READERS = ("cat", "head", "tail", "ls", "wc", "find")  # each operand is a path, or an option's
_MAKE_PATHS = ("mkdir", "cp", "mv", "ln", "tar", "unzip")


class StepPlace(NamedTuple):
    """Where a step runs, and what came before it in its command."""

    folder: str | None  # from the project's root. None if it is outside, or not known
    exists: Callable[[str], bool]  # for a path from the project's root
    earlier: list[Step]


class Shape(NamedTuple):
    description: str
    clue: str  # a pattern that every such command matches. It spares parsing all the others
    fits: Callable[[Step, StepPlace], bool]


def _bare_equals(step: Step, site: StepPlace) -> bool:
    in_test = any(other.argv[:1] == ["[["] for other in (*site.earlier, step))
    return any(word.startswith("==") and (word != "==" or not in_test) for word in step.words[1:])


def _unquoted(step: Step) -> list[str]:
    return [re.sub(_QUOTED, "_", word) for word in step.words[1:] if "$(" not in word]


def _unquoted_glob(step: Step, site: StepPlace) -> bool:
    """A pattern that is meant for the program, and that no file's name is going to match."""
    if step.argv[:1] in (["[["], ["noglob"], ["local"], ["export"]):
        return False
    meant = r"--[\w-]+=[^*]*\*|[^?]*/[^?]*\?\w+=|.*/\[[\w.]{2,}\]"
    return any(re.match(meant, word) for word in _unquoted(step))


def _unquoted_parentheses(step: Step, site: StepPlace) -> bool:
    return any(re.search(r"/\([\w.-]+\)", word) for word in _unquoted(step))


def _path_from_root(step: Step, site: StepPlace) -> bool:
    """The shell stands in a subfolder, and the path is right only from the project's root."""
    folder = site.folder
    if not folder or folder == "." or not step.argv or _may_fail(step):
        return False
    if any(other.argv[0] in ("cd", "pushd", *_MAKE_PATHS) for other in site.earlier if other.argv):
        return False
    program, *operands = step.argv
    if program == "git" and operands[:1] == ["add"]:
        operands = operands[1:]
    elif program in ("sed", "grep"):
        operands = operands[-1:] if sum(word[:1] != "-" for word in operands) > 1 else []
    elif program not in ("cd", *_READERS):
        return False
    for found in filter(None, (re.fullmatch(_PLAIN_PATH, word) for word in operands)):
        top = found[1]
        if (found[2] or program == "cd") and site.exists(top) and site.exists(folder):
            return not site.exists(posixpath.join(folder, top))
    return False


def _may_fail(step: Step) -> bool:
    """Whether the command goes on without this step. After a failed `cd`, it goes astray."""
    expected = step.operator == "||" or ("2>", "/dev/null") in step.redirects
    has_wildcard = any("/*" in word for word in _unquoted(step))
    return not has_wildcard and (expected or (step.hidden and step.argv[0] != "cd"))


def _fish_syntax(step: Step, site: StepPlace) -> bool:
    sets = step.argv[:1] == ["set"] and step.argv[1:2] in (["-l"], ["-g"], ["-gx"], ["-lx"])
    sets = sets or (step.argv[:1] == ["set"] and "".join(step.words[2:3]).startswith("("))
    return sets or step.words == ["end"] or step.words[:1] in (["and"], ["or"])


def _status_variable(step: Step, site: StepPlace) -> bool:
    return not step.argv and any(word.startswith("status=") for word in step.env)


def _backticks(step: Step, site: StepPlace) -> bool:
    """Markdown's code marks in a double-quoted text, where the shell runs what they enclose."""
    texts = (word for word in step.words[1:] if word.startswith('"') and "$(" not in word)
    return any(re.search(r"(?<!\\)`[^`\s]+(?<!\\)`", text) for text in texts)


def _some_tests(step: Step, site: StepPlace) -> bool:
    return any(word.endswith(".py") or "::" in word or word == "-k" for word in step.argv[1:])


SHAPES = {
    "bare-equals": Shape("an unquoted word that starts with `==`", r"\s==", _bare_equals),
    "unquoted-glob": Shape(
        "an unquoted wildcard in an option, a URL or a `[name]` path",
        r"=\S*\*|\?\w+=|/\[",
        _unquoted_glob,
    ),
    "unquoted-parentheses": Shape("an unquoted `(name)` in a path", r"/\(", _unquoted_parentheses),
    "path-from-root": Shape(
        "a path from the project's root while the shell is in a subfolder", "", _path_from_root
    ),
    "fish-syntax": Shape(
        "fish syntax", r"set (?:-[lg]|\w+ \()|[;\n] *(?:end|and|or)\b", _fish_syntax
    ),
    "status-variable": Shape("a variable named `status`", "status=", _status_variable),
    "backticks": Shape("backticks inside double quotes", "`", _backticks),
    "some-tests": Shape("only some of the tests", "", _some_tests),
}
"""Lesson files store these names, so never change one."""
