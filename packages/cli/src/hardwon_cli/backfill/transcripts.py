"""Learns from a project's past sessions, by replaying them through the live engine."""

import heapq
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hardwon_cli.backfill.pacing import Pacer
from hardwon_cli.live.engine import Engine, session_key
from hardwon_cli.live.recall import listing
from hardwon_cli.projects import Checkout
from hardwon_graph import calls, experiences, sessions
from hardwon_graph.store import Graph
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import Event, HookEvent, Marker, Prompt, ToolCall
from hardwon_transcripts.projects import find_checkout
from hardwon_transcripts.sessions import Session


@dataclass
class Replayed:
    experiences: int = 0  # new ones
    sessions: int = 0  # replayed, whole or from where an earlier run left off
    known: int = 0  # sessions that hooks or an earlier run have recorded


def newest(found: Iterable[Session], limit: int) -> set[tuple[str, str]]:
    """The agent and id of the sessions that ended last."""
    ends = ((session.end, session.agent, session.id) for session in found if session.events)
    return {(agent, key) for _, agent, key in heapq.nlargest(limit, ends)}


def replay_sessions(graph: Graph, checkout: Checkout, found: Iterable[Session]) -> Replayed:
    """Record what is not recorded yet. A session is replayed only up to where hooks saw it."""
    replayed, pacer = Replayed(), Pacer(graph)
    for session in found:
        if not any(map(_is_work, session.events)):
            continue
        if events := _unrecorded(graph, mask_secrets(session)):
            before = _learned_in(graph, session)
            _replay(graph, pacer, checkout, session, events)
            replayed.experiences += len(_learned_in(graph, session) - before)
            replayed.sessions += 1
        else:
            replayed.known += 1
    if replayed.sessions:
        listing.refresh_files(graph, checkout.tree, patient=True)
    return replayed


def _learned_in(graph: Graph, session: Session) -> set[int]:
    known = sessions.find_session(graph, session.agent, session_key(session.id, "transcript"))
    return experiences.learned_in(graph, known.id) if known else set()


def _unrecorded(graph: Graph, session: Session) -> list[Event]:
    events = _before_hooks(graph, session)
    if known := sessions.find_session(graph, session.agent, session_key(session.id, "transcript")):
        last = sessions.last_active(graph, known.id)
        events = [event for event in events if event.time > last]
    return events if any(map(_is_work, events)) else []


def _before_hooks(graph: Graph, session: Session) -> list[Event]:
    """Up to the last call that hooks missed: a transcript dates an event before its hook does."""
    live = sessions.find_session(graph, session.agent, session.id)
    if not live:
        return session.events
    end = 0
    for position, event in enumerate(session.events):
        if isinstance(event, ToolCall):
            if event.time >= live.started or calls.find_call(graph, live.id, event.id):
                break
            end = position + 1
    return session.events[:end]


def _is_work(event: Event) -> bool:
    return isinstance(event, Prompt | ToolCall)


def _replay(
    graph: Graph, pacer: Pacer, checkout: Checkout, session: Session, events: Sequence[Event]
) -> None:
    own = find_checkout(session.cwd) if os.path.isdir(session.cwd) else None
    if own and own[1] == checkout.project:
        checkout = Checkout(*own)
    else:
        events = [
            _moved(e, session, checkout.tree) if isinstance(e, ToolCall) else e for e in events
        ]
    engine = Engine(graph, checkout, "transcript")

    def store(group: list[Event]) -> None:
        for event in group:
            engine.handle(HookEvent(session.agent, session.id, session.cwd, event))

    pacer.write(_same_time_groups([*events, Marker(events[-1].time, "end")]), store)


def _same_time_groups(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Keeps events of the same time together, since an interrupted run resumes by time."""
    group: list[Event] = []
    for event in events:
        if group and _is_work(event) and event.time > group[-1].time:
            yield group
            group = []
        group.append(event)
    yield group


def _moved(call: ToolCall, session: Session, tree: str) -> ToolCall:
    """A call from a deleted worktree or another clone, as if it had been made in `tree`."""

    def here(path: str) -> str:
        inside = relative_path(path, session, call.cwd)
        return os.path.join(call.cwd, path) if inside is None else os.path.join(tree, inside)

    return call._replace(paths=tuple(map(here, call.paths)), cwd=here("."))
