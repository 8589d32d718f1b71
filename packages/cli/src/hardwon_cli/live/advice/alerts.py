"""Alerts the agent when a task is going badly."""

from hardwon_cli.live.advice import Moment
from hardwon_graph import calls, sessions
from hardwon_graph.records import Alert
from hardwon_routing.alerts import WINDOW, find_trouble


def advise(moment: Moment) -> str:
    graph, execution, call = moment.graph, moment.execution, moment.call
    assert call
    before = [
        other
        for other in calls.calls_of(graph, execution.id, WINDOW)
        if other.status != "running" and other.subagent == call.subagent and other.id != call.id
    ]
    raised = sessions.alerts_of(graph, execution.id)
    trouble = find_trouble(
        [*before, call], execution.expected_calls, raised, call.time, execution.prompted
    )
    if not trouble or not moment.settings().alerts:  # nearly always, so the rest is imported late
        return ""
    from hardwon_cli.live.recall.fixes import known_fix
    from hardwon_graph.experiences import candidates_of
    from hardwon_routing.outcomes import infer_strategy
    from hardwon_routing.wording import alert_text

    taken = execution.reported_strategy or infer_strategy(calls.calls_of(graph, execution.id))
    candidates = candidates_of(graph, execution.task) if execution.task else []
    fix = known_fix(graph, moment.checkout.tree, execution.id, trouble.error)
    text = alert_text(trouble, taken, candidates, fix)
    sessions.add_alert(graph, execution.id, Alert(execution.updated, trouble.kind, text))
    return text
