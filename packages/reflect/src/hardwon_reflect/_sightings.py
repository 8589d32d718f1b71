"""The problems of one session, as small records from which drafts are made."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from hardwon_redact import find
from hardwon_reflect import excerpts, mistakes, tuning
from hardwon_reflect._digest import Block, Digest
from hardwon_reflect._edits import is_edit, took_effect
from hardwon_reflect.fixes.failures import Failure
from hardwon_reflect.fixes.rules import Fix
from hardwon_reflect.fixes.search import Sequel, follow
from hardwon_reflect.records import DraftKind, Example
from hardwon_reflect.refusals import programs_asked_for
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.commands import CHECKS
from hardwon_transcripts.events import Blocker, HookReport, ToolCall
from hardwon_transcripts.sessions import Session

_LABELS_REMEMBERED = 64  # the names of a few programs make up most of them
_FILES_FOUND = 3  # of the first edits, and of the last reads before them
_TIME = attrgetter("time")


class Occurrence(NamedTuple):
    kind: DraftKind
    agent: str
    session: str
    time: float
    evidence: Example | Callable[[], Example]  # redacting costs, and most of it is never shown
    calls: int
    tokens: int
    subject: str = ""  # what people would call the command or the tool; or the hook
    keys: tuple[str, ...] = ()  # as in `Mistake`
    programs: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()  # equal where the same thing went wrong; empty if unknowable
    command: str = ""  # as it was typed: not redacted, so only to be compared
    fix: Fix | None = None
    lasting: bool = False  # worth a draft even without a fix: no probe, red check or bad luck
    tool: str = ""
    blocker: Blocker = ""
    reason: str = ""  # the blocker's
    ran: bool = False  # a hook objected only afterwards
    files: tuple[str, ...] = ()

    @property
    def example(self) -> Example:
        return self.evidence if isinstance(self.evidence, Example) else self.evidence()

    @property
    def by_user(self) -> bool:
        return self.blocker == "user"


def occurrences(digest: Digest) -> Iterator[Occurrence]:
    session, calls = digest.session, digest.calls
    meter = _Meter(session)
    if digest.failures:
        yield from _failures(digest.failures, calls, meter)
    for block in digest.blocks:
        yield _block(session, block, meter)
    by_id = {call.id: call for call in calls} if digest.hooks else {}
    for report in digest.hooks:
        yield _hook(session, report, by_id.get(report.call_id), meter)
    if len(digest.searches) >= tuning.MANY_SEARCHES:
        yield _long_search(session, calls, digest.searches, meter)
    if (excess := digest.tokens - tuning.LONG_TASK_TOKENS) >= 0:
        example = Example(session=session.id, failed=excerpts.one_line(session.first_prompt))
        yield Occurrence("long_task", session.agent, session.id, session.start, example, 0, excess)


class _Meter:
    """The tokens that a detour cost: those of the requests that it made necessary."""

    def __init__(self, session: Session) -> None:
        self._requests = session.requests

    def tokens(self, start: float, end: float) -> int:
        """Of the requests after `start` and up to `end`; at least the first one after `start`."""
        first = bisect_right(self._requests, start, key=_TIME)
        last = max(bisect_right(self._requests, end, key=_TIME), first + 1)
        return sum(request.tokens for request in self._requests[first:last])


def _failures(
    failures: list[Failure], calls: list[ToolCall], meter: _Meter
) -> Iterator[Occurrence]:
    positions = {id(call): position for position, call in enumerate(calls)}
    next_alike: dict[str, int] = {}
    for failure in reversed(failures):
        call, signature = failure.call, failure.signature
        position = positions[id(call)]
        sequel = follow(failure, calls[position + 1 : position + 1 + tuning.FIX_WITHIN_CALLS])
        if _is_ordinary(failure, sequel):
            continue
        # Two failures with one fix share their detour, which is to count once.
        end = min(position + (sequel.calls if sequel.fix else 1), len(calls) - 1)
        end = min(end, next_alike.get(signature, end))
        next_alike[signature] = position
        cost = max(1, end - position), meter.tokens(call.time, calls[end].time)
        yield _failure(failure, sequel, cost)


def _is_ordinary(failure: Failure, sequel: Sequel) -> bool:
    """Whether this is the daily round of running the code and mending it."""
    if sequel.fix or failure.never_ran or not sequel.edited:
        return False
    return failure.call.category in CHECKS or failure.is_verdict or sequel.worked is not None


def _failure(failure: Failure, sequel: Sequel, cost: tuple[int, int]) -> Occurrence:
    call, culprit, session = failure.call, failure.culprit, failure.session
    fix = _redacted(sequel.fix, call, sequel.worked) if sequel.fix and sequel.worked else None
    worked = sequel.worked if fix else None
    name = (culprit.argv[0] if failure.lacks_program else culprit.head) if culprit else call.command
    subject = _label(failure.missing or name)
    looking = call.category in ("read", "search")
    # "No such file" is the same error for every file, so it tells nothing apart.
    vague = failure.lacks_file and looking
    # What the shell itself objects to is one mistake, whatever the command.
    scope = failure.unquoted or subject
    # Nor does it matter which script or subcommand met an error that speaks for itself.
    if culprit and failure.is_explained and not (failure.never_ran or failure.lacks_file):
        scope = subject if culprit.category == "vcs" else _label(culprit.family)
    path = mistakes.awkward_path(fix.in_path) if fix else ""
    passing = failure.is_transient or sequel.worked is not None or (culprit and culprit.inline)
    chancy = failure.is_verdict or failure.lacks_file or looking or sequel.edited
    return Occurrence(
        "command",
        session.agent,
        session.id,
        call.time,
        partial(_example, session.id, call, _worked(call, worked, session) if worked else ""),
        *cost,
        subject=subject,
        keys=(failure.signature,),
        programs=(path,) if path else _names(call, worked),
        identity=() if vague else (failure.signature, scope),
        command=call.command.strip(),
        fix=fix,
        lasting=not passing and bool(failure.error) and (failure.never_ran or not chancy),
    )


def _worked(failed: ToolCall, worked: ToolCall, session: Session) -> str:
    """The command that worked, with its folder if only that tells it from the one that failed."""
    if worked.command == failed.command and worked.cwd != failed.cwd:
        folder = relative_path(worked.cwd, session)
        return f"{worked.command} (in {folder or worked.cwd})"
    return worked.command


def _example(session: str, call: ToolCall, worked: str) -> Example:
    return Example(
        session=session,
        call_id=call.id,
        failed=excerpts.one_line(call.command),
        error=excerpts.error(call),
        worked=excerpts.one_line(worked),
    )


def _redacted(fix: Fix, *calls: ToolCall) -> Fix | None:
    # Taken out of its command, a password no longer looks like one.
    secrets = (c.command[f.start : f.end] for c in calls for f in find(c.command) if f.is_secret)
    if any(secret in fix.rule for secret in secrets):
        return None
    title, rule = (excerpts.one_line(text, tuning.RULE_CHARS) for text in (fix.title, fix.rule))
    if excerpts.POSSIBLE_SECRET in (title, rule) or rule.endswith("…"):
        return None
    key = tuple(map(excerpts.clean, fix.key))
    return fix._replace(key=key, title=title, rule=rule, command=excerpts.clean(fix.command))


@lru_cache(_LABELS_REMEMBERED)
def _label(name: str) -> str:
    return excerpts.one_line(name, tuning.SUBJECT_CHARS)


def _names(*calls: ToolCall | None) -> tuple[str, ...]:
    used = (call.programs if call.command else (call.tool,) for call in calls if call)
    return tuple(dict.fromkeys(_label(name) for names in used for name in names))


def _block(session: Session, block: Block, meter: _Meter) -> Occurrence:
    call, subject, reason = block
    paths = [relative_path(path, session, call.cwd) or path for path in call.paths[:1]]
    what = call.command or " ".join([call.tool, *paths])
    asked_for = programs_asked_for(reason) if call.blocker != "permission" else ()
    on_file = not call.command and call.category in ("read", "edit")
    return Occurrence(
        "blocked",
        session.agent,
        session.id,
        call.time,
        partial(_refusal, session.id, call.id, what, reason),
        1,
        meter.tokens(call.time, call.time),
        subject=subject,
        keys=(subject,),
        programs=("edit",) if on_file and call.category == "edit" else _names(call) + asked_for,
        tool="shell" if call.command else _label(call.tool),
        blocker=call.blocker or "hook",
        reason=reason,
        ran=call.status != "blocked",
        files=tuple(map(excerpts.one_line, paths)) if on_file else (),
    )


def _refusal(session: str, call_id: str, what: str, reason: str) -> Example:
    return Example(session=session, call_id=call_id, failed=excerpts.one_line(what), error=reason)


def _hook(session: Session, report: HookReport, call: ToolCall | None, meter: _Meter) -> Occurrence:
    kind, key = mistakes.hook_key(report)
    if kind == "blocked" and call:
        return _block(session, Block.of(call, session, report.text), meter)._replace(keys=(key,))
    hook = excerpts.one_line(report.hook)
    example = Example(session=session.id, failed=hook, error=excerpts.one_line(report.text))
    tokens = 0 if kind == "failing_hook" else meter.tokens(report.time, report.time)
    keys = (key,) if key else ()
    return Occurrence(
        kind, session.agent, session.id, report.time, example, 0, tokens, key, keys, tool=key
    )


def _long_search(
    session: Session, calls: list[ToolCall], searches: list[ToolCall], meter: _Meter
) -> Occurrence:
    def files(among: Iterator[ToolCall]) -> list[str]:
        paths = (relative_path(path, session, call.cwd) for call in among for path in call.paths)
        return list(dict.fromkeys(path for path in paths if path and path != "."))

    edited = files(call for call in calls if is_edit(call) and took_effect(call))
    read = files(call for call in reversed(searches) if call.category == "read")
    # A file that was only written is a new one, and was not what the searches were for.
    found = [path for path in edited if path in read][:_FILES_FOUND] or edited[:1]
    names = dict.fromkeys(map(excerpts.one_line, found + read[:_FILES_FOUND]))
    return Occurrence(
        "code_map",
        session.agent,
        session.id,
        session.start,
        Example(
            session=session.id,
            failed=excerpts.one_line(session.first_prompt),
            error=f"{len(searches)} searches before the first edit",
        ),
        len(searches),
        meter.tokens(searches[0].time, searches[-1].time),
        programs=("edit",),
        files=tuple(name for name in names if name != excerpts.POSSIBLE_SECRET),
    )
