"""A session as steps that are safe to show."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.edits import searches_before_edit
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.records import Example, Record
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import Event, HookReport, Marker, Prompt, ToolCall
from hardwon_transcripts.sessions import Session

_TOOL_CHARS = 60
_UNFOLDED_CHARS = 20_000  # several screens
_UNFOLDED_OUTPUT_CHARS = 3000  # less than a huge session keeps of a failure's start
_STEPS_BEFORE, _STEPS_AFTER = 2, 4  # the fix comes after
_QUOTE_CHARS = 40  # enough to find a sentence again
_WITHHELD = (excerpts.POSSIBLE_SECRET, excerpts.ENV_FILE)
_HOOK_NOTES = {
    "block": "blocked by a hook",
    "stop_loop": "kept the turn from ending",
    "error": "hook error",
}
_BLOCKERS = {"user": "rejected by the user", "hook": "blocked by a hook"}
_NOTES = {
    "empty": "found nothing",
    "cancelled": "cancelled",
    "unknown": "outcome unknown",
    "running": "no result",
}


class Step(Record):
    """One prompt, call or hook report. All of its text is redacted and cut."""

    time: float
    kind: Literal["prompt", "call", "hook", "compaction"]
    title: str  # "Prompt", or the tool's name
    note: str = ""  # how it ended, unless it simply worked
    trouble: Literal["", "failed", "blocked"] = ""
    scored: bool = False
    action: str = ""
    result: str = ""
    error: str = ""  # the line of `result` to keep when there is no room for more
    # For a reader who unfolds the step. Each is empty unless it has more than the short form.
    long_action: str = Field(default="", exclude=True, repr=False)
    long_result: str = Field(default="", exclude=True, repr=False)  # only where there was trouble


def timeline(session: Session) -> list[Step]:
    session = mask_secrets(session)
    steps = list(_steps(session, {}))
    # Making the steps has read every text whole, and may have met secrets that a quick look missed.
    made = [(event, step) for event, step in zip(session.events, steps, strict=True) if step]
    if holders := [e for e, step in made if step.action in _WITHHELD or step.result in _WITHHELD]:
        steps = list(_steps(mask_secrets(session, holders), {id(e): step for e, step in made}))
    return [step for step in steps if step]


def steps_around(session: Session, example: Example) -> list[Step]:
    """The step that a draft's example quotes, with its neighbours. Empty if it is not found."""
    steps = timeline(session)
    if example.call_id:
        places = (place for place, step in enumerate(steps) if step.kind == "call")
        found = [p for p, c in zip(places, session.calls, strict=True) if c.id == example.call_id]
    else:
        quote = example.failed[:_QUOTE_CHARS]
        texts = (" ".join(f"{s.action} {s.result}".replace("\u2019", "'").split()) for s in steps)
        found = [place for place, text in enumerate(texts) if quote and quote in text]
    return steps[max(0, found[0] - _STEPS_BEFORE) : found[0] + _STEPS_AFTER + 1] if found else []


def _steps(session: Session, made: dict[int, Step]) -> Iterator[Step | None]:
    """One for each event. Those that are `made` already, by their events' `id`, are used again."""
    searches = searches_before_edit(list(session.calls))
    scoring = set(map(id, searches)) if len(searches) >= tuning.MANY_SEARCHES else set()
    failed: set[str] = set()
    for event in session.events:
        step = made.get(id(event))
        if isinstance(event, ToolCall):
            again = event.status == "failed" and event.command.strip() in failed
            if event.status == "failed" and event.command:
                failed.add(event.command.strip())
            yield step or _call(event, session, again=again, scored=id(event) in scoring)
        else:
            yield step or _other(event)


def _call(call: ToolCall, session: Session, *, again: bool, scored: bool) -> Step:
    trouble: Literal["", "failed", "blocked"] = ""
    note, result, error, long_result = _NOTES.get(call.status, ""), "", "", ""
    action = _action(call, session)
    if call.status == "failed":
        trouble, note = "failed", "failed again" if again else "failed"
        result, error = excerpts.result(call), excerpts.error(call)
        if len(call.output) > tuning.STEP_CHARS:
            long_result = excerpts.result(call, _UNFOLDED_OUTPUT_CHARS)
        note += f", exit code {call.exit_code}" if call.exit_code else ""
    elif call.status == "blocked":
        trouble, note = "blocked", _BLOCKERS.get(call.blocker, "not permitted")
        long_result = _long(call.reason)
        result = error = _short(long_result)
    elif call.command or call.category not in ("edit", "plan"):  # those only acknowledge
        result = _first_lines(excerpts.result(call))
    return Step(
        time=call.time,
        kind="call",
        title=excerpts.one_line(call.tool, _TOOL_CHARS),
        note=note,
        trouble=trouble,
        scored=scored or bool(trouble),
        action=_short(action),
        result=result,
        error=error,
        long_action=_if_cut(action),
        long_result=_if_cut(long_result),
    )


def _long(text: str) -> str:
    return excerpts.excerpt(text, _UNFOLDED_CHARS)


def _short(long: str) -> str:
    return excerpts.cut(long, tuning.STEP_CHARS)


def _if_cut(long: str) -> str:
    return long if len(long) > tuning.STEP_CHARS else ""


def _first_lines(text: str) -> str:
    lines = [line for line in text.split("\n") if line.strip()]
    more = len(lines) > tuning.RESULT_LINES
    return "\n".join(lines[: tuning.RESULT_LINES]) + " …" if more else text


def _action(call: ToolCall, session: Session) -> str:
    if call.command:
        writes_env = call.category == "edit" and shows_env_file(call)
        return excerpts.ENV_FILE if writes_env else _long(call.command)
    whole = _long(call.arguments)
    if not call.certain_paths or whole == excerpts.POSSIBLE_SECRET:
        return whole
    return _long("\n".join(relative_path(p, session, call.cwd) or p for p in call.paths))


def _other(event: Event) -> Step | None:
    if isinstance(event, Prompt):
        text = _long(event.text)
        return Step(
            time=event.time,
            kind="prompt",
            title="Prompt",
            action=_short(text),
            long_action=_if_cut(text),
        )
    if isinstance(event, HookReport):
        text = _long(event.text)
        return Step(
            time=event.time,
            kind="hook",
            title="Stop hook" if event.kind == "stop_loop" else "Hook",
            note=_HOOK_NOTES[event.kind],
            trouble="failed" if event.kind == "error" else "blocked",
            scored=True,
            action="" if event.hook == "Stop" else excerpts.excerpt(event.hook),
            result=_short(text),
            error=_short(text).partition("\n")[0],
            long_result=_if_cut(text),
        )
    if isinstance(event, Marker) and event.kind == "compaction":
        return Step(time=event.time, kind="compaction", title="The context was compacted")
    return None
