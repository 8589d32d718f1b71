"""Keeps what the first lines of each file say, so that an unchanged file is not even opened."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

import msgspec

from hardwon_transcripts._cache.entries import member
from hardwon_transcripts._cache.store import Row, Store
from hardwon_transcripts._cache.workers import in_parallel
from hardwon_transcripts.files import File, Head, Peek, Skipped

_SHELF = "head"
_BYTES_A_PEEK = 12_000  # reading this much takes about as long as opening a file
_FIELDS = msgspec.msgpack.Decoder(list[str | float | bool])


class KeptHeads:
    def __init__(self, store: Store, on_step: Callable[[], None]) -> None:
        self._store = store
        self._on_step = on_step
        self._kept = store.load(_SHELF)
        self._new: list[tuple[bytes, Head]] = []
        self.keys: set[bytes] = set()
        """Of the files that were asked for."""

    def peek_all(self, peek: Peek, files: Sequence[File], skipped: list[Skipped]) -> list[Head]:
        keys = [msgspec.msgpack.encode([member(file)]) for file in files]
        self.keys.update(keys)
        missing = [file for file, key in zip(files, keys, strict=True) if key not in self._kept]
        peeked = {}
        with closing(in_parallel(partial(_peek, peek), missing, lambda _: _BYTES_A_PEEK)) as found:
            for file, result in found:
                peeked[id(file)] = result
                self._on_step()
        heads = []
        for file, key in zip(files, keys, strict=True):
            if key in self._kept:
                heads.append(Head._make((file, *_FIELDS.decode(self._kept[key]))))
                continue
            fields, notes = peeked[id(file)]
            skipped += notes
            if fields:
                heads.append(Head._make((file, *fields)))
                self._new += [] if notes else [(key, heads[-1])]
        return heads

    def keep(self, project_of: Callable[[str], str], is_secret: Callable[[str], bool]) -> None:
        for key, head in self._new if self._store.writes else ():
            if not any(map(is_secret, (head.cwd, project_of(head.cwd), head.remote))):
                data = msgspec.msgpack.encode(head[1:])
                self._store.put(Row(_SHELF, key, [project_of(head.cwd)], key, data))
        self._store.flush()
        self._kept, self._new = {}, []


def _peek(peek: Peek, file: File) -> tuple[Sequence[object], list[Skipped]]:
    """Without the file, which is slow to send to another process."""
    skipped: list[Skipped] = []
    head = peek(file, skipped)
    return head[1:] if head else (), skipped
