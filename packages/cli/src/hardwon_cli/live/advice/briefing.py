"""Before a task: recall similar ones, score the paths, and write the context."""

import os
from collections.abc import Collection, Sequence

from hardwon_cli.live import learning
from hardwon_cli.live.recall import listing, retrieval
from hardwon_cli.live.recall.fixes import still_true
from hardwon_cli.live.storage import open_graph
from hardwon_cli.projects import Checkout
from hardwon_cli.settings import Settings, load_settings
from hardwon_graph import contexts, experiences, search, sessions
from hardwon_graph.experiences import Candidate, Lesson
from hardwon_graph.records import Execution, Session
from hardwon_graph.store import Graph
from hardwon_routing.paths import score_paths
from hardwon_routing.prompts import asks_for_an_answer
from hardwon_routing.wording import Briefing, brief

CLOSE = 0.3  # a less similar task counts towards the paths' scores, but gives no advice by itself
SAME_TASK = 0.95  # the similarity of a prompt that is repeated almost word for word
MAX_FIX_SOURCES = 8  # the closest experiences, whose fixes may be given

_IN_NAMES = tuple("abcdefghijklmnopqrstuvwxyz0123456789_-")


def begin(
    graph: Graph,
    tree: str,
    session: Session,
    execution: Execution,
    settings: Settings,
    typed: str = "",
) -> Execution:
    """Score a new task's paths, and store its context for the `context` adviser to deliver.

    `typed` is the whole prompt, of which the graph has only the start. None of it is stored.
    """
    assert execution.task
    prompt = experiences.get_task(graph, execution.task).prompt
    opened = search.opened_in(graph.db, session.id)
    candidates, briefing = _prepare(graph, tree, prompt, typed or prompt, session.told, opened)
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
        _, briefing = _prepare(graph, tree, prompt, prompt, own=execution.task)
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
            return _prepare(graph, checkout.tree, experiences.mask_prompt(task), task, own=own)[1]


def _prepare(
    graph: Graph,
    tree: str,
    prompt: str,
    typed: str,
    told: Collection[str] = (),
    opened: Collection[str] = (),
    own: int | None = None,
) -> tuple[Sequence[Candidate], Briefing]:
    found = retrieval.recall(graph.db, prompt, tree, opened)
    similar = retrieval.load_similar(graph, (m for m in found.similar if m.experience != own))
    candidates = score_paths(similar)
    close = [
        one.experience.id
        for one in similar
        if one.similarity >= CLOSE or not set(one.experience.files).isdisjoint(found.files)
    ]
    is_first = not told and own is None  # a session that says the same again is only retrying
    repeated = [one.experience.id for one in similar if is_first and one.similarity >= SAME_TASK]
    lessons = [
        lesson
        for lesson in still_true(experiences.lessons_of(graph, close[:MAX_FIX_SOURCES]), tree)
        if not lesson.error or _belongs(graph, lesson, found.files, repeated)
    ]
    known = [path for path in found.files if path in opened or _is_named(path, typed)]
    advised = candidates if close and not asks_for_an_answer(prompt) else ()
    sources = close or [one.experience.id for one in similar]
    return candidates, brief(lessons, found.files, advised, sources, told, known)


def _belongs(graph: Graph, fix: Lesson, likely: Collection[str], repeated: Collection[int]) -> bool:
    """Whether the fix is in a likely file, and either its error or its whole task has come back."""
    if set(fix.files).isdisjoint(likely):
        return False
    if fix.experience in repeated:
        from hardwon_routing.calls import has_one_cause

        if has_one_cause(fix.error):
            return True
    return experiences.recurs(graph, fix.error)


def _is_named(path: str, prompt: str) -> bool:
    """Whether the prompt has the file's name, and not merely as the end of a longer name."""
    *before, _ = prompt.lower().split(path.rpartition("/")[2].lower())
    return any(not text.endswith(_IN_NAMES) for text in before)
