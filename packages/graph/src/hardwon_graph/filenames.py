"""The index of a project's file names, by the terms in them.

It is a cache of a listing, so it may lag behind the disk. The caller makes the terms and owns the
transaction.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hardwon_graph._columns import holds_secret

_MAX_POSTINGS = 1500  # read for one query, rarest terms first: bounds its cost in any repository
_MAX_NAMESAKES = 200  # files of one name that are considered
_FOLDER_WEIGHT = 0.4  # of a term in a folder, against one in the file's own name

SCHEMA = (
    """CREATE TABLE search_paths (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, name TEXT NOT NULL)""",
    "CREATE INDEX search_paths_by_name ON search_paths (name)",
    """CREATE TABLE search_path_terms (
        term TEXT PRIMARY KEY, names INTEGER NOT NULL, folders INTEGER NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE search_path_postings (
        term TEXT, in_name INTEGER, path INTEGER, weight INTEGER NOT NULL,
        PRIMARY KEY (term, in_name, path)) WITHOUT ROWID""",
    """CREATE TABLE search_listing (
        id INTEGER PRIMARY KEY, files INTEGER NOT NULL, complete INTEGER NOT NULL)""",
    "INSERT INTO search_listing VALUES (1, 0, 0)",
)


class FileName(NamedTuple):
    path: str
    name_terms: Collection[str]
    folder_terms: Collection[str]


class PathUse(NamedTuple):
    names: int  # files with the term in their name
    folders: int  # files with it in a folder above them


class Listing(NamedTuple):
    files: int
    complete: bool  # whether a listing has been made, and all of the last one is indexed


def is_storable(path: str) -> bool:
    """False for a path with a secret in it, which the graph leaves out."""
    return not holds_secret(path)


def add(db: sqlite3.Connection, files: Iterable[FileName]) -> None:
    """Index the files that are not indexed yet, except those with a secret in their names."""
    added = []
    for file in (file for file in files if is_storable(file.path)):
        cursor = db.execute(
            "INSERT OR IGNORE INTO search_paths VALUES (NULL, ?, ?)",
            (file.path, file.path.rpartition("/")[2].lower()),
        )
        if cursor.rowcount and cursor.lastrowid:
            added.append((cursor.lastrowid, file))
    db.executemany("INSERT INTO search_path_postings VALUES (?, ?, ?, ?)", _postings(added))
    _tally(db, [file for _, file in added], +1)


def remove(db: sqlite3.Connection, files: Iterable[FileName]) -> None:
    removed = []
    for file in files:
        if row := db.execute("SELECT id FROM search_paths WHERE path = ?", (file.path,)).fetchone():
            db.execute("DELETE FROM search_paths WHERE id = ?", (row[0],))
            removed.append((row[0], file))
    db.executemany(
        "DELETE FROM search_path_postings WHERE term = ? AND in_name = ? AND path = ?",
        [posting[:3] for posting in _postings(removed)],
    )
    _tally(db, [file for _, file in removed], -1)


def prepare_bulk_write(db: sqlite3.Connection) -> None:
    """Enlarge the page cache to 32 MB, as each batch of files changes pages all over the index."""
    db.execute("PRAGMA cache_size = -32000")


def paths(db: sqlite3.Connection) -> set[str]:
    return {path for (path,) in db.execute("SELECT path FROM search_paths")}


def has(db: sqlite3.Connection, path: str) -> bool:
    return bool(db.execute("SELECT 1 FROM search_paths WHERE path = ?", (path,)).fetchone())


def listing(db: sqlite3.Connection) -> Listing:
    files, complete = db.execute("SELECT files, complete FROM search_listing").fetchone()
    return Listing(files, bool(complete))


def mark_complete(db: sqlite3.Connection, complete: bool = True) -> None:
    db.execute("UPDATE search_listing SET complete = ?", (complete,))


def term_uses(db: sqlite3.Connection, terms: Collection[str]) -> dict[str, PathUse]:
    """Those of the terms that some path has."""
    rows = db.execute(
        """SELECT term, names, folders FROM search_path_terms
        WHERE term IN (SELECT value FROM json_each(?))""",
        (json.dumps(list(terms)),),
    )
    return {term: PathUse(names, folders) for term, names, folders in rows}


def nearest(db: sqlite3.Connection, weights: Mapping[str, float], limit: int) -> list[str]:
    """The paths that share most weight with the query."""
    lists = [
        (count, term, in_name)
        for term, use in term_uses(db, weights).items()
        for in_name, count in ((True, use.names), (False, use.folders))
    ]
    chosen, room = [], _MAX_POSTINGS
    for count, term, in_name in sorted(lists):
        if 0 < count <= room:
            chosen.append((term, in_name, weights[term]))
            room -= count
    if not chosen:
        return []
    rows = db.execute(
        f"""WITH query (term, in_name, weight) AS (VALUES {",".join(["(?, ?, ?)"] * len(chosen))})
        SELECT search_paths.path FROM search_paths JOIN (
            SELECT path AS id, sum(posting.weight * query.weight) AS score
            FROM query CROSS JOIN search_path_postings AS posting USING (term, in_name)
            GROUP BY path ORDER BY score DESC, path LIMIT ?
        ) USING (id) ORDER BY score DESC, id""",
        [*(value for row in chosen for value in row), limit],
    )
    return [path for (path,) in rows]


def named(db: sqlite3.Connection, mention: str) -> list[str]:
    """The files that a lower-case file name or path may mean. An absolute path means one."""
    rows = db.execute("SELECT path FROM search_paths WHERE name = ?", (mention.rpartition("/")[2],))
    # Compared here, since SQLite lowers only ASCII.
    paths = ((path, f"/{path.lower()}") for (path,) in rows)
    if mention.startswith("/"):
        return sorted((path for path, low in paths if mention.endswith(low)), key=len)[-1:]
    return [path for path, low in paths if low.endswith(f"/{mention}")][:_MAX_NAMESAKES]


def _postings(files: Iterable[tuple[int, FileName]]) -> list[tuple[str, bool, int, int]]:
    """Weights are in hundredths. A term says more about a short name than about a long one."""
    return sorted(
        (term, in_name, number, round(weight / len(terms) ** 0.5))
        for number, file in files
        for in_name, terms, weight in (
            (True, file.name_terms, 100),
            (False, file.folder_terms, 100 * _FOLDER_WEIGHT),
        )
        for term in terms
    )


def _tally(db: sqlite3.Connection, files: Collection[FileName], sign: int) -> None:
    if not files:
        return
    names = Counter(term for file in files for term in file.name_terms)
    folders = Counter(term for file in files for term in file.folder_terms)
    db.executemany(
        """INSERT INTO search_path_terms VALUES (?, ?, ?) ON CONFLICT (term) DO UPDATE
        SET names = names + excluded.names, folders = folders + excluded.folders""",
        [(term, sign * names[term], sign * folders[term]) for term in names | folders],
    )
    if sign < 0:
        unused = "DELETE FROM search_path_terms WHERE term = ? AND names + folders = 0"
        db.executemany(unused, zip(names | folders))
    db.execute("UPDATE search_listing SET files = files + ?", (sign * len(files),))
