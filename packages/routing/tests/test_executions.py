"""Reading an execution's calls: alerts, the outcome, the path and the fixes."""

import pytest

from hardwon_graph.records import Alert, Call
from hardwon_routing.alerts import Trouble, find_trouble
from hardwon_routing.calls import has_one_cause
from hardwon_routing.outcomes import find_fixes, infer_outcome, infer_strategy
from hardwon_routing.wording import alert_text

# A letter for each call. Those without a fingerprint differ each time.
KINDS = {
    "e": {"category": "edit", "edited": True, "paths": ("a.py",)},
    "E": {"category": "edit", "edited": True, "paths": ("b.py",)},
    "r": {"category": "read"},
    "R": {"category": "read", "fingerprint": b"read"},
    "B": {"category": "read", "output_size": 50_000},
    "m": {"category": "read", "status": "failed", "error": "No such file"},
    "0": {"category": "search", "status": "empty", "fingerprint": b"grep"},
    "w": {"category": "wait", "fingerprint": b"sleep"},
    "x": {"category": "run"},
    "i": {"category": "install"},
    "p": {"category": "test", "passed": True, "fingerprint": b"test"},
    "P": {"category": "test", "passed": True, "checked": ("part",)},
    "f": {"category": "test", "passed": False, "error": "KeyError: 'a'", "fingerprint": b"test"},
    "F": {"category": "test", "passed": False, "error": "KeyError: 'exp'"},
    "g": {"category": "test", "passed": False, "error": "KeyError: 'b'", "fingerprint": b"test"},
    "n": {"category": "test", "status": "failed", "error": "command not found: pytest"},
    "&": {"category": "test", "status": "running"},
    "l": {"category": "lint", "passed": True, "fingerprint": b"lint"},
    "X": {"category": "run", "status": "failed", "error": "Error: no such table"},
    "Y": {"category": "run", "status": "failed", "error": "Error: no such column"},
    "T": {"category": "test", "status": "failed", "passed": False, "error": "KeyError: 'a'"},
    "=": {"category": "test", "status": "failed", "error": "KeyError: 'a'", "fingerprint": b"test"},
    "U": {"category": "test", "status": "failed", "passed": False, "error": "KeyError: 'u'"},
    "V": {"category": "lint", "status": "failed", "passed": False, "error": "unused name"},
    "?": {"category": "test", "passed": False, "error": "failed"},
    "!": {"category": "edit", "status": "failed", "paths": ("a.py",), "error": "not found"},
    "v": {"category": "vcs", "fingerprint": b"gh pr checks"},
    "c": {"category": "vcs", "git_move": "commit"},
    "C": {"category": "vcs", "git_move": "commit", "passed": True},
    "s": {"category": "vcs", "git_move": "sync", "edited": True},
    "A": {"category": "edit", "edited": True, "fingerprint": b"a patch that was not recorded"},
    "b": {"category": "build", "passed": False, "error": "undefined: cart"},
    "o": {"category": "edit", "status": "failed"},
    "d": {"category": "edit", "edited": True, "paths": ("README.md",)},
    "L": {"category": "lint", "passed": False, "error": "unused import", "fingerprint": b"lint"},
}


def calls(letters):
    return [
        Call(0, "tool", "", str(number).encode(), "ok", id=number)._replace(**KINDS[letter])
        for number, letter in enumerate(letters, start=1)
    ]


def alerts(letters, expected=0, seconds=1):
    """Each alert's kind, with the number of the call that raised it."""
    made, raised = calls(letters), []
    for count in range(1, len(made) + 1):
        if trouble := find_trouble(made[:count], expected, raised, count * seconds):
            raised.append(Alert(count * seconds, trouble.kind, ""))
    return [(alert.kind, alert.time // seconds) for alert in raised]


@pytest.mark.parametrize(
    ("letters", "alert"),
    [
        ("fff", ("failure_loop", 3)),
        ("=" + "r" * 16 + "=r=", ("failure_loop", 20)),
        ("eTeTreT", ("failure_loop", 7)),
        ("eFeFreFeFeF", ("failure_loop", 11)),
        ("XrYreX", ("failure_loop", 6)),
        ("TUVn", ("failure_loop", 4)),
        ("XxYxXxY", ("failure_loop", 7)),
        ("!r!r!", ("failure_loop", 5)),
        ("XRrRrR", ("repeated_calls", 6)),
        ("R" * 6, ("repeated_calls", 5)),
        ("eU" + "r" * 12 + "Xrrr", ("stagnation", 16)),
        ("XBBBxU", ("context_growth", 6)),
        ("X" + "x" * 30 + "U", ("over_budget", 32)),
    ],
)
def test_trouble_raises_its_alert(letters, alert):
    assert alerts(letters) == [alert]


@pytest.mark.parametrize(
    "letters",
    [
        "ep" * 60,
        "fep" * 10,
        "fegeLep",
        "0" * 12,
        "m" * 6,
        "ReReR",
        "RrRrR",
        "p" * 6,
        "v" * 8,
        "A" * 8,
        "ororo",
        "e" + "r" * 100,
        "B" * 10,
        "BBBXxU",
        "ex" * 100,
        "e" + "w" * 100,
        ("f" + "x" * 12) * 3,
        "TeUeVeXep",
        "nXn",
        "FrFrF",
        "?e?e?e?e?e?",
        "!!!!!re",
        "!re!re!re",
        "X" + "x" * 20 + "c" + "x" * 20 + "U",
        "XxU" + "x" * 40,
        ("F" + "x" * 12) * 6,
    ],
)
def test_ordinary_work_raises_none(letters):
    assert alerts(letters) == []


def test_commands_that_the_user_dictates_one_by_one_are_no_loop():
    made = [call._replace(time=call.id) for call in calls("XYX")]
    assert find_trouble(made, 0, [], 3).kind == "failure_loop"
    assert find_trouble(made, 0, [], 3, prompted=2.5) is None


@pytest.mark.parametrize(("apart", "is_loop"), [(0.1, False), (5, True)])
def test_commands_that_fail_side_by_side_are_one_try(apart, is_loop):
    made = [call._replace(time=call.id * apart, duration=2) for call in calls("XXX")]
    assert bool(find_trouble(made, 0, [], 20)) == is_loop


def test_similar_tasks_set_the_budget():
    reading, running = "X" + "xr" * 13 + "U", "X" + "x" * 30 + "U"
    assert (alerts(reading), alerts(reading, expected=8)) == ([], [("over_budget", 28)])
    assert alerts(running, expected=100) == []


def test_each_kind_fires_once_and_after_the_cooldown():
    raised = alerts("TTTBBB" + "T" * 9, seconds=30)
    assert raised == [("failure_loop", 3), ("context_growth", 9), ("stagnation", 15)]


@pytest.mark.parametrize(
    ("letters", "advice"),
    [
        ("eTeTeT", "try test-first"),
        ("eVeVeV", "try incremental"),
        ("V" + "r" * 14 + "U", "test one assumption"),
        ("XXX", "test one assumption"),
        ("!r!r!", "read those lines again"),
        ("R" * 5, "Use the result that you have"),
        ("nnn", "check the setup"),
    ],
)
def test_the_advice_fits_what_the_agent_is_stuck_at(letters, advice):
    text = alert_text(find_trouble(calls(letters), 0, [], 0), "inspect-first", [])
    assert advice in text
    assert ("test-first" in text) == ("T" in letters)


def test_an_error_that_says_nothing_is_not_quoted():
    assert "Current error" not in alert_text(Trouble("failure_loop", 3, "failed"), "test-first", [])


@pytest.mark.parametrize(
    ("letters", "outcome"),
    [
        ("fep", "success"),
        ("efp", "success"),
        ("el", "success"),
        ("efiP", "success"),
        ("eLlp", "success"),
        ("ef", "failure"),
        ("efl", "failure"),
        ("epL", "failure"),
        ("", "unknown"),
        ("p", "unknown"),
        ("epe", "unknown"),
        ("fel", "unknown"),
        ("efP", "unknown"),
        ("ep&", "unknown"),
        ("enl", "unknown"),
        ("epdd", "success"),
        ("efd", "unknown"),
        ("edf", "failure"),
        ("dpd", "unknown"),
        ("epcs", "success"),
        ("eps", "unknown"),
        ("epces", "unknown"),
        ("ec", "unknown"),
        ("eC", "success"),
        ("efC", "failure"),
        ("feC", "unknown"),
        ("eLC", "unknown"),
        ("ebl", "unknown"),
        ("ebp", "success"),
    ],
)
def test_the_outcome(letters, outcome):
    assert infer_outcome(calls(letters)) == outcome


@pytest.mark.parametrize(
    ("letters", "strategy"),
    [
        ("rfepep", "test-first"),
        ("repelep", "incremental"),
        ("reeefefep", "inspect-first"),
        ("lrep", "inspect-first"),
    ],
)
def test_the_path(letters, strategy):
    assert infer_strategy(calls(letters)) == strategy


def test_a_fix_is_the_edit_after_the_last_failure_and_not_the_tries_before():
    assert find_fixes(calls("fefEp")) == [("KeyError: 'a'", (1, 3), 4, ("b.py",))]


@pytest.mark.parametrize("letters", ["fe", "fp", "fel", "fepf", "feip", "neP", "meR"])
def test_an_edit_gets_no_credit_without_proof(letters):
    assert find_fixes(calls(letters)) == []


@pytest.mark.parametrize(
    "error",
    [
        "KeyError: 'exp'",
        "AttributeError: 'Invoice' object has no attribute 'lines'",
        "ModuleNotFoundError: No module named 'shop'",
        "error[E0425]: cannot find value `expiry` in this scope",
        "ReferenceError: cart is not defined",
        "undefined: parseToken",
        "AssertionError in test_expiry",
    ],
)
def test_an_error_that_names_something_of_its_own_has_one_cause(error):
    assert has_one_cause(error)


@pytest.mark.parametrize(
    "error",
    [
        "Assert.Equal() Failure: Values differ",
        "make: *** [Makefile:N: test] Error N",
        "error[E0308]: mismatched types",
        "[ERROR] <path> cannot find symbol",
        "error TS2322: Type 'string' is not assignable to type 'number'.",
        "Failed: DID NOT RAISE <class 'ValueError'>",
        "E501 Line too long (N > N)",
        "F401 `json` imported but unused",
        "N error Missing semicolon semi",
        "Execution failed for task ':test'.",
        "TypeError: Cannot read properties of undefined (reading 'length')",
        "OSError: cannot open '<path>'",
    ],
)
def test_any_other_error_may_have_many(error):
    assert not has_one_cause(error)
