"""`hardwon reflect` and `hardwon reflect show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import lessons, options
from hardwon_cli.commands.output import AsJson, emit, emit_json, progress
from hardwon_cli.errors import Refusal

if TYPE_CHECKING:
    from hardwon_cli.lookback.report import Lookback

DEFAULT_SINCE = "30d"
DEFAULT_TOP = 5


def register(app: typer.Typer) -> None:
    group = typer.Typer()
    group.callback(invoke_without_command=True)(reflect)
    group.command()(show)
    lessons.add_to(group)
    app.add_typer(group, name="reflect")


def reflect(
    context: typer.Context,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help=f"From this time: {options.FORMS}.  [default: 30d]"),
    ] = None,
    until: options.Until = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many sessions to show.")
    ] = DEFAULT_TOP,
    is_global: Annotated[
        bool, typer.Option("--global", help="Cover all projects, and write under the home folder.")
    ] = False,
    project: options.Project = None,
    agent: options.Agent = options.ALL_AGENTS,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    no_write: Annotated[bool, typer.Option("--no-write", help="Write nothing at all.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rank the sessions in which the agent struggled, and draft lessons from them.

    Example: hardwon reflect --since 12w --top 10
    """
    if context.invoked_subcommand:
        if no_write:
            context.fail("--no-write is for `reflect` alone. A change takes --dry-run, at the end.")
        given = since or until or is_global or project or transcripts or codex_home or as_json
        if given or top != DEFAULT_TOP or agent is not options.ALL_AGENTS:
            context.fail(f"Put the options after `{context.invoked_subcommand}`.")
        return
    if is_global and project:
        context.fail("--global covers every project. Leave out either it or --project.")
    from hardwon_cli.commands.findings import print_findings, print_next_steps
    from hardwon_cli.lookback.report import look_back

    wanted = None if is_global else project or str(Path.cwd())
    since = since or (None if until else DEFAULT_SINCE)
    scope = options.scope(wanted, since, until, agent, transcripts, codex_home)
    with progress("Reading transcripts") as advance:
        found = look_back(scope, Path.cwd(), top=top, write=not no_write, progress=advance)
    options.print_notes(found.notes, found.empty if as_json else "")
    if as_json:
        emit_json(document(found))
    else:
        print_findings(found, scope.since)
        print_next_steps(found)
    if found.unwritten:
        raise Refusal(f"The report was not saved. {found.unwritten}")


def show(
    session: Annotated[str, typer.Argument(help="A session's id, or the start of one.")],
    project: options.Project = None,
    agent: options.Agent = options.ALL_AGENTS,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    is_global: Annotated[bool, typer.Option("--global", hidden=True)] = False,  # it always is
    as_json: AsJson = False,
) -> None:
    """Print a session's trajectory: its signals, then what happened, step by step.

    Example: hardwon reflect show 3f9a1c2e
    """
    from hardwon_cli.lookback.report import find_trajectory

    scope = options.scope(project, None, None, agent, transcripts, codex_home)
    with progress("Reading transcripts") as advance:
        name, text = find_trajectory(session, scope, Path.cwd(), advance)
    if as_json:
        emit_json({"session": name, "text": text})
    else:
        emit(text.rstrip())


def document(found: "Lookback") -> dict[str, object]:
    analysis = found.analysis
    return {
        "sessions": analysis.sessions,
        "struggled": analysis.struggled,
        "unknown_outcomes": analysis.unknown,
        "ranked": [
            {**ranked.model_dump(mode="json"), "trajectory": found.trajectory(ranked)}
            for ranked in analysis.ranked
        ],
        "drafts": [draft.model_dump(mode="json") for draft in analysis.drafts],
        "more_leads": found.more_leads,
        "still_broken": [draft.model_dump(mode="json") for draft in found.still_broken],
        "skipped": options.skipped_document(found.skipped),
    }
