"""Codex's rollout files: where they are, and which session each counts for."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from pathlib import Path

from hardwon_transcripts.agents.codex.lines import (
    FullPayload,
    RolloutLine,
    read_bare_lines,
    read_lines,
    text_of,
)
from hardwon_transcripts.agents.codex.record import AGENT
from hardwon_transcripts.agents.codex.thread import Thread
from hardwon_transcripts.events import Event, Marker, ToolCall
from hardwon_transcripts.families import families
from hardwon_transcripts.files import File, Head, PeekAll, Skipped, seconds, walk
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.trimming import FindSecrets, Trim, Trimmer

_FOLDERS = ("sessions", "archived_sessions")
_HEADER_LINES = 10
_TOLD_CWD = r"<cwd>([^<]*)</cwd>|working directory: (.*)"  # the oldest format has no other


def default_roots(environ: Mapping[str, str], home: Path) -> list[Path]:
    return [Path(environ.get("CODEX_HOME") or home / ".codex").expanduser()]


def find(root: Path, skipped: list[Skipped]) -> Iterator[File]:
    """The rollouts of a Codex home. `root` may also be a folder of rollouts."""

    def wanted(name: str) -> bool:
        return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))

    for folder in [root / name for name in _FOLDERS if (root / name).is_dir()] or [root]:
        yield from walk(folder, wanted, skipped)


def survey(
    files: Sequence[File], since: float, skipped: list[Skipped], peek_all: PeekAll
) -> list[Head]:
    """A head for each file of a thread: after an edit or a hand-off, it goes on in a new one."""
    named = {id(file): _named(file) for file in files}
    recent = {named[id(file)][0] for file in files if file.modified >= since}
    # Of a file's copies, the plain one is read, and of those the longest.
    chosen: dict[str, File] = {}
    for file in sorted(files, key=lambda file: (file.path.name.endswith(".zst"), -file.size)):
        if named[id(file)][0] in recent:
            chosen.setdefault(file.path.name.removesuffix(".zst"), file)
    parts: dict[tuple[str, float, str], Head] = {}
    for head in peek_all(_peek, list(chosen.values()), skipped):
        parts.setdefault((head.thread, head.time, named[id(head.file)][1]), head)
    heads = sorted(parts.values(), key=_order)
    threads = {head.thread: head for head in reversed(heads)}
    on_disk = {*threads, *(thread for thread, _ in named.values())}
    return [head._replace(session=_owner(threads[head.thread], threads, on_disk)) for head in heads]


def read(
    heads: Sequence[Head],
    skipped: list[Skipped],
    advance: Callable[[int], None],
    *,
    events: bool,
    find_secrets: FindSecrets | None,
) -> Iterator[Session]:
    for family in families(heads):
        files: dict[str, list[Head]] = {}
        for head in sorted(family, key=_order):
            files.setdefault(head.thread, []).append(head)
        by_thread = {thread: parts[0] for thread, parts in files.items()}
        origins = {head.origin for head in family}
        history: dict[str, set[Hashable]] = {}
        sessions: dict[str, Session] = {}
        trim = Trimmer(find_secrets)
        for head in sorted(by_thread.values(), key=lambda head: len(_ancestors(head, by_thread))):
            inherited = history.get(head.origin)
            parts = files[head.thread]
            thread = _read_thread(parts, skipped, events, trim, guess=inherited is None)
            done, requests = thread.activity.finish(), thread.counter.requests
            if head.thread in origins:
                keys = {*map(_key, done), *(request.id for request in requests)}
                history[head.thread] = keys | (inherited or set())
            session = sessions.setdefault(
                head.session, Session(head.session, AGENT.name, "", head.cwd)
            )
            _add_own(session, done, requests, inherited or set())
            if not (head.subagent or thread.is_importing):
                session.events.insert(0, Marker(head.time, "start"))
                session.name = thread.title
            advance(sum(part.file.size for part in parts))
        yield from sessions.values()


def _named(file: File) -> tuple[str, str]:
    """The thread and the later part in a name such as `rollout-<time>-<thread>_<part>.jsonl`."""
    start, _, part = file.path.name.partition(".jsonl")[0].partition("_")
    return start[-36:], part


def _order(head: Head) -> tuple[float, bool, str]:
    return head.time, bool(_named(head.file)[1]), head.file.path.name


def _add_own(
    session: Session, events: list[Event], requests: list[Request], inherited: set[Hashable]
) -> None:
    session.events += dropwhile(lambda event: _key(event) in inherited, events)
    session.requests += dropwhile(lambda request: request.id in inherited, requests)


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
    thread = meta.id or _named(file)[0]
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
    parts: Sequence[Head], skipped: list[Skipped], events: bool, trim: Trim, *, guess: bool
) -> Thread:
    thread = Thread(parts[0], trim, events=events, guess=guess)
    for head in parts:
        full = events or bool(head.origin)
        thread.read(head, _lines(head.file.path, skipped, legacy=head.legacy, full=full))
    if thread.replay.is_doubtful:
        return _read_thread(parts, [], events, trim, guess=False)
    return thread
