"""Groups the files that may repeat each other, so that only one group need be in memory."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from hardwon_transcripts.files import Head

_T = TypeVar("_T")


def families(heads: Sequence[Head]) -> list[list[Head]]:
    """The oldest come first, of the families and in each."""
    ordered = sorted(heads, key=lambda head: (head.time, head.file.modified, str(head.file.path)))
    return joined(ordered, lambda h: filter(None, (h.session, h.thread, h.origin, h.alias)))


def joined(items: Sequence[_T], names: Callable[[_T], Iterable[Hashable]]) -> list[list[_T]]:
    """Join the items that share a name, directly or through others. Their order is kept."""
    leaders = list(range(len(items)))
    firsts: dict[Hashable, int] = {}

    def leader(number: int) -> int:
        while (above := leaders[number]) != number:
            leaders[number] = number = leaders[above]
        return number

    for number, item in enumerate(items):
        for name in names(item):
            if (first := firsts.setdefault(name, number)) != number:
                leaders[leader(number)] = leader(first)
    groups: dict[int, list[_T]] = {}
    for number, item in enumerate(items):
        groups.setdefault(leader(number), []).append(item)
    return list(groups.values())
