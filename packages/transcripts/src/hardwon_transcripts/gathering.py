"""Makes something of each session, reading only the transcripts that have changed since last time.

The unit is a family of files. Its result depends on nothing but those files, the period and the
sessions' projects, so it is the same whether it is made now, in another process, or was kept.
"""

import os
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, cached_property, partial
from typing import TypeVar

import msgspec

from hardwon_transcripts._cache.entries import (
    Entry,
    Family,
    Member,
    make_entry,
    member,
    open_entry,
)
from hardwon_transcripts._cache.entries import Product as Product
from hardwon_transcripts._cache.heads import KeptHeads
from hardwon_transcripts._cache.store import Row
from hardwon_transcripts._cache.store import Store as Store
from hardwon_transcripts._cache.workers import in_parallel
from hardwon_transcripts.families import families, joined
from hardwon_transcripts.reader import Period, Progress, Reading, Source
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.trimming import FindSecrets

_T = TypeVar("_T")
_CUT = b"cut"  # ends the key of an entry for a period that does not hold all of its family


def _nothing(session: Session) -> None:
    return None


_OUTLINE = Product("outline", _nothing, None, events=False)


class Gathering:
    """The arguments are those of `Reading`. Nothing is kept whose folder's name holds a secret."""

    def __init__(
        self,
        sources: Sequence[Source],
        store: Store,
        find_secrets: FindSecrets,
        *,
        since: float | None = None,
        until: float | None = None,
        project: str | None = None,
        progress: Progress | None = None,
        project_map: Mapping[str, str] | None = None,
    ) -> None:
        self._store = store
        self._progress: Progress = progress or (lambda done, total: None)
        self._is_secret = cache(lambda text: any(find_secrets(text)))
        heads = KeptHeads(store, lambda: self._progress(0, 0))
        self.reading = reading = Reading(
            sources,
            since=since,
            until=until,
            project=project,
            find_secrets=find_secrets,
            project_map=project_map,
            peek_all=heads.peek_all,
        )
        """Its `skipped` is complete after `gather`."""
        self._families = [
            Family(agent, family)
            for agent, own in reading.heads.items()
            for family in families(own)
        ]
        self._homes: dict[str, list[Family]] = {}  # of each session that `gather` has met
        heads.keep(reading.reader.projects.of, self._is_secret)
        current = {*heads.keys, *(family.key for family in self._families)}
        store.prune(lambda key, files: key not in current and self._has_changed(files))

    def gather(self, product: Product[_T]) -> Iterator[tuple[str, _T]]:
        """The id of each session, and what is made of it. In the order of a `Reading`."""
        entries = self._without_copies(product, self._families)
        notes = [note for entry in entries.values() for note in entry.notes]
        self.reading.skipped[:] = [*self.reading.unreadable, *notes]
        yield from self._unpacked(product, entries)

    def gather_some(self, product: Product[_T], sessions: Collection[str]) -> dict[str, _T]:
        """Only of these sessions, for which few files have to be read."""
        entries = self._entries(product, self._families_of(sessions))
        return {name: made for name, made in self._unpacked(product, entries) if name in sessions}

    def sessions(self, wanted: Callable[[str], bool]) -> Iterator[Session]:
        """The whole sessions whose ids are wanted. Those are never kept."""
        names = set(self.named(wanted))
        for family in self._families_of(names):
            for session in self.reading.reader.read(family.agent, family.heads, [], events=True):
                if session.id in names and self.reading.period.cut(session):
                    yield session

    def named(self, wanted: Callable[[str], bool]) -> list[str]:
        """The ids that are wanted, of sessions that may lie outside the period."""
        self._families_of(list(filter(wanted, self._named)) or [""])
        return list(filter(wanted, self._homes))

    @cached_property
    def _named(self) -> dict[str, str]:
        """The project of each session, as far as the files' first lines and names tell."""
        place = self.reading.reader.projects.of
        heads = [head for family in self._families for head in family.heads]
        heads.sort(key=lambda head: not head.subagent)
        return {name: place(h.cwd) for h in heads for name in (h.alias, h.session) if name}

    def _families_of(self, sessions: Collection[str]) -> list[Family]:
        """A copy is looked for only in its own project, unless all of them have been read."""
        if unmet := [name for name in sessions if name not in self._homes]:
            projects = {self._named.get(name) for name in unmet}
            near = [
                family
                for family in self._families
                if None in projects or any(self._named[h.session] in projects for h in family.heads)
            ]
            self._without_copies(_OUTLINE, near, Period())
        return list(dict.fromkeys(f for name in sessions for f in self._homes.get(name, ())))

    def _without_copies(
        self, product: Product[object], among: list[Family], period: Period | None = None
    ) -> dict[Family, Entry]:
        """Families that turn out to share a request are read again, together."""
        entries = self._entries(product, among, period)
        hashes = {family: array("q", entry.requests) for family, entry in entries.items()}
        if shared := _repeated(list(hashes.values())):
            groups = joined(among, lambda family: shared.intersection(hashes[family]))
            among = [
                Family(group[0].agent, [h for f in group for h in f.heads])
                if group[1:]
                else group[0]
                for group in groups
            ]
            entries |= self._entries(product, [f for f in among if f not in entries], period)
        homes: dict[str, list[Family]] = {}
        for family in among:
            for name in entries[family].sessions:
                homes.setdefault(name, []).append(family)
        self._homes |= homes
        return {family: entries[family] for family in among}

    def _entries(
        self, product: Product[object], among: list[Family], period: Period | None = None
    ) -> dict[Family, Entry]:
        period = period or self.reading.period
        kept = self._store.load(product.name if product is not _OUTLINE else None)
        entries = {f: entry for f in among if (entry := self._kept(kept, f, product, period))}
        if missing := [family for family in among if family not in entries]:
            work = partial(make_entry, self.reading.reader, period, product)
            done, total = 0, sum(family.size for family in missing)
            try:
                with closing(in_parallel(work, missing, lambda family: family.size)) as results:
                    for family, data in results:
                        entries[family] = open_entry(data)
                        self._keep(product, family, entries[family], data)
                        self._progress(done := done + family.size, total)
            finally:
                self._store.flush()
            if product.most:
                self._store.keep_latest(product.name, product.most)
        return {family: entries[family] for family in among}

    def _kept(
        self, kept: Mapping[bytes, bytes], family: Family, product: Product[object], period: Period
    ) -> Entry | None:
        for key in (family.key, family.key + _CUT):
            if not (data := kept.get(key)):
                continue
            entry, place = open_entry(data), self.reading.reader.project_of
            if product is _OUTLINE or entry.span[1] < period.since or entry.span[0] >= period.until:
                return msgspec.structs.replace(entry, made=[])
            if entry.fits(period) and all(place(one.cwd) == one.project for one in entry.made):
                return entry
        return None

    def _keep(self, product: Product[object], family: Family, entry: Entry, data: bytes) -> None:
        if not (self._store.writes and all(note.is_lasting for note in entry.notes)):
            return
        folders = {*(head.cwd for head in family.heads), *(one.cwd for one in entry.made)}
        projects = {*map(self.reading.reader.projects.of, folders)}
        projects.update(one.project for one in entry.made)
        if not any(map(self._is_secret, folders | projects)):
            key = family.key if entry.is_whole else family.key + _CUT
            self._store.put(Row(product.name, key, sorted(projects), family.files, data))

    def _unpacked(
        self, product: Product[_T], entries: Mapping[Family, Entry]
    ) -> Iterator[tuple[str, _T]]:
        decoder = msgspec.msgpack.Decoder(product.type)
        for entry in entries.values():
            while entry.made:  # so that its bytes are let go
                made = entry.made.pop(0)
                yield made.session, decoder.decode(made.product)

    def _has_changed(self, files: bytes) -> bool:
        """Whether any of these files has been changed or deleted, as far as this run can tell."""
        try:
            members = msgspec.msgpack.decode(files, type=list[Member])
        except (msgspec.DecodeError, TypeError):
            return True
        return not all(map(self._is_current, members))

    def _is_current(self, file: Member) -> bool:
        if file in self._present:
            return True
        path, _, modified, identity = file
        if path not in self._paths:  # of a source that is not read this time
            return os.path.exists(path)
        return not identity and modified < self.reading.period.since  # a database's older session

    @cached_property
    def _present(self) -> set[Member]:
        return set(map(member, self.reading.found))

    @cached_property
    def _paths(self) -> set[bytes]:
        return {path for path, *_ in self._present}


def _repeated(hashes: Sequence["array[int]"]) -> set[int]:
    """Those that are in more than one array."""
    seen: set[int] = set()
    shared: set[int] = set()
    for own in hashes:
        if not seen.isdisjoint(own):
            shared |= seen.intersection(own)
        seen.update(own)
    return shared
