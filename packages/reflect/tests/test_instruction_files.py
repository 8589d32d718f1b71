import pytest

from hardwon_reflect.workspace.instruction_files import (
    agents_in_use,
    reading_warnings,
    usual_target,
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("agent", "files", "target", "warning"),
    [
        ("claude-code", {}, "CLAUDE.md", ""),
        ("claude-code", {}, "AGENTS.md", ""),
        ("claude-code", {}, ".claude/rules/shell.md", ""),
        ("claude-code", {}, "web/CLAUDE.md", ""),
        ("claude-code", {"CLAUDE.md": ""}, "AGENTS.md", "add the line @AGENTS.md"),
        ("claude-code", {"CLAUDE.md": "See @AGENTS.md."}, "AGENTS.md", ""),
        ("claude-code", {"CLAUDE.md": "Write ` @AGENTS.md `"}, "AGENTS.md", "does not read"),
        ("claude-code", {"CLAUDE.md": "@a/b.md", "a/b.md": "@c.md @b.md"}, "a/c.md", ""),
        ("claude-code", {"AGENTS.md": ""}, "CLAUDE.md", "instead of AGENTS.md"),
        ("codex", {}, "AGENTS.md", ""),
        ("codex", {}, "CLAUDE.md", "Codex does not read CLAUDE.md. It reads AGENTS.md"),
        ("codex", {"AGENTS.override.md": ""}, "AGENTS.md", "It reads AGENTS.override.md"),
        ("cursor", {}, ".cursorrules", ""),
        ("opencode", {}, "CLAUDE.md", ""),
        ("opencode", {"AGENTS.md": "", "CLAUDE.md": ""}, "CLAUDE.md", "OpenCode does not read"),
        (None, {}, "CLAUDE.md", ""),
        (None, {}, "docs/notes.md", "No agent reads docs/notes.md"),
    ],
)
def test_a_target_that_the_agent_would_not_read_gets_a_warning(
    project, agent, files, target, warning
):
    write(project, files)
    found = reading_warnings(project / target, 100, project, [agent] if agent else [])
    assert [warning in text for text in found] == ([True] if warning else [])


def test_codex_misses_the_end_of_a_long_file(project):
    assert "first 32 KB" in reading_warnings(project / "AGENTS.md", 40_000, project, ["codex"])[0]


def test_a_moved_configuration_folder_is_noticed(project, home, monkeypatch):
    target = home / ".claude" / "CLAUDE.md"
    assert reading_warnings(target, 100, project, ["claude-code"]) == []
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert "It reads ~/work/CLAUDE.md" in reading_warnings(target, 100, project, ["claude-code"])[0]


def test_the_default_target_follows_the_agents_in_use(project, home):
    (home / ".codex").mkdir()
    assert usual_target(None, agents_in_use(project)) == "~/.codex/AGENTS.md"
    assert usual_target(project, agents_in_use(project)) == "AGENTS.md"
    write(project, {"CLAUDE.md": ""})
    assert usual_target(project, agents_in_use(project)) == "CLAUDE.md"
    write(project, {"AGENTS.md": ""})
    assert usual_target(project, agents_in_use(project)) == "AGENTS.md"
