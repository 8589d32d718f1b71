"""`hardwon approve`, `revoke` and `forget`."""

import os
from typing import Annotated

import typer

from hardwon_cli import projects
from hardwon_cli.commands.output import AsJson, emit, emit_json
from hardwon_cli.errors import Refusal


def approve(
    moved_from: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Keep what was recorded before the project moved."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Let hooks record how tasks go in this project. Nothing leaves this machine.

    Example: hardwon approve
    """
    from hardwon_cli.live import storage

    project = projects.locate(os.getcwd()).project
    if moved_from:
        storage.take_over(project, os.path.realpath(moved_from))
    changed = projects.approve(project) or bool(moved_from)
    if as_json:
        emit_json({"project": project, "approved": True, "changed": changed})
    elif moved_from:
        emit(f"Approved {project}, with what was recorded of {moved_from}.")
    elif changed:
        emit(f"Approved {project}. Agents with hardwon's hooks are recorded there from now on.")
        emit("To start from its history: hardwon backfill, or hardwon backfill --git")
        for old in storage.left_behind()[:1]:
            emit(
                f"If it moved here from {old}, add --moved-from and that folder to keep its record."
            )
    else:
        emit(f"{project} is approved already.")


def revoke(as_json: AsJson = False) -> None:
    """Stop recording this project, and stop advising agents in it. Its experience is kept.

    Example: hardwon revoke
    """
    project = projects.locate(os.getcwd()).project
    changed = projects.revoke(project)
    if as_json:
        emit_json({"project": project, "approved": False, "changed": changed})
    elif changed:
        emit(f"Stopped recording {project}. To delete what was recorded: hardwon forget --yes")
    else:
        emit(f"{project} is not being recorded.")


def forget(
    yes: Annotated[bool, typer.Option("--yes", help="Confirm. This cannot be undone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete all that was recorded of this project's tasks, its cache and your agent's proposals.

    Its approval, its saved lessons and the journal of file changes stay.

    Example: hardwon forget --yes
    """
    from hardwon_cli.live import storage
    from hardwon_cli.lookback.cache import open_cache
    from hardwon_reflect.workspace.proposals import forget_proposals

    project = projects.locate(os.getcwd()).project
    if not yes:
        raise Refusal(f"This deletes what was recorded of {project}. To confirm, add --yes.")
    deleted = storage.forget(project)
    deleted = forget_proposals(project) or deleted
    deleted = open_cache().forget(project) or deleted
    if as_json:
        emit_json({"project": project, "deleted": deleted})
        return
    emit(f"Deleted what was recorded of {project}." if deleted else "Nothing was recorded here.")
    if projects.is_approved(project):
        emit("New tasks are still recorded. To stop that: hardwon revoke")
