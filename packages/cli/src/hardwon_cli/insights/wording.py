"""The sentences that `hardwon status` and the panel's Experience page share."""

from collections.abc import Mapping
from typing import Any

ROUTING = "How often the path that scored best before a task was also the best in hindsight."
REGRET = "How much better another path promised to do than the one taken. Lower is better."


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("x") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def told(figures: Mapping[str, int]) -> str:
    kinds = {"contexts": "context", "rules": "saved rule", "alerts": "alert"}
    parts = [counted(figures[key], noun) for key, noun in kinds.items() if figures[key]]
    return ", ".join(parts) or "nothing yet"


def after_stops(figures: Mapping[str, int]) -> str:
    return "{corrected:,} then done right, {overruled:,} sent again with success".format(**figures)


def cost(status: Mapping[str, Any]) -> str:
    """What follows the number of tokens."""
    from hardwon_routing.calls import CHARS_PER_TOKEN

    if not (per_task := status["injected"]["per_task"]):
        return "added to the agent's context"
    return f"added to the agent's context, {per_task / CHARS_PER_TOKEN:,.0f} a task"
