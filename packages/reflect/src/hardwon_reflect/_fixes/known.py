"""Reads `known_errors.toml`, finds its errors in a call, and words a row's rule."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import by_name, commonest, recurs, session_count
from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._drafting.sightings import Problem, Sighting
from hardwon_reflect._fixes.failures import edges
from hardwon_reflect._fixes.invocations import invocations
from hardwon_reflect._fixes.rules import NODE_MANAGERS
from hardwon_reflect.records import Record, Triggers
from hardwon_transcripts.commands import CHECKS
from hardwon_transcripts.events import ToolCall

_LINE_CHARS = 500
_SHORT_OUTPUT_CHARS = 400
_EDGE_CHARS = 2000
_REMEMBERED_MIXES = 1024
_PLACEHOLDER = r"\{([a-z]+)\}"


class ErrorRow(Record, extra="forbid"):
    """The head of `known_errors.toml` explains the fields."""

    place: tuple[str, int]  # its kind, and its number among that kind's rows
    name: tuple[str, ...]
    error: tuple[str, ...]
    line: str = ""
    output: str = ""
    command: str = ""
    on: tuple[str, ...] = ()
    trigger: tuple[str, ...] = ()
    guard: Triggers = ()
    then: str = ""
    needs: str = ""
    sessions: int = tuning.DRAFT_SESSIONS
    chance: tuple[str, ...] | None = None
    vague: bool = False
    local: bool = False
    agent: str = ""
    title: str
    rule: str
    terms: tuple[str, ...]


class KnownError(NamedTuple):
    """A row, and what its patterns caught in one call."""

    place: tuple[str, int]
    values: dict[str, str]

    @property
    def row(self) -> ErrorRow:
        return rows(self.place[0])[self.place[1]]


@cache
def rows(kind: str) -> list[ErrorRow]:
    return [ErrorRow(place=(kind, number), **row) for number, row in enumerate(_table()[kind])]


@cache
def _table() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads(files(__package__).joinpath("known_errors.toml").read_text("utf-8"))


@lru_cache(_REMEMBERED_MIXES)
def _signs(kind: str, programs: tuple[str, ...], *, general: bool) -> list[tuple[str, ErrorRow]]:
    """The errors that a call of these programs can meet. `general` ones are any program's."""
    return [
        (literal, row)
        for row in rows(kind)
        for own in [{words.split()[0] for words in (*row.on, *row.trigger)}]
        if not own.isdisjoint(programs) or (general and not own)
        for literal in row.error
    ]


def known_error(kind: str, call: ToolCall, digest: Digest) -> Sighting[KnownError] | None:
    """Of a call that failed or was refused, by the first row that fits."""
    return next(known_errors(kind, call, digest), None)


def known_errors(kind: str, call: ToolCall, digest: Digest) -> Iterator[Sighting[KnownError]]:
    return _sightings(_signs(kind, _programs(call), general=True), call, digest)


def hidden_error(call: ToolCall, digest: Digest) -> Sighting[KnownError] | None:
    """Of a command that seems to have worked.

    Only a row about its own program can tell, unless a pipe hid the end of a short output.
    """
    goes_on = "|" in call.command or ";" in call.command or "\n" in call.command
    if call.category in ("read", "search") or not (goes_on or call.category == "test"):
        return None
    is_short = len(call.output) < _SHORT_OUTPUT_CHARS and "| " in call.command
    signs = _signs("command", _programs(call), general=is_short and call.category in CHECKS)
    return next(_sightings(signs, call, digest, _EDGE_CHARS // 3), None) if signs else None


def _programs(call: ToolCall) -> tuple[str, ...]:
    """Those that rows are about, with the package manager behind which one is seen."""
    own = (*call.programs, *filter(call.command.__contains__, NODE_MANAGERS))
    return tuple(sorted(_programs_with_rows().intersection(own)))


@cache
def _programs_with_rows() -> frozenset[str]:
    own = (row for kind in _table() for row in rows(kind))
    return frozenset(words.split()[0] for row in own for words in (*row.on, *row.trigger))


def _sightings(
    signs: Sequence[tuple[str, ErrorRow]], call: ToolCall, digest: Digest, size: int = _EDGE_CHARS
) -> Iterator[Sighting[KnownError]]:
    text, last = edges(call.output, size), None
    for literal, row in [sign for sign in signs if sign[0] in text]:
        if row is not last and (found := _sighting(row, literal, text, call, digest)):
            last = row
            yield found


def _sighting(
    row: ErrorRow, literal: str, text: str, call: ToolCall, digest: Digest
) -> Sighting[KnownError] | None:
    lines = (line.strip() for line in text.split("\n") if literal in line)
    in_line = next(filter(None, (re.search(row.line, line[:_LINE_CHARS]) for line in lines)), None)
    in_output = re.search(row.output, text)
    in_call = re.search(row.command, edges(call.command or f"{call.tool}\n{call.arguments}"))
    if not (in_line and in_output and in_call and row.agent in ("", digest.session.agent)):
        return None
    values = in_line.groupdict() | in_output.groupdict() | in_call.groupdict()
    about = values.get("word") or in_call[0].strip()
    if triggers := [_trigger(words, values) for words in row.on or row.trigger]:
        steps = invocations(call, digest.session)
        step = next((step for step in steps if any(t.matches(step) for t in triggers)), None)
        if not step:
            return None
        about = values.get("word") or step.label
    worked = None
    for later in digest.after(call) if row.then else ():
        if later.status == "ok" and (
            found := re.search(row.then, later.command or later.arguments)
        ):
            worked, values = later, values | found.groupdict()
            break
    known = KnownError(
        row.place, {name: value for name, value in values.items() if value and name != "word"}
    )
    whole_line = next(line for line in text.split("\n") if in_line.string in line)
    sighting = digest.sighting(row.name, known, call, whole_line, about=about, worked=worked)
    return sighting if row.chance is None else sighting._replace(programs=row.chance)


def known_problems(found: Sequence[Sighting[KnownError]]) -> Iterator[Problem]:
    """One that recurs, but in fewer sessions than its row asks for, is a lead."""
    for name, cases in by_name(found).items():
        kind, number = commonest(case.detail.place for case in cases)[0]
        row = rows(kind)[number]
        enough = session_count(cases) >= row.sessions
        if not recurs(cases):
            continue
        values = {
            key: excerpts.one_line(commonest(filter(None, seen))[0])
            for key in {key for case in cases for key in case.detail.values}
            for seen in [[case.detail.values.get(key) for case in cases]]
        }
        rule, title = _filled(row.rule, values), _filled(row.title, values)
        is_complete = {*re.findall(_PLACEHOLDER, row.rule)} <= values.keys()
        error = excerpts.code(excerpts.cut(cases[-1].evidence.error, tuning.EXAMPLE_CHARS))
        guards = dict.fromkeys(trigger for case in cases for trigger in case.detail.row.guard)
        yield Problem(
            name,
            cases,
            title if is_complete else f"A call keeps failing: {error}",
            f"A call failed {{often}}: {error}.",
            rule if is_complete else "",
            ready=is_complete and enough,
            local=row.local,
            bans=tuple(_trigger(words, values) for words in row.trigger),
            guard=tuple(t._replace(command=_filled(t.command, values)) for t in guards),
            needs=_trigger(row.needs, values) if row.needs else None,
            advice=" ".join(values.values()),
            terms=tuple(
                _filled(t, {k: re.escape(v) for k, v in values.items()}) for t in row.terms
            ),
        )


def _trigger(words: str, values: Mapping[str, str]) -> CommandUse:
    return CommandUse(tuple(_filled(words, values).split()))


def _filled(text: str, values: Mapping[str, str]) -> str:
    return re.sub(_PLACEHOLDER, lambda found: values.get(found[1]) or found[0], text)
