"""Takes secrets and e-mail addresses out of what is kept of a session.

Folders keep their names: by those a command is known to have run inside the project.
"""

import re
from typing import Any

from hardwon_redact import Redactor, known

_REDACTOR = Redactor(home=None)
_PLAIN = Redactor(home=None, replacement="withheld", email="withheld")  # one word to a shell


def masked(text: str) -> str:
    """For a command or a path that will be compared with others, and never quoted."""
    return _PLAIN.redact(text)


def with_stand_ins(data: Any) -> Any:
    """For plain data whose text may be quoted. The redactor will still see where a secret was."""
    whole = "\n".join(_texts(data))
    if not (findings := _REDACTOR.find(whole)):
        return data
    found = {whole[one.start : one.end]: one.is_secret for one in findings}
    secrets = [part for value in found if found[value] for part in value.split("\n") if part]
    mask = known.Known([*secrets, *map(re.escape, secrets)]).mask

    def replaced(item: Any) -> Any:
        if isinstance(item, str):
            for address in (value for value in found if not found[value]):
                item = item.replace(address, "[email]")
            return mask(item)
        if isinstance(item, dict):
            return {key: replaced(value) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return getattr(item, "_make", type(item))(map(replaced, item))
        return item

    return replaced(data)


def _texts(data: Any) -> list[str]:
    if isinstance(data, str):
        return [data]
    items = data.values() if isinstance(data, dict) else data
    is_nested = isinstance(data, dict | list | tuple)
    return [text for item in items if item for text in _texts(item)] if is_nested else []
