"""During a task: an accepted lesson's rule at its error, and an alert when things go badly.

Nearly every call needs neither, so what it takes to word them is imported only then.
"""

import os
from typing import TYPE_CHECKING

from hardwon_cli.home import home_folder
from hardwon_cli.projects import Checkout
from hardwon_graph import calls, sessions
from hardwon_graph.records import Alert, Call, Execution
from hardwon_graph.store import Graph
from hardwon_routing import alerts
from hardwon_transcripts.events import HookEvent

if TYPE_CHECKING:
    from hardwon_reflect.hints import Hint

MAX_RULES = 2  # for one error


def rules(
    graph: Graph, checkout: Checkout, source: HookEvent, execution: Execution, error: str
) -> str:
    """The rules of the accepted lessons on `error` that the session has not heard."""
    if not error or not (hints := _hints(checkout, source.cwd, error)):
        return ""
    from hardwon_redact import redact

    listener = "subagent " if source.subagent else ""
    matching = {f"{listener}rule {hint.id}": hint for hint in hints}
    told = sessions.get_session(graph, execution.session).told
    topics = [topic for topic in matching if topic not in told][:MAX_RULES]
    if not topics:
        return ""
    said = dict.fromkeys(redact(matching[topic].rule) for topic in topics)
    text = "\n".join(f"[hardwon] A saved lesson covers this error: {rule}" for rule in said)
    sessions.note_told(graph, execution.session, topics)
    sessions.update_execution(graph, execution, rule_chars=execution.rule_chars + len(text))
    return text


def watch(graph: Graph, execution: Execution, call: Call) -> alerts.Trouble | None:
    """What there is to alert about, now that `call` has ended."""
    before = [
        other
        for other in calls.calls_of(graph, execution.id, alerts.WINDOW)
        if other.status != "running" and other.subagent == call.subagent and other.id != call.id
    ]
    raised = sessions.alerts_of(graph, execution.id)
    return alerts.find_trouble(
        [*before, call], execution.expected_calls, raised, call.time, execution.prompted
    )


def alert(graph: Graph, checkout: Checkout, execution: Execution, trouble: alerts.Trouble) -> str:
    """Word an alert, and record it."""
    from hardwon_cli.live.recall.fixes import known_fix
    from hardwon_graph.experiences import candidates_of
    from hardwon_routing.outcomes import infer_strategy
    from hardwon_routing.wording import alert_text

    taken = execution.reported_strategy or infer_strategy(calls.calls_of(graph, execution.id))
    candidates = candidates_of(graph, execution.task) if execution.task else []
    fix = known_fix(graph, checkout.tree, execution.id, trouble.error)
    text = alert_text(trouble, taken, candidates, fix)
    sessions.add_alert(graph, execution.id, Alert(execution.updated, trouble.kind, text))
    return text


def _hints(checkout: Checkout, folder: str, error: str) -> "list[Hint]":
    """Read from the files each time, so that a pull or an edit takes effect at once."""
    roots = [*checkout]
    if folder and not os.path.exists(os.path.join(checkout.tree, ".git")):
        roots.append(os.path.realpath(folder))  # outside Git, a lesson is saved where the user is
    own = (os.path.join(root, ".hardwon", "lessons") for root in roots)
    shelves = dict.fromkeys([*own, shared := os.path.join(home_folder(), "lessons")])
    hints: dict[str, Hint] = {}
    for shelf in filter(os.path.isdir, shelves):
        from hardwon_reflect.hints import CACHE, read_hints

        for hint in read_hints(shelf, error, os.path.join(home_folder(), CACHE)):
            about = os.path.expanduser(hint.project) if shelf == shared else ""
            if not about or os.path.realpath(about) in roots:
                hints.setdefault(hint.id, hint)
    return [hint for hint in hints.values() if hint.verdict != "not-helped"]
