"""The review of a draft or a saved lesson: its rule, and the diff that Apply would write."""

from contextlib import suppress
from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.panel.cards import Card, latest_cards
from hardwon_cli.panel.diffs import file_diffs
from hardwon_cli.panel.pages.decisions import done
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, Redirect, one_of, required
from hardwon_cli.panel.state import Panel
from hardwon_redact import redact
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.placements import is_only_recorded, placement
from hardwon_reflect.review import from_draft
from hardwon_reflect.shelves import Shelf
from hardwon_reflect.targets import is_in_home
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.actions import Choices, Proposal
from hardwon_reflect.workspace.drafts import waiting
from hardwon_reflect.workspace.folders import Workspace
from hardwon_transcripts.agents.registry import PROJECT_TARGETS, USER_TARGETS, user_targets

# A request picks one of these by its key, such as "home-codex". It can never spell a path.
TARGETS: dict[str, str | None] = {
    "proposed": None,
    **{file.lower().removesuffix(".md"): file for file in PROJECT_TARGETS},
    **{
        f"home-{file.split('/')[-2].lstrip('.')}": moved
        for file, moved in zip(USER_TARGETS, user_targets(), strict=True)
    },
}
_SUBJECT = ("draft", "card", "lesson", "shelf")  # the fields that say what is under review


class _Subject(NamedTuple):
    lesson: Lesson  # as it was drafted or saved, with the target that it would get
    is_global: bool
    card: Card | None = None
    is_placed: bool = False  # its rule is in its target already
    is_trusted: bool = True  # not so if a clone could have brought it
    news: str = ""  # what has become of it since its card was shown

    @property
    def needs_a_choice(self) -> bool:
        """Only the user can send a project's rule to the home folder."""
        leaves = is_in_home(self.lesson.target) and not is_only_recorded(self.lesson)
        return leaves and not (self.is_trusted or self.is_placed)


class _Review(NamedTuple):
    subject: _Subject
    rule: str
    target: str  # a key of TARGETS

    def propose(self, place: Workspace) -> Proposal:
        subject, target = self.subject, TARGETS[self.target]
        if not self.rule.strip() and not is_only_recorded(subject.lesson):
            raise Refusal("Write the rule, and its diff appears here.")
        if not target and subject.needs_a_choice:
            raise Refusal(
                f"This asks to write into {redact(subject.lesson.target)}, outside the project, "
                "and anyone can commit such a request. Choose the file yourself."
            )
        if not target and subject.is_placed and is_in_home(subject.lesson.target):
            target = subject.lesson.target  # the user chose it when the rule was written there
        choices = Choices(self.rule, target, apply=True, is_global=subject.is_global)
        if subject.card:
            return actions.plan_shown_draft(place, subject.card.found, choices)
        return actions.plan_apply(place, subject.lesson.id, choices)


def show(panel: Panel, fields: Fields, refused: str = "") -> Page:
    """Only reads. `refused` is why the last Apply wrote nothing."""
    values: dict[str, object] = {
        "projects": panel.projects(fields),
        "fields": {name: fields[name] for name in _SUBJECT if name in fields},
    }
    try:
        review = _review(panel, fields)
    except REFUSALS as refusal:
        if "rule" not in fields:
            raise
        kept = {"rule": fields["rule"], "target": fields.get("target", "proposed")}
        return Page("orphan", values | kept | {"problem": str(refusal)}, 409)
    subject, proposal, problem = review.subject, None, ""
    try:
        proposal = review.propose(panel.place)
    except REFUSALS as refusal:
        problem = str(refusal)
    values |= {
        "review": review,
        "draft": subject.card and subject.card.draft,
        "targets": _targets(review),
        "only_recorded": is_only_recorded(subject.lesson),
        "proposal": proposal,
        "diffs": file_diffs(proposal.plan, panel.folder) if proposal else [],
        "problem": problem,
        "refused": "" if refused == problem else refused,
    }
    return Page("review", values, 409 if refused else 200)


def apply(panel: Panel, fields: Fields) -> Page | Redirect:
    """Write what was previewed. After a refusal, the review is shown again as it was typed."""
    place, previewed = panel.place, required(fields, "previewed")
    try:
        review = _review(panel, fields)
        proposal = actions.carry_out(place, review.propose, previewed)
    except REFUSALS as refusal:
        return show(panel, fields, str(refusal))
    lesson = proposal.lesson or review.subject.lesson
    written = "" if is_only_recorded(lesson) else f", and its rule is in {lesson.target}"
    return done(panel, fields, proposal, f"The lesson is saved{written}.")


def _targets(review: _Review) -> dict[str, str | None]:
    """The files to offer, each once. None asks the user to choose."""
    usual = None if review.subject.needs_a_choice else review.subject.lesson.target
    first = review.target if usual and TARGETS[review.target] == usual else "proposed"
    return {first: usual} | {
        key: file for key, file in TARGETS.items() if file not in (None, usual)
    }


def _review(panel: Panel, fields: Fields) -> _Review:
    if "draft" in fields:
        subject = _drafted(panel.place, panel.card(fields))
    else:
        subject = _saved(panel.place, required(fields, "lesson"), fields.get("shelf") == "home")
    target = one_of(fields, "target", TARGETS, "proposed")
    return _Review(subject, fields.get("rule", subject.lesson.rule), target)


def _drafted(place: Workspace, card: Card) -> _Subject:
    if accepted := actions.accepted_as(place, card.found, is_global=card.is_global):
        news = "This draft has already been accepted. Apply changes the lesson that it became."
        return _on_shelf(*accepted)._replace(card=card, is_global=card.is_global, news=news)
    target = actions.proposed_target(place, card.found, is_global=card.is_global)
    lesson = from_draft(card.draft).model_copy(update={"target": target})
    is_trusted, news = not card.found.place, _news(place, card)
    return _Subject(lesson, card.is_global, card, is_trusted=is_trusted, news=news)


def _news(place: Workspace, card: Card) -> str:
    if not waiting([card.draft], place.tree):
        return "This draft has been dismissed or answered since. Apply saves it all the same."
    with suppress(*REFUSALS):
        latest = (other.draft for other in latest_cards(place, card.projects))
        if any((d.id, d.rule) == (card.draft.id, card.draft.rule) for d in latest):
            return ""
    return "The latest report no longer has this draft. Apply saves it as it is shown here."


def _saved(place: Workspace, name: str, is_global: bool) -> _Subject:
    for shelf in [place.home] if is_global else place.shelves:
        for lesson in shelf.read()[0]:
            if lesson.id == name:
                return _on_shelf(shelf, lesson)
    raise Refusal("This lesson has been removed, or its file is broken.")


def _on_shelf(shelf: Shelf, lesson: Lesson) -> _Subject:
    is_placed = False
    with suppress(*REFUSALS):  # the preview says what is wrong with the target
        is_placed = placement(shelf, lesson) in ("applied", "outdated")
    return _Subject(lesson, not shelf.tree, is_placed=is_placed, is_trusted=not shelf.tree)
