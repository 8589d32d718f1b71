"""Which drafts a review goes through, and in which order."""

from datetime import timedelta

from hardwon_cli.lookback.report import Lookback
from hardwon_cli.review.cards import tier
from hardwon_reflect import reports
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.workspace.drafts import ShownDraft, shown_drafts, waiting
from hardwon_reflect.workspace.folders import Workspace

_FRESH = timedelta(days=1)  # after that, new sessions are likely to have changed the drafts


def queue(place: Workspace, *, is_global: bool, only: Lookback | None = None) -> list[ShownDraft]:
    """This project's waiting drafts, every project's, or `only` those of one look-back."""
    shown, _ = shown_drafts(place, global_first=is_global, elsewhere=only is not None)
    if only is not None:
        ids, theirs = {draft.id for draft in only.drafts}, only.project or ""
        shown = [f for f in shown if f.draft.id in ids or (f.place and f.place.is_project(theirs))]
    elif not is_global:
        shown = [found for found in shown if found.place or place.is_project(found.draft.project)]
    still = {draft.id for draft in waiting((found.draft for found in shown), place.tree)}
    return sorted((f for f in shown if f.draft.id in still), key=lambda found: tier(found.draft))


def needs_analysis(place: Workspace, *, is_global: bool) -> bool:
    """Whether the last report is missing, damaged or old, or has no draft left to decide."""
    folder = place.home.folder.parent if is_global else place.project / ".hardwon"
    try:
        report = reports.load(folder)
    except (ReflectError, OSError):
        return True
    if not report or report.created.timestamp() < (place.now - _FRESH).timestamp():
        return True
    return not waiting(report.drafts, place.tree)
