"""How much a past experience resembles a prompt, and whether that is more than chance."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hardwon_graph.filenames import PathUse
from hardwon_graph.search import Entry, TermUse
from hardwon_routing.words import is_common

_COMMON_WEIGHT = 0.5  # of a word such as "fix", which a short history cannot know to be common
_LEAST_RARITY = 0.3  # of a term in every experience: a daily task still matches
_UNSEEN_ENTRIES = 10  # assumed beside the real ones, so that rarity means something from the first
_UNSEEN_FILES = 100  # the same for the files of a small project

RELEVANT = 0.25  # the least similarity at which an experience counts as evidence
# A close experience is evidence enough alone. The more there are, the more the nearest one
# resembles any prompt by chance, so the similarity needed grows from RELEVANT to _CLOSE.
_CLOSE = 0.7
_CLOSE_FROM = 1000  # experiences
_CLOSE_SHARE = 0.8  # a close experience has at least this share of the best similarity
_SHARED_TERMS = 2  # that are not common; one alone is too often a coincidence
_SHARED_COMMON_TERMS = 4  # or this many of any kind, as in "add returns a wrong result"
_REPEAT = 0.9  # the similarity at which the same words are enough, however common


class Neighbour(NamedTuple):
    entry: Entry
    similarity: float


def rarities(terms: Iterable[str], uses: Mapping[str, TermUse], size: int) -> dict[str, float]:
    """Each term's inverse frequency among `size` experiences: from 0 to 1, but never 0."""
    total = size + _UNSEEN_ENTRIES
    found = {}
    for term in terms:
        entries = uses[term].entries if term in uses else 0
        rarity = math.log(total / max(entries, 1) + 0.5) / math.log(total + 0.5)
        rarity = _LEAST_RARITY + (1 - _LEAST_RARITY) * rarity
        found[term] = rarity * _COMMON_WEIGHT if is_common(term) else rarity
    return found


def path_rarities(uses: Mapping[str, PathUse], tree_size: int) -> dict[str, float]:
    """The same among `tree_size` paths. One folder brings its term to many files at once."""
    total = tree_size + _UNSEEN_FILES
    return {
        term: math.log(1 + total / (1 + use.names + use.folders / 4)) / math.log(1 + total)
        for term, use in uses.items()
    }


def neighbours(
    weights: Mapping[str, float], entries: Sequence[Entry], rarity: Mapping[str, float]
) -> list[Neighbour]:
    """The entries by their cosine with the query, highest first. Equals keep their order."""
    query = {term: weight * rarity[term] for term, weight in weights.items()}
    length = math.hypot(*query.values())
    found = []
    for entry in entries:
        own = math.hypot(*[weight * rarity[term] for term, weight in entry.terms.items()])
        shared = sum(query[t] * entry.terms[t] * rarity[t] for t in entry.terms if t in query)
        found.append(Neighbour(entry, min(1.0, round(shared / (length * own or 1), 6))))
    return sorted(found, key=lambda neighbour: -neighbour.similarity)


def close_neighbours(
    weights: Mapping[str, float], ranked: Sequence[Neighbour], size: int
) -> list[Neighbour]:
    """Those that are much the same task as the query, in a history of `size` experiences."""
    needed = RELEVANT + (_CLOSE - RELEVANT) * min(1, math.log(size, _CLOSE_FROM)) ** 2
    own = {term for term in weights if not is_common(term)}
    return [
        neighbour
        for neighbour in ranked
        if neighbour.similarity >= max(needed, _CLOSE_SHARE * ranked[0].similarity)
        and (
            neighbour.similarity >= _REPEAT
            or len(own & neighbour.entry.terms.keys()) >= _SHARED_TERMS
            or len(weights.keys() & neighbour.entry.terms.keys()) >= _SHARED_COMMON_TERMS
        )
    ]


def votes(ranked: Iterable[Neighbour], group: Callable[[str], str] = str) -> dict[str, float]:
    """The share of neighbours, by squared similarity, that changed each file or group of files."""
    tally: dict[str, float] = {}
    total = 0.0
    for entry, similarity in ranked:
        total += similarity**2
        for key in dict.fromkeys(map(group, entry.files)):
            tally[key] = tally.get(key, 0) + similarity**2
    return {key: tally[key] / (total or 1) for key in sorted(tally, key=lambda key: -tally[key])}
