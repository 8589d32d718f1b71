"""Cuts a failed call down to what a lesson needs, since lessons are committed and shared."""

import re
from functools import lru_cache
from typing import NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._fixes.invocations import steps
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.sessions import Session

_SHORT_COMMAND_CHARS = 100  # one that is longer is cut down to a step
_LONGEST_WORD = 100  # a longer one is a message, a script or a query
_LABELS_REMEMBERED = 64  # the names of a few programs make up most of them
_LEFT_OUT = "…"

_VALUE = r"""["']?([\w.%+-]+)"""
_CLIENTS = (
    r"psql|pg_\w+|createdb|dropdb|mysql\w*|mariadb|mongo\w*|redis-cli|sqlcmd|cqlsh|clickhouse"
)
# The groups of these are the name of a host or of an account.
_NAMES = (
    r"://(?:([\w.%+-]+)(?::[^\s/@]*)?@)?([\w.-]+)",
    rf"--(?:host(?:name)?|server(?:-name)?|user(?:name)?|login)[ =]{_VALUE}",
    rf"(?i)\b\w{0, 30}(?:host(?:name)?|user(?:name)?|server|uid)={_VALUE}",
    r"\b(?:ssh|scp|sftp|rsync)\b[^|;&\n]{0,200}? ([\w.-]+)@([\w.-]+)",
    rf"""(?i)\b(?:server at|host name|(?:for|as) user|role) ["']{_VALUE}(?:'@'([\w.-]+))?""",
)
_CLIENT_OPTIONS = rf" -[hUuS] ?{_VALUE}"
_PUBLIC = r"localhost|127\.0\.0\.1|0\.0\.0\.0|(?:[\w-]+\.)?github\.com|postgres|root|git"


class Evidence(NamedTuple):
    """What an `Example` quotes. It is redacted."""

    failed: str
    error: str = ""
    worked: str = ""


def shown(call: ToolCall, session: Session, beside: ToolCall | None = None) -> str:
    """Its command, or its tool and file. It has yet to be redacted."""
    if not call.command:
        paths = [relative_path(path, session, call.cwd) or path for path in call.certain_paths[:1]]
        return " ".join([call.tool, *paths])
    if beside and call.command == beside.command and call.cwd != beside.cwd:
        return f"{call.command} (in {relative_path(call.cwd, session) or call.cwd})"
    return call.command


def error_of(call: ToolCall, line: str) -> str:
    """`line`, unless the call's output is one that is never shown."""
    return excerpts.ENV_FILE if line and shows_env_file(call) else line


def programs(*calls: ToolCall | None) -> tuple[str, ...]:
    used = (call.programs if call.command else (call.tool,) for call in calls if call)
    return tuple(dict.fromkeys(label(name) for names in used for name in names))


@lru_cache(_LABELS_REMEMBERED)
def label(name: str) -> str:
    return excerpts.one_line(name, tuning.SUBJECT_CHARS)


def quote(failed: str, error: str, worked: str, about: str) -> Evidence:
    names = private_names(f"{failed}\n{worked}\n{error}")
    return Evidence(
        _part(failed, about, names),
        without(excerpts.one_line(error), names),
        worked and _part(worked, about, names),
    )


def private_names(text: str) -> set[str]:
    """The hosts and the accounts that a command or an error names."""
    patterns = (*_NAMES, _CLIENT_OPTIONS) if re.search(rf"\b(?:{_CLIENTS})\b", text) else _NAMES
    found = (match.groups() for pattern in patterns for match in re.finditer(pattern, text))
    return {name for names in found for name in names if name and not re.fullmatch(_PUBLIC, name)}


def without(text: str, names: set[str]) -> str:
    for name in sorted(names, key=len, reverse=True):
        if name in text:
            before = r"(?:(?<![\w.-])|(?<= -[hUuS]))"
            text = re.sub(rf"{before}{re.escape(name)}(?![\w-])", _LEFT_OUT, text)
    return text


def _part(command: str, about: str, names: set[str]) -> str:
    """The step that has the word `about`. The whole is judged, as a part may hide a secret."""
    text = excerpts.clean(command)
    if len(text) > _SHORT_COMMAND_CHARS or "\n" in text:
        own = [step for step in steps(text) if step.argv and not step.piped]
        step = next((s for s in own if about and about in " ".join([*s.env, *s.words])), None)
        if step:
            words = (*step.env, *step.words)
            text = " ".join(
                w if len(w) <= _LONGEST_WORD or about in w else _LEFT_OUT for w in words
            )
    return excerpts.cut(" ".join(without(text, names).split()), tuning.EXAMPLE_CHARS)
