"""A relative path that missed because the shell was still in the folder of an earlier call."""

import re

from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.rules import FixCase
from hardwon_reflect.guards.triggers import Trigger
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import ToolCall

DRIFT = FixCase(
    ("whole paths",),
    "Use absolute paths in shell commands",
    reason="the shell keeps its working directory between calls, so after a `cd` into a subfolder,"
    " `cd`, `git add` and other commands miss paths that are given from the project's root",
    terms=("absolute", r"\bpaths?\b|\bcd\b", "shell|bash|command|director|cwd"),
    guard=(Trigger(shape="path-from-root"),),
)

_ANCHOR = r"""(?:cd|-C) ["']?(?:[/~$]|\w:)"""  # it says where it is to run
_RETRY_WITHIN = 3
_LINE_CHARS = 500
_SIGNS = ("o such file", "pathspec", "ambiguous argument", "does not exist: ")
_MISSING = (
    r"[Nn]o such file or directory: (\S+)\r?$"
    r"|[ :]['\u2018]?([^\s':]+)['\u2019]?: No such file or directory"
    r"|(?:pathspec|ambiguous argument) '([^'\s]+)'"
    r"|(?:Path does not exist: |File does not exist: )(\S+?)\.?(?: |\r?$)"
)


def missing_paths(output: str) -> list[str]:
    """The paths that an output says are not there, as it spells them."""
    if not any(sign in output for sign in _SIGNS):
        return []
    lines = (line[:_LINE_CHARS] for line in output.split("\n") if any(s in line for s in _SIGNS))
    return [found[found.lastindex or 0] for line in lines if (found := re.search(_MISSING, line))]


def drifted(failure: Failure, digest: Digest) -> tuple[str, ToolCall | None]:
    """The path that missed for that reason, if any did, and the retry that found it."""
    call = failure.call
    path = "".join(missing_paths(failure.output)[:1])
    top = path.removeprefix("./").partition("/")[0]
    if not re.fullmatch(r"\.?\w[\w.-]*", top) or path not in call.command:
        return "", None
    if re.search(_ANCHOR, call.command.partition(path)[0]):
        return "", None
    name = re.escape(path)
    anchored = rf"(?s){_ANCHOR}.*(?<![\w/.-]){name}(?![\w-])|(?:^|[\s\"'])(?:[/~]|\w:)\S*/{name}"
    later = (other for other in digest.after(call)[:_RETRY_WITHIN] if other.status == "ok")
    retry = next(
        (other for other in later if re.search(anchored, other.command[:_LINE_CHARS])), None
    )
    elsewhere = relative_path(call.cwd, digest.session) not in (".", None)
    return (path, retry) if retry or (elsewhere and top in digest.top_names) else ("", None)
