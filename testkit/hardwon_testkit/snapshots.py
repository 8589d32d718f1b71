"""Compares folders to the byte, and stops code between any two of its steps on disk."""

import os
import stat
import warnings
from contextlib import contextmanager

import pytest

STEPS = ("open", "fsync", "replace", "unlink", "mkdir", "rmdir", "chmod")


def snapshot(folder):
    """Every file's content and mode, every link's destination, and every folder's mode."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if ".git" not in name.parts:
            content = (
                os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            )
            found[name.as_posix()] = (content, stat.S_IMODE(path.lstat().st_mode))
    return found


@contextmanager
def fail_at_step(number, fail):
    """Call `fail` in place of the system call with that number. Yields the calls so far."""
    steps = []

    def counted(name, real):
        def step(*arguments, **options):
            steps.append(name)
            if len(steps) == number + 1:
                fail(name)
            return real(*arguments, **options)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in STEPS:
            patch.setattr(os, name, counted(name, getattr(os, name)))
        yield steps


def killed(step, action):
    """Whether `action`, in a process of its own, got as far as that step and died there."""
    with warnings.catch_warnings(action="ignore"):  # numpy's idle threads do not matter here
        child = os.fork()
    if not child:
        try:
            with fail_at_step(step, lambda name: os._exit(9)):
                action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9
