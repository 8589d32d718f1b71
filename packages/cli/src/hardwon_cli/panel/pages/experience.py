"""Experience: what the live loop has recorded, and whether it is helping."""

from hardwon_cli.insights.history import recent_tasks
from hardwon_cli.insights.status import machine_status, project_status
from hardwon_cli.panel import charts
from hardwon_cli.panel.replies import Fields, Page
from hardwon_cli.panel.state import Panel
from hardwon_cli.projects import locate

TASKS_SHOWN = 20


def show(panel: Panel, fields: Fields) -> Page:
    projects = panel.projects(fields)
    if projects == "all":
        status = machine_status()
        folders = [listed["project"] for listed in status["projects"]]
    else:
        folders = [locate(str(panel.folder)).project]
        status = project_status(folders[0])
    tasks = [(folder, task) for folder in folders for task in recent_tasks(folder, TASKS_SHOWN)]
    values = {
        "projects": projects,
        "status": status,
        "recording": any(one["approved"] for one in status.get("projects", [status])),
        "trend": charts.trend(status["execution_regret"]["trend"]),
        "tasks": sorted(tasks, key=lambda pair: -pair[1].time)[:TASKS_SHOWN],
    }
    return Page("experience", values)
