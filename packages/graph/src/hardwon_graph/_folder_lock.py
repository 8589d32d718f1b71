"""Keeps a graph's files from being renamed or deleted while another process opens or closes them.

SQLite finds a database's log by name. Across a rename, it would pair one file with another's log.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hardwon_graph.errors import LockedGraph

_RETRY_SECONDS = 0.002


@contextmanager
def lock_folder(path: str, wait: float, *, exclusive: bool = False) -> Iterator[None]:
    """Lock the folder of `path`, if the system can. To rename or delete, pass `exclusive`."""
    folder = None
    try:
        if sys.platform != "win32" and path != ":memory:":  # Windows does not rename an open file
            import fcntl

            deadline = time.monotonic() + wait
            kind = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
            with suppress(OSError):  # opening the file will name the cause, if there is one
                folder = os.open(os.path.dirname(path) or ".", os.O_RDONLY | os.O_DIRECTORY)
                while True:
                    with suppress(BlockingIOError):  # to block would be to wait without a limit
                        fcntl.flock(folder, kind | fcntl.LOCK_NB)
                        break
                    if time.monotonic() > deadline:
                        raise LockedGraph(f"{path}: its folder is locked")
                    time.sleep(_RETRY_SECONDS)
        yield
    finally:
        if folder is not None:
            os.close(folder)
