"""`hardwon usage`: its dates, its titles, and what it says of a cost that is too low."""

import time
from datetime import datetime

import pytest

from command_line import hardwon, hardwon_json
from hardwon_cli.lookback.periods import parse_time
from hardwon_testkit.transcripts import Claude


@pytest.fixture
def zone():
    if not hasattr(time, "tzset"):
        pytest.skip("A process cannot change its time zone here.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("now", "text", "end", "expected"),
    [
        ("2026-03-31T00:30+02:00", "7d", False, "2026-03-24T00:00+01:00"),
        ("2026-10-27T23:30+01:00", "1w", False, "2026-10-20T00:00+02:00"),
        ("2026-03-31T22:30+00:00", "1m", False, "2026-03-01T00:00+01:00"),
        ("2026-03-30T12:00+02:00", "1d", True, "2026-03-30T00:00+02:00"),
        ("2026-03-29T12:00+02:00", "12h", False, "2026-03-28T23:00+01:00"),
    ],
)
def test_a_span_of_days_is_cut_at_local_midnight(zone, now, text, end, expected):
    found = parse_time(text, datetime.fromisoformat(now), end=end)
    assert found == datetime.fromisoformat(expected).timestamp()


@pytest.mark.parametrize(
    ("by", "rows"),
    [
        ("week", [("2025-12-29", 220), ("2026-01-05", 110)]),
        ("month", [("2025-12", 110), ("2026-01", 220)]),
    ],
)
def test_weeks_and_months_are_listed_in_order(project, by, rows):
    for day in ("2026-01-05", "2025-12-31", "2026-01-04"):
        Claude(project, start=datetime.fromisoformat(day).timestamp()).reply().write()
    assert [
        (row["key"], row["tokens"]) for row in hardwon_json("usage", "--by", by)["rows"]
    ] == rows


def test_a_title_is_redacted_before_it_is_cut_and_stays_text(project):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    Claude(project).prompt(f"Push the branch with this one: {token}").reply().write()
    Claude(project).prompt("Fix \x1b[2Jthe\ncart " + "字" * 500).reply().write()
    text = hardwon("usage", "--by", "session").stdout
    assert "Fix the cart 字" in text
    assert "ghp_" not in text
    titles = sorted(row["title"] for row in hardwon_json("usage", "--by", "session")["rows"])
    assert (len(titles[0]), titles[1]) == (120, "[redacted: possible secret]")


def test_a_title_leaves_out_a_word_that_a_later_command_may_show_to_be_a_secret(project):
    Claude(project).prompt("Log in as ana, Otter42swims").shell("PW=Otter42swims ./login").write()
    [row] = hardwon_json("usage", "--by", "session")["rows"]
    assert row["title"] == "Log in as ana, …"


def test_the_ranking_marks_a_cost_that_leaves_something_out(project):
    Claude(project).shell("make", "Error: no", 2).reply(model="no-such-model").write()
    assert hardwon_json("reflect")["ranked"][0]["cost_is_partial"]
    assert "$0.01+" in hardwon("reflect").stdout


def test_a_count_that_cannot_be_right_is_said_and_left_as_it_is(project):
    Claude(project).reply({"type": "text", "text": "word " * 25_800}, output_tokens=410).write()
    text = hardwon("usage").stdout
    assert "$0.01+" in text
    assert "410 recorded for replies of 129,000 characters" in text
    totals = hardwon_json("usage")["totals"]
    assert (totals["output"], totals["doubtful_output"]) == (410, 410)
    assert totals["cost_is_partial"]


def test_a_premium_without_a_price_is_named(project):
    Claude(project).reply(model="claude-sonnet-4-6", speed="fast").write()
    assert "marked +: the fast tier of claude-sonnet-4-6." in hardwon("usage").stdout
