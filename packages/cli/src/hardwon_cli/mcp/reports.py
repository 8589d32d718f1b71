"""What an agent asks and reports through MCP, and finding the task that it is working on."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.live import learning
from hardwon_cli.live.advice import briefing
from hardwon_cli.live.recall import listing
from hardwon_cli.live.secret_marks import mask_marked
from hardwon_cli.live.storage import open_graph
from hardwon_cli.projects import Checkout
from hardwon_cli.settings import Settings
from hardwon_graph import calls, experiences, sessions
from hardwon_graph.records import Execution, Outcome, Strategy
from hardwon_graph.store import Graph
from hardwon_routing.paths import STRATEGIES

ACTIVE_SECONDS = 1800  # a session that has been silent for longer is not the one that is calling
NO_CONTEXT = "No relevant experience for this task."

_HOOKLESS = "mcp"  # stands for the agent in a session that no hook has seen


class _Query(NamedTuple):
    task: str
    time: float
    execution: int | None  # the one that it was asked in, if hooks saw any


@dataclass
class Connection:
    """What one agent's server remembers between calls. It can outlive many sessions."""

    folder: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    # The last query of each session. It becomes a task if a report follows and hooks recorded none.
    asked: dict[str, _Query] = field(default_factory=dict)
    reported: int | None = None  # the execution of the last report


class Caller(NamedTuple):
    """All that the server can know of who is calling. Some agents send no session or call id."""

    connection: Connection
    tool: str
    session: str = ""
    call_id: str = ""


def execution_context(checkout: Checkout, caller: Caller, task: str) -> str:
    """The context for `task`. Records nothing."""
    task = mask_marked(checkout.project, task)
    with open_graph(checkout.project) as graph:
        own = _identified(graph, caller)
        unstopped = (execution for execution in _recent(graph) if not execution.stopped)
        during = own if own or caller.session else next(unstopped, None)
    during_id = during.id if during else None
    caller.connection.asked[caller.session] = _Query(task, time.time(), during_id)
    if own and own.held_out:
        return NO_CONTEXT
    return briefing.preview(checkout, task, own=own.task if own else None).text or NO_CONTEXT


def with_provenance(project: str, results: Sequence[dict[str, object]]) -> list[dict[str, object]]:
    """Adds to each result of a search its local date, and the session or commit that it is from."""
    dated = []
    with open_graph(project) as graph:
        for result in results:
            if found := experiences.provenance(graph, int(str(result["id"]).partition(":")[2])):
                date = time.strftime("%Y-%m-%d", time.localtime(found.time))
                agent, session = (None, None) if found.agent == _HOOKLESS else found[1:3]
                origin = {"agent": agent, "session": session, "commit": found.commit}
                dated.append(result | {"date": date} | origin)
    return dated


def choose_path(
    checkout: Checkout, caller: Caller, strategy: Strategy, steps: Sequence[str] = ()
) -> str:
    if strategy not in STRATEGIES:
        raise Refusal(f"There is no path {strategy!r}. They are: {', '.join(STRATEGIES)}.")
    listed = mask_marked(checkout.project, "; ".join(steps))
    with open_graph(checkout.project, create=True) as graph, graph.transaction():
        execution = _own_execution(graph, checkout, caller)
        execution = sessions.update_execution(
            graph, execution, reported_strategy=strategy, steps=listed, settled=False
        )
        if execution.stopped:
            learning.settle(graph, checkout.tree, execution)
    return f"Recorded: task:{execution.task} takes the {strategy} path."


def record_outcome(checkout: Checkout, caller: Caller, status: Outcome, evidence: str) -> str:
    if status not in ("success", "failure", "unknown"):
        raise Refusal(f"There is no outcome {status!r}. Report success or failure.")
    evidence = mask_marked(checkout.project, evidence)
    with open_graph(checkout.project, create=True) as graph, graph.transaction():
        execution = _own_execution(graph, checkout, caller)
        last = max((call.id for call in calls.calls_of(graph, execution.id, 1)), default=0)
        execution = sessions.update_execution(
            graph, execution, reported_outcome=status, evidence=evidence, reported_after=last
        )
        learning.settle(graph, checkout.tree, execution)
    return f"Recorded: task:{execution.task} ended in {status}. See experience:{execution.task}."


def _own_execution(graph: Graph, checkout: Checkout, caller: Caller) -> Execution:
    execution = _identified(graph, caller)
    query = caller.connection.asked.get(caller.session)
    if query and not _is_recent(query.time):
        query = None
    if not execution and not caller.session:
        execution = _only_active(graph, query, caller.connection.reported)
    if execution and execution.task:
        caller.connection.reported = execution.id
        return execution
    if not query or query.execution != (execution.id if execution else None):
        raise Refusal("No task of yours is on record. Call get_execution_context with it first.")
    return _record_asked(graph, checkout, caller, query.task, execution)


def _identified(graph: Graph, caller: Caller) -> Execution | None:
    """The caller's execution, by its session or by the hook that saw this very call begin."""
    if caller.session and (session := sessions.find_session(graph, None, caller.session)):
        return sessions.current_execution(graph, session.id)
    known = calls.find_call(graph, None, caller.call_id) if caller.call_id else None
    if known:
        return sessions.get_execution(graph, known[0])
    if not caller.session:
        for number, call in calls.running_calls(graph):
            if call.tool.endswith(caller.tool) and _is_recent(call.time):
                return sessions.get_execution(graph, number)
    return None


def _recent(graph: Graph) -> list[Execution]:
    """The latest task of each session that hooks have seen lately."""
    latest = {x.session: x for x in reversed(sessions.latest_executions(graph, 50))}
    return [
        execution
        for execution in latest.values()
        if _is_recent(execution.updated)
        and sessions.get_session(graph, execution.session).agent != _HOOKLESS
    ]


def _only_active(graph: Graph, query: _Query | None, reported: int | None) -> Execution | None:
    """The one execution that the caller can be in, if hooks have seen any lately."""
    recent = _recent(graph)
    active = [execution for execution in recent if not execution.stopped]
    if not active and not query:
        latest = max(recent, key=lambda execution: execution.updated, default=None)
        active = [latest] if latest and latest.id == reported else recent
    if len(active) > 1 and query:
        active = [x for x in active if _is_about(graph, x, query.task)] or active
    if len(active) > 1:
        raise Refusal(
            "Several sessions are at work here, and nothing says which is yours. Call"
            " get_execution_context with the user's exact prompt, then report again."
        )
    return active[0] if active else None


def _record_asked(
    graph: Graph, checkout: Checkout, caller: Caller, asked: str, taskless: Execution | None
) -> Execution:
    now = time.time()
    if taskless:
        session = sessions.get_session(graph, taskless.session)
    else:
        session = sessions.open_session(graph, _HOOKLESS, caller.connection.id, now)
        current = sessions.current_execution(graph, session.id)
        if current and _is_about(graph, current, asked):
            return current
    task = experiences.add_task(graph, asked, now)
    if taskless:
        execution = sessions.update_execution(graph, taskless, task=task.id)
    else:
        execution = sessions.start_execution(graph, session.id, task.id, now)
    listing.refresh_files(graph, checkout.tree)
    briefing.begin(graph, checkout.tree, session, execution, Settings(context=False))
    return execution


def _is_about(graph: Graph, execution: Execution, task: str) -> bool:
    prompt = experiences.get_task(graph, execution.task).prompt if execution.task else None
    return prompt == experiences.mask_prompt(task)


def _is_recent(moment: float) -> bool:
    return abs(time.time() - moment) < ACTIVE_SECONDS
