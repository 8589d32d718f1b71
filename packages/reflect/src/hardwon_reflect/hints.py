"""What a hook needs of the saved lessons. It loads YAML only when its index is out of date."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from hardwon_reflect._lessonfile.folder import MAX_LESSON_BYTES, lesson_files

if TYPE_CHECKING:
    from hardwon_reflect._lessonfile.index import LessonIndex

CACHE = os.path.join("cache", "lessons")  # where the indexes lie in hardwon's home folder


class Hint(NamedTuple):
    """A lesson's rule, and the errors at which it applies. People edit both: redact before use."""

    id: str
    rule: str
    verdict: str
    signatures: tuple[str, ...]
    project: str  # of a lesson in the home folder: the project that it is about, if only one


def read_hints(folder: str, signature: str = "", cache: str = "") -> list[Hint]:
    """The lessons in `folder` that give a rule for a failed command. Never raises.

    With a `signature`, only those for that error. That is much quicker, as few need be parsed.
    With a `cache` folder, an index is kept there, and only changed files are parsed.
    """
    try:
        names = lesson_files(folder)
    except OSError:
        return []
    # However YAML quotes or folds a signature, its plain words stay as they are.
    words = "".join(c if c.isascii() and c.isalpha() else " " for c in signature).encode().split()
    contents = {}
    for name in names:
        content = _read(os.path.join(folder, name))
        narrow = content.replace(b"\0", b"")  # if it is UTF-16
        if all(word in narrow for word in words):
            contents[name] = content
    if not contents:
        return []
    from hardwon_reflect._lessonfile.index import LessonIndex

    index = LessonIndex(folder, cache)
    hints = [hint for name in contents if (hint := _parse(name, contents[name], index))]
    index.save(names)
    return [h for h in hints if (signature in h.signatures if signature else h.signatures)]


def _read(path: str) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_LESSON_BYTES + 1)
    except OSError:
        return b""


def _parse(name: str, content: bytes, index: "LessonIndex") -> Hint | None:
    from hardwon_reflect._lessonfile.layout import ID, VERSION, Layout, flaw_in, plain_verdict

    try:
        layout = Layout(content)
        fields = index.fields(name, layout)
        if int(str(fields.get("version", VERSION))) > VERSION:
            return None
    except ValueError:
        return None
    verdict, keys = plain_verdict(str(fields.get("verdict", ""))), fields.get("keys")
    if fields.get("kind") != "command" or verdict not in ("helped", "not-helped", "unknown"):
        return None
    lesson_id, rule = name[: -len(".md")], layout.rule
    if not (rule and fields.get("target") and re.fullmatch(ID, lesson_id)) or flaw_in(rule):
        return None
    signatures = tuple(map(str, keys)) if isinstance(keys, list) else ()
    return Hint(lesson_id, rule, verdict, signatures, str(fields.get("project", "")))
