"""What the agent reads in an alert."""

from collections.abc import Sequence

from hardwon_graph.experiences import Candidate, Lesson
from hardwon_graph.records import AlertKind, Strategy
from hardwon_routing._phrases import HOW, fix_sentence, quoted
from hardwon_routing.alerts import Trouble
from hardwon_routing.calls import is_of_setup, is_of_surroundings

# No way of working on the code helps while the command cannot run.
_SETUP = "see how the project's README, scripts or CI run this, and what has to be installed first"
_SERVICES = "find out what this needs to have running or free, and see to that before any edit"

_TROUBLES: dict[AlertKind, str] = {
    "failure_loop": "Failure loop: this has now failed {:,} times.",
    "repeated_calls": "Repeated calls: the same call has run {:,} times with the same result.",
    "stagnation": "Stagnation: {:,} calls have gone by without an edit or a passing check.",
    "context_growth": (
        "Context growth: about {:,} tokens of tool output without a passing check."
        " Search for what you need, and read only those lines."
    ),
    "over_budget": "Over budget: {:,} calls so far, and no check has passed lately.",
}

_REMEDIES: dict[AlertKind, Strategy] = {
    "failure_loop": "inspect-first",
    "repeated_calls": "inspect-first",
    "stagnation": "test-first",
    "context_growth": "test-first",
    "over_budget": "incremental",
}


def alert_text(
    trouble: Trouble, taken: Strategy, candidates: Sequence[Candidate], fix: Lesson | None = None
) -> str:
    """An alert, with any known `fix` for the current error, and a path other than the one `taken`.

    That is the best of the `candidates` that has worked before, else one that suits the trouble.
    """
    proven = [one.strategy for one in candidates if one.succeeded]
    other = next(path for path in (*proven, _REMEDIES[trouble.kind], *HOW) if path != taken)
    lines = [f"[hardwon] {_TROUBLES[trouble.kind].format(trouble.amount)}"]
    if fix:
        lines.append(f"Known fix: {fix_sentence(fix)}")
    elif trouble.error:
        lines.append(f"Current error: {quoted(trouble.error)}")
    if not fix and (is_of_setup(trouble.error) or is_of_surroundings(trouble.error)):
        how = _SETUP if is_of_setup(trouble.error) else _SERVICES
        lines.append(f"Step back and check the setup: {how}. Then try {other}.")
    else:
        lines.append(f"Step back and try {other}: {HOW[other]}.")
    return "\n".join(lines)
