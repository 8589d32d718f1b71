"""What the user can decide about drafts and lessons.

Each `plan_` function only reads, and its proposal can be shown as a diff. `carry_out` writes one.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from hardwon_redact import redact
from hardwon_reflect import review
from hardwon_reflect.changes import Plan, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.hints import CACHE, read_hints
from hardwon_reflect.journal import FileChanged
from hardwon_reflect.lessons import Lesson, Verdict
from hardwon_reflect.placements import is_only_recorded, placed_rules
from hardwon_reflect.records import Draft
from hardwon_reflect.shelves import Shelf, existing_folder, recorded
from hardwon_reflect.targets import is_in_home, spell
from hardwon_reflect.workspace import guards
from hardwon_reflect.workspace.drafts import ShownDraft, is_from, only_in, shown_drafts
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.ids import find_draft, find_lesson
from hardwon_reflect.workspace.instruction_files import (
    agents_in_use,
    reading_warnings,
    usual_target,
)


@dataclass(frozen=True)
class Choices:
    """What the user typed. A target in the home folder is trusted only from here."""

    rule: str | None = None
    target: str | None = None
    apply: bool = False
    is_global: bool = False  # keep the lesson in the home folder
    guard: bool = False  # switch its guard on
    guard_on: tuple[str, ...] = ()  # the commands that its guard is to stop. Implies `guard`


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    id: str  # of the lesson, or of the dismissed draft
    lesson: Lesson | None = None  # as it will then be
    warnings: tuple[str, ...] = ()


Propose = Callable[[Workspace], Proposal]


def carry_out(place: Workspace, propose: Propose, previewed: str = "") -> Proposal:
    """Make a proposal and commit it, with no other command in between.

    `previewed` is the fingerprint of the plan that the user saw: it is refused if a file has
    changed since.
    """
    journal = place.journal
    journal.recover()
    propose(place)  # a refusal leaves nothing behind, not even a lock file
    with journal.locked():
        proposal = propose(place)
        if previewed and previewed != proposal.plan.fingerprint:
            there = (change.path for change in proposal.plan.changes if change.before is not None)
            names = " or ".join(shown(path, place.tree) for path in there)
            raise FileChanged(
                f"{names or 'A file'} has changed since the preview. Review it again."
            )
        journal.commit(proposal.plan)
    for shelf in place.shelves:  # so that no hook has to bring the index up to date
        read_hints(str(shelf.folder), cache=str(place.home.folder.parent / CACHE))
    return proposal


def accept(place: Workspace, draft: Draft, *, rule: str | None = None) -> Lesson:
    """Save a draft as a lesson and write its rule, in a step that the journal can undo."""
    found, choices = ShownDraft(draft, None), Choices(rule, apply=True)
    lesson = carry_out(place, lambda at: plan_shown_draft(at, found, choices)).lesson
    assert lesson
    return lesson


def plan_own_lesson(place: Workspace, title: str, choices: Choices) -> Proposal:
    """Save a lesson in the user's own words. Saving the same one again adds no second."""
    if not (choices.rule or "").strip():
        raise ReflectError("The rule is empty. Give one with --rule.")
    shelf = place.home if choices.is_global else place.shelf
    agents = _agents_seen(place)
    target = usual_target(shelf.tree, agents_in_use(place.tree, agents))
    if choices.target is not None:
        target = spell(choices.target, place.tree)
    project = "" if shelf.tree or is_in_home(target) else recorded(place.tree)
    lesson = Lesson(id="", title=title, rule=choices.rule or "", target=target, project=project)
    lesson = lesson.model_copy(update={"guard": guards.typed_triggers(choices.guard_on)})
    new = review.save(shelf, lesson, now=place.now, apply=choices.apply)
    compared = {"title", "rule", "target", "project"}
    for saved in shelf.read()[0]:
        if saved.model_dump(include=compared) == new.lesson.model_dump(include=compared):
            new = review.amend(
                shelf,
                saved.id,
                now=place.now,
                apply=choices.apply,
                target=target,
                guard=lesson.guard,
            )
            break
    return _proposal(new, shelf, place, agents, choices)


def plan_draft_lesson(
    place: Workspace, draft_id: str, choices: Choices, title: str = ""
) -> Proposal:
    """Save a draft as a lesson, or change the lesson that it has already become."""
    # This project's lesson does not answer the same mistake's draft for another, or for several.
    drafts, _ = shown_drafts(place, global_first=choices.is_global, elsewhere=True)
    if all(place.is_project(d.project) for d, _ in drafts if d.id == draft_id):
        for shelf in place.shelves:
            for saved in shelf.read()[0]:
                ours = shelf.tree or not saved.project or place.is_project(saved.project)
                if saved.draft == draft_id != "" and ours:
                    return _amend(place, shelf, saved.id, choices)
    found = find_draft(place, draft_id, global_first=choices.is_global)
    return plan_shown_draft(place, found, choices, title)


def plan_shown_draft(
    place: Workspace, found: ShownDraft, choices: Choices, title: str = ""
) -> Proposal:
    """The same for the very draft that the user saw. Another report's may have its id."""
    draft = found.draft
    if accepted := accepted_as(place, found, is_global=choices.is_global):
        return _amend(place, accepted[0], accepted[1].id, choices, draft.agents)
    shelf, lesson, notes = _settle(place, found, choices)
    rule = draft.rule if choices.rule is None else choices.rule
    guard = guards.typed_triggers(choices.guard_on) or lesson.guard
    lesson = lesson.model_copy(update={"rule": rule, "title": title or draft.title, "guard": guard})
    new = review.save(shelf, lesson, now=place.now, apply=choices.apply, examples=draft.examples)
    return _proposal(new, shelf, place, draft.agents, choices, notes)


def accepted_as(
    place: Workspace, found: ShownDraft, *, is_global: bool
) -> tuple[Shelf, Lesson] | None:
    """The lesson that a draft has already become, and where that is kept."""
    for shelf in (_shelf_for(place, found, is_global=is_global), place.home):
        for saved in shelf.read()[0]:
            if is_from(found.draft, saved, shelf):
                return shelf, saved
    return None


def proposed_target(place: Workspace, found: ShownDraft, *, is_global: bool) -> str:
    """The file that a draft's rule goes into, unless the user chooses another."""
    if is_in_home(found.draft.target):
        return found.draft.target
    return _settle(place, found, Choices(is_global=is_global))[1].target


def plan_apply(place: Workspace, lesson_id: str, choices: Choices) -> Proposal:
    """Write a saved lesson's rule into its target."""
    shelf, lesson_id = find_lesson(place, lesson_id, is_global=choices.is_global)
    return _amend(place, shelf, lesson_id, choices)


def plan_guard(place: Workspace, lesson_id: str, choices: Choices) -> Proposal:
    """Switch a lesson's guard on for this user or, without `choices.guard`, off."""
    shelf, lesson_id = find_lesson(place, lesson_id, is_global=choices.is_global)
    if not choices.guard:
        plan = Plan(f"switch off the guard of {lesson_id}", (guards.switch_off(shelf, lesson_id),))
        return Proposal(plan, lesson_id)
    triggers = guards.typed_triggers(choices.guard_on)
    plan, lesson, _ = review.amend(shelf, lesson_id, now=place.now, apply=False, guard=triggers)
    changes = (*plan.changes, guards.switch_on(shelf, lesson))
    return Proposal(Plan(f"switch on the guard of {lesson_id}", changes), lesson_id, lesson)


def plan_verdict(
    place: Workspace, lesson_id: str, verdict: Verdict, *, is_global: bool = False
) -> Proposal:
    shelf, lesson_id = find_lesson(place, lesson_id, is_global=is_global)
    plan, lesson, _ = review.judge(shelf, lesson_id, verdict)
    return Proposal(plan, lesson_id, lesson)


def plan_removal(place: Workspace, lesson_id: str, *, is_global: bool = False) -> Proposal:
    shelf, lesson_id = find_lesson(place, lesson_id, is_global=is_global, whole=True)
    lines = [(x.path, x.tag) for x in placed_rules(shelf, place.tree) if x.id == lesson_id]
    plan = review.remove(shelf, lesson_id, lines)
    changes = (*plan.changes, guards.switch_off(shelf, lesson_id))
    return Proposal(Plan(plan.label, changes), lesson_id)


def plan_dismissal(place: Workspace, *draft_ids: str, is_global: bool = False) -> Proposal:
    """Dismiss drafts for their project, and so for the team, or else for this user."""
    drafts = (find_draft(place, typed, global_first=is_global) for typed in draft_ids)
    each = [plan_shown_dismissal(place, found, is_global=is_global) for found in drafts]
    if len(each) == 1:
        return each[0]
    ids = ", ".join(dict.fromkeys(one.id for one in each))
    changes = dict.fromkeys(change for one in each for change in one.plan.changes)
    return Proposal(Plan(f"dismiss drafts {ids}", tuple(changes)), ids)


def plan_shown_dismissal(place: Workspace, found: ShownDraft, *, is_global: bool) -> Proposal:
    """The same for the very draft that the user saw."""
    draft, owner = found.draft, _owner(place, found)
    shelf = owner.shelf if owner and not is_global else place.home
    if not shelf.tree and _has_twins(place, draft):
        own, *aliases = (name + only_in(draft.project) for name in (draft.id, *draft.aliases))
        draft = draft.model_copy(update={"id": own, "aliases": tuple(aliases)})
    return Proposal(review.dismiss(shelf, draft), found.draft.id)


def _has_twins(place: Workspace, draft: Draft) -> bool:
    """Whether another project's draft shares an id with it, as the code maps of two clones do."""
    names = {draft.id, *draft.aliases}
    return bool(draft.project) and any(
        other.project not in ("", draft.project) and names & {other.id, *other.aliases}
        for other, _ in shown_drafts(place, global_first=True)[0]
    )


def _shelf_for(place: Workspace, found: ShownDraft, *, is_global: bool) -> Shelf:
    owner = _owner(place, found)
    return place.home if is_global or not (owner or found.draft.project) else (owner or place).shelf


def _owner(place: Workspace, found: ShownDraft) -> Workspace | None:
    """A draft's project, if it has one on this machine."""
    if found.place or place.is_project(found.draft.project):
        return found.place or place
    folder = existing_folder(found.draft.project)
    return Workspace.at(folder) if folder else None


def _settle(
    place: Workspace, found: ShownDraft, choices: Choices
) -> tuple[Shelf, Lesson, list[str]]:
    """Decide where a draft's lesson is kept, and what its target is."""
    draft, owner, notes = found.draft, _owner(place, found), []
    at = owner or place
    shelf = _shelf_for(place, found, is_global=choices.is_global)
    target = draft.target
    if choices.target is not None:
        target = spell(choices.target, at.tree)
    elif is_in_home(target) and found.place:
        raise ReflectError(
            f"The project's draft {draft.id} asks to write outside the project, and anyone can "
            f"commit such a draft. If you want that, add --target '{target}'."
        )
    elif draft.project and not owner:
        # An absent project's file cannot be written, so the rule goes where the lesson does.
        if not shelf.tree and not is_only_recorded(review.from_draft(draft)):
            target = usual_target(None, draft.agents)
        where = "this project" if shelf.tree else "all your projects"
        notes.append(f"{draft.project} is not on this machine, so the lesson is for {where}.")
    if shelf.tree:
        project = "" if at.is_project(draft.project) else draft.project
    elif is_in_home(target) or not (owner or choices.target):
        project = draft.project
    else:
        project = recorded(at.tree)
    lesson = review.from_draft(draft).model_copy(update={"target": target, "project": project})
    return shelf, lesson, notes


def _amend(
    place: Workspace, shelf: Shelf, lesson_id: str, choices: Choices, agents: Iterable[str] = ()
) -> Proposal:
    target = None if choices.target is None else spell(choices.target, shelf.tree or place.tree)
    changed = review.amend(
        shelf,
        lesson_id,
        now=place.now,
        apply=choices.apply,
        rule=choices.rule,
        target=target,
        root=place.tree,
        guard=guards.typed_triggers(choices.guard_on),
    )
    if choices.rule is not None and not choices.guard:  # the user's own rewording keeps a guard on
        old = next(lesson for lesson in shelf.read()[0] if lesson.id == lesson_id)
        choices = replace(choices, guard=bool(old.guard) and guards.is_on(shelf, old))
    return _proposal(changed, shelf, place, agents or _agents_seen(place), choices)


def _proposal(
    new: review.Review,
    shelf: Shelf,
    place: Workspace,
    agents: Iterable[str],
    choices: Choices,
    notes: Iterable[str] = (),
) -> Proposal:
    plan, lesson, overwritten = new
    if choices.guard or choices.guard_on:
        plan = Plan(plan.label, (*plan.changes, guards.switch_on(shelf, lesson)))
    warnings = list(notes)
    warnings += [f'This replaces another wording of the rule: "{redact(x)}"' for x in overwritten]
    if not is_only_recorded(lesson):
        target = shelf.target(lesson)
        size = sum(len(change.after or b"") for change in plan.changes if change.path == target)
        root = shelf.root(lesson) or place.tree
        warnings += reading_warnings(target, size, root, agents_in_use(root, agents))
    elif choices.apply:
        warnings.append(f"hardwon never edits {lesson.target}. Make this change there yourself.")
    return Proposal(plan, lesson.id, lesson, tuple(warnings))


def _agents_seen(place: Workspace) -> list[str]:
    drafts = [found.draft for found in shown_drafts(place)[0]]
    return [agent for draft in drafts if place.is_project(draft.project) for agent in draft.agents]
