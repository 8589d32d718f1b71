"""The pieces of configuration that hardwon adds, each to one file."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from hardwon_cli.install import jsonc
from hardwon_cli.install.program import NAME, can_run, hook_command, hook_program, starts_server
from hardwon_reflect.text import encoding_of

BOM = "\ufeff"
HOOK_SECONDS = 10  # a hook takes under a second, unless the machine is overloaded

_MATCH_ALL = (None, "", "*", ".*")


@dataclass(frozen=True)
class Part(ABC):
    """Our share of a file. An empty text stands for no file.

    `add` and `remove` change nothing when run twice, and raise `ValueError` with the cause for a
    text that they do not understand.
    """

    path: Path
    optional: ClassVar[bool] = False  # the hooks and the server work without it

    @abstractmethod
    def add(self, text: str) -> str: ...

    @abstractmethod
    def remove(self, text: str) -> str: ...

    def is_in(self, text: str) -> bool:
        return NAME in text and self.remove(text) != text

    def is_adapted(self, text: str) -> bool:
        """Whether the part is there in a form that no install writes."""
        return False

    def flaw(self, content: bytes) -> str:
        """What makes the agent ignore this whole file, such as a byte order mark, if anything."""
        return ""

    def narrowed(self, text: str) -> list[str]:
        """The events for which a matcher hides some calls from our hooks."""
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


class Hook(NamedTuple):
    """One handler in a hook table."""

    event: str
    path: tuple[jsonc.Key, ...]
    group: dict[str, Any]  # what holds it and its matcher; in a flat table, the handler itself
    handler: dict[str, Any]
    program: str | None  # None if it is not ours


@dataclass(frozen=True, kw_only=True)
class HookTable(JsonPart):
    """One handler for each event, after the user's own so that none of theirs moves."""

    agent: str
    events: tuple[str, ...]
    program: str = NAME
    time_limits: Mapping[str, int] = field(default_factory=dict)  # where the agent allows less
    flat: bool = False  # handlers stand directly under an event, not in groups

    def add(self, text: str) -> str:
        text = self._or_blank(text)
        for key, value in self.blank.items():
            if (found := _at(text, key)) is None:
                text = jsonc.put(text, [key], value)
            elif found != value:
                raise ValueError(f"its {key} is {found}, and we know only {value}")
        return self._with_hooks(text)

    def remove(self, text: str) -> str:
        rest = self._without(text, keep=())
        return text if rest == text else self._or_nothing(rest)

    def hooks(self, text: str) -> Iterator[Hook]:
        table = _at(text, "hooks")
        for event, entries in table.items() if isinstance(table, dict) else ():
            for place, group in _objects(entries):
                handlers = [((), group)] if self.flat else _grouped(group)
                for inner, handler in handlers:
                    program = hook_program(handler.get("command"), self.agent)
                    yield Hook(event, ("hooks", event, place, *inner), group, handler, program)

    def ours(self, text: str) -> list[Hook]:
        return [hook for hook in self.hooks(text) if hook.program]

    def narrowed(self, text: str) -> list[str]:
        ours = self.ours(text)
        whole = {hook.event for hook in ours if hook.group.get("matcher") in _MATCH_ALL}
        return list(dict.fromkeys(hook.event for hook in ours if hook.event not in whole))

    def _with_hooks(self, text: str) -> str:
        text = self._without(text, keep=self.events)
        for event in self.events:
            command = hook_command(self.program, self.agent, event)
            found = next((hook for hook in self.ours(text) if hook.event == event), None)
            if found is None:
                text = jsonc.put(text, ["hooks", event, jsonc.END], self._entry(event, command))
            elif found.program != self.program and not can_run(found.program or ""):
                text = jsonc.put(text, [*found.path, "command"], command)
        return text

    def _entry(self, event: str, command: str) -> dict[str, object]:
        handler = {"command": command, "timeout": self.time_limits.get(event, HOOK_SECONDS)}
        return handler if self.flat else {"hooks": [{"type": "command", **handler}]}

    def _without(self, text: str, keep: tuple[str, ...]) -> str:
        while hook := next((hook for hook in self.ours(text) if hook.event not in keep), None):
            alone = hook.group.get("hooks") == [hook.handler]
            text = jsonc.drop(text, hook.path[:3] if alone else hook.path)
        return text


@dataclass(frozen=True, kw_only=True)
class Server(JsonPart):
    """The MCP server's entry. One that is there already stays as the user has it."""

    entry: Mapping[str, object]
    table: str = "mcpServers"

    def add(self, text: str) -> str:
        text = self._or_blank(text)
        found = _at(text, self.table, NAME)
        if found and not is_our_server(found):
            raise name_taken()
        return text if found else jsonc.put(text, [self.table, NAME], self.entry)

    def remove(self, text: str) -> str:
        if not is_our_server(_at(text, self.table, NAME)):
            return text
        return self._or_nothing(jsonc.drop(text, [self.table, NAME]))

    def is_adapted(self, text: str) -> bool:
        return bool(_at(text, self.table, NAME) != self.entry)


def is_our_server(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    fields = (entry.get("command"), entry.get("args"))
    return starts_server([w for f in fields for w in (f if isinstance(f, list) else [f])])


def _at(text: str, *keys: str) -> Any:
    """The value under `keys`, or None."""
    value = jsonc.load(text) if text.strip() else {}
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    numbered = enumerate(items if isinstance(items, list) else ())
    return [(place, item) for place, item in numbered if isinstance(item, dict)]


def _grouped(group: dict[str, Any]) -> list[tuple[tuple[jsonc.Key, ...], dict[str, Any]]]:
    return [(("hooks", place), handler) for place, handler in _objects(group.get("hooks"))]
