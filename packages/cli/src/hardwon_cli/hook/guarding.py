"""Denies a shell call that trips a guard which this user has switched on, once for each command."""

import os
import re
from collections.abc import Iterator

from hardwon_cli.home import home_folder, project_folder
from hardwon_cli.projects import Checkout, graph_path
from hardwon_reflect.guards import HOME_SUFFIX
from hardwon_reflect.guards.consent import Agreement, read_consent
from hardwon_transcripts.events import HookEvent, ToolCall


def denial(checkout: Checkout, source: HookEvent, call: ToolCall, *, knows_folder: bool) -> str:
    """The reason for which the call is denied, or nothing."""
    tripped = dict(_tripped(checkout, source, call, knows_folder))
    if not tripped or _is_held_out(checkout, source):
        return ""
    from hardwon_redact import redact
    from hardwon_reflect.guards.stops import SessionStops, Stop
    from hardwon_transcripts.calls import STOPPED
    from hardwon_transcripts.commands import programs

    rules = {name: redact(rule) for name, rule in tripped.items()}
    advised = (programs(code) for rule in rules.values() for code in re.findall("`(.*?)`", rule))
    expected = sorted({redact(name) for names in (call.programs, *advised) for name in names})
    stop = Stop(list(rules), source.session, call.id, expected, [])
    if not SessionStops(project_folder(checkout.project), source.session).claim(call.command, stop):
        return ""
    lines = [f"{STOPPED}{name}: {rule}" for name, rule in rules.items()]
    return "\n".join([*lines, "Nothing was run. If you send the same command again, it will run."])


def _tripped(
    checkout: Checkout, source: HookEvent, call: ToolCall, knows_folder: bool
) -> Iterator[tuple[str, str]]:
    """Each lesson's name and rule."""
    path = os.path.realpath(call.cwd or source.cwd)
    inside = knows_folder and (path + os.sep).startswith(checkout.tree + os.sep)
    folder = os.path.relpath(path, checkout.tree).replace(os.sep, "/") if inside else None
    if folder and "worktrees/" in folder:  # a root of its own, even if Git no longer says so
        folder = None

    def exists(name: str) -> bool:
        return os.path.lexists(os.path.join(checkout.tree, name))

    for private, suffix in ((project_folder(checkout.project), ""), (home_folder(), HOME_SUFFIX)):
        for lesson, consent in read_consent(private).items():
            matches = any(t.matches(call.command, folder, exists) for t in consent.triggers)
            if matches and _is_current(checkout, source, lesson, consent, is_global=bool(suffix)):
                yield lesson + suffix, consent.rule


def _is_current(
    checkout: Checkout, source: HookEvent, lesson: str, consent: Agreement, *, is_global: bool
) -> bool:
    """Whether the lesson's file still says what the user agreed to."""
    from hardwon_cli.live.shelves import Shelves
    from hardwon_reflect.hints import read_guard

    shelves = Shelves(checkout, source.cwd)
    for folder in [shelves.home] if is_global else shelves.own:
        if found := read_guard(folder, lesson, shelves.cache):
            rule, triggers, project = found
            return (rule, triggers) == consent and (not is_global or shelves.covers(project))
    return False


def _is_held_out(checkout: Checkout, source: HookEvent) -> bool:
    from hardwon_graph.sessions import current_execution, find_session
    from hardwon_graph.store import BRIEF_WAIT_SECONDS, Graph

    if not os.path.exists(path := graph_path(checkout.project)):
        return False
    with Graph(path, wait=BRIEF_WAIT_SECONDS) as graph:
        session = find_session(graph, source.agent, source.session)
        execution = current_execution(graph, session.id) if session else None
    return bool(execution and execution.held_out)
