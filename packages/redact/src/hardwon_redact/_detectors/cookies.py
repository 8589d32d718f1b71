"""Finds session cookies, and leaves preferences such as `theme=dark` alone."""

from collections.abc import Iterator

from hardwon_redact._engine.names import KEY, OPAQUE
from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.values import is_secret
from hardwon_redact._engine.view import View

_HEADER = r"cookies?(?:\\{0,7}[\"'])?\]?(?: ?[:=,] ?| )\[?(?:\\{0,7}[\"'])?"
_PAIR = r" ?([\w.%\[\]$-]{1,80})(?:=(\\{0,3}\"(?=\w))?([^\s;\"'\\]{0,4096}+)(?(2)\\{0,3}\"?))?(;?)"
_SESSION_MARKS = ("sess", "sid", "auth", "token", "jwt", "login", "remember")


def find(view: View, literals: set[str]) -> Iterator[Span]:
    done = 0
    for hit in view.hits("cookie"):
        if hit >= done and (header := compiled(_HEADER).match(view.lower, hit)):
            spans, done = read_cookies(view.text, header.end())
            yield from spans


def read_cookies(text: str, position: int) -> tuple[list[Span], int]:
    """Read `name=value; name=value`. Return the secret values, and where the list ends."""
    spans = []
    while pair := compiled(_PAIR).match(text, position):
        kind = KEY if any(mark in pair[1].lower() for mark in _SESSION_MARKS) else OPAQUE
        if pair[3] and is_secret(pair[3], kind):
            spans.append((*pair.span(3), "cookie"))
        if pair[3] is not None or pair[4]:
            position = pair.end()
        if not pair[4]:
            break
    return spans, position
