"""Calls that the user, a hook or a permission refused."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rapidfuzz import fuzz, utils

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import label, private_names, programs, without
from hardwon_reflect._drafting.gate import ONE_OFF, gets_around
from hardwon_reflect._drafting.groups import commonest, grouped, recurs, session_count, spans
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting, draft_id
from hardwon_reflect._fixes import refusals
from hardwon_reflect._fixes.known import KnownError, known_error, known_problems
from hardwon_reflect._kinds._hooks import gist, hook_name, pooled
from hardwon_reflect._kinds._sentences import advised, as_rule, forbids, is_policy
from hardwon_reflect.excerpts import code
from hardwon_reflect.phrases import listing
from hardwon_transcripts.agents.registry import AGENTS
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import Blocker, ToolCall

_QUESTIONS = {tool for agent in AGENTS.values() for tool in agent.questions}
_QUOTES = 3
_EXPLAINING_WORDS = 4
_REASON_CHARS = 220
_DECORATION = r"[\u2500-\u27bf\U0001f300-\U0001faff\ufe0f]|[*#=-]{2,}(?![a-z])|\*\*"
_ALARM = (
    r"(?i)^(?:\W*(?:blocked(?: by \w+)?|error|denied|stop)\b\W*)+|\bTip: .*?(?=Reason: )|Reason: "
)


class RefusedCall(NamedTuple):
    """All of its text is redacted."""

    tool: str  # "shell" for any shell
    subject: str  # such as `git push --force`, or the tool
    blocker: Blocker
    reason: str
    file: str = ""
    certain: bool = True  # `subject` is what was objected to, and not just a step of the same call
    objector: str = ""  # the hook that objected, if that was only after the call had run
    reads: bool = False  # the call would only have read its file


def find(digest: Digest) -> Iterator[Sighting[KnownError] | Sighting[RefusedCall]]:
    for call in digest.blocked:
        block = _sighting(digest, call, call.reason)
        known = call.blocker != "user" and known_error("blocked", call, digest)
        yield known._replace(former=block.former) if known else block
    reports = [report for report in digest.hooks if report.kind == "block"]
    by_id = {call.id: call for call in digest.calls} if reports else {}
    for report in reports:
        call = by_id.get(report.call_id) or ToolCall(report.time, "", report.hook, "other")
        yield _sighting(digest, call, report.text, hook_name(report))


def _sighting(
    digest: Digest, call: ToolCall, reason: str, objector: str = ""
) -> Sighting[RefusedCall]:
    session = digest.session
    on_file = not call.command and call.category in ("read", "edit")
    paths = [relative_path(path, session, call.cwd) or path for path in call.paths[:on_file]]
    block = RefusedCall(
        "shell" if call.command else label(call.tool),
        label(refusals.refused(call, session, reason)),
        call.blocker or "hook",
        excerpts.one_line(reason),
        excerpts.one_line("".join(paths)),
        refusals.is_certain(call, session, reason),
        objector,
        reads=call.category == "read",
    )
    name = (block.tool, block.subject)
    sighting = digest.sighting(name, block, call, reason, about=block.subject.split(" ")[0])
    asked_for = refusals.programs_asked_for(block.reason) if call.blocker != "permission" else ()
    used = ("edit",) if on_file and call.category == "edit" else programs(call) + asked_for
    return sighting._replace(programs=used, former=(draft_id("blocked", name),))


def group(found: list[Sighting[Any]], project: Project) -> Iterator[Problem]:
    yield from known_problems([s for s in found if isinstance(s.detail, KnownError)])
    rest = []
    for cases in _by_cause([s for s in found if isinstance(s.detail, RefusedCall)]):
        problem = _policy(cases, project.history) if recurs(cases) else None
        if problem and draft_id("blocked", problem.name) not in project.settled:
            yield problem
        elif not (problem and problem.name[0] == "rejected"):
            rest += cases  # `pooled` knows by those that are settled that it has spoken before
    for tool, own in grouped(sorted(rest, key=lambda s: s.time), lambda s: s.detail.tool).items():
        names, cases = pooled("blocked", own, lambda block: [block.name], project.settled)
        if cases and tool not in _QUESTIONS:
            subjects = spans(case.detail.subject for case in cases)
            named = f"{subjects[0]} and others" if subjects[2:] else listing(subjects)
            yield Problem(
                names[0],
                cases,
                f"Say which actions are blocked: {named}".removesuffix(": "),
                _happened(cases),
                _caution(cases, project.history),
                change="Tell the agent what it may not do, and what to do instead; or allow it.",
                other_names=tuple(names[1:]),
                keys=_keys(cases),
                weak=True,
            )


def _by_cause(blocks: Sequence[Sighting[RefusedCall]]) -> list[list[Sighting[RefusedCall]]]:
    """A hook's denials by its message, a permission's by the command, the user's by the reason."""
    by_user = grouped(blocks, lambda block: block.detail.blocker == "user")
    groups = list(grouped(by_user.get(False, ()), lambda block: _obstacle(block.detail)).values())
    reasons: list[list[Sighting[RefusedCall]]] = []
    for block in sorted(
        by_user.get(True, ()), key=lambda block: not is_policy(block.detail.reason)
    ):
        if alike := next((g for g in reasons if _same_reason(g[0].detail, block.detail)), None):
            alike.append(block)
        else:
            (reasons if is_policy(block.detail.reason) else groups).append([block])
    return reasons + groups


def _obstacle(block: RefusedCall) -> tuple[str, ...]:
    if block.blocker == "hook" and len(gist(block.reason).split()) > 2:
        return "hook", gist(re.sub(r"""['"`].*['"`]""", "", _message(block.reason)))
    return ("outside",) if refusals.is_outside_project(block.reason) else block[:3]


def _same_reason(first: RefusedCall, block: RefusedCall) -> bool:
    # Edits are all one subject, and are rejected for all sorts of reasons.
    same_command = first.subject == block.subject and block.tool == "shell"
    if not refusals.is_instruction(block.reason):
        return same_command
    similarity = fuzz.token_set_ratio(first.reason, block.reason, processor=utils.default_process)
    needed = tuning.SIMILAR_REASON_SAME_COMMAND if same_command else tuning.SIMILAR_REASON
    return similarity >= needed


def _policy(cases: list[Sighting[RefusedCall]], history: ProjectHistory) -> Problem | None:
    """The ready draft for blocks with one cause, if they show a standing policy."""
    first = cases[0].detail
    subjects = commonest(case.detail.subject for case in cases)
    names = [case.name for case in cases]
    keys, terms, advice = _keys(cases), tuple(map(term, subjects[0].split())), ""
    if first.blocker == "user":
        given = [case for case in cases if refusals.is_instruction(case.detail.reason)]
        if session_count(given) < tuning.DRAFT_SESSIONS and len(given) < tuning.DRAFT_TIMES:
            return None
        rule = as_rule(commonest(c.detail.reason for c in given if is_policy(c.detail.reason))[0])
        title, terms, advice = f"Heed the reason for rejecting {code(subjects[0])}", (), rule
        if forbids(rule) and first.tool == "shell" and _usually_works(cases, history):
            rule += " Make an exception only when you are asked to."
        names = [("rejected", subject) for subject in subjects]
        # Another command that is rejected for the same reason is the same mistake.
        gists = commonest(gist(case.detail.reason) for case in given)
        keys = (*(keys if first.tool == "shell" else ()), *filter(None, gists))
    else:
        title, rule = (
            f"Say which actions are blocked: {code(subjects[0])}",
            _obstacle_rule(cases, history),
        )
    best, *others = commonest(names)
    return Problem(
        best,
        cases,
        title,
        _happened(cases),
        rule,
        ready=True,
        other_names=tuple(others),
        keys=keys,
        advice=advised(advice),
        terms=(*terms, r"\bno|n't|never|avoid|block|approv") if terms else (),
    ) if rule else None  # fmt: skip


def _obstacle_rule(cases: Sequence[Sighting[RefusedCall]], history: ProjectHistory) -> str:
    first, doing = cases[0].detail, _doing(cases)
    message = commonest(_message(case.detail.reason) for case in cases)[0]
    quoted = code(without(message, private_names(message))) if message else ""
    certain = all(case.detail.certain for case in cases)
    usually_works = _usually_works(cases, history)
    if first.objector:
        return f"When {doing}, meet what a hook checks afterwards ({quoted})." if quoted else ""
    if refusals.is_outside_project(first.reason):
        return "Keep to the project's folder: files outside it are blocked."
    if first.blocker == "hook" and (usually_works or not certain):
        explains = len(message.split()) >= _EXPLAINING_WORDS
        doing = doing if certain else "running shell commands"
        return f"When {doing}, keep to what a hook enforces: {quoted}." if explains else ""
    # What one session's mode did not permit may be no trouble in any other.
    this_mode = first.blocker == "permission" and session_count(cases) < tuning.DRAFT_SESSIONS
    if usually_works or this_mode or not (doing and certain):
        return ""
    if first.blocker == "hook":
        return f"Avoid {doing}: that is blocked here" + (f" ({quoted})." if quoted else ".")
    if refusals.was_not_asked_for(first.reason):
        return (
            f"You need approval for {doing}: if none is given, say so, and do not try another way."
        )
    return f"Avoid {doing}: that is blocked here."


def _usually_works(cases: Sequence[Sighting[RefusedCall]], history: ProjectHistory) -> bool:
    first = cases[0].detail
    if first.tool != "shell":  # an agent cannot do without its tools, unless it is about one file
        return not first.file or history.last_used(first.file) > 0
    bans = (
        CommandUse(tuple(subject.split())) for subject in {case.detail.subject for case in cases}
    )
    # A hook that has let the command through once objects to something else about it.
    times = [case.time for case in cases][-1 if first.blocker == "hook" else 0 :]
    return any(history.refutes(ban, times) for ban in bans if ban.words)


def _caution(cases: Sequence[Sighting[RefusedCall]], history: ProjectHistory) -> str:
    """A lead's rule, if the user keeps declining one thing that is seldom let through."""
    by_subject = grouped(cases, lambda case: (case.detail.subject, case.detail.blocker))
    (_, blocker), most = max(by_subject.items(), key=lambda item: len(item[1]))
    recurring = blocker == "user" and recurs(most) and not _usually_works(most, history)
    return f"Ask before {_doing(most)}." if recurring and _doing(most) else ""


def _message(reason: str) -> str:
    """A hook's own words, without the alarm before them, and as many sentences as fit."""
    if excerpts.POSSIBLE_SECRET in reason:
        return ""
    text = " ".join(re.sub(_DECORATION, " ", reason).split())
    text = re.sub(_ALARM, "", text).partition(" Explanation: ")[0].strip()
    whole = [s for s in re.split(r"(?<=[.!]) ", text) if not re.search(f"{ONE_OFF}|…", s)]
    whole = [s for s in whole if not ("bypass" in s or gets_around(advised(s)))]
    while len(" ".join(whole)) > _REASON_CHARS:
        whole.pop()
    return " ".join(whole)


def _doing(cases: Sequence[Sighting[RefusedCall]]) -> str:
    """As in "running `git push`". Which of its tools an agent edits with is beside the point."""
    blocks = [case.detail for case in cases]
    if not all(block.file for block in blocks):
        subjects = listing(
            spans(without(b.subject, private_names(b.subject)) for b in blocks), "or"
        )
        return subjects and f"{'running' if blocks[0].tool == 'shell' else 'using'} {subjects}"
    verb = "reading" if blocks[0].reads else "editing"
    files = commonest(block.file for block in blocks)
    folder = posixpath.dirname(posixpath.commonprefix(files)).rstrip("/")
    if blocks[0].objector or refusals.lacks_approval(blocks[0].reason):  # any file would fare so
        return f"{verb} files"
    if files[1:] and folder:
        return f"{verb} files in {spans([f'{folder}/'])[0]}"
    return f"{verb} {listing(spans(files), 'or') or 'files'}"


def _happened(cases: Sequence[Sighting[RefusedCall]]) -> str:
    blocks = [case.detail for case in cases]
    private = private_names("\n".join(f"{block.subject}\n{block.reason}" for block in blocks))
    subjects = spans(without(block.subject, private) for block in blocks)
    reasons = commonest(filter(None, (without(_reason(block), private) for block in blocks)))
    given = f"Reasons given: {'; '.join(reasons[:_QUOTES])}." if reasons else "No reason was given."
    verb = "were" if subjects[1:] else "was"
    return f"{listing(subjects) or 'A call'} {verb} blocked {{often}}. {given}"


def _reason(block: RefusedCall) -> str:
    """People and hooks are quoted. An agent's stock message is mostly paths, so it is summed up."""
    if block.blocker == "permission" and refusals.is_outside_project(block.reason):
        return "a file outside the project"
    if block.blocker == "permission" and refusals.lacks_approval(block.reason):
        return "no approval was given"
    return "".join(spans([block.reason.rpartition("classifier. Reason: ")[2]]))


def _keys(cases: Sequence[Sighting[RefusedCall]]) -> tuple[str, ...]:
    keys = commonest(case.detail.objector or case.detail.subject for case in cases)
    return tuple(key for key in keys if not private_names(key))


def recognise(digest: Digest) -> Iterator[str]:
    yield from (hook_name(report) for report in digest.hooks if report.kind == "block")
    for call in digest.blocked:
        yield label(refusals.refused(call, digest.session, call.reason))
        if call.blocker == "user":
            yield gist(excerpts.one_line(call.reason))


KIND = Kind(find, group, recognise, details=(KnownError, RefusedCall))
