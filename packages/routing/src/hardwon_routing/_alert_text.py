"""What the agent reads in an alert."""

from collections.abc import Sequence

from hardwon_graph.experiences import Candidate, Lesson
from hardwon_graph.records import AlertKind, Strategy
from hardwon_routing._phrases import HOW, fix_sentence, quoted
from hardwon_routing.alerts import Activity, Trouble
from hardwon_routing.calls import is_of_setup, is_of_surroundings, says_what_failed

_TROUBLES: dict[AlertKind, str] = {
    "failure_loop": "Failure loop: this has now failed {:,} times.",
    "repeated_calls": "Repeated calls: the same call has run {:,} times with the same result.",
    "stagnation": "Stagnation: commands keep failing, and {:,} calls have changed nothing.",
    "context_growth": (
        "Context growth: about {:,} tokens of tool output since commands began to fail."
        " Search for what you need, and read only those lines."
    ),
    "over_budget": "Over budget: {:,} calls without a passing check, and commands still fail.",
}

# No way of working on the code helps while the command cannot run.
_SETUP = "see how the project's README, scripts or CI run this, and what has to be installed first"
_SERVICES = "find out what this needs to have running or free, and see to that before any edit"
_RERUN = "Use the result that you have. If you are waiting for a change, wait longer between calls."

# A path is advice on changing code, so it is offered only while a check is failing.
_PATHS: dict[Activity, tuple[Strategy, ...]] = {
    "testing": ("inspect-first", "test-first", "incremental"),
    "checking": ("inspect-first", "incremental"),
}
_OTHERWISE: dict[Activity, str] = {
    "running": (
        "Step back: read the whole error, and test one assumption about its cause before you try"
        " another variation. If it takes something that only the user has, ask."
    ),
    "editing": (
        "Step back: read those lines again, and replace a shorter piece, copied exactly."
        " A formatter may have changed the file."
    ),
    "reading": "Step back: check the name with a listing or a search before you look again.",
}


def alert_text(
    trouble: Trouble, taken: Strategy, candidates: Sequence[Candidate], fix: Lesson | None = None
) -> str:
    """An alert, with any known `fix` for the current error, and advice on what the agent is at.

    For a failing check that is a path other than the one `taken`: the best of the `candidates`
    that has worked before, else one that suits the trouble.
    """
    lines = [f"[hardwon] {_TROUBLES[trouble.kind].format(trouble.amount)}"]
    if fix:
        lines.append(f"Known fix: {fix_sentence(fix)}")
    elif says_what_failed(trouble.error):
        lines.append(f"Current error: {quoted(trouble.error)}")
    if not fix and (is_of_setup(trouble.error) or is_of_surroundings(trouble.error)):
        how = _SETUP if is_of_setup(trouble.error) else _SERVICES
        lines.append(f"Step back and check the setup: {how}.")
    elif trouble.kind == "repeated_calls" and not trouble.error:
        lines.append(_RERUN)
    elif suited := _PATHS.get(trouble.activity):
        proven = [one.strategy for one in candidates if one.succeeded and one.strategy in suited]
        usual: list[Strategy] = ["incremental"] if trouble.kind == "over_budget" else []
        other = next(path for path in (*proven, *usual, *suited) if path != taken)
        lines.append(f"Step back and try {other}: {HOW[other]}.")
    else:
        lines.append(_OTHERWISE[trouble.activity])
    return "\n".join(lines)
