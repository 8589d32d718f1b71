"""Takes a hook's events to the project's graph, and carries on past a locked or a damaged one."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon_cli.errors import Refusal
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.secret_marks import mark_and_mask
from hardwon_cli.projects import Checkout, graph_path, locate, read_approval
from hardwon_graph.errors import (
    DamagedGraph,
    GraphError,
    LockedGraph,
    NewerGraph,
    RemovedGraph,
    UnavailableGraph,
)
from hardwon_graph.sessions import find_session
from hardwon_graph.store import BRIEF_WAIT_SECONDS, Graph, backlog_folder, inode, is_overwritten
from hardwon_transcripts.events import HookEvent, ToolCall

if TYPE_CHECKING:
    from hardwon_cli.hook.gaps import Gaps

RETRY_SECONDS = 0.02  # for a lock that this hook, or one before it, has waited for in vain
BACKLOG_ROUNDS = 3  # other hooks may add to the backlog while this one empties it


class Capture:
    """Writes one request's events to one project. It adds each graph that it opens to `opened`."""

    def __init__(
        self, opened: list[Graph], checkout: Checkout, deadline: float, *, is_alone: bool = True
    ) -> None:
        self._is_alone = is_alone  # no other part of this process can have the graph open
        self._opened = opened
        self._checkout = checkout
        self._deadline = deadline
        self._path = graph_path(checkout.project)

    def record(
        self,
        events: list[HookEvent],
        *,
        can_speak: bool,
        elsewhere: bool = False,
        gaps: "Gaps | None" = None,
    ) -> str:
        """Returns the advice. Events that the graph cannot take at once go into its backlog."""
        rest, said = list(events), list[str]()

        def write() -> None:
            graph = self._open()
            engine = Engine(graph, self._checkout, deadline=self._deadline)
            handle = engine.handle_elsewhere if elsewhere else engine.handle
            if self._write_backlog(graph):  # or these events would overtake earlier ones
                if gaps:
                    said.extend(_fill(gaps, graph, engine, can_speak))
                with graph.translating():
                    while rest:
                        said.append(handle(rest[0], can_speak=can_speak))
                        del rest[0]

        try:
            self._retry_if_damaged(write)
        except (LockedGraph, RemovedGraph):
            pass
        except UnavailableGraph as error:
            from hardwon_cli.log import log_error

            log_error("hook", error)
        if rest:
            from hardwon_cli.live.waiting import put_aside

            put_aside(self._checkout, rest, elsewhere=elsewhere)
        # When many hooks run at once, this lets the last of them empty the backlog.
        with suppress(UnavailableGraph):
            for _ in range(BACKLOG_ROUNDS):
                if not (_has_backlog(self._path) and self._write_backlog(self._open())):
                    break
        if self._opened:
            self._opened[-1].trim_log()
        return "\n\n".join(filter(None, said))

    def follow(self, events: list[HookEvent]) -> None:
        """Record what a session that began in this project does to it from another folder."""
        events = mark_and_mask(self._checkout.project, events)
        if knows_session(self._checkout, events):
            self.record(events, can_speak=False, elsewhere=True)

    def _open(self) -> Graph:
        wait = RETRY_SECONDS if _has_backlog(self._path) else BRIEF_WAIT_SECONDS
        self._opened.append(Graph(self._path, wait=wait))
        return self._opened[-1]

    def _write_backlog(self, graph: Graph) -> bool:
        """Write one batch of the events that wait. Returns whether none is left."""
        if not _has_backlog(self._path):
            return True
        from hardwon_cli.live.waiting import write_batch

        return write_batch(graph, self._checkout, self._deadline)

    def _retry_if_damaged(self, write: Callable[[], None]) -> None:
        """Run `write`. If it meets a damaged graph, set that aside and run it again."""
        path, found = self._path, inode(self._path)
        if not (self._is_alone and is_overwritten(path)):
            try:
                return write()
            except (NewerGraph, UnavailableGraph):
                raise
            except Exception as error:
                while self._opened:  # Windows does not rename an open file
                    self._opened.pop().close()
                damaged = isinstance(error, DamagedGraph) or _is_damaged(path)
                if not damaged and found in (None, inode(path)):  # or another hook set it aside
                    raise
        from hardwon_cli.live.storage import set_aside
        from hardwon_cli.log import log_error

        log_error("hook", Refusal(set_aside(path, found, BRIEF_WAIT_SECONDS)))
        return write()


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
    """Whether an event in a workspace of several `roots` may belong to another project."""
    if isinstance(call := source.event, ToolCall):
        names_a_file = bool(call.certain_paths) and not call.command
        return names_a_file or locate(call.cwd).project != checkout.project
    # A prompt belongs to every root, so it counts as elsewhere if any of them was revoked.
    return any(not a.approved for root in roots if (a := read_approval(root.project)))


def _fill(gaps: "Gaps", graph: Graph, engine: Engine, can_speak: bool) -> list[str]:
    """A transcript that is not understood is no reason to lose the hook's own events."""
    try:
        with graph.translating():
            return gaps.fill(graph, engine, can_speak=can_speak)
    except GraphError:
        raise
    except Exception as error:
        from hardwon_cli.log import log_error

        log_error("reading the transcript", error)
        return []


def _has_backlog(path: str) -> bool:
    if not os.path.isdir(backlog_folder(path)):
        return False
    from hardwon_graph import backlog

    return backlog.size(path) > 0


def _is_damaged(path: str) -> bool:
    """Garbage that SQLite takes for data can cause any error at all."""
    from hardwon_graph.damage import check

    try:
        check(path, RETRY_SECONDS)
    except DamagedGraph:
        return True
    return False
