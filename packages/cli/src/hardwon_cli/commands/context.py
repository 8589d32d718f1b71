"""`hardwon context`."""

import os
from typing import Annotated

import typer

from hardwon_cli import projects
from hardwon_cli.commands.output import AsJson, emit, emit_json, warn
from hardwon_cli.settings import load_settings
from hardwon_routing.prompts import MIN_WORDS, starts_task


def context(
    task: Annotated[str, typer.Argument(help="The task, as you would prompt an agent.")],
    as_json: AsJson = False,
) -> None:
    """Show what an agent in a new session would be told before a task. Records nothing.

    Example: hardwon context "Fix the expiry check for login tokens"
    """
    from hardwon_cli.live.advice import briefing
    from hardwon_routing.wording import Briefing

    checkout = projects.locate(os.getcwd())
    approved = projects.is_approved(checkout.project)
    found = briefing.preview(checkout, task) if approved and starts_task(task) else Briefing()
    if as_json:
        emit_json({"text": found.text, "files": found.files})
    elif found.text:
        emit(found.text)
    if not found.text:
        warn(f"The agent would be told nothing: {_reason(task, approved, found.files)}")


def _reason(task: str, approved: bool, files: tuple[str, ...]) -> str:
    if not approved:
        return "this project is not approved. Run `hardwon approve`."
    if not load_settings().context:
        return "the `context` setting is off."
    if not starts_task(task):
        return f"a task has {MIN_WORDS} words or more, and is no mere follow-up."
    if files:
        return "the task already names its likely files."
    return "no experience here is relevant to this task."
