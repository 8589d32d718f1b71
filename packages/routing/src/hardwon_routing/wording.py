"""What the agent reads: the context before a task, and an alert during it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon_graph.contexts import Context
from hardwon_graph.experiences import Candidate, Lesson
from hardwon_graph.records import AlertKind, Strategy
from hardwon_routing.alerts import Trouble
from hardwon_routing.calls import is_of_setup, is_of_surroundings

_MAX_CONTEXT_CHARS = 1400
_MAX_LESSONS = 3
_MAX_SOURCES = 10  # the experiences that a context is linked to: the most similar

_IN_PLAIN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@$()[]"

_HEADING = "[hardwon] From earlier work in this project. These are hints: check them as you go."

_HOW: dict[Strategy, str] = {
    "inspect-first": "read the code involved and find the cause, then make one focused change",
    "test-first": "reproduce the problem with the smallest test, then change the code to pass it",
    "incremental": "make one small change at a time, and get a check to pass after each",
}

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


class Briefing(NamedTuple):
    """A context, and the likely files that it names. Both may be empty."""

    context: Context = Context("")
    files: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.context.text


def brief(
    lessons: Sequence[Lesson],
    files: Sequence[str],
    candidates: Sequence[Candidate],
    experiences: Sequence[int] = (),
    told: Collection[str] = (),
) -> Briefing:
    """The context for a task, without the topics that the session has been `told`.

    Each argument is in order, best first. What does not fit is left out whole. A path is suggested
    only where a similar task had a known outcome, and no figure rests on a prior.
    """
    path = [f"path {candidates[0].strategy}"] if any(one.tried for one in candidates) else []
    path = [topic for topic in path if topic not in told]
    advice = f"\n{_advice(candidates)}" if path else ""
    room = _MAX_CONTEXT_CHARS - len(_HEADING) - len(advice) - len("\nLikely files: ")
    named = _fitting({f"file {name}": f"{_named(name)}, " for name in files}, told, room // 2)
    room -= sum(map(len, named.values()))
    fixes = _first_fixes(lessons)
    sentences = {topic: f"\nLesson: {_fix(lesson)}" for topic, lesson in fixes.items()}
    taught = dict(list(_fitting(sentences, told, room).items())[:_MAX_LESSONS])
    if not (topics := (*taught, *named, *path)):
        return Briefing()
    shown = tuple(topic.removeprefix("file ") for topic in named)
    text = _HEADING + "".join(taught.values())
    text += f"\nLikely files: {', '.join(map(_named, shown))}" if shown else ""
    used = [fixes[topic] for topic in taught]
    used += [one for one in lessons if not one.error and set(one.files) & set(shown)][:1]
    sources = dict.fromkeys([*experiences[:_MAX_SOURCES], *(one.experience for one in used)])
    context = Context(text + advice, topics, tuple(sources), tuple(one.id for one in used))
    return Briefing(context, shown)


def alert_text(
    trouble: Trouble, taken: Strategy, candidates: Sequence[Candidate], fix: Lesson | None = None
) -> str:
    """An alert, with any known `fix` for the current error, and a path other than the one `taken`.

    That is the best of the `candidates` that has worked before, else one that suits the trouble.
    """
    proven = [one.strategy for one in candidates if one.succeeded]
    other = next(path for path in (*proven, _REMEDIES[trouble.kind], *_HOW) if path != taken)
    lines = [f"[hardwon] {_TROUBLES[trouble.kind].format(trouble.amount)}"]
    if fix:
        lines.append(f"Known fix: {_fix(fix)}")
    elif trouble.error:
        lines.append(f"Current error: {_quoted(trouble.error)}")
    if not fix and (is_of_setup(trouble.error) or is_of_surroundings(trouble.error)):
        how = _SETUP if is_of_setup(trouble.error) else _SERVICES
        lines.append(f"Step back and check the setup: {how}. Then try {other}.")
    else:
        lines.append(f"Step back and try {other}: {_HOW[other]}.")
    return "\n".join(lines)


def _first_fixes(lessons: Sequence[Lesson]) -> dict[str, Lesson]:
    """One lesson for each error, by topic."""
    fixes: dict[str, Lesson] = {}
    for lesson in lessons:
        if lesson.error:
            fixes.setdefault(f"fix {lesson.error}", lesson)
    return fixes


def _advice(candidates: Sequence[Candidate]) -> str:
    best, *others = candidates
    record = f" It worked in {_record(best)}." if best.tried else ""
    listed = [f"{one.strategy} (worked in {_record(one)})" if one.tried else one.strategy
              for one in others]  # fmt: skip
    return (
        f"Suggested path: {best.strategy} ({_HOW[best.strategy]}).{record}\n"
        f"Alternatives: {', '.join(listed)}."
    )


def _record(candidate: Candidate) -> str:
    tasks = "task" if candidate.tried == 1 else "tasks"
    return f"{candidate.succeeded} of {candidate.tried} similar {tasks}"


def _fix(lesson: Lesson) -> str:
    files = ", ".join(map(_named, lesson.files))
    return f"{_quoted(lesson.error)} was resolved before by editing {files}."


def _named(path: str) -> str:
    """Whoever can add a file chooses its name, so all but a plain word is quoted."""
    is_plain = not path.strip(_IN_PLAIN_NAMES) and "[hardwon" not in path.lower()
    return path if is_plain else _quoted(path)


def _quoted(error: str) -> str:
    """An error is some program's output, and must not be able to pose as our own words."""
    return "`" + "".join(c if c.isprintable() else " " for c in error).replace("`", "'") + "`"


def _fitting(texts: dict[str, str], told: Collection[str], room: int) -> dict[str, str]:
    """The texts, by topic, that are news and that fit into `room` together."""
    kept = {}
    for topic, text in texts.items():
        if topic not in told and len(text) <= room:
            kept[topic] = text
            room -= len(text)
    return kept
