"""Finds secrets by the name of their column: in CSV, printed tables and SQL's INSERT."""

from collections.abc import Iterable, Iterator

from hardwon_redact._engine.names import secret_kind
from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.values import PROSE, is_secret
from hardwon_redact._engine.view import View

_WIDEST = 400  # of a header, on either side of the name
_REACH = 3000  # how far rows are read; must fit in the context that `redact_stream` keeps

_SEPARATORS = "|\u2502\t,"
_PADDING = " \r\"'`*"
_TITLE = r"[\w -]{0,40}"
_RULE = r"[-+=|: \r\u2500-\u257f]{3,1000}"  # drawn between rows
_VALUES = r"(?i)[\w\s,`\"]{0,400}+\)\s{1,16}values"
_TUPLE = r",?\s{0,16}\(((?:'[^'\n]{0,400}+'|\(\)|[^()'\n]){1,400}+)\)"

Range = tuple[int, int]


def read_table(view: View, start: int, end: int) -> tuple[list[Span], int]:
    """Read the table that has a title at `start:end`. Return its secrets, and where it ends."""
    text = view.text
    lead = view.before(start, _WIDEST)
    if "(" in lead and (values := compiled(_VALUES).match(text, end)):
        header = start - len(lead.rpartition("(")[2]), text.index(")", end)
        return _read_rows(text, header, _tuples(text, values.end()))
    if (line_end := text.find("\n", end, end + _WIDEST)) >= 0:
        return _read_rows(text, (start - len(lead), line_end), _lines(text, line_end + 1))
    return [], end


def _read_rows(text: str, header: Range, rows: Iterable[Range]) -> tuple[list[Span], int]:
    """Read rows for as long as they have as many cells as the header."""
    spans: list[Span] = []
    done = header[1]
    separator = next((mark for mark in _SEPARATORS if text.find(mark, *header) >= 0), ",")
    titles = [text[start:end] for start, end in _cells(text, header, separator)]
    is_list = sum(map(bool, titles)) < 2  # one item to a line
    if is_list or not all(map(compiled(_TITLE).fullmatch, titles)):
        return spans, done
    kinds = list(map(secret_kind, titles))
    for row in rows:
        cells = _cells(text, row, separator)
        if len(cells) != len(titles):
            break
        done = row[1]
        for (start, end), kind in zip(cells, kinds, strict=True):
            if kind and is_secret(text[start:end], kind, PROSE):
                spans.append((start, end, kind))
    return spans, done


def _cells(text: str, row: Range, separator: str) -> list[Range]:
    cells = []
    start, end = row
    for cell in text[start:end].split(separator):
        first = start + len(cell) - len(cell.lstrip(_PADDING))
        cells.append((first, first + len(cell.strip(_PADDING))))
        start += len(cell) + 1
    return cells


def _lines(text: str, start: int) -> Iterator[Range]:
    limit = min(len(text), start + _REACH)
    while start < limit:
        end = text.find("\n", start, start + _REACH)
        end = end if end >= 0 else min(len(text), start + _REACH)
        if not compiled(_RULE).fullmatch(text, start, end):
            yield start, end
        start = end + 1


def _tuples(text: str, position: int) -> Iterator[Range]:
    limit = position + _REACH
    while position < limit and (row := compiled(_TUPLE).match(text, position)):
        yield row.span(1)
        position = row.end()
