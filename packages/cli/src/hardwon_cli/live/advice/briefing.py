"""Before a task: recall similar ones, score the paths, and write the context."""

import os
from collections.abc import Collection, Sequence

from hardwon_cli.live import learning
from hardwon_cli.live.recall import listing, retrieval
from hardwon_cli.live.recall.fixes import still_true
from hardwon_cli.live.storage import open_graph
from hardwon_cli.projects import Checkout
from hardwon_cli.settings import Settings, load_settings
from hardwon_graph import contexts, experiences, sessions
from hardwon_graph.experiences import Candidate
from hardwon_graph.records import Execution, Session
from hardwon_graph.store import Graph
from hardwon_routing.paths import Similar, score_paths
from hardwon_routing.wording import Briefing, brief

CLOSE = 0.3  # a less similar task counts towards the paths' scores, but gives no advice by itself
MAX_LESSON_SOURCES = 8  # the closest experiences, whose lessons may be given


def begin(
    graph: Graph, tree: str, session: Session, execution: Execution, settings: Settings
) -> Execution:
    """Score a new task's paths, and store its context for the `context` adviser to deliver."""
    assert execution.task
    prompt = experiences.get_task(graph, execution.task).prompt
    candidates, briefing = _prepare(graph, tree, prompt, session.told)
    experiences.add_candidates(graph, execution.task, candidates)
    lot = int.from_bytes(os.urandom(6)) / 2**48  # `random` is slow to import
    held_out = lot < settings.holdout if settings.holdout else None
    expected = candidates[0].calls if any(one.tried for one in candidates) else 0.0
    if briefing.text and settings.context and not held_out:
        contexts.hold_context(graph, execution.id, briefing.context)
    return sessions.update_execution(graph, execution, held_out=held_out, expected_calls=expected)


def renew(graph: Graph, tree: str, execution: Execution) -> None:
    """Store the task's context again, since the agent lost it in a compaction."""
    if execution.task and not execution.held_out:
        prompt = experiences.get_task(graph, execution.task).prompt
        _, briefing = _prepare(graph, tree, prompt, own=execution.task)
        if briefing.text:
            contexts.hold_context(graph, execution.id, briefing.context)


def preview(checkout: Checkout, task: str, *, own: int | None = None) -> Briefing:
    """What a new session would be given for `task`, leaving out the `own` task. Records nothing."""
    if not load_settings().context:
        return Briefing()
    with open_graph(checkout.project) as graph:
        with graph.if_free():
            listing.refresh_files(graph, checkout.tree, patient=True)
        with learning.as_if_caught_up(graph, checkout.tree):
            return _prepare(graph, checkout.tree, experiences.mask_prompt(task), own=own)[1]


def _prepare(
    graph: Graph, tree: str, prompt: str, told: Collection[str] = (), own: int | None = None
) -> tuple[Sequence[Candidate], Briefing]:
    found = retrieval.recall(graph.db, prompt, tree)
    similar = retrieval.load_similar(graph, (m for m in found.similar if m.experience != own))
    candidates = score_paths(similar)
    close = [
        one.experience.id
        for one in similar
        if one.similarity >= CLOSE or _shares_a_file(one, found)
    ]
    lessons = still_true(experiences.lessons_of(graph, close[:MAX_LESSON_SOURCES]), tree)
    advised = candidates if close else ()
    sources = close or [one.experience.id for one in similar]
    return candidates, brief(lessons, found.files, advised, sources, told)


def _shares_a_file(similar: Similar, found: retrieval.Recollection) -> bool:
    """Whether a past task changed a file that this one is likely to."""
    return not set(similar.experience.files).isdisjoint(found.files)
