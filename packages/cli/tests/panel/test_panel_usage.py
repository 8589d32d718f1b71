"""The Usage page's periods, and the way from it to a session and back."""

import html
import re
import time
from datetime import date, datetime, timedelta
from urllib.parse import parse_qsl

import pytest

from hardwon_testkit.transcripts import DAY, Claude

TODAY = datetime.now().astimezone().date()
MILLION = {"model": "claude-sonnet-4-6", "input_tokens": 0, "output_tokens": 1_000_000}  # $15


def spend(project, day, second=43_200):
    start = datetime.fromisoformat(str(day)).timestamp() + second
    Claude(project, start=start - 2).reply(**MILLION).write()


def fields_of(page, pattern):
    """The query of the first link whose tag and text fit `pattern`."""
    links = re.finditer(r'<a [^>]*href="[^"?]*\?([^"]*)".*?</a>', page.html, re.DOTALL)
    return next(dict(parse_qsl(html.unescape(a[1]))) for a in links if re.search(pattern, a[0]))


def test_a_range_takes_in_both_its_days_whole_and_shows_them(visitor, project):
    for day, second in [("01-31", DAY - 1), ("02-01", 0), ("02-28", DAY - 1), ("03-01", 0)]:
        spend(project, f"2026-{day}", second)
    february = fields_of(visitor.get("usage"), "February 2026")
    for fields in (february, {"first": "2026-02-28", "last": "2026-02-01"}):
        assert (
            "1 Feb 2026 to 28 Feb 2026 Estimated cost $30.00" in visitor.get("usage", **fields).text
        )
    assert "Estimated cost $45.00" in visitor.get("usage", first="2026-02-01", last="").text
    assert (
        "Estimated cost $60.00" in visitor.get("usage", first="0001-01-01", last="9999-12-31").text
    )
    assert "first" not in fields_of(visitor.get("usage", **february), "All time")


def test_last_month_is_one_link_away(visitor, project):
    last = TODAY.replace(day=1) - timedelta(1)
    spend(project, last), spend(project, TODAY, 0)
    fields = fields_of(visitor.get("usage", projects="this"), 'id="month-1"')
    assert (date.fromisoformat(fields["last"]), fields["projects"]) == (last, "this")
    assert "Estimated cost $15.00" in visitor.get("usage", **fields).text


@pytest.mark.parametrize("text", ["soon", "2026-02-30"])
def test_a_date_that_is_none_is_refused(visitor, text):
    assert visitor.get("usage", first=text).status == 400


def test_a_session_opens_whole_under_its_title_and_leads_back(visitor, project):
    transcript = Claude(project, start=time.time() - 20 * DAY).prompt("Fix <b>the</b> cart")
    transcript.reply(**MILLION).time += 19 * DAY
    transcript.prompt("Go on").reply(**MILLION).shell("make", "no", 2).write()
    visitor.post("find", period="7d", projects="all")
    usage = visitor.get("usage", period="7d")
    assert "Estimated cost $15.00" in usage.text
    session = visitor.get("session", **fields_of(usage, "Fix &lt;b&gt;the"))
    assert re.search(r"<h1[^>]*>Fix &lt;b&gt;the", session.html)
    assert "Cost $30.00" in session.text
    assert "This is the whole session" in session.text
    assert fields_of(session, 'class="back" href="[^"]*usage')["period"] == "7d"


def test_a_cost_that_leaves_something_out_is_marked_wherever_it_shows(visitor, project):
    Claude(project).prompt("Fix it").reply(**MILLION).reply(model="home-made").write()
    usage = visitor.get("usage")
    assert re.search(r'class="readout"[^<]*\$15\.00\+', usage.html)
    assert 'class="partial"' in usage.html
    session = visitor.get("session", **fields_of(usage, "Fix it"))
    assert "Cost $15.00+" in session.text
    assert "110 tokens of home-made" in session.text
    assert "whole session" not in session.text
