"""Reflect: the sessions that were a struggle, the drafts from them, and the saved lessons."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath

from hardwon_cli.lookback.periods import parse_time
from hardwon_cli.lookback.reading import TranscriptReader
from hardwon_cli.lookback.report import Lookback, look_back
from hardwon_cli.panel.cards import cards_of, report_folder
from hardwon_cli.panel.jobs import Job
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, Redirect, one_of
from hardwon_cli.panel.state import PERIODS, Panel, Search
from hardwon_reflect import reports
from hardwon_reflect.analysis import Ranked
from hardwon_reflect.changes import shown
from hardwon_reflect.lessons import Lesson
from hardwon_reflect.records import Draft
from hardwon_reflect.verdicts import CAVEAT
from hardwon_reflect.workspace.actions import proposed_target
from hardwon_reflect.workspace.drafts import waiting
from hardwon_reflect.workspace.overview import Overview, overview

USUAL_PERIOD = "30d"
SAVED_PERIOD = "saved"  # that of the saved report, if it is none of PERIODS
SAME_PERIOD_SECONDS = 7200  # a search takes a while, and clocks change
SESSIONS_RANKED = 8  # about a screen


@dataclass(frozen=True)
class Findings:
    """What the latest search found, whether it ran here or in a terminal."""

    sessions: int = 0
    ranked: Sequence[Ranked] = ()
    drafts: Sequence[Draft] = ()
    report: reports.Report | None = None  # if they come from a saved one
    notes: Sequence[str] = ()
    empty: str = ""  # why there were no sessions
    has_transcripts: bool = False
    problem: str = ""
    running: Job[Lookback] | None = None


def show(panel: Panel, fields: Fields) -> Page:
    projects, may_read = panel.projects(fields), panel.may_read()
    place, search = panel.place, panel.searches.get(projects)
    findings = _findings(panel, projects, search)
    saved = overview(place, lambda project, since: ())
    cards = cards_of(place, projects, findings.drafts)
    undecided = waiting((card.draft for card in cards), panel.folder)
    cards = [card for card in cards if card.draft in undecided]
    panel.cards.remember(cards)
    named: list[Ranked | Draft | Lesson] = [
        *findings.ranked,
        *undecided,
        *(status.lesson for status in saved.lessons),
    ]
    broken = [f"Passed over {shown(b.path, panel.folder)}: {b.reason}." for b in saved.broken]
    return Page(
        "reflect",
        {
            "projects": projects,
            "period": _period(findings.report, search),
            "may_read": may_read,
            "findings": findings,
            "drafts": cards,
            "targets": {
                card.key: proposed_target(place, card.found, is_global=card.is_global)
                for card in cards
            },
            "namesakes": _namesakes(one.project for one in named),
            "counting": not _add_figures(panel, saved, may_read=may_read),
            "lessons": saved.lessons,
            "strays": saved.strays,
            "caveat": CAVEAT,
            "lesson_notes": list(filter(None, [*broken, saved.unmeasured])),
            "last_change": next((plan.label for plan in panel.place.journal.history()), ""),
        },
    )


def find(panel: Panel, fields: Fields) -> Redirect:
    """Start a search, unless the same one is under way."""
    projects = panel.projects(fields)
    period = one_of(fields, "period", [*PERIODS, SAVED_PERIOD], USUAL_PERIOD)
    earlier = panel.searches.get(projects)
    if panel.may_read() and not (earlier and earlier.job.is_running and earlier.period == period):
        if earlier:
            earlier.job.cancel()
        scope, started = (
            panel.scope(projects, period if period in PERIODS else "all"),
            datetime.now(UTC),
        )
        if period == SAVED_PERIOD and (
            report := reports.load(report_folder(panel.place, projects))
        ):
            scope = replace(scope, since=report.since, until=report.until)
        job = Job(lambda tell: look_back(scope, panel.folder, top=SESSIONS_RANKED, progress=tell))
        panel.searches[projects] = Search(period, job, started)
        panel.usual_projects = projects
        panel.jobs.clear()  # the lessons' figures are to be as fresh as the findings
    return Redirect("", {"projects": projects})


def _findings(panel: Panel, projects: str, search: Search | None) -> Findings:
    try:
        folder = report_folder(panel.place, projects)
        if not search:
            return _saved(folder)
        found = search.job.result()
        if not found:
            return Findings(running=search.job)
        if found.folder:
            return replace(_saved(found.folder.parent), notes=found.notes)
        with suppress(*REFUSALS):  # an unusable report must not hide what this search found
            if (
                later := _saved(folder)
            ).report and later.report.created.timestamp() > search.started.timestamp():
                return later
    except REFUSALS as refusal:
        return Findings(problem=str(refusal))
    analysis = found.analysis
    unsaved = (
        found.unwritten and f"No draft can be accepted: the report was not saved. {found.unwritten}"
    )
    return Findings(
        analysis.sessions,
        analysis.ranked,
        analysis.drafts,
        notes=found.notes,
        empty=found.empty,
        has_transcripts=found.has_transcripts,
        problem=unsaved,
    )


def _saved(folder: Path) -> Findings:
    report = reports.load(folder)
    if not report:
        return Findings()
    return Findings(report.sessions, report.ranked, report.drafts, report)


def _period(report: reports.Report | None, search: Search | None) -> str:
    """That of the findings on show: a key of PERIODS, or SAVED_PERIOD."""
    if not report or report.since is None:
        return search.period if search and search.period in PERIODS else USUAL_PERIOD
    for period in PERIODS if report.until is None else ():
        start = 0 if period == "all" else parse_time(period, report.created.astimezone())
        if abs(start - report.since) < SAME_PERIOD_SECONDS:
            return period
    return SAVED_PERIOD


def _namesakes(projects: Iterable[str]) -> set[str]:
    """The projects that their folder's name does not tell apart."""
    names = {project: PureWindowsPath(project).name for project in projects}
    uses = Counter(names.values())
    return {project for project, name in names.items() if uses[name] > 1}


def _add_figures(panel: Panel, saved: Overview, *, may_read: bool) -> bool:
    """Give the lessons their figures for the sessions since. False if those are not yet counted.

    They come from a job of their own, so that a verdict does not wait for the transcripts.
    """
    due = [status for status in saved.lessons if status.measurement]
    for status in due:
        status.measurement = None
    if not (due and may_read):
        return True
    key = [(s.path, s.lesson.model_dump_json(exclude={"verdict"})) for s in due]
    job = panel.jobs.get(
        ("figures", *key),
        lambda progress: overview(panel.place, TranscriptReader(panel.scope("all"), progress)),
    )
    try:
        counted = job.result()
    except REFUSALS as refusal:
        counted = Overview(unmeasured=str(refusal))
    if counted:
        figures = {status.path: status.measurement for status in counted.lessons}
        for status in due:
            status.measurement = figures.get(status.path)
        saved.unmeasured = counted.unmeasured
    return counted is not None
