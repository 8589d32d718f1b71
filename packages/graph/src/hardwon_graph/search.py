"""The index of experiences: which terms each prompt had, and which files went with them.

The caller makes the terms and owns the transaction. These are plain tables and not FTS5, which can
weigh neither a query's terms nor a document's, and whose cost grows with every common word.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from hardwon_graph import filenames

_MAX_POSTINGS = 3000  # read for one query, rarest terms first: bounds its cost in any history
_COMMON_SHARE = 0.25  # unread terms count too, once they weigh this share of those that were read
_MAX_WORK_ENTRIES = 300  # read for the files of sessions, newest first
_MAX_SESSION_CALLS = 500  # read for the files that a session has opened
_HALF_LIFE = 100  # experiences after which a file's heat has halved
_SCALE = 100  # weights are stored in hundredths: one byte, and exact when taken back

SCHEMA = (
    """CREATE TABLE search_entries (
        number INTEGER PRIMARY KEY, experience INTEGER NOT NULL UNIQUE,
        terms TEXT NOT NULL, files TEXT NOT NULL)""",
    """CREATE TABLE search_terms (
        term TEXT PRIMARY KEY, entries INTEGER NOT NULL, weight INTEGER NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE search_postings (
        term TEXT, entry INTEGER, weight INTEGER NOT NULL,
        PRIMARY KEY (term, entry)) WITHOUT ROWID""",
    """CREATE TABLE search_files (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE,
        entries INTEGER NOT NULL, latest INTEGER NOT NULL, heat REAL NOT NULL)""",
    "CREATE INDEX search_files_by_use ON search_files (entries)",
    """CREATE TABLE search_file_terms (
        file INTEGER, term TEXT, weight INTEGER NOT NULL,
        PRIMARY KEY (file, term)) WITHOUT ROWID""",
    *filenames.SCHEMA,
)

# CROSS JOIN fixes the order of the loops, so that every posting is found by its key.
_EVERY_ENTRY = "json_each(:query) AS query CROSS JOIN search_postings ON term = query.key"
_LATEST_ENTRIES = """json_each(:query) AS query CROSS JOIN search_postings ON term = query.key
    AND entry IN (
        SELECT entry FROM search_postings WHERE term = :term ORDER BY entry DESC LIMIT :window)"""


class Entry(NamedTuple):
    """An experience, as indexed."""

    experience: int
    terms: dict[str, float]
    files: Sequence[str]


class TermUse(NamedTuple):
    entries: int  # how many have the term
    weight: float  # its weights in them, summed


class FileUse(NamedTuple):
    entries: int  # how many have the file
    heat: float  # like `entries`, with older ones fading
    terms: dict[str, float]  # of the terms asked for: their weights in those entries, summed


class Work(NamedTuple):
    """The files that one session changed in all its tasks, or those of one commit."""

    experiences: list[int]
    files: dict[str, None]  # a set that keeps its order


def add(db: sqlite3.Connection, entry: Entry) -> None:
    """Index an experience, in place of what was indexed for it before."""
    known = db.execute(
        "SELECT number FROM search_entries WHERE experience = ?", (entry.experience,)
    ).fetchone()
    (number,) = (
        known or db.execute("SELECT coalesce(max(number), 0) + 1 FROM search_entries").fetchone()
    )
    remove(db, entry.experience)
    terms = {term: round(weight * _SCALE) for term, weight in entry.terms.items()}
    files = list(dict.fromkeys(entry.files))
    db.execute(
        "INSERT INTO search_entries VALUES (?, ?, ?, ?)",
        (number, entry.experience, _json(terms), _json(files)),
    )
    # A long prompt shares terms with everything, so its postings count for less.
    length = sum(weight * weight for weight in entry.terms.values()) ** 0.5 or 1
    db.executemany(
        "INSERT INTO search_postings VALUES (?, ?, ?)",
        [(term, number, round(weight / length)) for term, weight in terms.items()],
    )
    _tally(db, number, terms, files, +1)


def remove(db: sqlite3.Connection, experience: int) -> None:
    row = db.execute(
        "SELECT number, terms, files FROM search_entries WHERE experience = ?", (experience,)
    ).fetchone()
    if row:
        number, terms, files = row[0], json.loads(row[1]), json.loads(row[2])
        db.execute("DELETE FROM search_entries WHERE number = ?", (number,))
        db.executemany(
            "DELETE FROM search_postings WHERE term = ? AND entry = ?", [(t, number) for t in terms]
        )
        _tally(db, number, terms, files, -1)


def size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM search_entries").fetchone()[0])


def term_uses(db: sqlite3.Connection, terms: Collection[str]) -> dict[str, TermUse]:
    """Those of the terms that some entry has."""
    rows = db.execute(
        """SELECT term, entries, weight FROM search_terms
        WHERE term IN (SELECT value FROM json_each(?))""",
        (_json(list(terms)),),
    )
    return {term: TermUse(entries, weight / _SCALE) for term, entries, weight in rows}


def nearest(db: sqlite3.Connection, weights: Mapping[str, float], limit: int) -> list[Entry]:
    """Entries that share much weight with the query, newest first: `limit`, or up to twice that.

    The rarer terms are looked up in all of history. If they find little, or those that are too
    common for this carry much weight, the latest entries with one of these are searched too.
    """
    uses = term_uses(db, weights)
    rare: dict[str, float] = {}
    common: dict[str, float] = {}
    room = _MAX_POSTINGS
    for term in sorted(uses, key=uses.__getitem__):
        room -= uses[term].entries
        (rare if room >= 0 else common)[term] = weights[term]
    found = _best(db, _EVERY_ENTRY, {"query": _json(rare), "limit": limit})
    if common and (len(found) < limit or sum(common.values()) > _COMMON_SHARE * sum(rare.values())):
        window = {
            "term": next(iter(common)),
            "window": max(limit, _MAX_POSTINGS // 2 // len(common)),
        }
        found += _best(db, _LATEST_ENTRIES, {"query": _json(common), "limit": limit, **window})
    rows = db.execute(
        """SELECT experience, terms, files FROM search_entries
        WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number DESC""",
        (_json(found),),
    )
    return [_entry(*row) for row in rows]


def entries_with(db: sqlite3.Connection, paths: Collection[str]) -> list[Entry]:
    """The entries that have any of these files. It reads every entry, so is not for hooks."""
    rows = db.execute(
        """SELECT experience, terms, files FROM search_entries WHERE EXISTS (
            SELECT 1 FROM json_each(files) WHERE value IN (SELECT value FROM json_each(?)))""",
        (_json(list(paths)),),
    )
    return [_entry(*row) for row in rows]


def work_of(db: sqlite3.Connection, experiences: Collection[int]) -> list[Work]:
    """The sessions and commits that these experiences belong to."""
    rows = db.execute(
        """WITH asked (id) AS (SELECT value FROM json_each(:ids))
        SELECT session, experience, files FROM search_entries
        LEFT JOIN executions ON task = experience WHERE experience IN (
            SELECT id FROM asked UNION SELECT * FROM (
                SELECT task FROM executions
                WHERE session IN (SELECT session FROM executions WHERE task IN asked)
                ORDER BY id DESC LIMIT :limit))""",
        {"ids": _json(list(experiences)), "limit": _MAX_WORK_ENTRIES},
    )
    return _grouped(rows)


def latest_work(db: sqlite3.Connection, limit: int) -> list[Work]:
    """The last sessions and commits that changed a file, newest first."""
    rows = db.execute(
        """SELECT session, experience, files FROM tasks
        CROSS JOIN search_entries ON experience = tasks.id LEFT JOIN executions ON task = tasks.id
        WHERE files != '[]' ORDER BY time DESC, tasks.id DESC LIMIT ?""",
        (_MAX_WORK_ENTRIES,),
    )
    return _grouped(rows, limit)


def opened_in(db: sqlite3.Connection, session: int) -> set[str]:
    """The files that a session has lately read or edited."""
    rows = db.execute(
        """SELECT DISTINCT value FROM (
            SELECT paths FROM executions CROSS JOIN calls ON execution = executions.id
            WHERE session = ? ORDER BY executions.id DESC, calls.id DESC LIMIT ?
        ), json_each(paths)""",
        (session, _MAX_SESSION_CALLS),
    )
    return {path for (path,) in rows}


def busiest_files(db: sqlite3.Connection, limit: int) -> list[str]:
    rows = db.execute("SELECT path FROM search_files ORDER BY entries DESC LIMIT ?", (limit,))
    return [path for (path,) in rows]


def file_uses(
    db: sqlite3.Connection, paths: Collection[str], terms: Collection[str]
) -> dict[str, FileUse]:
    """Those of the files that some entry has."""
    rows = db.execute(
        """SELECT path, entries, (SELECT max(number) FROM search_entries) - latest, heat, (
            SELECT json_group_object(term, weight / ?) FROM search_file_terms
            WHERE file = id AND term IN (SELECT value FROM json_each(?))
        ) FROM search_files WHERE path IN (SELECT value FROM json_each(?))""",
        (float(_SCALE), _json(list(terms)), _json(list(paths))),
    )
    return {
        path: FileUse(entries, max(0.0, heat) * _faded(age), json.loads(found))
        for path, entries, age, heat, found in rows
    }


def _grouped(rows: Iterable[tuple[int | None, int, str]], limit: int = -1) -> list[Work]:
    found: dict[int, Work] = {}
    for session, experience, files in rows:
        if (key := session or -experience) not in found and len(found) == limit:
            break
        work = found.setdefault(key, Work([], {}))
        work.experiences.append(experience)
        work.files.update(dict.fromkeys(json.loads(files)))
    return list(found.values())


def _tally(
    db: sqlite3.Connection, number: int, terms: Mapping[str, int], files: Sequence[str], sign: int
) -> None:
    """Count an entry into the totals, or out of them."""
    db.executemany(
        """INSERT INTO search_terms VALUES (?, ?, ?) ON CONFLICT (term) DO UPDATE
        SET entries = entries + excluded.entries, weight = weight + excluded.weight""",
        [(term, sign, sign * weight) for term, weight in terms.items()],
    )
    for path in files:
        db.execute("INSERT OR IGNORE INTO search_files VALUES (NULL, ?, 0, 0, 0)", (path,))
        file, before, heat = db.execute(
            "SELECT id, latest, heat FROM search_files WHERE path = ?", (path,)
        ).fetchone()
        latest = max(before, number)
        db.execute(
            "UPDATE search_files SET entries = entries + ?, latest = ?, heat = ? WHERE id = ?",
            (sign, latest, heat * _faded(latest - before) + sign * _faded(latest - number), file),
        )
        db.executemany(
            """INSERT INTO search_file_terms VALUES (?, ?, ?)
            ON CONFLICT (file, term) DO UPDATE SET weight = weight + excluded.weight""",
            [(file, term, sign * weight) for term, weight in terms.items()],
        )
        if sign < 0:
            db.execute("DELETE FROM search_file_terms WHERE file = ? AND weight = 0", (file,))
            db.execute("DELETE FROM search_files WHERE id = ? AND entries = 0", (file,))
    if sign < 0:
        db.executemany("DELETE FROM search_terms WHERE term = ? AND entries = 0", zip(terms))


def _best(db: sqlite3.Connection, postings: str, parameters: Mapping[str, object]) -> list[int]:
    rows = db.execute(
        f"""SELECT entry FROM {postings}
        GROUP BY entry ORDER BY sum(weight * query.value) DESC, entry DESC LIMIT :limit""",
        parameters,
    )
    return [entry for (entry,) in rows]


def _entry(experience: int, terms: str, files: str) -> Entry:
    weights = {term: weight / _SCALE for term, weight in json.loads(terms).items()}
    return Entry(experience, weights, json.loads(files))


def _faded(age: int) -> float:
    return float(0.5 ** (max(0, age) / _HALF_LIFE))


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
