from datetime import UTC, datetime, timedelta, timezone

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_transcripts.prices import cost
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.usage import Ledger, Usage

MODELS = ["claude-sonnet-4-5", "claude-opus-4-6", "claude-3-5-haiku-20241022", "gpt-5", "gpt-5.4"]
COUNT = st.integers(0, 300_000)
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()


def request(model="gpt-5", time=NOON, fresh=1000, read=0):
    return Request(time, "id", model, fresh, 100, 0, read)


@given(st.sampled_from(MODELS), st.integers(1_700_000_000, 1_800_000_000), *[COUNT] * 5)
def test_a_request_costs_what_the_library_says(model, time, fresh, output, short, long, read):
    usage = genai_prices.Usage(
        input_tokens=fresh + short + long + read,
        output_tokens=output,
        cache_write_tokens=short + long,
        cache_write_1h_tokens=long,
        cache_read_tokens=read,
    )
    moment = datetime.fromtimestamp(time, UTC)
    expected = genai_prices.calc_price(usage, model, genai_request_timestamp=moment).total_price
    found = cost(Request(time, "id", model, fresh, output, short + long, read, long))
    assert found == pytest.approx(float(expected))


def test_many_small_requests_do_not_reach_the_long_context_price():
    one = request("claude-sonnet-4-5", fresh=150_000)
    assert Usage.of([one] * 3).cost == pytest.approx(3 * cost(one))


def test_an_unknown_model_is_unpriced_and_not_free():
    unknown = request("no-such-model")
    assert Usage.of([unknown]).cost is None
    mixed = Usage.of([unknown, request()])
    assert (mixed.cost, mixed.unpriced_tokens) == (cost(request()), 1100)
    assert mixed.unpriced_models == {"no-such-model"}


def test_the_hit_rate_is_of_all_input():
    assert Usage.of([request(fresh=250, read=750)]).cache_hit_rate == 0.75
    assert Usage().cache_hit_rate is None


def test_days_are_those_of_the_zone():
    requests = [request(), request(time=NOON + 11 * 3600)]
    ledger = Ledger("day", "agent", zone=timezone(timedelta(hours=2)))
    ledger.add(Session("s", "codex", "/app", "/app", requests=requests))
    assert list(ledger.rows["day"]) == ["2026-03-01", "2026-03-02"]
    assert ledger.rows["agent"] == {"codex": ledger.totals}


def test_a_week_starts_on_monday_and_a_month_on_its_first_day():
    requests = [request(time=NOON + days * 86_400) for days in (-1, 0, 1)]  # Saturday to Monday
    ledger = Ledger("week", "month", zone=UTC)
    ledger.add(Session("s", "codex", "/app", "/app", requests=requests))
    counted = {key: used.requests for rows in ledger.rows.values() for key, used in rows.items()}
    assert counted == {"2026-02-23": 2, "2026-03-02": 1, "2026-02": 1, "2026-03": 2}
