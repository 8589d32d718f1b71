"""Redacts text that arrives in pieces, with the result that the whole text would give."""

from collections.abc import Iterable, Iterator

from hardwon_redact._detectors.private_keys import may_hold_row
from hardwon_redact._engine.redactor import DEFAULT, Finding, Redactor

_CONTEXT = 4096  # characters of earlier text to read again: a name may be far above its value
_MOST_HELD = 1 << 18  # a line longer than this is passed on in parts
_LOOKAHEAD = 1 << 17  # how much of such a line is held back: more than any token or key

_LINES_AFTER_ROW = 2  # a row of Base64 waits for a private key's short last row and END line


def redact_stream(chunks: Iterable[str], redactor: Redactor = DEFAULT) -> Iterator[str]:
    """Yield the redacted text, a line or more at a time, however it is cut into chunks.

    A line is passed on as soon as it is complete, except that rows of Base64 wait for what follows
    them. Memory stays bounded whatever the length of the stream or of a line.
    """
    for text, findings in final_parts(chunks, redactor):
        yield redactor.mask(text, findings)


def final_parts(chunks: Iterable[str], redactor: Redactor) -> Iterator[tuple[str, list[Finding]]]:
    """Cut a stream into parts that no later text can change, and yield each with its findings."""
    context = ""
    held: list[str] = []
    size = 0
    tail = _PendingTail()
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        cut = max(0, size - tail.size_after(chunk))
        if size - cut > _MOST_HELD:
            cut = size - _LOOKAHEAD
        if cut > 0:
            text = "".join(held)
            part, findings = _part(context, text, cut, redactor)
            yield part, findings
            context = (context + part)[-_CONTEXT:]
            held = [text[len(part) :]]
            size = len(held[0])
    if size:
        yield _part(context, "".join(held), size, redactor)


def _part(context: str, text: str, cut: int, redactor: Redactor) -> tuple[str, list[Finding]]:
    """Return the text up to the cut, or to the end of a finding that lies across it."""
    findings = []
    for start, end, kind in redactor.find(context + text):
        start, end = max(0, start - len(context)), end - len(context)
        if end > 0 and start < cut:
            findings.append(Finding(start, end, kind))
            cut = max(cut, end)
    return text[:cut], findings


class _PendingTail:
    """Counts the characters to hold back: an unfinished line, and rows that may be a key's."""

    def __init__(self) -> None:
        self._waiting = 0  # characters in the complete lines that are held back
        self._lines_to_wait = 0
        self._line = ""  # the end of the unfinished line
        self._line_size = 0

    def size_after(self, chunk: str) -> int:
        *ends, rest = chunk.split("\n")
        for end in ends:
            if may_hold_row(self._line + end):
                self._lines_to_wait = _LINES_AFTER_ROW
            elif self._lines_to_wait:
                self._lines_to_wait -= 1
            self._waiting += self._line_size + len(end) + 1
            if not self._lines_to_wait:
                self._waiting = 0
            self._line, self._line_size = "", 0
        self._line = (self._line + rest)[-_CONTEXT:]
        self._line_size += len(rest)
        return self._waiting + self._line_size
