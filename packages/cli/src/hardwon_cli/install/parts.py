"""The pieces of configuration that hardwon adds, each to one file."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from hardwon_cli.install import jsonc
from hardwon_cli.install.program import NAME, starts_server
from hardwon_reflect.changes import read_file
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.text import encoding_of

BOM = "\ufeff"


@dataclass(frozen=True)
class Part(ABC):
    """Our share of a file. An empty text stands for no file.

    `add` and `remove` change nothing when run twice, and raise `ValueError` with the cause for a
    text that they do not understand.
    """

    path: Path
    borrowed: bool = field(default=False, kw_only=True)  # it is first of all another agent's
    optional: ClassVar[bool] = False  # the hooks and the server work without it

    @abstractmethod
    def add(self, text: str) -> str: ...

    @abstractmethod
    def remove(self, text: str) -> str: ...

    def is_in(self, text: str) -> bool:
        return NAME in text and self.remove(text) != text

    def is_present(self) -> bool:
        """Whether the file holds our part, or is broken and seems to."""
        content = b""
        try:
            content = read_file(self.path) or b""
            return self.is_in(decode(content))
        except (ValueError, ReflectError):
            return mentions_us(content)

    def is_adapted(self, text: str) -> bool:
        """Whether the part is there in a form that no install writes."""
        return False

    def flaw(self, content: bytes) -> str:
        """What makes the agent ignore this whole file, such as a byte order mark, if anything."""
        return ""

    def narrowed(self, text: str) -> list[str]:
        """The events for which a matcher hides some calls from our hooks."""
        return []

    def server_names(self, text: str) -> list[str]:
        """The names under which the file starts our MCP server."""
        return []


def decode(content: bytes | None) -> str:
    """A file's text, without its byte order mark."""
    content = content or b""
    if encoding_of(content) == "utf-8" and b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode().removeprefix(BOM)
    raise ValueError("it is not saved as UTF-8, which the agent needs too")


def has_bom(content: bytes | None) -> bool:
    return (content or b"").startswith(BOM.encode())


def mentions_us(content: bytes) -> bool:
    """Whether a file can hold a part of ours, even if we cannot make sense of it."""
    return NAME in content.decode(encoding_of(content), "replace")


def name_taken() -> ValueError:
    return ValueError(f'it has an MCP server named "{NAME}" that does not run `{NAME} mcp`')


@dataclass(frozen=True, kw_only=True)
class JsonPart(Part):
    blank: Mapping[str, object] = field(default_factory=dict)  # what a new file starts with
    reads_comments: bool = False
    reads_bom: bool = True

    def flaw(self, content: bytes) -> str:
        if has_bom(content) and not self.reads_bom:
            return "byte order mark"
        try:
            if not self.reads_comments and decode(content).strip():
                json.loads(content)
        except ValueError:
            return "comments or trailing commas"
        return ""

    def _or_blank(self, text: str) -> str:
        return text if text.strip() else json.dumps(self.blank, indent=2) + "\n"

    def _or_nothing(self, text: str) -> str:
        """No file, if it holds no more than a new one would: not even a comment."""
        return "" if "".join(text.split()) == "".join(self._or_blank("").split()) else text


@dataclass(frozen=True, kw_only=True)
class Server(JsonPart):
    """The MCP server's entry. One that is there already, by any name, stays as the user has it."""

    entry: Mapping[str, object]
    table: str = "mcpServers"

    def add(self, text: str) -> str:
        text = self._or_blank(text)
        found = value_at(text, self.table, NAME)
        if found and not is_our_server(found):
            raise name_taken()
        return text if self.server_names(text) else jsonc.put(text, [self.table, NAME], self.entry)

    def remove(self, text: str) -> str:
        if not is_our_server(value_at(text, self.table, NAME)):
            return text
        return self._or_nothing(jsonc.drop(text, [self.table, NAME]))

    def is_adapted(self, text: str) -> bool:
        return bool(value_at(text, self.table, NAME) != self.entry)

    def server_names(self, text: str) -> list[str]:
        return our_servers(value_at(text, self.table))


def our_servers(table: object) -> list[str]:
    entries = table.items() if isinstance(table, dict) else ()
    return [name for name, entry in entries if is_our_server(entry)]


def is_our_server(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    fields = (entry.get("command"), entry.get("args"))
    return starts_server([w for f in fields for w in (f if isinstance(f, list) else [f])])


def value_at(text: str, *keys: str) -> Any:
    """The value under `keys`, or None."""
    value = jsonc.load(text) if text.strip() else {}
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
