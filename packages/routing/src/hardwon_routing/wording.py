"""What the agent reads: the context before a task, and an alert during it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon_graph.contexts import Context
from hardwon_graph.experiences import Candidate, Lesson
from hardwon_routing._alert_text import alert_text as alert_text
from hardwon_routing._phrases import HOW, fix_sentence, named_file

_MAX_CONTEXT_CHARS = 1400
_MAX_LESSONS = 3
_MAX_SOURCES = 10  # the experiences that a context is linked to: the most similar

_HEADING = "[hardwon] From earlier work in this project. These are hints: check them as you go."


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
    named = _fitting({f"file {name}": f"{named_file(name)}, " for name in files}, told, room // 2)
    room -= sum(map(len, named.values()))
    fixes = _first_fixes(lessons)
    sentences = {topic: f"\nLesson: {fix_sentence(lesson)}" for topic, lesson in fixes.items()}
    taught = dict(list(_fitting(sentences, told, room).items())[:_MAX_LESSONS])
    if not (topics := (*taught, *named, *path)):
        return Briefing()
    shown = tuple(topic.removeprefix("file ") for topic in named)
    text = _HEADING + "".join(taught.values())
    text += f"\nLikely files: {', '.join(map(named_file, shown))}" if shown else ""
    used = [fixes[topic] for topic in taught]
    used += [one for one in lessons if not one.error and set(one.files) & set(shown)][:1]
    sources = dict.fromkeys([*experiences[:_MAX_SOURCES], *(one.experience for one in used)])
    context = Context(text + advice, topics, tuple(sources), tuple(one.id for one in used))
    return Briefing(context, shown)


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
        f"Suggested path: {best.strategy} ({HOW[best.strategy]}).{record}\n"
        f"Alternatives: {', '.join(listed)}."
    )


def _record(candidate: Candidate) -> str:
    tasks = "task" if candidate.tried == 1 else "tasks"
    return f"{candidate.succeeded} of {candidate.tried} similar {tasks}"


def _fitting(texts: dict[str, str], told: Collection[str], room: int) -> dict[str, str]:
    """The texts, by topic, that are news and that fit into `room` together."""
    kept = {}
    for topic, text in texts.items():
        if topic not in told and len(text) <= room:
            kept[topic] = text
            room -= len(text)
    return kept
