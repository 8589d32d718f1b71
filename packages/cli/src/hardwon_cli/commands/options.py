"""The options that say which transcripts to read, and the notes on what could not be."""

import os
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands.output import warn
from hardwon_cli.lookback.periods import FORMS, parse_time
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS

if TYPE_CHECKING:
    from hardwon_cli.lookback.reading import Scope
    from hardwon_transcripts.files import Skipped
    from hardwon_transcripts.reader import Source

_NOTES_SHOWN = 10

if TYPE_CHECKING:
    Agents = StrEnum
else:  # typer takes an option's choices from an enum
    Agents = StrEnum("Agents", {name: name for name in (*WITH_TRANSCRIPTS, "all")})
ALL_AGENTS = Agents("all")

Since = Annotated[str | None, typer.Option(metavar="TIME", help=f"From this time: {FORMS}.")]
Until = Annotated[
    str | None, typer.Option(metavar="TIME", help="Up to this time. A date includes its day.")
]
Project = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A folder of the project. It need not be on this machine."),
]
Agent = Annotated[Agents, typer.Option(help="Whose transcripts to read.")]
Transcripts = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Claude Code's projects folder, if not the usual one."),
]
CodexHome = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Codex's home folder, if not the usual one.")
]
Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="AGENT=PATH",
        help="Where an agent's transcripts are, if not in the usual place. Can be repeated.",
    ),
]


def places(
    transcripts: Path | None, codex_home: Path | None, sources: list[str] | None
) -> tuple["Source", ...]:
    """The places that the user named, by any of the three options."""
    from hardwon_transcripts.reader import Source

    flagged = {"claude-code": transcripts, "codex": codex_home}
    named = [Source(agent, root) for agent, root in flagged.items() if root]
    for source in sources or ():
        agent, _, root = source.partition("=")
        if not root or agent not in WITH_TRANSCRIPTS:
            raise typer.BadParameter(
                f"write AGENT=PATH, where AGENT is one of {', '.join(WITH_TRANSCRIPTS)}.",
                param_hint="--source",
            )
        named.append(Source(agent, Path(root)))
    return tuple(Source(agent, Path(os.path.expanduser(root))) for agent, root in named)


def scope(
    project: str | None,
    since: str | None,
    until: str | None,
    agent: Agents,
    named: tuple["Source", ...],
) -> "Scope":
    from hardwon_cli.lookback.reading import Scope

    start, end = _time(since, "--since"), _time(until, "--until")
    if start is not None and end is not None and end <= start:
        raise typer.BadParameter(f"it is before --since {since}.", param_hint="--until")
    chosen = None if agent is ALL_AGENTS else agent.value
    return Scope(project, start, end, chosen, named)


def print_notes(notes: list[str], empty: str = "") -> None:
    """Warn of what was not read, and then of why nothing was found."""
    notes = [*notes, empty] if empty else notes
    if len(notes) > _NOTES_SHOWN:
        left = len(notes) - _NOTES_SHOWN + 1
        notes = [
            *notes[: _NOTES_SHOWN - 2],
            f"{left} more were skipped; --json lists them.",
            notes[-1],
        ]
    for note in notes:
        warn(note)


def skipped_document(skipped: list["Skipped"]) -> list[dict[str, str]]:
    from hardwon_reflect.excerpts import place

    return [{"file": place(file), "reason": reason} for file, reason in skipped]


def _time(text: str | None, option: str) -> float | None:
    if text is None:
        return None
    try:
        return parse_time(text, datetime.now().astimezone(), end=option == "--until")
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None
