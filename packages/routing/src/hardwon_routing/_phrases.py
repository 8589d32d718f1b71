"""The words that contexts and alerts share."""

from hardwon_graph.experiences import Lesson
from hardwon_graph.records import Strategy

_IN_PLAIN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@$()[]"

HOW: dict[Strategy, str] = {
    "inspect-first": "read the code involved and find the cause, then make one focused change",
    "test-first": "reproduce the problem with the smallest test, then change the code to pass it",
    "incremental": "make one small change at a time, and get a check to pass after each",
}


def fix_sentence(lesson: Lesson) -> str:
    files = ", ".join(map(named_file, lesson.files))
    return f"{quoted(lesson.error)} was resolved before by editing {files}."


def named_file(path: str) -> str:
    """Whoever can add a file chooses its name, so all but a plain word is quoted."""
    is_plain = not path.strip(_IN_PLAIN_NAMES) and "[hardwon" not in path.lower()
    return path if is_plain else quoted(path)


def quoted(error: str) -> str:
    """An error is some program's output, and must not be able to pose as our own words."""
    return "`" + "".join(c if c.isprintable() else " " for c in error).replace("`", "'") + "`"
