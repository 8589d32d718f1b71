"""Sets of literals, and a quick way to tell which of them a text holds."""

import re
from collections.abc import Iterable
from functools import cached_property

# One search for each literal needs nothing compiled, which suits a process that sees a line or a
# prompt. Once it has seen this many characters, one search for each of a few anchors repays that.
_WARM_UP = 20_000
_ANCHORS = "kp=:wgu-c"  # few characters that most literals hold one of, and the rarer first

_Search = tuple[re.Pattern[str], dict[int | None, list[str]]]  # with each group's literals


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Literals:
    def __init__(self, literals: Iterable[str]) -> None:
        self._literals = sorted(literals)
        self._seen = 0

    def within(self, text: str) -> set[str]:
        self._seen += len(text)
        if self._seen < _WARM_UP:
            return set(filter(text.__contains__, self._literals))
        searches, others = self._plan
        likely = set(others)
        for pattern, by_group in searches:
            if first := pattern.search(text):
                for group in {match.lastindex for match in pattern.finditer(text, first.start())}:
                    likely.update(by_group[group])
        return set(filter(text.__contains__, likely))

    @cached_property
    def _plan(self) -> tuple[list[_Search], list[str]]:
        """A search for each anchor, and the literals that hold none."""
        searches = []
        left = self._literals
        for anchor in _ANCHORS:
            if anchored := [literal for literal in left if anchor in literal]:
                searches.append(_search(anchor, anchored))
                left = [literal for literal in left if anchor not in literal]
        return searches, left


def _search(anchor: str, literals: list[str]) -> _Search:
    """`re` is quick to find one character. What follows it is tried first, and then what led."""
    parts = sorted((literal.partition(anchor) for literal in literals), key=lambda p: -len(p[2]))
    choices = (f"{re.escape(part[2])}(?<={re.escape(''.join(part))})()" for part in parts)
    # A match may hide the literals with no longer a tail, if they can stand at the same place.
    by_group: dict[int | None, list[str]] = {
        group: [
            lead + anchor + rest
            for lead, _, rest in parts
            if tail.startswith(rest) and (head.endswith(lead) or lead.endswith(head))
        ]
        for group, (head, _, tail) in enumerate(parts, 1)
    }
    return re.compile(f"{re.escape(anchor)}(?={'|'.join(choices)})"), by_group
