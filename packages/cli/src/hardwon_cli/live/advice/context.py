"""Delivers the context that `briefing` stored, as soon as the agent can be reached."""

from hardwon_cli.live.advice import Moment
from hardwon_graph import contexts, sessions


def advise(moment: Moment) -> str:
    graph, execution = moment.graph, moment.execution
    if moment.source.subagent or not (context := contexts.take_context(graph, execution.id)):
        return ""
    sessions.note_told(graph, execution.session, context.topics)
    return context.text
