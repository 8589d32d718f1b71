"""What a context holds, and what it leaves out as no news."""

import pytest

from command_line import hardwon_json
from conversations import Conversation, approved

LOGIN = "Fix the login bug where expired tokens are accepted"
AGAIN = "Expired tokens are accepted at login after a refresh"
LABELS = "Print the shipping labels in capital letters"
KNOWN_FIX = "Known fix: `KeyError: 'exp'` was resolved before by editing src/auth.py."


@pytest.fixture
def first(project):
    """The session that fixed the project's one bug."""
    approved(project, "src/auth.py", "src/oauth.py", "src/labels.py")
    return Conversation(project).fix(LOGIN, "src/auth.py")


def test_an_error_is_given_once_it_has_come_back_in_another_session(first, project):
    first.fix("Reject the expired tokens in the login form too", "src/auth.py")
    assert "Known fix" not in hardwon_json("context", AGAIN)["text"]

    Conversation(project).fix(LOGIN, "src/auth.py")

    assert Conversation(project).prompt(AGAIN).splitlines()[1] == KNOWN_FIX


def test_a_task_that_comes_back_word_for_word_gets_its_specific_error_only(first, project):
    Conversation(project).fix(LABELS, "src/labels.py", "AssertionError: expected 1 to equal 2")

    assert KNOWN_FIX in Conversation(project).prompt(LOGIN)
    assert "Known fix" not in Conversation(project).prompt(LABELS)


def test_an_error_that_recurs_in_other_work_is_not_given(first, project):
    Conversation(project).fix(LOGIN, "src/auth.py")
    Conversation(project).fix(LABELS, "src/labels.py", "ValueError: too wide")

    told = Conversation(project).prompt("Shipping labels come out in small letters")

    assert "src/labels.py" in told
    assert "Known fix" not in told


@pytest.mark.parametrize("mention", ["src/auth.py", "`Auth.py`", f"{'. ' * 600}auth.py"])
def test_a_file_that_the_prompt_names_is_listed_but_not_told(first, mention):
    found = hardwon_json("context", f"{AGAIN}, see {mention}")

    assert found == {"text": "", "files": ["src/auth.py"]}


def test_a_longer_name_does_not_stand_for_a_shorter(first, project):
    told = Conversation(project).prompt(f"{AGAIN}, see oauth.py")

    assert "Likely files: src/auth.py\n" in told


def test_a_file_that_the_session_has_opened_is_not_told(first, project):
    agent = Conversation(project)
    agent.read("src/auth.py")

    assert agent.prompt(AGAIN) == ""


@pytest.mark.parametrize(
    ("opening", "has_path"), [("Hey, can you explain why", False), ("Can you fix that", True)]
)
def test_a_question_gets_files_but_no_path(first, project, opening, has_path):
    told = Conversation(project).prompt(f"{opening} expired tokens are accepted at login?")

    assert ("src/auth.py" in told, "Suggested path" in told) == (True, has_path)


def test_a_preamble_or_a_link_makes_no_two_tasks_alike(project):
    approved(project, "src/auth.py")
    before = "<system_instruction>You work inside Maestro, beside other agents</system_instruction>"
    link = "https://example.com/acme/storefront/discussions/frontend-checkout"
    Conversation(project).fix(f"{before} {link} {LOGIN}", "src/auth.py")

    assert Conversation(project).prompt(f"{before} {link} {LABELS}") == ""
    assert "src/auth.py" in Conversation(project).prompt(f"{before} {AGAIN}")


def test_a_prompt_that_has_led_to_other_files_each_time_names_none(project):
    chore = "Respond to the reviewer remarks and rerun the pipeline"
    for number in range(25):
        approved(project, f"part{number}.py")
        Conversation(project).fix(f"{chore} of round{number % 5}", f"part{number}.py")

    assert "Likely files" not in Conversation(project).prompt(chore)
