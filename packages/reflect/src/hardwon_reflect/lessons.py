"""Lesson files: Markdown with front matter, which people edit, commit and merge."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import ValidationError, field_validator, model_validator

from hardwon_redact import has_secret
from hardwon_reflect._lessonfile.folder import lesson_files
from hardwon_reflect._lessonfile.front_matter import read_fields, with_field
from hardwon_reflect._lessonfile.layout import (
    CHANGE,
    HAPPENED,
    ID,
    RULE,
    VERSION,
    Layout,
    ends_paragraph,
    flaw_in,
    plain_verdict,
    unwrapped,
)
from hardwon_reflect.changes import read_file
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.guards.triggers import Trigger, described, read_triggers
from hardwon_reflect.records import Example, Mistake, Record, Tally, Triggers
from hardwon_reflect.text import HIDDEN, line_end

Verdict = Literal["helped", "not-helped", "unknown"]

_EXAMPLES_QUOTED = 3  # enough to show a pattern to whoever reviews the commit
_PARSED_LESSONS_KEPT = 2048  # a command looks at a folder several times

_PLAIN_FIELDS = {"target", "verdict", "saved", "applied", "project", "seen_in", "draft", "aliases"}
# The example of these is the user's first prompt, which is not for committing.
_UNQUOTED_KINDS = ("code_map", "long_task")
# A teammate's older hardwon reads these. At any other kind, it must ask for an upgrade.
_KINDS_OF_VERSION_1 = ("command", "blocked", "stop_hook", "failing_hook", "code_map", "long_task")


class Lesson(Record):
    id: str  # its file's name, without `.md`
    title: str
    happened: str = ""
    change: str = ""
    rule: str  # one line; empty until the user supplies the fix
    target: str  # relative to the project, or starting with `~/`
    verdict: Verdict = "unknown"  # the user's own
    saved: datetime | None = None
    applied: datetime | None = None  # when this rule was written to this target
    project: str = ""  # the project that it is about, if that is not where it is kept
    seen_in: tuple[str, ...] = ()  # of a lesson for all projects: those that `before` counts
    draft: str = ""
    aliases: tuple[str, ...] = ()  # the ids that its draft would have on other evidence
    mistake: Mistake | None = None
    before: Tally | None = None
    guard: Triggers = ()  # it stops nothing until a user switches it on
    guard_fault: str = ""  # why the file's `guard` cannot be used

    @field_validator("saved", "applied")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=UTC) if time and not time.tzinfo else time

    @model_validator(mode="after")
    def _has_possible_figures(self) -> Self:
        if self.before and not 0 <= self.before.hits <= self.before.chances < 10**9:
            raise ValueError("before: hits must lie between 0 and chances")
        return self


class Broken(NamedTuple):
    """A lesson file that is passed over."""

    path: Path
    reason: str


class BrokenLesson(ReflectError):
    """The message says why, but not which file."""


class NewerLesson(BrokenLesson):
    """A lesson in a later format, which must be left untouched."""


def read_lessons(folder: Path) -> tuple[list[Lesson], list[Broken]]:
    """The lessons in `folder`, and the files there that cannot be read as one."""
    try:
        names = lesson_files(str(folder))
    except FileNotFoundError:
        return [], []
    except OSError as error:
        return [], [Broken(folder, str(error.strerror).lower())]
    lessons, broken = [], []
    for path in (folder / name for name in names):
        try:
            if path.is_symlink():
                raise BrokenLesson("it is a link")
            if (content := read_file(path)) is not None:
                lessons.append(parse(path.stem, content))
        except ReflectError as error:
            broken.append(Broken(path, str(error).rstrip(".")))
    return lessons, broken


@lru_cache(maxsize=_PARSED_LESSONS_KEPT)
def parse(lesson_id: str, content: bytes) -> Lesson:
    """Read a lesson file's content. Raises BrokenLesson."""
    try:
        layout = Layout(content)
        fields = dict(read_fields("".join(layout.lines[layout.front]), layout.front.start + 1))
    except ValueError as error:
        raise BrokenLesson(str(error)) from None
    version = str(fields.get("version", VERSION))
    if not re.fullmatch(r"[0-9]{1,9}", version):
        raise BrokenLesson("version: should be a whole number")
    if int(version) > VERSION:
        raise NewerLesson("a newer hardwon wrote it, so upgrade hardwon")
    if not re.fullmatch(ID, lesson_id):
        raise BrokenLesson("its name should have only letters, digits, dots and hyphens")
    if RULE.lower() not in layout.sections:
        raise BrokenLesson(f'it has no section "## {RULE}"')
    if fault := fault_in(layout.rule):
        raise BrokenLesson(f"its rule {fault}")
    mistake = {key: fields[key] for key in ("kind", "keys", "programs") if key in fields}
    fields |= {
        "id": lesson_id,
        "title": layout.title or lesson_id,
        "happened": layout.section(HAPPENED),
        "change": layout.section(CHANGE),
        "rule": layout.rule,
        "verdict": plain_verdict(str(fields.get("verdict", ""))),
        "mistake": mistake or None,
        **_guard(fields.get("guard", ())),
    }
    try:
        return Lesson.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = [f"{part}: " for part in first["loc"] if part != "mistake"]
        raise BrokenLesson("".join(place) + first["msg"].removeprefix("Value error, ")) from None


def _guard(items: object) -> dict[str, object]:
    """A faulty guard does not break its lesson: `guard` may be a field of the user's own."""
    try:
        triggers = read_triggers(items)
    except ValueError as error:
        return {"guard": (), "guard_fault": str(error)}
    fault = fault_in(described(triggers))
    return {"guard": () if fault else triggers, "guard_fault": fault and f"it {fault}"}


def fault_in(text: str) -> str:
    """Why `text` cannot be a rule or a title, or nothing."""
    return flaw_in(text) or ("may hold a secret" if has_secret(text) else "")


def render(lesson: Lesson, examples: Sequence[Example] = ()) -> bytes:
    """The content of a new lesson file."""
    kind = lesson.mistake and lesson.mistake.kind
    fields = {
        "version": VERSION if kind and kind not in _KINDS_OF_VERSION_1 else 1,
        **lesson.model_dump(include=_PLAIN_FIELDS),
        **(lesson.mistake.model_dump() if lesson.mistake else {}),
        "before": lesson.before,
        "guard": lesson.guard,
    }
    front = "".join(f"{key}:{_yaml(value)}\n" for key, value in fields.items() if value)
    quoted = examples if kind and kind not in _UNQUOTED_KINDS else ()
    parts = [
        f"---\n{front}---",
        f"# {lesson.title}",
        f"## {HAPPENED}",
        _paragraph(lesson.happened),
        *map(_quote, quoted[:_EXAMPLES_QUOTED]),
        f"## {CHANGE}",
        _paragraph(lesson.change),
        f"## {RULE}",
        _paragraph(lesson.rule),
    ]
    return re.sub(HIDDEN, "\ufffd", "\n\n".join(filter(None, parts)) + "\n").encode()


def revise(content: bytes, fields: Mapping[str, object], rule: str | None = None) -> bytes:
    """A lesson file with some fields, or its rule, replaced. The rest stays as people left it."""
    layout = Layout(content)
    lines, end = list(layout.lines), line_end("".join(layout.lines))
    if rule is not None:
        where = layout.rule_lines
        lines[where.start - 1] = lines[where.start - 1].rstrip("\r\n") + end
        above = end if lines[where.start - 1].strip() else ""
        below = end if "".join(lines[where.stop : where.stop + 1]).strip() else ""
        lines[where] = [above, _paragraph(rule), end, below]
    front = "".join(lines[layout.front])
    for key, value in fields.items():
        front = with_field(front, key, _yaml(value).replace("\n", end), end)
    lines[layout.front] = [front]
    return "".join(lines).encode(layout.encoding)


def _yaml(value: object) -> str:
    """What follows a key's colon. It is never folded, so that a diff shows whole values."""
    if isinstance(value, Trigger):
        return f" {json.dumps(value.fields)}"
    if isinstance(value, tuple):
        return "".join(f"\n  -{_yaml(item)}" for item in value)
    if isinstance(value, Tally):
        return f" {{hits: {value.hits}, chances: {value.chances}}}"
    if isinstance(value, datetime):
        return f" {value.astimezone(UTC).isoformat(timespec='milliseconds')}".replace("+00:00", "Z")
    if isinstance(value, int) or re.fullmatch(r"(?!null$)[A-Za-z][A-Za-z0-9_./-]*", str(value)):
        return f" {value}"
    quoted = json.dumps(value, ensure_ascii=False)
    unsafe = f"{HIDDEN}|[\u2028\u2029\ufeff\ufffe\uffff]"
    return " " + re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _paragraph(text: str) -> str:
    """One line that cannot be taken for a heading, a divider, a fence or a conflict marker."""
    line = unwrapped(text)
    is_markup = line.startswith(("#", "<", ">", "\\")) or ends_paragraph(line)
    return f"\\{line}" if line and is_markup else line


def _quote(example: Example) -> str:
    rows = {"failed:": example.failed, "error:": example.error, "worked:": example.worked}
    return "\n".join(f"    {label:8}{unwrapped(text)}" for label, text in rows.items() if text)
