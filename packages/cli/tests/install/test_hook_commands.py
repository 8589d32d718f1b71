"""The installed hooks: which of them an agent waits for, and that none can block a call."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hardwon_cli.install.program import ANY_SHELL, hook_command, hook_program

CLAUDE_HOOKS, CODEX_HOOKS = ".claude/settings.local.json", ".codex/hooks.json"
REPOSITORY = Path(__file__).resolve().parents[4]
RELEASED = REPOSITORY / "tests/released/0.1.0/stored/app"
SH, POWERSHELL = shutil.which("sh"), shutil.which("pwsh")
BROKEN = {
    "missing": None,
    "a traceback": "#!/bin/sh\necho 'ModuleNotFoundError' >&2; exit 1",
    "exit code 2": "#!/bin/sh\nexit 2",
    "no interpreter": "#!/gone/python",
}
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")


def table(path):
    return json.loads(path.read_bytes())["hooks"]


def commands(path):
    groups = [group for groups in table(path).values() for group in groups]
    return [hook["command"] for group in groups for hook in group["hooks"] if "command" in hook]


def processes(path, event, tool):
    """For each that the event starts, whether the agent waits for it."""
    groups = [g for g in table(path).get(event, []) if re.fullmatch(g.get("matcher", ".*"), tool)]
    return [not h.get("async") for group in groups for h in group["hooks"] if "command" in h]


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script, encoding="utf-8")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("tool", "before", "after"),
    [
        *((tool, [], [False]) for tool in ("Read", "Grep", "Glob")),
        *((tool, [], [True]) for tool in ("Edit", "Write", "NotebookEdit")),
        *((tool, [True], [True]) for tool in ("Bash", "PowerShell")),
    ],
)
def test_what_claude_code_waits_for(tool, before, after, project, install):
    install("claude-code")
    path = project / CLAUDE_HOOKS

    assert processes(path, "PreToolUse", tool) == before
    assert processes(path, "PostToolUse", tool) == after
    assert processes(path, "PostToolUseFailure", tool) == after
    assert "PostToolBatch" not in table(path)


@pytest.mark.parametrize("server", ["hardwon", "plugin_hardwon_hardwon", "memory"])
def test_a_report_is_announced_whatever_the_servers_name(server, project, install):
    install("claude-code")
    assert processes(project / CLAUDE_HOOKS, "PreToolUse", f"mcp__{server}__choose_path") == [True]
    assert processes(project / CLAUDE_HOOKS, "PostToolUse", f"mcp__{server}__x") == [False]


@pytest.mark.parametrize(
    ("version", "config", "waits"),
    [
        ("0.170.0", "", []),
        ("0.160.0", "", [True]),
        ("0.177.3", "[mcp_servers.hardwon]\ncommand = 'hardwon'\nargs = ['mcp']\n", [True]),
    ],
    ids=["served", "too old", "the server would miss HARDWON_DISABLE"],
)
def test_codex_starts_no_process_for_a_call_if_the_server_can_answer(
    version, config, waits, project, write, install, has_version
):
    has_version("codex", f"codex-cli {version}")
    write(".codex/config.toml", config)
    install("codex")

    for event in ("PreToolUse", "PostToolUse"):
        assert processes(project / CODEX_HOOKS, event, "Bash") == waits


def test_codexs_hooks_follow_the_servers_name_and_state(project, write, install, problems):
    install("codex")
    config = project / ".codex/config.toml"
    write(config, config.read_text("utf-8").replace(".hardwon]", ".memory]"))
    assert "out of date" in problems()[0].text
    install("codex")
    assert table(project / CODEX_HOOKS)["PreToolUse"][0]["hooks"][0]["server"] == "memory"

    write(config, config.read_text("utf-8") + "enabled = false\n")
    install("codex")

    assert processes(project / CODEX_HOOKS, "PreToolUse", "Bash") == [True]


@pytest.mark.parametrize(("agent", "name"), [("claude-code", CLAUDE_HOOKS), ("codex", CODEX_HOOKS)])
def test_the_released_install_is_brought_up_to_date(agent, name, project, write, install, problems):
    def is_due():
        return any(f"{name} is incomplete or out of date" in p.text for p in problems())

    fresh = json.loads(install(agent).plan.changes[0].after)["hooks"]
    old, own = table(RELEASED / f"dot-{name[1:]}"), {"hooks": [{"command": "./mine.sh"}]}
    old["PreToolUse"].append(own)
    old["Stop"][0]["hooks"][0]["timeout"] = fresh["Stop"][0]["hooks"][0]["timeout"] = 30
    write(name, json.dumps({"hooks": old}))
    assert is_due()

    install(agent)

    fresh["PreToolUse"].insert(1, own)
    assert table(project / name) == fresh
    assert not is_due()


def test_a_handler_in_our_old_group_keeps_its_matcher(project, write, install):
    group = {"hooks": [{"command": "hardwon hook claude-code PostToolUse"}, {"command": "mine"}]}
    write(CLAUDE_HOOKS, json.dumps({"hooks": {"PostToolUse": [group]}}))

    install("claude-code")

    theirs, *ours = table(project / CLAUDE_HOOKS)["PostToolUse"]
    assert (theirs, len(ours)) == ({"hooks": [{"command": "mine"}]}, 2)


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_hardwon_blocks_nothing(fault, project, install, tmp_path):
    install("claude-code")
    install("codex")
    if BROKEN[fault]:
        program(tmp_path / "bin/hardwon", BROKEN[fault])

    def run(command):
        options = {"env": {"PATH": str(tmp_path / "bin")}, "input": b"{}", "capture_output": True}
        done = subprocess.run([SH, "-c", command], **options)
        return done.returncode, done.stdout

    # Cursor runs Claude Code's hooks too, and needs a reply.
    assert {*map(run, commands(project / CLAUDE_HOOKS))} == {(0, b"{}\n")}
    plugin = REPOSITORY / "plugins/hardwon/hooks/claude-code.json"
    assert {*map(run, commands(project / CODEX_HOOKS) + commands(plugin))} == {(0, b"")}


@pytest.mark.parametrize("shell", [SH, POWERSHELL], ids=["sh", "PowerShell"])
def test_an_odd_path_runs_and_a_missing_one_exits_with_0(shell, tmp_path):
    if not shell:
        pytest.skip("PowerShell is not installed")
    path = program(tmp_path / "O'Neil & $on (x86), é/hardwon", '#!/bin/sh\necho "$@"; cat; exit 2')
    command = hook_command(str(path), "codex", "Stop", form=ANY_SHELL)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}

    def run():
        options = {"input": b"payload\n", "env": {**os.environ, **quiet}}
        return subprocess.check_output([shell, "-c", command], **options)

    assert run() == b"hook codex Stop\npayload\n"
    assert hook_program(command, "codex") == str(path)
    path.unlink()
    assert run() == b""
