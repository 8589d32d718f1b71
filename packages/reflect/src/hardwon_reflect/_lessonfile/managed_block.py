"""The managed block of an instruction file: one line for each rule, tagged with its lesson.

Only tagged lines are ever changed, so the rules of lessons that we cannot see, because they are
broken or belong to someone else, stay where they are. A formatter may have wrapped a line.
"""

import re
from collections.abc import Mapping

from hardwon_reflect.errors import ReflectError
from hardwon_reflect.text import BOM, encoding_of, fenced, has_conflict, line_end, split_lines

BEGIN = "<!-- hardwon:begin reflect-lessons -->"
END = "<!-- hardwon:end reflect-lessons -->"
HEADING = "## Lessons from earlier sessions"

_MARKER = r"<!--\s*hardwon:(begin|end)\s+([\w-]+)\s*-->"
_TAG = r"<!-- lesson (\S+) -->$"
_BULLET = r"\s*[-*+][ \t]+"  # formatters change it


class DamagedBlock(ReflectError):
    """A file whose block cannot be edited safely. The message says why, but not which file."""


def has_marker(text: str) -> bool:
    """Whether `text` holds something that could be taken for a marker or a tag."""
    return bool(re.search(r"hardwon\s*:\s*(begin|end)\b|<!--\s*(hardwon|lesson)\b", text, re.I))


def read_rules(content: bytes | None) -> dict[str, str]:
    """The rules in a file's block, by tag."""
    return dict(read_entries(content))


def read_entries(content: bytes | None) -> list[tuple[str, str]]:
    """Each tag in a file's block with its rule. A merge can leave a tag there twice."""
    lines = split_lines(decode(content or b""))
    block = find_block(lines)
    return list(filter(None, map(entry, list_items(lines[block][1:-1])))) if block else []


def block_text(content: bytes | None) -> str:
    """A file's block, with its markers."""
    lines = split_lines(decode(content or b""))
    return "".join(lines[find_block(lines) or slice(0)])


def with_rules(content: bytes | None, rules: Mapping[str, str | None]) -> bytes | None:
    """A file's content with these rules set, by tag, or taken out where the rule is None.

    Every byte outside the block stays. A new block goes at the end of the file and leaves with its
    last rule, which restores the file exactly, or gives None if the block was all of it.
    """
    text = decode(content or b"")
    lines = split_lines(text)
    block = find_block(lines)
    if block:
        end = line_end(lines[block.start])
        old = list_items(lines[block][1:-1])
        inner = _edit(old, rules, end)
        before, after = "".join(lines[: block.start]), "".join(lines[block.stop :])
        if inner == old:
            return content
        if any(item.strip() not in ("", HEADING) for item in inner):
            text = "".join([before, lines[block.start], *inner, lines[block.stop - 1], after])
        elif before or after or text.startswith(BOM):
            text = _without_block(text, before, after, end)
        else:
            return None
    elif any(rules.values()):
        text = _with_new_block(None if content is None else text, rules)
    else:
        return content
    return text.encode(*codec(content or b""))


def codec(content: bytes) -> tuple[str, str]:
    # Either handler carries bytes that are not valid text through unchanged.
    encoding = encoding_of(content)
    return encoding, "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def decode(content: bytes) -> str:
    try:
        text = content.decode(*codec(content))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise DamagedBlock("it holds NUL bytes, so it is not text in UTF-8")
    return text


def find_block(lines: list[str]) -> slice | None:
    """The lines of the block, markers included. Markers in a code fence are only examples."""
    code = fenced(lines)
    markers: dict[str, int] = {}
    for number, line in enumerate(lines):
        text = line.lstrip(BOM).strip()
        if number in code or not re.match(r"<!--\s*hardwon:(begin|end)", text):
            continue
        marker = re.fullmatch(_MARKER, text)
        if not marker:
            raise DamagedBlock(f"the hardwon marker on line {number + 1} is malformed")
        if marker[2] == "reflect-lessons" and markers.setdefault(marker[1], number) != number:
            raise DamagedBlock(f"its block has a second {marker[1]} marker on line {number + 1}")
    if not markers:
        return None
    if list(markers) != ["begin", "end"]:
        first, number = next(iter(markers.items()))
        lacks = f"{END} after" if first == "begin" else f"{BEGIN} before"
        raise DamagedBlock(f"its block is damaged: there is no {lacks} line {number + 1}")
    block = slice(markers["begin"], markers["end"] + 1)
    if has_conflict(lines[block]):
        raise DamagedBlock("its block has an unresolved merge conflict")
    return block


def list_items(lines: list[str]) -> list[str]:
    """The same text, with the lines of each list item joined, up to its tag."""
    items: list[list[str]] = []
    is_open = False
    for line in lines:
        has_bullet = bool(re.match(_BULLET, line))
        if is_open and line.strip() and not has_bullet:
            items[-1].append(line)
        else:
            items.append([line])
            is_open = has_bullet
        if "-->" in line and entry("".join(items[-1][-4:])):  # a tag has four words
            is_open = False
    return ["".join(item) for item in items]


def entry(item: str) -> tuple[str, str] | None:
    text = " ".join(line.strip() for line in split_lines(item))
    tag = re.search(_TAG, text)
    return (tag[1], re.sub(f"^{_BULLET}", "", text[: tag.start()]).strip()) if tag else None


def _edit(items: list[str], rules: Mapping[str, str | None], end: str) -> list[str]:
    def written(tag: str, rule: str | None) -> list[str]:
        return [f"- {rule} <!-- lesson {tag} -->{end}"] if rule else []

    edited, to_do = [], dict(rules)
    for item in items:
        tag, rule = entry(item) or ("", "")
        if tag not in rules:
            edited.append(item)
        elif tag in to_do:  # a merge can double a line: the second is dropped
            wanted = to_do.pop(tag)
            edited += [item] if wanted == rule else written(tag, wanted)
    # Formatters put a blank line before the end marker.
    last = max((n + 1 for n, item in enumerate(edited) if entry(item)), default=len(edited))
    edited[last:last] = [line for tag, rule in to_do.items() for line in written(tag, rule)]
    return edited


def _with_new_block(text: str | None, rules: Mapping[str, str | None]) -> str:
    end = line_end(text or "")
    block = "".join([BEGIN, end, HEADING, end, end, *_edit([], rules, end), END])
    if text is None:
        return block + end
    if text.endswith(("\n", end)):
        return text + end + block + end
    return text + end + end + block  # the file still lacks its last line end


def _without_block(text: str, before: str, after: str, end: str) -> str:
    if not before and text.startswith(BOM):
        return BOM + after
    if after:
        return before + after
    if not text.endswith(end):
        return before.removesuffix(end * 2)
    return before.removesuffix(end) if before.removesuffix(end).endswith(("\n", end)) else before
