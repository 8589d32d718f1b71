"""Takes the user through the drafts. Each decision is a transaction, so leaving loses nothing."""

import os
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from hardwon_cli.commands.output import emit, emit_diff
from hardwon_cli.commands.plans import NO_HOOKS
from hardwon_cli.projects import is_approved
from hardwon_cli.review.cards import KEYS, print_card, print_changes, print_keys
from hardwon_cli.review.keyboard import read_key, read_line
from hardwon_reflect.changes import Plan
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.journal import FileChanged
from hardwon_reflect.placements import is_only_recorded
from hardwon_reflect.review import from_draft
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.actions import Choices, Proposal
from hardwon_reflect.workspace.drafts import ShownDraft, waiting
from hardwon_reflect.workspace.folders import Workspace

Outcome = Literal["accepted", "dismissed", "skipped"]


@dataclass
class _Card:
    """A draft, with what the user has changed of it."""

    found: ShownDraft
    rule: str
    target: str | None = None  # None unless it was typed: only then may it lie outside the project

    def propose(self, place: Workspace, *, guard: bool = False) -> Proposal:
        choices = Choices(self.rule, self.target, apply=True, guard=guard)
        return actions.plan_shown_draft(place, self.found, choices)


class _Decision(NamedTuple):
    outcome: Outcome
    plan: Plan | None = None


class ReviewLoop:
    def __init__(self, folder: Path, drafts: Sequence[ShownDraft], *, name_projects: bool) -> None:
        self._name_projects = name_projects
        self._folder = folder
        self._place = Workspace.at(folder)
        self._cards = [_Card(found, found.draft.rule) for found in drafts]
        self._decisions: list[_Decision] = []  # one for each card before the one on the screen

    def run(self) -> None:
        """Until the user quits, or has seen every draft. Ctrl-C is passed on, after the summary."""
        try:
            with suppress(EOFError):
                while self._turn():
                    pass
        finally:
            self._print_summary()

    def _turn(self) -> bool:
        """Show a card, and act on one key. Returns whether to go on."""
        if len(self._decisions) == len(self._cards):
            return self._last_turn()
        card = self._cards[len(self._decisions)]
        self._place = Workspace.at(self._folder)  # one time for the diff and for what is written
        number, total = len(self._decisions) + 1, len(self._cards)
        print_card(card.found.draft, card.rule, number, total, name_project=self._name_projects)
        shown = self._preview(card)
        keys = self._keys(card, shown)
        print_keys(keys)
        while (key := read_key(keys)) == "v" and shown:
            emit_diff(shown.plan.diff(self._place.tree))
            print_keys(keys)
        if key != "q":
            self._try(key, card, shown)
        return key != "q"

    def _last_turn(self) -> bool:
        """The last decision can be taken back like any other."""
        emit("\nThat was the last draft.", style="bold underline")
        keys = {"u", "q"}
        print_keys(keys)
        if read_key(keys) == "q":
            return False
        self._try("u", self._cards[-1], None)
        return True

    def _preview(self, card: _Card) -> Proposal | None:
        """Print what accepting would change, or why the draft cannot be accepted as it is."""
        draft = card.found.draft
        if not waiting([draft], self._folder):
            emit("This draft has been saved or dismissed in the meantime.", style="yellow")
        elif not (card.rule or is_only_recorded(from_draft(draft))):
            emit("It has no rule yet. Press e to write one.", style="yellow")
        else:
            try:
                proposal = card.propose(self._place)
            except ReflectError as error:
                emit(f"It cannot be accepted as it is. {error}", style="red")
            else:
                print_changes(proposal, self._place.tree)
                return proposal
        return None

    def _keys(self, card: _Card, shown: Proposal | None) -> set[str]:
        keys = set(KEYS)
        if not shown:
            keys -= {"a", "g", "v"}
        if not (card.rule and card.found.draft.guard):
            keys -= {"g"}
        return keys if self._decisions else keys - {"u"}

    def _try(self, key: str, card: _Card, shown: Proposal | None) -> None:
        """A refusal is printed, and the same card comes again with the user's edits."""
        try:
            if key in "ag" and shown:
                self._accept(card, shown, guard=key == "g")
            elif key in "eE":
                card.rule = read_line("Rule", card.rule, in_editor=key == "E") or card.rule
            elif key == "t":
                emit(f"Now {card.target or card.found.draft.target}. Tab completes.", style="dim")
                card.target = read_line("Target", "", paths_in=str(self._place.tree)) or card.target
            elif key == "d":
                self._dismiss(card)
            elif key == "s":
                self._decisions.append(_Decision("skipped"))
            elif key == "u":
                self._undo()
        except ReflectError as error:
            emit(str(error), style="red")
        except OSError as error:
            emit(f"Nothing was written: {error.strerror or error}.", style="red")

    def _accept(self, card: _Card, shown: Proposal, *, guard: bool) -> None:
        def propose(place: Workspace) -> Proposal:
            proposal = card.propose(place, guard=guard)
            # A guard adds the user's consent to the changes that were shown, and nothing else.
            seen = proposal.plan.changes[: len(shown.plan.changes) if guard else None]
            if seen != shown.plan.changes:
                raise FileChanged("A file has changed since that diff, so nothing was written.")
            return proposal

        done = actions.carry_out(self._place, propose)
        self._decisions.append(_Decision("accepted", done.plan))
        emit(f"Saved lesson {done.id}{', and switched its guard on' * guard}.", style="green")
        if guard and not is_approved(str(self._place.project)):
            emit(NO_HOOKS, style="yellow")

    def _dismiss(self, card: _Card) -> None:
        propose = partial(actions.plan_shown_dismissal, found=card.found, is_global=False)
        done = actions.carry_out(self._place, propose)
        self._decisions.append(_Decision("dismissed", done.plan))
        emit("Dismissed. It will not be proposed again.")

    def _undo(self) -> None:
        """Take back the last decision, but never what another command has done since."""
        plan, journal = self._decisions[-1].plan, self._place.journal
        if plan and plan.changes:
            with journal.locked():
                latest = next(journal.history(), None)
                if not latest or _without_modes(latest) != _without_modes(plan):
                    raise ReflectError(
                        f'"{plan.label}" is no longer the latest change, so nothing was undone. '
                        "`hardwon rollback` undoes changes one by one."
                    )
                journal.rollback()
            emit(f"Undid: {plan.label}")
        self._decisions.pop()

    def _print_summary(self) -> None:
        counts = Counter(decision.outcome for decision in self._decisions)
        left = len(self._cards) - counts["accepted"] - counts["dismissed"]
        emit(f"\n{counts['accepted']} accepted, {counts['dismissed']} dismissed, {left} waiting.")
        if paths := self._to_commit():
            emit("To share them with your team:")
            emit(f"git add {shlex.join(paths)} && git commit", style="bold", indent=2)
        if any(decision.plan for decision in self._decisions):
            emit("`hardwon rollback` undoes one decision at a time.", style="dim")

    def _to_commit(self) -> list[str]:
        tree, lessons = self._place.tree, self._place.shelf.folder
        if not (self._place.shelf.tree and (tree / ".git").exists()):
            return []
        plans = (decision.plan for decision in self._decisions if decision.plan)
        paths = (change.path for plan in plans for change in plan.changes)
        private = self._place.home.folder.parent
        ours = (path for path in paths if path.is_relative_to(tree) and private not in path.parents)
        named = {lessons if lessons in path.parents else path for path in ours}
        return sorted(Path(os.path.relpath(path, self._folder)).as_posix() for path in named)


def _without_modes(plan: Plan) -> list[object]:
    return [replace(change, mode=None) for change in plan.changes]
