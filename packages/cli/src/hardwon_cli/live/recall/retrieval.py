"""Finds the experiences that resemble a prompt, and the files that it is likely to touch."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hardwon_cli.live.recall import listing
from hardwon_cli.live.recall.fixes import is_nameable
from hardwon_graph import experiences, filenames, search
from hardwon_graph.store import Graph
from hardwon_routing import relevance
from hardwon_routing.features import Evidence, recent_shares, similar_shares
from hardwon_routing.files import likely_files
from hardwon_routing.paths import Similar
from hardwon_routing.relevance import Neighbour
from hardwon_routing.words import Query, read_prompt
from hardwon_transcripts.preambles import own_words, title

# Each costs the prompt hook time.
NEIGHBOURS = 40  # experiences compared with the prompt
LATEST_WORK = 12  # sessions or commits that count as recent
CANDIDATES = 10  # files from each source: similar tasks, their sessions, and recent work
MATCHED_FILES = 20  # candidates whose path has the prompt's words
BUSY_FILES = 5  # candidates that are changed most often
LONG_PROMPT_CHARS = 990  # about where a stored prompt is cut
MAX_NAMESAKES = 8  # a name that fits more files than this makes none of them a candidate
MAX_INDEXED_FILES = 20  # of one experience


class Match(NamedTuple):
    experience: int
    similarity: float  # from 0 to 1


class Recollection(NamedTuple):
    similar: tuple[Match, ...] = ()  # relevant experiences, the most similar first
    files: tuple[str, ...] = ()  # existing files, the likeliest first


def remember(db: sqlite3.Connection, experience: int, prompt: str, files: Sequence[str]) -> None:
    """Make an experience findable, in place of an earlier version of it."""
    search.add(db, search.Entry(experience, _query(prompt).weights, files[:MAX_INDEXED_FILES]))
    listing.add(db, files[:MAX_INDEXED_FILES])


def recall(
    db: sqlite3.Connection, prompt: str, tree: str, opened: Collection[str] = ()
) -> Recollection:
    """Finds nothing if the prompt has nothing to do with what was done here before."""
    evidence = gather(db, prompt, tree, opened)
    if evidence is None:
        return Recollection()
    files = likely_files(evidence)
    close = relevance.close_neighbours(evidence.query.weights, evidence.neighbours, evidence.size)
    if not files and not close:
        return Recollection()
    relevant = [n for n in evidence.neighbours if n.similarity >= relevance.RELEVANT]
    return Recollection(_matches(relevant), tuple(files))


def similar(db: sqlite3.Connection, text: str, limit: int) -> tuple[Match, ...]:
    """The experiences that share any term with `text`, the most similar first."""
    found, _, _ = _search(db, read_prompt(text), search.size(db), max(limit, NEIGHBOURS))
    return _matches(found[:limit])


def load_similar(graph: Graph, matches: Iterable[Match]) -> list[Similar]:
    similarity = dict(matches)
    found = experiences.get_experiences(graph, list(similarity))
    return [Similar(experience, similarity[experience.id]) for experience in found]


def gather(
    db: sqlite3.Connection, prompt: str, tree: str, opened: Collection[str] = ()
) -> Evidence | None:
    """Read all that bears on a prompt, at a cost that is bounded. None without any experience.

    `opened` has the files that the asking session has read or edited so far.
    """
    size = search.size(db)
    query = _query(prompt)
    if not size or not query.weights:
        return None
    neighbours, term_uses, rarity = _search(db, query, size, NEIGHBOURS)
    tree_size = filenames.listing(db).files
    path_uses = filenames.term_uses(db, query.weights)
    named = _named(db, query)
    path_rarity = relevance.path_rarities(path_uses, tree_size)
    wanted = {term: query.weights[term] * rarity[term] * path_rarity[term] for term in path_uses}
    similar_work = search.work_of(db, [neighbour.entry.experience for neighbour in neighbours])
    latest_work = search.latest_work(db, LATEST_WORK)
    shares = (
        relevance.votes(neighbours),
        similar_shares(neighbours, similar_work),
        recent_shares(latest_work),
    )
    guessed = [
        *(path for ranked in shares for path in _existing(ranked, tree, CANDIDATES)),
        *filenames.nearest(db, wanted, MATCHED_FILES),
        *search.busiest_files(db, BUSY_FILES),
    ]
    identified = (path for path, fits in named.items() if fits <= MAX_NAMESAKES)
    candidates = _existing([*identified, *filter(is_news, guessed)], tree)
    file_uses = search.file_uses(db, candidates, query.weights)
    return Evidence(
        query,
        size,
        term_uses,
        rarity,
        neighbours,
        tree_size,
        path_uses,
        named,
        candidates,
        file_uses,
        similar_work,
        latest_work,
        is_long=len(prompt) >= LONG_PROMPT_CHARS,
        is_plan=not own_words(prompt),
        under_way=bool(opened),
    )


def is_news(path: str) -> bool:
    """False for an instruction file, which an agent is given without asking."""
    name = path.rpartition("/")[2]
    if not (name.endswith(".md") and name[:2].isupper()):  # which spares most hooks the import
        return True
    from hardwon_transcripts.agents.registry import PROJECT_TARGETS

    return name not in PROJECT_TARGETS


def _query(prompt: str) -> Query:
    """A harness's preamble and a link's address say nothing about the task."""
    words = title(prompt).split()
    return read_prompt(" ".join(word for word in words if "://" not in word))


def _search(
    db: sqlite3.Connection, query: Query, size: int, limit: int
) -> tuple[list[Neighbour], Mapping[str, search.TermUse], dict[str, float]]:
    uses = search.term_uses(db, query.weights)
    rarity = relevance.rarities(query.weights, uses, size)
    entries = search.nearest(db, {t: query.weights[t] * rarity[t] ** 2 for t in uses}, limit)
    others = {term for entry in entries for term in entry.terms}.difference(rarity)
    rarity |= relevance.rarities(others, search.term_uses(db, others), size)
    return relevance.neighbours(query.weights, entries, rarity)[:limit], uses, rarity


def _named(db: sqlite3.Connection, query: Query) -> dict[str, int]:
    named: dict[str, int] = {}
    for mention in query.named:
        paths = filenames.named(db, mention)
        named |= {path: min(len(paths), named.get(path, len(paths))) for path in paths}
    return named


def _existing(paths: Iterable[str], tree: str, limit: int | None = None) -> list[str]:
    return list(islice((path for path in dict.fromkeys(paths) if is_nameable(path, tree)), limit))


def _matches(neighbours: Iterable[Neighbour]) -> tuple[Match, ...]:
    return tuple(Match(entry.experience, similarity) for entry, similarity in neighbours)
