"""Which version of an agent this user has."""

import os
import re
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from hardwon_cli.errors import Refusal
from hardwon_cli.install.program import find_on_path
from hardwon_cli.settings import load_settings
from hardwon_transcripts.agents.base import AgentRecord

ANSWER_SECONDS = 5
RECENT_SECONDS = 14 * 24 * 3600  # an older session says little about today's version
END_BYTES = 64 * 1024  # that are searched at each end of a transcript

_VERSION = r"\d{1,9}(?:\.\d{1,9})+"


def version_below(agent: AgentRecord, least: str) -> str:
    """The user's version if it is older than `least`. "" if it is not, or if it is unknown."""
    program = find_on_path(agent.program) if agent.program else None
    found = _asked(program, program.stat().st_mtime_ns) if program else _recorded(agent)
    return found if found and _numbers(found) < _numbers(least) else ""


@cache
def _asked(program: Path, _modified: int) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.check_output(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=ANSWER_SECONDS,
            encoding="utf-8",
            errors="replace",
        )
        return next(iter(re.findall(_VERSION, answer)), "")
    return ""


def _recorded(agent: AgentRecord) -> str:
    """The version in its latest transcript, for an agent that runs in an editor or an app."""
    with suppress(OSError, Refusal):
        if agent.version_key and load_settings().read_transcripts and (path := _latest(agent)):
            with path.open("rb") as file:
                head = file.read(END_BYTES)
                file.seek(max(len(head), path.stat().st_size - END_BYTES))
                text = (head + file.read(END_BYTES)).decode(errors="replace")
            return str(["", *re.findall(rf'"{agent.version_key}": ?"({_VERSION})', text)][-1])
    return ""


def _latest(agent: AgentRecord) -> Path | None:
    from hardwon_transcripts.reader import default_sources

    roots = (s.root for s in default_sources(os.environ, Path.home()) if s.agent == agent.name)
    files = (file for root in roots for file in root.rglob("*.jsonl") if file.is_file())
    modified, path = max(((file.stat().st_mtime, file) for file in files), default=(0, None))
    return path if time.time() - modified < RECENT_SECONDS else None


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split("."))]
