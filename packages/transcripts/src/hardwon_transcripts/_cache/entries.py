"""What is kept of one family of files, and how a worker makes it."""

import math
import os
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from hashlib import blake2b
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

import msgspec

from hardwon_transcripts.files import File, Head, Skipped, Struct
from hardwon_transcripts.reader import Period, SessionReader
from hardwon_transcripts.sessions import Session

_T = TypeVar("_T", covariant=True)
_TIME = attrgetter("time")

Member = tuple[bytes, int, float, tuple[int, ...]]
"""A `File` as plain data."""


class Product(NamedTuple, Generic[_T]):
    """Something that is made of each session, and kept. `make` has to redact it."""

    name: str
    make: Callable[[Session], _T]  # a module's function, which another process can import
    type: object  # that of its result, as msgspec understands it
    events: bool = True  # whether it needs more than the requests
    most: int | None = None  # if it is large: how many families' are kept


class Family:
    """Files of one agent that are read together, since they may repeat each other."""

    def __init__(self, agent: str, heads: list[Head]) -> None:
        self.agent = agent
        self.heads = heads
        self.size = sum(head.file.size for head in heads)

    @cached_property
    def files(self) -> bytes:
        return msgspec.msgpack.encode([member(head.file) for head in self.heads])

    @cached_property
    def key(self) -> bytes:
        """It changes with any of the files, and with what the other files say about them."""
        said = msgspec.msgpack.encode([head[1:] for head in self.heads])
        return blake2b(self.files + said, digest_size=16).digest()


class Made(Struct, array_like=True):
    session: str
    cwd: str
    project: str
    product: msgspec.Raw


class Entry(Struct, array_like=True):
    sessions: list[str]  # of all periods, as are the next two
    requests: bytes  # a hash of each, if another family may have a copy
    span: tuple[float, float]
    # The times of the events and requests that lie nearest to the period's start and its end:
    # the last before it and the first from then on.
    at_start: tuple[float, float]
    at_end: tuple[float, float]
    skipped: list[tuple[bytes, str]]
    made: list[Made]

    def fits(self, period: Period) -> bool:
        """Whether this period holds just the same as the one for which it was made."""
        (before, first), (last, after) = self.at_start, self.at_end
        return _is_between(before, period.since, first) and _is_between(last, period.until, after)

    @property
    def is_whole(self) -> bool:
        return self.at_start[0] == -math.inf and self.at_end[1] == math.inf

    @property
    def notes(self) -> list[Skipped]:
        return [Skipped(os.fsdecode(file), reason) for file, reason in self.skipped]


_ENTRIES = msgspec.msgpack.Decoder(Entry)


def member(file: File) -> Member:
    return os.fsencode(file.path), file.size, file.modified, file.identity


def make_entry(
    reader: SessionReader, period: Period, product: Product[object], family: Family
) -> bytes:
    skipped: list[Skipped] = []
    names, made, hashes = [], [], array("q")
    times: list[float] = []
    for session in reader.read(family.agent, family.heads, skipped, events=product.events):
        names.append(session.id)
        times += [*map(_TIME, session.events), *map(_TIME, session.requests)]
        if reader.has_stray_copies(family.agent):
            hashes.extend(_hashes(session))
        if period.cut(session):
            packed = msgspec.Raw(msgspec.msgpack.encode(product.make(session)))
            made.append(Made(session.id, session.cwd, session.project, packed))
    times = [-math.inf, *sorted(times), math.inf]
    start, end = (bisect_left(times, time, 1) for time in period)
    entry = Entry(
        names,
        hashes.tobytes(),
        (times[1], times[-2]),
        (times[start - 1], times[start]),
        (times[end - 1], times[end]),
        [(os.fsencode(file), reason) for file, reason in skipped],
        made,
    )
    return zlib.compress(msgspec.msgpack.encode(entry), 1)


def open_entry(data: bytes) -> Entry:
    return _ENTRIES.decode(zlib.decompress(data))


def _is_between(low: float, time: float, high: float) -> bool:
    return (low < time or low == -math.inf) and time <= high


def _hashes(session: Session) -> Iterable[int]:
    return [
        zlib.crc32(request.id.encode()) | ((request.input + request.cache_read) % 2**31) << 32
        for request in session.requests
    ]
