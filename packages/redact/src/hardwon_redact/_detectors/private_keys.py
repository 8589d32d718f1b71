"""Finds the rows of a private key from its BEGIN or END line, even if quoted or numbered."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from hardwon_redact._engine.randomness import is_hex, is_random
from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_EDGE = r"(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?|(Private)-Lines: \d{1,4}"
_PIECE = r"[A-Za-z0-9/][A-Za-z0-9+/]{0,16384}={0,2}"
_ROW_OR_PADDED = r"[A-Za-z0-9+/]{16,16384}|=(?=[^A-Za-z0-9/]{0,8}$)(?<=[A-Za-z0-9+/]=)"
_HEADERS = ("Proc-Type:", "DEK-Info:", "Version:", "Comment:")
_SHORTEST_ROW = 16  # only the last row may be shorter
_FULL_ROW = 40  # a shorter row is the last
_MOST_GAPS = 5  # lines without a row that can follow the BEGIN line
_LONGEST_KEY = 32_000  # characters, with line numbers and escapes

Line = tuple[int, int]


def find(view: View, literals: set[str]) -> Iterator[Span]:
    edges = [None, *compiled(_EDGE).finditer(view.text), None]
    for above, below in pairwise(edges):
        start, end = above.end() if above else 0, below.start() if below else len(view.text)
        rows: list[Line] = []
        if above and above[1] != "END":
            rows = _rows_below(view.text, _lines(view.text, start, min(end, start + _LONGEST_KEY)))
        if below and below[1] == "END" and not rows:
            rows = _rows_above(view.text, _lines(view.text, max(start, end - _LONGEST_KEY), end))
        yield from _joined(view, rows)


def may_hold_row(line: str) -> bool:
    """Whether a line would be masked if the end of a key came after it."""
    pieces = compiled(_ROW_OR_PADDED).findall(line)
    return any(piece.endswith("=") or _is_row(piece, (0, len(piece))) for piece in pieces)


def _lines(text: str, start: int, end: int) -> list[Line]:
    lines = []
    for line in text[start:end].split("\n"):
        lines.append((start, start + len(line)))
        start += len(line) + 1
    return lines


def _pieces(text: str, line: Line) -> list[Line]:
    return [piece.span() for piece in compiled(_PIECE).finditer(text, *line)]


def _is_row(text: str, piece: Line) -> bool:
    start, end = piece
    row = text[start:end]
    return len(row) >= _SHORTEST_ROW and not is_hex(row) and is_random(row)


def _rows_below(text: str, lines: Iterable[Line]) -> list[Line]:
    rows: list[Line] = []
    gaps = column = 0
    for line in lines:
        if any(header in text[slice(*line)] for header in _HEADERS):
            continue
        pieces = _pieces(text, line)
        if found := [piece for piece in pieces if _is_row(text, piece)]:
            rows += found
            column = found[0][0] - line[0]
            rows += [p for p in pieces[-1:] if p[0] == found[-1][1] + 1]  # all on one line
        elif rows:
            is_open = rows[-1][1] - rows[-1][0] >= _FULL_ROW
            last = [p for p in pieces[-1:] if is_open and abs(p[0] - line[0] - column) <= 1]
            return rows + [p for p in last if _is_last_row(text[slice(*p)])]
        elif pieces and pieces[-1][1] == len(text) and _is_last_row(text[slice(*pieces[-1])]):
            return pieces[-1:]  # cut short in the first row
        elif (gaps := gaps + 1) > _MOST_GAPS or any(b - a > 8 for a, b in pieces):
            break
    return rows


def _is_last_row(piece: str) -> bool:
    return piece.endswith("=") or (len(piece) >= 4 and is_random(piece))


def _rows_above(text: str, lines: list[Line]) -> list[Line]:
    rows: list[Line] = []
    for distance, line in enumerate(reversed(lines)):
        pieces = _pieces(text, line)
        found = [piece for piece in pieces if _is_row(text, piece)]
        if distance == 1 and not found:
            found = [p for p in pieces[-1:] if text[p[1] - 1] == "=" and p[1] - p[0] >= 4]
        if not found and distance > 1:
            break
        rows += reversed(found)
    return rows[::-1]


def _joined(view: View, rows: list[Line]) -> Iterator[Span]:
    """Make one span of the rows that share a line, as they do in JSON."""
    spans: list[Line] = []
    for start, end in rows:
        while view.text[start - 1 : start] == "+" and view.before(start - 1, 1).strip():
            start -= 1  # a row may begin with "+", but one in the first column marks a diff
        if spans and "\n" not in view.escaped[spans[-1][1] : start]:
            start = spans.pop()[0]
        spans.append((start, end))
    return ((start, end, "private-key") for start, end in spans)
