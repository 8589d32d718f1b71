"""Reads a finished execution: whether it worked, which path it took, and what fixed what."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon_graph.experiences import Experience, Lesson, Task
from hardwon_graph.records import Call, Execution, Outcome, Strategy
from hardwon_routing.calls import (
    CHARS_PER_TOKEN,
    has_failed,
    is_lookup,
    is_misuse,
    is_of_setup,
    is_of_surroundings,
    is_work,
    mends,
    run_again,
    says_what_failed,
)

_MAX_FILES = 20  # of an experience: the most edited
_MAX_FIXES = 5  # lessons from one task: the last, which are nearest to what was asked for
_MAX_FIX_FILES = 3  # if more were edited before an error went away, nobody knows which did it
_PROSE = (".md", ".rst", ".adoc")  # not `.txt` or `.mdx`, which builds read


class Fix(NamedTuple):
    """An error that went away after an edit."""

    error: str
    failures: tuple[int, ...]  # the ids of the calls that failed with it
    edit: int  # the id of the last edit before it went away
    files: tuple[str, ...]  # edited since it was last seen


def summarize(
    task: Task, execution: Execution, calls: Sequence[Call], unnamed: Collection[str] = ()
) -> Experience:
    """The experience of a task. A report by the agent or the user outweighs its calls.

    The files in `unnamed` are never among those that mattered.
    """
    # A report is out of date once the agent has edited again.
    outdated = any(calls[at].id > execution.reported_after for at in _changes(calls))
    reported = None if outdated else execution.reported_outcome
    first_edit = next((i for i, call in enumerate(calls) if is_work(call)), len(calls))
    files = [file for file in _edited_files(_standing_work(calls)) if file not in unnamed]
    return Experience(
        *task,
        files=tuple(files[:_MAX_FILES]),
        outcome=reported or infer_outcome(calls),
        strategy=execution.reported_strategy or (infer_strategy(calls) if calls else None),
        reported=reported is not None,
        calls=len(calls),
        failures=sum(map(has_failed, calls[first_edit:])),
        tokens=sum(call.output_size for call in calls) // CHARS_PER_TOKEN,
        seconds=execution.seconds,
    )


def infer_outcome(calls: Sequence[Call]) -> Outcome:
    """Only a check that passed or failed after the last change is evidence."""
    if not _standing_work(calls):
        return "unknown"
    # A command that edits and then checks is the last change, and evidence as well.
    checks = [call for call in calls[_changes(calls)[-1] :] if call.passed is not None]
    if not checks:
        return "unknown"
    if not _ends_well(checks):
        # An agent that goes on to the docs, or to a merge, may know the failure to be harmless.
        last_edit = max(at for at, call in enumerate(calls) if call.edited)
        return "unknown" if _ends_well(calls[last_edit:]) else "failure"
    return "unknown" if _is_in_doubt(calls, checks) else "success"


def infer_strategy(calls: Sequence[Call]) -> Strategy:
    rounds, checked = 0, True
    for call in calls:
        if is_work(call) and checked:
            rounds, checked = rounds + 1, False
        ran = call.status not in ("blocked", "cancelled", "running")
        if not rounds and call.category == "test" and ran:
            return "test-first"
        checked = checked or bool(call.passed)
    return "incremental" if rounds > 1 else "inspect-first"


def find_fixes(calls: Sequence[Call]) -> list[Fix]:
    """Each error that was last seen before an edit, after which the same thing worked."""
    seen: dict[str, list[int]] = {}
    for position, call in enumerate(calls):
        # A missed read or edit goes away when the call is corrected, not the code.
        if has_failed(call) and not is_lookup(call) and call.category != "edit":
            seen.setdefault(call.error, []).append(position)
    fixes = []
    standing = _standing_work(calls)
    for error, positions in seen.items():
        failed, after = calls[positions[-1]], calls[positions[-1] + 1 :]
        end = next((i for i, call in enumerate(after) if mends(call, failed)), -1)
        edits = [call for call in after[: end + 1] if call.edited]
        kept = edits and all(edit in standing for edit in edits)  # none undone, and none by Git
        if kept and not _has_other_cure(failed, after[: end + 1]):
            failures = tuple(calls[position].id for position in positions)
            fixes.append(Fix(error, failures, edits[-1].id, _edited_files(edits)))
    return sorted(fixes, key=lambda fix: fix.edit)


def draw_lessons(experience: Experience, fixes: Sequence[Fix]) -> list[Lesson]:
    """Which edit resolved which error, and which files a success took."""
    clear = [fix for fix in fixes if says_what_failed(fix.error) and fix.files]
    clear = [fix for fix in clear if len(fix.files) <= _MAX_FIX_FILES]
    clear = [fix for fix in clear if set(fix.files) <= set(experience.files)]
    lessons = [Lesson(experience.id, fix.error, fix.files) for fix in clear[-_MAX_FIXES:]]
    if experience.outcome == "success" and experience.files:
        lessons.append(Lesson(experience.id, "", experience.files))
    return lessons


def _ends_well(calls: Sequence[Call]) -> bool:
    """Whether neither the last check nor the last test failed."""
    checks = [call for call in calls if call.passed is not None]
    tests = [call for call in checks if call.category == "test"]
    return all(call.passed for call in (*checks[-1:], *tests[-1:]))


def _changes(calls: Sequence[Call]) -> list[int]:
    """The positions of the edits that put earlier evidence out of date.

    Prose does not, in a task that also changed code. Nor does a merge or a pull once the work is
    committed, which is how a finished branch is delivered.
    """
    has_code = any(is_work(call) and not _is_prose(call) for call in calls)
    changes, committed = [], False
    for position, call in enumerate(calls):
        is_aside = (has_code and _is_prose(call)) or (committed and call.git_move == "sync")
        if call.edited and not is_aside:
            changes.append(position)
            committed = False
        committed = committed or call.git_move == "commit"
    return changes


def _is_prose(call: Call) -> bool:
    return bool(call.paths) and all(path.lower().endswith(_PROSE) for path in call.paths)


def _standing_work(calls: Sequence[Call]) -> list[Call]:
    """The agent's own edits, less those that it has since discarded or stashed away."""
    standing: list[Call] = []
    stashes: list[list[Call]] = []
    for call in calls:
        if is_work(call):
            standing.append(call)
        elif call.git_move == "stash":
            stashes.append(standing)
            standing = []
        elif call.git_move == "unstash" and stashes:
            standing += stashes.pop()
        elif call.git_move == "discard":
            standing = _without(standing, call.paths) if call.paths else []
    return standing


def _without(edits: Sequence[Call], paths: Collection[str]) -> list[Call]:
    """The edits to other files. One that names no file may have been to these."""
    left = (e._replace(paths=tuple(p for p in e.paths if p not in paths)) for e in edits)
    return [edit for edit in left if edit.paths]


def _has_other_cure(failed: Call, since: Sequence[Call]) -> bool:
    """Whether the cure may have been a service, an install or another command, and no edit."""
    if is_of_surroundings(failed.error) or any(call.category == "install" for call in since):
        return True
    return _is_of_setup(failed) and since[-1].fingerprint != failed.fingerprint


def _is_of_setup(failed: Call) -> bool:
    """Whether the failure may be of the way that the call was made, and not of the code."""
    return failed.passed is None or is_of_setup(failed.error)


def _is_in_doubt(calls: Sequence[Call], checks: Sequence[Call]) -> bool:
    """Whether something outweighs `checks`, the verdicts since the last edit, that end well."""
    tests = [call for call in calls if call.category == "test" and call.status != "blocked"]
    if tests and tests[-1].status == "running":
        return True
    # Lint that passes says nothing of tests that failed, or whose result nobody saw.
    if tests and not tests[-1].passed and not any(c.category == "test" for c in checks):
        return True
    if _has_open_failure(tests):
        return True
    # With no edit between, a pass does not undo another check's failure. An install can.
    installed = max((call.id for call in calls if call.category == "install"), default=-1)
    latest = {call.fingerprint: call for call in checks if call.id > installed}.values()
    passes = [call for call in latest if call.passed]
    tested = max((call.id for call in passes if call.category == "test"), default=-1)
    return any(
        not run_again([later for later in passes if later.id > call.id], call, surely=True)
        for call in latest
        if not call.passed and not _is_of_setup(call)
        if call.category != "build" or call.id > tested  # tests that ran were built
    )


def _has_open_failure(tests: Sequence[Call]) -> bool:
    """Whether a test failed, and no later run included it."""
    later: dict[bytes, Call] = {}
    for test in reversed(tests):
        if test.passed is None or test.fingerprint in later or is_misuse(test.error):
            continue
        if not test.passed and not run_again(list(later.values()), test):
            return True
        later[test.fingerprint] = test
    return False


def _edited_files(calls: Sequence[Call]) -> tuple[str, ...]:
    edits = Counter(path for call in calls if call.edited for path in call.paths)
    return tuple(path for path, _ in edits.most_common())
