"""Sets of literals, and a quick way to tell which of them a text holds."""

import re
from collections.abc import Iterable
from functools import cached_property

# A short-lived process searches for each literal in turn, which needs no compiled pattern. After
# this many characters it pays to compile a pattern for each anchor, which finds many at once.
_WARM_UP = 20_000
_ANCHORS = "kp=:wgu-c"  # most literals hold one of these characters; the rarest come first

_Search = tuple[re.Pattern[str], dict[int | None, list[str]]]  # a pattern, its groups' literals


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
    """Match the anchor, which `re` finds quickly, then the text after it, then that before it."""
    parts = sorted((literal.partition(anchor) for literal in literals), key=lambda p: -len(p[2]))
    choices = (f"{re.escape(part[2])}(?<={re.escape(''.join(part))})()" for part in parts)
    # Only one choice matches at an anchor, so its group also lists the literals that it may hide.
    by_group: dict[int | None, list[str]] = {
        group: [
            lead + anchor + rest
            for lead, _, rest in parts
            if tail.startswith(rest) and (head.endswith(lead) or lead.endswith(head))
        ]
        for group, (head, _, tail) in enumerate(parts, 1)
    }
    return re.compile(f"{re.escape(anchor)}(?={'|'.join(choices)})"), by_group
