"""A session that works in several folders: the project gets its own share, and nothing else."""

import json
import os

import pytest

from command_line import hardwon
from conversations import PASSED, HookedConversation, approved, failure, stored
from hardwon_cli import log, projects
from hardwon_testkit.repositories import new_repository

LOGIN = "Fix the login bug where expired tokens are accepted"
LEARNED = "SELECT prompt, outcome, files FROM experiences JOIN tasks USING (id)"


@pytest.fixture
def other(project):
    return new_repository(project.parent / "other")


@pytest.fixture
def agent(project, monkeypatch):
    """A session that has made an edit and checked it."""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    agent = HookedConversation(approved(project, "a.py", "b.py"))
    agent.prompt(LOGIN)
    agent.edit("a.py")
    agent.succeed()
    return agent


def assert_nothing_planted(home):
    files = [file for file in (home / ".hardwon").rglob("*") if file.is_file()]
    assert b"planted" not in b"".join(file.read_bytes() for file in files).lower()
    assert log.recent_errors() == []


@pytest.mark.parametrize("where", ["parent", "unapproved", "approved", "revoked"])
def test_an_edit_made_from_another_folder_counts(agent, project, other, where):
    if where in ("approved", "revoked"):
        projects.approve(str(other))
    if where == "revoked":
        projects.revoke(str(other))
    agent.folder = project.parent if where == "parent" else other

    agent.edit(project / "b.py")
    agent.stop()

    assert stored(project, LEARNED) == [(LOGIN, "unknown", '["a.py","b.py"]')]
    assert os.path.exists(projects.graph_path(str(other))) == (where == "approved")


def test_nothing_of_the_other_folder_is_kept(agent, project, other, home):
    agent.folder = other
    agent.edit("planted.py")
    agent.fail("KeyError: 'planted'")
    agent.fail("KeyError: 'planted'", f"sed -i s/x/y/ '{project}/a.py' && pytest")
    agent.succeed()
    agent.prompt("Add a planted export to the reports page")
    agent.edit(project / "b.py")
    agent.stop()

    assert stored(project, LEARNED) == [(LOGIN, "unknown", '["a.py"]')]
    assert stored(project, "SELECT count(*) FROM calls") == [(4,)]
    assert_nothing_planted(home)


def test_neither_a_stranger_nor_a_revoked_project_is_followed(agent, project, other):
    HookedConversation(other).edit(project / "b.py")
    projects.revoke(str(project))
    agent.folder = other
    agent.edit(project / "b.py")

    assert stored(project, "SELECT count(*) FROM calls") == [(2,)]


def test_a_revoked_submodule_is_not_captured_as_the_projects_files(agent, project, home):
    agent.folder = approved(new_repository(project / "vendor"))
    projects.revoke(str(agent.folder))

    agent.edit("planted.py")

    assert_nothing_planted(home)


def cursor(roots, event, **fields):
    payload = {"conversation_id": "c", "workspace_roots": list(map(str, roots)), **fields}
    hardwon("hook", "cursor", event, stdin=json.dumps(payload))


@pytest.mark.parametrize("order", [1, -1], ids=["first", "second"])
def test_of_cursors_workspace_the_approved_root_is_captured(project, other, home, order):
    roots = [approved(project, "a.py"), other][::order]

    def shell(folder, output, code):
        result = json.dumps({"exitCode": code, "stdout": output})
        given = {"command": "pytest", "working_directory": str(folder)}
        cursor(roots, "postToolUse", tool_name="Shell", tool_input=given, tool_output=result)

    def write(event, path, **fields):
        cursor(roots, event, tool_name="Write", tool_input={"file_path": str(path)}, **fields)

    cursor(roots, "beforeSubmitPrompt", prompt=LOGIN)
    write("postToolUse", project / "a.py")
    shell(project, PASSED, 0)
    write("postToolUseFailure", other / "planted.py", error_message="Error: planted")
    shell(other, failure("KeyError: 'planted'"), 1)
    cursor(roots, "stop")

    assert stored(project, LEARNED) == [(LOGIN, "success", '["a.py"]')]
    assert stored(project, "SELECT count(*) FROM calls") == [(2,)]
    assert not os.path.exists(projects.graph_path(str(other)))
    assert_nothing_planted(home)


def test_a_workspace_with_a_revoked_root_gives_no_prompt(project, other, home):
    projects.revoke(str(approved(other)))

    cursor([other, approved(project)], "beforeSubmitPrompt", prompt=f"{LOGIN} as planted")

    assert_nothing_planted(home)
