"""`hardwon ui`."""

from pathlib import Path
from typing import Annotated

import typer

from hardwon_cli.commands import options


def ui(
    no_open: Annotated[
        bool, typer.Option("--no-open", help="Print the address, and open no browser.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Listen here, and not on any free port."),
    ] = None,
    is_global: Annotated[
        bool, typer.Option("--global", help="Start with all projects, and not with this one.")
    ] = False,
    transcripts: options.Transcripts = None,
    codex_home: options.CodexHome = None,
    source: options.Sources = None,
) -> None:
    """Review sessions, drafts, lessons and usage in a browser, until Ctrl-C.

    Example: hardwon ui --no-open --port 8377
    """
    from hardwon_cli.lookback.reading import Scope
    from hardwon_cli.panel.server import serve

    here, named = Path.cwd(), options.places(transcripts, codex_home, source)
    scope = Scope(None if is_global else str(here), named=named)
    serve(here, scope, open_browser=not no_open, port=port or 0)
