"""OpenCode. It runs no hook commands itself, so a small plugin does that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from hardwon_cli.install.installer import Installer, Obstacle, Site
from hardwon_cli.install.jsonc import line_end
from hardwon_cli.install.parts import Part, Server, mentions_us
from hardwon_cli.install.program import NAME
from hardwon_cli.install.skills import SKILL, SkillFile
from hardwon_reflect.changes import read_file
from hardwon_reflect.errors import ReflectError
from hardwon_transcripts.agents.opencode.record import AGENT

MARK = "// Written by `hardwon install opencode`"  # how every version of the plugin starts
PLUGIN = ".opencode/plugins/hardwon.js"


class OpenCodeInstaller(Installer):
    agent = AGENT
    next_step = "Start OpenCode here, or restart it if it is running."

    def parts(self, site: Site) -> list[Part]:
        return [
            _PluginFile(site.tree / PLUGIN),
            Server(
                _settings_file(site.tree),
                table="mcp",
                entry={"type": "local", "command": [NAME, "mcp"]},
                # OpenCode writes this key into a file that lacks it.
                blank={"$schema": "https://opencode.ai/config.json"},
                reads_comments=True,
            ),
            # Its model can start any skill, but only the user a command.
            SkillFile(site.tree / f".opencode/commands/{SKILL}.md"),
        ]

    def obstacles(self, site: Site) -> Iterator[Obstacle]:
        with suppress(ReflectError):  # the check of the file itself reports that
            plugin = read_file(site.tree / PLUGIN) or b""
            if MARK.encode() in plugin and b"export default" not in plugin:
                cause = f"OpenCode 2 does not load {PLUGIN}, which an older hardwon wrote."
                yield Obstacle(cause, f"hardwon install {AGENT.name}")


@dataclass(frozen=True)
class _PluginFile(Part):
    def add(self, text: str) -> str:
        if text and not text.startswith(MARK):
            raise ValueError("hardwon did not write it")
        source = resources.files(__package__) / "opencode_plugin.js"
        return source.read_text(encoding="utf-8").replace("\n", line_end(text))

    def remove(self, text: str) -> str:
        return "" if text.startswith(MARK) else text


def _settings_file(tree: Path) -> Path:
    """OpenCode merges the two names. Take the one that has us already, else the one that exists."""
    paths = [tree / "opencode.json", tree / "opencode.jsonc"]
    present = [path for path in paths if path.is_file()]
    ours = [path for path in present if mentions_us(read_file(path) or b"")]
    return (ours or present or paths)[0]


INSTALLER = OpenCodeInstaller()
