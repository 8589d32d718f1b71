"""The log of hooks' errors and commands' bugs: one line each, redacted, and bounded in size."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder, make_private_folder
from hardwon_graph.errors import GraphError
from hardwon_redact import redact

MAX_BYTES = 128 * 1024  # then it becomes `errors.log.1`, in place of the one before
MAX_LINE_CHARS = 500


class LoggedError(NamedTuple):
    time: float
    text: str


def log_path() -> str:
    return os.path.join(home_folder(), "logs", "errors.log")


def log_error(where: str, error: BaseException) -> None:
    text = " ".join(redact(f"{where}: {_describe(error)}").split())[:MAX_LINE_CHARS]
    line = f"{datetime.now(UTC).isoformat(timespec='seconds')} {text}\n"
    path = log_path()
    with suppress(OSError):  # such as a full disk, which must not hide the error at hand
        make_private_folder(os.path.dirname(path))
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(line.encode("utf-8", "replace"))
            full = file.tell() > MAX_BYTES
        if full:
            os.replace(path, f"{path}.1")


def recent_errors(limit: int = 5) -> list[LoggedError]:
    """The last entries, oldest first. Five show whether one error repeats."""
    errors = []
    for path in filter(os.path.isfile, (f"{log_path()}.1", log_path())):
        with open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                stamp, _, text = line.rstrip().partition(" ")
                with suppress(ValueError):
                    errors.append(LoggedError(datetime.fromisoformat(stamp).timestamp(), text))
    return errors[-limit:]


def _describe(error: BaseException) -> str:
    """An unexpected error's message might quote the payload, so only its place is given."""
    if isinstance(error, Refusal | GraphError | OSError):
        return str(error)
    places = []
    trace = error.__traceback__
    while trace:
        places.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    return f"{type(error).__name__} at {' > '.join(places[-5:])}"
