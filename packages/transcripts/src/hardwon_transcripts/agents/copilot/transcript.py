"""Copilot CLI's transcripts: `events.jsonl` in a folder for each session, or formerly one file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from hardwon_transcripts._payloads import mapping, text
from hardwon_transcripts.agents.copilot.conversation import Conversation
from hardwon_transcripts.agents.copilot.record import AGENT
from hardwon_transcripts.agents.copilot.requests import RequestCounter
from hardwon_transcripts.calls import UNIQUE_ID_LENGTH
from hardwon_transcripts.families import families
from hardwon_transcripts.files import (
    File,
    Head,
    PeekAll,
    Skipped,
    Struct,
    decode_lines,
    seconds,
    walk,
)
from hardwon_transcripts.preambles import title
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.trimming import FindSecrets, Trimmer

_EVENTS = "events.jsonl"
_KINDS = ("session.", "user.", "assistant.", "tool.")  # how the types of lines that matter start


class _Line(Struct, rename="camel"):
    type: str
    data: dict[str, object]
    id: str = ""
    timestamp: str = ""
    agent_id: str = ""  # of a subagent


_DECODER = msgspec.json.Decoder(_Line)


def default_roots(environ: Mapping[str, str], home: Path) -> list[Path]:
    return [
        Path(environ.get(AGENT.home_variable) or home / ".copilot").expanduser() / "session-state"
    ]


def find(root: Path, skipped: list[Skipped]) -> Iterator[File]:
    files = list(walk(root, lambda name: name.endswith(".jsonl"), skipped))
    folders = {file.path.parent for file in files if file.path.name == _EVENTS} - {root}
    for file in files:  # a session's folder also holds whatever files the model has saved there
        inside = folders.intersection(file.path.parents)
        if not inside or (file.path.name == _EVENTS and len(inside) == 1):
            yield file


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
    """The sessions. A fork starts with a copy of its origin's lines, which count only there."""
    for family in families(heads):
        sessions: dict[str, Session] = {}
        counted: set[tuple[str, float]] = set()
        for head in family:
            conversation = Conversation(head.cwd, Trimmer(find_secrets)) if events else None
            counter, name = _read_file(head, conversation, skipped)
            session = Session(head.session, AGENT.name, "", head.cwd, name=name)
            session = sessions.setdefault(head.session, session)
            found = conversation.events if conversation else {}
            session.events += [e for key, e in found.items() if (key, e.time) not in counted]
            requests = (request for request in counter.requests.values() if request.tokens)
            session.requests += [r for r in requests if (r.id, r.time) not in counted]
            for items in (found, counter.requests):
                counted.update((key, item.time) for key, item in items.items())
            advance(head.file.size)
        yield from sessions.values()


def _lines(path: Path, skipped: list[Skipped]) -> Iterator[_Line]:
    return decode_lines(path, _DECODER, lambda line: text(line, "type").startswith(_KINDS), skipped)


def _peek(file: File, skipped: list[Skipped]) -> Head | None:
    problems: list[Skipped] = []
    for line in _lines(file.path, problems):
        if line.type.startswith(_KINDS):
            context, path = mapping(line.data, "context"), file.path
            host, repository = text(context, "repositoryHost"), text(context, "repository")
            name = path.parent.name if path.name == _EVENTS else path.stem
            return Head(
                file,
                session=text(line.data, "sessionId") or name,
                thread=line.id if len(line.id) >= UNIQUE_ID_LENGTH else "",  # a fork keeps it
                cwd=text(context, "cwd"),
                time=seconds(line.timestamp, file.modified),
                remote=f"https://{host}/{repository}" if host and repository else "",
            )
    skipped += problems
    return None


def _read_file(
    head: Head, conversation: Conversation | None, skipped: list[Skipped]
) -> tuple[RequestCounter, str]:
    """Returns its requests and its title."""
    counter, name, time = RequestCounter(), "", head.time
    for number, line in enumerate(_lines(head.file.path, skipped)):
        data, key = line.data, line.id or str(number)
        time = seconds(line.timestamp, time)
        match line.type:
            case "session.start" | "session.resume" | "session.model_change" if not line.agent_id:
                counter.model = text(data, "newModel", "selectedModel") or counter.model
            case "session.usage_record":
                counter.add_usage(mapping(data, "usage"), key, time)
            case "assistant.message":
                counter.add_reply(data, key, time)
            case "session.compaction_complete":
                counter.add_compaction(mapping(data, "compactionTokensUsed"), key, time)
            case "session.shutdown" if not line.agent_id:
                counter.add_totals(mapping(data, "modelMetrics"), key, time)
            case "user.message":
                typed = _typed(line)
                name = name or title(typed)
                if conversation:
                    conversation.add_prompt(typed, key, time)
        if conversation:
            conversation.add(line.type, data, key, time)
    return counter, name


def _typed(line: _Line) -> str:
    """Skills, other agents and autopilot send messages too."""
    is_users = text(line.data, "source") in ("", "user") and not line.agent_id
    is_users = is_users and not line.data.get("isAutopilotContinuation")
    return text(line.data, "content").strip() if is_users else ""
