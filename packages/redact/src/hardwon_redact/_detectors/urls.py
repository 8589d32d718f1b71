"""Finds passwords and tokens in the user part of URLs and connection strings."""

from collections.abc import Iterator

from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_REACH = 600  # the longest user part

# The password runs to the last "@" before the host: people forget to escape it.
_WITH_PASSWORD = r"://[^\s:/?#\"'<>]{0,128}+:(?!\d{1,5}[/?#,])([^\s\"'`<>]{1,400}?)@(?!sha256:|[^\s/@,\"']{0,64}@)"
# A password may hold a "/" too, if no host follows its first "@" and one follows a later "@".
_HOST = (
    r"(?:(?:[\w-]{1,63}\.){1,8}(?:[a-z]{2,24}|\d{1,3})|localhost|[\w.-]{1,63}:\d{2,5})(?![\w.-])"
)
_WITH_SLASH = (
    r"://[^\s:/?#\"'<>@]{0,128}+:(?!(?<!/:)\d{1,5}[/?#,])"
    rf"((?:[^\s\"'`<>@]{{0,128}}+@(?!{_HOST}[/?\s])){{1,4}}(?![^@]{{0,128}}?[?&,]\w{{1,40}}[=:])"
    rf"[^\s\"'`<>@]{{1,128}}+)@(?:{_HOST}|(?<!/@)(?!sha256:|v\d|latest|main|master)[a-z][\w-]{{1,63}}+(?!@))"
)
_TOKEN_ONLY = r"://([\w.~%-]{16,400})(?::(?:x-oauth-basic)?)?@"
_CUT_SHORT = r"://[\w.%-]{0,64}:(?!\d{1,5}\b)([^\s\"'`<>/@]{8,400})\Z"
_GO_DSN = r"\w:([^\s:\"'`]{1,128})@tcp\("


def find(view: View, literals: set[str]) -> Iterator[Span]:
    text = view.text
    for hit in view.hits("://"):
        if text.find("@", hit, hit + _REACH) >= 0:
            yield from _matches(_WITH_PASSWORD, text, hit)
            yield from _matches(_TOKEN_ONLY, text, hit)
            if text.count("@", hit, hit + _REACH) > 1:
                yield from _matches(_WITH_SLASH, text, hit)
        elif len(text) - hit < _REACH and ":" in text[hit + 1 :]:
            yield from _matches(_CUT_SHORT, text, hit)
    for hit in view.hits("@tcp(") if "@tcp(" in literals else ():
        yield from _matches(_GO_DSN, text, max(0, text.rfind(":", max(0, hit - 128), hit) - 1))


def _matches(pattern: str, text: str, position: int) -> Iterator[Span]:
    if match := compiled(pattern).match(text, position):
        from hardwon_redact._engine.names import OPAQUE, PASSWORD
        from hardwon_redact._engine.values import is_secret

        value = match[1].replace("/", "-") if pattern is _WITH_SLASH else match[1]  # not a path
        if is_secret(value, OPAQUE if pattern is _TOKEN_ONLY else PASSWORD):
            yield *match.span(1), "url-password"
