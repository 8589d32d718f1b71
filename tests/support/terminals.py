"""Runs `hardwon` on a pseudo-terminal. It waits for what is printed, never for a time."""

import os
import re
import select
import subprocess

import pytest

from command_line import HARDWON

ASKS = "Your choice:"
_HUNG_SECONDS = 120  # only so that a command that never answers fails, and says what it printed
_ESCAPES = r"\x1b\[[0-9;?]*[ -/]*[@-~]|\r"
_PROMPT_ENDS = b"\x1b[?2004l"  # bracketed paste is on for as long as a prompt is


class Terminal:
    def __init__(self, *arguments, typed_early="", env=None, cwd=None):
        pty = pytest.importorskip("pty")
        self._terminal, inner = pty.openpty()
        self.raw, self._seen = b"", 0
        os.write(self._terminal, typed_early.encode())
        self._process = subprocess.Popen(
            [HARDWON, *map(str, arguments)],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            cwd=cwd,
            env={**(env or os.environ), "TERM": "xterm", "COLUMNS": "200"},
            start_new_session=True,
        )
        os.close(inner)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def screen(self, prompt=ASKS):
        """What is printed from here up to the next `prompt`."""
        start = self._seen
        self._wait_for(prompt.encode())
        return _text(self.raw[start : self._seen])

    def press(self, keys, prompt=ASKS):
        """Answer the prompt that is up, and return what is printed up to the next."""
        os.write(self._terminal, keys.encode())
        self._wait_for(_PROMPT_ENDS)
        return self.screen(prompt)

    def finish(self, keys="", status=0):
        """Press the last keys, and return what is printed until the command ends."""
        os.write(self._terminal, keys.encode())
        while self._read():
            pass
        rest = _text(self.raw[self._seen :])
        assert self._process.wait() == status, rest
        assert b"Traceback" not in self.raw
        return rest

    def _wait_for(self, wanted):
        while (found := self.raw.find(wanted, self._seen)) < 0:
            assert self._read(), f"It ended without {wanted}:\n{_text(self.raw)}"
        self._seen = found + len(wanted)

    def _read(self):
        assert select.select([self._terminal], [], [], _HUNG_SECONDS)[0], _text(self.raw)
        try:
            more = os.read(self._terminal, 65536)
        except OSError:  # how Linux says that the other end is closed
            more = b""
        self.raw += more
        return more


def _text(raw):
    return re.sub(_ESCAPES, "", raw.decode(errors="replace"))
