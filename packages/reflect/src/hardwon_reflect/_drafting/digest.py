"""What the signals, the drafts and the tallies all ask of a session, worked out once."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from hardwon_reflect import tuning
from hardwon_reflect._drafting import evidence
from hardwon_reflect._drafting.edits import searches_before_edit
from hardwon_reflect._drafting.sightings import Name, Sighting
from hardwon_reflect._fixes.failures import Failure, failures
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.calls import stopped_by
from hardwon_transcripts.events import HookReport, Prompt, ToolCall
from hardwon_transcripts.sessions import Session

_Detail = TypeVar("_Detail")
_TIME = attrgetter("time")


class Digest:
    def __init__(self, session: Session) -> None:
        self.session = session = mask_secrets(session)
        # A call that one of our own guards stopped is no struggle, and teaches nothing new.
        self.calls = [call for call in session.calls if not (call.blocker and stopped_by(call))]
        self.stopped_by = {
            name for call in session.calls if call.blocker for name in stopped_by(call)
        }
        self.commands = [call for call in self.calls if call.command]
        self.hooks = [event for event in session.events if isinstance(event, HookReport)]
        self.searches = searches_before_edit(self.calls)
        self.tokens = session.tokens

    @cached_property
    def failures(self) -> list[Failure]:
        """Of shell commands, whether or not an exit code showed it."""
        return failures(self.commands, self.session)

    @cached_property
    def tool_failures(self) -> list[ToolCall]:
        """Of every tool but the shell."""
        return [call for call in self.calls if call.status == "failed" and not call.command]

    @cached_property
    def blocked(self) -> list[ToolCall]:
        return [call for call in self.calls if call.status == "blocked"]

    @cached_property
    def worked(self) -> list[ToolCall]:
        failed = {id(failure.call) for failure in self.failures}
        return [call for call in self.calls if call.status == "ok" and id(call) not in failed]

    @cached_property
    def prompts(self) -> list[Prompt]:
        return [event for event in self.session.events if isinstance(event, Prompt)]

    @cached_property
    def top_names(self) -> set[str]:
        """The files and folders in the project's root that the session came across."""
        places = {
            (path, "" if path[:1] == "/" else call.cwd)
            for call in self.worked
            for path in call.certain_paths
        }
        places |= {(call.cwd, "") for call in self.calls}
        paths = (relative_path(path, self.session, cwd) for path, cwd in places)
        return {path.partition("/")[0] for path in paths if path}

    def after(self, call: ToolCall) -> Sequence[ToolCall]:
        """The calls among which a fix of this one may be."""
        start = self._positions[id(call)] + 1
        return self.calls[start : start + tuning.FIX_WITHIN_CALLS]

    def cost(self, start: float, end: float) -> int:
        """The tokens of the requests after `start` and up to `end`; of one request at least."""
        requests = self.session.requests
        first = bisect_right(requests, start, key=_TIME)
        last = max(bisect_right(requests, end, key=_TIME), first + 1)
        return sum(request.tokens for request in requests[first:last])

    def sighting(
        self,
        name: Name,
        detail: _Detail,
        call: ToolCall,
        error: str,
        *,
        about: str = "",
        worked: ToolCall | None = None,
    ) -> Sighting[_Detail]:
        """Of a call that went wrong. `about` is a word of the step that did, if it has several."""
        session = self.session
        example = evidence.quote(
            evidence.shown(call, session),
            evidence.error_of(call, error),
            evidence.shown(worked, session, beside=call) if worked else "",
            about,
        )
        programs = evidence.programs(call, worked)
        tokens = self.cost(call.time, call.time)
        where = session.agent, session.id, call.time
        return Sighting(name, detail, *where, example, call.id, 1, tokens, programs, bool(worked))

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(call): position for position, call in enumerate(self.calls)}
