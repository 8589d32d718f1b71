"""Edits JSON, with or without comments and trailing commas, and leaves every other byte alone.

What is added follows the document's own indentation and line ends. Text that is not JSON raises
`ValueError`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Key = str | int
END = -1  # as an index in `put`: after a list's last item

_TOKEN = re.compile(
    r"""(?P<gap> [ \t\r\n]+ | //[^\r\n]* | /\*.*?\*/ )
      | "(?: [^"\\\x00-\x1f] | \\["\\/bfnrt] | \\u[0-9a-fA-F]{4} )*+"
      | -?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?
      | true | false | null | [{}\[\]:,]""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100  # far beyond any settings file, and well within Python's stack


@dataclass
class _Node:
    """A value, and where it stands in the text."""

    start: int
    end: int
    lead: int  # where its key starts; `start` if it has none
    value: Any = None
    comma: int | None = None  # where the comma after it stands
    items: list[tuple[Key, "_Node"]] = field(default_factory=list)

    def child(self, key: Key) -> "_Node | None":
        """The last of that name, as in JavaScript."""
        return next((node for name, node in reversed(self.items) if name == key), None)


class _JsonParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = self._scan()
        self._at, self._token = next(self._tokens)

    def document(self) -> _Node:
        root = self._value(0)
        if self._token:
            raise self._error(self._at)
        return root

    def _scan(self) -> Iterator[tuple[int, str]]:
        at = 0
        while at < len(self._text):
            match = _TOKEN.match(self._text, at)
            if not match:
                raise self._error(at)
            if not match["gap"]:
                yield at, match[0]
            at = match.end()
        yield at, ""

    def _take(self, first_characters: str) -> tuple[int, str]:
        taken = self._at, self._token
        if not self._token or self._token[0] not in first_characters:
            raise self._error(self._at)
        self._at, self._token = next(self._tokens)
        return taken

    def _value(self, depth: int) -> _Node:
        if depth > _MAX_DEPTH:
            raise ValueError("it is nested too deeply")
        start, token = self._take('{["-0123456789tfn')
        if token not in _CLOSERS:
            return _Node(start, start + len(token), start, json.loads(token))
        items: list[tuple[Key, _Node]] = []
        while self._token != _CLOSERS[token]:
            lead = self._at
            key = self._key() if token == "{" else len(items)
            item = self._value(depth + 1)
            item.lead = lead
            items.append((key, item))
            if self._token != _CLOSERS[token]:
                item.comma, _ = self._take(",")
        close, _ = self._take(_CLOSERS[token])
        values = {key: item.value for key, item in items}
        value = values if token == "{" else list(values.values())
        return _Node(start, close + 1, start, value, items=items)

    def _key(self) -> str:
        _, quoted = self._take('"')
        self._take(":")
        return str(json.loads(quoted))

    def _error(self, at: int) -> ValueError:
        line = self._text.count("\n", 0, at) + 1
        return ValueError(f"line {line} is not valid JSON")


def load(text: str) -> Any:
    return _JsonParser(text).document().value


def put(text: str, path: Sequence[Key], value: object) -> str:
    """Set the value at `path`. What is missing on the way is added after its last sibling."""
    root = node = _JsonParser(text).document()
    unit = _indent_unit(text, root)
    for depth, key in enumerate(path):
        if not isinstance(node.value, dict if isinstance(key, str) else list):
            name = ".".join(map(str, path[:depth])) or "its top level"
            raise ValueError(f"{name} is not {'an object' if isinstance(key, str) else 'a list'}")
        child = node.child(key)
        if child is None:
            return _append(text, node, key, _nest(path[depth + 1 :], value), unit)
        node = child
    rendered = _render(value, unit, line_end(text) + _indent(text, node.lead))
    return text[: node.start] + rendered + text[node.end :]


def drop(text: str, path: Sequence[Key]) -> str:
    """Remove the value at `path`, and each container that this leaves with nothing in it."""
    parent = _find(text, path[:-1])
    item = parent.child(path[-1])
    if item is None:
        raise KeyError(path[-1])
    text = _cut(text, parent, item)
    parent = _find(text, path[:-1])
    if text[parent.start + 1 : parent.end - 1].strip():
        return text
    if len(path) > 1:
        return drop(text, path[:-1])
    return text[: parent.start + 1] + text[parent.end - 1 :]


def line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _find(text: str, path: Sequence[Key]) -> _Node:
    node = _JsonParser(text).document()
    for key in path:
        child = node.child(key)
        if child is None:
            raise KeyError(key)
        node = child
    return node


def _nest(path: Sequence[Key], value: object) -> object:
    for key in reversed(path):
        value = {key: value} if isinstance(key, str) else [value]
    return value


def _append(text: str, parent: _Node, key: Key, value: object, unit: str | None) -> str:
    label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    inside = text[parent.start + 1 : parent.end - 1]
    last = parent.items[-1][1] if parent.items else None
    if "\n" not in inside and (last or unit is None):
        at = last.end if last else parent.start + 1
        return text[:at] + (", " if last else "") + label + _render(value, None, "") + text[at:]

    outer = _indent(text, parent.lead)
    own_line = last and _starts_line(text, last.lead)
    margin = line_end(text) + (
        _indent(text, last.lead) if last and own_line else outer + (unit or "")
    )
    added = margin + label + _render(value, unit, margin)
    # After any comment on the last item, so that the comment stays with it.
    at = parent.start + 1 + len(inside.rstrip())
    if last is None:
        return text[:at] + added + ("" if "\n" in inside else line_end(text) + outer) + text[at:]
    if last.comma is not None:
        return text[:at] + added + "," + text[at:]
    return text[: last.end] + "," + text[last.end : at] + added + text[at:]


def _cut(text: str, parent: _Node, item: _Node) -> str:
    """Take out an item, one comma, and the blank space that set it apart. Comments stay."""
    end, comma = item.end, item.comma
    if comma is not None:
        text = text[:comma] + text[comma + 1 :]
    start = len(text[: item.lead].rstrip(" \t"))
    rest_of_line = text[end:].partition("\n")[0].strip()
    if _starts_line(text, item.lead) and not rest_of_line:
        start = len(text[:start].removesuffix("\n").removesuffix("\r"))
    elif _starts_line(text, item.lead) or item is parent.items[0][1]:
        start, end = item.lead, len(text) - len(text[end:].lstrip(" \t"))
    text = text[:start] + text[end:]
    if comma is None and len(parent.items) > 1 and (before := parent.items[-2][1].comma):
        text = text[:before] + text[before + 1 :]
    return text


def _render(value: object, unit: str | None, margin: str) -> str:
    return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", margin)


def _indent_unit(text: str, root: _Node) -> str | None:
    """One step of the document's indentation. None if it is written on one line."""
    if not root.items:
        return "  "
    if "\n" not in text[root.start : root.end]:
        return None
    first = root.items[0][1].lead
    return _indent(text, first) if _starts_line(text, first) else "  "


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _starts_line(text: str, at: int) -> bool:
    return text[:at].rstrip(" \t").endswith("\n")
