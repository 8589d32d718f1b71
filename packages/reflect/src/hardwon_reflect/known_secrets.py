"""Masks a value wherever a session shows it, once any part of the session shows it to be secret.

The redactor is too slow to read every session whole. So it reads the likely passages of what
people and the agent typed, of errors and of configuration files, and whichever other lines hold a
password-like word that an error repeats.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields

from hardwon_redact import known, redact
from hardwon_transcripts.events import Event, HookReport, Prompt, ToolCall
from hardwon_transcripts.secret_hints import hints_at_secret, is_settings_file
from hardwon_transcripts.secret_output import prints_secret, withhold
from hardwon_transcripts.sessions import Session

_EDGE_CHARS = 2000  # of each end of a long text, in which a secret's name is looked for
_COMMAND_CHARS = 300  # the same for a command that worked, as a long one is mostly a file's text
_ERROR_CHARS = 500  # of each end of an error, in which a password-like word is looked for
_MOST_SUSPECTS = 50  # each costs a search of the whole session
_SHORTEST_SUSPECT = 7
_SHORTEST_WORD = 8  # a shorter plain word is masked only in the event that shows it to be secret

_LIST_VARIABLES = (("env",), ("printenv",))
_COMMON = frozenset({"development", "production", "localhost", "postgresql", "integration"})
_DIGIT_IN_WORD = r"\d(?:(?<=[A-Za-z]\d)|(?=[A-Za-z]{3}))[A-Za-z0-9]*"
_NO_PASSWORD = r"[0-9a-f]{1,19}|0x.*|\d+m.*|[0-9a-f]{40}|python\d+"  # ids, colours, a program
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"


class _Masked(Session):
    """One that has been through `mask_secrets`, and needs no second search."""

    __slots__ = ()


def mask_secrets(session: Session, holders: Iterable[Event] = ()) -> Session:
    """The session with a stand-in for each secret value, and without output that is a secret.

    The redactor finds a stand-in anywhere, so whatever held a secret is still seen to. `holders`
    are events that are known to hold one, and are read whole. An event with nothing to mask stays
    the same object.
    """
    events = list(session.events)
    found: dict[str, str] = {}  # each value, and the passage that gave it away
    passages = {text for event in holders for text in _texts(event) if text}
    if not isinstance(session, _Masked):
        for position, event in enumerate(events):
            if isinstance(event, ToolCall) and prints_secret(event):
                printed = known.printed_values(_edges(event.output), event.command)
                found |= dict.fromkeys(printed, event.arguments)
                events[position] = withhold(event)
        passages |= known.passages("\0".join([t for e in events for t in _telling_texts(e)]))
        passages.update(_around(_suspects(session), events))
    for passage in sorted(passages):
        found |= dict.fromkeys(known.values_in(passage), passage)
    if found:
        events = _masked(events, _unmistakable(found, session))
    masked = _Masked(*[getattr(session, field.name) for field in fields(Session)])
    masked.events = events
    if found and session.name:
        masked.name = known.Known(_unmistakable(found, session)).mask(session.name)
    return masked


def _telling_texts(event: Event) -> tuple[str, ...]:
    """Those in which a secret tends to stand beside its name."""
    if not isinstance(event, ToolCall) or event.status in ("failed", "blocked"):
        return tuple(map(_edges, _texts(event)))
    if (event.paths and is_settings_file(event.paths[0])) or event.programs in _LIST_VARIABLES:
        return tuple(map(_edges, _texts(event)))
    if event.command:
        return (_edges(event.command, _COMMAND_CHARS),)
    return (_edges(event.arguments),) if event.category in ("mcp", "web", "other") else ()


def _texts(event: Event) -> tuple[str, ...]:
    if isinstance(event, ToolCall):
        return event.command or event.arguments, event.output, event.reason
    if isinstance(event, HookReport):
        return event.hook, event.text
    return (event.text,) if isinstance(event, Prompt) else ()


def _edges(text: str, size: int = _EDGE_CHARS) -> str:
    if len(text) <= 2 * size:
        return text
    return f"{text[:size].rpartition(' ')[0]}\0{text[-size:]}"


def _suspects(session: Session) -> list[str]:
    """The words of letters and digits in what a draft or the ranking is most likely to quote."""
    troubles = (call for call in session.calls if call.status in ("failed", "blocked"))
    quoted = {
        text: None for call in troubles for text in (call.command, call.reason or call.output)
    }
    text = "\0".join([_edges(text, _ERROR_CHARS) for text in (session.first_prompt, *quoted)])
    return _password_like(text)[:_MOST_SUSPECTS]


def without_suspects(text: str) -> str:
    """For text whose session is not read, so that nothing could show such a word to be a secret."""
    for word in _password_like(text):
        text = text.replace(word, "…")
    return text


def _password_like(text: str) -> list[str]:
    words: dict[str, None] = {}
    for match in re.finditer(_DIGIT_IN_WORD, text):
        lead = text[max(0, match.start() - 40) : match.start()]
        words[lead[len(lead.rstrip(_LETTERS)) :] + match[0]] = None
    return [w for w in words if len(w) >= _SHORTEST_SUSPECT and not re.fullmatch(_NO_PASSWORD, w)]


def _around(words: list[str], events: list[Event]) -> Iterator[str]:
    """For each text that holds one of the words, the first line that does, if it names a secret."""
    texts = [text for event in events for text in _texts(event) if text] if words else []
    for word in words:
        for text in [text for text in texts if word in text]:
            if hints_at_secret(passage := known.passage(text, text.find(word))):
                yield passage


def _unmistakable(found: dict[str, str], session: Session) -> dict[str, str]:
    """Without the words that are also names here, as `shop` is in `PGPASSWORD=shop psql shop`."""
    names: set[str] = set()
    if words := set(filter(known.is_word, found)):
        paths = {path for call in session.calls for path in (*call.certain_paths, *call.programs)}
        names = {*re.findall(r"[\w-]+", " ".join([session.project, *paths]).lower()), *_COMMON}
    return {
        value: passage
        for value, passage in found.items()
        if value not in words
        or not (value.lower() in names or value in redact(passage.partition("\n")[0]))
    }


def _masked(events: list[Event], found: dict[str, str]) -> list[Event]:
    local = {v: found[v] for v in found if len(v) < _SHORTEST_WORD and known.is_word(v)}
    values = {spelling for value in found.keys() - local for spelling in known.spellings(value)}
    everywhere = known.Known(values)
    masked = []
    for event in events:
        own = [v for v, place in local.items() if any(place in text for text in _texts(event))]
        masked.append(_with_masks(event, known.Known([*values, *own]) if own else everywhere))
    return masked


def _with_masks(event: Event, secrets: known.Known) -> Event:
    mask = secrets.mask
    if all(mask(text) is text for text in _texts(event)):
        return event
    if isinstance(event, ToolCall):
        return event._replace(
            command=mask(event.command),
            arguments=mask(event.arguments),
            output=mask(event.output),
            reason=mask(event.reason),
            cwd=mask(event.cwd),
            paths=tuple(map(mask, event.paths)),
            programs=tuple(map(mask, event.programs)),
        )
    if isinstance(event, HookReport):
        return event._replace(hook=mask(event.hook), text=mask(event.text))
    return event._replace(text=mask(event.text)) if isinstance(event, Prompt) else event
