"""Keeps the parsed front matter of a folder's lessons as JSON, so that a hook needs no YAML."""

import json
import os
from binascii import crc32
from typing import Any

from hardwon_reflect import __version__
from hardwon_reflect._lessonfile.layout import Layout

# Those that hooks use.
_FIELDS = (
    "version",
    "kind",
    "keys",
    "programs",
    "verdict",
    "target",
    "project",
    "guard",
    "applied",
)


class LessonIndex:
    """An entry holds for one content of its file. With no `cache` folder, nothing is kept."""

    def __init__(self, folder: str, cache: str) -> None:
        name = f"{crc32(os.fsencode(os.path.realpath(folder))):08x}.json"
        self._path = os.path.join(cache, name) if cache else ""
        self._is_changed = False
        try:
            with open(self._path, "rb") as file:
                self._entries = dict(json.load(file))
        except (OSError, ValueError, TypeError):
            self._entries = {}

    def fields(self, name: str, layout: Layout) -> dict[str, Any]:
        """The front matter of the file `name`. It is empty if it cannot be read."""
        text = "".join(layout.lines[layout.front])
        stamp = f"{__version__} {_FIELDS} {text}"
        checksum = crc32(stamp.encode(errors="replace"))
        match self._entries.get(name):
            case [int(known), dict(fields)] if known == checksum:
                return fields
        from hardwon_reflect._lessonfile.front_matter import read_fields

        try:
            fields = read_fields(text, layout.front.start + 1)
        except ValueError:
            fields = {}
        fields = {key: fields[key] for key in _FIELDS if key in fields}
        self._entries[name], self._is_changed = [checksum, fields], True
        return fields

    def save(self, names: list[str] | None = None) -> None:
        """Keep all entries, or these files'. A failure only makes the next hook parse again."""
        if not (self._path and self._is_changed):
            return
        kept = {
            name: self._entries[name] for name in names or self._entries if name in self._entries
        }
        try:
            cache = os.path.dirname(os.path.abspath(self._path))
            for folder in (os.path.dirname(cache), cache):  # `mode` is only for the last part
                os.makedirs(folder, mode=0o700, exist_ok=True)
            # A hook that reads half of it sees no JSON, and parses the lessons itself.
            with open(self._path, "wb", opener=lambda p, flags: os.open(p, flags, 0o600)) as file:
                file.write(json.dumps(kept).encode())
        except OSError:
            return
