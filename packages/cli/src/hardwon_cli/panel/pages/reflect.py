"""Reflect: the sessions that were a struggle, the drafts from them, and the saved lessons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon_cli.home import home_folder
from hardwon_cli.lookback.reading import TranscriptReader
from hardwon_cli.lookback.report import Lookback, look_back
from hardwon_cli.panel.jobs import Job
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, Redirect, one_of
from hardwon_cli.panel.state import PERIODS, Panel, Search
from hardwon_reflect import reports
from hardwon_reflect.analysis import Ranked
from hardwon_reflect.changes import shown
from hardwon_reflect.records import Draft
from hardwon_reflect.verdicts import CAVEAT
from hardwon_reflect.workspace.drafts import waiting
from hardwon_reflect.workspace.overview import Overview, overview

USUAL_PERIOD = "30d"
SESSIONS_RANKED = 8  # about a screen


@dataclass(frozen=True)
class Findings:
    """What the latest search found, whether it ran here or in a terminal."""

    sessions: int = 0
    ranked: Sequence[Ranked] = ()
    drafts: Sequence[Draft] = ()
    time: float | None = None  # of the saved report
    notes: Sequence[str] = ()
    empty: str = ""  # why there were no sessions
    has_transcripts: bool = False
    problem: str = ""
    running: Job[Lookback] | None = None


def show(panel: Panel, fields: Fields) -> Page:
    projects, may_read = panel.projects(fields), panel.may_read()
    search = panel.searches.get(projects)
    findings = _findings(panel, projects, search)
    saved = overview(panel.place, lambda project, since: ())
    broken = [f"Passed over {shown(b.path, panel.folder)}: {b.reason}." for b in saved.broken]
    return Page(
        "reflect",
        {
            "projects": projects,
            "period": search.period if search else USUAL_PERIOD,
            "may_read": may_read,
            "findings": findings,
            "drafts": waiting(findings.drafts, panel.folder),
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
    projects, period = panel.projects(fields), one_of(fields, "period", PERIODS, USUAL_PERIOD)
    earlier = panel.searches.get(projects)
    if panel.may_read() and not (earlier and earlier.job.is_running and earlier.period == period):
        if earlier:
            earlier.job.cancel()
        scope = panel.scope(projects, period)
        job = Job(lambda tell: look_back(scope, panel.folder, top=SESSIONS_RANKED, progress=tell))
        panel.searches[projects] = Search(period, job)
        panel.usual_projects = projects
        panel.jobs.clear()  # the lessons' figures are to be as fresh as the findings
    return Redirect("", {"projects": projects})


def _findings(panel: Panel, projects: str, search: Search | None) -> Findings:
    try:
        if not search:
            everywhere = projects == "all"
            return _saved(Path(home_folder()) if everywhere else panel.place.project / ".hardwon")
        found = search.job.result()
        if not found:
            return Findings(running=search.job)
        if found.folder:
            return replace(_saved(found.folder.parent), notes=found.notes)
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
    return Findings(report.sessions, report.ranked, report.drafts, report.created.timestamp())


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
