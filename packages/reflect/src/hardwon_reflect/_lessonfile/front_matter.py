"""Reads a lesson file's YAML. A hook imports this only to refresh its index."""

from functools import lru_cache
from typing import Any

import yaml

_MAX_DEPTH = 10  # ours has four levels, and the parser recurses
_KEPT = 2048  # a command looks at a folder several times, and YAML is slow


@lru_cache(maxsize=_KEPT)
def read_fields(text: str, first_line: int) -> dict[str, Any]:
    """The fields that have a value, as strings, lists and dicts. Raises ValueError with the cause.

    `first_line` is the number of the text's first line in its file. Do not change the result.
    """
    try:
        fault = _costly(text)
        # This loader gives only strings, so that a draft called 1e5 or a program called `yes` stay.
        fields = None if fault else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        fault = "is not valid YAML" + (f" near line {first_line + mark.line}" if mark else "")
    if fault or not isinstance(fields, dict):
        raise ValueError(f"its front matter {fault or 'has no fields'}")
    if len(_pairs(text)) > len(fields):
        raise ValueError("its front matter has a field twice")
    return {key: value for key, value in fields.items() if value not in ("", "null")}


def with_field(text: str, key: str, value: str, line_end: str) -> str:
    """The front matter with one field set. `value` is what follows the key's colon."""
    pairs = _pairs(text)
    for name, old in pairs:
        if name.value == key:
            stop = len(text[: _last(old).end_mark.index].rstrip())
            return f"{text[: name.end_mark.index]}:{value}{text[stop:]}"
    return f"{text}{' ' * pairs[0][0].start_mark.column}{key}:{value}{line_end}"


def _last(node: yaml.Node) -> yaml.Node:
    """A block list ends only where the next field begins, which is after any comments."""
    is_block_list = isinstance(node, yaml.SequenceNode) and not node.flow_style
    return node.value[-1] if is_block_list else node


def _costly(text: str) -> str:
    """Why loading this YAML could take too long, or nothing."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            return "is nested too deeply"
        if isinstance(event, yaml.AliasEvent):  # a few lines of these can stand for gigabytes
            return "uses a YAML alias"
    return ""


def _pairs(text: str) -> list[tuple[yaml.Node, yaml.Node]]:
    mapping = yaml.compose(text, yaml.BaseLoader)
    return list(mapping.value) if mapping else []
