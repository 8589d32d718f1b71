"""Tasks, the paths scored for them, and what was learned from them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hardwon_graph._columns import marks, masked, pack, unpack
from hardwon_graph.records import Origin, Outcome, Strategy
from hardwon_graph.store import Graph

_MAX_PROMPT_CHARS = 1000
COMMIT_MARK = " @"  # in a task's source, before the hash of its commit


class Task(NamedTuple):
    id: int
    prompt: str  # redacted, and cut
    time: float
    origin: Origin


class Candidate(NamedTuple):
    """A path, as it was scored for one task."""

    strategy: Strategy
    utility: float
    success: float  # the expected chance
    calls: float  # the expected number
    evidence: float = 0.0  # the summed weight of the similar tasks that took it
    tried: int = 0  # how many those are
    succeeded: int = 0


class Experience(NamedTuple):
    """How a task went. Its first four fields are the task's."""

    id: int
    prompt: str
    time: float
    origin: Origin
    files: tuple[str, ...] = ()  # those that mattered, relative to the project
    outcome: Outcome = "unknown"
    strategy: Strategy | None = None
    reported: bool = False  # the agent or the user reported the outcome
    calls: int = 0
    failures: int = 0  # calls that failed once editing had begun
    tokens: int = 0  # of tool output
    seconds: float = 0.0
    regret: float | None = None


class Lesson(NamedTuple):
    """Editing `files` resolved `error`. Without an error: these files mattered to the task."""

    experience: int
    error: str
    files: tuple[str, ...]
    id: int = 0  # given by the graph


class Provenance(NamedTuple):
    """Where a task can be looked up. What does not apply, or was not recorded, is None."""

    time: float
    agent: str | None
    session: str | None  # the agent's own id for it
    commit: str | None


_LESSONS = "SELECT experience, error, files, id FROM lessons"


def mask_prompt(prompt: str) -> str:
    """A prompt as it is stored."""
    return masked(prompt.strip(), _MAX_PROMPT_CHARS)


def add_task(
    graph: Graph, prompt: str, time: float, origin: Origin = "live", source: str | None = None
) -> Task:
    """Store a task. No two have the same `source`, such as a commit."""
    prompt = mask_prompt(prompt)
    cursor = graph.db.execute(
        "INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?)", (prompt, time, origin, source)
    )
    return Task(cursor.lastrowid or 0, prompt, time, origin)


def has_source(graph: Graph, source: str) -> bool:
    return bool(graph.db.execute("SELECT 1 FROM tasks WHERE source = ?", (source,)).fetchone())


def sources(graph: Graph) -> set[str]:
    return {row[0] for row in graph.db.execute("SELECT source FROM tasks WHERE source NOT NULL")}


def replace_source(graph: Graph, old: str, new: str) -> None:
    graph.db.execute("UPDATE OR IGNORE tasks SET source = ? WHERE source = ?", (new, old))


def provenance(graph: Graph, task: int) -> Provenance | None:
    """None if there is no such task."""
    row = graph.db.execute(
        """SELECT time, agent, key, sessions.origin, coalesce(source, '') FROM tasks
        LEFT JOIN executions ON task = tasks.id LEFT JOIN sessions ON sessions.id = session
        WHERE tasks.id = ?""",
        (task,),
    ).fetchone()
    if not row:
        return None
    time, agent, key, origin, source = row
    session = key and key.removeprefix(f"{origin}:")  # as a replayed session's key begins
    return Provenance(time, agent, session, source.partition(COMMIT_MARK)[2] or None)


def get_task(graph: Graph, task: int) -> Task:
    query = "SELECT id, prompt, time, origin FROM tasks WHERE id = ?"
    return Task(*graph.db.execute(query, (task,)).fetchone())


def add_candidates(graph: Graph, task: int, candidates: Iterable[Candidate]) -> None:
    """Store a task's paths, best first."""
    graph.db.executemany(
        f"INSERT INTO candidates VALUES (NULL, ?, {marks(len(Candidate._fields))})",
        [(task, *candidate) for candidate in candidates],
    )


def candidates_of(graph: Graph, task: int) -> list[Candidate]:
    query = f"SELECT {', '.join(Candidate._fields)} FROM candidates WHERE task = ? ORDER BY id"
    return [Candidate(*row) for row in graph.db.execute(query, (task,))]


def put_experience(graph: Graph, experience: Experience, lessons: Sequence[Lesson] = ()) -> None:
    """Store a task's one experience, or replace it. A lesson that still holds keeps its id."""
    changes = ", ".join(f"{field} = excluded.{field}" for field in Experience._fields[4:])
    graph.db.execute(
        f"INSERT INTO experiences VALUES ({marks(len(experience) - 3)})"
        f" ON CONFLICT (id) DO UPDATE SET {changes}",
        (experience.id, pack(experience.files), *experience[5:]),
    )
    graph.db.execute(
        f"DELETE FROM lessons WHERE experience = ? AND error NOT IN ({marks(len(lessons))})",
        (experience.id, *(lesson.error for lesson in lessons)),
    )
    graph.db.executemany(
        "INSERT INTO lessons VALUES (NULL, ?, ?, ?)"
        " ON CONFLICT (experience, error) DO UPDATE SET files = excluded.files",
        [(experience.id, lesson.error, pack(lesson.files)) for lesson in lessons],
    )


def get_experiences(graph: Graph, ids: Sequence[int]) -> list[Experience]:
    """Those of these experiences that exist, in the order asked for."""
    rows = graph.db.execute(
        f"SELECT {', '.join(Experience._fields)} FROM experiences JOIN tasks USING (id)"
        f" WHERE id IN ({marks(len(ids))})",
        ids,
    )
    found = {
        row[0]: Experience(*row)._replace(files=unpack(row[4]), reported=bool(row[7]))
        for row in rows
    }
    return [found[number] for number in ids if number in found]


def learned_in(graph: Graph, session: int) -> set[int]:
    """The ids of the experiences that came of a session."""
    query = (
        "SELECT task FROM executions JOIN experiences ON experiences.id = task WHERE session = ?"
    )
    return {number for (number,) in graph.db.execute(query, (session,))}


def lessons_of(graph: Graph, experiences: Sequence[int]) -> list[Lesson]:
    """The lessons of these experiences, in their order."""
    query = f"{_LESSONS} WHERE experience IN ({marks(len(experiences))}) ORDER BY id"
    lessons = map(_lesson, graph.db.execute(query, experiences))
    return sorted(lessons, key=lambda lesson: experiences.index(lesson.experience))


def fixes_for(graph: Graph, error: str, limit: int = 20) -> list[Lesson]:
    """The lessons on exactly this error signature, newest first."""
    query = f"{_LESSONS} WHERE error = ? AND error != '' ORDER BY id DESC LIMIT ?"
    return [_lesson(row) for row in graph.db.execute(query, (error, limit))]


def recurs(graph: Graph, error: str) -> bool:
    """Whether this error had to be fixed in more than one session."""
    query = """SELECT DISTINCT session FROM lessons JOIN executions ON task = experience
        WHERE error = ? AND error != '' LIMIT 2"""
    return len(graph.db.execute(query, (error,)).fetchall()) > 1


def mentioning(graph: Graph, text: str, limit: int) -> list[int]:
    """The newest experiences that have `text` in a file's path or in a lesson's error."""
    rows = graph.db.execute(
        """SELECT experiences.id FROM experiences, json_each(files)
        WHERE instr(lower(value), lower(:text))
        UNION SELECT experience FROM lessons WHERE instr(lower(error), lower(:text))
        ORDER BY 1 DESC LIMIT :limit""",
        {"text": text, "limit": limit},
    )
    return [number for (number,) in rows]


def _lesson(row: tuple[Any, ...]) -> Lesson:
    return Lesson(row[0], row[1], unpack(row[2]), row[3])
