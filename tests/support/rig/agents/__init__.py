"""How each agent is pointed at the scripted model and started, and how it spells its tools.

An agent is one module here, with a subclass of `Agent` and the `PACKAGES` that hold its program.
"""

from rig.agents.base import Agent, call, write
from rig.agents.claude_code import ClaudeCode
from rig.agents.codex import Codex, CodexCodeMode
from rig.agents.copilot import Copilot
from rig.agents.opencode import OpenCode, OpenCode2

__all__ = [
    "Agent", "ClaudeCode", "Codex", "CodexCodeMode", "Copilot", "OpenCode", "OpenCode2", "call",
    "write",
]  # fmt: skip
