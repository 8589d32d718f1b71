"""`hardwon redact`: the redactor as a filter."""

from typing import Annotated

import typer

from hardwon_cli.commands.output import AsJson
from hardwon_cli.errors import Refusal
from hardwon_redact import RedactError


def redact(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="Files to read. Default, or -: standard input."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only say where secrets are; exit with 1 if any is.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print files with their secrets, e-mail addresses and home paths masked.

    Example: hardwon redact build.log > safe.log
    """
    # A filter has to pass on the bytes it was given, so the library writes them itself.
    from hardwon_redact.command import run

    try:
        raise typer.Exit(run(files or [], check=check, as_json=as_json))
    except RedactError as error:
        raise Refusal(str(error)) from None
