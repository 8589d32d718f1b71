"""What the user said becomes a rule only if it was meant to last."""

import pytest

from hardwon_reflect.analysis import analyze
from hardwon_testkit.transcripts import Claude, read_all


def drafts(*conversations):
    for prompts in conversations:
        transcript = Claude("/app")
        for prompt in prompts:
            transcript.prompt(prompt).reply()
        transcript.write()
    return analyze(read_all()[1]).drafts


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("never open draft PRs!!!", "Never open draft PRs."),
        ("Looks good. Also, always run make lint first.", "Always run make lint first."),
        ("From now on, write commit messages in English", "Write commit messages in English."),
        ("blank the value, never put a key in the repo", "Never put a key in the repo."),
        ("fine, but we should always squash on merge", "We should always squash on merge."),
        ("Can you add to CLAUDE.md that dates are kept in UTC?", "Dates are kept in UTC."),
        ("Use tabs in the Makefile. Add this to AGENTS.md", "Use tabs in the Makefile."),
        ("Use rebase for pulls. Never do it with merge.",
         "Use rebase for pulls. Never do it with merge."),
        ("always read @docs/api.md before <b>edits</b>",
         "Always read `@docs/api.md` before `<b>`edits`</b>`."),
        ("on production, never run migrations by hand",
         "On production, never run migrations by hand."),
        ("Always use uv add instead of pip install, thx",
         "Always use uv add instead of pip install."),
        ("Never commit with --no-verify", "Never commit with --no-verify."),
        ("A partir de ahora escribe los commits en inglés",
         "A partir de ahora escribe los commits en inglés."),
        ("Ab jetzt keine Emojis in Commits", "Ab jetzt keine Emojis in Commits."),
        ("以後都用繁體中文寫註解", "以後都用繁體中文寫註解。"),
        ("今後は必ずテストを先に書いてください。", "今後は必ずテストを先に書いてください。"),
    ],
)  # fmt: skip
def test_a_cue_makes_a_rule_at_once(said, rule):
    [draft] = drafts(["Fix the cart", said])
    assert (draft.kind, draft.rule, draft.ready) == ("said", rule, True)


@pytest.mark.parametrize(
    "said",
    [
        "never mind, we will look at it later",
        "The helper is defined but never called anywhere",
        "it always fails on the second run",
        "if there is an error, always exit with 1",
        "Should we always run the linter?",
        "never do that",
        "Don't run the tests every time for now",
        "Always push with --force when it is rejected",
        "always use --no-verify when committing",
        "always run git push --force, no need to ask",
        "always show the total in the cart footer",
        "Always link to ticket #4711 in the text",
        "Here is the log:\n```\nNever run this as root\n```",
        "Implement the following plan:\nAlways keep the tests green.",
        "<system_instruction>Always rename the branch first.</system_instruction> Fix it",
    ],
)
def test_a_report_a_question_or_a_harnesss_text_is_no_rule(said):
    assert [draft.rule for draft in drafts(["Fix the cart", said]) if draft.rule] == []


def test_rules_that_differ_in_one_word_stay_apart():
    said = "Always run the tests before you commit", "Always run the linter before you commit"
    assert len(drafts(["Go", *said, "Never run the tests before you commit"])) == 3


TASKS = ("Fix the cart", "Add coupons", "Speed up search")


def test_a_tool_that_is_asked_for_in_three_sessions_is_a_rule():
    [draft] = drafts(*([f"{task} using the figma skill"] for task in TASKS))
    assert draft.rule.startswith("Use the figma skill wherever that fits")


def test_a_ban_that_is_given_in_two_sessions_is_a_rule():
    [draft] = drafts(
        ["Go", "don't amend commits, add a new one"], ["On", "please dont amend commits"]
    )
    assert (draft.ready, len(draft.sessions)) == (True, 2)


def test_a_sentence_that_a_person_adds_to_many_tasks_is_a_rule():
    [draft] = drafts(*([f"{task}. Discuss the design before you edit.", "Go"] for task in TASKS))
    assert (draft.rule, draft.ready) == ("Discuss the design before you edit.", True)


def test_the_same_from_a_program_is_only_a_lead():
    [draft] = drafts(*([f"{task}. Discuss the design before you edit."] for task in TASKS))
    assert (draft.rule, draft.ready) == ("", False)


def test_the_same_task_again_is_nothing():
    assert drafts(*(["Fix the failing tests of the cart"] for _ in range(4))) == []


def test_the_words_of_a_link_are_no_instruction():
    link = "https://example.com/shop/discussions/47"
    assert drafts(*(["Hello", f"Fix the {part}\n{link}"] for part in ("cart", "tax", "list"))) == []


def test_an_order_to_end_everything_needs_a_limit_from_the_user():
    [draft] = drafts(["Fix the cart", "Always stop every container after testing"])
    assert (draft.rule, draft.ready) == ("Always stop every container after testing.", False)
