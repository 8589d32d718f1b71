"""Transcript text, made safe to show: judged whole, then redacted, and only then cut."""

import os
import re
from functools import lru_cache

from hardwon_redact import Redactor, find, has_secret, redact
from hardwon_reflect.tuning import STEP_CHARS
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.signatures import error_line

POSSIBLE_SECRET = "[redacted: possible secret]"
ENV_FILE = "[redacted: .env file contents]"

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][0-9A-B])"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
_LINE_ENDS = "\r\n?|[\u2028\u2029]"
_BLANKS = "[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0e\U000e0100-\U000e01ef]"  # yet printable
_SHORT = 2000  # texts, which often come again: a tool's name, a command, its error
_find_again = lru_cache(256)(find)


def clean(text: str) -> str:
    """The whole of `text`, redacted and with nothing in it that could drive a terminal."""
    if not text:
        return text
    plain = _plain(text)
    # Taking characters out can join a secret's halves, or join a secret to its neighbour.
    if plain != text and has_secret(text):
        return POSSIBLE_SECRET
    plain = _from_home(plain).strip("\n").rstrip()
    if not (findings := (_find_again if len(plain) < _SHORT else find)(plain)):
        return plain
    if any(found.is_secret for found in findings):
        return POSSIBLE_SECRET
    return Redactor().mask(plain, findings)


def excerpt(text: str, limit: int = STEP_CHARS) -> str:
    return cut(clean(text), limit)


def one_line(text: str, limit: int = STEP_CHARS) -> str:
    return cut(" ".join(clean(text).split()), limit)


def place(folder: str) -> str:
    """A path or a name, on one line. A part that looks like a token does not cost the rest."""
    if not folder.isprintable():
        folder = " ".join(_plain(folder).split())
    return redact(_from_home(folder))


def result(call: ToolCall, limit: int = STEP_CHARS) -> str:
    """A call's output. That of a failure keeps its error line, wherever that is."""
    if call.output and shows_env_file(call):
        return ENV_FILE
    text = clean(call.output)
    error = cut(error_line(text), limit) if call.status == "failed" else ""
    if len(text) <= limit or error in text[: limit - 1]:
        return cut(text, limit)
    room = limit - len(error) - len("\n")
    return f"{cut(text, room)}\n{error}" if room > limit // 10 else error


def error(call: ToolCall, limit: int = STEP_CHARS) -> str:
    """The one line of a call's output that says what went wrong."""
    return ENV_FILE if shows_env_file(call) else cut(error_line(clean(call.output)), limit)


def visible(text: str) -> str:
    """One line, without the characters that a model can read and a person cannot see."""
    return re.sub(_BLANKS, "", "".join(filter(str.isprintable, " ".join(text.split()))))


def cut(text: str, limit: int) -> str:
    """Shorten text that is already clean."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def code(text: str) -> str:
    """One line as a Markdown code span that its own backticks cannot end."""
    text = " ".join(text.split())
    ticks = "`" * (longest_backtick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _plain(text: str) -> str:
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_CONTROLS, "", re.sub(_LINE_ENDS, "\n", re.sub(_ESCAPES, "", text)))


def _from_home(text: str) -> str:
    """The redactor knows the usual home folders by their shape. This user's may be anywhere."""
    home = os.path.expanduser("~").rstrip("/\\") if "/" in text or "\\" in text else ""
    if len(home) < len("/a/b") or home not in text:
        return text
    return re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w-]|\.\w)", "~", text)
