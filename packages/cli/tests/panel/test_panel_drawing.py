"""Code spans, diffs and the charts' geometry."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_cli.panel import charts
from hardwon_cli.panel.diffs import DiffLine, file_diffs
from hardwon_cli.panel.rendering import prose, signed
from hardwon_reflect.changes import Change, Plan
from hardwon_transcripts.usage import Usage


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Use `a`, not `b`.", "Use <code>a</code>, not <code>b</code>."),
        ("`` echo `date` ``", "<code>echo `date`</code>"),
        ("one ` alone, and `` two", "one ` alone, and `` two"),
        ("`<b>` <i> **x** [a](b)", "<code>&lt;b&gt;</code> &lt;i&gt; **x** [a](b)"),
        ("{0} `{1}`", "{0} <code>{1}</code>"),
    ],
)
def test_only_code_spans_take_effect(text, html):
    assert prose(text) == html


@pytest.mark.parametrize(
    ("number", "form", "text"),
    [(1234, ",.0f", "+1,234"), (-0.12, ".0%", "−12%"), (0, ".1f", "±0.0"), (-0.004, ".0%", "±0%")],
)
def test_a_difference_that_rounds_to_zero_leans_neither_way(number, form, text):
    assert signed(number, form) == text


def test_a_diff_numbers_its_lines_and_puts_the_users_file_first(tmp_path):
    old = ["-- a/list\n", *(f"{number}\n" for number in range(2, 20))]
    new = [*old[1:], "@@ -1 +1 @@"]
    lesson = Change(tmp_path / ".hardwon" / "lessons" / "a.md", None, b"lesson\n")
    target = Change(tmp_path / "AGENTS.md", "".join(old).encode(), "".join(new).encode())
    theirs, ours = file_diffs(Plan("add", (lesson, target)), tmp_path)
    assert (theirs.name, ours.kind) == ("AGENTS.md", "created")
    assert theirs.lines[:2] == [DiffLine("removed", "-- a/list", 1), DiffLine("same", "2", 1)]
    assert DiffLine("gap") in theirs.lines
    assert theirs.lines[-1] == DiffLine("added", "@@ -1 +1 @@", 19)


@given(st.lists(st.floats(-1e12, 1e12)))
def test_an_axis_holds_zero_and_every_value(values):
    axis = charts.Axis.over(values, least_step=0.01)
    assert 0 in axis.ticks
    assert 2 <= len(axis.ticks) <= charts.GRID_STEPS + 2
    assert all(0 <= axis.y(value) <= 100 for value in values)


@given(
    st.dictionaries(st.dates(date(1970, 1, 1), date(2100, 1, 1)), st.integers(0, 10**9), min_size=1)
)
def test_a_calendar_loses_no_tokens_however_long_its_span(tokens):
    chart = charts.calendar({day: Usage(input=number) for day, number in tokens.items()})
    assert sum(column.usage.tokens for column in chart.columns) == sum(tokens.values())
    assert all(0 <= column.x <= 100.001 - chart.width for column in chart.columns)
    assert chart.width >= 100 / charts.MAX_COLUMNS
    assert 2 <= len(chart.labels) <= charts.DATE_LABELS


def test_months_name_their_year_only_where_it_changes():
    chart = charts.calendar({date(2025, 9, 20): Usage(input=1), date(2026, 2, 9): Usage(input=1)})
    assert [text for _, text in chart.labels] == ["Oct 2025", "Nov", "Dec", "Jan 2026", "Feb"]


def test_days_without_usage_keep_their_room_and_no_price_is_not_zero():
    first = date(2026, 3, 1)
    usage = {first: Usage(input=5), first + timedelta(4): Usage(input=5, unpriced_tokens=5)}
    chart = charts.calendar(usage, [first, first + timedelta(9)])
    assert [(column.x, column.usage.cost) for column in chart.columns] == [(0, 0), (40, None)]
