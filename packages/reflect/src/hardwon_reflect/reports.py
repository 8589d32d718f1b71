"""The `reflect` folder: trajectories, `latest.json`, and a `.gitignore` that hides them all."""

import json
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from hardwon_reflect import _disk, trajectories, tuning
from hardwon_reflect.analysis import Analysis, Ranked
from hardwon_reflect.changes import shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.records import Draft, Record

_VERSION = 2  # which has tiers, and more kinds than 1
_PRIVATE = 0o600
_LOCK_SECONDS = 30  # a save takes a moment, so a longer wait means a stopped process
_TRAJECTORY = r"\d{4}-\d\d-\d\d-(.+)\.md"


class Report(Record):
    """What `latest.json` holds."""

    version: int = _VERSION
    created: datetime
    since: float | None = None  # where its period starts: 0 for all time, None if it is not known
    until: float | None = None
    sessions: int
    ranked: tuple[Ranked, ...]
    drafts: tuple[Draft, ...]


def save(
    analysis: Analysis,
    folder: Path,
    now: datetime,
    *,
    since: float | None = None,
    until: float | None = None,
) -> Report:
    """Write a report under `folder`, a `.hardwon`. Each file is replaced whole or not at all.

    Refuses a report of a newer format, and a folder that is a link: a clone may bring one.
    """
    reports = folder / "reflect"
    if reports.is_symlink():
        raise ReflectError(f"{shown(reports)} is a link. Remove it, or use --no-write.")
    _read(reports / "latest.json")  # refuses a newer format
    ranked = [
        r.model_copy(update={"trajectory": trajectories.file_name(r)}) for r in analysis.ranked
    ]
    report = Report(
        created=now,
        since=since,
        until=until,
        sessions=analysis.sessions,
        ranked=tuple(ranked),
        drafts=tuple(analysis.drafts),
    )
    _disk.make_private_folder(reports)
    with FileLock(_unlinked(reports / ".lock"), timeout=_LOCK_SECONDS, mode=_PRIVATE):
        _write(reports / ".gitignore", "# Made by hardwon from private transcripts.\n*\n")
        for session, steps in zip(ranked, analysis.timelines, strict=True):
            _write(reports / trajectories.file_name(session), trajectories.render(session, steps))
        _write(reports / "latest.json", report.model_dump_json(indent=2) + "\n")
        _prune(reports, ranked)
    return report


def load(folder: Path) -> Report | None:
    """The latest report under `folder`, a `.hardwon`, if there is one."""
    path = folder / "reflect" / "latest.json"
    if not path.is_file():
        return None
    try:
        return Report.model_validate(_read(path))
    except ValidationError:
        raise ReflectError(f"{shown(path)} is damaged. Run `hardwon reflect` again.") from None


def load_drafts(folder: Path) -> list[Draft]:
    report = load(folder)
    return list(report.drafts) if report else []


def saved_trajectories(folder: Path) -> dict[str, Path]:
    """The trajectories under `folder`, a `.hardwon`, by session; the last written first."""
    found: dict[str, Path] = {}
    for session, path in _trajectories(folder / "reflect"):
        found.setdefault(session, path)
    return found


def _trajectories(reports: Path) -> list[tuple[str, Path]]:
    named = ((re.fullmatch(_TRAJECTORY, path.name), path) for path in reports.glob("*.md"))
    ours = [(name[1], path) for name, path in named if name and _is_trajectory(path)]
    return sorted(ours, key=lambda pair: -pair[1].stat().st_mtime)


def _is_trajectory(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(100).startswith(trajectories.MARK.encode())


def _read(path: Path) -> object:
    """The file's JSON, or None if it is missing or damaged. Refuses a newer format."""
    try:
        document = json.loads(path.read_bytes()) if path.is_file() else None
    except (ValueError, RecursionError):
        return None
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > _VERSION:
        raise ReflectError(f"{shown(path)} is from a newer hardwon. Upgrade, or use --no-write.")
    return document


def _write(path: Path, text: str) -> None:
    _disk.write(_unlinked(path), text.encode(errors="replace"), _PRIVATE)


def _unlinked(path: Path) -> Path:
    if path.is_symlink():
        path.unlink()
    return path


def _prune(reports: Path, ranked: list[Ranked]) -> None:
    current = {session.trajectory for session in ranked}
    earlier = [path for _, path in _trajectories(reports) if path.name not in current]
    for path in earlier[tuning.TRAJECTORIES_KEPT :]:
        with suppress(OSError):
            path.unlink()
