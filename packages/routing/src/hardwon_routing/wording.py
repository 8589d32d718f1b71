"""What the agent reads: the context before a task, and an alert during it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from hardwon_graph.contexts import Context
from hardwon_graph.experiences import Candidate, Lesson
from hardwon_routing._alert_text import alert_text as alert_text
from hardwon_routing._phrases import fix_sentence, named_file
from hardwon_routing.paths import clearly_worse, suggested_path

_MAX_CONTEXT_CHARS = 1400
_MAX_FIXES = 3
_MAX_SOURCES = 10  # the experiences that a context is linked to: the most similar

_HEADING = "[hardwon] From earlier work in this project. These are hints: check them as you go."
_HOW = {
    "inspect-first": "read, then make one focused change",
    "test-first": "start from a failing test",
    "incremental": "check after each small change",
}
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", "readme", "license")  # no test covers these


class Briefing(NamedTuple):
    """A context, and the likely files. Both may be empty."""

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
    known: Collection[str] = (),
) -> Briefing:
    """The context for a task, without the topics that the session has been `told`.

    Each argument is in order, best first. What does not fit is left out whole. The `known` files,
    such as those that the prompt names, are in the briefing's `files` but not in its text.
    """
    path, advice, is_telling = _advice(candidates, files)
    if path in told:
        path, advice, is_telling = "", "", False
    room = _MAX_CONTEXT_CHARS - len(_HEADING) - len(advice) - len("\nLikely files: ")
    news = {f"file {name}": f"{named_file(name)}, " for name in files if name not in known}
    named = _fitting(news, told, room // 2)
    room -= sum(map(len, named.values()))
    fixes = _first_fixes(lessons)
    sentences = {topic: f"\nKnown fix: {fix_sentence(lesson)}" for topic, lesson in fixes.items()}
    taught = dict(list(_fitting(sentences, told, room).items())[:_MAX_FIXES])
    listed = tuple(name for name in files if name in known or f"file {name}" in named)
    if not (taught or named or is_telling):
        return Briefing(files=listed)
    shown = [topic.removeprefix("file ") for topic in named]
    text = _HEADING + "".join(taught.values())
    text += f"\nLikely files: {', '.join(map(named_file, shown))}" if shown else ""
    used = [fixes[topic] for topic in taught]
    used += [one for one in lessons if not one.error and set(one.files) & set(shown)][:1]
    sources = dict.fromkeys([*experiences[:_MAX_SOURCES], *(one.experience for one in used)])
    topics = tuple(filter(None, (*taught, *named, path)))
    context = Context(text + advice, topics, tuple(sources), tuple(one.id for one in used))
    return Briefing(context, listed)


def _first_fixes(lessons: Sequence[Lesson]) -> dict[str, Lesson]:
    """One lesson for each error, by topic."""
    fixes: dict[str, Lesson] = {}
    for lesson in lessons:
        if lesson.error:
            fixes.setdefault(f"fix {lesson.error}", lesson)
    return fixes


def _advice(candidates: Sequence[Candidate], files: Sequence[str]) -> tuple[str, str, bool]:
    """The topic and the line for a path, if any, and whether that is worth a context of its own."""
    if files and all(name.lower().endswith(_PROSE) for name in files):
        candidates = [one for one in candidates if one.strategy == "inspect-first"]
    if not (best := suggested_path(candidates)):
        return "", "", False
    line = f"\nSuggested path: {best.strategy} ({_HOW[best.strategy]})."
    if worse := clearly_worse(best, candidates):
        line += f" It worked in {best.succeeded} of {best.tried} similar tasks,"
        line += f" and {worse.strategy} in {worse.succeeded} of {worse.tried}."
    return f"path {best.strategy}", line, worse is not None


def _fitting(texts: dict[str, str], told: Collection[str], room: int) -> dict[str, str]:
    """The texts, by topic, that are news and that fit into `room` together."""
    kept = {}
    for topic, text in texts.items():
        if topic not in told and len(text) <= room:
            kept[topic] = text
            room -= len(text)
    return kept
