"""Whether a failed command is one that a lesson is about. Many commands share an error."""

import re

from hardwon_reflect._lessonfile.layout import HAPPENED, Layout

_WORD = r"[\w@][\w.:@-]*"
_REQUEST = r"\b(?:(?:gh|glab) api|curl|wget)\b[^|;&]*?[\w}]/([^\s?'\"]*)"
_SUBCOMMAND = r"(?<![\w./-])({}) ([a-z][\w:-]*)(?![\w./])"
# The shell's own errors can meet any program.
_OF_THE_SHELL = r"(?i)^cd:|no matches found|no such file|syntax error|parse error|= not found"


def is_about(layout: Layout, programs: list[str], signature: str, command: str) -> bool:
    """By the lesson's programs, its rule, and the failed commands that it quotes."""
    names = [name.rstrip("0123456789.") or name for name in programs if " " not in name]
    if not names or re.search(_OF_THE_SHELL, signature):
        return True
    program = "|".join(rf"{re.escape(name)}[\d.]*" for name in names)
    if not re.search(rf"(?<![\w.-])(?:{program})(?![\w/-])", command):
        return False
    quoted = "\n".join(re.findall(r"(?m)^\s*failed: (.*)", layout.section(HAPPENED)))
    named = set(re.findall(_WORD, layout.rule))
    if endpoints := _endpoints(quoted):
        return not _endpoints(command).isdisjoint(endpoints | named)
    pattern = _SUBCOMMAND.format(program)
    known = set(re.findall(pattern, layout.rule))
    if known.isdisjoint(re.findall(pattern, quoted)):  # the rule singles out no subcommand
        return True
    used = re.findall(pattern, command)
    return not used or any(word in named or f" {word}" in quoted for _, word in used)


def _endpoints(text: str) -> set[str]:
    """Of each request, the last word of its path: `comments`, for `pulls/7/comments/31`."""
    paths = (re.findall(r"(?<![^/])[a-z_-]+(?![^/])", p) for p in re.findall(_REQUEST, text))
    return {words[-1] for words in paths if words}
