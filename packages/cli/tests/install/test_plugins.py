"""The plugin in this repository is the installer's configuration in another wrapping."""

import json
import tomllib
from pathlib import Path

import pytest

from hardwon_cli import __version__
from hardwon_testkit.repositories import commit

REPOSITORY = Path(__file__).resolve().parents[4]
LAYOUTS = {
    "claude-code": (".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"),
    "codex": (".agents/plugins/marketplace.json", ".codex-plugin/plugin.json"),
    "cursor": (".cursor-plugin/marketplace.json", ".cursor-plugin/plugin.json"),
}


def load(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("agent", LAYOUTS)
def test_the_marketplace_leads_to_the_installers_hooks_server_and_skill(agent, project, install):
    commit(project, "Settings for any system", {".claude/settings.local.json": ""})
    marketplace, manifest_name = LAYOUTS[agent]
    [listed] = load(REPOSITORY / marketplace)["plugins"]
    plugin = REPOSITORY / (listed["source"]["path"] if agent == "codex" else listed["source"])
    manifest = load(plugin / manifest_name)

    hooks, server, *skill = install(agent).plan.changes

    assert (manifest["name"], manifest["version"]) == (listed["name"], __version__)
    assert (plugin / manifest["hooks"]).read_bytes() == hooks.after
    assert skill
    for file in skill:
        name = file.path.as_posix().rpartition("/skills/")[2]
        assert (plugin / "skills" / name).read_bytes() == file.after
    assert load(plugin / manifest["mcpServers"])["mcpServers"] == (
        tomllib.loads(server.after.decode())["mcp_servers"]
        if agent == "codex"
        else json.loads(server.after)["mcpServers"]
    )
