"""Evidence beyond a check's verdict: commits, the user's words, and the error behind a wrapper."""

import pytest

from conversations import Conversation, approved, failure, save_lesson, stored
from hardwon_cli.insights.history import recent_tasks

TASK = "Fix the expiry check of the login token"
HOOKS = "ruff.....................Passed\nmypy.....................Passed\n"
MADE = "[main 1a2b3c4] Fix the expiry\n 1 file changed"
TESTIFY = (
    "--- FAIL: TestExpiry (0.00s)\n    auth_test.go:9:\n\tError Trace:\t/src/auth_test.go:9\n"
    "\tError:      \tShould be true\n\tTest:       \tTestExpiry\nFAIL"
)


@pytest.fixture
def agent(project):
    agent = Conversation(approved(project, "auth.py", "README.md"))
    agent.prompt(TASK)
    agent.edit("auth.py")
    return agent


def outcome(agent):
    agent.stop()
    return next(one.outcome for one in recent_tasks(str(agent.folder)) if one.prompt == TASK)


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("git add -A && git commit -m Fix", HOOKS + MADE, "success"),
        ("git commit -m Fix", MADE, "unknown"),
        ("git commit -m Fix 2>&1 | tail -2", HOOKS, "unknown"),  # an earlier hook may have failed
        ("git commit -m Fix && sed -i s/a/b/ auth.py", HOOKS + MADE, "unknown"),
        ("pytest | tail -1; git commit -m Fix", HOOKS + MADE, "unknown"),
        ("cat commit.log", HOOKS + MADE, "unknown"),
    ],
)
def test_a_commit_is_evidence_only_if_it_passed_hooks(agent, command, output, expected):
    agent.shell(command, output)
    assert outcome(agent) == expected


def test_docs_and_the_merge_of_committed_work_leave_a_pass_standing(agent):
    agent.succeed()
    agent.edit("README.md")
    agent.shell("git commit -am Fix", MADE)
    agent.shell("git checkout main && git pull", "Fast-forward")
    assert outcome(agent) == "success"


@pytest.mark.parametrize(
    "prompt", ["still broken", "The login page is still failing for expired admin tokens"]
)
def test_the_users_complaint_outweighs_a_pass(agent, prompt):
    agent.succeed()
    assert outcome(agent) == "success"
    agent.prompt(prompt)
    assert outcome(agent) == "failure"


def test_a_complaint_holds_until_the_code_changes_or_the_user_takes_it_back(agent):
    agent.prompt("still broken")
    agent.succeed()
    assert outcome(agent) == "failure"
    agent.prompt("ok, works now")
    assert outcome(agent) == "success"
    agent.edit("auth.py")
    assert outcome(agent) == "unknown"


def test_praise_mends_no_failing_test(agent):
    agent.fail()
    agent.prompt("looks good")
    assert outcome(agent) == "failure"


def test_praise_for_an_answer_is_none_for_the_edits_before_it(agent):
    agent.prompt("why?")
    agent.read("auth.py")
    agent.prompt("perfect")
    assert outcome(agent) == "unknown"


def test_an_alert_quotes_the_error_and_a_lesson_still_knows_the_line_that_it_was_saved_by(agent):
    save_lesson(agent.folder, "Seed the clock first.", key="Error Trace: <path>")
    rule, _, alert = (agent.shell("go test ./...", TESTIFY, code=1) for _ in range(3))
    assert rule.endswith("Seed the clock first.")
    assert "Current error: `Error: Should be true in TestExpiry`" in alert


def test_looking_at_one_failure_through_several_pipes_is_no_loop(agent, project):
    for pipe in ("tail -5", "tail -40", "grep -B5 KeyError"):
        agent.shell(f"pytest 2>&1 | {pipe}", failure())
    assert agent.heard == []
    assert stored(project, "SELECT passed FROM calls WHERE category = 'test'") == [(0,)] * 3
