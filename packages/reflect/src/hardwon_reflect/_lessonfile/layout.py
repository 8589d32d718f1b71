"""The layout of a lesson file. On the hook path: the standard library only."""

import re

from hardwon_reflect._lessonfile.folder import MAX_LESSON_BYTES
from hardwon_reflect._lessonfile.managed_block import has_marker
from hardwon_reflect.text import BOM, HIDDEN, encoding_of, fenced, has_conflict, split_lines

VERSION = 2  # the newest that is read. It differs from 1 only in having more kinds
MAX_TEXT_CHARACTERS = 2000  # of a rule or a title: the agent reads a rule in every session

ID = r"\w[\w.-]*"
_TAG_CHARACTERS = "[\U000e0000-\U000e007f]"  # invisible copies of ASCII, which models can read

HAPPENED = "What happened"
CHANGE = "What to change"
RULE = "Rule"

_FENCES = ("```", "~~~")
_OPENERS = (*_FENCES, "<!--")


class Layout:
    """A lesson file's lines, and where its parts lie. Raises ValueError with the cause."""

    __slots__ = ("encoding", "front", "lines", "rule_lines", "sections", "title")

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_LESSON_BYTES:
            raise ValueError(f"it is larger than {MAX_LESSON_BYTES // 1024} KB")
        self.encoding = encoding_of(content)
        try:
            self.lines = split_lines(content.decode(self.encoding))
        except UnicodeDecodeError:
            raise ValueError("it is not saved as UTF-8") from None
        if b"\0" in content and self.encoding == "utf-8":
            raise ValueError("it holds NUL bytes, so save it as UTF-8")
        if has_conflict(self.lines):
            raise ValueError("it has an unresolved merge conflict")
        self.front = self._find_front_matter()
        self.title = ""
        self.sections: dict[str, slice] = {}
        self._find_sections()
        self.rule_lines = self._find_rule()

    def section(self, heading: str) -> str:
        where = self.sections.get(heading.lower(), slice(0))
        return "\n".join(line.rstrip() for line in self.lines[where]).strip()

    @property
    def rule(self) -> str:
        """The rule as one line, however it has been wrapped."""
        return unwrapped("".join(self.lines[self.rule_lines])).removeprefix("\\")

    def _find_front_matter(self) -> slice:
        bare = [line.lstrip(BOM).rstrip() for line in self.lines]
        first = next((number for number, line in enumerate(bare) if line), None)
        if first is None:
            raise ValueError("it is empty")
        if bare[first] != "---" or "---" not in bare[first + 1 :]:
            raise ValueError("it has no front matter between two lines of ---")
        return slice(first + 1, bare.index("---", first + 1))

    def _find_sections(self) -> None:
        start, code = self.front.stop + 1, fenced(self.lines)
        headings = [
            number
            for number in range(start, len(self.lines))
            if _is_heading(self.lines[number]) and number not in code
        ]
        for number, end in zip(headings, [*headings[1:], len(self.lines)], strict=False):
            level, *words = self.lines[number].split()
            text = " ".join(words)
            name = text.rstrip(":").lower()
            if level == "#":
                self.title = self.title or text
            elif name == RULE.lower() and name in self.sections:
                raise ValueError(f'it has two sections "## {RULE}"')
            else:
                self.sections[name] = slice(number + 1, end)

    def _find_rule(self) -> slice:
        """The first paragraph of the rule's section. What follows it is people's notes."""
        section = self.sections.get(RULE.lower(), slice(0, 0))
        bare = [line.strip() for line in self.lines[section]] + [""]
        start = next((n for n, text in enumerate(bare) if text and not _is_comment(text)), 0)
        stop = next(n for n in range(start, len(bare)) if ends_paragraph(bare[n]))
        # Half a rule, such as "Run:" without the commands, is worse than none.
        leads_on = bare[stop - 1].endswith(":") if stop > start else bare[stop].startswith(_FENCES)
        if leads_on and any(bare[stop:]):
            raise ValueError("its rule should be one paragraph, with any code in `backticks`")
        return slice(section.start + start, section.start + stop)


def ends_paragraph(text: str) -> bool:
    """Whether a stripped line is blank or a dividing line, or opens a heading, code or comment."""
    marks = text.replace(" ", "")
    is_divider = len(marks) >= len("---") and set(marks) in ({"-"}, {"*"}, {"_"}, {"="})
    is_heading = text.startswith("#") and not text.split()[0].strip("#")
    return not text or is_divider or is_heading or text.startswith(_OPENERS)


def _is_comment(text: str) -> bool:
    return text.startswith("<!--") and text.endswith("-->")


def _is_heading(line: str) -> bool:
    return line.startswith("#") and line.split(maxsplit=1)[0] in ("#", "##")


def unwrapped(text: str) -> str:
    return " ".join(line.strip() for line in text.splitlines() if line.strip())


def flaw_in(text: str) -> str:
    """Why `text` cannot be a rule or a title, secrets aside, or nothing."""
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"is longer than {MAX_TEXT_CHARACTERS} characters"
    if not text.isprintable() and re.search(f"{HIDDEN}|{_TAG_CHARACTERS}", text):
        return "holds a control character"
    return "holds a block marker" if has_marker(text) else ""


def plain_verdict(text: str) -> str:
    """A verdict as people type it: `Not helped` is `not-helped`, and nothing is `unknown`."""
    return "-".join(text.lower().replace("_", " ").split()) or "unknown"
