"""Set-ups in which an install would not work as it stands."""

import json
import os

import pytest

from command_line import hardwon
from hardwon_cli.errors import Refusal
from hardwon_cli.install.agents import claude_code
from hardwon_testkit.repositories import commit, git
from hardwon_testkit.transcripts import Claude, Codex

CLAUDE_HOOKS = ".claude/settings.local.json"
SERVER = {"command": "hardwon", "args": ["mcp"]}


@pytest.fixture(params=["On Windows", "another user", "you have 2.1.210"])
def cause(request, has_version, monkeypatch):
    """Of Claude Code reading its local settings only where it starts."""
    if request.param == "On Windows":
        monkeypatch.setattr(claude_code, "sys", type("sys", (), {"platform": "win32"}))
    elif request.param == "another user":
        monkeypatch.setattr(os, "getuid", lambda: 54321)
    else:
        has_version("claude", "2.1.210 (Claude Code)")
    return request.param


def test_hooks_go_where_claude_code_starts_if_it_looks_nowhere_else(
    cause, project, install, uninstall, problems, snapshot, monkeypatch
):
    commit(project, "Start", {"web/app.js": ""})
    git(project, "worktree", "add", "--quiet", worktree := project.parent / "feature")
    assert any(cause in step for step in install("claude-code").to_do)
    assert problems() == []

    for folder in (project / "web", worktree):
        monkeypatch.chdir(folder)
        assert f"{CLAUDE_HOOKS} is missing" in problems()[0].text
        install("claude-code")
        assert (problems(), (folder / CLAUDE_HOOKS).exists()) == ([], True)

    for folder in (worktree, project):
        monkeypatch.chdir(folder)
        uninstall("claude-code")
        assert set(snapshot(folder)) == {"web", "web/app.js"}


def test_a_newer_claude_code_needs_the_root_only(project, install, has_version, monkeypatch):
    has_version("claude", "2.1.211 (Claude Code)")
    (project / "web").mkdir()
    monkeypatch.chdir(project / "web")

    assert len(install("claude-code").to_do) == 1
    assert list((project / "web").iterdir()) == []


@pytest.mark.parametrize(
    ("agent", "program", "answer", "is_old"),
    [
        ("claude-code", "claude", "2.0.76 (Claude Code)", True),
        ("claude-code", "claude", "2.1.100 (Claude Code)", False),
        ("codex", "codex", "codex-cli 0.99.0-alpha.3", True),
        ("codex", "codex", "no version here", False),
        ("copilot", "copilot", "GitHub Copilot CLI 1.0.57.", True),
        ("copilot", "copilot", "GitHub Copilot CLI 1.0.102.", False),
        ("opencode", "opencode", "0.15.31", True),
        ("opencode", "opencode", "2.2.5", False),
    ],
)
def test_a_version_that_is_too_old_is_reported(
    agent, program, answer, is_old, install, problems, has_version
):
    has_version(program, answer)

    assert any("is older than" in step for step in install(agent).to_do) == is_old
    assert any("is older than" in problem.text for problem in problems()) == is_old


def test_without_the_program_the_latest_transcript_gives_the_version(
    project, install, problems, monkeypatch
):
    install("claude-code")
    install("codex")
    monkeypatch.setenv("PATH", "")
    session = Claude(project)
    session.version = "2.0.76"
    session.prompt("Hello").write()
    Codex(project, cli_version="0.124.0").prompt("Hello").write()

    def old():
        return [problem.text.split()[1] for problem in problems() if "older than" in problem.text]

    assert old() == ["2.0.76", "0.124.0"]
    hardwon("config", "read_transcripts", "false")
    assert old() == []


def test_codexs_plugin_needs_a_newer_version_than_an_install(home, problems, has_version):
    has_version("codex", "codex-cli 0.160.0")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_bytes(b'[plugins."hardwon@hardwon"]\nenabled = true\n')

    assert "need version 0.170.0, and you have 0.160.0" in problems()[0].text


@pytest.mark.parametrize("state", ["missing", "out of date"])
def test_a_skill_that_is_missing_or_old_is_found(state, project, install, problems):
    install("cursor")
    path = project / ".cursor/skills/hardwon-reflect/SKILL.md"
    path.write_bytes(path.read_bytes() + b"Old." if state == "out of date" else b"")

    [problem] = problems()

    assert (f"skill is {state}" in problem.text, problem.fix) == (True, "hardwon install cursor")


@pytest.mark.parametrize(
    ("agent", "name", "content", "words"),
    [
        ("codex", ".codex", "", r"^\.codex is an empty file.* can delete it"),
        ("cursor", ".cursor", "notes", r"^\.cursor is a file.* Move it"),
    ],
)
def test_a_file_in_place_of_the_agents_folder_is_named(
    agent, name, content, words, write, install, uninstall, snapshot
):
    write(name, content)

    with pytest.raises(Refusal, match=words):
        install(agent)

    assert not uninstall(agent).plan.changes
    assert snapshot() == {name: content.encode()}


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude-code", ".mcp.json", json.dumps({"mcpServers": {"memory": SERVER}})),
        ("codex", ".codex/config.toml", "[mcp_servers.m]\ncommand='uvx'\nargs=['hardwon','mcp']"),
        ("opencode", "opencode.json", '{"mcp": {"m": {"command": ["/opt/hardwon", "mcp"]}}}'),
    ],
)
def test_a_server_under_another_name_is_not_added_again(
    agent, name, text, write, install, uninstall, problems
):
    path = write(name, text)

    install(agent)
    assert not any(name in problem.text for problem in problems())
    uninstall(agent)

    assert path.read_text("utf-8") == text


def test_a_server_that_is_there_twice_is_reported(write, install, problems):
    write(".mcp.json", json.dumps({"mcpServers": {"memory": SERVER, "hardwon": SERVER}}))

    assert '"memory" and "hardwon"' in install("claude-code").to_do[0]
    assert ['"memory" and "hardwon"' in problem.text for problem in problems()] == [True]


def test_the_doctor_takes_a_database_for_a_place_of_transcripts(
    install, problems, write, monkeypatch
):
    install("opencode")
    monkeypatch.setenv("OPENCODE_DB", str(write("work.db", "")))
    assert problems() == []
