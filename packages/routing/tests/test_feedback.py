"""What a prompt says of the work before it."""

import pytest

from hardwon_routing.feedback import user_verdict

VERDICTS = {
    "failure": [
        "Still broken",
        "nope, didn't work. Look at the logs",
        "The login tests are still failing on CI",
        "It's still showing the old price",
        "same error again",
        "That doesn't work.",
        "還是不行",
    ],
    "success": ["ok, works. great", "It's working now. Commit it", "Perfect! Next", "修好了"],
    "unknown": [
        "",
        "Is it still failing?",
        "Check that it still fails without the patch",
        "If the tests still fail, skip them",
        "Make sure the export still does not leak ids",
        "Still images should load lazily",
        "The same error type should be used in both",
        "Not working hours should be grey",
        "Works now, but the total is wrong",
        "it works?",
        "Working directory should be the root",
        "Perfect numbers need a function of their own",
        "Commit this and push",
    ],
}


@pytest.mark.parametrize(
    ("prompt", "verdict"), [(one, verdict) for verdict, some in VERDICTS.items() for one in some]
)
def test_only_plain_words_at_the_start_are_a_verdict(prompt, verdict):
    assert user_verdict(prompt) == verdict
