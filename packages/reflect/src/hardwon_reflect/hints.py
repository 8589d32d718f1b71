"""What a hook needs of the saved lessons. One in an unusual form of YAML gives no hint."""

import os
import re
from typing import NamedTuple

from hardwon_reflect._lessonfile.folder import MAX_LESSON_BYTES, lesson_files


class Hint(NamedTuple):
    """A lesson's rule, and the errors at which it applies. People edit both: redact before use."""

    id: str
    rule: str
    verdict: str
    signatures: tuple[str, ...]
    project: str  # of a lesson in the home folder: the project that it is about, if only one


def read_hints(folder: str, signature: str = "") -> list[Hint]:
    """The lessons in `folder` that give a rule for a failed command. Never raises.

    With a `signature`, only those for that error. That is much quicker, as few need be parsed.
    """
    try:
        names = lesson_files(folder)
    except OSError:
        return []
    # However YAML quotes or folds a signature, its plain words stay as they are.
    words = "".join(c if c.isascii() and c.isalpha() else " " for c in signature).encode().split()
    hints = []
    for name in names:
        try:
            content = _read(os.path.join(folder, name))
            narrow = content.replace(b"\0", b"")  # if it is UTF-16
            hint = _parse(name, content) if all(word in narrow for word in words) else None
        except (OSError, ValueError, RecursionError):
            continue
        if hint and hint.rule and (signature in hint.signatures if signature else hint.signatures):
            hints.append(hint)
    return hints


def _read(path: str) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        raise ValueError("not a regular file")
    with open(path, "rb") as file:
        return file.read(MAX_LESSON_BYTES + 1)


def _parse(name: str, content: bytes) -> Hint | None:
    from hardwon_reflect._lessonfile.layout import ID, VERSION, Layout, flaw_in, plain_verdict
    from hardwon_reflect._plain_yaml import read_fields, read_items, read_scalar

    layout = Layout(content)
    fields = read_fields(layout.lines[layout.front])

    def scalar(key: str) -> str:
        return read_scalar(" ".join(fields.get(key, ())))

    verdict = plain_verdict(scalar("verdict"))
    if int(scalar("version") or VERSION) > VERSION or scalar("kind") != "command":
        return None
    if verdict not in ("helped", "not-helped", "unknown"):
        return None
    lesson_id, rule = name[: -len(".md")], layout.rule
    if not (scalar("target") and re.fullmatch(ID, lesson_id)) or flaw_in(rule):
        return None
    return Hint(lesson_id, rule, verdict, read_items(fields.get("keys", [])), scalar("project"))
