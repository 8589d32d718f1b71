"""Keeps a huge session small, by cutting from its outputs what no judgement rests on.

A cut is tried, and then checked: the call must still give the same verdict, error line and secrets.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable

from hardwon_transcripts.commands import CHECKS
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.results import check_verdict, hides_failure
from hardwon_transcripts.scopes import failed_places
from hardwon_transcripts.signatures import error_line, error_signature

WHOLE_CHARS = 16_000_000  # a session's outputs are cut only beyond this, which few reach
# How much of an output's start and end is kept. The first pair that changes no judgement is used.
_EDGES = ((600, 0), (8_500, 16_500))
_FAILURE_EDGES = ((4_000, 4_000), (8_500, 16_500))  # the search for a fix reads this far
_LAST_EDGES, _FAILURE_CHARS = (600, 600), 48_000_000  # the edges once failures fill this much
_CONTEXT_CHARS = 200  # around a secret or an error, and the farthest that a cut moves to a gap
_RECENT_ERRORS = 8  # a later run is searched for them, to tell whether it was a fix
_GAP = "\n[...]\n"  # ASCII: one other character would double the memory of the whole text
_COLOURS = r"\x1b\[[0-?]*[ -/]*[@-~]"

Span = tuple[int, int]
FindSecrets = Callable[[str], Iterable[Span]]
"""Gives the start and the end of each secret in a text."""

Trim = Callable[[ToolCall], ToolCall]


class Trimmer:
    """Is given each call of one session as it ends. Without `find_secrets`, it cuts nothing."""

    def __init__(self, find_secrets: FindSecrets | None) -> None:
        self._find_secrets = find_secrets
        self._room = WHOLE_CHARS
        self._failure_room = _FAILURE_CHARS
        self._errors: deque[str] = deque(maxlen=_RECENT_ERRORS)

    def __call__(self, call: ToolCall) -> ToolCall:
        self._room -= len(call.output)
        if self._room >= 0 or not self._find_secrets or call.left_out:
            return call
        if call.status in ("running", "blocked"):  # more is to come, or it is a refusal's words
            return call
        failed = call.status == "failed" or hides_failure(call)
        choices: Iterable[Span] = _EDGES
        if failed:
            choices = _FAILURE_EDGES if self._failure_room > 0 else (_LAST_EDGES, *_FAILURE_EDGES)
            if (error := error_line(call.output)) and error not in self._errors:
                self._errors.append(error)
        if edges := [pair for pair in choices if len(call.output) > sum(pair)]:
            call = self._cut(call, edges, failed, self._find_secrets)
        self._failure_room -= len(call.output) * failed
        return call

    def _cut(self, call: ToolCall, edges: list[Span], failed: bool, find: FindSecrets) -> ToolCall:
        output, size = call.output, len(call.output)
        spans = list(find(output))
        judged, secrets = _judgements(call, failed), _secrets(output, spans, find)
        if call.command or failed:
            spans += [(at, at + len(e)) for e in self._errors if (at := output.find(e)) >= 0]
        if shows_env_file(call) and not shows_env_file(call._replace(output="")):
            spans += [found.span() for found in re.finditer(r"\.env", output)]
        middle = [(start - _CONTEXT_CHARS, end + _CONTEXT_CHARS) for start, end in spans]
        for head, tail in edges:
            if call.category in CHECKS:  # a runner's summary comes last
                tail = max(head, tail)
            kept = _only(output, [(0, head), *middle, *([(size - tail, size)] if tail else [])])
            cut = call._replace(output=kept, left_out=size - len(kept))
            same = cut.left_out > 0 and _judgements(cut, failed) == judged
            if same and (not secrets or _secrets(kept, find(kept), find) == secrets):
                return cut
        return call


def _judgements(call: ToolCall, failed: bool) -> tuple[object, ...]:
    verdict = check_verdict(call) if call.category in CHECKS else None
    error = (error_line(call.output), error_signature(call.output)) if failed else None
    places = failed_places(call, []) if verdict is False else None
    return verdict, error, places, hides_failure(call), shows_env_file(call)


def _secrets(text: str, spans: Iterable[Span], find: FindSecrets) -> set[str]:
    """Includes secrets that colour codes split."""
    found = {text[start:end] for start, end in spans}
    if "\x1b" in text:
        plain = re.sub(_COLOURS, "", text)
        found.update(plain[start:end] for start, end in find(plain))
    return found


def _only(text: str, spans: list[Span]) -> str:
    """These parts of `text`, each widened to whole lines, or else to whole words."""
    parts: list[Span] = []
    for start, end in sorted((_start_at(text, start), _end_at(text, end)) for start, end in spans):
        if parts and start <= parts[-1][1] + len(_GAP):
            start, before = parts.pop()
            end = max(end, before)
        parts.append((start, end))
    kept = _GAP.join(text[start:end] for start, end in parts)
    return kept if parts[-1][1] == len(text) else kept + _GAP


def _start_at(text: str, at: int) -> int:
    if at <= _CONTEXT_CHARS:
        return 0
    gaps = (text.rfind(gap, at - _CONTEXT_CHARS, at) for gap in "\n ")
    return next((gap + 1 for gap in gaps if gap >= 0), at)


def _end_at(text: str, at: int) -> int:
    if at + _CONTEXT_CHARS >= len(text):
        return len(text)
    gaps = (text.find(gap, at, at + _CONTEXT_CHARS) for gap in "\n ")
    return next((gap for gap in gaps if gap >= 0), at)
