"""Usage: tokens and cost by day, month, project, model and session."""

from calendar import monthrange
from dataclasses import replace
from datetime import date, datetime, timedelta

from starlette.exceptions import HTTPException

from hardwon_cli.lookback.periods import parse_time
from hardwon_cli.lookback.reading import Scope
from hardwon_cli.lookback.spending import add_up
from hardwon_cli.panel import charts
from hardwon_cli.panel.replies import Fields, Page, one_of
from hardwon_cli.panel.state import PERIODS, PROJECTS, Panel
from hardwon_transcripts.agents.registry import WITH_TRANSCRIPTS
from hardwon_transcripts.usage import Grouping

AGENTS = {"all": "All agents"} | {name: agent.title for name, agent in WITH_TRANSCRIPTS.items()}
ROWS_SHOWN = 8  # of each table, until the rest are asked for
MAX_ROWS = 500  # `hardwon usage` lists them all
_GROUPINGS: tuple[Grouping, ...] = ("day", "month", "project", "model", "session")
_EPOCH = date(1970, 1, 1)  # no chart reaches further back


def show(panel: Panel, fields: Fields) -> Page:
    chosen = filters(fields)
    values: dict[str, object] = {"chosen": chosen, "agents": AGENTS, "may_read": panel.may_read()}
    if not values["may_read"]:
        return Page("usage", values)
    now = datetime.now().astimezone()
    scope = scope_of(panel, chosen)
    first, last = _date(chosen["first"]), _date(chosen["last"])
    if chosen["period"] and scope.since is not None:
        first, last = datetime.fromtimestamp(scope.since).astimezone().date(), now.date()
    job = panel.jobs.get(
        ("usage", scope),
        lambda progress: add_up(scope, *_GROUPINGS, progress=progress),
    )
    spending = job.result()
    recent = (now.date().replace(day=1) - timedelta(1), now.date())
    values |= {"job": job, "spending": spending, "first": first, "last": last}
    values["months"] = [_month(day) for day in recent]
    if spending and spending.totals.tokens:
        days = {date.fromisoformat(row.key): row.usage for row in spending.rows["day"]}
        ends = [first or min(days), last or max(days)]
        values |= {
            "chart": charts.calendar(days, [min(max(end, _EPOCH), now.date()) for end in ends]),
            "rows": {by: [r for r in rows if r.usage.tokens] for by, rows in spending.rows.items()},
            "limits": (ROWS_SHOWN, MAX_ROWS),
            "ends": ends,
            "month_of": lambda key: _month(date.fromisoformat(f"{key}-01")),
        }
    return Page("usage", values)


def filters(fields: Fields) -> dict[str, str]:
    """What the page was asked for. The dates `first` and `last` take the place of a `period`."""
    first, last = (_date(fields.get(name, "")) for name in ("first", "last"))
    if first and last and last < first:
        first, last = last, first
    return {
        "projects": one_of(fields, "projects", PROJECTS, "all"),
        "agent": one_of(fields, "agent", AGENTS, "all"),
        "period": "" if first or last else one_of(fields, "period", PERIODS, "all"),
        "first": str(first or ""),
        "last": str(last or ""),
    }


def scope_of(panel: Panel, chosen: Fields) -> Scope:
    scope = panel.scope(chosen["projects"], chosen["period"] or "all", chosen["agent"])
    now = datetime.now().astimezone()
    since = parse_time(chosen["first"], now) if chosen["first"] else scope.since
    until = parse_time(chosen["last"], now, end=True) if chosen["last"] else None
    return replace(scope, since=since, until=until)


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise HTTPException(400, "A date must be written as in 2026-01-31.") from None


def _month(day: date) -> tuple[date, date]:
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
