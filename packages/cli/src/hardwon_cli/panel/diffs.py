"""A plan's diff, as numbered lines for a page."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from hardwon_cli.home import home_folder
from hardwon_reflect.changes import Change, Plan, shown


class DiffLine(NamedTuple):
    kind: Literal["added", "removed", "same", "gap"]
    text: str = ""
    number: int | None = None  # in the old file if it is removed, else in the new one


class FileDiff(NamedTuple):
    name: str
    kind: str  # "created", "changed" or "deleted"
    lines: list[DiffLine]
    is_ours: bool  # a lesson, a dismissal or a consent, and not a file that the user wrote


def file_diffs(plan: Plan, root: Path) -> list[FileDiff]:
    """The user's own files come first."""
    diffs = [
        FileDiff(
            shown(change.path, root),
            change.kind,
            _lines(Plan(plan.label, (change,)).diff(root)),
            _is_ours(change),
        )
        for change in plan.changes
    ]
    return sorted(diffs, key=lambda diff: diff.is_ours)


def _is_ours(change: Change) -> bool:
    in_home = change.path.is_relative_to(os.path.realpath(home_folder()))
    return in_home or "/.hardwon/lessons/" in change.path.as_posix()


def _lines(diff: str) -> list[DiffLine]:
    lines: list[DiffLine] = []
    old = new = 0
    for line in diff.split("\n")[2:-1]:
        sign, text = line[:1], line[1:]
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old, new = int(hunk[1]), int(hunk[2])
            lines += [DiffLine("gap")] if lines else []
        elif sign == "-":
            lines.append(DiffLine("removed", text, old))
            old += 1
        elif sign == "+":
            lines.append(DiffLine("added", text, new))
            new += 1
        elif sign == " ":
            lines.append(DiffLine("same", text, new))
            old, new = old + 1, new + 1
    return lines
