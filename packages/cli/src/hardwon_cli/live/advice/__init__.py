"""What hardwon says to an agent. Each adviser is a module here, with `advise(moment) -> str`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from hardwon_cli.projects import Checkout
from hardwon_graph.records import Call, Execution
from hardwon_graph.sessions import awaits_context
from hardwon_graph.store import Graph
from hardwon_transcripts.events import HookEvent

if TYPE_CHECKING:
    from hardwon_cli.settings import Settings


class Moment(NamedTuple):
    """A prompt or a finished call that has just been recorded."""

    graph: Graph
    checkout: Checkout
    source: HookEvent  # not redacted
    execution: Execution
    settings: Callable[[], "Settings"]  # reads the file, so call it only with something to say
    call: Call | None = None  # None at a prompt
    error: str = ""  # of a failed call: the signature by which a saved lesson knows it


# Each adviser's module, and when to ask it. Only then is it imported. They speak in this order.
ADVISERS: dict[str, Callable[[Moment], bool]] = {
    "context": lambda moment: awaits_context(moment.graph, moment.execution.id),
    "rules": lambda moment: moment.error != "",
    "alerts": lambda moment: moment.call is not None,
}


def advise(moment: Moment) -> str:
    """All that the advisers say. Nothing if the task is held out, or the graph is locked."""
    if not moment.execution.held_out:
        with moment.graph.if_free(), moment.graph.transaction():
            names = (name for name, applies in ADVISERS.items() if applies(moment))
            advisers = (__import__(f"{__name__}.{name}", fromlist=["advise"]) for name in names)
            return "\n\n".join(filter(None, (adviser.advise(moment) for adviser in advisers)))
    return ""
