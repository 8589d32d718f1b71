import pytest

from hardwon_reflect.analysis import analyze
from hardwon_reflect.signals import measure
from hardwon_testkit.transcripts import Claude, read_all, read_one


def searches(number):
    transcript = Claude("/app")
    for n in range(number):
        if n % 2:
            transcript.read(f"{n}.py")
        else:
            transcript.shell(f"rg word{n}")
    return transcript


def test_each_signal_has_its_points():
    transcript = Claude("/app").shell("make", "boom", 2).shell("make", "boom", 2)
    transcript.shell("./other", "boom", 1).rejected("rm x")
    transcript.attachment("hook_blocking_error", hookEvent="PostToolUse", blockingError="lint")
    transcript.prompt("Stop hook feedback:\nno", isMeta=True).attachment("hook_cancelled")
    signals = measure(read_one(transcript))
    assert signals.reasons == [
        (4, "2 blocked actions"),
        (3, "3 failed tool calls"),
        (3, "a Stop hook sent the agent back once"),
        (2, "1 repeat of a failing command"),
        (1, "1 hook error"),
    ]
    assert signals.score == 13


@pytest.mark.parametrize(("number", "points"), [(19, 0), (20, 2), (22, 2), (30, 3)])
def test_searches_before_the_first_edit(number, points):
    signals = measure(read_one(searches(number).edit().read("later.py")))
    assert (signals.searches_before_edit, signals.score) == (number, points)


def test_searches_score_nothing_if_nothing_was_edited():
    transcript = searches(25).tool("Edit", {}, "Claude requested permissions to write", error=True)
    assert measure(read_one(transcript)).searches_before_edit == 0


def test_an_edit_in_the_shell_ends_the_searches_and_a_tail_is_none():
    transcript = (
        searches(20).shell("make | tail").shell("sed -i s/a/b/ a.py && pytest").read("a.py")
    )
    assert measure(read_one(transcript)).searches_before_edit == 20


@pytest.mark.parametrize(("tokens", "points"), [(4_999_999, 0), (10_000_000, 2), (90_000_000, 5)])
def test_length_scores_up_to_a_limit(tokens, points):
    transcript = Claude("/app").reply(input_tokens=tokens, output_tokens=0)
    assert measure(read_one(transcript)).score == points


def test_the_worst_sessions_rank_first_and_a_smooth_one_not_at_all():
    for failures in (1, 0, 3, 2):
        transcript = Claude("/app", f"s{failures}").prompt(f"Task {failures}")
        for number in range(failures):
            transcript.shell(f"./step{number}", "boom", 1)
        transcript.write()
    analysis = analyze(read_all()[1], top=2)
    assert (analysis.sessions, analysis.struggled) == (4, 3)
    assert [(r.session, r.score, r.prompt) for r in analysis.ranked] == [
        ("s3", 3, "Task 3"),
        ("s2", 2, "Task 2"),
    ]
