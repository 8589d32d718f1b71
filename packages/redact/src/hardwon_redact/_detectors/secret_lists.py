"""Finds the members of a list or a mapping named `passwords` or `secrets`, in JSON and YAML."""

from collections.abc import Iterator

from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_REACH = 1000
_OPENING = (
    r"[\\\"']{0,4} ?[:=] ?(?:[\[{](?P<inline>[^\[\]{}]*+)"
    r"|\r?(?P<block>(?:\n(?P<indent> {1,16})[\w-].*)(?:\n(?P=indent)[\w-].*)*))"
)
_MEMBER = (
    r"(?:(?P<key>[\w.-]{1,80})[\\\"']{0,4}: ?|[\[,]\s{0,40}|- )"
    r"[\\\"']{0,4}(?P<value>[^\s\\\"',]++)(?![\\\"']{0,4}:)(?<!:)"
)


def find(view: View, literals: set[str]) -> Iterator[Span]:
    text = view.text
    for name in sorted(literals):
        done = 0
        for hit in view.hits(name):
            end = hit + len(name)
            if hit >= done and (opening := compiled(_OPENING).match(text, end, end + _REACH)):
                done = opening.end()
                yield from _members(text, end, done, lists_names=name == "secrets")


def _members(text: str, start: int, end: int, *, lists_names: bool) -> Iterator[Span]:
    """With `lists_names`, skip a list's items: a Compose file lists secrets by their names."""
    from hardwon_redact._engine.names import PASSWORD, is_attribute
    from hardwon_redact._engine.values import PROSE, is_secret

    for member in compiled(_MEMBER).finditer(text, start, end):
        is_candidate = not is_attribute(member["key"]) if member["key"] else not lists_names
        if is_candidate and is_secret(member["value"], PASSWORD, PROSE):
            yield *member.span("value"), PASSWORD
