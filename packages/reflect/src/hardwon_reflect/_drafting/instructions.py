"""The instruction files that agents read in a project, and whether they state a rule already."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rapidfuzz import fuzz, utils

from hardwon_reflect import tuning
from hardwon_reflect.changes import read_file, shown
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.text import encoding_of
from hardwon_transcripts.agents.registry import project_files, user_targets

_MOST_FILES = 100  # with those that they import
_NEW_PASSAGE = r"\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.|```))"
_LONGEST_PASSAGE = 600  # in a longer one, a rule's words may stand together by chance


class Instructions:
    def __init__(self, folder: Path | None) -> None:
        """Those of the project in `folder`, and the user's own."""
        self._passages = [
            (shown(path, folder), " ".join(passage.split()))
            for path, text in _read(folder)
            for block in re.split(_NEW_PASSAGE, text)
            for passage in (block.splitlines() if len(block) > _LONGEST_PASSAGE else [block])
        ]

    def file_with(self, rule: str, terms: Sequence[str]) -> str:
        """The file that states this rule, or nothing."""
        return next((name for name, text in self._passages if states(text, rule, terms)), "")


def states(text: str, rule: str, terms: Sequence[str]) -> bool:
    """Whether a passage has the rule nearly word for word, or has all of its terms."""
    if terms and all(re.search(term, text, re.IGNORECASE) for term in terms):
        return True
    # Two rules that differ in one word, such as "always" and "never", are two rules.
    words = iter(utils.default_process(text).split())
    if not all(word in words for word in utils.default_process(rule).split() if len(word) > 2):
        return False
    return fuzz.partial_ratio(rule, text, processor=utils.default_process) >= tuning.SIMILAR_RULE


def term(word: str) -> str:
    """A pattern for this very word, and not for a longer one."""
    return rf"(?<![\w-]){re.escape(word)}(?![\w-])"


def _read(folder: Path | None) -> Iterator[tuple[Path, str]]:
    waiting = [path for name in project_files() for path in folder.glob(name)] if folder else []
    waiting += [Path(os.path.expanduser(os.path.expandvars(name))) for name in user_targets()]
    seen: set[str] = set()
    while waiting and len(seen) < _MOST_FILES:
        path = waiting.pop(0)
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        with suppress(ReflectError, ValueError):
            content = read_file(Path(real)) or b""
            text = content.decode(encoding_of(content), "replace").replace("\r\n", "\n")
            imports = re.findall(r"(?<!\S)@([\w./~-]+\.md)\b", text)
            waiting += [path.parent / os.path.expanduser(name) for name in imports]
            yield path, text
