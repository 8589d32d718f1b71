"""The figures behind `hardwon status`, for one project or for all on this machine."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.live import learning
from hardwon_cli.live.recall import retrieval
from hardwon_cli.live.storage import open_graph
from hardwon_graph import experiences, sessions, summary
from hardwon_graph.store import Graph
from hardwon_routing.metrics import History, measure
from hardwon_routing.paths import Similar, best_in_hindsight
from hardwon_routing.relevance import RELEVANT

ABANDONED_SECONDS = 1800  # an execution that has been silent this long will get no Stop
JUDGED_TASKS = 200  # routing is judged on the latest, as each takes a search
COMPARED_TASKS = 100  # the similar tasks that hindsight looks at


def project_status(project: str) -> dict[str, Any]:
    """The document that `hardwon status --json` prints."""
    approval = projects.read_approval(project)
    counts, history = _read(project, approval)
    approved = bool(approval and approval.approved)
    figures = measure([history], time.time())
    return {"project": project, "approved": approved, "counts": counts, **figures}


def machine_status() -> dict[str, Any]:
    """The same, added up over every project that was ever approved."""
    total: Counter[str] = Counter(dict.fromkeys(summary.COUNTED, 0))
    histories, listed, skipped = [], [], []
    for approval in projects.known_projects():
        try:
            counts, history = _read(approval.project, approval)
        except Refusal as error:
            skipped.append({"project": approval.project, "reason": str(error)})
            continue
        total.update(counts)
        histories.append(history)
        listed.append({"project": approval.project, "approved": approval.approved, **counts})
    figures = measure(histories, time.time())
    return {"projects": listed, "skipped": skipped, "counts": dict(total), **figures}


def comparable(graph: Graph, task: int) -> list[Similar]:
    """The live tasks like this one, earlier and later, for judging its path in hindsight."""
    matches = retrieval.similar(graph.db, experiences.get_task(graph, task).prompt, COMPARED_TASKS)
    relevant = (match for match in matches if match.similarity >= RELEVANT)
    similar = retrieval.load_similar(graph, relevant)
    return [one for one in similar if one.experience.origin == "live"]


def _read(project: str, approval: projects.Approval | None) -> tuple[dict[str, int], History]:
    with open_graph(project) as graph:
        with graph.if_free():
            _settle_abandoned(graph, project)
        tasks = summary.live_tasks(graph)
        history = History(
            approval.since if approval else None,
            summary.first_live_session(graph),
            tasks,
            _judge(graph, tasks),
        )
        return summary.counts(graph), history


def _settle_abandoned(graph: Graph, project: str) -> None:
    for execution in sessions.unsettled_executions(graph, -1):
        if abs(time.time() - execution.updated) > ABANDONED_SECONDS:
            with graph.transaction():
                learning.finish(graph, project, sessions.get_execution(graph, execution.id))


def _judge(graph: Graph, tasks: Sequence[summary.LiveTask]) -> list[bool]:
    advised = [task for task in tasks if task.recommended][-JUDGED_TASKS:]
    pairs = ((task.recommended, best_in_hindsight(comparable(graph, task.id))) for task in advised)
    return [recommended == best for recommended, best in pairs if best]
