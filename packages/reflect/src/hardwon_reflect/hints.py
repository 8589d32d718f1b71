"""What a hook needs of the saved lessons. It loads YAML only when its index is out of date."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from hardwon_reflect._lessonfile.folder import MAX_LESSON_BYTES, lesson_files
from hardwon_reflect.guards import HOME_SUFFIX

if TYPE_CHECKING:
    from hardwon_reflect._lessonfile.index import LessonIndex
    from hardwon_reflect._lessonfile.layout import Layout
    from hardwon_reflect.guards.triggers import Trigger

_Fields = dict[str, object]

_MAX_TARGET_BYTES = 2**20

CACHE = os.path.join("cache", "lessons")  # where the indexes lie in hardwon's home folder


class Hint(NamedTuple):
    """A lesson's rule, and the errors at which it applies. People edit both: redact before use."""

    id: str
    rule: str
    verdict: str
    signatures: tuple[str, ...]
    project: str  # of a lesson in the home folder: the project that it is about, if only one


def read_hints(folder: str, signature: str = "", cache: str = "", command: str = "") -> list[Hint]:
    """The lessons in `folder` that give a rule for a failed command. Never raises.

    With a `signature`, only those for that error. That is much quicker, as few need be parsed.
    With the `command` that failed, only those that are about such a command.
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
    opened = {name: _open(name, content, index) for name, content in contents.items()}
    index.save(names)
    hints = (_hint(name, *found, signature, command) for name, found in opened.items() if found)
    return list(filter(None, hints))


def read_guard(
    folder: str, lesson_id: str, cache: str = ""
) -> "tuple[str, tuple[Trigger, ...], str] | None":
    """A lesson's rule, its guard's triggers and its project. None if it has no usable guard."""
    from hardwon_reflect._lessonfile.index import LessonIndex
    from hardwon_reflect.guards.triggers import read_triggers

    name, index = f"{lesson_id}.md", LessonIndex(folder, cache)
    if not (found := _open(name, _read(os.path.join(folder, name)), index)):
        return None
    index.save()
    layout, fields = found
    try:
        return layout.rule, read_triggers(fields.get("guard")), str(fields.get("project", ""))
    except ValueError:
        return None


def is_deleted(folder: str, lesson_id: str, cache: str = "", *, is_home: bool = False) -> bool:
    """Whether a lesson was applied, and its line has since been deleted from its target.

    A target that is missing or damaged proves nothing. Nor does one outside the project, which is
    never opened for a project's lesson: that may have come with a clone.
    """
    from hardwon_reflect._lessonfile.index import LessonIndex
    from hardwon_reflect._lessonfile.links import followed, is_within
    from hardwon_reflect._lessonfile.managed_block import DamagedBlock, read_rules

    name = f"{lesson_id}.md"
    found = _open(name, _read(os.path.join(folder, name)), LessonIndex(folder, cache))
    if not (found and found[1].get("applied")):
        return False
    root, target = os.path.dirname(os.path.dirname(folder)), str(found[1]["target"])
    if is_home:
        root = os.path.expanduser(str(found[1].get("project", "~")))
        target = os.path.expanduser(os.path.expandvars(target))
    elif target.startswith(("~", "$", "/", "\\")) or ":" in target:
        return False
    try:
        path = followed(os.path.join(root, target), root)
        if not ((is_home or is_within(path, root)) and os.path.isfile(path)):
            return False
        with open(path, "rb") as file:
            content = file.read(_MAX_TARGET_BYTES)
        tag = lesson_id + HOME_SUFFIX * is_home
        return len(content) < _MAX_TARGET_BYTES and tag not in read_rules(content)
    except (OSError, ValueError, DamagedBlock):
        return False


def _read(path: str) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_LESSON_BYTES + 1)
    except OSError:
        return b""


def _open(name: str, content: bytes, index: "LessonIndex") -> "tuple[Layout, _Fields] | None":
    """None for a lesson that is broken, or of a later version."""
    from hardwon_reflect._lessonfile.layout import ID, VERSION, Layout, flaw_in

    try:
        layout = Layout(content)
        fields = index.fields(name, layout)
        is_newer = int(str(fields.get("version", VERSION))) > VERSION
    except ValueError:
        return None
    is_whole = layout.rule and fields.get("target") and re.fullmatch(ID, name)
    return (layout, fields) if is_whole and not (is_newer or flaw_in(layout.rule)) else None


def _hint(name: str, layout: "Layout", fields: _Fields, error: str, command: str) -> Hint | None:
    from hardwon_reflect._lessonfile.layout import plain_verdict

    verdict, signatures = plain_verdict(str(fields.get("verdict", ""))), _texts(fields, "keys")
    if fields.get("kind") != "command" or verdict not in ("helped", "not-helped", "unknown"):
        return None
    if not (error in signatures if error else signatures):
        return None
    if command:
        from hardwon_reflect._lessonfile.relevance import is_about

        if not is_about(layout, _texts(fields, "programs"), error, command):
            return None
    project = str(fields.get("project", ""))
    return Hint(name[: -len(".md")], layout.rule, verdict, tuple(signatures), project)


def _texts(fields: _Fields, key: str) -> list[str]:
    items = fields.get(key)
    return list(map(str, items)) if isinstance(items, list) else []
