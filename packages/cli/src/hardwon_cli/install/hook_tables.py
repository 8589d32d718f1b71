"""hardwon's entries in an agent's table of hooks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hardwon_cli.hook import GUARDS_ONLY, SERVER_TOOL
from hardwon_cli.install import jsonc
from hardwon_cli.install.parts import JsonPart, value_at
from hardwon_cli.install.program import ANY_SHELL, NAME, can_run, hook_command, hook_program

HOOK_SECONDS = 10  # a hook takes under a second, unless the machine is overloaded

_MATCH_ALL = (None, "", "*", ".*")
_OUR_KEYS = ("type", "command", "async", "server", "tool", "input")  # the rest is the user's


class Entry(NamedTuple):
    """A hook that hardwon needs."""

    event: str
    matcher: str = ""  # the tools that it is for; all, if empty
    waits: bool = True  # the agent waits for it
    guards_only: bool = False
    seconds: int = HOOK_SECONDS
    server: str = ""  # the MCP server that answers it in place of a command
    fields: tuple[str, ...] = ()  # of the payload, for that server


class Hook(NamedTuple):
    """One handler in a hook table."""

    event: str
    path: tuple[jsonc.Key, ...]
    group: dict[str, Any]  # what holds it and its matcher; in a flat table, the handler itself
    handler: dict[str, Any]
    program: str | None  # None if it is not ours

    @property
    def is_alone(self) -> bool:
        return self.group is self.handler or self.group.get("hooks") == [self.handler]


@dataclass(frozen=True, kw_only=True)
class HookTable(JsonPart):
    """Our handlers come after the user's and are updated in place, so none of theirs moves."""

    agent: str
    entries: tuple[Entry, ...]
    program: str = NAME
    form: str = ANY_SHELL
    flat: bool = False  # handlers stand directly under an event, not in groups

    def add(self, text: str) -> str:
        text = self._or_blank(text)
        for key, value in self.blank.items():
            if (found := value_at(text, key)) is None:
                text = jsonc.put(text, [key], value)
            elif found != value:
                raise ValueError(f"its {key} is {found}, and we know only {value}")
        events = [*(entry.event for entry in self.entries), *(h.event for h in self.ours(text))]
        for event in dict.fromkeys(events):
            text = self._with_event(text, event)
        return text

    def remove(self, text: str) -> str:
        rest = text
        while hooks := self.ours(rest):
            rest = _drop(rest, hooks[0])
        return text if rest == text else self._or_nothing(rest)

    def hooks(self, text: str) -> Iterator[Hook]:
        table = value_at(text, "hooks")
        for event, entries in table.items() if isinstance(table, dict) else ():
            for place, group in _objects(entries):
                for inner, handler in [((), group)] if self.flat else _grouped(group):
                    served = handler.get("tool") == SERVER_TOOL
                    program = NAME if served else hook_program(handler.get("command"), self.agent)
                    yield Hook(event, ("hooks", event, place, *inner), group, handler, program)

    def ours(self, text: str, event: str = "") -> list[Hook]:
        return [hook for hook in self.hooks(text) if hook.program and event in ("", hook.event)]

    def narrowed(self, text: str) -> list[str]:
        ours, whole = self.ours(text), {entry.event for entry in self.entries if not entry.matcher}
        whole -= {hook.event for hook in ours if hook.group.get("matcher") in _MATCH_ALL}
        return list(dict.fromkeys(hook.event for hook in ours if hook.event in whole))

    def _with_event(self, text: str, event: str) -> str:
        entries = [entry for entry in self.entries if entry.event == event]
        while shared := _misplaced(entries, self.ours(text, event)):
            text = _drop(text, shared[0])
        while len(hooks := self.ours(text, event)) > len(entries):
            text = _drop(text, hooks[-1])
        for entry, hook in zip(entries, hooks, strict=False):
            text = self._updated(text, entry, hook)
        for entry in entries[len(hooks) :]:
            handler = {**self._handler(entry, self.program), "timeout": entry.seconds}
            matcher = {"matcher": entry.matcher} if entry.matcher else {}
            group = {**matcher, **(handler if self.flat else {"hooks": [handler]})}
            text = jsonc.put(text, ["hooks", event, jsonc.END], group)
        return text

    def _updated(self, text: str, entry: Entry, hook: Hook) -> str:
        """The user's timeout stays, and so does another path to the program if that runs."""
        program = hook.program if hook.program and can_run(hook.program) else self.program
        own = {key: value for key, value in hook.handler.items() if key not in _OUR_KEYS}
        if (handler := {**self._handler(entry, program), **own}) != hook.handler:
            text = jsonc.put(text, hook.path, handler)
        if entry.matcher and hook.group.get("matcher") != entry.matcher:
            text = jsonc.put(text, [*hook.path[:3], "matcher"], entry.matcher)
        return text

    def _handler(self, entry: Entry, program: str) -> Mapping[str, object]:
        if entry.server:
            given = {"agent": self.agent} | {name: f"${{{name}}}" for name in entry.fields}
            return {"type": "mcp_tool", "server": entry.server, "tool": SERVER_TOOL, "input": given}
        mode = [GUARDS_ONLY] * entry.guards_only
        command = hook_command(program, self.agent, entry.event, *mode, form=self.form)
        kind = {} if self.flat else {"type": "command"}
        return {**kind, "command": command, **({} if entry.waits else {"async": True})}


def _misplaced(entries: list[Entry], hooks: list[Hook]) -> list[Hook]:
    """Those that need another matcher, but share theirs with a handler of the user's."""
    return [
        hook
        for entry, hook in zip(entries, hooks, strict=False)
        if entry.matcher not in ("", hook.group.get("matcher")) and not hook.is_alone
    ]


def _drop(text: str, hook: Hook) -> str:
    return jsonc.drop(text, hook.path[:3] if hook.is_alone else hook.path)


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    numbered = enumerate(items if isinstance(items, list) else ())
    return [(place, item) for place, item in numbered if isinstance(item, dict)]


def _grouped(group: dict[str, Any]) -> list[tuple[tuple[jsonc.Key, ...], dict[str, Any]]]:
    return [(("hooks", place), handler) for place, handler in _objects(group.get("hooks"))]
