"""The options that say which transcripts to read, and the notes on what could not be."""

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hardwon_cli.commands.output import warn
from hardwon_cli.lookback.periods import FORMS, parse_time
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS

if TYPE_CHECKING:
    from hardwon_cli.lookback.reading import Scope
    from hardwon_transcripts.files import Skipped
    from hardwon_transcripts.reader import Source

_NOTES_SHOWN = 10

ALL_AGENTS = "all"

if TYPE_CHECKING:
    Agents = str
else:  # typer takes an option's choices from this
    Agents = Literal[*WITH_TRANSCRIPTS, ALL_AGENTS]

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
    named: tuple["Source", ...],
    agent: str = ALL_AGENTS,
    since: str | None = None,
    until: str | None = None,
) -> "Scope":
    from hardwon_cli.lookback.reading import Scope

    start, end = _time(since, "--since"), _time(until, "--until")
    if start is not None and end is not None and end <= start:
        raise typer.BadParameter(f"it is before --since {since}.", param_hint="--until")
    return Scope(project, start, end, None if agent == ALL_AGENTS else agent, named)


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
