"""OpenCode, in both of its major versions."""

import json

from rig.agents.base import Agent, call, write
from rig.model import URL
from rig.programs import ARCH, Package

PACKAGES = [
    Package(f"opencode-linux-{ARCH}", "1.19.5", {"opencode": "bin/opencode"}),
    Package(f"@opencode/cli-linux-{ARCH}", "2.2.5", {"opencode2": "bin/opencode"}),
]

# OpenCode 2 starts MCP servers in the background, and a real model would be slower than they are.
# And `run` has no way to start a command, so this does what the terminal does with a `/name`.
USER_PLUGIN = """
export default {
  id: "rig",
  server: async () => ({}),
  async setup(ctx) {
    await ctx.session?.hook("prompt", async ({ sessionID, prompt: { text } }) => {
      const starting = async () => {
        const { data } = await ctx.mcp.list();
        const tools = JSON.stringify(await ctx.tool.list());
        return data.some(({ name, status }) => status.status !== "failed" && !tools.includes(name));
      };
      while (process.env.RIG_AWAITS_MCP && (await starting())) await Bun.sleep(100);
      const command = { sessionID, name: text.slice(1), text: "" };
      if (text.startsWith("/")) await ctx.session.command(command);
    });
  },
};
"""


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

    def subagent(self, prompt):
        return call("task", {"description": "Look", "prompt": prompt, "subagent_type": "general"})


class OpenCode2(OpenCode):
    program = "opencode2"

    def configure(self):
        super().configure()
        write(self.machine.home / ".config/opencode/plugins/rig.js", USER_PLUGIN)

    def headless(self, prompt):
        return ["run", "--standalone", *prompt.split()]

    def shell(self, command):
        return call("shell", {"command": command})

    def read(self, name):
        return call("read", {"path": str(self.project / name)})

    def edit(self, name, old, new):
        return call("edit", {"path": str(self.project / name), "oldString": old, "newString": new})

    def mcp(self, tool, **arguments):
        self.variables = (*OpenCode.variables, ("RIG_AWAITS_MCP", "1"))
        code = f"return await tools.hardwon.{tool}({json.dumps(arguments)})"
        return call("execute", {"code": code})

    def skill(self, name):
        return f"/{name}"

    def subagent(self, prompt):
        return call("subagent", {"description": "Look", "prompt": prompt, "agent": "general"})
