"""Answers a hook's request: finds its project, and has its events recorded there.

Most of a hook's time goes on imports, so the engine is loaded only for an approved project.
"""

import os
import time
from collections import namedtuple
from collections.abc import Mapping

from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder, project_folder
from hardwon_cli.hook import GUARDS_FILE, STOPS_FOLDER
from hardwon_transcripts import agents, hooks

TYPE_CHECKING = False  # outside an approved project, a hook does not load `typing`
if TYPE_CHECKING:
    from hardwon_cli.hook.capture import Capture
    from hardwon_graph.store import Graph
    from hardwon_transcripts.events import HookEvent

NOTICE = "hardwon is not recording this project. Run `hardwon approve` in it to start."


class HookRequest(
    namedtuple(
        "HookRequest", "agent event payload environment deadline guards_only", defaults=(False,)
    )
):
    agent: str
    event: str  # empty if the payload names it
    payload: object  # parsed JSON
    environment: Mapping[str, str]  # the agent's
    deadline: float  # by `time.monotonic()`
    guards_only: bool  # nothing is to be recorded


class HookReply(namedtuple("HookReply", "context notice denial", defaults=("", "", ""))):
    context: str  # for the model
    notice: str  # for the user
    denial: str  # why a guard stops the call


class HookService:
    """Keeps the graphs that it opens until `close`, which a process about to exit can skip."""

    def __init__(self, *, is_alone: bool = True) -> None:
        self.graphs: list[Graph] = []
        self._is_alone = is_alone

    def close(self) -> None:
        while self.graphs:
            self.graphs.pop().close()

    def answer(self, request: HookRequest) -> HookReply:
        sent = request.agent, request.event, request.payload
        if request.agent not in hooks.AGENTS:
            raise Refusal(f"unknown agent: use one of {', '.join(hooks.AGENTS)}")
        folder = hooks.hook_folder(request.agent, request.payload) or os.getcwd()
        roots = list(map(projects.locate, hooks.hook_roots(request.agent, request.payload)))
        approved = (root for root in roots if projects.is_approved(root.project))
        checkout = next(approved, None) or projects.locate(folder)
        approval = projects.read_approval(checkout.project)
        if approval is None and (outer := projects.approved_around(checkout)):
            from hardwon_cli.hook.capture import knows_session

            # An agent that steps into a submodule is still working on the outer project's task.
            if knows_session(outer, hooks.read_hook(*sent)):
                checkout, approval = outer, projects.read_approval(outer.project)
        if request.guards_only:
            applies = approval and approval.approved and _has_guards(checkout)
            events = hooks.read_hook(*sent) if applies and hooks.can_deny(*sent) else []
            return HookReply(denial=_guard(request, checkout, events) if events else "")
        start = request.environment.get(agents.START_FOLDER_VARIABLE, "")
        moved = not roots and start not in ("", folder, checkout.tree)
        if moved and (left := projects.approved_beside(checkout, start)):
            self._capture(left, request).follow(hooks.read_hook(*sent))
        if approval is None:
            can_show = NOTICE in hooks.hook_reply(*sent, notice=NOTICE)
            is_due = can_show and projects.claim_notice(checkout.project, time.time())
            return HookReply(notice=NOTICE if is_due else "")
        if not approval.approved:
            return HookReply()
        events, log = hooks.read_hook(*sent), hooks.call_log(*sent)
        if not (events or log):
            return HookReply()
        if _has_guards(checkout) and (reason := _guard(request, checkout, events)):
            return HookReply(denial=reason)
        from hardwon_cli.hook.capture import is_elsewhere
        from hardwon_cli.live.secret_marks import mark_and_mask

        events, gaps = mark_and_mask(checkout.project, events), None
        if log or hooks.omits_prompts(request.agent, request.payload):
            from hardwon_cli.hook.gaps import Gaps

            gaps = Gaps(checkout, sent, events[-1].event if events else None)
        elsewhere = bool(roots) and is_elsewhere(checkout, roots, events[0])
        capture, can_speak = self._capture(checkout, request), hooks.takes_context(*sent)
        return HookReply(
            capture.record(events, can_speak=can_speak, elsewhere=elsewhere, gaps=gaps)
        )

    def _capture(self, checkout: projects.Checkout, request: HookRequest) -> "Capture":
        from hardwon_cli.hook.capture import Capture

        return Capture(self.graphs, checkout, request.deadline, is_alone=self._is_alone)


def _has_guards(checkout: projects.Checkout) -> bool:
    folders = (project_folder(checkout.project), home_folder())
    return any(os.path.exists(os.path.join(folder, GUARDS_FILE)) for folder in folders)


def _guard(request: HookRequest, checkout: projects.Checkout, events: "list[HookEvent]") -> str:
    """Why the call is denied, or nothing. Any error lets it through."""
    from hardwon_transcripts.events import ToolCall

    private = project_folder(checkout.project)
    try:
        for source in events:
            if not (isinstance(call := source.event, ToolCall) and call.command):
                continue
            if hooks.can_deny(request.agent, request.event, request.payload):
                from hardwon_cli.hook.guarding import denial

                return denial(checkout, source, call, knows_folder=hooks.names_folder(source.agent))
            if call.status != "blocked" and os.path.isdir(os.path.join(private, STOPS_FOLDER)):
                from hardwon_reflect.guards.stops import SessionStops

                SessionStops(private, source.session).follow_up(call)
    except Exception as error:
        from hardwon_cli.log import log_error

        log_error("guard", error)
    return ""
