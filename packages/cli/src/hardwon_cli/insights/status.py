"""The figures behind `hardwon status`, for one project or for all on this machine."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from hardwon_cli import projects
from hardwon_cli.doctor.agents import check_agents
from hardwon_cli.errors import Refusal
from hardwon_cli.home import project_folder
from hardwon_cli.install.installer import Site
from hardwon_cli.live import learning
from hardwon_cli.live.recall import retrieval
from hardwon_cli.live.storage import open_graph
from hardwon_graph import experiences, sessions, summary
from hardwon_graph.store import Graph
from hardwon_reflect.guards.stops import Stop, all_stops
from hardwon_routing.calls import CHARS_PER_TOKEN
from hardwon_routing.metrics import History, measure
from hardwon_routing.paths import Similar, best_in_hindsight
from hardwon_routing.relevance import RELEVANT

ABANDONED_SECONDS = 1800  # an execution that has been silent this long will get no Stop
JUDGED_TASKS = 200  # routing is judged on the latest, as each takes a search
COMPARED_TASKS = 100  # the similar tasks that hindsight looks at


class _Record(NamedTuple):
    counts: dict[str, int]
    told: summary.Told
    stops: list[Stop]
    history: History


def project_status(project: str, tree: str = "") -> dict[str, Any]:
    """The document that `hardwon status --json` prints, in the working `tree` if that is given."""
    approval = projects.read_approval(project)
    return {
        "project": project,
        "approved": bool(approval and approval.approved),
        "hooks": _has_hooks(projects.Checkout(tree or project, project)),
        **_figures([_read(project, approval)]),
    }


def machine_status() -> dict[str, Any]:
    """The same, added up over every project that was ever approved."""
    records, listed, skipped = [], [], []
    for approval in projects.known_projects():
        project = approval.project
        try:
            records.append(_read(project, approval))
        except Refusal as error:
            skipped.append({"project": project, "reason": str(error)})
            continue
        hooks = _has_hooks(projects.Checkout(project, project))
        state = {"project": project, "approved": approval.approved, "hooks": hooks}
        listed.append({**state, **records[-1].counts})
    return {"projects": listed, "skipped": skipped, **_figures(records)}


def stop_figures(stops: Sequence[Stop]) -> dict[str, int]:
    """How many commands were stopped, then done right, and sent again with success."""
    outcomes = Counter(stop.outcome for stop in stops)
    return {"commands": len(stops), **{name: outcomes[name] for name in ("corrected", "overruled")}}


def stops_in(project: str) -> list[Stop]:
    return list(all_stops(project_folder(project)))


def comparable(graph: Graph, task: int) -> list[Similar]:
    """The live tasks like this one, earlier and later, for judging its path in hindsight."""
    matches = retrieval.similar(graph.db, experiences.get_task(graph, task).prompt, COMPARED_TASKS)
    relevant = (match for match in matches if match.similarity >= RELEVANT)
    similar = retrieval.load_similar(graph, relevant)
    return [one for one in similar if one.experience.origin == "live"]


def _figures(records: Sequence[_Record]) -> dict[str, Any]:
    told = {name: sum(getattr(one.told, name) for one in records) for name in summary.Told._fields}
    return {
        "told": {**told, "tokens": told["characters"] // CHARS_PER_TOKEN},
        "stopped": stop_figures([stop for one in records for stop in one.stops]),
        "counts": {name: sum(one.counts[name] for one in records) for name in summary.COUNTED},
        **measure([one.history for one in records], time.time()),
    }


def _has_hooks(checkout: projects.Checkout) -> bool:
    """Whether any agent is set up here. Hooks in an agent's user settings are not seen."""
    return bool(check_agents(Site.of(checkout), captured=True))


def _read(project: str, approval: projects.Approval | None) -> _Record:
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
        return _Record(summary.counts(graph), summary.told(graph), stops_in(project), history)


def _settle_abandoned(graph: Graph, project: str) -> None:
    for execution in sessions.unsettled_executions(graph, -1):
        if abs(time.time() - execution.updated) > ABANDONED_SECONDS:
            with graph.transaction():
                learning.finish(graph, project, sessions.get_execution(graph, execution.id))


def _judge(graph: Graph, tasks: Sequence[summary.LiveTask]) -> list[bool]:
    advised = [task for task in tasks if task.recommended][-JUDGED_TASKS:]
    pairs = ((task.recommended, best_in_hindsight(comparable(graph, task.id))) for task in advised)
    return [recommended == best for recommended, best in pairs if best]
