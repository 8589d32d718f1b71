"""Makes changes to files as transactions, and undoes them to the byte.

One file decides every transaction. It is written as `pending.json` before any other file is
touched, and renamed into the journal when all are done. A rollback renames it back. So whatever
`pending.json` describes is always to be undone, and that is all there is to crash recovery.
"""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict

from hardwon_reflect import _disk
from hardwon_reflect.changes import MAX_FILE_BYTES, Change, Plan, read_file, shown
from hardwon_reflect.errors import ReflectError

_VERSION = 1
_MAX_ENTRIES = 200  # months of use, and further back than files stay unchanged
_MAX_JOURNAL_BYTES = 32 * 2**20  # only very large files reach it; the latest entry always stays
_LOCK_SECONDS = 30  # a transaction takes milliseconds, so a longer wait means a stopped process


class FileChanged(ReflectError):
    """A file is no longer as a plan, or a transaction to undo, expects it."""


class Recovery(NamedTuple):
    """An interrupted transaction that has now been undone."""

    label: str
    left: tuple[Path, ...]  # edited since the interruption, and so left as they are


class _File(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: bytes  # not every file name is valid Unicode
    before: bytes | None
    after: bytes | None
    mode: int | None


class _Entry(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: int = _VERSION
    label: str
    files: list[_File]
    made: list[bytes]  # the folders that it creates, outermost first
    tidied: list[tuple[bytes, int]]  # those that it removes if they are empty, with their modes

    @property
    def changes(self) -> list[Change]:
        return [Change(_path(file.path), file.before, file.after, file.mode) for file in self.files]


class Journal:
    """The transactions recorded in `folder`, oldest first.

    Journals that may touch the same files name one `common` folder. It holds the lock and the
    pending transaction, so any of them finishes what another left half done.
    """

    def __init__(self, folder: Path, common: Path | None = None) -> None:
        self._folder = folder
        self._common = common or folder
        self._pending = self._common / "pending.json"
        self._lock = FileLock(self._common / "journal.lock", timeout=_LOCK_SECONDS, mode=0o600)

    @contextmanager
    def locked(self) -> Iterator[Recovery | None]:
        """Keep other processes out, after undoing any interrupted transaction. May be nested.

        Make a plan and commit it inside one such block, and no other command can come between.
        """
        _disk.make_private_folder(self._common)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise ReflectError(
                "Another hardwon command is still changing files. Try again when it has ended."
            ) from error
        try:
            yield self._undo_pending()
        finally:
            self._lock.release()

    def recover(self) -> Recovery | None:
        """Undo an interrupted transaction. Writes nothing if there is none."""
        if not self._pending.exists():
            return None
        with self.locked() as recovery:
            return recovery

    def commit(self, plan: Plan) -> None:
        """Make all of a plan's changes or none. An empty plan is not recorded.

        Raises FileChanged if a file is not as the plan found it.
        """
        if not plan.changes:
            return
        with self.locked():
            for change in plan.changes:
                _check(change, "since it was read, so nothing was written. Try again.")
            entry = _describe(plan)
            _disk.make_private_folder(self._folder)
            _disk.write(self._pending, entry.model_dump_json(indent=1).encode(), 0o600)
            try:
                _redo(entry)
                number = max((int(path.stem) for path in self._entries()), default=0) + 1
                _disk.rename(self._pending, self._folder / f"{number:06}.json")
            except BaseException:
                self._undo_pending()
                raise
            self._prune()

    def history(self) -> Iterator[Plan]:
        """The readable transactions, newest first. `tidy` holds the folders that each created."""
        for path in reversed(self._entries()):
            try:
                entry = _load(path)
            except (ReflectError, OSError):
                continue
            yield Plan(entry.label, tuple(entry.changes), tuple(map(_path, entry.made)))

    def preview_rollback(self) -> Plan | None:
        """What `rollback` would change, under the label of the transaction that it undoes."""
        entries = self._entries()
        if not entries:
            return None
        entry = _load(entries[-1])
        plan = Plan(entry.label, tuple(change.inverse() for change in entry.changes))
        for change in plan.changes:
            _check(change, f'since "{entry.label}", so nothing was undone.')
        return plan

    def rollback(self) -> Plan | None:
        """Undo the latest transaction not yet undone. Returns None if there is none.

        Raises FileChanged, and undoes nothing, if one of its files has changed since.
        """
        if not self._entries():
            return None
        with self.locked():
            plan = self.preview_rollback()
            if plan:
                latest = self._entries()[-1]
                entry = _load(latest)
                _disk.rename(latest, self._pending)
                try:
                    self._undo_pending()
                except ReflectError:
                    _redo(entry)
                    _disk.rename(self._pending, latest)
                    raise
            return plan

    def skip(self, *, dry_run: bool = False) -> str | None:
        """Forget the latest transaction and keep its changes. Returns its label."""
        if not self._entries():
            return None
        with self.locked():
            for latest in self._entries()[-1:]:
                try:
                    label = _load(latest).label
                except _Damaged:
                    label = "a damaged entry"
                if not dry_run:
                    _disk.write(latest, None)
                return label
        return None

    def _undo_pending(self) -> Recovery | None:
        if not self._pending.exists():
            return None
        entry = _load(self._pending)
        left = _undo(entry)
        _disk.write(self._pending, None)
        return Recovery(entry.label, left)

    def _entries(self) -> list[Path]:
        # Numbered, not dated: a clock can jump.
        numbered = (path for path in self._folder.glob("*.json") if path.stem.isdecimal())
        return sorted(numbered, key=lambda path: int(path.stem))

    def _prune(self) -> None:
        entries = self._entries()
        size = sum(path.stat().st_size for path in entries)
        while len(entries) > 1 and (len(entries) > _MAX_ENTRIES or size > _MAX_JOURNAL_BYTES):
            oldest = entries.pop(0)
            size -= oldest.stat().st_size
            oldest.unlink()


class _Damaged(ReflectError):
    pass


def _path(name: bytes) -> Path:
    return Path(os.fsdecode(name))


def _holds(path: Path, content: bytes | None) -> bool:
    try:
        return os.path.realpath(path) == str(path) and read_file(path) == content
    except ReflectError:
        return False


def _check(change: Change, otherwise: str) -> None:
    if not _holds(change.path, change.before):
        try:
            fate = "been deleted" if read_file(change.path) is None else "changed"
        except ReflectError as error:
            raise FileChanged(str(error)) from error
        raise FileChanged(f"{shown(change.path)} has {fate} {otherwise}")
    if change.before is not None and not os.access(change.path, os.W_OK):
        raise ReflectError(f"{shown(change.path)} is read-only. Make it writable and try again.")
    if len(change.after or b"") > MAX_FILE_BYTES:
        raise ReflectError(f"{shown(change.path)} would grow past {MAX_FILE_BYTES // 2**20} MB.")


def _describe(plan: Plan) -> _Entry:
    def mode(path: Path) -> int:
        return stat.S_IMODE(path.stat().st_mode)

    changes = [c if c.before is None else replace(c, mode=mode(c.path)) for c in plan.changes]
    missing = {folder for c in changes for folder in c.path.parents if not folder.exists()}
    tidy = sorted(folder for folder in plan.tidy if folder.is_dir() and not folder.is_symlink())
    return _Entry(
        label=plan.label.encode(errors="replace").decode(),
        files=[
            _File(path=os.fsencode(c.path), before=c.before, after=c.after, mode=c.mode)
            for c in changes
        ],
        made=[os.fsencode(folder) for folder in sorted(missing)],
        tidied=[(os.fsencode(folder), mode(folder)) for folder in tidy],
    )


def _load(path: Path) -> _Entry:
    content = path.read_bytes()
    with suppress(ValueError, LookupError, TypeError):
        if json.loads(content)["version"] > _VERSION:
            raise ReflectError(f"{shown(path)} was written by a newer hardwon. Upgrade hardwon.")
        return _Entry.model_validate_json(content)
    raise _Damaged(f"The journal entry {shown(path)} is damaged. Delete it to go on without it.")


def _redo(entry: _Entry) -> None:
    for change in entry.changes:
        if _holds(change.path, change.before):
            _disk.write(change.path, change.after, change.mode)
        elif not _holds(change.path, change.after):
            raise FileChanged(f"{shown(change.path)} changed while it was written. Try again.")
    for folder, _ in reversed(entry.tidied):
        _disk.remove_if_empty(_path(folder))


def _undo(entry: _Entry) -> tuple[Path, ...]:
    """Undo as much of an entry as was done. Returns the files that someone else has changed."""
    for folder, mode in entry.tidied:
        _disk.restore_folder(_path(folder), mode)
    left = []
    for change in reversed(entry.changes):
        _disk.discard_draft(change.path)
        if _holds(change.path, change.after):
            _disk.write(change.path, change.before, change.mode)
        elif not _holds(change.path, change.before):
            left.append(change.path)
    for folder in reversed(entry.made):
        _disk.remove_if_empty(_path(folder))
    return tuple(left)
