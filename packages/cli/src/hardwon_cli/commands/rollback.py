"""`hardwon rollback`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json, warn
from hardwon_cli.commands.plans import DryRun, plan_document, print_plan
from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder
from hardwon_reflect.changes import shown
from hardwon_reflect.errors import ReflectError


def rollback(
    dry_run: DryRun = False,
    skip: Annotated[
        bool,
        typer.Option("--skip", help="Keep the latest change, so that earlier ones can be undone."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Undo the latest change that hardwon made to your files. Each run goes further back.

    Example: hardwon rollback --dry-run
    """
    from hardwon_reflect.journal import FileChanged
    from hardwon_reflect.workspace.folders import Workspace

    place = Workspace.at(Path.cwd())
    plan = None
    if skip:
        label = place.journal.skip(dry_run=dry_run)
    else:
        try:
            plan = place.journal.preview_rollback() if dry_run else place.journal.rollback()
        except FileChanged as error:
            advice = "Put it back as it was, or keep this change with `hardwon rollback --skip`."
            raise Refusal(f"{error} {advice}") from error
        label = plan.label if plan else None
    if as_json:
        document = {"skipped" if skip else "undone": label, "dry_run": dry_run}
        emit_json(document | (plan_document(plan, place.tree) if plan else {"files": []}))
    elif label is None:
        emit("There is nothing to undo here.")
    elif skip:
        emit(f"{'Would keep' if dry_run else 'Kept'}, and no longer offer to undo: {label}")
    elif plan:
        emit(f"{'Would undo' if dry_run else 'Undid'}: {label}")
        print_plan(plan, place.tree, as_diff=dry_run)


def finish_interrupted() -> None:
    """Undo what a killed command left half done. Every command starts with this."""
    if not os.path.exists(os.path.join(home_folder(), "pending.json")):
        return
    from hardwon_reflect.workspace.folders import journal_for

    try:
        recovery = journal_for(Path(home_folder())).recover()
    except ReflectError as error:
        warn(f"An interrupted change could not be undone. {error}")
        return
    if recovery:
        warn(f'A command was interrupted, so "{recovery.label}" has been undone.')
        for path in recovery.left:
            warn(f"{shown(path)} has been edited since, and was left as it is. Check it.")
