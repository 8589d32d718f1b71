"""`hardwon usage`."""

from typing import TYPE_CHECKING, Annotated, Literal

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
from hardwon_reflect.phrases import compact

if TYPE_CHECKING:
    from hardwon_cli.lookback.spending import Row
    from hardwon_transcripts.usage import Usage

_COLUMNS = ("Input", "Output", "Cache write", "Cache read", "Tokens", "Hit rate", "Cost")
_SESSION_COLUMNS = ("Output", "Tokens", "Hit rate", "Cost")  # the title needs the others' room
_KEY_CHARS = 40
_HEADERS = {"session": ["Session", "Day", "Project", "Title"], "week": ["Week of"]}

By = Literal["session", "project", "model", "day", "week", "month", "agent"]


def usage(
    by: Annotated[By, typer.Option(help="What a row stands for.")] = "project",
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
    scope = options.scope(project, named, agent, since, until)
    with progress("Reading transcripts") as advance:
        spending = add_up(scope, by, progress=advance)
    rows = spending.rows[by]
    options.print_notes(spending.notes, spending.empty if as_json else "")
    if as_json:
        emit_json({
            "by": by,
            "totals": _figures(spending.totals),
            "rows": [_row_document(row) for row in rows],
            "skipped": options.skipped_document(spending.skipped),
        })  # fmt: skip
    elif spending.empty:
        emit(spending.empty)
    else:
        _print(by, [row for row in rows if row.usage.tokens], spending.totals)


def _print(by: By, rows: list["Row"], totals: "Usage") -> None:
    from hardwon_cli.lookback.spending import left_out

    header = _HEADERS.get(by, [by.capitalize()])
    lines = [[*_labels(by, row), *_cells(by, row.usage)] for row in rows]
    lines.append(["Total", *[""] * (len(header) - 1), *_cells(by, totals)])
    columns = _SESSION_COLUMNS if by == "session" else _COLUMNS
    emit_table([*header, *columns], lines, left=len(header), total=True)
    emit("\nCosts are estimates at list prices; a subscription is billed otherwise.", style="dim")
    for reason in left_out(totals):
        emit(reason)


def _labels(by: By, row: "Row") -> list[str]:
    from rich.cells import cell_len, set_cell_size

    if by != "session":
        return [row.key if len(row.key) <= _KEY_CHARS else "…" + row.key[1 - _KEY_CHARS :]]
    folder = row.project.replace("\\", "/").rpartition("/")[2]
    title = row.title
    if cell_len(title) > _KEY_CHARS:
        title = set_cell_size(title, _KEY_CHARS - 1).rstrip() + "…"
    return [row.key[:SESSION_ID_CHARS], local_day(row.start or 0), folder[: _KEY_CHARS // 2], title]


def _cells(by: By, usage: "Usage") -> list[str]:
    from hardwon_cli.lookback.spending import cost_text

    rate = usage.cache_hit_rate
    doubt = "+" if usage.doubtful_characters else ""
    cells = {
        "Input": compact(usage.input),
        "Output": compact(usage.output) + doubt,
        "Cache write": compact(usage.cache_write),
        "Cache read": compact(usage.cache_read),
        "Tokens": compact(usage.tokens),
        "Hit rate": "-" if rate is None else f"{rate:.0%}",
        "Cost": cost_text(usage),
    }
    return [cells[name] for name in (_SESSION_COLUMNS if by == "session" else _COLUMNS)]


def _row_document(row: "Row") -> dict[str, object]:
    about = {"title": row.title, "agent": row.agent, "project": row.project, "start": row.start}
    return {"key": row.key, **(about if row.agent else {}), **_figures(row.usage)}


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
        "unpriced_extras": sorted(usage.unpriced_extras),
        "doubtful_output": usage.doubtful_output,
        "doubtful_characters": usage.doubtful_characters,
        "cost_is_partial": usage.is_partial,
    }
