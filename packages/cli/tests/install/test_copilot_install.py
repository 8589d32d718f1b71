"""What is particular to an install in Copilot CLI."""

import json

import pytest


@pytest.fixture
def trust(home):
    def trust(folder):
        (home / ".copilot").mkdir(exist_ok=True)
        settings = "// Managed by Copilot\n" + json.dumps({"trustedFolders": [str(folder)]})
        (home / ".copilot/config.json").write_text(settings, encoding="utf-8")

    return trust


def servers(path):
    return set(json.loads(path.read_bytes())["mcpServers"])


def test_the_doctor_knows_whether_the_folder_is_trusted(project, install, problems, trust):
    install("copilot")
    trust(project.with_name("another"))
    [problem] = problems()
    assert "does not trust this folder" in problem.text

    trust(project.parent)
    assert problems() == []


@pytest.mark.parametrize("order", [("copilot", "claude-code"), ("claude-code", "copilot")])
def test_the_server_that_two_agents_share_goes_with_the_last(
    order, project, install, uninstall, snapshot
):
    before = snapshot()
    install("claude-code")
    install("copilot")

    uninstall(order[0])
    assert servers(project / ".mcp.json") == {"hardwon"}
    uninstall(order[1])
    assert snapshot() == before


def test_a_new_file_never_hides_the_servers_in_the_github_folder(project, install, write):
    own = write(".github/mcp.json", json.dumps({"mcpServers": {"db": {"command": "db"}}}))
    install("copilot")
    assert (servers(own), (project / ".mcp.json").exists()) == ({"db", "hardwon"}, False)
