"""Codex's rollout files: where they are, and which session each counts for."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from hardwon_transcripts.agents.codex.activity import Activity
from hardwon_transcripts.agents.codex.lines import (
    FullPayload,
    RolloutLine,
    read_bare_lines,
    read_lines,
    text_of,
)
from hardwon_transcripts.agents.codex.record import AGENT
from hardwon_transcripts.agents.codex.replay import Replay
from hardwon_transcripts.agents.codex.requests import COUNT_LINES, RequestCounter
from hardwon_transcripts.events import Event, Marker, ToolCall
from hardwon_transcripts.families import families
from hardwon_transcripts.files import File, Head, Skipped, seconds, walk
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.trimming import FindSecrets, Trim, Trimmer

_FOLDERS = ("sessions", "archived_sessions")
_HEADER_LINES = 10
_TOLD_CWD = r"<cwd>([^<]*)</cwd>|working directory: (.*)"  # the oldest format has no other
_CHATTER = frozenset({"reasoning", "agent_reasoning", "agent_message"})  # a third of all lines


class _Thread(NamedTuple):
    events: list[Event]
    requests: list[Request]


def default_roots(environ: Mapping[str, str], home: Path) -> list[Path]:
    return [Path(environ.get("CODEX_HOME") or home / ".codex").expanduser()]


def find(root: Path, skipped: list[Skipped]) -> Iterator[File]:
    """The rollouts of a Codex home. `root` may also be a folder of rollouts."""

    def wanted(name: str) -> bool:
        return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))

    for folder in [root / name for name in _FOLDERS if (root / name).is_dir()] or [root]:
        yield from walk(folder, wanted, skipped)


def survey(files: Sequence[File], since: float, skipped: list[Skipped]) -> list[Head]:
    threads: dict[str, Head] = {}
    # Of a thread's copies, the plain one is read, and of those the longest.
    names = set()
    for file in sorted(files, key=lambda file: (file.path.suffix == ".zst", -file.size)):
        name = file.path.name.removesuffix(".zst")
        if name not in names and file.modified >= since and (head := _peek(file, skipped)):
            threads.setdefault(head.thread, head)
        names.add(name)
    on_disk = {name.removesuffix(".jsonl")[-36:] for name in names}
    return [head._replace(session=_owner(head, threads, on_disk)) for head in threads.values()]


def read(
    heads: Sequence[Head],
    skipped: list[Skipped],
    advance: Callable[[int], None],
    *,
    events: bool,
    find_secrets: FindSecrets | None,
) -> Iterator[Session]:
    for family in families(heads, lambda head: (head.thread, head.origin)):
        by_thread = {head.thread: head for head in family}
        origins = {head.origin for head in family}
        history: dict[str, set[Hashable]] = {}
        sessions: dict[str, Session] = {}
        trim = Trimmer(find_secrets)
        for head in sorted(family, key=lambda head: len(_ancestors(head, by_thread))):
            inherited = history.get(head.origin)
            thread = _read_thread(head, skipped, events, trim, guess=inherited is None)
            if head.thread in origins:
                keys = {*map(_key, thread.events), *(request.id for request in thread.requests)}
                history[head.thread] = keys | (inherited or set())
            session = sessions.setdefault(
                head.session, Session(head.session, AGENT.name, "", head.cwd)
            )
            _add_own(session, thread, inherited or set())
            if not head.subagent:
                session.events.insert(0, Marker(head.time, "start"))
            advance(head.file.size)
        yield from sessions.values()


def _add_own(session: Session, thread: _Thread, inherited: set[Hashable]) -> None:
    session.events += dropwhile(lambda event: _key(event) in inherited, thread.events)
    session.requests += dropwhile(lambda request: request.id in inherited, thread.requests)


def _key(event: Event) -> Hashable:
    # A replay may give a line a new time. Its script's calls come without their items.
    return (event.id, event.arguments) if isinstance(event, ToolCall) else event[1:]


def _lines(
    path: Path, skipped: list[Skipped], *, legacy: bool, full: bool
) -> Iterator[RolloutLine]:
    return read_bare_lines(path, skipped) if legacy else read_lines(path, skipped, full=full)


def _peek(file: File, skipped: list[Skipped], *, legacy: bool = False) -> Head | None:
    problems: list[Skipped] = []
    head = None
    for line in islice(_lines(file.path, problems, legacy=legacy, full=True), _HEADER_LINES):
        if not isinstance(payload := line.payload, FullPayload):
            if not (head or line.type):
                return _peek(file, skipped, legacy=True)
            continue
        # The first header is the file's own. Without one, the name still has the id.
        meta = payload if line.type == "session_meta" else FullPayload()
        head = head or _head(file, line, meta)._replace(legacy=legacy)
        told = re.search(_TOLD_CWD, text_of(payload.content))
        if cwd := payload.cwd or (told and (told[1] or told[2])):
            return head._replace(cwd=cwd)
    if not head:
        skipped += problems
    return head


def _head(file: File, line: RolloutLine, meta: FullPayload) -> Head:
    thread = meta.id or file.path.name.partition(".jsonl")[0][-36:]
    spawn = meta.source
    for name in ("subagent", "thread_spawn", "parent_thread_id"):
        spawn = spawn.get(name) if isinstance(spawn, dict) else None
    parent = meta.parent_thread_id or text_of(spawn)
    root = meta.session_id if meta.session_id != thread else ""
    return Head(
        file,
        session=(parent and (root or parent)) or thread,
        thread=thread,
        cwd="",
        time=seconds(meta.timestamp, seconds(line.timestamp, file.modified)),
        subagent=bool(parent),
        origin=meta.forked_from_id or parent,
        remote=(meta.git and meta.git.repository_url) or "",
    )


def _owner(head: Head, threads: Mapping[str, Head], on_disk: set[str]) -> str:
    """A subagent belongs to its topmost ancestor that is still on disk."""
    visited = {head.thread}
    while head.session not in visited and head.session in threads:
        head = threads[head.session]
        visited.add(head.thread)
    return head.session if head.session in on_disk else head.thread


def _ancestors(head: Head, threads: Mapping[str, Head]) -> set[str]:
    found: set[str] = set()
    while head.origin in threads and head.origin not in found:
        found.add(head.origin)
        head = threads[head.origin]
    return found


def _read_thread(
    head: Head, skipped: list[Skipped], events: bool, trim: Trim, *, guess: bool
) -> _Thread:
    """Read a file. With `guess`, its parent is not at hand to show what it inherited."""
    activity = Activity(head.cwd, trim, subagent=head.subagent)
    counter = RequestCounter()
    replay = Replay(head, guess)
    may_replay = bool(head.origin)
    stamp: str | None = None
    time = head.time
    for line in _lines(head.file.path, skipped, legacy=head.legacy, full=events or may_replay):
        if not (payload := line.payload):
            continue
        kind, counts = line.type, payload.info
        is_count = counts is not None or kind in COUNT_LINES
        if not may_replay:
            if not (is_count or (events and payload.type not in _CHATTER)):
                continue
            if counts and counter.is_repeat(counts):
                continue
        # A third of the lines have the time of the one before.
        if line.timestamp != stamp and (may_replay or kind != "turn_context"):
            stamp, time = line.timestamp, seconds(line.timestamp, time)
        own = not (may_replay and replay.holds(line, payload, time))
        if is_count:
            counter.add(kind, payload, time, own=own)
        if events and own and not counts and isinstance(payload, FullPayload):
            activity.add(kind, payload, time)
    if replay.is_doubtful:
        return _read_thread(head, [], events, trim, guess=False)
    return _Thread(activity.finish(), counter.requests)
