"""Finds the paths and scripts that a rule relies on, and that the project no longer has.

Only what Git once tracked counts. Any other name may be a branch, a package or a build's output.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hardwon_reflect.changes import read_file
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.git import added_lines, git

# Programs that run a named script: the files that define one, and how they do.
_RUNNERS = {
    r"(?:npm run|(?:pnpm|yarn|bun) run|pnpm|yarn)": (("package.json",), r'"{}"\s*:'),
    "make": (("Makefile", "makefile", "GNUmakefile", "*.mk"), r"^(?:[^\s:=]+ +)*{}(?: [^:=]*)?:"),
    "just": (("justfile", "Justfile", ".justfile", "*.just"), r"^(?:@|alias )?{}(?: .*)?:"),
}
_PATH = r"(?:\./)?((?:\.?\w[\w.@()\[\]-]*/)+[\w.@()\[\]-]*|[\w.-]*\w\.[A-Za-z]\w*)"
# "There is no `a`", "Use `b`, not `a`" and "`a` was removed" stay true when `a` is gone.
_DENIED_AFTER = (
    r"\b(?:no|not|never|nor|avoid|without|instead of|rather than|old|former)\b|n['\u2019]t\b"
)
_DENIED_WHOLE = (
    r"(?:not|n['\u2019]t|never) exist|no longer|\b(?:is|are|was|were|been) (?:now |not )"
    r"|\b(?:gone|removed|deleted|moved|renamed|replaced|missing|obsolete|deprecated|creates?)\b"
)


class Staleness:
    def __init__(self, tree: Path) -> None:
        self._tree = tree

    def missing(self, rule: str) -> list[str]:
        """What the rule names that is gone."""
        found = []
        for text in _relied_on(rule):
            paths = (re.fullmatch(_PATH, word.strip("\"'()").rstrip(".")) for word in text.split())
            found += [path[1] for path in paths if path and self._is_gone(path[1].rstrip("/"))]
            for runner, (files, definition) in _RUNNERS.items():
                for call in re.finditer(rf"(?<![\w-]){runner} (\w(?:[\w:.-]*\w)?)", text):
                    if self._is_dropped(files, definition.format(re.escape(call[1]))):
                        found.append(call[0])
        return list(dict.fromkeys(found))

    @cached_property
    def _files(self) -> list[str]:
        listed = git(self._tree, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        deleted = git(self._tree, "ls-files", "-z", "--deleted")
        return list(map(os.fsdecode, set(listed.split(b"\0")) - set(deleted.split(b"\0"))))

    def _is_gone(self, path: str) -> bool:
        if ".." in path or os.path.lexists(self._tree / path):
            return False
        if any(f"/{path}/" in f"/{file}/" for file in self._files):  # meant from a subfolder
            return False
        was_tracked = git(self._tree, "log", "-1", "--format=%h", "--", f":(literal){path}")
        return bool(was_tracked) and not git(self._tree, "check-ignore", "--", path, f"{path}/")

    def _is_dropped(self, names: tuple[str, ...], definition: str) -> bool:
        for file in self._files:
            if any(map(Path(file).match, names)):
                with suppress(ReflectError):
                    text = (read_file(self._tree / file) or b"").decode(errors="replace")
                    if re.search(definition, text, re.MULTILINE):
                        return False
        past = added_lines(self._tree, *(f":(glob)**/{name}" for name in names))
        return any(re.search(definition, line) for line in past)


def _relied_on(rule: str) -> Iterator[str]:
    """Each clause of a rule, up to where it denies something, without its backticks."""
    masked = re.sub("`[^`]*`", lambda code: "x" * len(code[0]), rule)
    for clause in re.finditer(r"(?:[^.:;]|[.:;](?=\S))+", masked):
        if not re.search(_DENIED_WHOLE, clause[0], re.IGNORECASE):
            denial = re.search(_DENIED_AFTER, clause[0], re.IGNORECASE)
            stop = clause.start() + denial.start() if denial else clause.end()
            yield re.sub("[`,]", " ", rule[clause.start() : stop])
