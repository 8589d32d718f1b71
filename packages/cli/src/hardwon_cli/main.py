"""The console script."""

import sys


def main() -> None:
    # A hook is a new process for every tool call, and importing typer costs many times what the
    # hook itself does.
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from hardwon_cli.hook.process import run_hook

        run_hook(sys.argv[2:])
    else:
        try:
            from hardwon_cli.commands.app import run

            run()
        except KeyboardInterrupt:  # typer handles it only once it has been loaded
            sys.exit(130)
