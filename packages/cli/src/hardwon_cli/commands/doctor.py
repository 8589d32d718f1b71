"""`hardwon doctor`."""

import os

import typer

from hardwon_cli.commands.output import AsJson, emit, emit_json
from hardwon_cli.projects import locate
from hardwon_reflect.phrases import count


def doctor(as_json: AsJson = False) -> None:
    """Check that capture works in this project, and say how to fix what does not.

    The exit status is 1 if there is a problem.

    Example: hardwon doctor
    """
    from hardwon_cli.doctor.checks import examine, local_time
    from hardwon_cli.log import log_path, recent_errors

    findings = examine(locate(os.getcwd()))
    errors = recent_errors()
    problems = sum(not finding.ok for finding in findings)
    if as_json:
        checks = [{**finding._asdict(), "ok": finding.ok} for finding in findings]
        emit_json({"ok": not problems, "checks": checks, "errors": [e._asdict() for e in errors]})
        raise typer.Exit(1 if problems else 0)

    for finding in findings:
        mark, style = ("ok", "") if finding.ok else ("PROBLEM", "bold red")
        emit(f"{mark:<8} {finding.subject}: {finding.text}", style=style)
        if finding.fix:
            emit(f"Fix: {finding.fix}", indent=9)
    if errors:
        emit(f"\nLatest hook errors, in any project, from {log_path()}:")
    for error in errors:
        emit(f"{local_time(error.time)}  {error.text}", indent=2)
    emit(f"\n{count(problems, 'problem')}." if problems else "\nNo problems.")
    raise typer.Exit(1 if problems else 0)
