"""Experience: what the agent was told, what was stopped, what that cost, and whether it helps."""

from pathlib import Path
from typing import Any, NamedTuple, cast

from hardwon_cli.insights import wording
from hardwon_cli.insights.history import recent_fixes, recent_tasks
from hardwon_cli.insights.status import machine_status, project_status, stop_figures, stops_in
from hardwon_cli.panel import charts
from hardwon_cli.panel.replies import Fields, Page, one_of
from hardwon_cli.panel.state import Panel
from hardwon_cli.projects import locate
from hardwon_graph.summary import TaskFilter
from hardwon_reflect.guards.stops import Stop
from hardwon_reflect.workspace.folders import Workspace

TASKS_SHOWN = 20
FIXES_SHOWN = 5
FILTERS = {"live": "Recorded", "told": "Told something", "backfilled": "Backfilled"}


class Guard(NamedTuple):
    project: str
    lesson: str
    figures: dict[str, int]


def show(panel: Panel, fields: Fields) -> Page:
    projects, here = panel.projects(fields), locate(str(panel.folder))
    status = machine_status() if projects == "all" else project_status(here.project, here.tree)
    listed: list[dict[str, Any]] = status.get("projects", [status])
    folders = [one["project"] for one in listed]
    usual = (
        "backfilled" if status["counts"]["backfilled"] and not status["injected"]["n"] else "live"
    )
    which = cast(TaskFilter, one_of(fields, "tasks", FILTERS, usual))
    tasks = [(at, task) for at in folders for task in recent_tasks(at, TASKS_SHOWN, which)]
    fixes = [(at, fix) for at in folders for fix in recent_fixes(at, FIXES_SHOWN)]
    guards = [guard for folder in folders for guard in _guards(folder)]
    values = {
        "projects": projects,
        "status": status,
        "approved": any(one["approved"] for one in listed),
        "recording": any(one["approved"] and one["hooks"] for one in listed),
        "is_demo": panel.is_demo,
        "wording": wording,
        "trend": charts.trend(status["execution_regret"]["trend"]),
        "filters": FILTERS,
        "which": which,
        "tasks": sorted(tasks, key=lambda pair: -pair[1].time)[:TASKS_SHOWN],
        "fixes": fixes[: 2 * FIXES_SHOWN],
        "guards": sorted(guards, key=lambda guard: -guard.figures["commands"]),
        "rules": {at: _rules(here.tree if at == here.project else at) for at in folders},
    }
    return Page("experience", values)


def _guards(project: str) -> list[Guard]:
    """Those that have stopped something."""
    stops: dict[str, list[Stop]] = {}
    for stop in stops_in(project):
        for lesson in stop.lessons:
            stops.setdefault(lesson, []).append(stop)
    return [Guard(project, lesson, stop_figures(own)) for lesson, own in stops.items()]


def _rules(folder: str) -> dict[str, str]:
    """Each lesson's rule as it reads now, by its id. A guard adds `@home` for a global lesson."""
    place = Workspace.at(Path(folder))
    own, home = (
        {one.id: one.rule for one in shelf.read()[0]} for shelf in (place.shelf, place.home)
    )
    return home | own | {f"{name}@home": rule for name, rule in home.items()}
