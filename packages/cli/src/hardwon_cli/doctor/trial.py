"""Runs real hooks, as an agent would, in a scratch project with a scratch hardwon home."""

import json
import os
import subprocess
import tempfile
import time

from hardwon_cli.doctor.findings import Checkup
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.install.hook_tables import HOOK_SECONDS

COMMAND_SECONDS = 60  # for the commands around the hooks, which nobody waits on
REINSTALL = "Install hardwon again, for example with `uv tool install --reinstall`."


def try_hooks(program: str) -> Checkup:
    """`program` never comes from a project's files: a cloned repository could name anything."""
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            seconds, calls = _record_a_call(program, scratch)
    except subprocess.TimeoutExpired as error:
        return Checkup("Hook", f"{program} gave no answer in {error.timeout:.0f} s.", REINSTALL)
    except subprocess.CalledProcessError as error:
        last_line = (error.stderr.strip().splitlines() or ["no message"])[-1]
        return Checkup("Hook", f"{program} exits with {error.returncode}: {last_line}", REINSTALL)
    except OSError as error:
        return Checkup("Hook", f"{program} cannot be run: {error.strerror}.", REINSTALL)
    except (ValueError, LookupError, TypeError):
        return Checkup("Hook", f"{program} does not answer as hardwon does.", REINSTALL)
    if calls != 1:
        return Checkup("Hook", f"{program} ran, but did not record a trial call.", REINSTALL)
    return Checkup("Hook", f"Recorded a trial call in {seconds * 1000:.0f} ms.")


def _record_a_call(program: str, scratch: str) -> tuple[float, int]:
    """The time that the last hook took, and how many calls were then on record."""
    project = os.path.join(scratch, "project")
    # A repository of its own, even if the temporary folder lies inside another.
    os.makedirs(os.path.join(project, ".git", "HEAD"))
    env = {**os.environ, "HARDWON_HOME": os.path.join(scratch, "home"), "HARDWON_DISABLE": ""}

    def run(*arguments: str, stdin: str = "", timeout: int = COMMAND_SECONDS) -> str:
        return subprocess.run(
            [program, *arguments],
            input=stdin,
            cwd=project,
            env=env,
            timeout=timeout,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=True,
        ).stdout

    run("approve")
    name = next(name for name, installer in INSTALLERS.items() if installer.trial)
    for event, fields in INSTALLERS[name].trial:
        payload = {"session_id": "trial", "cwd": project, "hook_event_name": event, **fields}
        started = time.perf_counter()
        run("hook", name, event, stdin=json.dumps(payload), timeout=HOOK_SECONDS)
    seconds = time.perf_counter() - started
    return seconds, json.loads(run("status", "--json"))["counts"]["tool_calls"]
