"""Notices when an agent is stuck, so that a new plan is worth an interruption.

Long reading, long output and many calls are all part of healthy work. So they raise an alert only
together with commands that keep failing.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from hardwon_graph.records import Alert, AlertKind, Call
from hardwon_routing.calls import (
    CHARS_PER_TOKEN,
    has_failed,
    is_lookup,
    is_specific,
    mends,
    says_what_failed,
)

WINDOW = 200  # no rule looks further back than this many calls
_COOLDOWN_SECONDS = 180  # after any alert: time to act on it

_RECENT_CALLS = 10  # what lies further back has no bearing on a loop or a repeat
_FRESH_CALLS = 6  # an agent that has made this many since a failure has moved on

_LOOP_FAILURES = 3  # the second can be a slip, the third is a pattern
_PIPED_FAILURES = 5  # with one error, of different commands whose exit code was hidden
_LOOSE_FAILURES = 4  # of commands that may be a survey, or that have others between them
_STREAK_CALLS = 15  # within which failures in a row must lie
_STUCK_FAILURES = 2  # since the last pass, for an alert on the task as a whole
_REPEATS_IN_TROUBLE = 3  # of one call among the recent ones, after a failure
_REPEATS = 5  # the same, with nothing wrong
_STAGNANT_CALLS = 15
_OUTPUT_TOKENS = 30_000
_BUDGET_FACTOR = 2.5  # times the calls of similar tasks
_BUDGET_COMMANDS = 27  # since the last pass, unless similar tasks are larger

_WAITING = ("wait", "other", "plan")  # polls and bookkeeping repeat by their nature
_REMOTE = ("vcs", "web", "mcp")  # asking again is how to wait for CI or a server
_COMMANDS = ("test", "build", "lint", "format", "install", "run")

Activity = Literal["testing", "checking", "running", "editing", "reading"]
"""What the agent is stuck at. `checking` is a build or a linter, `running` any other command."""


class Trouble(NamedTuple):
    kind: AlertKind
    amount: int  # the failures, repeats, calls or tokens that raised it
    error: str = ""  # the latest, unless something has shown it to be gone
    activity: Activity = "testing"


def find_trouble(
    calls: Sequence[Call],
    expected_calls: float,
    raised: Sequence[Alert],
    now: float,
    prompted: float = 0.0,
) -> Trouble | None:
    """What to alert about after the last of `calls`, which are one agent's finished ones.

    `expected_calls` is 0 if no similar task says what to expect. No kind in `raised` comes again,
    and none at all during the cooldown. Calls from before the user last `prompted` count only
    towards a loop on one error.
    """
    cooling = any(abs(now - alert.time) < _COOLDOWN_SECONDS for alert in raised)
    work = _without_batches(_without_polls(calls))
    if cooling or not work or work[-1] is not calls[-1]:
        return None
    kinds = {alert.kind for alert in raised}
    troubles = _troubles(work, expected_calls, prompted)
    return next((one for one in troubles if one.kind not in kinds), None)


def _without_polls(calls: Sequence[Call]) -> list[Call]:
    """A look that follows a sleep is a poll too, unlike an edit or a check."""
    work, slept = [], False
    for call in calls:
        polls = slept and not call.edited and call.passed is None
        if call.category not in _WAITING and not polls:
            work.append(call)
        slept = call.category == "wait"
    return work


def _without_batches(calls: Sequence[Call]) -> list[Call]:
    """Different commands that failed side by side are one try, which the last stands for."""
    kept: list[Call] = []
    for call in calls:
        if kept and has_failed(call) and has_failed(other := kept[-1]):
            shorter = min(call.duration or 0, other.duration or 0)
            if call.fingerprint != other.fingerprint and abs(call.time - other.time) < shorter:
                kept.pop()
        kept.append(call)
    return kept


def _troubles(calls: Sequence[Call], expected_calls: float, prompted: float) -> Iterator[Trouble]:
    last, stretch = calls[-1], _since_progress(calls, prompted)
    setback = _open_setback(stretch)
    if failures := _loop(calls, stretch):
        yield _trouble("failure_loop", failures, last)
    elif (repeats := _repeats(calls, prompted)) >= (_REPEATS_IN_TROUBLE if setback else _REPEATS):
        yield _trouble("repeated_calls", repeats, last)
    # The rest is about the task as a whole, and no matter for a subagent.
    setbacks = [position for position, call in enumerate(stretch) if _is_setback(call)]
    if last.subagent or not setback or len(setbacks) < _STUCK_FAILURES:
        return
    if not any(call.edited for call in stretch):  # so advice on changing code would not fit
        setback = setback._replace(passed=None)
    idle = _calls_without_news(stretch)
    is_stagnant = idle >= _STAGNANT_CALLS and setbacks[-_STUCK_FAILURES] >= len(stretch) - idle
    if is_stagnant and not _is_diagnosis(stretch, setbacks):
        yield _trouble("stagnation", idle, setback)
    tokens = sum(call.output_size for call in stretch[setbacks[0] :]) // CHARS_PER_TOKEN
    if tokens >= _OUTPUT_TOKENS:
        yield _trouble("context_growth", tokens, setback)
    if _is_over_budget(stretch, expected_calls):
        yield _trouble("over_budget", len(stretch), setback)


def _trouble(kind: AlertKind, amount: int, call: Call) -> Trouble:
    activity: Activity = "reading" if is_lookup(call) else "running"
    if call.passed is False:
        activity = "testing" if call.category == "test" else "checking"
    elif _is_refused_edit(call):
        activity = "editing"
    return Trouble(kind, amount, call.error, activity)


def _since_progress(calls: Sequence[Call], prompted: float) -> Sequence[Call]:
    """The calls since a check passed, the agent committed, or the user spoke."""
    for position in reversed(range(len(calls))):
        call = calls[position]
        if call.passed or call.git_move == "commit" or call.time < prompted:
            return calls[position + 1 :]
    return calls


def _is_setback(call: Call) -> bool:
    """Whether a command ended in failure.

    Behind a pipe, a failure is as often a probe, or a test that was broken on purpose.
    """
    return call.status == "failed" and call.category in _COMMANDS


def _open_setback(calls: Sequence[Call]) -> Call | None:
    """The latest one, if it is fresh and nothing has mended it."""
    later: list[Call] = []
    for call in reversed(calls[-_FRESH_CALLS:]):
        if _is_setback(call):
            return None if any(mends(other, call) for other in later) else call
        later.append(call)
    return None


def _is_refused_edit(call: Call) -> bool:
    return call.category == "edit" and call.status == "failed" and not call.edited


def _loop(calls: Sequence[Call], stretch: Sequence[Call]) -> int:
    """How many failures make the last call part of a loop, or 0."""
    last = calls[-1]
    if not has_failed(last):
        return 0
    if _is_refused_edit(last):
        refusals = _refused_tries(calls)
        # Without a file of the project, it may as well be a command that writes a scratch file.
        return refusals if last.paths and refusals >= _LOOP_FAILURES else 0
    tries = _failed_tries(calls)
    # Through changing pipes, an agent looks at one failure from several sides.
    plain = sum(call.status == "failed" for call in tries) > 1
    same = sum(call.fingerprint == last.fingerprint for call in tries) >= _LOOP_FAILURES
    if len(tries) >= (_LOOP_FAILURES if plain or same else _PIPED_FAILURES):
        return len(tries)
    if not _is_setback(last):
        return 0
    if (reruns := _reruns(stretch)) >= _LOOP_FAILURES:
        return reruns
    # Trial and error on a script or a tool, with probes that work in between.
    trials = sum(_is_setback(call) and call.passed is None for call in stretch[-_RECENT_CALLS:])
    return _streak(stretch) or (trials if trials >= _LOOSE_FAILURES and last.passed is None else 0)


def _is_diagnosis(stretch: Sequence[Call], setbacks: Sequence[int]) -> bool:
    """Whether the agent only read up on a failure and ran it once more. A third run is a loop."""
    runs = _reruns(stretch[: setbacks[-1] + 1])
    return runs == len(setbacks) and runs < _LOOP_FAILURES


def _reruns(calls: Sequence[Call]) -> int:
    """How often the last command has failed in the same way, with nothing but reading between."""
    last, runs = calls[-1], 0
    for call in reversed(calls):
        if call.fingerprint == last.fingerprint and _fails_alike(call, last):
            runs += 1
        elif call.edited or call.category in _COMMANDS:
            break
    return runs


def _streak(calls: Sequence[Call]) -> int:
    """How many commands in a row have failed, with only reads and edits between; 0 if too few."""
    streak: list[Call] = []
    edits = edited = False
    for call in reversed(calls[-_STREAK_CALLS:]):
        if _is_setback(call):
            streak.append(call)
            edited = edits
        elif call.category in _COMMANDS:
            break
        edits = edits or call.edited
    errors = [call.error for call in streak]
    differ = all(errors) and len(set(errors)) == len(errors)
    if differ and edited:  # each edit has cleared an error
        return 0
    # To run each of a project's checks, or to ask for several programs, is a survey.
    surveys = differ and any(call.passed is False for call in streak)
    surveys = surveys or any(error.startswith("command not found") for error in errors)
    return len(streak) if len(streak) >= (_LOOSE_FAILURES if surveys else _LOOP_FAILURES) else 0


def _failed_tries(calls: Sequence[Call]) -> list[Call]:
    """The calls that had the last one's error, with no sign of a cure since."""
    last, tries, gap = calls[-1], [], 0
    for call in reversed(calls):
        if mends(call, last) or call.git_move == "commit" or gap > _RECENT_CALLS:
            break
        gap += 1
        if _fails_alike(call, last):
            tries.append(call)
            gap = 0
    return tries


def _fails_alike(call: Call, other: Call) -> bool:
    if not has_failed(call) or call.error != other.error:
        return False
    if call.fingerprint == other.fingerprint:
        return True
    if call.passed is other.passed is False:
        return says_what_failed(call.error) or call.failed_in == other.failed_in != ()
    # Missing files all share one signature, and looking for several is no loop.
    return not is_lookup(call) and is_specific(call.error)


def _refused_tries(calls: Sequence[Call]) -> int:
    """How often an edit of the last one's file was refused since one went through.

    Agents send edits in batches, which fail together before they have seen any result. So a try
    counts only after another kind of call, or if it is the very same edit again.
    """
    last = calls[-1]
    count, later = 1, last
    for call in reversed(calls[-_RECENT_CALLS:-1]):
        if call.paths == last.paths and call.edited:
            break
        if call.paths == last.paths and _is_refused_edit(call):
            count += later.category != "edit" or later.fingerprint == call.fingerprint
        later = call
    return count


def _repeats(calls: Sequence[Call], prompted: float) -> int:
    """How often the last call was made lately, with no edit between and the same result."""
    last = calls[-1]
    if last.status == "empty" or last.passed or last.edited or last.category in _REMOTE:
        return 0
    count = 0
    for call in reversed(calls[-_RECENT_CALLS:]):
        if call.time < prompted:
            break
        if call.fingerprint == last.fingerprint:
            # Timings make equal outputs differ by a few characters.
            count += call.status == last.status and abs(call.output_size - last.output_size) < 8
        elif call.edited or call.category in ("install", "mcp"):
            break  # things may have changed
    return count


def _calls_without_news(calls: Sequence[Call]) -> int:
    """The calls since the last edit, or new command that worked."""
    count = 0
    done: set[bytes] = set()
    for call in calls:
        worked = call.category in ("run", "install", "mcp") and call.status in ("ok", "unknown")
        new = worked and not call.error and call.fingerprint not in done
        done.add(call.fingerprint)
        count = 0 if call.edited or new else count + 1
    return count


def _is_over_budget(stretch: Sequence[Call], expected: float) -> bool:
    if expected and len(stretch) > max(_BUDGET_FACTOR * expected, _BUDGET_COMMANDS):
        return True
    commands = sum(call.category in _COMMANDS and not call.edited for call in stretch)
    return commands >= max(_BUDGET_COMMANDS, expected / 2)  # about half of all calls are commands
