"""Makes one sound block of a damaged one: a merge conflict, a second block, a missing marker."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from hardwon_reflect._lessonfile.managed_block import (
    BEGIN,
    END,
    HEADING,
    DamagedBlock,
    codec,
    decode,
    entry,
    find_block,
    list_items,
)
from hardwon_reflect.text import BOM, fenced, line_end, split_lines

_OURS, _BASE, _THEIRS = range(3)

Choose = Callable[[str, list[str]], list[str]]
"""Given a tag and the wordings that the block has for it, gives those that it is to have."""


class _Parts(NamedTuple):
    before: str
    block: list[str]  # its items, with the markers. Empty if there is no block
    after: str


def mended(content: bytes, choose: Choose, ancestor: bytes | None = None) -> bytes:
    """The file with one sound block, and with the same text around it. Raises DamagedBlock.

    `ancestor` is the file before the two sides of a merge changed it. It tells a line that one
    side deleted from a line that the other side added.
    """
    text = decode(content)
    bom, end = BOM * text.startswith(BOM), line_end(text)
    sides = _sides(split_lines(text.removeprefix(BOM)))
    ours, theirs = _parts(sides[_OURS], end), _parts(sides[_THEIRS], end)
    if (ours.before + ours.after).split() != (theirs.before + theirs.after).split():
        raise DamagedBlock("its merge conflict takes in text outside the block")
    base: list[str] = []
    with suppress(DamagedBlock):
        base = _parts(split_lines(decode(ancestor)) if ancestor else sides[_BASE], end).block
    before, block, after = ours if ours.block else theirs
    if not block:
        return content
    inner = _merged(ours.block[1:-1], theirs.block[1:-1], base[1:-1])
    text = "".join([bom, before, block[0], *_chosen(inner, choose, end), block[-1], after])
    find_block(split_lines(text))
    return text.encode(*codec(content))


def _markers(lines: list[str]) -> list[tuple[int, str]]:
    code, found = fenced(lines), []
    for number, line in enumerate(lines):
        marker = re.fullmatch(r"<!--\s*hardwon:(begin|end)\s+reflect-lessons\s*-->", line.strip())
        if marker and number not in code:
            found.append((number, marker[1]))
    return found


def _sides(lines: list[str]) -> list[list[str]]:
    """The file as each side has its block. Conflicts elsewhere stay in all three.

    A conflict in Git's default style shows no base, so then the base is empty.
    """
    markers = dict(_markers(lines))
    sides: list[list[str]] = [[], [], []]
    is_inside, has_base, number = False, True, 0
    while number < len(lines):
        hunk, stop = _conflict(lines, number)
        kinds = [markers[n] for n in range(number, stop) if n in markers]
        is_ours = bool(hunk) and bool(is_inside or kinds)
        has_base &= not is_ours or _BASE in hunk
        for side, kept in enumerate(sides):
            kept += hunk.get(side, []) if is_ours else lines[number:stop]
        is_inside, number = kinds[-1] == "begin" if kinds else is_inside, stop
    return [sides[_OURS], sides[_BASE] if has_base else [], sides[_THEIRS]]


def _conflict(lines: list[str], start: int) -> tuple[dict[int, list[str]], int]:
    """The sides of the conflict that starts at this line, if one does, and where it stops."""
    if opening := re.match("<{7,}", lines[start]):
        size, side = len(opening[0]), _OURS
        hunk: dict[int, list[str]] = {side: []}
        for number in range(start + 1, len(lines)):
            mark = (lines[number].split() or [""])[0]
            if mark == ">" * size and side == _THEIRS:
                return hunk, number + 1
            if mark in ("|" * size, "=" * size) and side != _THEIRS:
                side = _BASE if "|" in mark else _THEIRS
                hunk.setdefault(side, [])
            else:
                hunk[side].append(lines[number])
    return {}, start + 1


def _parts(lines: list[str], end: str) -> _Parts:
    """Later blocks are moved into the first."""
    if not (spans := _spans(lines)):
        return _Parts("".join(lines), [], "")
    markers, first = dict(_markers(lines)), spans[0]
    inner: list[str] = []
    for span in spans:
        items = list_items([lines[n] for n in span if n not in markers])
        items = [item if item.endswith(("\r", "\n")) else item + end for item in items]
        inner = items if span is first else _merged(inner, items, [])
    opening = lines[first[0]] if markers.get(first[0]) == "begin" else BEGIN + end
    closing = lines[first[-1]] if markers.get(first[-1]) == "end" else END + end
    after = (lines[n] for n in range(first.stop, len(lines)) if not any(n in s for s in spans))
    opening = opening if opening.endswith(("\r", "\n")) else opening + end
    return _Parts("".join(lines[: first.start]), [opening, *inner, closing], "".join(after))


def _spans(lines: list[str]) -> list[range]:
    """Where blocks stand. One that lacks a marker reaches as far as its tagged lines do."""
    markers = [(-1, ""), *_markers(lines), (len(lines), "")]
    spans = []
    for (last, was), (number, kind), (following, comes) in zip(
        markers, markers[1:], markers[2:], strict=False
    ):
        if kind == "begin" and comes == "end":
            spans.append(range(number, following + 1))
        elif kind == "begin":
            spans.append(
                range(number, number + 1 + _reach(list_items(lines[number + 1 : following])))
            )
        elif was != "begin":
            spans.append(
                range(number - _reach(list_items(lines[last + 1 : number])[::-1]), number + 1)
            )
    return spans


def _reach(items: list[str]) -> int:
    """How many lines at the start of these items are a block's."""
    lines = reach = 0
    for item in items:
        lines += len(split_lines(item))
        if entry(item) or item.strip() == HEADING:
            reach = lines
        elif item.strip():
            break
    return reach


def _key(item: str) -> tuple[str, str]:
    return entry(item) or ("", " ".join(item.split()))


def _merged(ours: list[str], theirs: list[str], base: list[str]) -> list[str]:
    """What either side added or reworded, without what either side deleted."""
    mine, other, old = ({_key(item) for item in side} for side in (ours, theirs, base))
    deleted = (old - (mine & other)) - {_key(HEADING), _key("")}
    kept = [item for item in ours if _key(item) not in deleted]
    added = [item for item in theirs if _key(item) not in mine | deleted]
    if ours:
        added = [item for item in added if item.strip() not in ("", HEADING)]
    last = max((n + 1 for n, item in enumerate(kept) if entry(item)), default=len(kept))
    return [*kept[:last], *added, *kept[last:]]


def _chosen(items: list[str], choose: Choose, end: str) -> list[str]:
    written: dict[str, dict[str, str]] = {}
    for item in items:
        if found := entry(item):
            written.setdefault(found[0], {}).setdefault(found[1], item)
    chosen = []
    for item in items:
        if not (found := entry(item)):
            chosen.append(item)
        elif lines := written.pop(tag := found[0], None):
            for rule in choose(tag, list(lines)):
                chosen.append(lines.get(rule) or f"- {rule} <!-- lesson {tag} -->{end}")
    return chosen
