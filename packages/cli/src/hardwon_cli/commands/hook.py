"""`hardwon hook`. This is here for its help: `main` runs a hook before typer is loaded."""

from typing import Annotated

import typer

from hardwon_cli.commands.install import AGENT_HELP


def hook(
    agent: Annotated[str, typer.Argument(help=AGENT_HELP)],
    event: Annotated[str, typer.Argument(help="The event, if the payload does not name it.")] = "",
) -> None:
    """Handle one of an agent's hook events, given as JSON on stdin. Agents run this.

    It always exits with 0, and logs its errors to ~/.hardwon/logs/errors.log.

    Example: hardwon hook claude-code < payload.json
    """
    from hardwon_cli.hook.process import run_hook

    run_hook([agent, event])
