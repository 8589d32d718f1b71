"""Scoring paths, regret, and the context that is written from them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_graph.experiences import Experience, Lesson
from hardwon_routing.alerts import Trouble
from hardwon_routing.paths import Similar, best_in_hindsight, realized_utility, regret, score_paths
from hardwon_routing.wording import alert_text, brief


def past(strategy, outcome, similarity=1.0, size=1):
    costs = {"calls": 16 * size, "tokens": 5500 * size, "seconds": 480 * size}
    return Similar(Experience(1, "", 0, "live", ("a.py",), outcome, strategy, **costs), similarity)


def scores(*similar):
    return {candidate.strategy: candidate for candidate in score_paths(similar)}


def test_without_evidence_the_priors_stand():
    found = [(one.strategy, one.success, one.calls) for one in score_paths([])]
    assert found[0] == ("test-first", 0.85, 18)
    assert set(found[1:]) == {("inspect-first", 0.78, 14), ("incremental", 0.82, 22)}


def test_a_prior_counts_as_four_observations():
    found = scores(past("test-first", "failure"))
    assert found["test-first"].success == pytest.approx(0.85 * 4 / 5)
    assert found["incremental"].success == 0.82


def test_evidence_counts_by_its_similarity_and_unknown_outcomes_not_at_all():
    close, loose = (scores(past("test-first", "failure", s))["test-first"] for s in (0.9, 0.2))
    assert close.utility < loose.utility < scores()["test-first"].utility
    assert scores(past("test-first", "unknown")) == scores()


def test_outcomes_overturn_the_priors():
    similar = [past("test-first", "failure"), past("incremental", "success")] * 2
    assert score_paths(similar)[0].strategy == "incremental"


def test_where_tasks_are_large_an_untried_path_does_not_look_cheap():
    best, *others = score_paths([past("inspect-first", "success", size=10)] * 5)
    assert best.strategy == "inspect-first"
    assert min(one.calls for one in others) > 100


def test_regret_is_the_best_alternative_less_what_was_realized():
    candidates = score_paths([])
    won, lost, unknown = (
        past("test-first", o).experience for o in ("success", "failure", "unknown")
    )
    assert regret(won, candidates) == candidates[1].utility - realized_utility(won)
    assert regret(lost, candidates) - regret(won, candidates) == pytest.approx(0.55)
    assert regret(unknown, candidates) is None


def test_hindsight_needs_two_paths_with_three_tries_each():
    mixed = [past("test-first", outcome) for outcome in ("success", "success", "failure")]
    assert best_in_hindsight(mixed + [past("incremental", "success")] * 2) is None
    assert best_in_hindsight(mixed + [past("incremental", "success")] * 3) == "incremental"
    assert best_in_hindsight([*mixed, past("incremental", "success")], tries=1) == "incremental"


def test_priors_alone_say_nothing():
    assert brief([], [], score_paths([])).text == ""
    assert "path" not in brief([], ["a.py"], score_paths([])).text


@pytest.mark.parametrize("others", [[], [past("incremental", "failure")]])
def test_a_path_that_the_evidence_does_not_tell_apart_only_joins_a_context(others):
    candidates = score_paths([*[past("inspect-first", "success")] * 9, *others])
    assert brief([], [], candidates).text == ""
    assert brief([], ["a.py"], candidates).text.splitlines()[1:] == [
        "Likely files: a.py",
        "Suggested path: inspect-first (read, then make one focused change).",
    ]


def test_a_path_that_did_clearly_better_is_a_context_by_itself_with_its_figures():
    candidates = score_paths([past("incremental", "success"), past("test-first", "failure")] * 3)
    context = brief([], [], candidates).context
    assert "Suggested path: incremental" in context.text
    assert "It worked in 3 of 3 similar tasks, and test-first in 0 of 3." in context.text
    assert brief([], [], candidates, told=context.topics).text == ""


def test_an_untried_path_is_suggested_only_where_a_task_has_failed():
    def advice(outcome):
        return brief([], ["a.py"], score_paths([past("inspect-first", outcome, 0.1)])).text

    assert "path: inspect-first" in advice("success")
    assert "path: test-first" in advice("failure")


def test_no_test_is_suggested_for_a_change_to_prose():
    candidates = score_paths([past("test-first", "success")] * 3)
    assert "test-first" not in brief([], ["README.md", "docs/use.rst"], candidates).text
    assert "test-first" in brief([], ["README.md", "a.py"], candidates).text


def test_a_file_that_the_agent_knows_of_is_listed_but_not_told():
    candidates = score_paths([past("test-first", "success")])
    alone, both = (brief([], f, candidates, known=["a.py"]) for f in (["a.py"], ["a.py", "b.py"]))
    assert (alone.text, alone.files) == ("", ("a.py",))
    assert ("a.py" in both.text, both.files) == (False, ("a.py", "b.py"))


def test_what_a_session_was_told_is_left_out():
    lessons, candidates = (
        [Lesson(1, "Oops", ("a.py",))],
        score_paths([past("test-first", "success")]),
    )
    told = brief(lessons, ["a.py"], candidates).context.topics
    assert brief(lessons, ["a.py"], candidates, told=told).text == ""
    later = brief(lessons, ["a.py", "b.py"], candidates, told=told)
    assert later.text.splitlines()[1:] == ["Likely files: b.py"]


def test_of_two_fixes_for_one_error_the_closer_is_given():
    lessons = [Lesson(1, "Oops", ("near.py",), 7), Lesson(2, "Oops", ("far.py",), 8)]
    context = brief(lessons, [], []).context
    assert ("near.py" in context.text, context.lessons) == (True, (7,))


names = st.integers(1, 900).map(lambda length: "n" * length)


@given(st.lists(st.tuples(st.text(max_size=200), names), max_size=8), st.lists(names, max_size=5))
def test_a_context_fits_its_limit_and_cuts_no_name(fixes, files):
    lessons = [Lesson(1, error, (name,)) for error, name in fixes]
    briefing = brief(lessons, files, score_paths([past("test-first", "success")]))
    assert len(briefing.text) <= 1400
    assert set(briefing.files) <= set(files)
    starts = ("[hardwon]", "Known fix: ", "Likely files: ", "Suggested path: ")
    assert all(line.startswith(starts) for line in briefing.text.splitlines())


def test_an_alert_names_another_path_and_prefers_one_that_has_worked():
    loop = Trouble("failure_loop", 3)
    assert "try inspect-first" in alert_text(loop, "test-first", score_paths([]))
    assert "try test-first" in alert_text(loop, "inspect-first", score_paths([]))
    proven = score_paths([past("incremental", "success")])
    assert "try incremental" in alert_text(loop, "test-first", proven)
