"""Finds secrets by their names, in configuration, code, commands, sentences and tables."""

from collections.abc import Iterator

from hardwon_redact._engine.names import KEY, OPAQUE, secret_kind
from hardwon_redact._engine.rules import Span
from hardwon_redact._engine.view import View

_REACH = 24  # how far from a name its neighbours are looked for
_SEPARATORS = ("|", "\u2502", "\t", ",")  # of a table's columns
_AROUND_TITLES = ' "`*'


def find(view: View, literals: set[str]) -> Iterator[Span]:
    names = list(_names(view, literals))
    if not names:
        return
    from hardwon_redact._detectors.name_value_pairs import secrets_after

    done = 0
    for start, end, kind in names:
        if start >= done:
            for first, done in secrets_after(view, start, end, kind):
                yield first, done, kind
    yield from _in_columns(view, names)


def _in_columns(view: View, names: list[Span]) -> Iterator[Span]:
    done = 0
    for start, end, _ in names:
        before = view.text[max(0, start - _REACH) : start].rstrip(_AROUND_TITLES)
        after = view.text[end : end + _REACH].lstrip(_AROUND_TITLES)
        is_title = after.startswith(_SEPARATORS) or (
            before.endswith(_SEPARATORS) and after.startswith(("\r", "\n", ")"))
        )
        if is_title and start >= done:
            from hardwon_redact._detectors.tables import read_table

            spans, done = read_table(view, start, end)
            yield from spans


def _names(view: View, literals: set[str]) -> Iterator[Span]:
    classes = view.names
    end = 0
    for hit in sorted(hit for literal in literals for hit in view.hits(literal)):
        if hit >= end:
            start, end = classes.rfind(b" ", 0, hit) + 1, classes.find(b" ", hit)
            if view.text[start : end + 1] == "KEY=":
                kind: str | None = OPAQUE
            elif view.lower[start:end] == "key":
                kind = _kind_of_key(view.before(start, _REACH).lower(), view.lower[end : end + 4])
            else:
                kind = secret_kind(view.text[start:end], view.text[start - 1 : start] in ("?", "&"))
            if kind:
                yield start, end, kind


def _kind_of_key(lead: str, following: str) -> str | None:
    """The word alone says nothing, but "API key", "my key", "stripe.key" and "?key" do."""
    *_, article, owner = ["", "", *lead.split()]
    if lead.endswith(("?", "&")) or owner in ("my", "our", "your", "this", "new"):
        return OPAQUE
    kind = secret_kind(f"{owner or 'a'} key")
    is_named = lead.endswith(".") or following.startswith((" is ", " = ", " i'm", " for"))
    return kind if kind == KEY or is_named or article in ("my", "our") else None
