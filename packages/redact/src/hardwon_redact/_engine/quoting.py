"""Reads one value, quoted or bare, without knowing the language that it is written in."""

from hardwon_redact._engine.rules import compiled

LONGEST = 8192
_MOST_INNER_QUOTES = 8

_QUOTES = {"'": "'", '"': '"', "`": "`", "\u201c": "\u201d", "\u2018": "\u2019"}
_STRING_PREFIXES = "bru@$NE"
_NEXT_FIELD = (
    r"[&;,](?:[A-Za-z_][\w.-]{0,30}=(?![=\s]|\Z)|[A-Z][a-z]{1,12} \w{1,12}=)"  # ;User Id=
    r"|,[a-z]\w{1,30}:|%26\w{1,30}%3[Dd]|&&"
)
_BARE = rf"(?:[^\s\"'`<>\\&;,%]{{1,{LONGEST}}}+|(?!{_NEXT_FIELD})[&;,%]){{1,128}}+"
# An app password in groups of four, as Google, Apple and WordPress show it.
GROUPS = r"[A-Za-z0-9]{4}([ -])(?:(?:[A-Za-z0-9]{4}\1){4}|(?:[A-Za-z0-9]{4}\1){2})[A-Za-z0-9]{4}\b"
_FULL_STOPS = "\u3002\uff0c"  # the CJK full stop and comma, which no space follows


def read_value(text: str, start: int, longest_bare: int = LONGEST) -> tuple[int, int, bool]:
    """Return the span of the value at a position, which may be empty, and whether it is quoted.

    A quote that never closes, as in text that was cut short, is skipped.
    """
    head = text[start : start + 10]
    unprefixed = head[1:] if head[:1] in _STRING_PREFIXES else head
    unescaped = unprefixed.lstrip("\\")
    if (quote := unescaped[:1]) in _QUOTES:
        start += len(head) - len(unescaped) + (3 if unescaped.startswith(quote * 3) else 1)
        end = _closing_quote(text, start, _QUOTES[quote], len(unprefixed) - len(unescaped))
        if end is not None:
            return start, end, True
    return start, start + len(_bare(text, start, start + longest_bare)), False


def _closing_quote(text: str, start: int, quote: str, backslashes: int) -> int | None:
    """Find the quote that is escaped as deeply as the opening one was, on the same line."""
    end = start - 1
    for _ in range(_MOST_INNER_QUOTES):
        end = text.find(quote, end + 1, start + LONGEST)
        if end < 0 or "\n" in (inside := text[start:end]):
            break
        if (len(inside) - len(inside.rstrip("\\"))) % (2 * backslashes + 2) == backslashes:
            return end - backslashes
    return None


def _bare(text: str, start: int, limit: int) -> str:
    match = compiled(_BARE).match(text, start, limit)
    value = match[0] if match else ""
    if value.isalnum() and value.isascii():
        return value
    for stop in _FULL_STOPS:
        value = value.partition(stop)[0]
    closers = "" if any(opener in value for opener in "([{") else ")]}"
    return value.rstrip(".,;:" + closers)
