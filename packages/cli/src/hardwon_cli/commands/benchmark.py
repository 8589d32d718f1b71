"""`hardwon benchmark`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json, emit_table, progress
from hardwon_cli.errors import Refusal

_ROWS = (
    ("Success rate", "success_rate", ".0%"),
    ("Calls a task", "calls", ".1f"),
    ("Tokens a task", "tokens", ",.0f"),
    ("Seconds a task", "seconds", ",.0f"),
    ("Regret, first half", "regret_first_half", "+.3f"),
    ("Regret, second half", "regret_second_half", "+.3f"),
)
_AGREEMENTS = (
    ("the best in hindsight, of those tried three times (routing agreement)", "agreement"),
    ("the best in hindsight, of those tried at all", "agreement_after_one_try"),
    ("the best by the simulator's own odds", "agreement_with_odds"),
)


def benchmark(
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="Tasks in each run.")] = 150,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="Runs of each arm.")] = 3,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write the report there, as JSON.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a simulated agent through the real engine, with its advice and without.

    This tests the engine, and is no evidence of real gains. It records nothing.

    Example: hardwon benchmark --seeds 5 --out report.json
    """
    from hardwon_cli.simulation.trial import run_trial

    if out and not out.parent.is_dir():
        raise Refusal(f"There is no folder {out.parent}. Create it, or choose another --out.")
    with progress("Simulating") as advance:
        report = run_trial(episodes, seeds, advance)
    if out:
        out.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    if as_json:
        emit_json(report)
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    rows = [
        (
            label,
            _figure(report["unguided"][key], form),
            _figure(report["guided"][key], form),
            f"{report['change'][key]:+.0%}" if key in report["change"] else "",
        )
        for label, key, form in _ROWS
    ]
    routing = report["routing"]
    emit(f"Simulated tasks in each arm: {report['episodes']:,} x {report['seeds']}\n")
    emit_table(("", "Unguided", "Guided", "Change"), rows)
    emit("\nIn the second half, the suggested path was")
    for label, key in _AGREEMENTS:
        emit(f"{label}: {_figure(routing[key], '.2f')}", indent=2)
    emit(f"\n{report['caveat']} --json lists the assumptions.", style="dim")


def _figure(value: float | None, form: str) -> str:
    return "not enough data" if value is None else f"{value:{form}}"
