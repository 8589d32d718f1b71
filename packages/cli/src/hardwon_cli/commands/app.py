"""Assembles the commands, and is the one boundary at which errors become exit codes."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from hardwon_cli import __version__
from hardwon_cli.commands import (
    approval,
    backfill,
    benchmark,
    config,
    context,
    demo,
    doctor,
    hook,
    install,
    lesson,
    lessons,
    mcp,
    redact,
    reflect,
    rollback,
    status,
    ui,
    usage,
)
from hardwon_cli.commands.output import emit, warn
from hardwon_cli.errors import Refusal
from hardwon_reflect.errors import ReflectError
from hardwon_transcripts.errors import TranscriptError

_IN_ORDER_OF_USE: tuple[Callable[..., None], ...] = (
    demo.demo, usage.usage, ui.ui, rollback.rollback, install.install, install.uninstall,
    doctor.doctor, backfill.backfill, context.context, status.status, approval.approve,
    approval.revoke, approval.forget, config.config, benchmark.benchmark, redact.redact, hook.hook,
    mcp.mcp,
)  # fmt: skip


class _Commands(TyperGroup):
    def format_commands(self, ctx: object, formatter: Any) -> None:
        """typer would cut each summary short, and list `reflect`, being a group, last."""
        names = sorted(self.commands, key=lambda name: name not in ("demo", "reflect"))
        rows = [(name, (self.commands[name].help or "").partition("\n")[0]) for name in names]
        with formatter.section("Commands"):
            formatter.write_dl(rows)


def _show_version(wanted: bool) -> None:
    if wanted:
        emit(f"hardwon {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the mistakes that coding agents repeat, learn the fix, and tell them next time.

    Example: hardwon demo
    """
    rollback.finish_interrupted()


def build() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for command in _IN_ORDER_OF_USE:
        # `config` refuses a negative value for what it is, and not as an unknown option.
        app.command(context_settings={"ignore_unknown_options": command is config.config})(command)
    app.add_typer(look_back := typer.Typer(), name="reflect")
    look_back.callback(invoke_without_command=True)(reflect.reflect)
    for command in (reflect.review, reflect.show, lessons.lessons):
        look_back.command()(command)
    look_back.add_typer(
        decide := typer.Typer(no_args_is_help=True), name="lesson", help=lesson.HELP
    )
    for command in lesson.COMMANDS:
        decide.command()(command)
    return app


def run() -> None:
    # Reading transcripts makes millions of objects and next to no cycles.
    gc.set_threshold(100_000)
    _replace_closed_streams()
    try:
        build()(prog_name="hardwon")
        return
    except BrokenPipeError:
        _drop_output()
    except (Refusal, ReflectError, TranscriptError) as error:
        warn(str(error))
    except OSError as error:
        warn(_explain(error))
        _drop_output()
    except MemoryError as error:
        error.__traceback__ = None  # lets go of what filled the memory
        warn(
            "There is not enough memory for this. Allow it more, or have it read fewer "
            "transcripts, with --since or --project where the command takes them."
        )
    except Exception as error:
        _report_bug(error)
    finally:
        gc.freeze()  # or Python would search all of it for cycles on its way out
    sys.exit(1)


def _replace_closed_streams() -> None:
    """After `>&-`, Python has None for the stream."""
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8", closefd=False))


def _explain(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}. Mend that, and try again."
    try:
        os.getcwd()
    except FileNotFoundError:
        return "The current folder has been deleted. Change to one that exists, and try again."
    return f"{error.strerror or error}. Mend that, and try again."


def _drop_output() -> None:
    # Python flushes stdout once more on exit, and would report a closed pipe or a full disk again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _report_bug(error: Exception) -> None:
    from hardwon_cli.log import log_error, log_path

    if os.environ.get("HARDWON_DEBUG"):
        raise error
    log_error(" ".join(sys.argv[1:2]), error)
    warn(
        f"Unexpected {type(error).__name__}: this is a bug. Please report it with the last line of "
        f"{log_path()}. HARDWON_DEBUG=1 shows the traceback."
    )
