"""The live loop: one event in, the graph brought up to date, and what the agent should hear.

Any event may come twice, as when a plugin and a project both have hooks, or not at all. An event is
committed before any advice on it is worked out, so that no fault there can lose it, and the advice
is left out if another process has the graph by then. What only some events need is imported where
they need it.
"""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon_cli.errors import Refusal
from hardwon_cli.projects import Checkout
from hardwon_graph import calls, sessions
from hardwon_graph.records import Call, Execution, Origin, Session
from hardwon_graph.store import Graph
from hardwon_transcripts.events import HookEvent, Marker, Prompt, ToolCall

if TYPE_CHECKING:
    from hardwon_cli.settings import Settings

MAX_GAP_SECONDS = 900  # a longer silence within a turn is a wait for the user, or a clock's jump


def session_key(session: str, origin: Origin) -> str:
    """What is replayed of a session is kept apart from what hooks see of it."""
    return session if origin == "live" else f"{origin}:{session}"


class Engine:
    """Records a project's events. For any `origin` but "live" it only learns, and says nothing."""

    def __init__(
        self,
        graph: Graph,
        checkout: Checkout,
        origin: Origin = "live",
        settings: "Settings | None" = None,
    ) -> None:
        self._graph = graph
        self._checkout = checkout
        self._origin = origin
        self._given_settings = settings

    def handle(self, source: HookEvent, *, can_speak: bool = True) -> str:
        """Record one event, at its own time. Unless `can_speak`, what there is to say waits."""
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
        """Of an event in another folder, record only what it did to this project's files."""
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

        call = reduce_call(self._graph, event, source, self._checkout)
        if elsewhere and (not call.paths or (event.command and not call.edited)):
            return None
        if elsewhere and event.command:  # the rest of the command, and its output, are not ours
            call = call._replace(category="edit", status="unknown", passed=None, error="")
        # Without an id, its end could not be told from another call.
        return None if call.status == "running" and not event.id else call

    def record_call(
        self, source: HookEvent, key: str | int, call: Call
    ) -> tuple[Execution, Call] | None:
        """Add a reduced call, or its result. None if that is known: the first result stands."""
        with self._graph.transaction():
            return self._store(self._session(source), key or os.urandom(8).hex(), call)

    def leave_task(self, source: HookEvent) -> None:
        """A task begun elsewhere is not kept, but ends this one, which must not get its calls."""
        from hardwon_cli.live import learning

        with self._graph.transaction():
            execution = self._last_execution(source, self._origin)
            if execution and execution.task:
                learning.finish(self._graph, self._checkout.tree, execution)
                sessions.start_execution(self._graph, execution.session, None, source.event.time)

    def _on_start(self, source: HookEvent) -> None:
        with self._graph.transaction():
            self._session(source)
        self._list_files(anew=True)

    def _list_files(self, *, anew: bool) -> None:
        """Not in a transaction, such as the backlog's: every other hook would wait for it."""
        if self._origin == "live" and not self._graph.db.in_transaction:
            from hardwon_cli.live.recall.listing import refresh_files
            from hardwon_graph.filenames import listing

            with self._graph.if_free():
                if anew or not listing(self._graph.db).complete:
                    refresh_files(self._graph.db, self._checkout.tree, patient=True)

    def _on_prompt(self, source: HookEvent, time: float, text: str, can_speak: bool) -> str:
        from hardwon_cli.live import learning
        from hardwon_cli.live.advice import briefing
        from hardwon_graph import experiences
        from hardwon_routing.prompts import starts_task

        graph, prompt = self._graph, experiences.mask_prompt(text)
        with graph.transaction():
            session = self._session(source)
            sessions.note_activity(graph, session.id)
            execution = sessions.current_execution(graph, session.id)
            resumed = "" if execution else self._backfilled_prompt(source)
            is_new = starts_task(text, after_task=bool(execution.task if execution else resumed))
            is_new = is_new and not self._is_resent(execution, prompt)
            if is_new or resumed:
                if execution:
                    learning.finish(graph, self._checkout.tree, execution)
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
                learning.catch_up(graph, self._checkout.tree)
                briefing.begin(graph, self._checkout.tree, session, execution, self._settings)
            return self._take_context(execution) if can_speak else ""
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
        advice = self._advise(source, execution, call, lesson_key(event, call))
        return "\n\n".join(filter(None, advice))

    def _advise(self, source: HookEvent, execution: Execution, call: Call, error: str) -> list[str]:
        from hardwon_cli.live.advice import rules

        graph, checkout = self._graph, self._checkout
        if execution.held_out:
            return []
        with graph.if_free(), graph.transaction():
            context = "" if call.subagent else self._take_context(execution)
            said = rules.rules(graph, checkout, source, execution, error)
            trouble = rules.watch(graph, execution, call)
            if trouble and self._settings.alerts:
                return [context, said, rules.alert(graph, checkout, execution, trouble)]
            return [context, said]
        return []

    def _on_compaction(self, source: HookEvent) -> None:
        if self._origin != "live":
            return
        from hardwon_cli.live.advice import briefing

        with self._graph.transaction():
            session = self._session(source)
            if not session.compacted:  # one compaction sends up to three events
                sessions.note_compaction(self._graph, session.id)
                execution = sessions.current_execution(self._graph, session.id)
                if execution and self._settings.context:
                    briefing.renew(self._graph, self._checkout.tree, execution)

    def _on_stop(self, source: HookEvent, time: float, *, worked: bool) -> None:
        from hardwon_cli.live import learning

        with self._graph.transaction():
            if execution := self._last_execution(source, self._origin):
                if worked and not execution.stopped:
                    execution = self._advance(execution, time)
                learning.finish(self._graph, self._checkout.tree, execution)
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
            execution = sessions.current_execution(graph, session.id) or sessions.start_execution(
                graph, session.id, None, call.time
            )
            call = calls.add_call(graph, execution.id, key, call)
        if session.compacted:
            sessions.note_activity(graph, session.id)
        return self._advance(execution, call.time), call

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

    def _take_context(self, execution: Execution) -> str:
        if not sessions.awaits_context(self._graph, execution.id):
            return ""
        from hardwon_graph.contexts import take_context

        context = take_context(self._graph, execution.id)
        if not context:
            return ""
        sessions.note_told(self._graph, execution.session, context.topics)
        return context.text

    @cached_property
    def _settings(self) -> "Settings":
        from hardwon_cli.settings import Settings, load_settings

        try:
            return self._given_settings or load_settings()
        except Refusal as error:  # a slip in the file is no reason to stop recording
            from hardwon_cli.log import log_error

            log_error("hook", error)
            return Settings()
