"""Looking things up in a project's graph, for the MCP server and the panel."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.live import learning
from hardwon_cli.live.recall import retrieval
from hardwon_cli.live.storage import open_graph
from hardwon_graph import contexts, experiences, nodes, sessions, summary
from hardwon_graph.experiences import Candidate, Lesson
from hardwon_graph.records import Alert, Origin, Outcome, Strategy
from hardwon_graph.store import Graph
from hardwon_graph.summary import TaskFilter
from hardwon_transcripts.signatures import error_signature


class TaskStory(NamedTuple):
    """A task from start to end. A commit is one too, with no more than its message and files."""

    id: int
    time: float
    origin: Origin
    prompt: str
    strategy: Strategy | None  # the path that it took
    outcome: Outcome
    regret: float | None
    calls: int
    files: tuple[str, ...]
    fixes: list[Lesson]  # the known fixes that it taught
    candidates: list[Candidate]  # best first
    agent: str = ""
    finished: bool = True
    seconds: float = 0.0
    held_out: bool = False
    context: str = ""  # as the agent was given it; empty if it was given none
    recommended: Strategy | None = None  # the path that this context named
    alerts: Sequence[Alert] = ()
    rules: Sequence[str] = ()  # the ids of the saved lessons that it was given; "" if not kept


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


def recent_tasks(project: str, limit: int = 20, which: TaskFilter = "live") -> list[TaskStory]:
    """The newest tasks, newest first. One that is under way is shown as it stands."""
    with open_graph(project) as graph, learning.as_if_caught_up(graph, project, limit):
        return [_story(graph, task) for task in summary.latest_tasks(graph, which, limit)]


def recent_fixes(project: str, limit: int) -> list[Lesson]:
    with open_graph(project) as graph:
        return summary.latest_fixes(graph, limit)


def _story(graph: Graph, number: int) -> TaskStory:
    task = experiences.get_task(graph, number)
    learned = experiences.get_experiences(graph, [number])
    experience = learned[0] if learned else experiences.Experience(*task)
    story = TaskStory(
        id=number,
        time=task.time,
        origin=task.origin,
        prompt=task.prompt,
        strategy=experience.strategy,
        outcome=experience.outcome,
        regret=experience.regret,
        calls=experience.calls,
        files=experience.files,
        fixes=[lesson for lesson in experiences.lessons_of(graph, [number]) if lesson.error],
        candidates=experiences.candidates_of(graph, number),
    )
    if not (execution := sessions.execution_of(graph, number)):
        return story
    given = contexts.contexts_of(graph, execution.id)
    topics = {topic for context in given for topic in context.topics}
    named = (one.strategy for one in story.candidates if f"path {one.strategy}" in topics)
    return story._replace(
        agent=sessions.get_session(graph, execution.session).agent,
        finished=execution.stopped or task.origin != "live",
        seconds=execution.seconds,
        held_out=bool(execution.held_out),
        context=given[0].text if given else "",
        recommended=next(named, None),
        alerts=sessions.alerts_of(graph, execution.id),
        rules=sessions.rules_of(graph, execution.id) or [""] * bool(execution.rule_chars),
    )
