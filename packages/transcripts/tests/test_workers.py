"""No process that reads transcripts outlives its command."""

import os
import signal
import subprocess
import sys

import pytest

SCRIPT = """
import os, sys, threading, time
from hardwon_transcripts._cache import workers

def work(item):
    if item == 5 and sys.argv[2] == "raises":
        raise KeyError(item)
    if item == 5 and sys.argv[2] == "dies":
        os._exit(1)
    time.sleep(0.01)
    return os.getpid()

if __name__ == "__main__":
    workers._cores = lambda: 2
    if sys.argv[1] == "spawn":
        threading.Thread(target=time.sleep, args=(999,), daemon=True).start()
    seen = set()
    try:
        for _, pid in workers.in_parallel(work, range(10**5), lambda item: 10**8):
            if pid not in seen and len(seen := seen | {pid}) == 2:
                print("both are working", flush=True)
    except (KeyboardInterrupt, Exception) as error:
        print(repr(error))
"""


@pytest.fixture(params=["fork", "spawn"])
def start(request, tmp_path):
    script, here = tmp_path / "script.py", tmp_path / "project"
    script.write_text(SCRIPT, encoding="utf-8")
    here.mkdir()
    for name in ("multiprocessing", "pickle", "signal"):
        (here / f"{name}.py").write_text("raise SystemExit('imported')", encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return lambda fate: subprocess.Popen(
        [sys.executable, script, request.param, fate], cwd=here, start_new_session=True, **pipes
    )


# The workers have the command's pipes too, so `communicate` returns only when all have ended.


def test_ctrl_c_ends_them_all_without_a_traceback(start):
    with start("") as process:
        assert process.stdout.readline() == "both are working\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=120) == ("KeyboardInterrupt()\n", "")


def test_they_end_when_the_command_is_killed(start):
    with start("") as process:
        assert process.stdout.readline() == "both are working\n"
        process.kill()
        assert process.communicate(timeout=120) == ("", "")


@pytest.mark.parametrize(("fate", "said"), [("raises", "KeyError(5)"), ("dies", "was ended")])
def test_a_workers_trouble_reaches_the_command(start, fate, said):
    with start(fate) as process:
        printed, errors = process.communicate(timeout=120)
    assert (said in printed, errors) == (True, "")
