"""The calls that guards stopped, and what the agent did next. No command's text is kept.

Each stop is a file in its session's folder, named by a checksum of the command. Creating that file
decides whether a command is sent for the first time, so hooks that run at once need no lock.
"""

import json
import os
from binascii import crc32
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from hardwon_reflect.guards import STOPS_FOLDER
from hardwon_transcripts.events import ToolCall

MAX_SESSIONS = 1000  # whose stops are kept
_CALLS_WATCHED = 3  # after more, a command that works says nothing about the stop

StopOutcome = Literal["", "corrected", "overruled", "insisted-in-vain", "moved-on"]


class Stop(NamedTuple):
    lessons: list[str]  # each a lesson's id, with `@home` for a global one
    session: str
    call: str
    programs: list[str]  # the stopped command's and the rules': a correction runs one of them
    later_calls: list[str]
    outcome: StopOutcome = ""
    version: int = 1


class SessionStops:
    def __init__(self, private_folder: str, session: str) -> None:
        self._folder = os.path.join(private_folder, STOPS_FOLDER, _checksum(session))

    def claim(self, command: str, stop: Stop) -> bool:
        """Record a stop. False if the session has had this command stopped before."""
        if not os.path.isdir(self._folder):
            os.makedirs(os.path.dirname(self._folder), mode=0o700, exist_ok=True)
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            _prune(os.path.dirname(self._folder))
        try:
            _write(os.path.join(self._folder, _checksum(command)), stop, "x")
        except FileExistsError:
            return False
        return True

    def follow_up(self, call: ToolCall) -> None:
        """Take note of a shell call that has ended."""
        for path, stop in _stops_in(self._folder):
            if call.id == stop.call:  # the agent ran it regardless, as an old plugin does
                os.remove(path)
            elif not stop.outcome and call.id not in stop.later_calls:
                stop = stop._replace(later_calls=[*stop.later_calls, call.id])
                is_same = os.path.basename(path) == _checksum(call.command)
                _write(path, stop._replace(outcome=_outcome(stop, call, is_same)), "w")


def all_stops(private_folder: str) -> Iterator[Stop]:
    for session in _paths_in(os.path.join(private_folder, STOPS_FOLDER)):
        yield from (stop for _, stop in _stops_in(session))


def _outcome(stop: Stop, call: ToolCall, is_same: bool) -> StopOutcome:
    from hardwon_transcripts.results import hides_failure

    worked = call.status in ("ok", "empty") and not hides_failure(call)
    if is_same and call.status in ("ok", "empty", "failed"):
        return "overruled" if worked else "insisted-in-vain"
    if worked and not (call.programs and set(call.programs).isdisjoint(stop.programs)):
        return "corrected"
    return "moved-on" if len(stop.later_calls) >= _CALLS_WATCHED else ""


def _stops_in(folder: str) -> Iterator[tuple[str, Stop]]:
    for path in _paths_in(folder):
        try:
            with open(path, "rb") as file:
                stop = Stop(**json.load(file))
        except (OSError, ValueError, TypeError):  # another hook may be writing it
            continue
        if stop.version == 1:
            yield path, stop


def _write(path: str, stop: Stop, mode: str) -> None:
    with open(path, f"{mode}b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(stop._asdict()).encode())


def _prune(folder: str) -> None:
    if len(sessions := _paths_in(folder)) > MAX_SESSIONS:
        from shutil import rmtree

        with suppress(OSError):
            rmtree(min(sessions, key=os.path.getmtime))


def _paths_in(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _checksum(text: str) -> str:
    """Too short to give away a secret in the text."""
    return f"{crc32(text.strip().encode(errors='replace')):08x}"
