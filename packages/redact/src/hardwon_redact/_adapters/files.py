"""Reads files and pipes as text, so that what is not masked can be written back byte for byte."""

import codecs
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO, NamedTuple

from hardwon_redact._engine.errors import RedactError

STDIN = "-"
_CHUNK = 1 << 16
_BYTE_ORDER_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SNIFFED = 4  # bytes that are needed to tell the encoding


class DecodedFile(NamedTuple):
    chunks: Iterator[str]
    encoding: str

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, _error_handler(self.encoding))


@contextmanager
def open_source(name: str) -> Iterator[DecodedFile]:
    """Open a file, or the standard input for "-"."""
    try:
        file = open(0 if name == STDIN else name, "rb", buffering=0, closefd=name != STDIN)  # noqa: SIM115
    except OSError as error:
        raise RedactError(f"cannot read {name}: {error.strerror}. Name a readable file.") from None
    with file:
        if _is_the_output(file):
            raise RedactError(f"{name} is also the output. Write to another file.")
        blocks = iter(lambda: file.read(_CHUNK), b"")
        head = b""
        while len(head) < _SNIFFED and b"\n" not in head and (block := next(blocks, b"")):
            head += block
        encoding = _encoding(head)
        yield DecodedFile(_decode(name, chain([head], blocks), encoding), encoding)


def _is_the_output(file: BinaryIO) -> bool:
    try:
        read, written = os.fstat(file.fileno()), os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in head[: 16 * _SNIFFED]]
    if len(zeros) >= _SNIFFED and all(zero == (i % 2 == 1) for i, zero in enumerate(zeros)):
        return "utf-16-le"  # Windows programs often write no byte order mark
    return "utf-8"


def _error_handler(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def _decode(name: str, blocks: Iterator[bytes], encoding: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(blocks, encoding, _error_handler(encoding))
    except UnicodeError:
        raise RedactError(f"{name} begins as {encoding} but is not. Convert it to UTF-8.") from None
