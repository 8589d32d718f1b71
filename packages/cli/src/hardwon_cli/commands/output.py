"""Printing. Whatever a transcript, a lesson or a prompt holds stays text on the terminal."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_reflect.text import HIDDEN

if TYPE_CHECKING:
    from rich.console import Console

_REDRAW_SECONDS = 0.2

AsJson = Annotated[
    bool, typer.Option("--json/--text", help="Print one JSON document, or text for people.")
]

SESSION_ID_CHARS = 13  # Codex's ids start with the time, so eight are often not enough


def printable(text: str) -> str:
    return re.sub(HIDDEN, "\ufffd", text.replace("\r\n", "\n"))


def local_day(time: float) -> str:
    return f"{datetime.fromtimestamp(time).astimezone():%Y-%m-%d}"


def emit(text: str = "", *, style: str = "", indent: int = 0, hang: int = 0) -> None:
    """Print a line. On a terminal it is styled, and wrapped `hang` columns past its indent."""
    text = printable(text)
    if not sys.stdout.isatty():
        _write("".join(f"{' ' * indent}{line}".rstrip() + "\n" for line in text.split("\n")))
        return
    from rich.text import Text

    console = _console()
    lead = " " * indent + text[:hang]
    for line in Text(text[hang:]).wrap(console, max(20, console.width - len(lead))):
        line.rstrip()
        console.print(Text(lead) + line, style=style, soft_wrap=True)
        lead = " " * len(lead)


def emit_json(document: object) -> None:
    _write(json.dumps(document, indent=2) + "\n")


def emit_diff(diff: str) -> None:
    styles = {"+": "green", "-": "red", "@": "cyan"}
    for line in printable(diff).splitlines():
        _emit_unwrapped(line, styles.get(line[:1], ""))


def emit_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1, total: bool = False
) -> None:
    """Print columns: the first `left` of them flush left, the others flush right."""
    from rich.cells import cell_len

    lines = [[printable(" ".join(cell.split())) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [c + gaps[i] if i < left else gaps[i] + c for i, c in enumerate(line)]
        bold = number == 0 or (total and number == len(lines) - 1)
        _emit_unwrapped("  ".join(cells).rstrip(), "bold" if bold else "")


def warn(text: str) -> None:
    sys.stderr.write(f"hardwon: {printable(text)}\n")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that draws a bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Without a thread to draw it, the processes that read transcripts can start by a fork.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task(label, total=None), time.monotonic()

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if time.monotonic() > drawn + _REDRAW_SECONDS:
                bar.update(task, completed=done, total=total or None, refresh=True)
                drawn = time.monotonic()

        yield advance


def _emit_unwrapped(line: str, style: str) -> None:
    if style and sys.stdout.isatty():
        _console().print(line, style=style, soft_wrap=True)
    else:
        _write(line + "\n")


def _console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def _write(text: str) -> None:
    # A legacy code page cannot hold every character, and that is no reason to fail.
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
    sys.stdout.flush()
