"""Every check, in the order that a call travels: from the agent to the database."""

import os
import shlex
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from hardwon_cli.doctor.agents import check_agents
from hardwon_cli.doctor.database import check_backlog, check_database
from hardwon_cli.doctor.findings import UPGRADE, Checkup
from hardwon_cli.doctor.trial import try_hooks
from hardwon_cli.errors import Refusal
from hardwon_cli.install.installer import Site
from hardwon_cli.install.program import find_on_path, is_on_lasting_path, own_path, path_advice
from hardwon_cli.live.storage import last_capture
from hardwon_cli.projects import Checkout, is_approved, is_disabled
from hardwon_cli.settings import Settings, load_settings, settings_path
from hardwon_reflect.changes import shown
from hardwon_reflect.phrases import count, listing
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS
from hardwon_transcripts.reader import default_sources


def examine(checkout: Checkout) -> list[Checkup]:
    """One check's failure never keeps the others from running."""
    project = checkout.project
    database = check_database(project)
    captures = last_capture(project) if database.ok else {}
    times = [f"{agent} at {local_time(seconds)}" for agent, seconds in sorted(captures.items())]
    settings, settings_finding = _settings()
    program = find_on_path() or own_path()
    return [
        _program(),
        *check_agents(Site.of(checkout), captured=bool(captures)),
        _approval(project),
        settings_finding,
        *([try_hooks(str(program))] if program else []),
        database,
        *check_backlog(project),
        *([Checkup("Last capture", f"{', '.join(times) or 'None yet'}.")] if database.ok else []),
        *_transcripts(settings),
    ]


def local_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M}"


def _program() -> Checkup:
    found = find_on_path()
    if not found:
        cause = "hardwon is not on PATH, where agents look for it."
        return Checkup("Program", cause, f"Put it there: {path_advice()}.")
    caveat = "" if is_on_lasting_path() else ", but only while this virtual environment is active"
    return Checkup("Program", f"On PATH as {shown(found)}{caveat}.")


def _approval(project: str) -> Checkup:
    if is_disabled():
        return Checkup("Approval", "HARDWON_DISABLE stops all capture.", "unset HARDWON_DISABLE")
    try:
        if is_approved(project):
            return Checkup("Approval", f"{shown(Path(project))} is approved.")
    except Refusal as error:
        return Checkup("Approval", str(error), UPGRADE)
    except OSError as error:
        return Checkup("Approval", f"{error}.", f"Make {error.filename} a file that you can read.")
    cause = f"{shown(Path(project))} is not approved, so nothing is recorded."
    return Checkup("Approval", cause, "hardwon approve")


def _settings() -> tuple[Settings, Checkup]:
    try:
        settings = load_settings()
    except Refusal as error:
        return Settings(), Checkup("Settings", str(error), f"Edit {settings_path()}.")
    defaults = Settings()._asdict()
    changed = [
        f"{name} has {count(len(value), 'folder')}"
        if isinstance(value, Mapping)
        else f"{name} = {value}".lower()
        for name, value in settings._asdict().items()
        if value != defaults[name]
    ]
    return settings, Checkup("Settings", f"{', '.join(changed) or 'All at their defaults'}.")


def _transcripts(settings: Settings) -> Iterator[Checkup]:
    if not settings.read_transcripts:
        yield Checkup("Transcripts", "Not read, as the read_transcripts setting is off.")
        return
    present = [s for s in default_sources(os.environ, Path.home()) if os.path.lexists(s.root)]
    for agent, root in present:
        is_database = root.suffix == ".db" and os.access(root, os.R_OK)
        if is_database or (os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)):
            yield Checkup("Transcripts", f"{agent} keeps them in {shown(root)}.")
        else:
            fix = shlex.join(["chmod", "u+rx", str(root)])
            yield Checkup("Transcripts", f"{shown(root)} cannot be read as a folder.", fix)
    if not present:
        titles = listing([agent.title for agent in WITH_TRANSCRIPTS.values()], "or")
        yield Checkup("Transcripts", f"None of {titles} yet, so there is no past to learn from.")
