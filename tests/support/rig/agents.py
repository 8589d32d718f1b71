"""How each agent is pointed at the scripted model and started, and how it spells its tools."""

import json
import shlex
import tomllib

import tomlkit

from rig import network
from rig.model import URL


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    path.write_text(text, encoding="utf-8")


def call(name, tool_input, **more):
    return {"name": name, "input": tool_input, **more}


class Agent:
    """One agent program on a `Machine`. Subclasses give its settings, arguments and tools."""

    name = ""  # as hardwon knows it
    program = ""
    variables = ()

    def __init__(self, machine):
        self.machine = machine
        self.project = machine.project
        self.configure()

    def configure(self):
        """Write the user-level settings that lead to the scripted model."""

    def trust(self):
        """Do what a user is asked to do after an install."""

    def install(self):
        self.machine.hardwon("install", self.name)
        self.trust()

    def run(self, *arguments, cwd=None, **options):
        done = network.run(
            [self.machine.bin / self.program, *arguments],
            cwd=cwd or self.project,
            env={**self.machine.env, **dict(self.variables)},
            **options,
        )
        assert done.status == 0, done.stdout + done.stderr
        return done

    def play(self, prompt, *calls, cwd=None):
        """Run a new session in which the model makes `calls`, and return what the model was sent.

        That is one text for each request, each holding the whole conversation so far: the first
        comes before any call, and the last after all of them.
        """
        done = self.run(*self.headless(prompt), steps=[*calls, "Done."], cwd=cwd)
        assert not done.unplayed, done.stdout + done.stderr
        return ["\n".join(_texts(r.get("messages") or r["input"])) for r in done.requests]


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            if key != "tools":
                yield from _texts(item)
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


class ClaudeCode(Agent):
    name = "claude-code"
    program = "claude"
    variables = (
        ("ANTHROPIC_BASE_URL", URL),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("DISABLE_TELEMETRY", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
    )
    server = "hardwon"

    def trust(self):
        folders = {str(self.project): {"hasTrustDialogAccepted": True}}
        write(self.machine.home / ".claude.json", {"projects": folders})

    def add_plugin(self, marketplace):
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "install", "hardwon@hardwon")
        self.server = "plugin_hardwon_hardwon"

    def headless(self, prompt):
        allowed = f"Bash,Read,Edit,mcp__{self.server}"
        return ["-p", prompt, "--permission-mode", "manual", "--allowedTools", allowed]

    def shell(self, command):
        return call("Bash", {"command": command})

    def read(self, name):
        return call("Read", {"file_path": str(self.project / name)})

    def edit(self, name, old, new):
        path = str(self.project / name)
        return call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def mcp(self, tool, **arguments):
        return call(f"mcp__{self.server}__{tool}", arguments)

    def skill(self, name):
        return f"/{name}"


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


class OpenCode(Agent):
    name = "opencode"
    program = "opencode"
    variables = (
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ("npm_config_offline", "true"),
    )

    def configure(self):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"model": {"limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {
            "model": "scripted/model",
            "share": "disabled",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
        }
        write(self.machine.home / ".config/opencode/opencode.json", settings)

    def headless(self, prompt):
        return ["run", *prompt.split()]

    def shell(self, command):
        return call("bash", {"command": command, "description": "Run it"})

    def read(self, name):
        return call("read", {"filePath": str(self.project / name)})

    def edit(self, name, old, new):
        path = str(self.project / name)
        return call("edit", {"filePath": path, "oldString": old, "newString": new})

    def mcp(self, tool, **arguments):
        return call(f"hardwon_{tool}", arguments)

    def skill(self, name):
        return f"--command {name}"
