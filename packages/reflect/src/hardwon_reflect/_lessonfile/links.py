"""Follows links, and Git's stand-ins for them. On the hook path: the standard library only."""

import os
import re

_MAX_LINK_BYTES = 1024
_MAX_HOPS = 8


def followed(path: str, root: str) -> str:
    """The file that `path` leads to. Nothing outside `root` is opened on the way.

    Without symbolic links, as on Windows, Git writes a link as a file that holds only the path.
    """
    for _ in range(_MAX_HOPS):
        path = os.path.realpath(path)
        if not (is_within(path, root) and (name := _link_in(path))):
            break
        path = os.path.join(os.path.dirname(path), name)
    return os.path.realpath(path)


def is_within(path: str, root: str) -> bool:
    return path.startswith(os.path.join(os.path.realpath(root), ""))


def _link_in(path: str) -> str:
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_LINK_BYTES:
            return ""
        with open(path, encoding="utf-8", newline="") as file:
            name = file.read()
    except (OSError, ValueError):
        return ""
    if not name.isprintable():  # a link has no line end
        return ""
    exists = os.path.isfile(os.path.join(os.path.dirname(path), name))
    return name if exists or re.fullmatch(r"[\w./-]+\.md", name) else ""
