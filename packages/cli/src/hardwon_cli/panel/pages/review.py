"""The review of a draft or a saved lesson: its rule, and the diff that Apply would write."""

from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.panel.diffs import file_diffs
from hardwon_cli.panel.pages.decisions import done
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, Redirect, one_of, required
from hardwon_cli.panel.state import Panel
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.placements import is_only_recorded
from hardwon_reflect.records import Draft
from hardwon_reflect.review import from_draft
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.actions import Choices, Proposal
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.ids import find_draft, find_lesson
from hardwon_transcripts.agents.registry import PROJECT_TARGETS, USER_TARGETS

# A request picks one of these by its key, such as "home-codex". It can never spell a path.
TARGETS: dict[str, str | None] = {
    "proposed": None,
    **{file.lower().removesuffix(".md"): file for file in PROJECT_TARGETS},
    **{f"home-{file.split('/')[-2].lstrip('.')}": file for file in USER_TARGETS},
}


class _Review(NamedTuple):
    lesson: Lesson  # as it was drafted or saved
    draft: Draft | None
    choices: Choices

    def propose(self, place: Workspace) -> Proposal:
        if not (self.choices.rule or "").strip() and not is_only_recorded(self.lesson):
            raise Refusal("Write the rule, and its diff appears here.")
        if self.draft:
            return actions.plan_draft_lesson(place, self.draft.id, self.choices)
        return actions.plan_apply(place, self.lesson.id, self.choices)


def show(panel: Panel, fields: Fields, refused: str = "") -> Page:
    """Only reads. `refused` is why the last Apply wrote nothing."""
    review = _review(panel, fields)
    proposal, problem = None, ""
    try:
        proposal = review.propose(panel.place)
    except REFUSALS as refusal:
        problem = str(refusal)
    target = one_of(fields, "target", TARGETS, "proposed")
    settled = proposal.lesson if proposal and target == "proposed" else None
    values = {
        "projects": panel.projects(fields),
        "subject": {name: fields[name] for name in ("draft", "lesson", "shelf") if name in fields},
        "review": review,
        "target": target,
        "targets": TARGETS | {"proposed": (settled or review.lesson).target},
        "only_recorded": is_only_recorded(review.lesson),
        "proposal": proposal,
        "diffs": file_diffs(proposal.plan, panel.folder) if proposal else [],
        "problem": problem,
        "refused": "" if refused == problem else refused,
    }
    return Page("review", values, 409 if refused else 200)


def apply(panel: Panel, fields: Fields) -> Page | Redirect:
    """Write what was previewed. After a refusal, the review is shown again as it was typed."""
    review, place, previewed = _review(panel, fields), panel.place, required(fields, "previewed")
    try:
        proposal = actions.carry_out(place, lambda: review.propose(place), previewed)
    except REFUSALS as refusal:
        return show(panel, fields, str(refusal))
    lesson = proposal.lesson or review.lesson
    written = "" if is_only_recorded(lesson) else f", and its rule is in {lesson.target}"
    return done(panel, fields, proposal, f"The lesson is saved{written}.")


def _review(panel: Panel, fields: Fields) -> _Review:
    draft = None
    if "draft" in fields:
        is_global = panel.projects(fields) == "all"
        draft = find_draft(panel.place, fields["draft"], global_first=is_global).draft
        lesson = from_draft(draft)
    else:
        is_global = fields.get("shelf") == "home"
        lesson = _saved(panel.place, required(fields, "lesson"), is_global=is_global)
    target = TARGETS[one_of(fields, "target", TARGETS, "proposed")]
    rule = fields.get("rule", lesson.rule)
    return _Review(lesson, draft, Choices(rule, target, apply=True, is_global=is_global))


def _saved(place: Workspace, name: str, *, is_global: bool) -> Lesson:
    shelf, name = find_lesson(place, name, is_global=is_global, whole=True)
    for lesson in shelf.read()[0]:
        if lesson.id == name:
            return lesson
    raise Refusal(f"The file of the lesson {name} is broken or gone.")
