"""Showing a plan of file changes, for the commands that make or undo one."""

from pathlib import Path
from typing import Annotated

import typer

from hardwon_cli.commands.output import emit, emit_diff
from hardwon_reflect.changes import Plan, shown

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")]
NO_HOOKS = "Guards need hooks: run `hardwon install AGENT` and `hardwon approve` in the project."


def print_plan(plan: Plan, root: Path, *, as_diff: bool) -> None:
    if as_diff:
        emit_diff(plan.diff(root))
        return
    for change in plan.changes:
        emit(f"{change.kind:8} {shown(change.path, root)}", indent=2)


def plan_document(plan: Plan, root: Path) -> dict[str, object]:
    files = [{"path": shown(change.path, root), "change": change.kind} for change in plan.changes]
    return {"files": files, "diff": plan.diff(root)}
