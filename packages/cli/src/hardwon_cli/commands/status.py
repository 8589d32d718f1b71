"""`hardwon status`."""

import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json, emit_table, warn

Figures = dict[str, Any]

_LABEL_WIDTH = 20
_DIFFERENCES = {"success_rate": "+.0%", "calls": "+,.1f", "tokens": "+,.0f", "seconds": "+,.0f"}


def status(
    everywhere: Annotated[
        bool, typer.Option("--all", help="Add up every project on this machine.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what was recorded in this project, and whether it is helping.

    Example: hardwon status --all
    """
    from hardwon_cli.insights.status import machine_status, project_status
    from hardwon_cli.projects import locate

    report = machine_status() if everywhere else project_status(locate(os.getcwd()).project)
    for skipped in report.get("skipped", ()):
        warn(f"Left out {skipped['project']}: {skipped['reason']}")
    if as_json:
        emit_json(report)
        return
    _show_heading(report)
    emit()
    for label, text in _lines(report):
        emit(f"{label:{_LABEL_WIDTH}}{text}")
    if report.get("approved") and not report["counts"]["tasks"]:
        emit("\nNo task yet. `hardwon doctor` checks the hooks; `hardwon backfill` adds history.")


def _show_heading(report: Figures) -> None:
    if "projects" not in report:
        state = "recording" if report["approved"] else "not recording; `hardwon approve` starts it"
        emit(f"{report['project']} ({state})", style="bold")
    elif not report["projects"] and report["skipped"]:
        emit("No project's record could be read.")
    elif not report["projects"]:
        emit("No project has been approved. Run `hardwon approve` in one.")
    else:
        rows = [
            (p["project"], "yes" if p["approved"] else "no", f"{p['tasks']:,}", f"{p['lessons']:,}")
            for p in report["projects"]
        ]
        emit_table(("Project", "Recording", "Tasks", "Lessons"), rows, left=2)


def _lines(report: Figures) -> Iterator[tuple[str, str]]:
    outcomes, reuse = report["outcomes"], report["experience_reuse"]
    tally = "{success:,} succeeded, {failure:,} failed, {unknown:,} unknown".format(**outcomes)
    yield "Recorded", _recorded(report["counts"])
    yield "Outcomes", tally
    yield "Success rate", _figure(outcomes, "{success_rate:.0%}")
    yield "First task", _activation(report["activation"])
    yield "Active weeks", _figure(report["engagement"], "{share:.0%}")
    yield "Drew on experience", _figure(reuse, "{share:.0%} of tasks")
    yield "Injected", _figure(report["injected"], "{characters:,} characters; alerts: {alerts:,}")
    yield "Routing agreement", _figure(report["routing"], "{agreement:.0%}")
    yield "Regret", _figure(report["execution_regret"], "{early:+.2f} early, {recent:+.2f} recent")
    yield "", ""
    yield "A task's mean cost", "observational: the two groups are not alike"
    for side in ("with", "without"):
        costs = "{calls:,.1f} calls, {tokens:,.0f} tokens of output, {seconds:,.0f} s"
        yield f"  {side} context", _figure(report["efficiency"][f"{side}_experience"], costs)
    if report["holdout"]["n"]:
        yield "", ""
        yield from _holdout(report["holdout"])


def _recorded(counts: dict[str, int]) -> str:
    kinds = ("tasks", "tool_calls", "experiences", "lessons")
    text = ", ".join(_count(counts[kind], kind[:-1].replace("_", " ")) for kind in kinds)
    backfilled = f" ({counts['backfilled']:,} tasks backfilled: not in the figures below)"
    return text + backfilled if counts["backfilled"] else text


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


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(seconds: float) -> str:
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return _count(round(seconds / size), unit)
    return _count(round(seconds), "second")
