"""What a request cost at list prices, from the table that ships inside genai-prices."""

import math
import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, PriceContext, TieredPrices

from hardwon_transcripts.sessions import Request

SLOT_SECONDS = 900  # prices and local dates change only on a quarter of an hour
_MILLION = 1e6
_CONTEXTS: dict[str, PriceContext] = {
    "fast": {"speed": "fast"},
    "priority": {"service_tier": "priority"},
    "flex": {"service_tier": "flex"},
}
_RETIRED_FAST = r"opus-4-[67]"  # the table has no fast mode that is no longer sold
_RETIRED_FAST_FACTOR = 6.0
_LATEST = datetime(3000, 1, 1, tzinfo=UTC)
# As in `us.anthropic.<model>-v1:0`, which may be the end of an ARN.
_BEDROCK = r"(?:[a-z-]+\.){1,2}([a-z].+?)(?:-v\d+)?(?::\d+)?(?:\[1m\])?"


class _Rates:
    """A model's prices as floats, for each size of request at which one of them changes.

    The library's own arithmetic, in decimals and with checks, costs more than reading the
    request did. A test holds the two equal.
    """

    def __init__(self, prices: ModelPrice, factor: float | None) -> None:
        """`factor` multiplies the tokens' prices. None is for an unknown premium."""

        def first(*choices: Decimal | TieredPrices | None) -> Decimal | TieredPrices:
            return next((choice for choice in choices if choice is not None), Decimal(0))

        self.has_premium = factor is not None
        self.has_searches = prices.web_searches_kcount is not None
        self._scale = (factor or 1) / _MILLION
        fresh = first(prices.input_mtok)
        write = first(prices.cache_write_mtok, fresh)
        columns = (
            fresh,
            first(prices.output_mtok),
            first(prices.cache_write_5m_mtok, write),
            first(prices.cache_write_1h_mtok, write),
            first(prices.cache_read_mtok, fresh),
            first(prices.requests_kcount),
            first(prices.web_searches_kcount),
        )
        tiered = [column for column in columns if isinstance(column, TieredPrices)]
        starts = {-1, *(tier.start for column in tiered for tier in column.tiers)}
        self._tiers = [
            (start, [_rate(column, start + 1) for column in columns])
            for start in sorted(starts, reverse=True)
        ]
        self._lowest_step = min(starts - {-1}, default=math.inf)

    def cost(self, request: Request) -> float:
        sent, cached, reused = request.input, request.cache_write, request.cache_read
        size, rates = sent + cached + reused, self._tiers[-1][1]
        if size > self._lowest_step:
            rates = next(rates for start, rates in self._tiers if size > start)
        fresh, output, write, write_1h, read, requests, searches = rates
        for_an_hour = request.cache_write_1h and min(request.cache_write_1h, cached)
        return (requests + request.searches * searches) / 1000 + self._scale * (
            sent * fresh
            + request.output * output
            + (cached - for_an_hour) * write
            + for_an_hour * write_1h
            + reused * read
        )


def cost(request: Request) -> float | None:
    """US dollars at the prices of the request's day, or None if its model is not in the table."""
    rates = _rates(request.model, request.tier, request.time // SLOT_SECONDS)
    return rates.cost(request) if rates else None


def unpriced_extras(request: Request) -> list[str]:
    """What `cost` leaves out of a request whose model has a price."""
    if not (rates := _rates(request.model, request.tier, request.time // SLOT_SECONDS)):
        return []
    extras = [] if rates.has_premium else [f"the {request.tier} tier of {request.model}"]
    if request.searches and not rates.has_searches:
        extras.append(f"the web searches of {request.model}")
    return extras


_RATES: dict[int, _Rates] = {}  # by the identity of standard prices, which do not hash


@lru_cache(256)
def _rates(name: str, tier: str, slot: float) -> _Rates | None:
    if not (model := _model(name)):
        return None
    moment = datetime.fromtimestamp(slot * SLOT_SECONDS, UTC)
    standard = model.get_prices(moment)
    if not tier:
        key = id(standard)
        return _RATES.get(key) or _RATES.setdefault(key, _Rates(standard, 1.0))
    prices = model.get_prices(moment, _CONTEXTS.get(tier))
    return _Rates(prices, 1.0 if vars(prices) != vars(standard) else _factor(model, tier))


def _factor(model: ModelInfo, tier: str) -> float | None:
    """A tier's price over the standard one, for a day on which the table does not have it."""
    usual, special = (model.get_prices(_LATEST, c).output_mtok for c in (None, _CONTEXTS.get(tier)))
    if usual and special and usual != special:
        return _rate(special, 0) / _rate(usual, 0)
    if tier == "fast" and re.search(_RETIRED_FAST, model.id):
        return _RETIRED_FAST_FACTOR
    return 1.0 if tier == "flex" else None


@cache
def _model(name: str) -> ModelInfo | None:
    """The model at its maker's price, whichever gateway or cloud served it."""
    bare = name.rpartition("/")[2]  # as in `openai/gpt-5`
    references: list[tuple[str, str | None]] = [(name, None), (bare, None)]
    if on_bedrock := re.fullmatch(_BEDROCK, bare):
        references += [(on_bedrock[1], None), (bare, "aws")]
    for reference, provider in references:
        try:
            return calc_price(Usage(input_tokens=1), reference, provider_id=provider).model
        except LookupError:
            continue
    return None


def _rate(price: Decimal | TieredPrices, size: int) -> float:
    if isinstance(price, Decimal):
        return float(price)
    return float(next((t.price for t in reversed(price.tiers) if size > t.start), price.base))
