"""Codex, in both of its ways to call tools."""

import json
import platform
import shlex
import tomllib

import tomlkit

from rig.agents.base import Agent, call, write
from rig.model import URL
from rig.programs import ARCH, Package

_VENDOR = f"vendor/{platform.machine()}-unknown-linux-musl"
PACKAGES = [
    Package(
        "@openai/codex",
        f"0.177.3-linux-{ARCH}",
        # OpenCode needs `rg` too, and would download its own.
        {"codex": f"{_VENDOR}/bin/codex", "rg": f"{_VENDOR}/codex-path/rg"},
    )
]


class Codex(Agent):
    """Codex with a model that calls its tools directly."""

    name = "codex"
    program = "codex"
    variables = (("SCRIPTED_API_KEY", "dummy"),)
    model_options = ("--model", "gpt-5.5")

    @property
    def settings(self):
        return self.machine.home / ".codex/config.toml"

    def configure(self):
        provider = {
            "name": "scripted",
            "base_url": f"{URL}/v1",
            "env_key": "SCRIPTED_API_KEY",
            "wire_api": "responses",
        }
        self._set(["model_provider"], "scripted")
        self._set(["model_providers", "scripted"], provider)
        self._set(["check_for_update_on_startup"], False)
        self._set(["features"], {"plugins": False, "apps": False})
        self._set(["analytics", "enabled"], False)
        # A real model takes longer over its first answer than an MCP server takes to start.
        self._set(["mcp_optional_startup_grace_ms"], 60_000)

    def trust(self):
        """Trust the folder, and then each hook, by the request that /hooks makes."""
        self._set(["projects", str(self.project), "trust_level"], "trusted")
        states = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert"}
        self._ask("config/batchWrite", edits=[edit])

    def hooks(self):
        """The hooks that Codex finds, each with its key, hash and trust status."""
        return self._ask("hooks/list", cwds=[str(self.project)])["data"][0]["hooks"]

    def _ask(self, method, **params):
        client = {"clientInfo": {"name": "tests", "version": "1"}}
        messages = [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": params},
        ]
        return json.loads(self.run("app-server", ask=messages).stdout)["result"]

    def add_plugin(self, marketplace):
        self._set(["features", "plugins"], True)
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "add", "hardwon@hardwon")
        self.trust()

    def _set(self, keys, value):
        exists = self.settings.exists()
        table = root = tomllib.loads(self.settings.read_text(encoding="utf-8")) if exists else {}
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table[keys[-1]] = value
        write(self.settings, tomlkit.dumps(root))

    def headless(self, prompt):
        return ["exec", "--sandbox", "danger-full-access", *self.model_options, prompt]

    def tool(self, name, tool_input, **more):
        return call(name, tool_input, **more)

    def shell(self, command):
        return self.tool("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def read(self, name):
        return self.shell(f"cat {shlex.quote(name)}")

    def edit(self, name, old, new):
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return self.tool("apply_patch", patch)

    def mcp(self, tool, **arguments):
        return self.tool(tool, arguments, namespace="mcp__hardwon")

    def skill(self, name):
        return f"${name}"


class CodexCodeMode(Codex):
    """Codex with its default model, which reaches tools only from JavaScript."""

    model_options = ()

    def tool(self, name, tool_input, namespace=None):
        function = f"{namespace}__{name}" if namespace else name
        script = f"text(await tools.{function}({json.dumps(tool_input)}));"
        return call("exec", f'// @exec: {{"yield_time_ms": 60000}}\n{script}')
