"""Takes values of the expected type out of JSON that may have any shape."""

import json
from collections.abc import Mapping

Payload = dict[str, object]

_MAX_NUMBER = 2**53  # beyond this, and for NaN, a number is no time and no exit code


def decoded(value: object) -> object:
    """What a text holds as JSON, or None if it is not valid. Any other value stays as it is."""
    if not isinstance(value, str | bytes):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def mapping(value: object, *keys: str) -> Payload:
    """The object at the end of `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Payload]:
    """The objects in a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(payload: Mapping[str, object], *keys: str) -> str:
    """The first of these fields that holds text, or ""."""
    for key in keys:
        if (value := payload.get(key)) and isinstance(value, str):
            return _encodable(value)
    return ""


def integer(payload: Payload, *keys: str) -> int | None:
    """The first of these fields that holds a number, without its fraction."""
    for key in keys:
        value = payload.get(key)
        if isinstance(value, int | float) and type(value) is not bool and abs(value) < _MAX_NUMBER:
            return int(value)
    return None


def seconds(milliseconds: int | None) -> float | None:
    return None if milliseconds is None or milliseconds < 0 else milliseconds / 1000


def arguments(value: object) -> Payload:
    """A tool's arguments, with text that can be encoded."""
    return {
        _encodable(key): _encodable(item) if isinstance(item, str) else item
        for key, item in mapping(value).items()
    }


def content(value: object) -> str:
    """The text of a result: a string, a list of blocks, or an object that holds either."""
    if isinstance(value, dict):
        value = value.get("content")
    if isinstance(value, str):
        return _encodable(value)
    return "\n".join(filter(None, (text(block, "text") for block in objects(value))))


def call_id(payload: Payload, key: str, now: float) -> str:
    """The call's id. A result without one gets a new one, so that it still counts."""
    return text(payload, key) or f"unnamed-{now!r}"


def _encodable(value: str) -> str:
    """JSON can spell half of a surrogate pair, which can be neither hashed nor stored."""
    return value if value.isascii() else value.encode(errors="replace").decode()
