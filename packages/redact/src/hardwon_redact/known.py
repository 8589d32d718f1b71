"""Learns secrets from one text, to mask them in others where nothing marks them as secret.

`DB_PASSWORD=Otter42 ./migrate` shows that `Otter42` is a secret, which `login failed for Otter42`
does not. Importing this module does not load the redactor.
"""

from collections.abc import Collection, Iterable, Iterator

from hardwon_redact._engine.rules import compiled

STAND_IN = "known0secret0"  # with a number after it, the redactor takes this for a token
_DIGITS = "f1e2d3c4b5a69788"  # padding, to make a stand-in as long and random as a token
SHORTEST = 4  # a shorter value would be found everywhere
_SHORTEST_INSIDE_WORDS = 10  # a value this long is masked even inside a longer word
_FEW_VALUES = 64  # up to this many values, searching for each is quicker than an index
_SHORT_TEXT = 4000  # up to this many characters, compiling a pattern costs more than searching
_BEFORE, _AFTER = 300, 400  # characters around a clue that the redactor reads

# Clues that a passage is worth redacting: a literal in lower-case text, and what must follow it.
_LITERAL = r"[\"'`]?+(?![$%{<\[*=]|http|redacted)"  # starts a value, not a variable or a mask
_COMPLEX = rf"{_LITERAL}(?=[^\s\"'`]{{6}})[^\s\"'`(\d!@#%^]{{0,40}}+[\d!@#%^]"  # Otter42
_NAMED = rf"[\w-]{{0,24}}+(?:[\\\"'\]]{{0,3}} ?[:=,>]{{1,2}} ?| (?:is |default )?){_COMPLEX}"
_ASSIGNED = rf"(?:{_NAMED}|\w{{0,8}}+(?:=|[\"']?: ?(?=[\"'])| is ){_LITERAL}\w)"
_AFTER_PASSWORD = rf"[^\n\0]{{0,60}}?[ >]{_COMPLEX}|:? (?:\w{{4}}[ -]){{3}}|:? [\w-]+(?![^\n\0])"
_CLUES = {
    "pass": rf"(?:{_ASSIGNED}|(?:word|wd|phrase)(?:{_AFTER_PASSWORD}))",
    "pw": _ASSIGNED,
    "secret": _ASSIGNED,
    **dict.fromkeys(("token", "key", "auth", "cred", "bearer", "login"), _NAMED),
    "cookie": r"[:=]",
    "identified": " (?:by|with) ",
    "://": r"[^\s/:]{0,128}+:(?!\d{1,5}\b)\S{1,400}@",
    " -": rf"(?:p(?!rint|:)[^\s-]{{4}}|[pawk] {_COMPLEX}"
    r"|-?\w{0,8}?u(?:ser)? ?\S{1,64}:\S{4})",
}
_LABELLED = r"[a-z_\d]+[=:][^=]|[A-Z_\d]+=[^=]|.*\""
_MEMBER = (
    r"(\"?)(?<![\w.-])([\w.-]{1,80}+)[\\\"']{0,4}(?:=|: ?| {2,80})"
    r"[\\\"']{0,4}(?!/)([^\s\\\"']{4,400})"
)
_ID = r"\d+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"  # printed by other parts of the command
_PIECE = r"[A-Za-z0-9]+"
_IN_WORD = r"[A-Za-z0-9](?<![-\\].)(?<!%..)(?<![\d\[]m)\Z"  # not after -p, \n, %20 or a colour


def values_in(text: str) -> set[str]:
    """Return each secret that the redactor finds, as it stands in the text."""
    from hardwon_redact._engine.redactor import DEFAULT

    found = (text[f.start : f.end] for f in DEFAULT.find(text) if f.is_secret)
    return {value for value in found if len(value) >= SHORTEST and STAND_IN not in value}


def passages(text: str) -> set[str]:
    """Return the parts of a text in which a name or a flag seems to give a secret away.

    This is several times quicker than `values_in`, and misses some of its rarer places. A NUL
    ends a passage, so that many short texts can be searched as one.
    """
    lower = text.encode("ascii", "replace").lower().decode()
    hits = (
        match.start()
        for literal, rest in _CLUES.items()
        if len(lower) > _SHORT_TEXT or _is_followed(literal, lower)
        for match in compiled(literal + rest).finditer(lower)
    )
    found, done = set(), 0
    for hit in sorted(hits):
        if hit >= done:
            found.add(passage(text, hit))
            covered = text[hit : hit + _AFTER // 4].partition("\n")[0].partition("\0")[0]
            done = hit + len(covered)
    return found


def _is_followed(literal: str, lower: str) -> bool:
    """Whether a value could follow the literal. If not, its pattern need not be compiled."""
    start = lower.find(literal)
    if start < 0 or literal in ("pass", "secret", "identified"):
        return start >= 0
    rest = lower[start:].replace("2>", "")
    return " -p" in rest or not set(rest).isdisjoint("0123456789!@#%^=:")


def passage(text: str, position: int) -> str:
    """Return the line at a position and the next one, or as many whole words as are near."""
    before = text[max(0, position - _BEFORE) : position].rpartition("\0")[2].rpartition("\n")[2]
    after = text[position : position + _AFTER]
    if len(after) == _AFTER and "\n" not in after:
        after = after.rpartition(" ")[0] or after
    return before + "\n".join(after.partition("\0")[0].split("\n", 2)[:2])


def printed_values(output: str, command: str = "") -> set[str]:
    """Return the values in the output of a command that prints secrets, such as `op read`.

    Text that the command itself contains, as in `|| echo not-set-2`, is left out.
    """
    return {value for value in _printed(output) if value not in command}


def _printed(output: str) -> set[str]:
    from hardwon_redact._engine.names import PASSWORD, is_attribute, secret_kind
    from hardwon_redact._engine.values import DATA, PROSE, is_secret

    lines = [line.strip(" \t\r\"'") for line in output.strip().split("\n")]
    if len(lines) == 1 and is_secret(lines[0], PASSWORD, DATA) and not set(lines[0]) & set(' "'):
        return {lines[0]}
    members = (
        value
        for quote, name, value in compiled(_MEMBER).findall(output)
        if secret_kind(name) or (quote and not is_attribute(name))
    )
    alone = (line for line in lines if not compiled(_LABELLED).match(line))
    likely = (value for value in (*alone, *members) if not compiled(_ID).fullmatch(value))
    return values_in(output) | {value for value in likely if is_secret(value, PASSWORD, PROSE)}


def is_word(value: str) -> bool:
    """Whether it is like `swordfish`, `shop_dev` or `neo4j`, which may mean something else too."""
    from hardwon_redact._engine.randomness import is_random

    letters = value.replace("-", "").replace("_", "")
    is_one_case = letters[1:].islower() or letters.isupper()
    is_plain = is_one_case and (letters.isalpha() or len(value) <= SHORTEST + 1)
    return is_plain and not (len(letters) >= _SHORTEST_INSIDE_WORDS and is_random(letters))


def spellings(value: str) -> set[str]:
    """Return the value, its forms in a URL and in a quoted string, and what its Base64 says."""
    found = {value}
    if not value.isalnum():
        from urllib.parse import quote, unquote

        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        found |= {quote(value, safe="", errors="replace"), unquote(value), escaped}
    if len(value) % 4 == 0 and len(value) > 2 * SHORTEST:
        from binascii import a2b_base64

        try:
            decoded = a2b_base64(value, strict_mode=True).decode("ascii").strip()
        except ValueError:
            return found
        found |= {decoded} if decoded.isprintable() and not is_word(decoded) else set()
    return {spelling for spelling in found if len(spelling) >= SHORTEST}


class Known:
    """Replaces each of some values by a stand-in of its own.

    A stand-in reveals nothing of its value and needs no quoting in a shell. The redactor finds it
    anywhere, so `has_secret` is still true of the text, and different texts stay different.
    """

    def __init__(self, values: Iterable[str]) -> None:
        longest_first = sorted(set(values), key=lambda value: (-len(value), value))
        self._numbers = {value: number for number, value in enumerate(longest_first)}
        self._by_piece: dict[str, list[str]] = {}
        if len(longest_first) > _FEW_VALUES:
            for value in longest_first:
                piece = max(compiled(_PIECE).findall(value), key=len, default="")
                self._by_piece.setdefault(piece, []).append(value)

    def mask(self, text: str) -> str:
        """Return the text itself if it holds none of the values."""
        for value in self._candidates(text):
            if value in text:
                text = f"{STAND_IN}{_DIGITS}{self._numbers[value]:08x}".join(_split(text, value))
        return text

    def _candidates(self, text: str) -> Collection[str]:
        if not self._by_piece:
            return self._numbers
        pieces = self._by_piece.keys() & {"", *compiled(_PIECE).findall(text)}
        values = (value for piece in pieces for value in self._by_piece[piece])
        return sorted(values, key=self._numbers.__getitem__)


def _split(text: str, value: str) -> Iterator[str]:
    """Split at the value, but not where it is only a part of a longer word."""
    is_distinct = len(value) >= _SHORTEST_INSIDE_WORDS and not value.isalpha()
    done = start = 0
    while (start := text.find(value, start)) >= 0:
        end = start + len(value)
        before = text[max(0, start - 3) : start]
        is_glued = compiled(_IN_WORD).search(before)
        if is_distinct or not (is_glued or compiled(_PIECE).match(text, end)):
            yield text[done:start]
            done = end
        start = end
    yield text[done:]
