"""Removes colour codes and escapes from a text, and maps positions back to the original."""

from collections.abc import Iterable, Iterator

from hardwon_redact._engine.rules import Span, compiled

Edit = tuple[int, int, str]  # start, end, replacement

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
DIGITS = "0123456789"

_CONTROL = r"(?:\[[0-9;:]{0,40}[A-Za-z]|\(B)"
COLOUR = rf"\x1b{_CONTROL}"
_ESCAPE = rf"\\\\{{0,3}}+(?:(?:u001[bB]|x1[bB]|033|e){_CONTROL}|(/)|u00([2-7][0-9a-fA-F]))"
_ENTITIES = {"&quot;": '"', "&#34;": '"', "&#39;": "'", "&#x27;": "'", "&amp;": "&"}

# Escaped white space is common. Each replacement has the same length, so no position shifts.
_TWICE_ESCAPED = {"\\\\n": "\r\r\n", "\\\\r": "\r\r\r", "\\\\t": "  \t"}
_ESCAPED = {"\\n": "\r\n", "\\r": "\r\r", "\\t": " \t"}


class Rewrite:
    """A text with some of its spans replaced."""

    __slots__ = ("_edits", "_starts", "text")

    def __init__(self, source: str, edits: Iterable[Edit]) -> None:
        self._edits = list(edits)
        self._starts = []  # of each replacement, in the new text
        pieces = []
        done = shift = 0
        for start, end, replacement in self._edits:
            pieces += [source[done:start], replacement]
            self._starts.append(start + shift)
            shift += len(replacement) - (end - start)
            done = end
        self.text = "".join([*pieces, source[done:]])

    def restore(self, spans: list[Span]) -> list[Span]:
        """Translate spans of the new text into spans of the source."""
        return [(self._source(a)[0], self._source(b - 1)[1], kind) for a, b, kind in spans]

    def _source(self, position: int) -> tuple[int, int]:
        """Return the span that one character came from."""
        from bisect import bisect_right  # slow to import, and few texts need it

        index = bisect_right(self._starts, position) - 1
        if index >= 0:
            start, end, replacement = self._edits[index]
            beyond = position - self._starts[index] - len(replacement)
            if beyond < 0:
                return start, end
            position = end + beyond
        return position, position + 1


class View:
    """Text without colour codes and escapes, which would hide a token or separate it from its name.

    `text`, `ascii` and `lower` have the same length; the last two show other scripts as "?".
    `escaped` is `text` with its escaped white space still in place, as Windows paths need it.
    `names` has "x" for each character that can be part of a name, and ends with one more space.
    """

    __slots__ = ("_rewrite", "ascii", "escaped", "lower", "names", "text")

    def __init__(self, source: str) -> None:
        noise = _noise(source)
        self._rewrite = Rewrite(source, noise) if noise else None
        self.escaped = text = self._rewrite.text if self._rewrite else source
        if "\\" in text:
            escapes = _TWICE_ESCAPED | _ESCAPED if "\\\\" in text else _ESCAPED
            for escape, space in escapes.items():
                text = text.replace(escape, space)
        self.text = text
        self.ascii = text.encode("ascii", "replace")
        self.lower = self.ascii.lower().decode()
        self.names = self.ascii.translate(_NAME_CLASSES) + b" "

    def restore(self, spans: list[Span]) -> list[Span]:
        """Translate spans of this view into spans of the text as it was given."""
        return self._rewrite.restore(spans) if self._rewrite else spans

    def hits(self, literal: str) -> Iterator[int]:
        """Yield each position of a lower-case literal, whatever its case in the text."""
        position = self.lower.find(literal)
        while position >= 0:
            yield position
            position = self.lower.find(literal, position + len(literal))

    def before(self, position: int, reach: int) -> str:
        """Return what precedes a position on its line, up to `reach` characters."""
        return self.text[max(0, position - reach) : position].rpartition("\n")[2]


def byte_classes(members: dict[str, str]) -> bytes:
    """Return a table for `bytes.translate` that gives each character its class, or a space."""
    table = bytearray(b" " * 256)
    for name, characters in members.items():
        for character in characters.encode():
            table[character] = ord(name)
    return bytes(table)


_NAME_CLASSES = byte_classes({"x": LETTERS + DIGITS + "_-"})


def _noise(text: str) -> list[Edit]:
    edits: list[Edit] = []
    if "\x1b" in text:
        edits += [(*match.span(), "") for match in compiled(COLOUR).finditer(text)]
    if "^" in text and "^[[" in text:  # as `cat -v` shows them
        edits += [(*match.span(), "") for match in compiled(rf"\^\[{_CONTROL}").finditer(text)]
    if "\\" in text:
        for match in compiled(_ESCAPE).finditer(text):
            edits.append((*match.span(), chr(int(match[2], 16)) if match[2] else match[1] or ""))
    if "&" in text and ";" in text:
        for match in compiled("|".join(_ENTITIES)).finditer(text):
            edits.append((*match.span(), _ENTITIES[match[0]]))
    return sorted(edits)
