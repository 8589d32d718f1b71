"""Lets a hook mask a value that an earlier hook of its session saw to be a secret.

`export DB_PASSWORD=Otter42` and `login failed for Otter42` reach different processes. The first
leaves a mark: the value's length and two bytes of its hash. That is enough to find it in an
error, and too little to recover it.
"""

import os

from hardwon_cli.projects import graph_path
from hardwon_graph.calls import fingerprint
from hardwon_transcripts.events import Event, HookEvent, Prompt, ToolCall
from hardwon_transcripts.secret_hints import hints_at_secret, is_settings_file

MAX_FILE_BYTES = 64_000  # about 4,000 marks; then the older half goes
MAX_READ_CHARS = 4000  # of a text: more than is kept of any
MAX_VALUES = 100  # of one event
MIN_WORD_CHARS = 12  # a shorter plain word may well turn up with another meaning

_BEFORE_VALUES = (" -p", " -a ", "-u ", "--user", "://", "IDENTIFIED")  # unnamed secrets follow


def mark_and_mask(project: str, sources: list[HookEvent]) -> list[HookEvent]:
    """Mark the secrets that the events give away, and mask those that their session has marked."""
    screened = []
    for source in sources:
        session = fingerprint(source.session)[:4].hex()
        marks = _read(project, session)
        if new := {_mark(value) for value in _values(source.event)} - marks:
            _append(project, "".join(f"{session} {mark}\n" for mark in sorted(new)))
        marks |= new
        screened.append(source._replace(event=_masked(source.event, marks)) if marks else source)
    return screened


def mask_marked(project: str, text: str) -> str:
    """For what an agent reports through MCP, where its session may be unknown."""
    marks = _read(project, "")
    return _masked_texts([text], text, marks)[0] if marks else text


def _values(event: Event) -> list[str]:
    call = event if isinstance(event, ToolCall) else None
    typed = event.text[:MAX_READ_CHARS] if isinstance(event, Prompt) else ""
    text = _text_to_search(call) if call else typed
    named = f"{call.tool} {call.paths[:1]}" if call and not call.command else ""
    if not hints_at_secret(text + named) and not any(mark in text for mark in _BEFORE_VALUES):
        return []
    from hardwon_redact import known

    values = {value for passage in known.passages(text) for value in known.values_in(passage)}
    if call and call.output:
        from hardwon_transcripts.secret_output import prints_secret

        if prints_secret(call):
            values |= known.printed_values(call.output[:MAX_READ_CHARS], call.command)
    distinct = (v for v in sorted(values) if len(v) >= MIN_WORD_CHARS or not known.is_word(v))
    return [spelling for value in distinct for spelling in known.spellings(value)][:MAX_VALUES]


def _text_to_search(call: ToolCall) -> str:
    given = (call.command or call.arguments)[:MAX_READ_CHARS]
    if any(map(is_settings_file, call.paths[:1])):
        return f"{given}\0{call.output[:MAX_READ_CHARS]}"
    return given if call.command or call.category in ("mcp", "web", "other") else ""


def _masked(event: Event, marks: set[str]) -> Event:
    """Only what the graph keeps a part of: a prompt, an error and the paths."""
    if isinstance(event, Prompt):
        return event._replace(text=_masked_texts([event.text], event.text, marks)[0])
    if not isinstance(event, ToolCall):
        return event
    from hardwon_transcripts.signatures import error_line

    kept = [error_line(event.output), event.output[:500].partition("\n")[0], *event.paths]
    output, *paths = _masked_texts([event.output, *event.paths], "\n".join(kept), marks)
    return event._replace(output=output, paths=tuple(paths))


def _masked_texts(texts: list[str], searched: str, marks: set[str]) -> list[str]:
    """The texts, without the marked values that stand in `searched` and are no part of a word."""
    searched = f" {searched[:MAX_READ_CHARS]} "
    apart = [not (character.isalnum() and character.isascii()) for character in searched]
    starts = [n for n in range(1, len(searched)) if apart[n - 1] or searched[n - 2 : n] == "-p"]
    lengths = {int(mark.partition(" ")[0]) for mark in marks}
    spans = ((start, start + length) for start in starts for length in lengths)
    pieces = {searched[start:end] for start, end in spans if end < len(searched) and apart[end]}
    if not (values := [piece for piece in pieces if _mark(piece) in marks]):
        return texts
    from hardwon_redact.known import Known

    return list(map(Known(values).mask, texts))


def _mark(value: str) -> str:
    return f"{len(value)} {fingerprint(value)[:2].hex()}"


def _path(project: str) -> str:
    return f"{graph_path(project)}.marks"  # `forget` deletes whatever begins with the graph's name


def _read(project: str, session: str) -> set[str]:
    try:
        with open(_path(project), "rb") as file:
            lines = file.read().decode("ascii", "ignore").split("\n")
    except OSError:
        return set()
    rows = (line.split(" ") for line in lines if line.startswith(session))
    return {f"{row[1]} {row[2]}" for row in rows if len(row) == 3 and row[1].isdigit()}


def _append(project: str, lines: str) -> None:
    """One write, so that hooks which run at once need no lock."""
    try:
        descriptor = os.open(_path(project), os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "r+b", buffering=0) as file:
            older = file.read()
            if len(older) > MAX_FILE_BYTES:
                lines = (
                    older[len(older) // 2 :].decode("ascii", "ignore").partition("\n")[2] + lines
                )
                file.truncate(0)
            file.write(lines.encode())
    except OSError:  # the event is still to be recorded, and that will name the cause
        pass
