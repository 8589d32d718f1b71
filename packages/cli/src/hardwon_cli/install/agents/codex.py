"""Codex.

It skips a hook until the user has trusted it, and ties that trust to the hook's text and place.
We read that trust, to say what is missing, and never write it.

Its reads and searches are shell commands, which no matcher can tell from others. So the hooks of a
tool call go to our MCP server, which is running anyway, and start no process.
"""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from hardwon_cli.install.hook_tables import HOOK_SECONDS, Entry, Hook, HookTable
from hardwon_cli.install.installer import (
    Installer,
    Obstacle,
    Site,
    is_our_plugin,
    read_settings,
    table,
)
from hardwon_cli.install.jsonc import line_end
from hardwon_cli.install.parts import Part, decode, is_our_server, name_taken, our_servers
from hardwon_cli.install.program import NAME
from hardwon_cli.install.skills import SkillFile
from hardwon_cli.install.versions import version_below
from hardwon_reflect.changes import Plan, read_file
from hardwon_reflect.errors import ReflectError
from hardwon_transcripts.agents.codex.hooks import EVENTS
from hardwon_transcripts.agents.codex.record import AGENT

# Codex hands a server only the variables that are named.
VARIABLES = ["HARDWON_HOME", "HARDWON_DISABLE"]
SERVER = {"command": NAME, "args": ["mcp"], "env_vars": VARIABLES}
DEFAULT_HOOK_SECONDS = 600
TIME_LIMITS = {"SessionEnd": 3}  # Codex warns of a longer one at every start
REVIEW = "Start `codex` here, type /hooks, and trust the hardwon hooks."

# An older Codex loses the calls that are made while the server starts. Some ignore the whole file.
SERVED_SINCE = "0.170.0"
# The server gets only the fields that are named, and the hook fails if one of those is missing.
_CALL = (
    "hook_event_name", "session_id", "transcript_path", "cwd", "tool_name", "tool_input",
    "tool_use_id",
)  # fmt: skip
_SERVED_FIELDS = {"PreToolUse": _CALL, "PostToolUse": (*_CALL, "tool_response")}

_SERVER_LINES = re.compile(
    rf"""(?: ^\r?\n )?                          # the blank line above
        ^\[mcp_servers\.{NAME}[].] .* \n?       # our table, or one below it
        (?: (?: [ \t\r]*+ (?:\#.*+)? \n )*+     # blank lines and comments, but only if
            [ \t]*+ [^\s\#\[] .* \n? )*+        # another of its lines follows
    """,
    re.MULTILINE | re.VERBOSE,
)


class CodexInstaller(Installer):
    agent = AGENT
    next_step = (
        "Start `codex` here and trust the folder. Then type /hooks and trust the hardwon hooks:"
        " until you do, Codex skips them without a word."
    )

    def parts(self, site: Site) -> list[Part]:
        folder = site.tree / ".codex"
        return [
            self._hook_table(site),
            # The hooks serve the main working tree too, and need the server there.
            *(_TomlServer(tree / ".codex/config.toml") for tree in dict.fromkeys(site.trees)),
            SkillFile.under(folder),
            SkillFile.under(folder, "agents/openai.yaml"),  # keeps the model from starting it
        ]

    def has_plugin(self, site: Site) -> bool:
        plugins = table(_user_settings(), "plugins")
        return any(is_our_plugin(key) and table(plugins, key).get("enabled") for key in plugins)

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        settings = _user_settings()
        if table(settings, "features").get("hooks") is False:
            yield Obstacle("All hooks are switched off.", "codex features enable hooks")
        if self.has_plugin(site) and (version := version_below(AGENT, SERVED_SINCE)):
            cause = f"The plugin's hooks need version {SERVED_SINCE}, and you have {version}."
            yield Obstacle(cause, "Update Codex, or replace the plugin: hardwon install codex")
        states = table(settings, "hooks", "state")
        plugin_states = [table(states, key) for key in states if is_our_plugin(key)]
        if self.has_plugin(site) and sum(map(_is_trusted, plugin_states)) < len(EVENTS):
            yield Obstacle("It skips the plugin's hooks, as you have not trusted them.", REVIEW)

        hook_table = self._hook_table(site)
        hooks = []
        with suppress(ValueError, ReflectError):  # a broken file has no hooks to trust
            hooks = hook_table.ours(decode(read_file(hook_table.path)))
        if hooks and not _trusts_folder(settings, site):
            fix = "Start `codex` here, and answer that you trust it."
            yield Obstacle("It does not trust this folder, so it reads none of its files.", fix)
        if skipped := [hook.event for hook in hooks if not _trusts(states, hook_table.path, hook)]:
            events = "all" if len(skipped) == len(hooks) else ", ".join(skipped)
            cause = f"It skips hardwon's hooks ({events}): not trusted, or edited or moved since."
            yield Obstacle(cause, REVIEW)

    def after_uninstall(self, site: Site, plan: Plan) -> Iterator[str]:
        hook_table = self._hook_table(site)

        def places(content: bytes | None) -> list[object]:
            return [hook.path for hook in hook_table.hooks(decode(content)) if not hook.program]

        changes = [change for change in plan.changes if change.path == _resolved(hook_table.path)]
        if any(places(change.before) != places(change.after) for change in changes):
            yield "Type /hooks in `codex` and trust your own hooks again: some move up a place."

    def _hook_table(self, site: Site) -> HookTable:
        # In a linked worktree too, Codex takes the hooks from the main working tree.
        path = site.main_tree / ".codex/hooks.json"
        entries = {e: Entry(e, seconds=TIME_LIMITS.get(e, HOOK_SECONDS)) for e in EVENTS}
        if server := _server_for_hooks(site):
            entries |= {e: Entry(e, server=server, fields=f) for e, f in _SERVED_FIELDS.items()}
        return HookTable(path, agent=AGENT.name, entries=(*entries.values(),), reads_bom=False)


@dataclass(frozen=True)
class _TomlServer(Part):
    """The MCP server's table, at the end of the file."""

    def add(self, text: str) -> str:
        found = _server(text)
        if found and not is_our_server(found):
            raise name_taken()
        if self.server_names(text):
            return text
        added = text + self._block(text)
        try:
            tomllib.loads(added)
        except tomllib.TOMLDecodeError:
            raise ValueError("mcp_servers is not written as [mcp_servers.NAME] tables") from None
        return added

    def remove(self, text: str) -> str:
        if not is_our_server(_server(text)):
            return text
        expected = tomllib.loads(text)
        del expected["mcp_servers"][NAME]
        # Cutting our own lines keeps the comments after them, which tomlkit takes for the table's.
        cut = _SERVER_LINES.sub("", text)
        with suppress(tomllib.TOMLDecodeError):
            if {"mcp_servers": {}, **tomllib.loads(cut)} == expected:
                return cut
        document = tomlkit.parse(text)
        del document["mcp_servers"][NAME]
        return tomlkit.dumps(document)

    def is_adapted(self, text: str) -> bool:
        return _server(text) != SERVER

    def server_names(self, text: str) -> list[str]:
        return our_servers(table(_parse(text), "mcp_servers"))

    @staticmethod
    def _block(text: str) -> str:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return (gap + tomlkit.dumps({"mcp_servers": {NAME: SERVER}})).replace("\n", line_end(text))


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _server(text: str) -> dict[str, Any]:
    return table(_parse(text), "mcp_servers", NAME)


def _server_for_hooks(site: Site) -> str:
    """The name of our server, or "" if hooks cannot count on it and have to be commands."""
    if version_below(AGENT, SERVED_SINCE):
        return ""
    names = set()
    for tree in site.trees:
        servers = table(read_settings(tree / ".codex/config.toml", _parse), "mcp_servers")
        name = next(iter(our_servers(servers)), NAME)
        entry = table(_user_settings(), "mcp_servers", name) | (table(servers, name) or SERVER)
        is_limited = entry.get("enabled") is False or "enabled_tools" in entry
        obeys_variables = all(variable in str(entry.get("env_vars")) for variable in VARIABLES)
        names.add(name if obeys_variables and not is_limited else "")
    return names.pop() if len(names) == 1 else ""


def _user_settings() -> dict[str, Any]:
    return read_settings(AGENT.home() / "config.toml", _parse)


def _trusts_folder(settings: dict[str, Any], site: Site) -> bool:
    projects = table(settings, "projects")
    trusted = (key for key in projects if table(projects, key).get("trust_level") == "trusted")
    return any(_resolved(folder) in site.trees for folder in trusted)


def _trusts(states: dict[str, Any], file: Path, hook: Hook) -> bool:
    event = re.sub(r"(?<=.)([A-Z])", r"_\1", hook.event).lower()
    _, _, group, _, place = hook.path
    suffix = f":{event}:{group}:{place}"
    return any(
        _is_trusted(table(states, key)) and states[key]["trusted_hash"] == _hash(event, hook)
        for key in states
        if key.endswith(suffix) and _resolved(key.removesuffix(suffix)) == _resolved(file)
    )


def _is_trusted(state: dict[str, Any]) -> bool:
    return "trusted_hash" in state and state.get("enabled") is not False


def _hash(event: str, hook: Hook) -> str:
    """What Codex saves when the user trusts this hook. A live test holds the two equal."""
    waits = {"async": False} if "command" in hook.handler else {}
    handler = {"timeout": DEFAULT_HOOK_SECONDS, **waits, **hook.handler}
    if (limit := TIME_LIMITS.get(hook.event)) and isinstance(handler["timeout"], int):
        handler["timeout"] = min(handler["timeout"], limit)
    identity = {**hook.group, "event_name": event, "hooks": [handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(str(path).removeprefix("\\\\?\\")))  # Windows' long-path prefix


INSTALLER = CodexInstaller()
