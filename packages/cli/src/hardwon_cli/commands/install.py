"""`hardwon install` and `hardwon uninstall`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json
from hardwon_cli.commands.plans import DryRun, plan_document, print_plan
from hardwon_cli.projects import is_approved, locate
from hardwon_reflect.phrases import listing
from hardwon_transcripts.agents import NAMES

if TYPE_CHECKING:
    from hardwon_cli.install.actions import InstallResult
    from hardwon_cli.install.installer import Installer

AGENT_HELP = f"{listing(NAMES, 'or')}."
AgentName = Annotated[
    str, typer.Argument(metavar="AGENT", help=AGENT_HELP, autocompletion=lambda: list(NAMES))
]


def install(name: AgentName, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Add hardwon's hooks and MCP server to an agent in this project, and approve the project.

    Example: hardwon install claude-code
    """
    from hardwon_cli.install import actions

    installer, checkout = _installer(name), locate(os.getcwd())
    result = actions.install(installer, checkout, dry_run=dry_run)
    if as_json:
        emit_json(_document(name, result, Path(checkout.tree), dry_run))
        return
    if result.plan.changes:
        emit(f"{'Would install' if dry_run else 'Installed'} hardwon for {installer.agent.title}:")
        print_plan(result.plan, Path(checkout.tree), as_diff=dry_run)
    else:
        emit(f"hardwon is already installed for {installer.agent.title} here.")
    if result.approves:
        verb = "Would approve" if dry_run else "Approved"
        emit(f"{verb} {checkout.project}, so that its tasks are recorded on this machine.")
    _show_to_do(result)
    if not dry_run:
        emit("\n`hardwon doctor` checks the result. To start with what is known already:")
        emit("hardwon reflect review  turn past mistakes into lessons, one key each", indent=2)
        emit("hardwon backfill        learn from this project's past sessions", indent=2)
        emit("hardwon backfill --git  learn from its commits", indent=2)


def uninstall(name: AgentName, dry_run: DryRun = False, as_json: AsJson = False) -> None:
    """Remove what `hardwon install` added for an agent. What was learned is kept.

    Example: hardwon uninstall claude-code
    """
    from hardwon_cli.install import actions

    installer, checkout = _installer(name), locate(os.getcwd())
    result = actions.uninstall(installer, checkout, dry_run=dry_run)
    if as_json:
        emit_json(_document(name, result, Path(checkout.tree), dry_run))
        return
    if result.plan.changes:
        emit(f"{'Would remove' if dry_run else 'Removed'} hardwon from {installer.agent.title}:")
        print_plan(result.plan, Path(checkout.tree), as_diff=dry_run)
    else:
        emit(f"This project's files for {installer.agent.title} hold nothing of hardwon's.")
    _show_to_do(result)
    if result.plan.changes and not dry_run and is_approved(checkout.project):
        emit("\nThe project stays approved for other agents, and its experience is kept:")
        emit("hardwon revoke        stop all capture here", indent=2)
        emit("hardwon forget --yes  delete what was recorded", indent=2)


def _installer(name: str) -> "Installer":
    from hardwon_cli.install.agents import INSTALLERS

    if name not in INSTALLERS:
        raise typer.BadParameter(f"choose from {', '.join(INSTALLERS)}.", param_hint="AGENT")
    return INSTALLERS[name]


def _document(agent: str, result: "InstallResult", tree: Path, dry_run: bool) -> dict[str, object]:
    changes = plan_document(result.plan, tree)
    return {"agent": agent, "dry_run": dry_run, **changes, "to_do": result.to_do}


def _show_to_do(result: "InstallResult") -> None:
    if result.to_do:
        emit("\nLeft to do:", style="bold")
    for step in result.to_do:
        emit(f"- {step}", indent=2)
