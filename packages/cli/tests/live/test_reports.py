"""What the MCP server's functions do, and whose task a report lands on."""

import pytest

from conversations import Conversation, approved
from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.insights import history
from hardwon_cli.mcp import reports

LOGIN = "Fix the login bug where expired tokens are accepted"
EXPORT = "Add a CSV export to the monthly reports page"
TOOL = "mcp__hardwon__record_outcome"


@pytest.fixture
def checkout(project):
    return projects.locate(str(approved(project, "src/auth.py")))


@pytest.fixture
def caller(project):
    return reports.Caller(reports.Connection(str(project)), "record_outcome")


@pytest.fixture
def agent(project, checkout):
    agent = Conversation(project)
    agent.prompt(LOGIN)
    return agent


def outcomes(checkout):
    return {story.prompt: story.outcome for story in history.recent_tasks(checkout.project)}


@pytest.mark.parametrize("known_by", ["session", "call", "running call", "prompt"])
def test_with_two_sessions_open_a_report_lands_on_the_callers(agent, checkout, caller, known_by):
    call = agent.call(TOOL, status="success")
    if "call" in known_by:
        agent.send("PreToolUse", **call)
    Conversation(agent.folder).prompt(EXPORT)
    if known_by == "prompt":
        reports.execution_context(checkout, caller, LOGIN)
    named = {"session": {"session": agent.session}, "call": {"call_id": call["tool_use_id"]}}
    reports.record_outcome(checkout, caller._replace(**named.get(known_by, {})), "success", "ran")
    assert outcomes(checkout) == {LOGIN: "success", EXPORT: "unknown"}


def test_a_report_that_could_be_either_sessions_is_refused(agent, checkout, caller):
    Conversation(agent.folder).prompt(EXPORT)
    with pytest.raises(Refusal, match="Several sessions"):
        reports.record_outcome(checkout, caller, "success", "ran")


def test_a_report_after_the_stop_follows_the_callers_earlier_one(agent, checkout, caller):
    agent.stop()
    later = Conversation(agent.folder)
    later.now += 60
    later.prompt(EXPORT)
    reports.choose_path(checkout, caller, "incremental")
    later.stop()
    reports.record_outcome(checkout, caller, "success", "It exports")
    assert (later.story().prompt, later.story().outcome) == (EXPORT, "success")


def test_an_unknown_session_never_reports_on_another(agent, checkout, caller):
    with pytest.raises(Refusal, match="No task of yours"):
        reports.record_outcome(checkout, caller._replace(session="other"), "success", "ran")


def test_reports_come_before_inference_until_the_next_edit(agent, checkout, caller):
    agent.edit("src/auth.py")
    agent.succeed()
    reports.choose_path(checkout, caller, "incremental", ["one", "two"])
    reports.record_outcome(checkout, caller, "failure", "the page is still blank")
    agent.stop()
    assert (agent.story().outcome, agent.story().strategy) == ("failure", "incremental")
    agent.edit("src/auth.py")
    assert agent.story().outcome == "unknown"


def test_without_hooks_the_task_that_was_asked_about_is_recorded_on_a_report(checkout, caller):
    assert reports.execution_context(checkout, caller, LOGIN) == reports.NO_CONTEXT
    assert outcomes(checkout) == {}
    reports.choose_path(checkout, caller, "test-first")
    reports.record_outcome(checkout, caller, "success", "the tests pass")
    reports.execution_context(checkout, caller, EXPORT)
    reports.record_outcome(checkout, caller, "failure", "no time")
    assert outcomes(checkout) == {LOGIN: "success", EXPORT: "failure"}


def named_call(agent, caller):
    call = agent.call(TOOL)
    agent.send("PreToolUse", **call)
    return caller._replace(call_id=call["tool_use_id"])


@pytest.mark.parametrize("asker", ["stopped", "at work", "named"])
def test_another_sessions_query_is_not_taken_for_the_task(agent, checkout, caller, asker):
    if asker == "stopped":
        agent.stop()
    named = caller._replace(session=agent.session) if asker == "named" else caller
    reports.execution_context(checkout, named, "How are invoices rounded?")
    agent.stop()
    later = Conversation(agent.folder)
    later.prompt("Update README")
    caller = named_call(later, caller)

    with pytest.raises(Refusal, match="No task of yours"):
        reports.record_outcome(checkout, caller, "success", "done")

    reports.execution_context(checkout, caller, "Update README")
    reports.record_outcome(checkout, caller, "success", "done")
    assert outcomes(checkout) == {LOGIN: "unknown", "Update README": "success"}


def test_a_query_made_during_a_task_does_not_become_one_after_it(agent, checkout, caller):
    reports.execution_context(checkout, caller, "How are invoices rounded?")
    agent.stop()
    with pytest.raises(Refusal, match="No task of yours"):
        reports.record_outcome(checkout, caller, "success", "done")


def test_an_old_query_is_not_taken_for_the_task(checkout, caller, monkeypatch):
    reports.execution_context(checkout, caller, LOGIN)
    monkeypatch.setattr(reports, "ACTIVE_SECONDS", 0)
    with pytest.raises(Refusal, match="No task of yours"):
        reports.record_outcome(checkout, caller, "success", "done")


def test_search_finds_files_and_lessons_and_its_ids_can_be_explained(project, checkout):
    Conversation(project).fix(LOGIN, "src/auth.py")
    (found,) = history.search_experience(checkout.project, 'tokens" OR *')
    assert (found["files"], found["lessons"][0]["error"]) == (["src/auth.py"], "KeyError: 'exp'")
    assert history.explain_node(checkout.project, found["id"])["outcome"] == "success"
    with pytest.raises(Refusal, match="no node"):
        history.explain_node(checkout.project, "experience:1 OR 1")
