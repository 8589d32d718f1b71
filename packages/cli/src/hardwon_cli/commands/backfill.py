"""`hardwon backfill`."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli import projects
from hardwon_cli.commands import options
from hardwon_cli.commands.output import AsJson, emit, emit_json, progress, warn
from hardwon_cli.errors import Refusal
from hardwon_cli.projects import Checkout
from hardwon_reflect.phrases import count, listing

if TYPE_CHECKING:
    from hardwon_cli.lookback.reading import Scope
    from hardwon_graph.store import Graph
    from hardwon_transcripts.sessions import Session

_REASONS = {
    "bot": "by bots",
    "sweeping": "with too many files",
    "release": "for releases",
    "vague": "with too short a message",
    "no_files": "with no file left to name",
}


def backfill(
    git: Annotated[
        bool, typer.Option("--git", help="Learn from commits instead of transcripts.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Only the newest N sessions, or commits. Default: all sessions, 10,000 commits.",
        ),
    ] = None,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
    as_json: AsJson = False,
) -> None:
    """Learn from this project's past sessions, or from its commits. Safe to stop and to repeat.

    Example: hardwon backfill --git --limit 2000
    """
    from hardwon_cli.live import storage

    named = options.places(transcripts, codex_home, source)
    if git and named:
        raise typer.BadParameter("it reads no transcripts.", param_hint="--git")
    checkout = projects.locate(os.getcwd())
    projects.require_approval(checkout.project)
    if projects.is_disabled():
        raise Refusal("HARDWON_DISABLE stops all capture. Unset it to backfill.")
    if done := storage.set_aside_if_damaged(checkout.project):
        warn(done)
    try:
        with storage.open_graph(checkout.project, create=True) as graph:
            if git:
                _from_commits(graph, checkout, limit, as_json)
            else:
                scope = options.scope(checkout.project, named)
                _from_transcripts(graph, checkout, scope, limit, as_json)
    except KeyboardInterrupt:
        warn("Stopped. What was learned is kept: run the command again to go on.")
        raise


def _from_commits(graph: "Graph", checkout: Checkout, limit: int | None, as_json: bool) -> None:
    from hardwon_cli.backfill.commits import learn_commits
    from hardwon_cli.live.learning import prune

    with progress("Learning from commits") as advance:
        learned = learn_commits(graph, checkout.tree, limit, advance)
    prune(graph)  # before the report: this last write also finds out if the record was deleted
    if as_json:
        passed_over = {reason: learned.passed_over[reason] for reason in _REASONS}
        emit_json({"source": "git", **vars(learned), "passed_over": passed_over})
    elif not (learned.experiences or learned.known or learned.passed_over):
        emit("This branch has no commits to learn from.")
    else:
        emit(f"Learned from {count(learned.experiences, 'commit')}{_known(learned.known)}.")
        if learned.passed_over:
            parts = [f"{n} {_REASONS[reason]}" for reason, n in learned.passed_over.most_common()]
            emit(f"Passed over {listing(parts)}.")


def _from_transcripts(
    graph: "Graph", checkout: Checkout, scope: "Scope", limit: int | None, as_json: bool
) -> None:
    from hardwon_cli.backfill.transcripts import newest, replay_sessions
    from hardwon_cli.live.learning import prune
    from hardwon_cli.lookback.reading import notes, read, why_empty

    with progress("Learning from transcripts") as advance:
        reading = read(scope, advance)
        found: Iterable[Session] = reading
        if limit:
            wanted = newest(reading, limit)
            found = (session for session in reading if (session.agent, session.id) in wanted)
        replayed = replay_sessions(graph, checkout, found)
    prune(graph)  # as above
    options.print_notes(notes(reading, scope))
    if as_json:
        skipped = options.skipped_document(reading.skipped)
        emit_json({"source": "transcripts", **asdict(replayed), "skipped": skipped})
    elif replayed.sessions or replayed.known:
        tasks, sessions = count(replayed.experiences, "task"), count(replayed.sessions, "session")
        emit(f"Learned {tasks} from {sessions}{_known(replayed.known)}.")
    else:
        emit(why_empty(reading, scope))
        emit("To learn from commits instead: hardwon backfill --git")


def _known(number: int) -> str:
    return f"; {number} {'was' if number == 1 else 'were'} known already" if number else ""
