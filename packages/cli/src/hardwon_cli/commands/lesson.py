"""`hardwon reflect lesson`: the decisions about one draft or lesson."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json, warn
from hardwon_cli.commands.plans import NO_HOOKS, DryRun, plan_document, print_plan
from hardwon_cli.projects import is_approved

if TYPE_CHECKING:
    from hardwon_reflect.workspace.actions import Propose


HELP = """Save, apply, guard, judge or remove a lesson, or dismiss a draft.

Example: hardwon reflect lesson add --draft 3f9a --apply"""

LessonId = Annotated[str, typer.Argument(metavar="ID", help="A lesson's id, or the start of it.")]
Verdict = Annotated[
    Literal["helped", "not-helped", "unknown"],
    typer.Argument(help="With unknown, the figures speak again."),
]
Rule = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The line that the agent is to read.")
]
Target = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="The instruction file: relative to the project's root, or '~/...' in quotes.",
    ),
]
InHome = Annotated[
    bool, typer.Option("--global", help="Use the lessons in your home folder, not the project's.")
]
GuardOn = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COMMAND", help='Guard against this command, such as "npm install". Repeatable.'
    ),
]


def add(
    draft: Annotated[
        str | None, typer.Option(metavar="ID", help="A draft's id, or the start of it.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The lesson's name.")] = None,
    rule: Rule = None,
    target: Target = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Also write the rule into the target.")
    ] = False,
    guard: Annotated[
        bool, typer.Option("--guard", help="Also stop the mistake before it runs, for you.")
    ] = False,
    guard_on: GuardOn = None,
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Save a draft as a lesson, or one of your own with --title and --rule.

    Example: hardwon reflect lesson add --title "Use pnpm" --rule "Use pnpm, not npm." --apply
    """
    from hardwon_reflect.workspace import actions

    if draft is None and (title is None or rule is None):
        raise typer.BadParameter("give --draft ID, or both --title and --rule.")
    choices = actions.Choices(rule, target, apply, is_global, guard, tuple(guard_on or ()))
    if draft is None:
        plan = partial(actions.plan_own_lesson, title=title or "", choices=choices)
    else:
        plan = partial(
            actions.plan_draft_lesson, draft_id=draft, choices=choices, title=title or ""
        )
    done = "Saved lesson {}." + ("" if apply else " Its rule is written only with --apply.")
    _decide(plan, done, dry_run, as_json, guarding=guard or bool(guard_on))


def apply(
    lesson_id: LessonId,
    rule: Rule = None,
    target: Target = None,
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Write a saved lesson's rule into its target, or update it there.

    Example: hardwon reflect lesson apply use-pnpm
    """
    from hardwon_reflect.workspace.actions import Choices, plan_apply

    choices = Choices(rule, target, apply=True, is_global=is_global)
    _decide(lambda at: plan_apply(at, lesson_id, choices), "Applied lesson {}.", dry_run, as_json)


def guard(
    lesson_id: LessonId,
    off: Annotated[bool, typer.Option("--off", help="Switch it off.")] = False,
    guard_on: GuardOn = None,
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Switch a lesson's guard on for you: the mistake is then denied before it runs.

    Example: hardwon reflect lesson guard use-pnpm --guard-on "npm install"
    """
    from hardwon_reflect.workspace.actions import Choices, plan_guard

    if off and guard_on:
        raise typer.BadParameter("give --off or --guard-on, not both.")
    choices = Choices(is_global=is_global, guard=not off, guard_on=tuple(guard_on or ()))
    done = f"Switched {'off' if off else 'on'} the guard of {{}}."
    _decide(lambda at: plan_guard(at, lesson_id, choices), done, dry_run, as_json, guarding=not off)


def verdict(
    lesson_id: LessonId,
    verdict: Verdict,
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Say whether a lesson helped. Your verdict stands, whatever the figures suggest.

    Example: hardwon reflect lesson verdict use-pnpm helped
    """
    from hardwon_reflect.workspace.actions import plan_verdict

    propose = partial(plan_verdict, lesson_id=lesson_id, verdict=verdict, is_global=is_global)
    _decide(propose, f"Marked lesson {{}} as {verdict}.", dry_run, as_json)


def dismiss(
    draft_ids: Annotated[
        list[str], typer.Argument(metavar="ID...", help="Each a draft's id, or the start of it.")
    ],
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Turn drafts down, so that they are never proposed again. It is all of them or none.

    Example: hardwon reflect lesson dismiss 3f9a 77c0
    """
    from hardwon_reflect.workspace.actions import plan_dismissal

    done = "drafts {}. They" if len(draft_ids) > 1 else "draft {}. It"
    done = f"Dismissed {done} will not be proposed again."
    _decide(lambda at: plan_dismissal(at, *draft_ids, is_global=is_global), done, dry_run, as_json)


def remove(
    lesson_id: Annotated[str, typer.Argument(metavar="ID", help="A lesson's whole id.")],
    is_global: InHome = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Delete a lesson, and take its rule out of the target.

    Example: hardwon reflect lesson remove use-pnpm
    """
    from hardwon_reflect.workspace.actions import plan_removal

    propose = partial(plan_removal, lesson_id=lesson_id, is_global=is_global)
    _decide(propose, "Removed lesson {}.", dry_run, as_json)


COMMANDS = (add, apply, guard, verdict, dismiss, remove)


def _decide(
    propose: "Propose", done: str, dry_run: bool, as_json: bool, *, guarding: bool = False
) -> None:
    from hardwon_reflect.guards.triggers import described
    from hardwon_reflect.workspace.actions import carry_out
    from hardwon_reflect.workspace.folders import Workspace

    place = Workspace.at(Path.cwd())
    proposal = propose(place) if dry_run else carry_out(place, propose)
    plan = proposal.plan
    if as_json:
        ids = proposal.id.split(", ")  # several, from `dismiss`
        named = {"id": ids[0], "ids": ids} if len(ids) > 1 else {"id": proposal.id}
        emit_json({**named, "dry_run": dry_run, **plan_document(plan, place.tree)})
    elif not plan.changes:
        emit(f"Nothing to change: {proposal.id} is like that already.")
    else:
        emit(f"Would {plan.label}:" if dry_run else done.format(proposal.id))
        print_plan(plan, place.tree, as_diff=dry_run)
        if guarding and (lesson := proposal.lesson):
            emit(f"The guard stops {described(lesson.guard)}, and says: {lesson.rule}")
        if not dry_run:
            emit("To undo: hardwon rollback")
    for warning in proposal.warnings:
        warn(warning)
    if guarding and not is_approved(str(place.project)):
        warn(NO_HOOKS)
