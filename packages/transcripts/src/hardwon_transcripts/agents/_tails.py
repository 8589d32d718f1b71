"""The end of a running session's transcript, for what a hook's payload leaves out."""

import os
from collections.abc import Iterator

from hardwon_transcripts._payloads import Payload, decoded, mapping


def read_tail(path: str, size: int) -> bytes:
    """The last `size` bytes of a file, or none if it cannot be read."""
    try:
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    except OSError:
        return b""


def lines_with(tail: bytes, needle: bytes) -> Iterator[Payload]:
    """The lines that hold `needle`, latest first. One that is cut or unfinished is empty."""
    end = len(tail)
    while (found := tail.rfind(needle, 0, end)) >= 0:
        end = tail.rfind(b"\n", 0, found) + 1
        stop = tail.find(b"\n", found)
        yield mapping(decoded(tail[end : stop if stop >= 0 else None]))
