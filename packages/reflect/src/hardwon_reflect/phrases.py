"""Numbers and lists in plain words."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def compact(number: int) -> str:
    """As in 950, 27.7k and 69.3M."""
    for unit, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= unit * 0.99995:
            return f"{number / unit:.1f}{suffix}"
    return str(number)


def dollars(cost: float | None, *, partial: bool = False) -> str:
    """With a + if the cost is `partial`: known to leave something out."""
    if cost is None:
        return "unpriced"
    return ("<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}") + "+" * partial


def listing(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)
