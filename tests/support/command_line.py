"""Runs the `hardwon` command as a user does: in a process of its own."""

import json
import os
import shutil
import subprocess
import sysconfig
import threading

import fork_server

HARDWON = shutil.which("hardwon", path=sysconfig.get_path("scripts"))


def _may_fork(arguments):
    """A hook is quick to start, and how it starts matters. `NO_FORK=1` starts every command."""
    return (
        arguments[:1] not in (("hook",), ("mcp",))
        and threading.current_thread() is threading.main_thread()
        and fork_server.is_faithful()
        and not os.environ.get("NO_FORK")
    )


def hardwon(*arguments, status=0, stdin="", cwd=None):
    """Run the command, and check its exit status and that it showed no traceback."""
    command = [HARDWON, *map(str, arguments)]
    if _may_fork(arguments):
        done = fork_server.run(command, stdin, cwd)
    else:
        done = subprocess.run(
            command, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8", check=False
        )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert "this is a bug" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def hardwon_json(*arguments, **options):
    return json.loads(hardwon(*arguments, "--json", **options).stdout)
