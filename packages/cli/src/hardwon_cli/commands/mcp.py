"""`hardwon mcp`."""

from pathlib import Path
from typing import Annotated

import typer


def mcp(
    project: Annotated[
        Path, typer.Option(help="A folder of the project to serve.", exists=True, file_okay=False)
    ] = Path(),
) -> None:
    """Serve this project's experience to an agent, over standard input and output.

    The agent starts this itself, once `hardwon install` has named it in its configuration.

    Example: hardwon mcp
    """
    from hardwon_cli.mcp.server import build

    try:
        build(str(project.absolute())).run()
    except ExceptionGroup as errors:
        if errors.subgroup(ConnectionError):  # the agent ended before the answer came
            raise BrokenPipeError from None
        raise
