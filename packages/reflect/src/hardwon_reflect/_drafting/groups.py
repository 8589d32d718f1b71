"""Sorts sightings into groups, and counts what those have in common."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.sightings import Name, Sighting

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")
_QUOTE_CHARS = 120


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_name(sightings: Iterable[Sighting[_Item]]) -> dict[Name, list[Sighting[_Item]]]:
    return grouped(sightings, lambda sighting: sighting.name)


def commonest(values: Iterable[_Key]) -> list[_Key]:
    return [value for value, _ in Counter(values).most_common()]


def session_count(sightings: Iterable[Sighting[Any]]) -> int:
    return len({sighting.session for sighting in sightings})


def recurs(sightings: Sequence[Sighting[Any]]) -> bool:
    return len(sightings) >= tuning.DRAFT_TIMES or session_count(sightings) >= tuning.DRAFT_SESSIONS


def shared(sightings: Iterable[Sighting[_Item]], value: Callable[[_Item], _Key]) -> list[_Key]:
    """The values that two or more sessions have in their details, the most widespread first."""
    pairs = dict.fromkeys((value(sighting.detail), sighting.session) for sighting in sightings)
    counts = Counter(found for found, _ in pairs if found)
    return [found for found, count in counts.most_common() if count >= tuning.DRAFT_SESSIONS]


def spans(texts: Iterable[str], most: int = tuning.NAMES_IN_A_RULE) -> list[str]:
    """The commonest of these redacted texts, as Markdown code."""
    shown = commonest(text for text in texts if text and text != excerpts.POSSIBLE_SECRET)
    return [excerpts.code(excerpts.cut(text, _QUOTE_CHARS)) for text in shown[:most]]
