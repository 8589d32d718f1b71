"""Values on their way into a column, and out of it."""

import json
from collections.abc import Iterable
from typing import Any

from hardwon_graph.errors import DamagedGraph

# Only the start of a huge text is redacted. Far less than that is stored, so a secret that this
# limit cuts in two, even a private key, is never in the stored part.
_REDACTED_CHARS = 20_000
_ODD_CHARS = 8  # every token has this many letters and digits in a row
_PIECES = bytes.maketrans(b"/.-_", b"    ")


def masked(text: str, limit: int) -> str:
    """`text` redacted, and only then cut."""
    if not text:
        return ""
    from hardwon_redact import redact  # most tool calls have no text to mask

    window = text[:_REDACTED_CHARS]
    if len(window) < len(text):
        window = window.rstrip().rpartition(" ")[0] or window
    return storable(redact(window), limit)


def holds_secret(path: str) -> bool:
    """Whether a file's name has a token in it. Few names are odd enough to need the redactor."""
    pieces = path.encode("ascii", "replace").translate(_PIECES).split()
    if "=" not in path and not any(len(piece) >= _ODD_CHARS and _is_odd(piece) for piece in pieces):
        return False
    from hardwon_redact import has_secret

    return has_secret(path) or has_secret(path.rpartition(".")[0])


def _is_odd(piece: bytes) -> bool:
    """Whether it has digits among its letters, or more capitals than camelCase has."""
    capitals = len(piece) - len(piece.translate(None, b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    is_scrambled = len(piece) >= 2 * _ODD_CHARS and capitals * 4 > len(piece)
    return is_scrambled or not (piece.isalpha() or piece.isdigit())


def storable(text: str, limit: int) -> str:
    """`text` cut, without the NULs and lone surrogates that JSON allows and SQLite does not."""
    return text[:limit].replace("\0", " ").encode("utf-8", "replace").decode("utf-8")


def pack(items: Iterable[str | int]) -> str:
    return json.dumps(list(items), separators=(",", ":"))


def unpack(column: str) -> tuple[Any, ...]:
    try:
        return () if column == "[]" else tuple(json.loads(column))
    except (ValueError, TypeError) as error:
        raise DamagedGraph("a stored list cannot be read") from error


def flag(column: int | None) -> bool | None:
    return None if column is None else bool(column)


def marks(count: int) -> str:
    return ", ".join("?" * count)
