"""Gives a saved lesson's rule when its error comes up, once in a session."""

import os
from typing import TYPE_CHECKING

from hardwon_cli.home import home_folder
from hardwon_cli.live.advice import Moment
from hardwon_cli.projects import Checkout
from hardwon_graph import sessions

if TYPE_CHECKING:
    from hardwon_reflect.hints import Hint

MAX_RULES = 2  # for one error


def advise(moment: Moment) -> str:
    graph, source, execution = moment.graph, moment.source, moment.execution
    if not (hints := _hints(moment.checkout, source.cwd, moment.error)):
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
