"""`hardwon reflect lessons`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import lesson, options
from hardwon_cli.commands.output import AsJson, emit, emit_json, progress, warn
from hardwon_reflect.phrases import count

if TYPE_CHECKING:
    from hardwon_cli.lessons.overview import Overview, Standing
    from hardwon_reflect.records import Draft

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


def add_to(reflect: typer.Typer) -> None:
    reflect.command()(lessons)
    reflect.add_typer(lesson.build(), name="lesson")


def lessons(
    is_global: Annotated[
        bool, typer.Option("--global", help="Only the lessons and drafts in your home folder.")
    ] = False,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    as_json: AsJson = False,
) -> None:
    """List the saved lessons, how each is doing, and the drafts that wait for a decision.

    Example: hardwon reflect lessons
    """
    from hardwon_cli.lessons.overview import TranscriptReader, overview
    from hardwon_cli.lessons.places import Place
    from hardwon_cli.lookback.reading import Scope

    place = Place.at(Path.cwd())
    with progress("Reading transcripts") as advance:
        reader = TranscriptReader(Scope(transcripts=transcripts, codex_home=codex_home), advance)
        found = overview(place, reader, is_global=is_global)
    options.print_notes(reader.notes)
    if as_json:
        emit_json(document(found, place.tree))
    else:
        print_overview(found)
    _warn_of_problems(found, place.tree)


def print_overview(found: "Overview") -> None:
    if not found.lessons:
        emit("No lessons are saved yet.")
    else:
        emit(f"Lessons ({len(found.lessons)})", style="bold")
    for standing in found.lessons:
        _print_lesson(standing)
    emit()
    if found.unmeasured:
        emit(f"There are no figures for the sessions since. {found.unmeasured}\n")
    if not found.drafts:
        emit("No drafts are waiting. `hardwon reflect` looks for new ones.")
        return
    emit(f"Waiting drafts ({len(found.drafts)})", style="bold")
    for draft in found.drafts:
        _print_draft(draft)
    emit("\nAccept one:  hardwon reflect lesson add --draft ID --apply")
    emit("Dismiss one: hardwon reflect lesson dismiss ID")


def _print_lesson(standing: "Standing") -> None:
    from hardwon_redact import redact

    saved = standing.lesson
    name = f"{saved.id} --global" if standing.is_global else saved.id
    facts = [f"id {saved.id}", _PLACEMENTS[standing.placement].format(target=saved.target)]
    facts += ["global"] if standing.is_global else []
    facts += [f"about {saved.project}"] if saved.project else []
    emit()
    emit(redact(saved.title), style="bold", indent=2)
    emit(saved.rule or "It has no rule yet.", indent=4)
    emit(redact("; ".join(facts)), style="dim", indent=4)
    if saved.before:
        since = standing.measurement.since if standing.measurement else None
        figures = f"before: {saved.before.hits} of {count(saved.before.chances, 'session')}"
        emit(f"{figures}; since: {since.hits} of {since.chances}" if since else figures, indent=4)
    if saved.verdict != "unknown":
        emit(f"Your verdict: {saved.verdict}.", indent=4)
    elif standing.suggestion:
        emit(_SUGGESTIONS[standing.suggestion], indent=4)
    if standing.problem:
        emit(redact(standing.problem), style="yellow", indent=4)
    if offer := _offer(standing):
        emit(offer.format(name), style="cyan", indent=4)


def _offer(standing: "Standing") -> str:
    if standing.does_not_help:
        return "To remove it: hardwon reflect lesson remove {}"
    if standing.placement == "outdated":
        return "To replace that wording with this one: hardwon reflect lesson apply {}"
    if standing.placement == "not-applied" and not standing.problem:
        rule = "" if standing.lesson.rule else " --rule TEXT"
        return "To apply it: hardwon reflect lesson apply {}" + rule
    if standing.suggestion == "helped":
        return "If you agree: hardwon reflect lesson verdict {} helped"
    return ""


def _print_draft(draft: "Draft") -> None:
    emit()
    emit(draft.title, style="bold", indent=2)
    emit(draft.rule if draft.ready else "A lead: give it your own words with --rule.", indent=4)
    sessions = count(len(draft.sessions), "session")
    target = f"{draft.target} in {draft.project}" if draft.project else draft.target
    emit(f"id {draft.id}; {draft.count} times in {sessions}; for {target}", style="dim", indent=4)


def _warn_of_problems(found: "Overview", root: Path) -> None:
    from hardwon_reflect.changes import shown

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
    from hardwon_reflect.changes import shown

    return {
        "lessons": [_lesson_document(standing, root) for standing in found.lessons],
        "drafts": [draft.model_dump(mode="json") for draft in found.drafts],
        "broken": [{"file": shown(b.path, root), "reason": b.reason} for b in found.broken],
        "unmeasured": found.unmeasured or None,
    }


def _lesson_document(standing: "Standing", root: Path) -> dict[str, object]:
    from hardwon_redact import redact
    from hardwon_reflect.changes import shown

    saved, measured = standing.lesson, standing.measurement
    edited = saved.model_dump(include={"title", "happened", "change", "target", "project"})
    return {
        **saved.model_dump(mode="json", exclude={"mistake"}),
        **{key: redact(text) for key, text in edited.items()},
        "file": shown(standing.path, root),
        "global": standing.is_global,
        "placement": standing.placement,
        "problem": redact(standing.problem) or None,
        "since": measured.since.model_dump() if measured else None,
        "chance_of_fall": round(measured.chance_of_fall, 3) if measured else None,
        "suggestion": standing.suggestion,
    }
