"""A project's graph as a file: opening it for a command, and deleting it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.home import make_private_folder, project_folder
from hardwon_cli.projects import graph_path
from hardwon_graph import backlog, damage
from hardwon_graph.errors import DamagedGraph, GraphError, RemovedGraph, UnavailableGraph
from hardwon_graph.store import WAIT_SECONDS, Graph, inode


@contextmanager
def open_graph(project: str, *, create: bool = False) -> Iterator[Graph]:
    """The project's graph. If it has none, an empty one in memory, unless asked to `create` it.

    The events that hooks have put aside are recorded first, and again at the end, unless another
    process holds the lock.
    """
    path = graph_path(project)
    if create:
        make_private_folder(os.path.dirname(path))
    found = inode(path)
    on_disk = create or found is not None or backlog.size(path)
    with _refusing():
        try:
            with Graph(path if on_disk else ":memory:") as graph:
                graph.suit_volume()
                _write_backlog(graph, project)
                yield graph
                _write_backlog(graph, project)
        except DamagedGraph as error:
            raise Refusal(f"{set_aside(path, found)} Run the command again.") from error


def set_aside(path: str, damaged: int | None, wait: float = WAIT_SECONDS) -> str:
    """Move a damaged graph out of the way, and say so."""
    aside = damage.set_aside(path, damaged, wait)
    return f"The database was damaged, and has been set aside{f' as {aside}' if aside else ''}."


def set_aside_if_damaged(project: str) -> str:
    """Read the whole graph, as ordinary use may never meet the damage. Says what was done."""
    path = graph_path(project)
    if (found := inode(path)) is not None:
        try:
            damage.check(path)
        except DamagedGraph:
            with _refusing():
                return set_aside(path, found)
        except GraphError:  # opening it names the cause
            pass
    return ""


def last_capture(project: str) -> dict[str, float]:
    """When a hook last recorded something, for each agent."""
    from hardwon_graph.summary import last_captures

    with open_graph(project) as graph:
        return last_captures(graph)


def left_behind() -> list[str]:
    """The projects that have a graph and whose folder is gone, the latest approved first."""
    try:
        known = sorted(projects.known_projects(), key=lambda approval: -approval.since)
    except Refusal:  # one of them is of a newer format, which is no matter for this project
        return []
    gone = (approval.project for approval in known if not os.path.exists(approval.project))
    return [old for old in gone if os.path.exists(graph_path(old))]


def take_over(project: str, old: str) -> None:
    """Give `project` the graph that was recorded of it before it moved from `old`."""
    before = projects.read_approval(old)
    if not before or not os.path.exists(graph_path(old)):
        raise Refusal(f"Nothing is recorded of {old}. `hardwon status --all` lists the projects.")
    if os.path.exists(graph_path(project)):
        raise Refusal(f"{project} has a record of its own. To delete that: hardwon forget --yes")
    from hardwon_graph import removal

    with open_graph(old):  # which records what waits
        make_private_folder(os.path.dirname(graph_path(project)))
    with _refusing():
        removal.move(graph_path(old), graph_path(project))
    projects.write_approval(before._replace(project=project))
    projects.remove_approval(old)


def forget(project: str) -> bool:
    """Delete the graph, and all that was put or set aside. Returns whether there was any."""
    from shutil import rmtree

    from hardwon_graph import removal
    from hardwon_reflect.guards import STOPS_FOLDER

    rmtree(os.path.join(project_folder(project), STOPS_FOLDER), ignore_errors=True)
    with _refusing():
        deleted = removal.delete(graph_path(project))
    if deleted and (approval := projects.read_approval(project)):
        projects.write_approval(approval._replace(since=time.time()))
    return deleted


@contextmanager
def _refusing() -> Iterator[None]:
    """Turn the graph's errors into refusals that say what to do."""
    try:
        yield
    except RemovedGraph as error:
        raise Refusal(
            "The project's record was deleted or set aside while this ran, so nothing that this "
            "wrote is kept. Run the command again."
        ) from error
    except UnavailableGraph as error:
        advice = "Close what holds it, check its permissions and the free space, and try again."
        raise Refusal(f"{error}. {advice}") from error
    except GraphError as error:
        raise Refusal(str(error)) from error


def _write_backlog(graph: Graph, project: str) -> None:
    if backlog.size(graph.path):
        from hardwon_cli.live.waiting import write_batch

        with graph.if_free():
            while not write_batch(graph, projects.Checkout(project, project)):
                pass
