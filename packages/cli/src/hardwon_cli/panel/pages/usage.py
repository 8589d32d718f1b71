"""Usage: tokens and cost by day, project, model and session."""

from datetime import date, datetime

from hardwon_cli.lookback.spending import Spending, add_up
from hardwon_cli.panel import charts
from hardwon_cli.panel.replies import Fields, Page, one_of
from hardwon_cli.panel.state import PERIODS, PROJECTS, Panel
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS

AGENTS = {"all": "All agents"} | {name: agent.title for name, agent in WITH_TRANSCRIPTS.items()}
ROWS_SHOWN = 8  # of each table, until the rest are asked for
MAX_ROWS = 500  # `hardwon usage` lists them all


def show(panel: Panel, fields: Fields) -> Page:
    chosen = {
        "projects": one_of(fields, "projects", PROJECTS, "all"),
        "period": one_of(fields, "period", PERIODS, "all"),
        "agent": one_of(fields, "agent", AGENTS, "all"),
    }
    values: dict[str, object] = {"chosen": chosen, "agents": AGENTS, "may_read": panel.may_read()}
    if not values["may_read"]:
        return Page("usage", values)
    scope = panel.scope(**chosen)
    job = panel.jobs.get(
        ("usage", *chosen.values()),
        lambda progress: add_up(scope, "day", "project", "model", "session", progress=progress),
    )
    spending = job.result()
    values |= {"job": job, "spending": spending}
    if spending and spending.totals.tokens:
        values |= {
            "chart": _chart(spending, scope.since),
            "rows": {by: [r for r in rows if r.usage.tokens] for by, rows in spending.rows.items()},
            "limits": (ROWS_SHOWN, MAX_ROWS),
            "since": scope.since and int(scope.since),
        }
    return Page("usage", values)


def _chart(spending: Spending, since: float | None) -> charts.Calendar:
    days = {date.fromisoformat(row.key): row.usage for row in spending.rows["day"]}
    period = (
        [datetime.fromtimestamp(since).astimezone(), datetime.now().astimezone()] if since else []
    )
    return charts.calendar(days, [moment.date() for moment in period])
