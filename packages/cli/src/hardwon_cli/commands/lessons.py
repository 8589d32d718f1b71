"""`hardwon reflect lessons`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import options
from hardwon_cli.commands.output import AsJson, emit, emit_json, progress, warn
from hardwon_cli.commands.plans import DryRun, plan_document, print_plan
from hardwon_redact import redact
from hardwon_reflect.changes import shown
from hardwon_reflect.phrases import count, listing

if TYPE_CHECKING:
    from hardwon_reflect.records import Draft
    from hardwon_reflect.workspace.folders import Workspace
    from hardwon_reflect.workspace.overview import LessonStatus, Overview

_PLACEMENTS = {
    "applied": "in {target}",
    "outdated": "{target} has another wording",
    "not-applied": "not in {target}",
    "recorded": "for you to change in {target}",
}
_SUGGESTIONS = {
    "helped": "The figures suggest that it helped.",
    "not-helped": "The figures suggest that it has not helped.",
    "too-early": "It is too early to tell.",
}


def lessons(
    is_global: Annotated[
        bool, typer.Option("--global", help="Only the lessons and drafts in your home folder.")
    ] = False,
    sync: Annotated[
        bool, typer.Option("--sync", help="Rebuild the block of rules, as after a merge conflict.")
    ] = False,
    dry_run: DryRun = False,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
    as_json: AsJson = False,
) -> None:
    """List the saved lessons, how each is doing, and the drafts that wait for a decision.

    Example: hardwon reflect lessons
    """
    from hardwon_cli.lookback.reading import Scope, TranscriptReader
    from hardwon_reflect.workspace.folders import Workspace
    from hardwon_reflect.workspace.overview import overview

    place = Workspace.at(Path.cwd())
    if sync:
        _sync(place, is_global=is_global, dry_run=dry_run, as_json=as_json)
        return
    if dry_run:
        raise typer.BadParameter("--dry-run goes with --sync.")
    scope = Scope(named=options.places(transcripts, codex_home, source))
    with progress("Reading transcripts") as advance:
        reader = TranscriptReader(scope, advance)
        found = overview(place, reader, is_global=is_global)
    options.print_notes(reader.notes)
    if as_json:
        emit_json(document(found, place.tree))
    else:
        print_overview(found, place.tree)
    _warn_of_problems(found, place.tree)


def _sync(place: "Workspace", *, is_global: bool, dry_run: bool, as_json: bool) -> None:
    from hardwon_reflect.workspace.actions import carry_out
    from hardwon_reflect.workspace.sync import plan_sync

    propose = partial(plan_sync, is_global=is_global)
    proposal = propose(place) if dry_run else carry_out(place, propose)
    plan, notes = proposal.plan, proposal.warnings
    if as_json:
        emit_json({"dry_run": dry_run, **plan_document(plan, place.tree), "notes": notes})
    elif not plan.changes:
        emit("Nothing to change.")
    else:
        emit("Would rebuild the block:" if dry_run else "Rebuilt the block.")
        print_plan(plan, place.tree, as_diff=dry_run)
        if not dry_run:
            emit("To undo: hardwon rollback")
    for note in notes:
        warn(note)


def print_overview(found: "Overview", root: Path | None = None) -> None:
    if not found.lessons:
        emit("No lessons are saved yet.")
    else:
        emit(f"Lessons ({len(found.lessons)})", style="bold")
    for status in found.lessons:
        _print_lesson(status)
    emit()
    for path, tokens in found.tokens.items():
        emit(f"The block in {shown(path, root)} costs each session about {tokens:,} tokens.\n")
    if any(status.measurement for status in found.lessons):
        from hardwon_reflect.verdicts import CAVEAT

        emit(f"{CAVEAT}\n", style="dim")
    if found.unmeasured:
        emit(f"There are no figures for the sessions since. {found.unmeasured}\n")
    if not found.drafts:
        emit("No drafts are waiting. `hardwon reflect` looks for new ones.")
        return
    emit(f"Waiting drafts ({len(found.drafts)})", style="bold")
    for draft in found.drafts:
        _print_draft(draft)
    emit("\nReview them: hardwon reflect review")
    emit("Accept one:  hardwon reflect lesson add --draft ID --apply")
    emit("Dismiss one: hardwon reflect lesson dismiss ID")


def _print_lesson(status: "LessonStatus") -> None:
    saved = status.lesson
    name = f"{saved.id} --global" if status.is_global else saved.id
    facts = [f"id {saved.id}", _PLACEMENTS[status.placement].format(target=saved.target)]
    facts += ["global"] if status.is_global else []
    facts += [f"about {saved.project}"] if saved.project else []
    emit()
    emit(redact(saved.title), style="bold", indent=2)
    emit(saved.rule or "It has no rule yet.", indent=4)
    emit(redact("; ".join(facts)), style="dim", indent=4)
    if saved.before:
        since = status.measurement.since if status.measurement else None
        figures = f"before: {saved.before.hits} of {count(saved.before.chances, 'session')}"
        emit(f"{figures}; since: {since.hits} of {since.chances}" if since else figures, indent=4)
    if saved.verdict != "unknown":
        emit(f"Your verdict: {saved.verdict}.", indent=4)
    elif status.suggestion:
        emit(_SUGGESTIONS[status.suggestion], indent=4)
    if status.guard:
        emit(status.guard.summary, indent=4)
    if status.is_deleted:
        emit("Its line was deleted, so no hook gives the rule at an error.", indent=4)
    if status.stale:
        gone = listing([f"`{name}`" for name in status.stale])
        emit(f"It may be stale: the project no longer has {gone}.", style="yellow", indent=4)
    if status.problem:
        emit(redact(status.problem), style="yellow", indent=4)
    if offer := _offer(status):
        for line in offer.format(name).splitlines():
            emit(line, style="cyan", indent=4)


def _offer(status: "LessonStatus") -> str:
    guard, removal = status.guard, "remove it: hardwon reflect lesson remove {0}"
    if status.stale:
        return f"To reword it: hardwon reflect lesson apply {{0}} --rule TEXT\nOr to {removal}"
    if status.is_deleted:
        return f"To put it back: hardwon reflect lesson apply {{0}}\nOr to {removal}"
    if guard and guard.state == "on":
        if guard.is_often_overruled:
            return "The guard is often wrong. To drop it: hardwon reflect lesson guard {} --off"
        if status.suggestion == "not-helped":
            return "The agent still tries it, so keep the guard."
    elif guard and (guard.state == "changed" or status.is_still_broken):
        offer = "To stop the mistake before it runs: hardwon reflect lesson guard {0}"
        return f"{offer}\nOr to {removal}" if status.does_not_help else offer
    if status.does_not_help:
        return f"To {removal}"
    if status.placement == "outdated":
        return "To replace that wording with this one: hardwon reflect lesson apply {}"
    if status.placement == "not-applied" and not status.problem:
        rule = "" if status.lesson.rule else " --rule TEXT"
        return "To apply it: hardwon reflect lesson apply {}" + rule
    if status.suggestion == "helped":
        return "If you agree: hardwon reflect lesson verdict {} helped"
    return ""


def _print_draft(draft: "Draft") -> None:
    emit()
    emit(draft.title, style="bold", indent=2)
    if draft.by_agent:
        emit(f"Proposed by your agent: {draft.rule}", indent=4)
    else:
        emit(draft.rule if draft.ready else "A lead: give it your own words with --rule.", indent=4)
    sessions = count(len(draft.sessions), "session")
    target = f"{draft.target} in {draft.project}" if draft.project else draft.target
    emit(f"id {draft.id}; {draft.count} times in {sessions}; for {target}", style="dim", indent=4)
    if draft.guard:
        emit(draft.guard.summary, style="dim", indent=4)


def _warn_of_problems(found: "Overview", root: Path) -> None:
    for file in found.broken:
        warn(f"Passed over {shown(file.path, root)}: {file.reason}.")
    for stray in found.strays:
        warn(
            f"{shown(stray.path, root)} has a rule whose lesson file is gone. "
            f"To take it out: hardwon reflect lesson remove {stray.id}"
        )
    for problem in found.problems:
        warn(problem)


def document(found: "Overview", root: Path) -> dict[str, object]:
    return {
        "lessons": [_lesson_document(status, root) for status in found.lessons],
        "drafts": [draft.model_dump(mode="json") for draft in found.drafts],
        "broken": [{"file": shown(b.path, root), "reason": b.reason} for b in found.broken],
        "blocks": [{"file": shown(p, root), "tokens": n} for p, n in found.tokens.items()],
        "unmeasured": found.unmeasured or None,
    }


def _lesson_document(status: "LessonStatus", root: Path) -> dict[str, object]:
    saved, measured = status.lesson, status.measurement
    edited = saved.model_dump(include={"title", "happened", "change", "target", "project"})
    return {
        **saved.model_dump(mode="json", exclude={"mistake", "guard_fault"}),
        **{key: redact(text) for key, text in edited.items()},
        "file": shown(status.path, root),
        "global": status.is_global,
        "placement": status.placement,
        "deleted": status.is_deleted,
        "stale": status.stale,
        "problem": redact(status.problem) or None,
        "since": measured.since.model_dump() if measured else None,
        "chance_of_fall": round(measured.chance_of_fall, 3) if measured else None,
        "suggestion": status.suggestion,
        "guard": _guard_document(status),
    }


def _guard_document(status: "LessonStatus") -> dict[str, object] | None:
    if not (guard := status.guard):
        return None
    return {
        "triggers": [trigger.fields for trigger in status.lesson.guard],
        "state": guard.state,
        "stops": guard.stops,
        "corrected": guard.corrected,
        "overruled": guard.overruled,
        "often_overruled": guard.is_often_overruled,
    }
