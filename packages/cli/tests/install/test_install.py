import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_cli.errors import Refusal
from hardwon_cli.install import jsonc
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.projects import is_approved
from hardwon_testkit.repositories import commit, git

CLAUDE_HOOKS = ".claude/settings.local.json"
SKILL = "skills/hardwon-reflect/SKILL.md"
CODEX_SKILL = {f".codex/{SKILL}", ".codex/skills/hardwon-reflect/agents/openai.yaml"}
FILES = {
    "claude-code": {CLAUDE_HOOKS, ".mcp.json", f".claude/{SKILL}"},
    "codex": {".codex/hooks.json", ".codex/config.toml", *CODEX_SKILL},
    "copilot": {".github/hooks/hardwon.json", ".mcp.json", f".github/{SKILL}"},
    "cursor": {".cursor/hooks.json", ".cursor/mcp.json", f".cursor/{SKILL}"},
    "opencode": {
        ".opencode/plugins/hardwon.js",
        "opencode.json",
        ".opencode/commands/hardwon-reflect.md",
    },
}
OWN_GROUP = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh «é»"}]}
OWN_SERVER = {"command": "db", "args": ["--port", "1"]}
USERS_FILES = {
    CLAUDE_HOOKS: {"zeta": 1.0, "hooks": {"PostToolUse": [OWN_GROUP], "Stop": []}, "alpha": {}},
    ".mcp.json": {"mcpServers": {"db": OWN_SERVER}},
    ".codex/hooks.json": {"hooks": {"PostToolUse": [OWN_GROUP]}},
    ".cursor/hooks.json": {"hooks": {"stop": [{"command": "./done.sh"}]}},
    ".cursor/mcp.json": {"mcpServers": {}},
    "opencode.json": {"theme": "dark", "mcp": {"db": {"type": "local", "command": ["db"]}}},
}
USERS_TOML = (
    "# Ours.\nmodel = 'x'   # aligned\n\n[mcp_servers.db]\ncommand = 'db'\n\n[tui]\n# last\n"
)
STYLES = {
    "plain": lambda text, comment: text,
    "crlf": lambda text, comment: text.replace("\n", "\r\n"),
    "bom": lambda text, comment: "\ufeff" + text,
    "tabs": lambda text, comment: text.replace("    ", "\t"),
    "no last line end": lambda text, comment: text.rstrip(),
    "comments": lambda text, comment: text.replace("\n", f" {comment} note\n"),
    "empty": lambda text, comment: "",
    "blank": lambda text, comment: " \n",
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and sh")
every_agent = pytest.mark.parametrize("agent", INSTALLERS)


@pytest.fixture(params=STYLES)
def style(request, write):
    """Fills the project with a user's own settings, saved in one of many ways."""
    restyle = STYLES[request.param]
    for name, content in USERS_FILES.items():
        write(name, restyle(json.dumps(content, indent=4, ensure_ascii=False) + "\n", "//"))
    write(".codex/config.toml", restyle(USERS_TOML, "#"))
    return request.param


def load(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.load(text)


def commands(path):
    entries = [entry for entries in load(path)["hooks"].values() for entry in entries]
    return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


@every_agent
def test_a_first_install_writes_the_agents_files_and_approves(agent, project, home, snapshot):
    output = hardwon("install", agent).stdout

    written = {name: content for name, content in snapshot().items() if content}
    assert set(written) == FILES[agent]
    assert all(f"{name}\n" in output for name in written)
    assert is_approved(str(project))
    assert [path.name for path in home.iterdir()] == [".hardwon"]
    assert INSTALLERS[agent].next_step in output
    assert "hardwon backfill --git" in output.splitlines()[-1]
    for path in (HARDWON, project, home):
        assert not any(os.fsencode(path) in content for content in written.values())


@every_agent
def test_the_users_files_only_gain_and_come_back_to_the_byte(
    agent, style, install, uninstall, snapshot
):
    before = snapshot()

    install(agent)
    after = snapshot()

    assert {name for name in after if after[name] != before.get(name)} == FILES[agent]
    for name in FILES[agent] & set(before):
        assert is_subsequence(before[name].strip(), after[name])
        assert style != "crlf" or after[name].count(b"\n") == after[name].count(b"\r\n")
    assert not install(agent).plan.changes

    uninstall(agent)

    assert snapshot() == before
    assert not uninstall(agent).plan.changes


@every_agent
@pytest.mark.parametrize("journal", ["kept", "lost"])
def test_uninstall_leaves_no_file_or_folder_behind(
    agent, journal, install, uninstall, snapshot, home
):
    install(agent)
    if journal == "lost":
        shutil.rmtree(home / ".hardwon")

    uninstall(agent)

    assert snapshot() == {}


def test_a_skill_that_the_user_has_made_their_own_is_kept(project, install, uninstall):
    install("cursor")
    path = project / ".cursor" / SKILL
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(own := b"".join(line for line in lines if b"Written by" not in line))

    install("cursor")
    uninstall("cursor")

    assert path.read_bytes() == own


@posix_only
def test_a_skills_folder_that_is_linked_elsewhere_is_left_alone(project, tmp_path, install):
    (shared := tmp_path / "shared skills").mkdir()
    (project / ".cursor").mkdir()
    (project / ".cursor/skills").symlink_to(shared)

    changes = install("cursor").plan.changes

    assert [change.path.name for change in changes] == ["hooks.json", "mcp.json"]
    assert not list(shared.iterdir())


def test_a_folder_that_was_there_before_stays(project, install, uninstall, snapshot):
    (project / ".codex").mkdir()
    install("codex")

    uninstall("codex")

    assert snapshot() == {".codex": None}


def test_our_hooks_come_after_the_users_so_that_codex_keeps_trusting_those(write, install):
    path = write(".codex/hooks.json", json.dumps(USERS_FILES[".codex/hooks.json"]))

    install("codex")

    theirs, ours = load(path)["hooks"]["PostToolUse"]
    assert (theirs, ours["hooks"][0]["server"]) == (OWN_GROUP, "hardwon")


def test_edits_made_since_the_install_survive_the_uninstall(project, write, install, uninstall):
    install("codex")
    hooks, config = project / ".codex/hooks.json", project / ".codex/config.toml"
    table = load(hooks)
    table["hooks"]["Stop"].append(OWN_GROUP)
    table["hooks"]["PreToolUse"][0]["hooks"].append({"command": "mine"})
    write(hooks, json.dumps(table))
    added = "# ours too\ncwd = '.'\n[mcp_servers.hardwon.env]\nA = '1'\n"
    write(config, config.read_text("utf-8") + added + "\n# Keep.\n[tui]\nx = 1\n")

    result = uninstall("codex")

    assert load(hooks) == {
        "hooks": {"PreToolUse": [{"hooks": [{"command": "mine"}]}], "Stop": [OWN_GROUP]}
    }
    assert config.read_text("utf-8") == "\n# Keep.\n[tui]\nx = 1\n"
    assert "trust your own hooks again" in result.to_do[0]


def test_many_comments_after_our_table_stay(write, install, uninstall):
    path = write(".codex/config.toml", "x = 1\r\n")
    install("codex")
    later = b"# note\r\n" * 1000 + b"[tui]\r\n"
    write(path, path.read_bytes() + later)

    uninstall("codex")

    assert path.read_bytes() == b"x = 1\r\n" + later


def test_a_byte_order_mark_that_the_user_took_out_stays_out(write, install, uninstall):
    path = write(".codex/hooks.json", '\ufeff{"a": 1}')
    install("codex")
    write(path, path.read_text("utf-8-sig"))

    uninstall("codex")

    assert path.read_bytes() == b'{"a": 1}'


@pytest.mark.parametrize(
    "text",
    [
        'x = 1\n[mcp_servers]\nhardwon = { command = "hardwon", args = ["mcp"] }\n',
        'x = 1\n[mcp_servers."hardwon"]\ncommand = "hardwon"\nargs = ["mcp"]\n',
        'x = 1\n[mcp_servers.hardwon]\ncommand = "hardwon"\nargs = ["mcp"]\nnested = [\n[1]]\n',
    ],
)
def test_a_server_table_in_another_toml_spelling_is_removed_too(text, write, install, uninstall):
    install("codex")
    path = write(".codex/config.toml", text)

    uninstall("codex")

    assert {"mcp_servers": {}, **load(path)} == {"x": 1, "mcp_servers": {}}


@pytest.mark.parametrize(
    "command",
    [
        "./audit.sh && hardwon hook cursor stop",
        "hardwon hook cursor stop | tee log",
        "echo 'hardwon",
    ],
)
def test_a_users_command_that_mentions_us_is_not_ours(command, write, install, uninstall):
    path = write(".cursor/hooks.json", json.dumps({"hooks": {"stop": [{"command": command}]}}))
    install("cursor")

    uninstall("cursor")

    assert commands(path) == [command]


def test_an_old_install_is_brought_up_to_date_in_place(write, install):
    stale = {"command": "/gone/hardwon hook cursor stop", "timeout": 30}
    unused = {"command": "hardwon hook cursor beforeReadFile"}
    table = {"stop": [stale, {"command": "mine"}], "beforeReadFile": [unused]}
    path = write(".cursor/hooks.json", json.dumps({"version": 1, "hooks": table}))

    install("cursor")

    table = load(path)["hooks"]
    assert table["stop"] == [
        {"command": "hardwon hook cursor stop", "timeout": 30},
        {"command": "mine"},
    ]
    assert "beforeReadFile" not in table


def test_a_server_entry_that_the_user_wrote_is_kept(write, install, uninstall):
    text = '{"mcpServers": {"hardwon": {"command": "uv", "args": ["run", "hardwon", "mcp"]}}}'
    path = write(".mcp.json", text)

    install("claude-code")
    assert path.read_text("utf-8") == text

    uninstall("claude-code")
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {', "line 1 is not valid JSON"),
        ("claude-code", ".mcp.json", '{"mcpServers": {"hardwon": {"url": "x"}}}', "named"),
        ("claude-code", ".mcp.json", '{"mcpServers": {"hardwon": "x"}}', "named"),
        ("claude-code", CLAUDE_HOOKS, "[]", "not an object"),
        ("claude-code", CLAUDE_HOOKS, '{"hooks": {"Stop": "x"}}', "hooks.Stop is not a list"),
        ("claude-code", CLAUDE_HOOKS, "{}".encode("utf-16"), "UTF-8"),
        ("claude-code", CLAUDE_HOOKS, b'{"a": "\xe9"}', "UTF-8"),
        ("codex", ".codex/config.toml", "[broken", "declaration"),
        pytest.param("codex", ".codex/config.toml", "a = " + "[" * 5000, "nested", id="deep"),
        ("codex", ".codex/config.toml", "mcp_servers = { a = {} }", "tables"),
        ("codex", ".codex/config.toml", "[mcp_servers.hardwon]\ncommand = 'x'", "named"),
        ("cursor", ".cursor/hooks.json", '{"version": 2}', "version"),
        ("cursor", ".cursor/hooks.json", "null", "not an object"),
        ("opencode", "opencode.json", '{"mcp": []}', "mcp is not an object"),
        ("opencode", ".opencode/plugins/hardwon.js", "// my own hardwon\n", "did not write"),
    ],
)
def test_a_file_that_is_not_understood_is_named_and_nothing_changes(
    agent, name, content, cause, project, write, install, snapshot
):
    write(name, content)
    before = snapshot()

    with pytest.raises(Refusal, match=f"{name}: .*{cause}"):
        install(agent)

    assert snapshot() == before
    assert not is_approved(str(project))


def test_a_broken_file_stops_an_uninstall_only_if_we_may_be_in_it(write, install, uninstall):
    install("claude-code")
    write(".mcp.json", '{"mcpServers": {"hardwon": ')
    with pytest.raises(Refusal, match=r"\.mcp\.json"):
        uninstall("claude-code")

    write(".mcp.json", "{oops")

    assert [change.path.name for change in uninstall("claude-code").plan.changes] == [
        "settings.local.json",
        "SKILL.md",
    ]


@pytest.mark.parametrize(
    ("agent", "name", "text", "flaw"),
    [
        ("claude-code", CLAUDE_HOOKS, "{} // note", "comments"),
        ("codex", ".codex/hooks.json", "\ufeff{}", "byte order mark"),
    ],
)
def test_the_user_hears_of_a_file_that_the_agent_will_ignore(
    agent, name, text, flaw, write, install
):
    write(name, text)

    assert any(flaw in step and name in step for step in install(agent).to_do)


def test_opencode_gets_no_second_settings_file(project, write, install):
    path = write("opencode.jsonc", "{\n  // mine\n}\n")

    assert len(install("opencode").to_do) == 1
    assert load(path)["mcp"] == {"hardwon": {"type": "local", "command": ["hardwon", "mcp"]}}
    assert not (project / "opencode.json").exists()


def test_a_dry_run_shows_every_change_and_writes_nothing(home, write, snapshot):
    write(".mcp.json", '{\n  "mcpServers": {}\n}\n')
    before = snapshot()

    output = hardwon("install", "claude-code", "--dry-run").stdout

    assert f"--- /dev/null\n+++ {CLAUDE_HOOKS}\n" in output
    assert '-  "mcpServers": {}\n+  "mcpServers": {\n+    "hardwon": {\n' in output
    assert "Would approve" in output
    assert snapshot() == before
    assert list(home.iterdir()) == []


def test_a_dry_uninstall_only_reports(install, snapshot):
    install("cursor")
    before = snapshot()

    report = hardwon_json("uninstall", "cursor", "--dry-run")

    assert {(f["path"], f["change"]) for f in report["files"]} == {
        (n, "deleted") for n in FILES["cursor"]
    }
    assert snapshot() == before


def test_rollback_undoes_an_uninstall_and_then_the_install(install, uninstall, snapshot):
    install("opencode")
    installed = snapshot()
    uninstall("opencode")

    hardwon("rollback")
    assert snapshot() == installed
    hardwon("rollback")
    assert snapshot() == {}


def test_an_unknown_agent_is_wrong_usage(project):
    assert "claude-code, codex" in hardwon("install", "vim", status=2).stderr


def test_from_a_subfolder_the_files_go_to_the_root(project, install, snapshot, monkeypatch):
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")

    install("codex")

    assert {name for name, content in snapshot().items() if content} == FILES["codex"]


@pytest.mark.parametrize(
    ("agent", "hooks"), [("claude-code", CLAUDE_HOOKS), ("codex", ".codex/hooks.json")]
)
def test_from_a_worktree_the_hooks_go_where_the_agent_reads_them(
    agent, hooks, project, install, uninstall, snapshot, monkeypatch
):
    worktree = project.parent / "feature"
    commit(project, "Start")
    git(project, "worktree", "add", "--quiet", worktree)
    monkeypatch.chdir(worktree)

    install(agent)

    assert (project / hooks).exists()
    assert {name for name, content in snapshot(worktree).items() if content} == FILES[agent] - {
        hooks
    }
    uninstall(agent)
    assert snapshot() == snapshot(worktree) == {}


@pytest.mark.parametrize("repository", [False, True])
def test_the_home_folder_is_refused(repository, home, install, monkeypatch):
    monkeypatch.chdir(home)
    if repository:
        git(home, "init", "--quiet")

    with pytest.raises(Refusal, match="home folder"):
        install("codex")

    assert not (home / ".codex").exists()


@posix_only
def test_a_link_to_the_users_own_settings_is_not_followed(project, home, install):
    (home / ".codex").mkdir()
    (project / ".codex").symlink_to(home / ".codex")

    with pytest.raises(Refusal, match="leads out of the project"):
        install("codex")

    assert list((home / ".codex").iterdir()) == []


@posix_only
def test_a_link_within_the_project_stays_a_link(project, write, install):
    target = write("config/mcp.json", "{}")
    (project / ".mcp.json").symlink_to(target)

    install("claude-code")

    assert (project / ".mcp.json").is_symlink()
    assert "hardwon" in load(target)["mcpServers"]


@posix_only
@pytest.mark.usefixtures("off_path")
def test_off_path_the_hooks_get_our_path_and_git_never_sees_it(project, tmp_path, snapshot):
    program = tmp_path / "it's my bin" / "hardwon"
    program.parent.mkdir()
    program.symlink_to(HARDWON)

    done = subprocess.run([program, "install", "claude-code"], capture_output=True, check=True)

    assert b"Put hardwon on PATH" in done.stdout
    command = commands(project / CLAUDE_HOOKS)[0]
    assert shlex.split(command)[1] == str(program)
    assert subprocess.run(command, shell=True, input=b"{}", check=False).returncode == 0
    git(project, "add", "--all")
    assert "my bin" not in git(project, "diff", "--cached")
    hardwon("uninstall", "claude-code")
    assert snapshot() == {}


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "UV"])
def test_a_passing_virtual_environment_is_not_counted_on(variable, project, install, monkeypatch):
    monkeypatch.setenv(variable, sys.prefix)

    result = install("claude-code")

    assert os.path.samefile(shlex.split(commands(project / CLAUDE_HOOKS)[0])[1], HARDWON)
    assert "PATH" in result.to_do[0]


@pytest.mark.usefixtures("off_path")
def test_local_settings_that_are_committed_get_no_path(project, install):
    commit(project, "Share the settings", {CLAUDE_HOOKS: "{}"})

    install("claude-code")

    assert all(command.startswith("hardwon ") for command in commands(project / CLAUDE_HOOKS))


def test_no_hook_that_could_block_an_action_is_given_to_cursor(project, install):
    install("cursor")

    deciding = {
        "preToolUse",
        "beforeShellExecution",
        "beforeMCPExecution",
        "beforeReadFile",
        "subagentStart",
    }
    assert not deciding & set(load(project / ".cursor/hooks.json")["hooks"])
