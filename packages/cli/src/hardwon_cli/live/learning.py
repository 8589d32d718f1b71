"""Turns executions and commits into experiences, and keeps their number bounded."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from hardwon_cli.live import NO_DEADLINE
from hardwon_cli.live.recall import ignored, retrieval
from hardwon_graph import calls, experiences, pruning, search, sessions
from hardwon_graph.experiences import Experience
from hardwon_graph.records import Execution
from hardwon_graph.store import Graph
from hardwon_routing import outcomes, paths
from hardwon_routing.calls import is_work
from hardwon_routing.feedback import user_verdict

# Each bounds the work of one hook. What is left over falls to the next.
CATCH_UP = 3  # unfinished executions that a prompt learns from
PRUNE_EVERY, PRUNE_AT_MOST = 20, 40  # in tasks


def finish(graph: Graph, tree: str, execution: Execution, deadline: float = NO_DEADLINE) -> None:
    """End an execution's turn. A later turn can take it up again."""
    if not execution.stopped:
        execution = sessions.update_execution(graph, execution, stopped=True)
    if not execution.settled:
        settle(graph, tree, execution, deadline)
        if execution.id % PRUNE_EVERY == 0:
            prune(graph, PRUNE_AT_MOST)


def hear_user(graph: Graph, execution: Execution, prompt: str) -> Execution:
    """Take a prompt such as "still broken" as the outcome of the work before it."""
    verdict = user_verdict(prompt)
    done = calls.calls_of(graph, execution.id) if verdict != "unknown" else []
    # Praise after a turn without edits is for an answer or a plan, and mends no failing check.
    turn = [call for call in done if call.time >= execution.prompted]
    edited = any(map(is_work, done if execution.reported_outcome else turn))
    if not edited or (verdict == "success" and outcomes.infer_outcome(done) == "failure"):
        return execution
    return sessions.update_execution(
        graph,
        execution,
        reported_outcome=verdict,
        evidence="the user's next prompt",
        reported_after=done[-1].id,
        settled=False,
    )


def catch_up(graph: Graph, tree: str, deadline: float, limit: int = CATCH_UP) -> None:
    """Learn from executions that have had no Stop, since an interrupted one never gets it."""
    for execution in sessions.unsettled_executions(graph, limit):
        settle(graph, tree, execution, deadline)
        if time.monotonic() >= deadline:
            break


@contextmanager
def as_if_caught_up(graph: Graph, tree: str, limit: int = CATCH_UP) -> Iterator[None]:
    """Let a reader see what `catch_up` would learn, and then take that back.

    While another process holds the lock, the reader sees the graph as it is.
    """
    with ExitStack() as trial:
        if sessions.unsettled_executions(graph, 1):  # or no lock is needed
            with graph.if_free():
                trial.enter_context(graph.transaction(keep=False))
                catch_up(graph, tree, NO_DEADLINE, limit)
        yield


def settle(graph: Graph, tree: str, execution: Execution, deadline: float = NO_DEADLINE) -> None:
    """Bring the task's one experience, and its lessons, up to date with its calls."""
    done = calls.calls_of(graph, execution.id)
    fixes = outcomes.find_fixes(done)
    edits = {failure: fix.edit for fix in fixes for failure in fix.failures}
    calls.link_resolutions(graph, execution.id, edits)
    if execution.task:
        task = experiences.get_task(graph, execution.task)
        edited = {path for call in done if call.edited for path in call.paths}
        private = ignored.private_files(graph.db, tree, edited, deadline)
        experience = outcomes.summarize(task, execution, done, private)
        regret = paths.regret(experience, experiences.candidates_of(graph, task.id))
        lessons = outcomes.draw_lessons(experience, fixes)
        experiences.put_experience(graph, experience._replace(regret=regret), lessons)
        retrieval.remember(graph.db, task.id, task.prompt, experience.files)
    sessions.update_execution(graph, execution, settled=True)


def learn_commit(
    graph: Graph, commit: str, when: float, message: str, files: Sequence[str]
) -> int | None:
    """Keep a commit as an experience with no outcome, and return its id. None if it is known."""
    files = [file for file in files if not ignored.is_private(file)]
    with graph.transaction():
        if experiences.has_source(graph, commit):
            return None
        task = experiences.add_task(graph, message, when, "git", commit)
        experiences.put_experience(graph, Experience(*task, files=tuple(files)))
        retrieval.remember(graph.db, task.id, task.prompt, files)
    return task.id


def prune(graph: Graph, at_most: int = -1) -> None:
    with graph.transaction():
        for task in pruning.prune(graph, at_most):
            search.remove(graph.db, task)
