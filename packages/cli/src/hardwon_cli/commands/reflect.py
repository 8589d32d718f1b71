"""`hardwon reflect` with its `review` and `show`."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import options
from hardwon_cli.commands.output import AsJson, emit, emit_json, progress, warn
from hardwon_cli.errors import Refusal

if TYPE_CHECKING:
    from hardwon_cli.lookback.reading import Scope
    from hardwon_cli.lookback.report import Lookback
    from hardwon_transcripts.reader import Source

DEFAULT_SINCE = "30d"
DEFAULT_TOP = 5

Since = Annotated[
    str | None,
    typer.Option(metavar="TIME", help=f"From this time: {options.FORMS}.  [default: 30d]"),
]


def reflect(
    context: typer.Context,
    since: Since = None,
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
    source: options.Sources = None,
    no_write: Annotated[bool, typer.Option("--no-write", help="Write nothing at all.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rank the sessions in which the agent struggled, and draft lessons from them.

    Example: hardwon reflect --since 12w --top 10
    """
    named = options.places(transcripts, codex_home, source)
    if context.invoked_subcommand:
        if no_write:
            context.fail("--no-write is for `reflect` alone. A change takes --dry-run, at the end.")
        given = since or until or is_global or project or named or as_json
        if given or top != DEFAULT_TOP or agent != options.ALL_AGENTS:
            context.fail(f"Put the options after `{context.invoked_subcommand}`.")
        return
    scope = _scope(context, named)
    scope = replace(scope, may_cache=not no_write)
    from hardwon_cli.commands.findings import print_findings, print_next_steps
    from hardwon_cli.lookback.report import look_back

    with progress("Reading transcripts") as advance:
        found = look_back(scope, Path.cwd(), top=top, write=not no_write, progress=advance)
    options.print_notes(found.notes, found.empty if as_json else "")
    if as_json:
        emit_json(document(found))
    else:
        print_findings(found, scope.since)
        print_next_steps(found, _review_command(context))
    if found.unwritten:
        raise Refusal(f"The report was not saved. {found.unwritten}")


def review(
    context: typer.Context,
    since: Since = None,
    until: options.Until = None,
    is_global: Annotated[bool, typer.Option("--global", help="Cover all projects.")] = False,
    project: options.Project = None,
    agent: options.Agent = options.ALL_AGENTS,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
) -> None:
    """Go through the waiting drafts, and accept, edit or dismiss each with one key.

    It reads the transcripts first, unless `hardwon reflect` has done so in the last day.

    Example: hardwon reflect review
    """
    named = options.places(transcripts, codex_home, source)
    scope = _scope(context, named)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal(
            "The review needs a terminal. Without one, run `hardwon reflect`, then "
            "`hardwon reflect lesson add --draft ID --apply` or "
            "`hardwon reflect lesson dismiss ID...`."
        )
    from hardwon_cli.commands.findings import print_findings
    from hardwon_cli.review.loop import ReviewLoop
    from hardwon_cli.review.queue import needs_analysis, queue
    from hardwon_reflect.workspace.folders import Workspace

    place, found = Workspace.at(Path.cwd()), None
    if since or until or project or named or agent != options.ALL_AGENTS:
        found = _analyse(scope)
    elif needs_analysis(place, is_global=is_global):
        try:
            found = _analyse(scope)
        except Refusal as error:
            if not queue(place, is_global=is_global):
                raise
            warn(f"These drafts are from an earlier run. {error}")
    if drafts := queue(place, is_global=is_global, only=found if project else None):
        ReviewLoop(Path.cwd(), drafts, name_projects=is_global).run()
    elif found and found.empty:
        print_findings(found, scope.since)  # why there are no sessions, and what to try
    else:
        emit("No drafts are waiting. An earlier --since may find more.")


def _analyse(scope: "Scope") -> "Lookback":
    from hardwon_cli.lookback.report import look_back

    with progress("Reading transcripts") as advance:
        found = look_back(scope, Path.cwd(), top=DEFAULT_TOP, progress=advance)
    options.print_notes(found.notes)
    if found.unwritten:
        raise Refusal(f"The report was not saved. {found.unwritten}")
    if found.headline:
        emit(found.headline, style="bold")
    return found


def _scope(context: typer.Context, named: tuple["Source", ...]) -> "Scope":
    """From the options that `reflect` and `review` share."""
    given = context.params
    if given["is_global"] and given["project"]:
        context.fail("--global covers every project. Leave out either it or --project.")
    project = None if given["is_global"] else given["project"] or str(Path.cwd())
    since = given["since"] or (None if given["until"] else DEFAULT_SINCE)
    return options.scope(project, named, given["agent"], since, given["until"])


def _review_command(context: typer.Context) -> str:
    """Another project's drafts are looked for anew, so its review needs the same options."""
    from hardwon_reflect.excerpts import place

    given, words = context.params, ["hardwon", "reflect", "review"]
    if given["project"]:
        for name in ("project", "since", "until", "agent", "transcripts", "codex_home"):
            if given[name] not in (None, options.ALL_AGENTS):
                words += [f"--{name.replace('_', '-')}", place(str(given[name]))]
        for source in given["source"] or ():
            agent, _, root = source.partition("=")
            words += ["--source", f"{agent}={place(root)}"]
    return shlex.join([*words, "--global"] if given["is_global"] else words)


def show(
    session: Annotated[str, typer.Argument(help="A session's id, or the start of one.")],
    project: options.Project = None,
    agent: options.Agent = options.ALL_AGENTS,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
    is_global: Annotated[bool, typer.Option("--global", hidden=True)] = False,  # it always is
    as_json: AsJson = False,
) -> None:
    """Print a session's trajectory: its signals, then what happened, step by step.

    Example: hardwon reflect show 3f9a1c2e
    """
    from hardwon_cli.lookback.report import find_trajectory

    scope = options.scope(project, options.places(transcripts, codex_home, source), agent)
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
        "drafts": [draft.model_dump(mode="json") for draft in found.drafts],
        "more_leads": found.more_leads,
        "still_broken": [draft.model_dump(mode="json") for draft in found.still_broken],
        "skipped": options.skipped_document(found.skipped),
    }
