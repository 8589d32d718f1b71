"""`hardwon usage`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import options
from hardwon_cli.commands.output import (
    SESSION_ID_CHARS,
    AsJson,
    emit,
    emit_json,
    emit_table,
    local_day,
    progress,
)
from hardwon_reflect.phrases import compact, dollars, listing

if TYPE_CHECKING:
    from hardwon_cli.lookback.spending import Row
    from hardwon_transcripts.usage import Usage

_COLUMNS = ("Input", "Output", "Cache write", "Cache read", "Tokens", "Hit rate", "Cost")
_KEY_CHARS = 40


class By(StrEnum):
    SESSION = "session"
    PROJECT = "project"
    MODEL = "model"
    DAY = "day"
    AGENT = "agent"


def usage(
    by: Annotated[By, typer.Option(help="What a row stands for.")] = By.PROJECT,
    since: options.Since = None,
    until: options.Until = None,
    project: options.Project = None,
    agent: options.Agent = options.ALL_AGENTS,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
    as_json: AsJson = False,
) -> None:
    """Show tokens, cache hit rate and estimated cost, for all projects and all time.

    Example: hardwon usage --by model --since 4w
    """
    from hardwon_cli.lookback.spending import add_up

    named = options.places(transcripts, codex_home, source)
    scope = options.scope(project, since, until, agent, named)
    with progress("Reading transcripts") as advance:
        spending = add_up(scope, by.value, progress=advance)
    rows = spending.rows[by.value]
    options.print_notes(spending.notes, spending.empty if as_json else "")
    if as_json:
        emit_json({
            "by": by.value,
            "totals": _figures(spending.totals),
            "rows": [_row_document(row) for row in rows],
            "skipped": options.skipped_document(spending.skipped),
        })  # fmt: skip
    elif spending.empty:
        emit(spending.empty)
    else:
        _print(by, [row for row in rows if row.usage.tokens], spending.totals)


def _print(by: By, rows: list["Row"], totals: "Usage") -> None:
    header = ["Session", "Day", "Project"] if by is By.SESSION else [by.value.capitalize()]
    lines = [[*_labels(by, row), *_cells(row.usage)] for row in rows]
    lines.append(["Total", *[""] * (len(header) - 1), *_cells(totals)])
    emit_table([*header, *_COLUMNS], lines, left=len(header), total=True)
    emit("\nCosts are estimates at list prices; a subscription is billed otherwise.", style="dim")
    if totals.unpriced_models:
        models = listing(sorted(totals.unpriced_models))
        tokens = compact(totals.unpriced_tokens)
        emit(f"Unpriced, and so left out of the costs: {tokens} tokens of {models}.")


def _labels(by: By, row: "Row") -> list[str]:
    if by is not By.SESSION:
        return [row.key if len(row.key) <= _KEY_CHARS else "…" + row.key[1 - _KEY_CHARS :]]
    folder = row.project.replace("\\", "/").rpartition("/")[2]
    return [row.key[:SESSION_ID_CHARS], local_day(row.start or 0), folder[: _KEY_CHARS // 2]]


def _cells(usage: "Usage") -> list[str]:
    counts = (usage.input, usage.output, usage.cache_write, usage.cache_read, usage.tokens)
    rate = usage.cache_hit_rate
    partly = "+" if usage.cost is not None and usage.unpriced_tokens else ""
    return [
        *map(compact, counts),
        "-" if rate is None else f"{rate:.0%}",
        dollars(usage.cost) + partly,
    ]


def _row_document(row: "Row") -> dict[str, object]:
    about = {"agent": row.agent, "project": row.project, "start": row.start} if row.agent else {}
    return {"key": row.key, **about, **_figures(row.usage)}


def _figures(usage: "Usage") -> dict[str, object]:
    rate = usage.cache_hit_rate
    return {
        "input": usage.input,
        "output": usage.output,
        "cache_write": usage.cache_write,
        "cache_read": usage.cache_read,
        "tokens": usage.tokens,
        "cost": None if usage.cost is None else round(usage.cost, 6),
        "cache_hit_rate": None if rate is None else round(rate, 4),
        "requests": usage.requests,
        "unpriced_tokens": usage.unpriced_tokens,
        "unpriced_models": sorted(usage.unpriced_models),
    }
