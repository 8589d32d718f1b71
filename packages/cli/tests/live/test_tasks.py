"""From events to tasks, executions and experiences."""

import pytest

from conversations import PASSED, Conversation, approved, failure, stored
from hardwon_cli.insights import history
from hardwon_cli.insights.status import project_status
from hardwon_cli.live import learning
from hardwon_graph import pruning
from hardwon_testkit.repositories import commit, git

LOGIN = "Fix the login bug where expired tokens are accepted"
EXPORT = "Add a CSV export to the monthly reports page"
NO_MODULE = failure("ModuleNotFoundError: No module named 'shop'")


@pytest.fixture
def agent(project):
    return Conversation(approved(project, "src/auth.py", "src/reports.py"))


def counts(project):
    found = project_status(str(project))["counts"]
    return found["tasks"], found["tool_calls"], found["experiences"]


def test_a_bug_fix_becomes_the_whole_graph(agent, project):
    agent.fix(LOGIN, "src/auth.py")
    Conversation(project).fix("Expired tokens are accepted at login again", "src/auth.py")

    edges, waiting, seen = set(), ["task:1"], {}
    while waiting:
        node = history.explain_node(str(project), waiting.pop())
        seen[node["id"]] = node["kind"]
        edges |= {tuple(edge.values()) for edge in node["edges"]}
        waiting = list({end for edge in edges for end in edge[::2]} - seen.keys())

    assert {(seen[source], relation, seen[target]) for source, relation, target in edges} == {
        ("Task", "caused", "Execution"),
        ("Execution", "used", "Context"),
        ("Context", "used", "Experience"),
        ("CandidatePath", "recommended_for", "Task"),
        ("Lesson", "recommended_for", "Task"),
        ("Execution", "failed_with", "ToolCall"),
        ("ToolCall", "resolved_by", "ToolCall"),
        ("Execution", "caused", "Outcome"),
        ("Outcome", "caused", "Experience"),
        ("Experience", "caused", "Lesson"),
    }
    assert ("call:1", "resolved_by", "call:2") in edges


def test_a_later_turn_reopens_the_task_and_keeps_one_experience(agent, project):
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    agent.fail()
    agent.stop()
    assert agent.story().outcome == "failure"

    agent.now += 3600
    agent.prompt("That did not work, please look at the refresh path")
    agent.edit("src/auth.py")
    agent.succeed()
    agent.stop()

    story = agent.story()
    assert (story.outcome, story.calls, story.seconds) == ("success", 4, 6)
    assert counts(project) == (1, 4, 1)


@pytest.mark.parametrize("then", ["prompt", "end", "another session", "silence"])
def test_a_missing_stop_loses_nothing(agent, project, then):
    agent.now -= 7200 if then == "silence" else 0
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    agent.succeed()
    if then == "end":
        agent.send("SessionEnd", reason="other")
    elif then != "silence":
        (agent if then == "prompt" else Conversation(project)).prompt(EXPORT)
    assert project_status(str(project))["outcomes"]["success"] == 1


def test_two_sessions_keep_their_calls_apart(agent, project):
    other = Conversation(project)
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    other.prompt(EXPORT)
    other.edit("src/reports.py")
    agent.succeed()
    other.fail()
    found = [(one.files, one.outcome) for one in history.recent_tasks(str(project))]
    assert found == [(("src/reports.py",), "failure"), (("src/auth.py",), "success")]


def test_hooks_that_fire_twice_count_once_and_speak_once(agent, project):
    agent.fix(LOGIN, "src/auth.py")
    doubled = Conversation(project, copies=2)
    doubled.prompt(LOGIN)
    for _ in range(4):
        doubled.fail()
    doubled.stop()
    assert counts(project) == (2, 7, 2)
    assert [text.count("[hardwon]") for text in doubled.heard] == [1, 1]


def test_a_start_that_arrives_after_its_end_changes_nothing(agent, project):
    agent.prompt(LOGIN)
    call = agent.call("Bash", command="pytest")
    agent.send("PostToolUse", tool_response={"stdout": PASSED}, **call)
    agent.send("PreToolUse", **call)
    assert stored(project, "SELECT status, passed FROM calls") == [("ok", 1)]


def test_calls_before_any_task_are_kept_and_watched(agent, project):
    agent.prompt("fix it")
    told = [agent.fail() for _ in range(3)]
    agent.stop()
    assert counts(project) == (0, 3, 0)
    assert "Failure loop" in told[-1]


def test_an_edit_that_was_refused_is_no_edit(agent):
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    agent.succeed()
    agent.send("PreToolUse", **agent.call("Edit", file_path="src/reports.py"))
    agent.send("PreToolUse", **agent.call("Bash", command="sed -i s/a/b/ src/reports.py"))
    assert (agent.story().outcome, agent.story().files) == ("success", ("src/auth.py",))


def test_a_note_outside_the_project_is_no_edit_and_leaves_no_path(agent, project):
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    agent.succeed()
    agent.edit("../notes.md")
    agent.shell("echo done > /tmp/notes.txt")
    assert agent.story().outcome == "success"
    assert {paths for (paths,) in stored(project, "SELECT paths FROM calls")} == {
        '["src/auth.py"]',
        "[]",
    }


def test_worktrees_and_subfolders_are_one_project(agent, project, tmp_path):
    commit(project, "Start")
    git(project, "worktree", "add", "--quiet", tmp_path / "other")
    elsewhere = Conversation(tmp_path.resolve() / "other" / "src")
    elsewhere.prompt(LOGIN)
    elsewhere.shell("sed -i s/a/b/ auth.py")
    assert agent.story().files == ("src/auth.py",)


@pytest.mark.parametrize("tree", [".worktrees/fix", "../fix"])
def test_an_edit_in_another_worktree_names_the_projects_file(agent, project, tree):
    commit(project, "Start")
    git(project, "worktree", "add", "--quiet", tree)
    agent.prompt(LOGIN)
    agent.edit(f"{tree}/src/auth.py")
    assert agent.story().files == ("src/auth.py",)


@pytest.mark.parametrize("jump", [-86400, 86400])
def test_a_clock_that_jumps_does_not_spoil_the_time_worked(agent, jump):
    agent.prompt(LOGIN)
    agent.now += jump
    agent.edit("src/auth.py")
    agent.succeed()
    assert 1 <= agent.story().seconds < 1000


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([("pytest", PASSED, 0)], "success"),
        ([("cargo test", "test result: ok. 3 passed; 0 failed", 0)], "success"),
        ([("pytest | tail -3", PASSED, 0)], "success"),
        ([("pytest", PASSED, 0), ("ruff format .", "", 0), ("git commit -am x", "", 0)], "success"),
        ([("sed -i s/a/b/ src/auth.py && pytest", PASSED, 0)], "success"),
        ([("pytest", "pytest: command not found", 127), ("uv run pytest", PASSED, 0)], "success"),
        ([("pytest", NO_MODULE, 2), ("uv run pytest", PASSED, 0)], "success"),
        ([("pytest", failure(), 1)], "failure"),
        ([("pytest | tail", failure(), 0)], "failure"),
        ([("pytest || true", failure(), 0)], "failure"),
        ([("pytest", failure(), 1), ("ruff check .", "All checks passed!", 0)], "failure"),
        ([], "unknown"),
        ([("pytest || true", "", 0)], "unknown"),
        ([("pip install pytest", "Successfully installed pytest", 0)], "unknown"),
        ([("pytest --version", "pytest 8.4.0", 0)], "unknown"),
        ([("pytest", PASSED, 0), ("sed -i s/a/b/ src/auth.py", "", 0)], "unknown"),
        ([("pytest && echo x >> src/auth.py", PASSED, 0)], "unknown"),
        ([("pytest > log.txt 2>&1 &", "", 0)], "unknown"),
        ([("ruff check .", "All checks passed!", 0), ("pytest &", "", 0)], "unknown"),
        ([("pytest", failure(), 1), ("pytest tests/test_other.py", PASSED, 0)], "unknown"),
    ],
)
def test_the_outcome_after_an_edit(agent, steps, outcome):
    agent.prompt(LOGIN)
    agent.edit("src/auth.py")
    for command, output, code in steps:
        agent.shell(command, output, code=code)
    agent.stop()
    story = agent.story()
    assert story.outcome == outcome
    assert (story.regret is None) == (outcome == "unknown")


def test_the_graph_stays_bounded_and_pruned_tasks_are_not_recalled(agent, project, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_TASKS", 3)
    monkeypatch.setattr(learning, "PRUNE_EVERY", 1)
    agent.fix(LOGIN, "src/auth.py")
    for _ in range(4):
        agent.fix(EXPORT, "src/reports.py")
    assert counts(project) == (3, 9, 3)
    assert history.search_experience(str(project), "expired login tokens") == []
