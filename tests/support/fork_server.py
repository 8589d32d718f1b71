"""Runs `hardwon` in forks of a process that has already imported it, which saves a second each.

A command still gets a process, an environment, a working directory and streams of its own. The
server runs no command itself, so nothing is carried over from one to the next.
"""

import atexit
import functools
import gc
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

_STREAMS = ("stdin", "stdout", "stderr")


def _read_at_startup():
    prefixes = ("PYTHON", "LANG", "LC_")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


_USUAL = _read_at_startup()


def is_faithful():
    """Whether a fork would behave as a new interpreter does, in the present environment."""
    return sys.platform == "linux" and _read_at_startup() == _USUAL


@functools.cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    server = subprocess.Popen([sys.executable, "-P", __file__], cwd="/", **pipes)
    atexit.register(server.communicate)
    return server


def run(command, stdin, cwd):
    """Like `subprocess.run` with captured text. Call it from one thread only."""
    os.umask(umask := os.umask(0o022))
    with tempfile.TemporaryDirectory() as streams:
        Path(streams, "stdin").write_text(stdin, encoding="utf-8")
        request = [command, dict(os.environ), os.path.abspath(cwd or "."), umask, streams]
        print(json.dumps(request), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        printed = [Path(streams, name).read_text(encoding="utf-8") for name in _STREAMS[1:]]
    return subprocess.CompletedProcess(command, status, *printed)


def _become(command, environment, cwd, umask, streams):
    sys.argv = command
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(cwd)
    for number, name in enumerate(_STREAMS):
        mode = os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY
        os.dup2(os.open(Path(streams, name), mode, 0o600), number)
    os.umask(umask)


def _serve():
    """Returns only in a fork, which then runs the command and ends as any program does."""
    for package in ("cli", "reflect", "transcripts", "routing", "graph", "redact"):
        path = import_module(f"hardwon_{package}").__path__
        for module in pkgutil.walk_packages(path, f"hardwon_{package}."):
            if not module.name.startswith(("hardwon_cli.mcp.", "hardwon_cli.panel.")):
                import_module(module.name)
    gc.freeze()
    with open(os.dup(0), encoding="utf-8") as requests:
        for request in requests:
            if not (child := os.fork()):
                return _become(*json.loads(request))
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


if __name__ == "__main__":
    _serve()
    import_module("hardwon_cli.main").main()
