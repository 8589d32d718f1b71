"""The history that a Codex fork or subagent copies from its parent."""

from hardwon_transcripts.agents.codex.lines import FullPayload, Payload, RolloutLine
from hardwon_transcripts.files import Head

# A fork writes its parent's history at once. Its own first request takes longer than this.
_REPLAY_GAP_SECONDS = 1.0
_MADE_AT = slice(13)  # the part of a version 7 UUID that holds its time


class Replay:
    """Tells, line by line, whether a fork is still repeating its parent's history."""

    def __init__(self, head: Head, guess: bool) -> None:
        self._head = head
        self._guess = guess
        self._first_own: int | None = None
        self._last_time: float | None = None
        self._active = False
        self._in_old_turn = False
        self._has_parents_header = False

    @property
    def is_doubtful(self) -> bool:
        """Whether only their timestamps suggest that the lines so far are copied."""
        return self._guess and self._active and not self._has_parents_header

    def holds(self, line: RolloutLine, payload: Payload, time: float) -> bool:
        if line.type == "session_meta" and isinstance(payload, FullPayload):
            if self._last_time is None:
                self._first_own = payload.subagent_history_start_ordinal
                self._active = bool(payload.forked_from_id) and not payload.history_base
            if payload.id != self._head.thread:
                self._active = self._has_parents_header = True
            self._last_time = max(time, self._head.time)
            return True
        if self._first_own is not None and line.ordinal is not None:
            return line.ordinal < self._first_own
        if time < self._head.time:
            return True
        if self._active and payload.turn_id and _is_ordered(payload.turn_id, self._head.thread):
            self._in_old_turn = payload.turn_id[_MADE_AT] < self._head.thread[_MADE_AT]
            self._active = self._in_old_turn
        elif time - (self._last_time or time) >= _REPLAY_GAP_SECONDS and not self._in_old_turn:
            self._active = False
        self._last_time = time
        return self._active and (self._guess or self._in_old_turn)


def _is_ordered(*ids: str) -> bool:
    """Whether these are version 7 UUIDs, which start with the time at which they were made."""
    return all(len(name) == 36 and name[14] == "7" for name in ids)
