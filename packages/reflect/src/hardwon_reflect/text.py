"""Text as people's editors save it. On the hook path: the standard library only."""

import codecs

BOM = "\ufeff"

# Control characters other than tab and newline, direction overrides and lone surrogates. They make
# a text look other than it is.
HIDDEN = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16's mark, with which it begins
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def encoding_of(content: bytes) -> str:
    """The codec of a text file. It decodes a byte order mark as U+FEFF, so none is lost."""
    return next((codec for mark, codec in _MARKS.items() if content.startswith(mark)), "utf-8")


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    lines = text.encode("utf-8", "surrogatepass").splitlines(keepends=True)
    return [line.decode("utf-8", "surrogatepass") for line in lines]


def line_end(text: str) -> str:
    """The line end that `text` uses most."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def fenced(lines: list[str]) -> set[int]:
    """The numbers of the lines in Markdown code fences. A fence that never closes is none."""
    found: set[int] = set()
    fence, start = "", 0
    for number, line in enumerate(lines):
        text = line.strip().lstrip(BOM)
        if not text.startswith(("```", "~~~")):
            continue
        label = text.lstrip(text[0])
        if not fence and "`" not in label:
            fence, start = text.removesuffix(label), number
        elif fence and text.startswith(fence) and not label:
            found.update(range(start, number + 1))
            fence = ""
    return found


def has_conflict(lines: list[str]) -> bool:
    """Whether Git has left the markers of a merge conflict among these lines."""
    return any(line.startswith(("<<<<<<<", ">>>>>>>")) for line in lines)
