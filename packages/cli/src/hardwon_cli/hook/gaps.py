"""Records from the agent's transcript what its hooks have left out: calls, or the prompt."""

import os

from hardwon_cli.home import home_folder
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.secret_marks import mark_and_mask
from hardwon_cli.projects import Checkout, locate
from hardwon_graph import calls, sessions
from hardwon_graph.records import Execution
from hardwon_graph.store import Graph
from hardwon_transcripts import hooks
from hardwon_transcripts.events import Event, HookEvent, Marker, Prompt, ToolCall

MAX_CALLS = 200  # that one hook compares with the graph
UNKNOWN_PROMPT = "Headless run, prompt unknown, which edited "
MAX_NAMED_FILES = 5  # after that


class Gaps:
    """What may be missing from the graph before one hook's own `event`, if it has any."""

    def __init__(
        self, checkout: Checkout, sent: tuple[str, str, object], event: Event | None
    ) -> None:
        self._checkout = checkout
        self._sent = sent
        self._event = event
        self._agent, self._session, self._subagent = hooks.hook_sender(sent[0], sent[2])
        self._ends = isinstance(event, Marker) and event.kind == "end"

    def fill(self, graph: Graph, engine: Engine, *, can_speak: bool) -> list[str]:
        """Returns the advice on the calls that it found."""
        log = hooks.call_log(*self._sent)
        omits_prompts = hooks.omits_prompts(self._sent[0], self._sent[2])
        if not (log or omits_prompts):
            return []
        session = sessions.find_session(graph, self._agent, self._session)
        execution = sessions.current_execution(graph, session.id) if session else None
        if omits_prompts:
            self._add_prompt(graph, engine, execution)
        if not (log and execution and _may_read()):
            return []
        stored = calls.call_statuses(graph, execution.id)
        order, missed = self._compare(stored, execution, log)
        # After an edit that has worked, advice on the attempts before it would be stale.
        own = self._event
        can_speak &= isinstance(own, ToolCall) and (own.category, own.status) != ("edit", "ok")
        said = []
        for source in mark_and_mask(self._checkout.project, [*map(self._sent_as, missed)]):
            handle = engine.handle if self._is_here(source.cwd) else engine.handle_elsewhere
            said.append(handle(source, can_speak=can_speak))
        stored = calls.call_statuses(graph, execution.id) if missed else stored
        if [key for key in stored if key in order] != [key for key in order if key in stored]:
            with graph.transaction():
                calls.put_in_order(graph, execution.id, list(order))
        return said

    def _compare(
        self, stored: dict[int, str], execution: Execution, log: "hooks.CallLog"
    ) -> tuple[dict[int, None], list[ToolCall]]:
        """The short keys of this turn's calls in their true order, and the calls to record."""
        own = self._event.id if isinstance(self._event, ToolCall) else ""
        # What was done between two turns may have been done with capture switched off.
        is_between = self._ends or isinstance(self._event, Prompt)
        since = max(execution.started, execution.prompted)
        until = execution.updated if is_between and execution.stopped else float("inf")
        keys, missed = [], []
        for _, call_id in zip(range(MAX_CALLS), log.ids(), strict=False):
            status = stored.get(key := calls.short_key(call_id))
            if status in (None, "running") and call_id != own:
                if (began := log.began(call_id)) < since:
                    break
                if began <= until and _is_news(call := log.call(call_id), status, is_between):
                    missed.append(call)
            keys.append(key)
        return dict.fromkeys(reversed(keys)), missed[::-1]

    def _add_prompt(self, graph: Graph, engine: Engine, execution: Execution | None) -> None:
        event, (agent, _, payload) = self._event, self._sent
        is_call = isinstance(event, ToolCall)
        is_open = execution and execution.task and not (execution.stopped and is_call)
        # In a workspace of several roots, the prompt may be about another project.
        if not event or is_open or not (is_call or self._ends) or hooks.hook_roots(agent, payload):
            return
        text = hooks.last_prompt(agent, payload) if _may_read() else ""
        if not text and self._ends and execution and not execution.stopped:
            done = calls.calls_of(graph, execution.id)
            files = [*dict.fromkeys(path for call in done if call.edited for path in call.paths)]
            text = UNKNOWN_PROMPT + ", ".join(files[:MAX_NAMED_FILES]) if files else ""
        if text and (execution or is_call):
            prompt = self._sent_as(Prompt(event.time, text))
            engine.adopt_prompt(*mark_and_mask(self._checkout.project, [prompt]))

    def _sent_as(self, event: Prompt | ToolCall) -> HookEvent:
        cwd = event.cwd if isinstance(event, ToolCall) else ""
        return HookEvent(self._agent, self._session, cwd, event, self._subagent)

    def _is_here(self, cwd: str) -> bool:
        tree, project = self._checkout
        return cwd in ("", tree) or locate(cwd).project == project


def _is_news(call: ToolCall, stored_status: str | None, is_between_turns: bool) -> bool:
    """A call without a result is left to its own hook, unless it was interrupted with its turn."""
    if call.status != "running":
        return True
    return not stored_status and (is_between_turns or bool(call.output))


def _may_read() -> bool:
    """The setting `read_transcripts`. Parsing the file is slow, so it is searched first."""
    path = os.path.join(home_folder(), "config.toml")
    if not os.path.isfile(path):
        return True
    with open(path, "rb") as file:
        if b"transcripts" not in file.read().replace(b"\0", b""):  # it may be UTF-16
            return True
    from hardwon_cli.settings import load_settings

    return load_settings().read_transcripts
