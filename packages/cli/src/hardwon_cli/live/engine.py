"""The live loop: one event in, the graph brought up to date, and what the agent should hear.

An event may be missing, or come twice, as when a plugin and a project both have hooks. It is
committed before the advisers run, so that a fault in one of them cannot lose it. Imports are inside
the methods, so that a hook loads only what its event needs.
"""

import os
from typing import TYPE_CHECKING

from hardwon_cli.errors import Refusal
from hardwon_cli.live import NO_DEADLINE
from hardwon_cli.projects import Checkout
from hardwon_graph import calls, sessions
from hardwon_graph.records import Call, Execution, Origin, Session
from hardwon_graph.store import Graph
from hardwon_transcripts.events import HookEvent, Marker, Prompt, ToolCall

if TYPE_CHECKING:
    from hardwon_cli.settings import Settings

MAX_GAP_SECONDS = 900  # a longer silence within a turn is a wait for the user, or a clock's jump
LATE_SECONDS = 10  # by which a hook that the agent does not wait for can trail its call

_UNAWAITED = ("read", "search", "web", "plan")  # the calls that may have such a hook


def session_key(session: str, origin: Origin) -> str:
    """A session that is replayed from its transcript gets another key than the live one."""
    return session if origin == "live" else f"{origin}:{session}"


class Engine:
    """Records a project's events. For any `origin` but "live" it only learns, and says nothing."""

    def __init__(
        self,
        graph: Graph,
        checkout: Checkout,
        origin: Origin = "live",
        settings: "Settings | None" = None,
        deadline: float = NO_DEADLINE,
    ) -> None:
        self._graph = graph
        self._checkout = checkout
        self._origin = origin
        self._known_settings = settings
        self._deadline = deadline

    def handle(self, source: HookEvent, *, can_speak: bool = True) -> str:
        """Record one event, at its own time. Returns the advice, if the hook `can_speak`."""
        can_speak = can_speak and self._origin == "live"
        match source.event:
            case ToolCall() as call:
                return self._on_call(source, call, can_speak)
            case _ if source.subagent:  # its prompts and its stops are not the session's
                pass
            case Prompt(time, text):
                return self._on_prompt(source, time, text, can_speak)
            case Marker(_, "start"):
                self._on_start(source)
            case Marker(_, "compaction"):
                self._on_compaction(source)
            case Marker(time, kind):
                self._on_stop(source, time, worked=kind == "stop")
        return ""

    def handle_elsewhere(self, source: HookEvent, *, can_speak: bool = True) -> str:
        """For an event in another folder: record only what it did to this project's files."""
        match source.event:
            case ToolCall() as call:
                return self._on_call(source, call, can_speak, elsewhere=True)
            case Prompt(_, text):
                from hardwon_routing.prompts import starts_task

                if starts_task(text, after_task=True):
                    self.leave_task(source)
                return ""
        return self.handle(source)

    def reduce(self, source: HookEvent, event: ToolCall, *, elsewhere: bool) -> Call | None:
        """What there is to record of a call, if anything. This only reads the graph."""
        from hardwon_cli.live.calls import reduce_call
        from hardwon_transcripts.calls import stopped_by

        if stopped_by(event):  # our own denial says nothing about how the task is going
            return None
        call = reduce_call(self._graph, event, source, self._checkout)
        if elsewhere and (not call.paths or (event.command and not call.edited)):
            return None
        if elsewhere and event.command:  # the rest of the command, and its output, are not ours
            call = call._replace(category="edit", status="unknown", passed=None, error="")
        # Without an id, a running call could not be matched with its result.
        return None if call.status == "running" and not event.id else call

    def record_call(
        self, source: HookEvent, key: str | int, call: Call
    ) -> tuple[Execution, Call] | None:
        """Add a reduced call, or its result. None if it is known, or its turn has ended."""
        with self._graph.transaction():
            stored = self._store(self._session(source), key or os.urandom(8).hex(), call)
            if stored and stored[0].stopped:
                self._finish(stored[0])
                return None
            return stored

    def leave_task(self, source: HookEvent) -> None:
        """End the current task, because the session has begun a new one in another project."""
        with self._graph.transaction():
            execution = self._last_execution(source, self._origin)
            if execution and execution.task:
                self._finish(execution)
                sessions.start_execution(self._graph, execution.session, None, source.event.time)

    def adopt_prompt(self, source: HookEvent) -> None:
        """Record a prompt that no event announced. The calls made without a task become its own."""
        from hardwon_graph import experiences
        from hardwon_routing.prompts import starts_task

        assert isinstance(source.event, Prompt)
        graph, prompt = self._graph, experiences.mask_prompt(source.event.text)
        with graph.transaction():
            execution = self._last_execution(source, self._origin)
            if execution and not execution.task and not execution.stopped:
                if starts_task(source.event.text):
                    task = experiences.add_task(graph, prompt, execution.started, self._origin)
                    sessions.update_execution(graph, execution, task=task.id, settled=False)
                return
        if not self._is_resent(execution and execution._replace(stopped=False), prompt):
            self.handle(source, can_speak=False)

    def _on_start(self, source: HookEvent) -> None:
        with self._graph.transaction():
            self._session(source)
        self._list_files(anew=True)

    def _list_files(self, *, anew: bool) -> None:
        """Skipped inside a transaction, such as the backlog's: other hooks would have to wait."""
        if self._origin == "live" and not self._graph.db.in_transaction:
            from hardwon_cli.live.recall.listing import refresh_files
            from hardwon_graph.filenames import listing

            with self._graph.if_free():
                if anew or not listing(self._graph.db).complete:
                    refresh_files(self._graph, self._checkout.tree, self._deadline, patient=True)

    def _on_prompt(self, source: HookEvent, time: float, text: str, can_speak: bool) -> str:
        from hardwon_cli.live import learning
        from hardwon_cli.live.advice import briefing
        from hardwon_cli.live.recall import listing
        from hardwon_graph import experiences
        from hardwon_routing.prompts import starts_task

        graph, tree, prompt = self._graph, self._checkout.tree, experiences.mask_prompt(text)
        with graph.transaction():
            session = self._session(source)
            sessions.note_activity(graph, session.id)
            execution = sessions.current_execution(graph, session.id)
            execution = execution and learning.hear_user(graph, execution, prompt)
            resumed = "" if execution else self._backfilled_prompt(source)
            is_new = starts_task(text, after_task=bool(execution.task if execution else resumed))
            is_new = is_new and not self._is_resent(execution, prompt)
            if is_new or resumed:
                if execution:
                    self._finish(execution)
                task = experiences.add_task(
                    graph, prompt if is_new else resumed, time, self._origin
                )
                execution = sessions.start_execution(graph, session.id, task.id, time)
            elif execution:
                sessions.update_execution(
                    graph, execution, updated=time, prompted=time, stopped=False, settled=False
                )
        if not execution or self._origin != "live":
            return ""
        with graph.if_free(), graph.transaction():
            if is_new:
                learning.catch_up(graph, tree, self._deadline)
                listing.refresh_files(graph, tree, self._deadline)
                execution = briefing.begin(graph, tree, session, execution, self._settings())
            return self._advise(source, execution) if can_speak else ""
        return ""

    def _on_call(
        self, source: HookEvent, event: ToolCall, can_speak: bool, *, elsewhere: bool = False
    ) -> str:
        from hardwon_cli.live.calls import lesson_key

        call = self.reduce(source, event, elsewhere=elsewhere)
        stored = self.record_call(source, event.id, call) if call else None
        if not stored or not can_speak or stored[1].status == "running":
            return ""
        execution, call = stored
        return self._advise(source, execution, call, lesson_key(event, call))

    def _advise(
        self, source: HookEvent, execution: Execution, call: Call | None = None, error: str = ""
    ) -> str:
        from hardwon_cli.live.advice import Moment, advise

        graph, checkout = self._graph, self._checkout
        return advise(Moment(graph, checkout, source, execution, self._settings, call, error))

    def _on_compaction(self, source: HookEvent) -> None:
        if self._origin != "live":
            return
        from hardwon_cli.live.advice import briefing

        with self._graph.transaction():
            session = self._session(source)
            if not session.compacted:  # one compaction sends up to three events
                sessions.note_compaction(self._graph, session.id)
                execution = sessions.current_execution(self._graph, session.id)
                if execution and self._settings().context:
                    briefing.renew(self._graph, self._checkout.tree, execution)

    def _on_stop(self, source: HookEvent, time: float, *, worked: bool) -> None:
        with self._graph.transaction():
            if execution := self._last_execution(source, self._origin):
                if worked and not execution.stopped:
                    execution = self._advance(execution, time)
                self._finish(execution)
        if worked:
            self._list_files(anew=False)

    def _session(self, source: HookEvent) -> Session:
        key = session_key(source.session, self._origin)
        return sessions.open_session(
            self._graph, source.agent, key, source.event.time, self._origin
        )

    def _last_execution(self, source: HookEvent, origin: Origin) -> Execution | None:
        key = session_key(source.session, origin)
        session = sessions.find_session(self._graph, source.agent, key)
        return sessions.current_execution(self._graph, session.id) if session else None

    def _backfilled_prompt(self, source: HookEvent) -> str:
        """The task that a resumed session was at. A follow-up carries it on as a live task."""
        from hardwon_graph.experiences import get_task

        last = self._last_execution(source, "transcript")
        return get_task(self._graph, last.task).prompt if last and last.task else ""

    def _is_resent(self, execution: Execution | None, prompt: str) -> bool:
        """Whether this is the prompt of the task under way: sent twice, or again after Esc."""
        from hardwon_graph.experiences import get_task

        if not execution or not execution.task or execution.stopped:
            return False
        return get_task(self._graph, execution.task).prompt == prompt

    def _store(self, session: Session, key: str | int, call: Call) -> tuple[Execution, Call] | None:
        graph = self._graph
        if known := calls.find_call(graph, session.id, key):
            number, begun = known
            if begun.status != "running" or (call.status == "running" and not call.output_size):
                return None
            execution = sessions.get_execution(graph, number)
            duration = max(0.0, call.time - begun.time) if call.duration is None else call.duration
            call = calls.replace_call(graph, call._replace(id=begun.id, duration=duration))
        else:
            execution = self._execution_for(session, call.time)
            call = calls.add_call(graph, execution.id, key, call)
        if self._trails_its_turn(execution, call):
            return sessions.update_execution(graph, execution, settled=False), call
        if session.compacted:
            sessions.note_activity(graph, session.id)
        return self._advance(execution, call.time), call

    def _execution_for(self, session: Session, time: float) -> Execution:
        """The current one, unless the next prompt has overtaken the call."""
        graph = self._graph
        if not (execution := sessions.current_execution(graph, session.id)):
            return sessions.start_execution(graph, session.id, None, time)
        overtaken = self._origin == "live" and 0 < execution.started - time < LATE_SECONDS
        earlier = calls.execution_at(graph, session.id, time) if overtaken else None
        return sessions.get_execution(graph, earlier) if earlier else execution

    def _trails_its_turn(self, execution: Execution, call: Call) -> bool:
        """Whether the call is of a turn that has ended, and no sign of a new one."""
        if self._origin != "live" or not execution.stopped or call.subagent:
            return False
        unawaited = call.category in _UNAWAITED and call.status != "running"
        return -MAX_GAP_SECONDS < call.time - execution.updated < LATE_SECONDS * unawaited

    def _advance(self, execution: Execution, time: float) -> Execution:
        """Count the time worked. The experience is now out of date."""
        gap = time - execution.updated
        if -MAX_GAP_SECONDS < gap < 0:  # hooks that run at once overtake each other
            time = execution.updated
        worked = 0.0 if execution.stopped else min(max(gap, 0.0), MAX_GAP_SECONDS)
        return sessions.update_execution(
            self._graph,
            execution,
            updated=time,
            seconds=execution.seconds + worked,
            stopped=False,
            settled=False,
        )

    def _finish(self, execution: Execution) -> None:
        from hardwon_cli.live import learning

        learning.finish(self._graph, self._checkout.tree, execution, self._deadline)

    def _settings(self) -> "Settings":
        from hardwon_cli.settings import Settings, load_settings

        try:
            self._known_settings = self._known_settings or load_settings()
        except Refusal as error:  # a mistake in the file is no reason to stop recording
            from hardwon_cli.log import log_error

            log_error("hook", error)
            self._known_settings = Settings()
        return self._known_settings
