"""Looking things up in a project's graph, for the MCP server and the panel."""

from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.live import learning
from hardwon_cli.live.recall import retrieval
from hardwon_cli.live.storage import open_graph
from hardwon_graph import contexts, experiences, nodes, sessions
from hardwon_graph.experiences import Candidate
from hardwon_graph.records import Alert, Execution, Outcome, Strategy
from hardwon_graph.store import Graph
from hardwon_transcripts.signatures import error_signature


class TaskStory(NamedTuple):
    """A live task from start to end."""

    id: int
    time: float
    agent: str
    prompt: str
    context: str  # as the agent was given it; empty if it was given none
    held_out: bool
    candidates: list[Candidate]  # best first
    recommended: Strategy | None  # None where no similar task had a known outcome
    strategy: Strategy | None  # the path that it took
    alerts: list[Alert]
    finished: bool
    outcome: Outcome
    regret: float | None
    calls: int
    seconds: float
    files: tuple[str, ...]


def search_experience(project: str, query: str, limit: int = 5) -> list[dict[str, object]]:
    """The past tasks most like `query`, then those with it in a file's path or an error."""
    with open_graph(project) as graph:
        masked = experiences.mask_prompt(query)
        found = dict(retrieval.similar(graph.db, masked, limit))
        for number in experiences.mentioning(graph, error_signature(masked) or masked, limit):
            found.setdefault(number, 0.0)
        matches = [retrieval.Match(*match) for match in found.items()][:limit]
        return [
            {
                "id": f"experience:{experience.id}",
                "task": experience.prompt,
                "similarity": round(similarity, 2),
                "origin": experience.origin,
                "outcome": experience.outcome,
                "path": experience.strategy,
                "files": list(experience.files),
                "lessons": [
                    {"id": f"lesson:{one.id}", "error": one.error, "resolved_by": list(one.files)}
                    for one in experiences.lessons_of(graph, [experience.id])
                    if one.error
                ],
            }
            for experience, similarity in retrieval.load_similar(graph, matches)
        ]


def explain_node(project: str, node_id: str) -> dict[str, object]:
    with open_graph(project) as graph:
        node = nodes.get_node(graph, node_id)
    if node is None:
        raise Refusal(f"There is no node {node_id[:80]!r}. Ids look like experience:12 or task:12.")
    edges = [edge._asdict() for edge in node.edges]
    return {"id": node.id, "kind": node.kind, **node.fields, "edges": edges}


def recent_tasks(project: str, limit: int = 20) -> list[TaskStory]:
    """The newest live tasks, newest first. One that is under way is shown as it stands."""
    with open_graph(project) as graph, learning.as_if_caught_up(graph, project, limit):
        return [_story(graph, execution) for execution in sessions.latest_executions(graph, limit)]


def _story(graph: Graph, execution: Execution) -> TaskStory:
    task = experiences.get_task(graph, execution.task or 0)
    learned = experiences.get_experiences(graph, [task.id])
    experience = learned[0] if learned else experiences.Experience(*task)
    candidates = experiences.candidates_of(graph, task.id)
    given = contexts.contexts_of(graph, execution.id)
    return TaskStory(
        id=task.id,
        time=task.time,
        agent=sessions.get_session(graph, execution.session).agent,
        prompt=task.prompt,
        context=given[0].text if given else "",
        held_out=bool(execution.held_out),
        candidates=candidates,
        recommended=candidates[0].strategy if any(one.tried for one in candidates) else None,
        strategy=experience.strategy,
        alerts=sessions.alerts_of(graph, execution.id),
        finished=execution.stopped,
        outcome=experience.outcome,
        regret=experience.regret,
        calls=experience.calls,
        seconds=execution.seconds,
        files=experience.files,
    )
