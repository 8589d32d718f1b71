"""The Experience page, and `hardwon status`, which starts with the same figures."""

import json
import re

import pytest

from command_line import hardwon, hardwon_json
from conversations import Conversation, approved, save_lesson, stored
from hardwon_cli.live import learning
from hardwon_cli.live.storage import open_graph
from hardwon_cli.settings import change_setting
from hardwon_testkit.transcripts import Claude

TASK = "Fix the expiry check of the login token"
NO_PYTHON = "bash: python: command not found"


@pytest.fixture
def taught(project):
    """A project in which test-first has worked on `TASK`, and inspect-first has not."""
    approved(project, "auth.py")
    for _ in range(6):
        Conversation(project).fix(TASK, "auth.py")
        agent = Conversation(project)
        agent.prompt(TASK)
        agent.edit("auth.py")
        agent.fail()
        agent.stop()
    return project


def latest(visitor, **fields):
    """The text of the first task on the page."""
    page = visitor.get("experience", **fields)
    return page._replace(html=re.search(r'(?s)<details class="task">.*?</details>', page.html)[0])


def test_each_task_has_its_story(visitor, taught):
    stuck = Conversation(taught)
    stuck.prompt(TASK)
    stuck.edit("auth.py")
    for _ in range(4):
        stuck.fail()
    stuck.stop()
    for projects in ("this", "all"):
        page, story = visitor.get("experience", projects=projects), latest(visitor).text
        assert "Success rate 46% 6 succeeded, 7 failed" in page.text
        assert page.html.count("<circle") == 13
        assert " ".join(stuck.story().context.split()) in story
        assert re.search(r"Failed [^.]* 1 alert Context", story)
        assert "Failure loop" in story
        assert re.search(r"It took inspect-first ?; test-first was recommended", story)


@pytest.mark.parametrize(("key", "value"), [("holdout", "1"), ("context", "off")])
def test_no_advice_is_claimed_that_was_not_given(visitor, taught, key, value):
    Conversation(taught).fix(TASK, "auth.py")
    assert "as recommended" in latest(visitor).text
    change_setting(key, value)
    Conversation(taught).fix(TASK, "auth.py")
    story = latest(visitor).text
    assert ("It took test-first" in story, "recommended" in story) == (True, False)
    assert ("Held out" in story) == (key == "holdout")
    assert "Given context" in latest(visitor, tasks="told").text


def test_a_saved_rule_that_was_given_is_shown_and_counted_as_no_alert(visitor, project):
    save_lesson(approved(project), "Run <b>`python3`</b>.")
    agent = Conversation(project)
    agent.prompt(TASK)
    said = agent.shell("python a.py", NO_PYTHON, code=127)
    assert "1 saved rule" in latest(visitor).text
    assert "Run &lt;b&gt;<code>python3</code>" in latest(visitor).html
    status = hardwon_json("status")
    assert status["injected"]["alerts"] == 0
    assert status["told"] == {
        "contexts": 0, "alerts": 0, "rules": 1, "characters": len(said), "tokens": len(said) // 4,
    }  # fmt: skip
    (project / ".hardwon/lessons/python.md").unlink()
    assert "has since been removed" in latest(visitor).text
    with open_graph(str(project)) as graph, graph.transaction():  # as version 0.1 kept it
        graph.db.execute("DELETE FROM alerts")
    assert "rule was given" in latest(visitor).text
    assert hardwon_json("status")["told"]["rules"] == 1


def test_both_start_with_what_was_told_stopped_and_spent(visitor, project):
    rule = "Use `pnpm install`, not npm."
    approved(project, "auth.py")
    hardwon("reflect", "lesson", "add", "--title", "a", "--rule", rule, "--guard-on", "npm install")
    agent = Conversation(project)
    agent.prompt(TASK)
    for event, command in (("PreToolUse", "npm install"), ("PostToolUse", "pnpm install")):
        payload = agent.payload(event, tool_response={}, **agent.call("Bash", command=command))
        hardwon("hook", "claude-code", stdin=json.dumps(payload))
    alert = "".join(agent.fail() for _ in range(3))
    tokens = len(alert) // 4
    lines = [" ".join(line.split()) for line in hardwon("status").stdout.splitlines()]
    assert lines[2:5] == [
        "Told the agent 1 alert",
        "Stopped by guards 1 command: 1 then done right, 0 sent again with success",
        f"Cost about {tokens} tokens added to the agent's context, {len(alert) / 4:.0f} a task",
    ]
    text = visitor.get("experience").text
    assert "Told the agent 1 1 alert Stopped by guards 1 1 then done right" in text
    assert re.search(r"What guards stopped Use pnpm install ?, not npm. 1 command", text)
    assert text.index(f"Cost {tokens} tokens") < text.index("Routing") < text.index("Regret")


def test_what_a_backfill_learned_can_be_unfolded(visitor, home, project):
    approved(project, "auth.py")
    session = Claude(project)
    session.prompt(TASK)
    session.shell("pytest", "E   KeyError: 'exp'\n1 failed in 0.1s", 1)
    session.edit("auth.py")
    session.shell("pytest", "1 passed in 0.1s")
    session.write()
    hardwon("backfill")
    with open_graph(str(project)) as graph:
        learning.learn_commit(graph, "abc", 5, "Add the login form", ["auth.py"])
    assert stored(project, "SELECT origin FROM tasks") == [("transcript",), ("git",)]
    page = visitor.get("experience")
    assert "Known fixes 1 From 2 tasks, 2 of them backfilled" in page.text
    assert "went away after editing auth.py" in latest(visitor).text
    assert "Add the login form Commit" in page.text
    assert "1 known fix\n" in hardwon("status").stdout
    assert "have recorded no task" in visitor.get("experience", tasks="live").text
    assert visitor.get("experience", tasks="other").status == 400


def test_recording_is_claimed_only_with_approval_and_hooks(visitor, project):
    def state():
        tag = re.search(r'<span class="tag([^>]*)">([^<]*)', visitor.get("experience").html)
        return tag[2], "good" in tag[1], "(recording)" in hardwon("status").stdout

    assert state() == ("Not recording", False, False)
    approved(project)
    assert state() == ("No hooks found", False, False)
    hardwon("install", "claude-code")
    assert state() == ("Recording", True, True)
