"""What the review shows of one draft: its rule, its evidence and the diff."""

from collections.abc import Collection
from pathlib import Path

from hardwon_cli.commands.findings import print_evidence
from hardwon_cli.commands.output import emit, emit_diff
from hardwon_redact import redact
from hardwon_reflect.changes import Plan, shown
from hardwon_reflect.excerpts import one_line
from hardwon_reflect.records import Draft
from hardwon_reflect.workspace.actions import Proposal

TIERS = ("ready", "worded by your agent", "a lead")
KEYS = {
    "a": "accept",
    "g": "accept with guard",
    "d": "dismiss",
    "s": "skip",
    "e": "edit",
    "E": "edit in $EDITOR",
    "t": "target",
    "v": "whole diff",
    "u": "undo",
    "q": "quit",
}
_STORY_CHARS = 400


def tier(draft: Draft) -> int:
    """An index of `TIERS`, which is also the order of the review."""
    return 1 if draft.by_agent else 0 if draft.ready else 2


def print_card(
    draft: Draft, rule: str, number: int, total: int, *, name_project: bool = False
) -> None:
    emit(f"\nDraft {number} of {total}, {TIERS[tier(draft)]} ({draft.id})", style="bold underline")
    emit(redact(rule or draft.title), style="bold")
    if tier(draft):
        for story in (draft.happened, draft.change):
            if story:
                emit(one_line(story, _STORY_CHARS), indent=2)
    print_evidence(draft, indent=2, name_project=name_project)
    if draft.guard:
        emit(redact(draft.guard.summary), style="cyan", indent=2)


def print_changes(proposal: Proposal, root: Path) -> None:
    """The diff of the instruction file. The lesson's file repeats the card, so is only named."""
    plan = proposal.plan
    own = [change for change in plan.changes if change.path.name == f"{proposal.id}.md"][:1]
    emit_diff(Plan(plan.label, tuple(c for c in plan.changes if c not in own)).diff(root))
    for change in own:
        emit(f"The lesson goes in {shown(change.path, root)}", style="dim")
    for warning in proposal.warnings:
        emit(warning, style="yellow")


def print_keys(offered: Collection[str]) -> None:
    """In two lines, each of which fits 80 columns: the decisions first."""
    for row in ("agds", "eEtvuq"):
        if line := "  ".join(f"[{key}] {KEYS[key]}" for key in row if key in offered):
            emit(line, style="bold")
