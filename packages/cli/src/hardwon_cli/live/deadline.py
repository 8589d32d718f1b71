"""When this process should be done with work that can wait for a later one. Only a hook has one."""

import time

HOOK_SECONDS = 0.5  # leaves half of a second for starting, and for the step that is under way

_end = float("inf")


def start() -> None:
    global _end
    _end = time.monotonic() + HOOK_SECONDS


def seconds_left() -> float:
    return max(0.0, _end - time.monotonic())
