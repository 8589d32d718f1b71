"""Finds tokens of unknown providers: long random strings that nothing marks as an id or a hash."""

from collections.abc import Iterator
from itertools import takewhile

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.randomness import (
    has_digit,
    holds_words,
    is_encoded_text,
    is_hex,
    is_mixed_case,
    is_placeholder,
    is_random,
    words,
)
from hardwon_redact._engine.rules import Span
from hardwon_redact._engine.view import DIGITS, LETTERS, View

# The least length of the random part. Most ids are shorter than most tokens.
_DECLARED = 14  # after a prefix such as acme_live_
_HINTED = 20  # after a word such as "key" in the sentence
_PREFIXED = 24
_LONGER_THAN_IDS = 28  # if it begins with 0 to 3, as ids that are ordered by time do
_BARE = 32  # with no prefix and no hint

_LONGEST = 400  # beyond this it is data
_SHORTEST_PIECE = 12  # of the random part, between dashes
_SHORTEST_MIXED_PIECE = 8
_FEWEST_CHARACTERS = 10  # distinct ones
_MOST_PREFIXES = 4
_SHORT_BRAND = range(3, 7)
_HASH_LENGTHS = (32, 40, 64, 128)
_ROW_WIDTHS = (60, 64, 70, 76)  # at which Base64 is wrapped
_AWS_SECRET = 40  # the one common token that is plain Base64, without a prefix
_REACH = 60  # how far back a label or a hint is looked for

_BASE64 = LETTERS + DIGITS + "+/"
_DOTTED = LETTERS + DIGITS + "_-."
_ENCODED_DELIMITERS = ("3D", "3d", "3A", "20", "22")
_MANGLED = ("_Z", "__Z", "_R")  # symbols of C++ and Rust
_DATA_MARKS = ("h1:", 'W/"', "?b?", "?B?")  # a Go module's hash, a weak ETag, a mail's header
_SEQUENCES = ("abcdefg", "ABCDEFG", "01234567", "AAAAAA")

_HINTS = word_set("""
    key apikey token secret password credential credentials bearer login cookie sid encrypt fernet
""")
_SERVICES = word_set("api prod auth oauth access")  # also in image tags: api-<commit hash>
_SECRET_PREFIXES = _HINTS | _SERVICES | word_set("sk ak rk pat tok sec live priv")
_STAGES = word_set("test sandbox dev staging")  # after a brand, these mark a secret too
# What names an id, a hash or other public bytes, as a label or as a prefix.
_PUBLIC = word_set("""
    id ids kid uid uuid guid ulid cid oid hash hashes sha md blake checksum sum digest integrity
    etag fingerprint nonce cursor page next continuation signature sig commit rev revision ref
    version public pub pubkey publishable site verification address wallet cache idempotency
    boundary trace span request correlation pin rsa ed ecdsa nistp socket websocket accept
""")
_DATA_LABELS = _PUBLIC | word_set("""
    name file folder path slug class data content image img chunk base cipher ciphertext blob marker
    owner mint program job
""")
_ID_PREFIXES = _DATA_LABELS | word_set("""
    toolu srvtoolu mcptoolu tooluse tool call msg msgbatch message req resp chatcmpl cmpl gen fc rs
    ws ctc cse item run step thread asst vs batch ftjob conv ses sess session prt event evt job task
    agent turn user usr org team proj prj dpl acct cus sub price plan pi ch cs in pm txn tx order
    ord card inv build tmp temp test node pod container volume blob obj doc snap layer app client
    git fix feat branch merge backup dev web rel lib npm pip idx fk acc
""")


def find(view: View, runs: list[tuple[int, int]]) -> Iterator[Span]:
    done = 0
    for start, end in runs:
        if start >= done and end - start <= _LONGEST:
            start, done = _widen(view.text, start, end, _DOTTED)
            if (word := _trim(view.text, start, done)) and (span := _token(view, *word)):
                yield *span, "token"


def _token(view: View, start: int, end: int) -> tuple[int, int] | None:
    text = view.text
    if "arn:aws" in view.before(start, _LONGEST).rpartition(" ")[2]:
        return None
    prefix, body = _split(text[start:end])
    whole_end = _end_of_base64(text, end)
    is_padded = text[whole_end - 1] == "=" and not text[whole_end : whole_end + 1].isalnum()
    first = _widen(text, start, start, _BASE64)[0]
    if not prefix and text[first - 1 : first] == "_" and is_padded:
        start, end = _widen(text, first, first, _DOTTED)[0], whole_end  # a "+" hid the prefix
        prefix, body = _split(text[start:end])
    if prefix:
        if not _SECRET_PREFIXES.isdisjoint(prefix) or is_padded:
            body, end = body + text[end:whole_end], whole_end
        return (start, whole_end) if _is_prefixed_token(view, start, end, prefix, body) else None
    if _is_glued_token(view, start, end):
        return start, end
    start = _widen(text, start, end, _BASE64)[0]
    start += text.startswith("+", start)  # more likely a diff's mark than part of the token
    return (start, whole_end) if _is_bare_token(view, start, whole_end) else None


def _widen(text: str, start: int, end: int, characters: str) -> tuple[int, int]:
    before, after = text[max(0, start - _LONGEST) : start], text[end : end + _LONGEST]
    start -= len(before) - len(before.rstrip(characters))
    return start, end + len(after) - len(after.lstrip(characters))


def _end_of_base64(text: str, end: int) -> int:
    if text.startswith(("+", "/"), end):
        rest = text[end : _widen(text, end, end, _BASE64)[1]]
        end += 0 if _is_path(rest) else len(rest)
    padding = text[end : end + 2]
    return end + len(padding) - len(padding.lstrip("="))


def _trim(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Leave out punctuation and escapes. Return None for the name of a file, a host or a symbol."""
    if text[start - 1 : start] == "%":
        if not text.startswith(_ENCODED_DELIMITERS, start):
            return None
        start += 2
    word = text[start:end].lstrip(".-")
    start, word = end - len(word), word.rstrip(".")
    stem, dot, last = word.rpartition(".")
    if not word or word.startswith(_MANGLED) or text.startswith("(", end):
        return None
    if dot and (last.islower() or last.isdigit()) and len(last) < _SHORTEST_PIECE:
        return None
    return start, start + len(stem if dot and last.isalpha() and last.istitle() else word)


def _pieces(word: str) -> list[str]:
    return word.replace("-", "_").replace(".", "_").split("_")


def _split(word: str) -> tuple[list[str], str]:
    """Split `acme_live_Zx81…` into its leading words and the rest."""
    prefix = list(takewhile(_is_prefix, _pieces(word)[:-1]))
    return prefix, word[sum(map(len, prefix)) + len(prefix) :]


def _is_prefix(piece: str) -> bool:
    if len(piece) > _SHORTEST_PIECE or (len(piece) > 3 and is_hex(piece) and has_digit(piece)):
        return False
    return not is_mixed_case(piece[1:]) or (piece.isalpha() and not is_random(piece.lower()))


def _is_prefixed_token(view: View, start: int, end: int, prefix: list[str], body: str) -> bool:
    if len(body) < _DECLARED or len(prefix) > _MOST_PREFIXES or not _is_opaque(body):
        return False
    names = [name for piece in prefix for name in words(piece)] or [""]
    separator = view.text[end - len(body) - 1]
    is_publishable = names[0] == "pk" and len(names) > 1
    if is_publishable or not _PUBLIC.isdisjoint(names) or _is_labelled_public(view, start):
        return False
    if names[0] in _ID_PREFIXES:
        looks_secret = names[-1] in ("token", "secret") or is_mixed_case(body)
        return looks_secret and not _HINTS.isdisjoint(names) and len(body) >= _BARE
    is_declared = not _SECRET_PREFIXES.isdisjoint(names) or names[-1].endswith(("key", "token"))
    if is_declared or not _STAGES.isdisjoint(names[1:]):
        is_tag = is_hex(body) and len(body) in _HASH_LENGTHS and _SERVICES.issuperset(names[:1])
        return not (is_tag and separator == "-") and (
            len(body) >= _PREFIXED or _has_both_cases(body)
        )
    if view.before(start, 1) in ("/", "\\") or view.text.startswith("/", end):
        return False
    if not _has_both_cases(body):
        return len(prefix) <= 2 and _is_branded(prefix[0], separator, body)
    least = _LONGER_THAN_IDS if body[0] in "0123" else _PREFIXED
    return len(body) >= least or (len(body) >= _HINTED and _is_hinted(view, start))


def _is_branded(brand: str, separator: str, body: str) -> bool:
    """Whether a body in one case follows a provider's name, and is not a hash in a thing's name."""
    longest = len(max(_pieces(body), key=len))
    if longest < _BARE or not brand[:1].isalpha() or separator == ".":
        return False
    if not is_hex(body) or longest not in _HASH_LENGTHS:
        return True
    is_word = len(brand) > _SHORT_BRAND[0] and not is_random(brand)
    return len(brand) in _SHORT_BRAND and (separator == "_" or not is_word)


def _is_glued_token(view: View, start: int, end: int) -> bool:
    """Whether a provider's letters run straight into a hexadecimal body, as in `dapi3f0a…`."""
    brand, body = view.text[start : end - _BARE], view.text[max(start, end - _BARE) : end]
    if len(brand) not in _SHORT_BRAND or not brand.isalpha() or is_hex(brand) or not is_hex(body):
        return False
    is_named = brand.lower() in _ID_PREFIXES or _is_labelled_public(view, start)
    return not is_named and view.before(start, 1) != "/" and _is_opaque(body)


def _is_bare_token(view: View, start: int, end: int) -> bool:
    token = view.text[start:end]
    if not _HINTED <= len(token) <= _LONGEST or is_hex(token.removeprefix("0x")):
        return False
    is_base32 = token.isalnum() and not is_mixed_case(token)
    if not (is_base32 or _has_both_cases(token)) or not _is_opaque(token) or is_encoded_text(token):
        return False
    if (
        view.before(start, 1) in ("/", "\\", "$")
        or view.before(start, 2) == "--"
        or view.text.startswith("/", end)
    ):
        return False
    if _is_path(token) or _is_row(view, start, end):
        return False
    label = view.before(start, _REACH)
    if not _DATA_LABELS.isdisjoint(words(label)[-2:]) or label.endswith(_DATA_MARKS):
        return False
    if _is_hinted(view, start):
        return True
    if is_base32:
        return False
    if any(mark in view.before(start, _LONGEST).rpartition(" ")[2] for mark in ("://", "&")):
        return False  # URLs are full of ids, and their secrets are found by name
    if token.endswith("="):  # a hash looks the same, but is seldom kept in the environment
        return len(token) >= _BARE and label.endswith("=") and label[-4:].isupper()
    if token.strip(_DOTTED):
        return len(token) == _AWS_SECRET
    return len(token) >= _BARE and has_digit(token) and not token.startswith("Qm")  # an IPFS hash


def _is_opaque(body: str) -> bool:
    longest = max(_pieces(body), key=len)
    return (
        len(longest) >= (_SHORTEST_MIXED_PIECE if is_mixed_case(longest[1:]) else _SHORTEST_PIECE)
        and (is_hex(longest) or (is_random(body) and is_random(longest)))
        and len(set(body)) >= _FEWEST_CHARACTERS
        and not any(sequence in body for sequence in _SEQUENCES)
        and not holds_words(body)
        and not is_placeholder(body)
        and not longest.isdigit()
    )


def _has_both_cases(token: str) -> bool:
    """Whether each case makes up an eighth of it or more, unlike in 0xD7C1… or an SVG path."""
    if not is_mixed_case(token):
        return False
    return min(sum(map(str.isupper, token)), sum(map(str.islower, token))) * 8 >= len(token)


def _is_path(token: str) -> bool:
    names = (name for name in token.split("/") if name.isalpha() and name[1:].islower())
    return "/" in token and any(len(name) >= 3 and not is_random(name) for name in names)


def _is_labelled_public(view: View, start: int) -> bool:
    """Whether its label is like "id" or "cache key"."""
    *_, owner, last = ["", "", *words(view.before(start, _REACH))]
    return last in _PUBLIC or (owner in _PUBLIC and last in _HINTS)


def _is_hinted(view: View, start: int) -> bool:
    lead = view.text[max(0, start - _REACH) : start]
    if not lead.rstrip().endswith(":"):
        lead = lead.rpartition("\n")[2]
    return not _HINTS.isdisjoint(words(lead))


def _is_row(view: View, start: int, end: int) -> bool:
    """Whether it is one line of wrapped Base64, such as a certificate's."""
    *above, lead = view.text[max(0, start - _LONGEST) : start].split("\n")
    if "=" in lead:
        return False
    below = view.text[end : end + _LONGEST].partition("\n")[2].partition("\n")[0].strip()
    is_continued = len(below) >= _SHORTEST_PIECE and not below.strip(_BASE64 + "=")
    previous = above[-1].rstrip("\r\"'+,\\ ") if above else ""
    row = previous[len(previous.rstrip(_BASE64)) :]
    return (
        (end - start in _ROW_WIDTHS and is_continued)
        or previous.endswith("-----")
        or (len(row) >= _ROW_WIDTHS[0] and not is_hex(row))
    )
