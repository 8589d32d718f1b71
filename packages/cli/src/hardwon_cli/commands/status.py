"""`hardwon status`."""

import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json, emit_table, warn
from hardwon_cli.insights import wording
from hardwon_cli.insights.wording import counted
from hardwon_cli.projects import locate

Figures = dict[str, Any]

_LABEL_WIDTH = 20
_DIFFERENCES = {"success_rate": "+.0%", "calls": "+,.1f", "tokens": "+,.0f", "seconds": "+,.0f"}


def status(
    everywhere: Annotated[
        bool, typer.Option("--all", help="Add up every project on this machine.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what the agent was told in this project, what that cost, and whether it helps.

    Example: hardwon status --all
    """
    from hardwon_cli.insights.status import machine_status, project_status

    if everywhere:
        report = machine_status()
    else:
        here = locate(os.getcwd())
        report = project_status(here.project, here.tree)
    for skipped in report.get("skipped", ()):
        warn(f"Left out {skipped['project']}: {skipped['reason']}")
    if as_json:
        emit_json(report)
        return
    _show_heading(report)
    emit()
    for label, text in _lines(report):
        emit(f"{label:{_LABEL_WIDTH}}{text}".rstrip())
    if report.get("approved") and not report["counts"]["tasks"]:
        emit("\nNo task yet. `hardwon doctor` checks the hooks; `hardwon backfill` adds history.")


def _show_heading(report: Figures) -> None:
    if "projects" not in report:
        state = "recording" if report["hooks"] else "no hooks found; `hardwon install` adds them"
        state = state if report["approved"] else "not recording; `hardwon approve` starts it"
        emit(f"{report['project']} ({state})", style="bold")
    elif not report["projects"] and report["skipped"]:
        emit("No project's record could be read.")
    elif not report["projects"]:
        emit("No project has been approved. Run `hardwon approve` in one.")
    else:
        rows = [
            (p["project"], _recording(p), f"{p['tasks']:,}", f"{p['known_fixes']:,}")
            for p in report["projects"]
        ]
        emit_table(("Project", "Recording", "Tasks", "Known fixes"), rows, left=2)


def _recording(project: Figures) -> str:
    return "no" if not project["approved"] else "yes" if project["hooks"] else "no hooks found"


def _lines(report: Figures) -> Iterator[tuple[str, str]]:
    outcomes, reuse, stopped = report["outcomes"], report["experience_reuse"], report["stopped"]
    stops = f"{counted(stopped['commands'], 'command')}: {wording.after_stops(stopped)}"
    tokens = report["told"]["tokens"]
    yield "Told the agent", wording.told(report["told"])
    yield "Stopped by guards", stops if stopped["commands"] else "nothing yet"
    yield "Cost", f"{'about ' * bool(tokens)}{counted(tokens, 'token')} {wording.cost(report)}"
    yield "", ""
    tally = "{success:,} succeeded, {failure:,} failed, {unknown:,} unknown".format(**outcomes)
    yield from _recorded(report["counts"])
    yield "Outcomes", tally
    yield "Success rate", _figure(outcomes, "{success_rate:.0%}")
    yield "First task", _activation(report["activation"])
    yield "Active weeks", _figure(report["engagement"], "{share:.0%}")
    yield "Drew on experience", _figure(reuse, "{share:.0%} of tasks")
    yield "", ""
    yield "Regret", _figure(report["execution_regret"], "{early:+.2f} early, {recent:+.2f} recent")
    yield "", wording.REGRET
    yield "Routing agreement", _figure(report["routing"], "{agreement:.0%}")
    yield "", wording.ROUTING
    yield "", ""
    yield "A task's mean size", "observational: the two groups are not alike"
    for side in ("with", "without"):
        costs = "{calls:,.1f} calls, {tokens:,.0f} tokens of output, {seconds:,.0f} s"
        yield f"  {side} context", _figure(report["efficiency"][f"{side}_experience"], costs)
    if report["holdout"]["n"]:
        yield "", ""
        yield from _holdout(report["holdout"])


def _recorded(counts: dict[str, int]) -> Iterator[tuple[str, str]]:
    nouns = {"tasks": "task", "tool_calls": "tool call", "known_fixes": "known fix"}
    yield "Recorded", ", ".join(counted(counts[key], noun) for key, noun in nouns.items())
    if counts["backfilled"]:
        yield "", f"{counts['backfilled']:,} of the tasks were backfilled, and are in no figure."


def _activation(figures: Figures) -> str:
    captured = figures["first_session_captured"]
    session = "" if captured is None else f"; first session {'' if captured else 'not '}captured"
    wait = _duration(figures["seconds_to_first_task"] or 0)
    return _figure(figures, f"{wait} after approval") + session


def _holdout(trial: Figures) -> Iterator[tuple[str, str]]:
    arms = "{helped:,} tasks helped, {held_out:,} held out".format(**trial)
    yield "Holdout", f"{arms}; helped less held out, with 95% intervals"
    for name, form in _DIFFERENCES.items():
        text = "not enough data"
        if found := trial[name]:
            low, high = found["interval"]
            text = f"{found['difference']:{form}} ({low:{form}} to {high:{form}}, n={found['n']:,})"
        yield f"  {name.replace('_', ' ')}", text


def _figure(figures: Figures, template: str) -> str:
    return f"{figures['note'] or template.format(**figures)} (n={figures['n']:,})"


def _duration(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second")
