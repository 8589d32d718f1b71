import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from command_line import hardwon, hardwon_json
from hardwon_cli.doctor.trial import try_hooks
from hardwon_cli.live.storage import open_graph
from hardwon_cli.projects import approve, graph_path, revoke

CLAUDE_HOOKS = ".claude/settings.local.json"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_a_sound_install_passes_and_the_trial_leaves_no_trace(install, home, snapshot):
    install("claude-code")
    before = snapshot(), snapshot(home)

    output = hardwon("doctor").stdout

    assert "Claude Code: Set up in .claude/settings.local.json, .mcp.json." in output
    assert "Hook: Recorded a trial call in " in output
    assert output.endswith("No problems.\n")
    assert (snapshot(), snapshot(home)) == before


def test_a_new_project_is_told_to_install_and_approve(project):
    output = hardwon("doctor", status=1).stdout

    assert "Fix: hardwon install AGENT" in output
    assert "Fix: hardwon approve" in output


def test_the_last_capture_and_the_latest_errors_are_shown(install, project):
    install("cursor")
    prompt = {"conversation_id": "c", "prompt": "Fix the total of the invoice please"}
    hardwon("hook", "cursor", "beforeSubmitPrompt", stdin=json.dumps(prompt))
    hardwon("hook", "cursor", "stop", stdin="not JSON")

    report = hardwon_json("doctor")

    texts = {check["subject"]: check["text"] for check in report["checks"]}
    assert texts["Last capture"].startswith("cursor at 2")
    assert texts["Database"].endswith("is sound.")
    assert ["not JSON" in error["text"] for error in report["errors"]] == [True]


@pytest.mark.parametrize("agent", ["claude-code", "cursor", "opencode"])
@pytest.mark.parametrize("which", [0, 1])
def test_a_lost_file_is_found_and_the_fix_works(agent, which, install, problems):
    lost = install(agent).plan.changes[which].path
    lost.unlink()

    [problem] = problems()

    assert lost.name in problem.text
    assert problem.fix == f"hardwon install {agent}"
    install(agent)
    assert problems() == []


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace('"Stop"', '"Stopp"'), "incomplete or out of date"),
        (lambda text: text.replace("hardwon h", "/gone/hardwon h"), "incomplete or out of date"),
        (lambda text: text[:-5], "is not valid JSON"),
        (lambda text: "// mine\n" + text, "It ignores"),
        (lambda text: '{"disableAllHooks": true,' + text[1:], "switched off"),
    ],
)
def test_hooks_that_will_not_run_are_found(edit, cause, project, install, write, problems):
    install("claude-code")
    write(CLAUDE_HOOKS, edit((project / CLAUDE_HOOKS).read_text("utf-8")))

    [problem] = problems()

    assert cause in problem.text


@pytest.mark.parametrize(("matcher", "found"), [("Edit", 1), ("*", 0), ("", 0)])
@pytest.mark.parametrize(
    ("agent", "name", "event"),
    [("claude-code", CLAUDE_HOOKS, "PreCompact"), ("cursor", ".cursor/hooks.json", "postToolUse")],
)
def test_a_hook_that_a_matcher_narrows_is_found(
    agent, name, event, matcher, found, project, install, write, problems
):
    install(agent)
    settings = json.loads((project / name).read_bytes())
    settings["hooks"][event][0]["matcher"] = matcher
    write(name, json.dumps(settings))

    assert [event in problem.text for problem in problems()] == [True] * found


def test_a_broken_file_of_an_agent_without_us_is_none_of_our_business(install, write, problems):
    install("cursor")
    write("opencode.json", "{oops")
    write(".codex/config.toml/odd", "")

    assert problems() == []


def test_a_teammates_server_entry_without_our_own_hooks_is_a_problem(install, write, problems):
    install("cursor")
    write(".mcp.json", '{"mcpServers": {"hardwon": {"command": "hardwon", "args": ["mcp"]}}}')

    assert {problem.fix for problem in problems()} == {"hardwon install claude-code"}


def test_the_plugin_counts_as_an_install(project, home, problems, monkeypatch):
    approve(str(project))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    put(home / "claude/settings.json", '{"enabledPlugins": {"hardwon@team": true}}')
    assert problems() == []

    put(project / CLAUDE_HOOKS, '{"enabledPlugins": {"hardwon@team": false}}')

    assert [problem.subject for problem in problems()] == ["Agents"]


def test_codex_needs_the_folder_trusted_and_then_each_hook(
    project, home, install, problems, monkeypatch
):
    install("codex")
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    assert ["/hooks" in problem.fix for problem in problems()] == [False, True]

    # As Codex 0.177.3 saved it for this hook.
    saved = "sha256:4f68bbde6f59ed39b9b286d7685426434f250402e38f7d57c3136116235195ed"
    key = json.dumps(f"{project / '.codex/hooks.json'}:stop:0:0")
    trust = f"[projects.{json.dumps(str(project))}]\ntrust_level = 'trusted'\n"
    trust += f"[hooks.state.{key}]\ntrusted_hash = '{saved}'\n"
    put(home / "codex/config.toml", trust)
    [problem] = problems()
    assert ("PreToolUse" in problem.text, "Stop" in problem.text) == (True, False)

    put(home / "codex/config.toml", trust + "enabled = false\n")
    assert "(all)" in problems()[0].text


def test_codexs_plugin_needs_trust_whatever_the_projects_files_hold(home, write, problems):
    approve(os.getcwd())
    write(".codex/hooks.json", "{oops")
    put(home / ".codex/config.toml", '[plugins."hardwon@hardwon"]\nenabled = true\n')

    [problem] = problems()

    assert "skips the plugin's hooks" in problem.text


@pytest.mark.parametrize("text", ["[oops", "projects = 1\nhooks = {state = [2]}\nplugins = 'x'"])
def test_odd_codex_settings_count_as_no_trust(text, home, install, problems):
    install("codex")
    put(home / ".codex/config.toml", text)

    assert [problem.subject for problem in problems()] == ["Codex", "Codex"]


@pytest.mark.usefixtures("off_path")
def test_a_program_that_is_not_on_path_is_the_one_problem(install, problems):
    install("cursor")

    assert [problem.subject for problem in problems()] == ["Program"]


def test_whatever_stops_capture_is_found(project, home, install, problems, monkeypatch):
    install("cursor")
    revoke(str(project))
    put(home / ".hardwon/config.toml", "alerts = 'loud'")
    put(home / ".claude/projects", "not a folder")
    assert [problem.subject for problem in problems()] == ["Approval", "Settings", "Transcripts"]

    monkeypatch.setenv("HARDWON_DISABLE", "1")

    assert problems()[0].fix == "unset HARDWON_DISABLE"


@pytest.mark.parametrize(("fault", "fix"), [("damaged", "hardwon backfill"), ("newer", "Upgrade")])
def test_a_database_that_cannot_be_used_is_reported_and_left_alone(
    fault, fix, project, install, problems
):
    install("cursor")
    path = Path(graph_path(str(project)))
    if fault == "damaged":
        path.write_bytes(b"not a database" * 100)
    else:
        with open_graph(str(project), create=True), closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()

    [problem] = problems()

    assert problem.fix.startswith(fix)
    assert path.read_bytes() == before


def test_status_does_not_take_a_newer_database_for_no_approval(project):
    approve(str(project))
    with closing(sqlite3.connect(graph_path(str(project)))) as db:
        db.execute("PRAGMA user_version = 999")

    done = hardwon("status", "--all")

    assert "newer hardwon" in done.stderr
    assert done.stdout.startswith("No project's record could be read.")


def test_the_fix_for_a_damaged_database_works_and_deletes_nothing(project, install, problems):
    install("cursor")
    path = Path(graph_path(str(project)))
    with open_graph(str(project), create=True):
        pass
    damaged = path.read_bytes().replace(b"topics TEXT", b"topicz TEXT")
    path.write_bytes(damaged)
    [problem] = problems()

    assert "set aside" in hardwon(problem.fix.split()[1]).stderr

    assert problems() == []
    assert [file.read_bytes() for file in path.parent.glob("*.corrupt-*")] == [damaged]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\necho 'No module named x' >&2; exit 1", "exits with 1: No module named x"),
        ("#!/gone/python", "cannot be run"),
        ("#!/bin/sh\necho hello", "does not answer as hardwon does"),
        ("""#!/bin/sh\necho '{"counts": {"tool_calls": 0}}'""", "did not record"),
    ],
)
def test_the_trial_names_what_is_wrong_with_a_broken_program(script, cause, tmp_path):
    put(tmp_path / "hardwon", script)
    (tmp_path / "hardwon").chmod(0o755)

    finding = try_hooks(str(tmp_path / "hardwon"))

    assert (cause in finding.text, finding.ok) == (True, False)
