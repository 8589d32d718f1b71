"""Redacts nested JSON-like data, judging each value by its keys as well as by its text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon_redact._engine.errors import RedactError
from hardwon_redact._engine.names import is_attribute, member_kind, secret_kind
from hardwon_redact._engine.redactor import DEFAULT, Finding, Redactor
from hardwon_redact._engine.values import DATA, PROSE, is_secret


class _Keys(NamedTuple):
    """What the keys above a value say about it."""

    name: str = ""  # the nearest key
    outer_kind: str | None = None  # the kind of secret that a key further out suggests
    place: str = DATA  # PROSE if `outer_kind` is only a hint, so that plain words are left alone

    def of_member(self, name: str) -> "_Keys":
        if is_attribute(name):
            return _Keys(name)
        kind = member_kind(self.name)
        is_sure = kind and (self.name.endswith("s") or name.lower() == "value")
        return _Keys(name, kind or self.outer_kind, DATA if is_sure else PROSE)

    def of_item(self) -> "_Keys":
        lists_names = self.name.lower().endswith("secrets")  # Compose lists secrets' names there
        kind = member_kind(self.name) or self.outer_kind
        return _Keys(self.name, kind, PROSE if lists_names else self.place)


def redact_data(value: object, redactor: Redactor = DEFAULT) -> Any:
    """Return a copy of mappings, lists, tuples and sets with their strings and keys redacted.

    A value is also judged by its key, as in `{"password": …}`, by a key further out, as in
    `{"secrets": {"db": …}}`, and by the flag before it in a list.
    Other objects are returned as they are. Keys that become equal are numbered, so none is lost.
    """
    try:
        return _redact(value, _Keys(), redactor)
    except RecursionError:
        raise RedactError("the data holds itself, or is nested too deeply") from None


def _redact(value: object, keys: _Keys, redactor: Redactor) -> object:
    if isinstance(value, str):
        return _string(value, keys, redactor)
    if isinstance(value, bytes):
        text = _string(value.decode(errors="surrogateescape"), keys, redactor)
        return text.encode(errors="surrogateescape")
    if isinstance(value, Mapping):
        return _mapping(value, keys, redactor)
    if isinstance(value, list | tuple):
        inner = keys.of_item()
        items = [
            _redact(item, inner._replace(name=_item_name(value, i) or keys.name), redactor)
            for i, item in enumerate(value)
        ]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, set | frozenset):
        members = {_redact(item, keys.of_item(), redactor) for item in value}
        return members if isinstance(value, set) else frozenset(members)
    is_number = type(value) is int and value.bit_length() < 128
    if is_number and (secret_kind(keys.name) or keys.outer_kind):
        masked = _string(str(value), keys, redactor)
        return value if masked == str(value) else masked
    return value


def _mapping(
    mapping: Mapping[object, object], keys: _Keys, redactor: Redactor
) -> dict[object, object]:
    result: dict[object, object] = {}
    for number, (key, value) in enumerate(mapping.items(), 1):
        inner = keys.of_member(_as_name(key))
        if inner.name == "value":  # {"name": "DB_PASSWORD", "value": …}
            inner = inner._replace(name=_as_name(mapping.get("name") or mapping.get("key")))
        new_key = _redact(key, _Keys(), redactor)
        while new_key in result or (new_key != key and new_key in mapping):
            new_key = f"{new_key} ({number})"
        result[new_key] = _redact(value, inner, redactor)
    return result


def _item_name(items: list[object] | tuple[object, ...], index: int) -> str:
    """Return the flag before an item, or the first half of a pair such as a header."""
    previous = _as_name(items[index - 1]) if index else ""
    return previous if previous.startswith("--") or len(items) == 2 else ""


def _as_name(key: object) -> str:
    name = key.decode("latin-1") if isinstance(key, bytes) else key
    return name if isinstance(name, str) and len(name) <= 80 else ""


def _string(value: str, keys: _Keys, redactor: Redactor) -> str:
    for kind, place in ((secret_kind(keys.name), DATA), (keys.outer_kind, keys.place)):
        if kind and is_secret(value, kind, place) and not redactor.allows(value):
            return redactor.mask(value, [Finding(0, len(value), kind)])
    label = f"{keys.name}: " if keys.name else ""
    findings = [
        Finding(max(0, start - len(label)), end - len(label), kind)
        for start, end, kind in redactor.find(label + value)
        if end > len(label)
    ]
    return redactor.mask(value, findings)
