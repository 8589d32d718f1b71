"""Claude Code's transcript files: where they are, and which session each line counts for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from hardwon_transcripts.agents.claude_code.conversation import Conversation
from hardwon_transcripts.agents.claude_code.lines import LogLine, Origin, read_lines
from hardwon_transcripts.agents.claude_code.record import AGENT
from hardwon_transcripts.agents.claude_code.requests import drop_slight_doubts
from hardwon_transcripts.calls import UNIQUE_ID_LENGTH
from hardwon_transcripts.events import Event, ToolCall
from hardwon_transcripts.families import families
from hardwon_transcripts.files import File, Head, PeekAll, Skipped, seconds, walk
from hardwon_transcripts.sessions import Request, Session
from hardwon_transcripts.trimming import FindSecrets, Trim, Trimmer

# A fork made after a compaction has a new first line, so `families` cannot group it.
HAS_STRAY_COPIES = True

_CONVERSATION_LINES = ("user", "assistant", "attachment", "system")

_T = TypeVar("_T", bound=Event | Request)


class _Part(NamedTuple):
    rank: tuple[bool, float, float]  # the original sorts before its copies
    session: str
    conversation: Conversation
    title: str  # given by the user or by Claude Code


def default_roots(environ: Mapping[str, str], home: Path) -> list[Path]:
    if folder := environ.get("CLAUDE_CONFIG_DIR"):
        return [Path(folder).expanduser() / "projects"]
    config = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [home / ".claude" / "projects", config / "claude" / "projects"]


def find(root: Path, skipped: list[Skipped]) -> Iterator[File]:
    def wanted(name: str) -> bool:
        # The tokens of a compaction are in a `.record`.
        return name.endswith((".jsonl", ".jsonl.record")) and name != "journal.jsonl"

    return walk(root, wanted, skipped)


def survey(
    files: Sequence[File], since: float, skipped: list[Skipped], peek_all: PeekAll
) -> list[Head]:
    return peek_all(_peek, [file for file in files if file.modified >= since], skipped)


def read(
    heads: Sequence[Head],
    skipped: list[Skipped],
    advance: Callable[[int], None],
    *,
    events: bool,
    find_secrets: FindSecrets | None,
) -> Iterator[Session]:
    """The sessions, each without what an earlier one holds too."""
    groups = families(heads)
    counted: set[int] | None = set() if len(groups) > 1 else None
    for family in groups:
        parts, trim = [], Trimmer(find_secrets)
        for head in family:
            parts += _read_file(head, skipped, events, trim)
            advance(head.file.size)
        yield from _merge(sorted(parts, key=lambda part: part.rank), counted)


def _peek(file: File, skipped: list[Skipped]) -> Head | None:
    problems: list[Skipped] = []
    time = 0.0
    for line in read_lines(file.path, problems, full=False):
        # A fork's first lines are bookkeeping of its own, so they say when it was made.
        time = time or seconds(line.timestamp, 0.0)
        if line.type in _CONVERSATION_LINES and (line.cwd or line.message):
            origin = line.forked_from
            return Head(
                file,
                session=line.session_id or _name_of(file.path),
                thread=_identity(line),  # a fork starts with the same line
                cwd=line.cwd or "",
                time=time or file.modified,
                subagent=bool(line.is_sidechain),
                origin=origin.session_id if isinstance(origin, Origin) else origin or "",
                # A resumed session of version 1 starts with the old one's lines, under the old id.
                alias="" if line.is_sidechain else _name_of(file.path),
            )
    skipped += problems
    return None


def _identity(line: LogLine) -> str:
    uuid = line.uuid or ""
    return uuid if len(uuid) >= UNIQUE_ID_LENGTH or not uuid else f"{uuid} {line.timestamp}"


def _name_of(path: Path) -> str:
    if "subagents" in path.parts[1:]:
        return path.parts[path.parts.index("subagents", 1) - 1]
    return path.stem


def _read_file(head: Head, skipped: list[Skipped], events: bool, trim: Trim) -> list[_Part]:
    conversations: dict[str, Conversation] = {}
    seen = set()
    by_user = by_agent = ""
    stamp, time = "", head.time
    for number, line in enumerate(read_lines(head.file.path, skipped, full=events)):
        if (kind := line.type) not in _CONVERSATION_LINES:
            by_user, by_agent = line.custom_title or by_user, line.ai_title or by_agent
            continue
        key = line.uuid or f"{head.session}/{head.file.path.name}:{number}"
        if key in seen and kind != "assistant":
            continue
        seen.add(key)
        stamp = line.timestamp or stamp
        session = line.session_id or head.session
        conversation = conversations.get(session)
        is_plain = kind == "user" and not events  # only its place matters, unless it is the title
        if is_plain and conversation and (conversation.prompt or line.is_sidechain):
            conversation.counter.turn += 1
            continue
        time = seconds(stamp, time)
        if not conversation:
            conversation = conversations[session] = Conversation(line.cwd or head.cwd, trim)
        conversation.add(line, key, time)
    rank = (head.subagent or bool(head.origin), head.time, seconds(stamp, time))
    for conversation in conversations.values():
        conversation.requests = conversation.counter.finish()
    # The lines of any earlier session were copied from it, and a title is the file's own.
    titles = {own: by_user or by_agent for own in list(conversations)[-1:] if not head.subagent}
    return [_Part(rank, *item, titles.get(item[0], "")) for item in conversations.items()]


def _merge(parts: Iterable[_Part], counted: set[int] | None) -> Iterator[Session]:
    """Each event and request goes to the first session that has it, in its most complete form."""
    owners: dict[str, Conversation] = {}
    titles: dict[str, str] = {}
    for _, name, part, title in parts:
        titles[name] = title or titles.get(name, "")
        for earlier in owners.values():
            _give_way(part, earlier)
        if (owner := owners.setdefault(name, part)) is not part:
            owner.events |= part.events
            owner.requests |= part.requests
    for name, owner in owners.items():
        events = _new(owner.events, counted, type)
        requests = _new(owner.requests, counted, attrgetter("input", "cache_read"))
        title = titles[name] or owner.prompt or owner.command
        yield Session(name, AGENT.name, "", owner.cwd, events, drop_slight_doubts(requests), title)


def _give_way(copy: Conversation, original: Conversation) -> None:
    for key in copy.events.keys() & original.events.keys():
        event, first = copy.events.pop(key), original.events[key]
        if isinstance(first, ToolCall) and first.status == "running":
            original.events[key] = event
    for key in copy.requests.keys() & original.requests.keys():
        request, earlier = copy.requests.pop(key), original.requests[key]
        if request.tokens > earlier.tokens:
            original.requests[key] = request._replace(time=earlier.time)


def _new(
    items: Mapping[str, _T], counted: set[int] | None, mark: Callable[[_T], object]
) -> list[_T]:
    """Those not counted yet. Only hashes are kept, which take a third of the memory of the ids.

    `mark` is what else a copy has in common with its original.
    """
    if counted is None:
        return list(items.values())
    by_hash = {
        hash((key if len(key) >= UNIQUE_ID_LENGTH else (key, item.time), mark(item))): item
        for key, item in items.items()
    }
    for known in counted.intersection(by_hash):
        del by_hash[known]
    counted.update(by_hash)
    return list(by_hash.values())
