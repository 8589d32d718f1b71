"""Gives a saved lesson's rule when its error comes up, once in a session."""

import os
from typing import TYPE_CHECKING

from hardwon_cli.live.advice import Moment
from hardwon_cli.live.shelves import Shelves
from hardwon_graph import sessions
from hardwon_transcripts.events import ToolCall

if TYPE_CHECKING:
    from hardwon_reflect.hints import Hint

MAX_COMMAND_CHARS = 10_000  # that are compared with a lesson
MAX_RULES = 2  # for one error


def advise(moment: Moment) -> str:
    graph, source, execution = moment.graph, moment.source, moment.execution
    if not (hints := _hints(moment)):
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
    for topic in topics:
        sessions.note_rule(graph, execution.id, execution.updated, matching[topic].id)
    sessions.update_execution(graph, execution, rule_chars=execution.rule_chars + len(text))
    return text


def _hints(moment: Moment) -> "list[Hint]":
    """Read from the files each time, so that a pull or an edit takes effect at once."""
    shelves, call = Shelves(moment.checkout, moment.source.cwd), moment.source.event
    command = call.command[:MAX_COMMAND_CHARS] if isinstance(call, ToolCall) else ""
    hints: dict[str, Hint | None] = {}
    for shelf in filter(os.path.isdir, (*shelves.own, shelves.home)):
        from hardwon_reflect.hints import is_deleted, read_hints

        is_home = shelf == shelves.home
        for hint in read_hints(shelf, moment.error, shelves.cache, command):
            if hint.id not in hints and (not is_home or shelves.covers(hint.project)):
                deleted = is_deleted(shelf, hint.id, shelves.cache, is_home=is_home)
                hints[hint.id] = None if deleted else hint
    return [hint for hint in hints.values() if hint and hint.verdict != "not-helped"]
