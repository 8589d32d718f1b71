"""Takes a hook's events to the project's graph, and carries on past a locked or a damaged one."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from hardwon_cli.errors import Refusal
from hardwon_cli.live.engine import Engine
from hardwon_cli.projects import Checkout, graph_path, locate, read_approval
from hardwon_graph.errors import (
    DamagedGraph,
    LockedGraph,
    NewerGraph,
    RemovedGraph,
    UnavailableGraph,
)
from hardwon_graph.sessions import find_session
from hardwon_graph.store import BRIEF_WAIT_SECONDS, Graph, backlog_folder, inode, is_overwritten
from hardwon_transcripts.events import HookEvent, ToolCall

RETRY_SECONDS = 0.02  # for a lock that this hook, or one before it, has waited for in vain
LAST_LOOKS = 3  # at the backlog, to which others may add while this hook empties it

_left_open: list[Graph] = []  # until the process exits: dropping a graph would close it


def capture(
    checkout: Checkout, events: Sequence[HookEvent], *, can_speak: bool, elsewhere: bool = False
) -> str:
    """Record the events, and return what the agent should hear. For a process about to exit.

    Those that the graph cannot take at once are put aside for the next writer.
    """
    path = graph_path(checkout.project)
    rest, said = list(events), list[str]()

    def record() -> None:
        graph = _open(path)
        engine = Engine(graph, checkout)
        handle = engine.handle_elsewhere if elsewhere else engine.handle
        if _catch_up(graph, checkout):  # or these events would overtake earlier ones
            with graph.translating():
                while rest:
                    said.append(handle(rest[0], can_speak=can_speak))
                    del rest[0]

    try:
        _past_damage(path, record)
    except (LockedGraph, RemovedGraph):
        pass
    except UnavailableGraph as error:
        _log(error)
    if rest:
        from hardwon_cli.live.waiting import put_aside

        put_aside(checkout, rest, elsewhere=elsewhere)
    # Every hook looks again, so that the last of a crowd leaves nothing waiting.
    with suppress(UnavailableGraph):
        for _ in range(LAST_LOOKS):
            if not (_has_backlog(path) and _catch_up(_open(path), checkout)):
                break
    if _left_open:
        _left_open[-1].trim_log()
    return "\n\n".join(filter(None, said))


def follow(left: Checkout, events: Sequence[HookEvent]) -> None:
    """Record what a session does to the project that it began in, from a folder outside it."""
    if knows_session(left, events):
        capture(left, events, can_speak=False, elsewhere=True)


def knows_session(checkout: Checkout, events: Sequence[HookEvent]) -> bool:
    """Whether the events are of a session that this project has been recording."""
    path = graph_path(checkout.project)
    if events and _has_backlog(path):  # first, as entries leave it only once they are in the graph
        from hardwon_cli.live.waiting import has_session

        if has_session(path, events[0]):
            return True
    if not events or inode(path) is None:
        return False
    with Graph(path, wait=BRIEF_WAIT_SECONDS) as graph:
        return find_session(graph, events[0].agent, events[0].session) is not None


def is_elsewhere(checkout: Checkout, roots: Sequence[Checkout], source: HookEvent) -> bool:
    """Whether an event in a workspace of several `roots` may be another's than `checkout`'s."""
    if isinstance(call := source.event, ToolCall):
        names_a_file = bool(call.paths) and not call.command
        return names_a_file or locate(call.cwd).project != checkout.project
    # A prompt is the whole workspace's.
    return any(not a.approved for root in roots if (a := read_approval(root.project)))


def _has_backlog(path: str) -> bool:
    if not os.path.isdir(backlog_folder(path)):
        return False
    from hardwon_graph import backlog

    return backlog.size(path) > 0


def _open(path: str) -> Graph:
    _left_open.append(Graph(path, wait=RETRY_SECONDS if _has_backlog(path) else BRIEF_WAIT_SECONDS))
    return _left_open[-1]


def _catch_up(graph: Graph, checkout: Checkout) -> bool:
    """Write one batch of the events that wait. Returns whether none is left."""
    if not _has_backlog(graph.path):
        return True
    from hardwon_cli.live.waiting import write_batch

    return write_batch(graph, checkout)


def _past_damage(path: str, record: Callable[[], None]) -> None:
    """Run `record`. If it meets a damaged graph, set that aside and run it again."""
    found = inode(path)
    if not is_overwritten(path):
        try:
            return record()
        except (NewerGraph, UnavailableGraph):
            raise
        except Exception as error:
            while _left_open:  # Windows does not rename an open file
                _left_open.pop().close()
            damaged = isinstance(error, DamagedGraph) or _is_damaged(path)
            if not damaged and found in (None, inode(path)):  # or another hook has set it aside
                raise
    from hardwon_cli.live.storage import set_aside

    _log(Refusal(set_aside(path, found, BRIEF_WAIT_SECONDS)))
    return record()


def _is_damaged(path: str) -> bool:
    """Garbage that SQLite takes for data can cause any error at all."""
    from hardwon_graph.damage import check

    try:
        check(path, RETRY_SECONDS)
    except DamagedGraph:
        return True
    return False


def _log(error: Exception) -> None:
    from hardwon_cli.log import log_error

    with suppress(OSError):  # a full disk takes the log with it
        log_error("hook", error)
