"""Dismiss, the verdicts, a guard's switch, Remove and Undo. The last two show their diff first."""

from collections.abc import Callable
from contextlib import suppress

from hardwon_cli.errors import Refusal
from hardwon_cli.panel.diffs import file_diffs
from hardwon_cli.panel.replies import REFUSALS, Fields, Notice, Page, Redirect, one_of, required
from hardwon_cli.panel.state import Action, Panel
from hardwon_reflect.journal import FileChanged, Journal
from hardwon_reflect.lessons import Verdict
from hardwon_reflect.workspace import actions, guards
from hardwon_reflect.workspace.actions import Proposal
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.ids import find_lesson

_VERDICTS: dict[str, tuple[Verdict, str]] = {
    "helped": ("helped", "Marked as a lesson that helped."),
    "not-helped": ("not-helped", "Marked as a lesson that did not help."),
    "unknown": ("unknown", "Your verdict is withdrawn."),
}
_OUT_OF_DATE = "Something else has been changed or undone since. Look at Undo again."

_Handler = Callable[[Panel, Fields], Page | Redirect]


def once(handler: _Handler) -> _Handler:
    """A double click sends an action twice. The second gets the answer of the first."""

    def act(panel: Panel, fields: Fields) -> Page | Redirect:
        request, journal = (handler, dict(fields)), panel.place.journal
        with panel.acting:
            last, panel.last_action = panel.last_action, None
            if last and last.request == request and last.left == _undo_fingerprint(journal):
                reply: Page | Redirect = last.reply
            else:
                reply = handler(panel, fields)
            if isinstance(reply, Redirect) and reply.notice and not reply.notice.refused:
                panel.last_action = Action(request, _undo_fingerprint(journal), reply)
            return reply

    return act


def dismiss(panel: Panel, fields: Fields) -> Redirect:
    def propose(place: Workspace) -> Proposal:
        card = panel.card(fields)
        if actions.accepted_as(place, card.found, is_global=card.is_global):
            raise Refusal("This draft has already been accepted. You can remove its lesson.")
        return actions.plan_shown_dismissal(place, card.found, is_global=card.is_global)

    return _decide(panel, fields, propose, "Dismissed. This draft will not be proposed again.")


def judge(panel: Panel, fields: Fields) -> Redirect:
    name, is_global = required(fields, "lesson"), _is_global(fields)
    verdict, said = _VERDICTS[one_of(fields, "verdict", _VERDICTS)]

    def propose(place: Workspace) -> Proposal:
        # On an old page, the id of a removed lesson may be the start of another's.
        find_lesson(place, name, is_global=is_global, whole=True)
        return actions.plan_verdict(place, name, verdict, is_global=is_global)

    return _decide(panel, fields, propose, said)


def switch_guard(panel: Panel, fields: Fields) -> Redirect:
    name, state = required(fields, "lesson"), one_of(fields, "state", ("on", "off"))
    choices = actions.Choices(is_global=_is_global(fields), guard=state == "on")

    def propose(place: Workspace) -> Proposal:
        find_lesson(place, name, is_global=choices.is_global, whole=True)
        proposal = actions.plan_guard(place, name, choices)
        if proposal.lesson and guards.fingerprint(proposal.lesson) != fields.get("shown"):
            raise Refusal("The lesson has changed since it was shown. Read it again first.")
        return proposal

    return _decide(panel, fields, propose, f"The guard is {state}.")


def preview_removal(panel: Panel, fields: Fields) -> Page:
    place = panel.place
    proposal = _removal(place, fields)
    shelf, name = find_lesson(place, proposal.id, is_global=_is_global(fields), whole=True)
    values = {
        "title": next((lesson.title for lesson in shelf.read()[0] if lesson.id == name), ""),
        "projects": panel.projects(fields),
        "subject": {"lesson": proposal.id, "shelf": fields.get("shelf", "")},
        "plan": proposal.plan,
        "diffs": file_diffs(proposal.plan, panel.folder),
    }
    return Page("removal", values)


def remove(panel: Panel, fields: Fields) -> Redirect:
    previewed, said = required(fields, "previewed"), "The lesson and its rule are removed."
    return _decide(panel, fields, lambda place: _removal(place, fields), said, previewed)


def preview_undo(panel: Panel, fields: Fields) -> Page:
    journal = panel.place.journal
    plan, obstacle = None, ""
    try:
        plan = journal.preview_rollback()
    except FileChanged as error:
        obstacle = str(error)
    values = {
        "projects": panel.projects(fields),
        "plan": plan,
        "diffs": file_diffs(plan, panel.folder) if plan else [],
        "obstacle": obstacle,
        "label": journal.skip(dry_run=True),
    }
    return Page("rollback", values)


def undo(panel: Panel, fields: Fields) -> Redirect:
    """Roll back the change that the user was shown, and no other."""
    previewed, journal = required(fields, "previewed"), panel.place.journal
    try:
        with journal.locked():
            if previewed != _undo_fingerprint(journal) or not (plan := journal.rollback()):
                raise Refusal(_OUT_OF_DATE)
    except REFUSALS as refusal:
        return _back(panel, fields, Notice(str(refusal), refused=True))
    return _back(panel, fields, Notice(f"Undid: {plan.label}."))


def keep(panel: Panel, fields: Fields) -> Redirect:
    """Give up undoing the last change, so that earlier ones can be undone."""
    label, journal = required(fields, "label"), panel.place.journal
    with journal.locked():
        if label != journal.skip(dry_run=True):
            return _back(panel, fields, Notice(_OUT_OF_DATE, refused=True))
        journal.skip()
    return _back(panel, fields, Notice(f"Kept: {label}."))


def done(panel: Panel, fields: Fields, proposal: Proposal, said: str) -> Redirect:
    """Go back to Reflect, and say what was done, with an offer to undo it."""
    if not proposal.plan.changes:
        return _back(panel, fields, Notice("Nothing had to change."))
    return _back(panel, fields, Notice(said, undo=_undo_fingerprint(panel.place.journal)))


def _decide(
    panel: Panel, fields: Fields, propose: actions.Propose, said: str, previewed: str = ""
) -> Redirect:
    try:
        proposal = actions.carry_out(panel.place, propose, previewed)
    except REFUSALS as refusal:
        return _back(panel, fields, Notice(str(refusal), refused=True))
    return done(panel, fields, proposal, said)


def _removal(place: Workspace, fields: Fields) -> Proposal:
    return actions.plan_removal(place, required(fields, "lesson"), is_global=_is_global(fields))


def _is_global(fields: Fields) -> bool:
    return fields.get("shelf") == "home"


def _undo_fingerprint(journal: Journal) -> str:
    with suppress(*REFUSALS):
        if plan := journal.preview_rollback():
            return plan.fingerprint
    return ""


def _back(panel: Panel, fields: Fields, notice: Notice) -> Redirect:
    return Redirect("", {"projects": panel.projects(fields)}, notice)
