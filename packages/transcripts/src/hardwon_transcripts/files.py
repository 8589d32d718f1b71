"""Transcript files: finding them, and decoding their lines without giving up on a bad one."""

import codecs
import io
import json
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, NamedTuple, TypeVar, cast

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE_BYTES = 128 * 2**20  # a line is held in memory whole; real ones reach 15 MB
_FIRST_BLOCK_BYTES = 2**11
_BLOCK_BYTES = 2**17  # small enough to stay in the processor's cache
_DECODING_ERRORS = (ValueError, msgspec.MsgspecError, RecursionError)
_READING_ERRORS = (OSError, EOFError, zstd.ZstdError)
_LINES_NAMED = 5
_OF_CONTENT = r"(?:is|are) (?:longer than|not valid JSON|not in a known format)"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ZONELESS_EPOCH = _EPOCH.replace(tzinfo=None)
_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()  # leaves room for any time zone

_T = TypeVar("_T")

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
"""Anything else makes its line a bad one, before it can spoil a sum or overflow a float."""


class Struct(msgspec.Struct, gc=False):
    """A line or a part of one. JSON has no cycles, so the garbage collector can ignore it."""


class Skipped(NamedTuple):
    """A file, or lines of one, that could not be read."""

    file: str
    reason: str

    @property
    def is_lasting(self) -> bool:
        """Whether it is about what the file holds, and not about a failure to read it."""
        return re.search(_OF_CONTENT, self.reason) is not None


class File(NamedTuple):
    path: Path
    size: int
    modified: float
    identity: tuple[int, ...] = ()  # tells a file from another of the same size and date


class Head(NamedTuple):
    """What the first lines of a file say: enough to tell whether the rest is wanted."""

    file: File
    session: str  # the session that it belongs to; for a subagent, its parent
    thread: str  # the id by which forks and subagents refer to this file
    cwd: str
    time: float
    subagent: bool = False
    origin: str = ""  # the thread that it may have copied history from
    remote: str = ""  # the repository's URL
    legacy: bool = False  # in the agent's oldest format
    alias: str = ""  # another session that its later lines may be of


Peek = Callable[[File, list[Skipped]], Head | None]
"""Reads a file's first lines. It is a module's function, which another process can import."""

PeekAll = Callable[[Peek, Sequence[File], list[Skipped]], list[Head]]
"""Gives the heads of those files that have one, in order. It may know them already."""


def peek_each(peek: Peek, files: Sequence[File], skipped: list[Skipped]) -> list[Head]:
    return [head for file in files if (head := peek(file, skipped))]


def walk(root: Path, wanted: Callable[[str], bool], skipped: list[Skipped]) -> Iterator[File]:
    """The regular files under `root` whose names are wanted. Linked folders are entered once."""

    def report(error: OSError) -> None:
        skipped.append(Skipped(str(error.filename), error.strerror or str(error)))

    if root.is_file():  # named by the user, so wanted whatever it is called
        yield _file(root, root.stat())
        return
    entered = set()
    for folder, subfolders, names in os.walk(root, onerror=report, followlinks=True):
        real = os.path.realpath(folder)
        if real in entered:
            subfolders.clear()
            continue
        entered.add(real)
        subfolders.sort()
        parent = Path(folder)
        for name in sorted(filter(wanted, names)):
            path = parent / name
            try:
                status = path.stat()
            except OSError as error:
                report(error)
                continue
            if stat.S_ISREG(status.st_mode):
                yield _file(path, status)
            else:
                skipped.append(Skipped(str(path), "not a regular file"))
        # Otherwise a folder with a transcript's name would pass without a word.
        skipped.extend(
            Skipped(os.path.join(folder, name), "a folder, not a file")
            for name in filter(wanted, subfolders)
        )


def _file(path: Path, status: os.stat_result) -> File:
    return File(path, status.st_size, status.st_mtime, (status.st_ino % 2**63, status.st_ctime_ns))


def decode_lines(
    path: Path,
    decoder: "msgspec.json.Decoder[_T]",
    matters: Callable[[dict[str, object]], bool],
    skipped: list[Skipped],
) -> Iterator[_T]:
    """Decode each line. A bad line costs that line, and a read error the rest of the file.

    Both are added to `skipped`. A JSON object that does not fit `decoder` is a bad line only if
    `matters` says so: the formats gain new kinds of line all the time.
    """
    decoded = 0
    try:
        # Many lines at a time is much quicker, and nearly every file is sound.
        with _open(path) as file:
            for block in _blocks(file):
                lines = decoder.decode_lines(block)
                decoded += len(lines)
                yield from lines
    except (*_DECODING_ERRORS, *_READING_ERRORS):
        yield from islice(_decode_singly(path, decoder, matters, skipped), decoded, None)


def parse_leniently(text: str) -> object:
    """JSON without its lone surrogates and null fields, or None if it is not valid.

    msgspec rejects both, and agents write both.
    """
    try:
        value = json.loads(text, object_pairs_hook=_without_nulls)
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def seconds(timestamp: str | None, default: float) -> float:
    """An ISO 8601 time as seconds since the epoch; UTC unless it says otherwise."""
    try:
        moment = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return default
    time = (moment - (_EPOCH if moment.tzinfo else _ZONELESS_EPOCH)).total_seconds()
    return time if 0 <= time < _LATEST else default


class _BadLine(Exception):
    pass


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes | memoryview]:
    """Whole lines, a few at first for a caller that wants only the head of the file."""
    size = _FIRST_BLOCK_BYTES
    while block := file.read(size):
        rest = file.readline(MAX_LINE_BYTES - size)
        if len(rest) == MAX_LINE_BYTES - size:
            raise ValueError("a line may be past the limit")
        end = block.rfind(b"\n") + 1
        yield memoryview(block)[:end]  # joining all of it to the rest would copy it
        yield block[end:] + rest
        size = min(8 * size, _BLOCK_BYTES)


def _decode_singly(
    path: Path,
    decoder: "msgspec.json.Decoder[_T]",
    matters: Callable[[dict[str, object]], bool],
    skipped: list[Skipped],
) -> Iterator[_T]:
    bad: dict[str, list[int]] = {}
    try:
        with _open(path) as file:
            for number, line in enumerate(_lines(file), 1):
                try:
                    yield decoder.decode(line)
                except _DECODING_ERRORS:
                    try:
                        yield from _retry(line, decoder, matters)
                    except _BadLine as problem:
                        bad.setdefault(str(problem), []).append(number)
    except _READING_ERRORS as error:
        skipped.append(Skipped(str(path), getattr(error, "strerror", None) or str(error)))
    skipped.extend(Skipped(str(path), _bad_lines(*item)) for item in bad.items())


def _retry(
    line: bytes, decoder: "msgspec.json.Decoder[_T]", matters: Callable[[dict[str, object]], bool]
) -> Iterator[_T]:
    if not line:
        raise _BadLine(f"longer than {MAX_LINE_BYTES // 2**20} MB")
    text = line.decode("utf-8", "replace").strip("\ufeff\0 \t\r\n")
    if not text:
        return
    if (value := parse_leniently(text)) is None:
        raise _BadLine("not valid JSON")
    try:
        yield decoder.decode(json.dumps(value))
    except (msgspec.MsgspecError, RecursionError):
        if not isinstance(value, dict) or matters(value):
            raise _BadLine("not in a known format") from None


def _without_nulls(pairs: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in pairs if value is not None}


def _open(path: Path) -> io.BufferedIOBase:
    name = str(path)
    return zstd.ZstdFile(name) if name.endswith(".zst") else io.BufferedReader(io.FileIO(name))


def _lines(file: io.BufferedIOBase) -> Iterator[bytes]:
    """The lines, in UTF-8."""
    is_utf_16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    if not is_utf_16:
        yield from _bounded(file.readline)
        return
    with io.TextIOWrapper(cast("IO[bytes]", file), encoding="utf-16", errors="replace") as text:
        yield from _bounded(lambda size: text.readline(size).encode())


def _bounded(readline: Callable[[int], bytes]) -> Iterator[bytes]:
    """A line that is too long is passed over in pieces, and given as empty."""
    while line := readline(MAX_LINE_BYTES + 1):
        too_long = len(line) > MAX_LINE_BYTES
        while too_long and line and not line.endswith(b"\n"):
            line = readline(_BLOCK_BYTES)
        yield b"" if too_long else line


def _bad_lines(problem: str, numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"line {numbers[0]} is {problem}"
    more = f" and {len(numbers) - _LINES_NAMED} more" if len(numbers) > _LINES_NAMED else ""
    return f"lines {', '.join(map(str, numbers[:_LINES_NAMED]))}{more} are {problem}"
