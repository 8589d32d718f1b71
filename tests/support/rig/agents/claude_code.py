"""Claude Code."""

from rig.agents.base import Agent, call, write
from rig.model import URL
from rig.programs import ARCH, Package

PACKAGES = [Package(f"@anthropic-ai/claude-code-linux-{ARCH}", "2.1.358", {"claude": "claude"})]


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
