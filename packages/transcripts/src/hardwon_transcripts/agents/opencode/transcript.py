"""OpenCode's databases and exports: where they are, and which session each message counts for."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from operator import attrgetter
from pathlib import Path

from hardwon_transcripts.agents.opencode import database, exports
from hardwon_transcripts.agents.opencode.connection import (
    Connection,
    Locked,
    Unreadable,
    is_database,
)
from hardwon_transcripts.agents.opencode.messages import Conversation, Message, Thread, prompt_of
from hardwon_transcripts.agents.opencode.record import AGENT
from hardwon_transcripts.events import Marker, ToolCall
from hardwon_transcripts.families import families
from hardwon_transcripts.files import File, Head, PeekAll, Skipped, walk
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.trimming import FindSecrets, Trim, Trimmer

_KEYS = "auth.json"  # how the names of OpenCode's files of credentials end
_UNTITLED = "New session - "


def default_roots(environ: Mapping[str, str], home: Path) -> list[Path]:
    folder = Path(environ.get("XDG_DATA_HOME") or home / ".local" / "share") / "opencode"
    name = environ.get(AGENT.transcripts_variable, "")
    return [] if name == ":memory:" else [folder / name]


def find(root: Path, skipped: list[Skipped]) -> Iterator[File]:
    """`root` is a database, an export, or a folder of either."""

    def wanted(name: str) -> bool:
        return name.endswith((".db", ".json", ".jsonl")) and not name.endswith(_KEYS)

    places = [root]
    databases = sorted(root.glob("opencode*.db"))  # a preview build has one of its own
    if databases or (root.name == AGENT.name and os.path.isdir(root / "log")):
        # OpenCode's own folder, whose other files hold keys and whole repositories.
        places = [*(databases or sorted(root.glob("*.db"))), *sorted(root.glob("ses_*.json*"))]
    for file in (file for place in places for file in walk(place, wanted, skipped)):
        try:
            if file.path == root or is_database(file.path) or exports.looks_like_export(file.path):
                yield file
        except OSError as error:
            skipped.append(_note(file.path, error))


def survey(
    files: Sequence[File], since: float, skipped: list[Skipped], peek_all: PeekAll
) -> list[Head]:
    """One head for each of OpenCode's own sessions, with that session's size and time."""
    found: list[tuple[Thread, File | None]] = []
    for file in files:
        try:
            found += _threads(file, since)
        except (Unreadable, OSError) as error:
            skipped.append(_note(file.path, error))
    threads = sorted((thread for thread, _ in found), key=attrgetter("created", "id"))
    parents = {thread.id: thread.parent for thread in threads if thread.parent}
    starters = {thread.first_message: thread.id for thread in reversed(threads)}
    known = {thread.id for thread in threads}

    def origin(thread: Thread) -> str:
        """What it was forked from or, where that is not told or is gone, one that starts alike."""
        if thread.forked_from in known:
            return thread.forked_from
        first = starters[thread.first_message] if thread.first_message < thread.created else ""
        return "" if first == thread.id else first

    return [
        Head(file, _root(t.id, parents), t.id, t.cwd, t.created, bool(t.parent), origin(t))
        for t, file in found
        if file
    ]


def read(
    heads: Sequence[Head],
    skipped: list[Skipped],
    advance: Callable[[int], None],
    *,
    events: bool,
    find_secrets: FindSecrets | None,
) -> Iterator[Session]:
    """The sessions, each with its subagents and without what it copied from an earlier one."""
    with ExitStack() as stack:
        shelf = _Shelf(stack, skipped)
        for members in families(heads):
            family, trim = _Family(), Trimmer(find_secrets) if events else None
            for head in members:
                if conversation := shelf.read(head, trim):
                    family.add(head, conversation)
                advance(head.file.size)
            yield from family.sessions(events=events)


class _Shelf:
    """Reads threads from their files, and keeps each database open."""

    def __init__(self, stack: ExitStack, skipped: list[Skipped]) -> None:
        self._stack = stack
        self._skipped = skipped
        self._open: dict[Path, Connection] = {}
        self._locked: set[Path] = set()

    def read(self, head: Head, trim: Trim | None) -> Conversation | None:
        path = head.file.path
        if path in self._locked:
            return None
        try:
            conversation = self._fill(head, lambda: Conversation(head.cwd, head.time, trim))
        except Locked as error:
            self._locked.add(path)
            self._skipped.append(_note(path, error))
        except (Unreadable, OSError) as error:
            self._skipped.append(_note(path, error, f"session {head.thread}: "))
        else:
            if bad := conversation.bad:
                records = "a record is" if bad == 1 else f"{bad} records are"
                reason = f"session {head.thread}: {records} not valid JSON"
                self._skipped.append(Skipped(str(path), reason))
            return conversation
        return None

    def _fill(self, head: Head, blank: Callable[[], Conversation]) -> Conversation:
        path = head.file.path
        if path not in self._open:
            if not is_database(path):
                return exports.fill(path, blank())
            self._open[path] = self._stack.enter_context(closing(Connection(path)))
        return self._open[path].read(lambda db: database.fill(db, head.thread, blank()))


class _Family:
    """Is given threads, oldest first. A message counts for the first of them that has it.

    A fork's copies have new ids, but keep their times. A session that is in two files keeps both.
    """

    def __init__(self) -> None:
        self._heads: dict[str, Head] = {}
        self._titles: dict[str, str] = {}  # of each thread that has been added
        self._messages: dict[str, tuple[Head, Message]] = {}
        self._made_in: dict[tuple[float, bool], str] = {}
        self._unlisted: dict[str, tuple[Head, Request]] = {}

    def add(self, head: Head, conversation: Conversation) -> None:
        if self._heads.setdefault(head.session, head).subagent and not head.subagent:
            self._heads[head.session] = head
        self._titles[head.thread] = conversation.title
        # An origin that is not read here lies in another project, or before the period.
        counted_elsewhere = bool(head.origin) and head.origin not in self._titles
        for key, message in conversation.messages.items():
            made = message.time, message.kind == "assistant"
            maker = self._made_in.setdefault(made, head.thread)
            is_copy = message.time < head.time and (counted_elsewhere or maker != head.thread)
            known = self._messages.get(key)
            if not is_copy and (not known or message.finished > known[1].finished):
                self._messages[key] = head, message
        if request := conversation.unlisted(head.thread):
            self._unlisted.setdefault(head.thread, (head, request))

    def sessions(self, *, events: bool) -> list[Session]:
        found = {key: Session(key, AGENT.name, "", head.cwd) for key, head in self._heads.items()}
        for head, message in self._messages.values():
            session = found[head.session]
            if head.subagent:
                session.events += [e for e in message.events if isinstance(e, ToolCall)]
            elif events:
                start = [] if session.events else [Marker(message.time, "start")]
                session.events += [*start, *prompt_of(message), *message.events]
            if message.request:
                session.requests.append(message.request)
        for head, request in self._unlisted.values():
            found[head.session].requests.append(request)
        for session in found.values():
            title = self._titles.get(session.id, "")
            session.name = (
                title if title and not title.startswith(_UNTITLED) else session.first_prompt
            )
        return list(found.values())


def _threads(file: File, since: float) -> list[tuple[Thread, File | None]]:
    if is_database(file.path):  # its own time says nothing, as changes first go to its log
        with closing(Connection(file.path)) as connection:
            return connection.read(lambda db: database.list_threads(db, file.path, since))
    return [(exports.read_thread(file.path), file)] if file.modified >= since else []


def _root(thread: str, parents: Mapping[str, str]) -> str:
    seen = set()
    while thread in parents and thread not in seen:
        seen.add(thread)
        thread = parents[thread]
    return thread


def _note(path: Path, error: Exception, lead: str = "") -> Skipped:
    return Skipped(str(path), lead + (getattr(error, "strerror", None) or str(error)))
