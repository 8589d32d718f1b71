"""Copilot CLI."""

from rig.agents.base import Agent, call, write
from rig.model import URL
from rig.programs import ARCH, Package

PACKAGES = [Package(f"@github/copilot-linux-{ARCH}", "1.0.102", {"copilot": "copilot"})]


class Copilot(Agent):
    name = "copilot"
    program = "copilot"
    variables = (
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_TYPE", "anthropic"),
        ("COPILOT_PROVIDER_BASE_URL", URL),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ("COPILOT_MODEL", "claude-sonnet-4.5"),
    )

    def trust(self):
        write(self.machine.home / ".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def headless(self, prompt):
        return ["-p", prompt, "--allow-all-tools", "--disable-builtin-mcps"]

    def shell(self, command):
        return call("bash", {"command": command, "description": "Run it"})

    def read(self, name):
        return call("view", {"path": str(self.project / name)})

    def edit(self, name, old, new):
        return call("edit", {"path": str(self.project / name), "old_str": old, "new_str": new})

    def mcp(self, tool, **arguments):
        return call(f"hardwon-{tool}", arguments)

    def skill(self, name):
        return f"/{name}"
