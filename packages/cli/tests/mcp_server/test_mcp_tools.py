import json
import os

import pytest
from mcp import StdioServerParameters
from mcp.types import ElicitResult

from command_line import HARDWON, hardwon
from hardwon_cli.insights.history import recent_tasks
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.storage import open_graph
from hardwon_cli.mcp.server import build
from hardwon_cli.projects import approve, is_approved, locate
from hardwon_testkit.repositories import commit, git
from hardwon_transcripts.hooks import read_hook
from mcp_client import call, talk

INVOICE = "billing/invoice.py"
FIX = "Fix the invoice total, which gets the tax wrong"
OTHER = "Print the shipping labels in capital letters"
GOOD_CALLS = {
    "get_execution_context": {"task": FIX},
    "choose_path": {"strategy": "test-first"},
    "record_outcome": {"status": "success", "evidence": "3 passed"},
    "search_experience": {"query": "invoice"},
    "explain_node": {"node_id": "task:1"},
    "project_insights": {},
}


def hook(session, event, **fields):
    checkout = locate(os.getcwd())
    payload = {"session_id": session, "cwd": checkout.tree, **fields}
    with open_graph(checkout.project, create=True) as graph:
        for found in read_hook("claude-code", event, payload):
            Engine(graph, checkout).handle(found)


def outcomes(project):
    return {task.prompt: task.outcome for task in recent_tasks(str(project))}


@pytest.fixture
def approved(project):
    commit(project, "Start", {INVOICE: "", "shipping/labels.py": ""})
    approve(str(project))


@pytest.fixture
def learned(project, approved):
    edit = {"file_path": str(project / INVOICE), "old_string": "-", "new_string": "+"}
    test = {"tool_input": {"command": "pytest"}, "tool_response": {"stdout": "1 passed in 0.1s"}}
    hook("past", "UserPromptSubmit", prompt=FIX)
    hook("past", "PostToolUse", tool_name="Edit", tool_use_id="1", tool_input=edit)
    hook("past", "PostToolUse", tool_name="Bash", tool_use_id="2", **test)
    hook("past", "Stop")


@pytest.mark.usefixtures("learned")
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_command_serves_the_named_project_over_stdio(mode, project, home):
    arguments = ["mcp", "--project", str(project / "billing")]
    server = StdioServerParameters(command=HARDWON, args=arguments, cwd=home, env=dict(os.environ))

    result = talk(server, lambda c: c.call_tool("search_experience", {"query": FIX}), mode=mode)

    assert json.loads(result.content[0].text)["experiences"][0]["files"] == [INVOICE]


def test_the_tools_have_their_arguments_short_descriptions_and_true_hints(project):
    tools = talk(build(str(project)), lambda client: client.list_tools()).tools

    assert {
        t.name: (list(t.input_schema["properties"]), t.annotations.read_only_hint) for t in tools
    } == {
        "get_execution_context": (["task"], True),
        "choose_path": (["strategy", "steps"], False),
        "record_outcome": (["status", "evidence"], False),
        "search_experience": (["query", "limit"], True),
        "explain_node": (["node_id"], True),
        "project_insights": ([], True),
        "list_drafts": ([], True),
        "explain_draft": (["draft_id"], True),
        "list_corrections": (["limit"], True),
        "list_lessons": ([], True),
        "propose_lesson": (["title", "rule", "draft_id", "evidence"], False),
        "approve_project": (["confirm"], False),
    }
    assert all(20 < len(tool.description) < 160 for tool in tools)


@pytest.mark.usefixtures("learned")
def test_experience_can_be_found_followed_and_used_without_recording_anything():
    [found] = json.loads(call("search_experience", {"query": "invoice tax", "limit": 1}))[
        "experiences"
    ]
    node = json.loads(call("explain_node", {"node_id": found["id"]}))
    context = call("get_execution_context", {"task": "The invoice total has the wrong tax again"})
    insights = json.loads(call("project_insights", {}))

    assert (found["task"], found["outcome"], found["files"]) == (FIX, "success", [INVOICE])
    assert node["id"] == found["id"]
    assert node["edges"]
    assert INVOICE in context
    assert insights["counts"]["tasks"] == 1


@pytest.mark.usefixtures("learned")
def test_a_result_has_its_date_and_its_session_or_commit(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-03-04T12:00:00")
    commit(project, "Round the invoice to cents", {INVOICE: "1"})
    hardwon("backfill", "--git")

    found = json.loads(call("search_experience", {"query": "invoice tax"}))["experiences"]

    live, past = ([one[key] for key in ("agent", "session", "commit", "date")] for one in found[:2])
    assert live[:3] == ["claude-code", "past", None]
    assert past == [None, None, git(project, "rev-parse", "HEAD").strip(), "2025-03-04"]
    assert live[3] > past[3]


@pytest.mark.usefixtures("approved")
@pytest.mark.parametrize("caller", ["codex", "claude-code", "opencode"])
def test_with_two_sessions_open_a_report_lands_on_the_callers_task(caller, project):
    report = GOOD_CALLS["record_outcome"]
    hook("mine", "UserPromptSubmit", prompt=FIX)
    if caller != "codex":
        tool = "mcp__hardwon__record_outcome"
        hook("mine", "PreToolUse", tool_name=tool, tool_use_id="call-1", tool_input=report)
    hook("theirs", "UserPromptSubmit", prompt=OTHER)
    meta = {"codex": {"sessionId": "mine"}, "claude-code": {"claudecode/toolUseId": "call-1"}}

    call("record_outcome", report, meta=meta.get(caller))

    assert outcomes(project) == {FIX: "success", OTHER: "unknown"}


@pytest.mark.usefixtures("approved")
def test_a_caller_that_nothing_identifies_is_asked_for_its_task_and_never_guessed(project):
    hook("mine", "UserPromptSubmit", prompt=FIX)
    hook("theirs", "UserPromptSubmit", prompt=OTHER)

    async def conversation(client):
        tools = ["record_outcome", "get_execution_context", "record_outcome"]
        return [(await client.call_tool(tool, GOOD_CALLS[tool])).is_error for tool in tools]

    assert talk(build(str(project)), conversation) == [True, False, False]
    assert outcomes(project) == {FIX: "success", OTHER: "unknown"}


@pytest.mark.usefixtures("learned")
@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("get_execution_context", {}, "task"),
        ("get_execution_context", {"task": "  "}, "task"),
        ("choose_path", {"strategy": "guess"}, "inspect-first"),
        ("choose_path", {"strategy": "incremental", "steps": [1]}, "steps"),
        ("record_outcome", {"status": "great", "evidence": "x"}, "success"),
        ("record_outcome", {"status": "success", "evidence": ""}, "evidence"),
        ("search_experience", {"query": "x", "limit": 0}, "limit"),
        ("search_experience", {"query": "x", "limit": "many"}, "limit"),
        ("explain_node", {"node_id": "task:999"}, "no node"),
        ("explain_node", {"node_id": "task:" + "9" * 5000}, "no node"),
        ("explain_node", {"node_id": "'; DROP TABLE tasks"}, "no node"),
        ("approve_project", {"confirm": "yes"}, "confirm"),
    ],
)
def test_a_bad_argument_gets_a_short_error_that_names_it(tool, arguments, named):
    error = call(tool, arguments, fails=True)

    assert named in error
    assert len(error) < 500


@pytest.mark.usefixtures("learned")
@pytest.mark.parametrize("query", ['"unclosed AND (', "NEAR(* ^", "\0", "请求 " * 50_000])
def test_any_text_is_a_query(query):
    assert json.loads(call("search_experience", {"query": query})) == {"experiences": []}


@pytest.mark.parametrize("tool", GOOD_CALLS)
def test_an_unapproved_project_is_neither_read_nor_written(tool, project, home):
    assert "hardwon approve" in call(tool, GOOD_CALLS[tool], fails=True)
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("learned")
def test_hardwon_disable_stops_reports_too(monkeypatch):
    monkeypatch.setenv("HARDWON_DISABLE", "1")

    assert "HARDWON_DISABLE" in call("record_outcome", GOOD_CALLS["record_outcome"], fails=True)


@pytest.mark.parametrize("confirm", [False, True])
def test_approval_takes_a_confirmation(confirm, project):
    call("approve_project", {"confirm": confirm}, fails=not confirm)

    assert is_approved(str(project)) == confirm


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize(
    ("action", "content", "approves"),
    [
        ("accept", {"approve": True}, True),
        ("accept", {"approve": False}, False),
        ("decline", None, False),
        ("cancel", None, False),
    ],
)
def test_where_the_user_can_be_asked_their_answer_decides(mode, action, content, approves, project):
    questions = []

    async def answer(context, question):
        questions.append(question.message)
        return ElicitResult(action=action, content=content)

    call(
        "approve_project",
        {"confirm": True},
        fails=not approves,
        elicitation_callback=answer,
        mode=mode,
    )

    assert is_approved(str(project)) == approves
    assert [str(project) in question for question in questions] == [True]
