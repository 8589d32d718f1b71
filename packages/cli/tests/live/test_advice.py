"""What the agent is told: contexts, alerts and the rules of accepted lessons."""

import json

import pytest

from command_line import hardwon, hardwon_json
from conversations import Conversation, approved, save_lesson, stored
from hardwon_cli.insights.status import project_status
from hardwon_cli.settings import change_setting
from hardwon_reflect._lessonfile.managed_block import with_rules

LOGIN = "Fix the login bug where expired tokens are accepted"
AGAIN = "Expired tokens are accepted at login after a refresh"
NO_PYTHON = "bash: line 1: python: command not found"


@pytest.fixture
def agent(project):
    """A new session, in a project that has seen one bug fixed."""
    Conversation(approved(project, "src/auth.py", "src/other.py")).fix(LOGIN, "src/auth.py")
    return Conversation(project)


def test_a_similar_task_gets_the_files_and_the_path_but_no_error_that_came_once(agent):
    assert agent.prompt(AGAIN).splitlines()[1:] == [
        "Likely files: src/auth.py",
        "Suggested path: test-first (start from a failing test).",
    ]


def test_an_unrelated_task_gets_nothing(agent):
    assert agent.prompt("Write a short poem about the sea at night") == ""


def test_a_file_that_is_gone_is_not_named(agent, project):
    (project / "src/auth.py").unlink()
    told = agent.prompt(AGAIN) + agent.fail() + agent.fail() + agent.fail()
    assert "Failure loop" in told
    assert "auth.py" not in told


def test_a_context_is_repeated_only_after_compaction_and_then_once(agent):
    first = agent.prompt(AGAIN)
    agent.stop()
    assert agent.prompt(LOGIN) == ""
    assert agent.compact() == ""
    assert agent.read("src/auth.py").splitlines()[1:3] == first.splitlines()[1:3]
    assert agent.read("src/other.py") == ""


def test_the_preview_is_what_the_agent_gets_and_records_nothing(agent, project):
    unfinished = Conversation(project)
    unfinished.prompt(LOGIN)
    unfinished.edit("src/auth.py")
    unfinished.succeed()
    before = project_status(str(project))
    preview = hardwon_json("context", AGAIN)
    assert project_status(str(project)) == before
    assert preview == {"text": agent.prompt(AGAIN), "files": ["src/auth.py"]}


def test_cursor_gets_its_context_with_the_first_tool_result_and_counts_once(agent, project):
    def send(event, **fields):
        common = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(project)]}
        payload = json.dumps({**common, "hook_event_name": event, **fields})
        return "".join(hardwon("hook", a, stdin=payload).stdout for a in ("cursor", "claude-code"))

    call = {"tool_name": "Shell", "tool_input": {"command": "ls"}, "tool_output": "{}"}
    assert "auth.py" not in send("beforeSubmitPrompt", prompt=AGAIN)
    assert send("postToolUse", tool_use_id="1", **call).count("Likely files: src/auth.py") == 1
    assert "auth.py" not in send("postToolUse", tool_use_id="2", **call)
    assert (agent.story().agent, agent.story().calls) == ("cursor", 2)


def test_rounds_of_edit_and_fail_raise_one_alert_with_the_known_fix(agent):
    agent.prompt("Rename the settings module and update its imports")
    for command in ("pytest", "pytest -x -q", "pytest -v 2>&1 | tail -20", "pytest", "pytest"):
        agent.edit("src/other.py")
        agent.fail(command=command)
        agent.now += 200
    (alert,) = agent.heard
    assert alert.splitlines() == [
        "[hardwon] Failure loop: this has now failed 3 times.",
        "Known fix: `KeyError: 'exp'` was resolved before by editing src/auth.py.",
        "Step back and try test-first: reproduce the problem with the smallest test, then change"
        " the code to pass it.",
    ]


@pytest.mark.parametrize(
    ("known", "current"), [("KeyError: 'exp'", "KeyError: 'user'"), ("AssertionError",) * 2]
)
def test_a_known_fix_is_not_offered_for_an_error_that_only_looks_alike(project, known, current):
    Conversation(approved(project, "src/auth.py")).fix(LOGIN, "src/auth.py", known)
    agent = Conversation(project)
    agent.prompt("Rename the settings module and update its imports")
    alert = "".join(agent.fail(current) for _ in range(3))
    assert "Failure loop" in alert
    assert "auth.py" not in alert


@pytest.mark.parametrize(
    "error",
    [
        "IndexError: list index out of range",
        "java.lang.NullPointerException",
        "AssertionError: expected 1 to deeply equal 2",
        "TypeError: 'NoneType' object is not subscriptable",
    ],
)
def test_the_fix_for_a_stock_error_is_offered_only_in_a_similar_task(project, error):
    Conversation(approved(project, "src/auth.py")).fix(LOGIN, "src/auth.py", error)
    for prompt, offered in ((AGAIN, True), ("Rename the settings module and its imports", False)):
        agent = Conversation(project)
        agent.prompt(prompt)
        alert = "".join(agent.fail(error) for _ in range(3))
        assert "Failure loop" in alert
        assert ("Known fix" in alert) == offered


def test_polling_and_empty_searches_raise_nothing(agent):
    agent.prompt("Build the documentation site and publish the result")
    for _ in range(6):
        agent.shell("sleep 30; tail -1 build.log", "building")
        agent.shell("grep -r deprecated src", code=1)
    assert agent.heard == []


def test_a_subagent_does_not_take_the_context_or_grow_it(agent):
    agent.prompt(AGAIN)
    agent.compact()
    assert agent.shell("cat big.log", "x" * 200_000, agent_id="a1", agent_type="Explore") == ""
    told = agent.read("src/auth.py")
    assert "Likely files" in told
    assert "Context growth" not in told


def test_a_lesson_that_arrives_as_a_file_is_given_at_its_first_error(agent, project):
    assert agent.shell("python a.py", NO_PYTHON, code=127) == ""
    rule = "Run `python3`, not `python`."
    save_lesson(project, rule)
    agent = Conversation(project)
    assert agent.shell("node a.js", "bash: node: command not found", code=127) == ""
    assert agent.shell("python b.py", NO_PYTHON, code=127).endswith(rule)
    assert agent.shell("python c.py", NO_PYTHON, code=127) == ""
    agent.compact()
    assert rule in agent.shell("python d.py", NO_PYTHON, code=127)
    assert "python3" not in repr(stored(project, "SELECT * FROM alerts, sessions, executions"))


def test_a_lesson_on_a_silent_failure_is_known_by_its_program(agent, project):
    save_lesson(project, "Start the database first.", key="migrate failed")
    assert "Start the database first." in agent.shell("migrate --all", code=3)


@pytest.mark.parametrize("command", ["migrate 'the main schema'", "grep -r --bad x ."])
def test_a_lesson_is_given_for_an_error_that_the_graph_may_not_keep(agent, project, command):
    error = "Error: the main schema is locked"
    save_lesson(project, "Unlock it first.", key=error)
    assert "Unlock it first." in agent.shell(command, error, code=2)
    assert "main schema" not in repr(stored(project, "SELECT * FROM calls"))


def test_outside_git_a_lesson_saved_in_the_sessions_subfolder_is_given(tmp_path):
    folder = approved(tmp_path / "plain", "api/app.py") / "api"
    save_lesson(folder, "Run python3.")
    assert "Run python3." in Conversation(folder).shell("python a.py", NO_PYTHON, code=127)


@pytest.mark.parametrize("command", ["sh prod.env", "sh config/.env.local", "sh $(ls .envrc)"])
def test_an_error_that_may_quote_an_env_file_is_known_by_its_program(agent, project, command):
    save_lesson(project, "Quote the values.", key="sh failed")
    told = agent.shell(command, "sh: 2: horsebattery: not found", code=127)
    assert "Quote the values." in told
    assert "horsebattery" not in repr(stored(project, "SELECT * FROM calls"))


@pytest.mark.parametrize("tag", ["python", "other"])
@pytest.mark.parametrize("extra", ["", "applied: 2026-01-05\n"])
def test_a_rule_that_was_deleted_from_the_block_is_not_given(agent, project, tag, extra):
    save_lesson(project, "Run python3.", extra=extra)
    (project / "AGENTS.md").write_bytes(with_rules(None, {tag: "In other words."}))
    told = agent.shell("python a.py", NO_PYTHON, code=127)
    assert ("Run python3." in told) == (tag == "python" or not extra)


def test_a_lesson_that_did_not_help_is_not_given(agent, project):
    save_lesson(project, "Run python3.", verdict="not-helped")
    assert agent.shell("python a.py", NO_PYTHON, code=127) == ""


@pytest.mark.parametrize(("extra", "given"), [("", True), ("project: /somewhere/else\n", False)])
def test_a_global_lesson_is_given_unless_it_is_about_another_project(agent, home, extra, given):
    save_lesson(home, "Run python3.", extra=extra)
    assert ("Run python3." in agent.shell("python a.py", NO_PYTHON, code=127)) == given


@pytest.mark.parametrize(
    ("key", "value", "heard"),
    [("context", "off", ["Failure"]), ("alerts", "off", ["From"]), ("holdout", "1", [])],
)
def test_settings_withhold_help_and_capture_goes_on(agent, key, value, heard):
    change_setting(key, value)
    agent.prompt(AGAIN)
    for _ in range(3):
        agent.fail()
    assert [text.split()[1] for text in agent.heard] == heard
    assert (agent.story().calls, agent.story().held_out) == (3, key == "holdout")


def test_a_holdout_takes_some_tasks_and_only_those_count_in_the_trial(agent, project):
    change_setting("holdout", "0.5")
    helped = 0
    for _ in range(30):
        session = Conversation(project)
        helped += bool(session.prompt(AGAIN))
        session.stop()
    trial = project_status(str(project))["holdout"]
    assert (trial["helped"], trial["held_out"]) == (helped, 30 - helped)
    assert 0 < helped < 30
