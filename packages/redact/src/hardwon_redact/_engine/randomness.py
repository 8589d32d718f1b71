"""Tells random characters from words, and secrets from placeholders."""

from functools import cache
from itertools import pairwise

from hardwon_redact._engine.literals import word_set

# Each letter, and the letters that commonly follow it in English and in identifiers. Nine in ten
# pairs of a word are among these, against two in ten of a random token.
_FOLLOWERS = """
    a:bcdgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstu d:adeilorsu e:acdefglmnopqrstvwxy f:aefilortu
    g:aehilnrsu h:aeiot i:abcdefglmnoprstvxz j:aosu k:eis l:adeilostuy m:abeimopsu n:acdefgiklnostuv
    o:bcdfgiklmnoprstuvw p:aeiloprstuy q:u r:acdegiklmnoprstuvy s:acehilopstuwy t:acdefhilmoprstuy
    u:abcefilmnprst v:aeio w:aehior x:cept y:pst z:e
"""
_WORDY = 0.55  # the share of common pairs from which characters count as words
_WORD_SHARE = 0.35  # whole words make up this much of a name, but about 5% of a random token
_SAMPLE = 100  # characters that are enough to judge by

_FILLERS = ("xxxxx", "XXXXX", "*****", "0000000000", "EXAMPLE", "example", "REDACTED", "redacted")
_PLACEHOLDER_WORDS = word_set("""
    your yours example placeholder changeme changeit changethis change replace insert dummy fake
    sample mock todo tbd fixme here redacted removed masked hidden omitted invalid wrong xxx xxxx
    foo foobar
""")


def is_random(value: str, wordy: float = _WORDY) -> bool:
    """Whether too few of its pairs of characters are common in words. Digit pairs are ignored."""
    pairs = [a + b for a, b in pairwise(value[:_SAMPLE])]
    counted = [pair for pair in pairs if pair.isalnum() and not pair.isdigit()]
    return sum(map(_common_pairs().__contains__, counted)) < wordy * len(counted)


def holds_words(value: str) -> bool:
    """Whether much of it is whole words, as in a name whose acronyms make it look random."""
    sample = value[:_SAMPLE]
    whole = [w for w in words(sample) if len(w) >= 3 and w[1:] in sample and _is_word(w)]
    return sum(map(len, whole)) >= _WORD_SHARE * len(sample) and is_mixed_case(sample)


def _is_word(letters: str) -> bool:
    common = _common_pairs()
    return sum(a + b not in common for a, b in pairwise(letters)) <= len(letters) // 7


@cache
def _common_pairs() -> set[str]:
    pairs = [row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:]]
    return {form(pair) for pair in pairs for form in (str.lower, str.title, str.upper)}


def is_mixed_case(value: str) -> bool:
    return value != value.lower() and value != value.upper()


def is_hex(value: str) -> bool:
    """Whether it is hexadecimal, with or without the dashes of a UUID."""
    return not value.strip("0123456789abcdefABCDEF-")


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_placeholder(value: str) -> bool:
    """Whether it says that it is not the real thing, as `your-key-here` and `xxxxxxxx` do."""
    if any(filler in value for filler in _FILLERS):
        return True
    return not _PLACEHOLDER_WORDS.isdisjoint(words(value[:_SAMPLE])) and not is_random(value)


def words(text: str) -> list[str]:
    """Split into lower-case words: `dbPassword_2` gives `db` and `password`."""
    if not (text.islower() or text.isupper()):
        text = "".join(
            f" {this}" if this.isupper() and (last.islower() or following.islower()) else this
            for last, this, following in zip(f" {text}", text, f"{text[1:]} ", strict=False)
        )
    return "".join(c if c.isalpha() else " " for c in text.lower()).split()


def is_encoded_text(value: str) -> bool:
    """Whether it is the Base64 of printable text."""
    from binascii import a2b_base64

    sample = value[:_SAMPLE].rstrip("=")
    try:
        decoded = a2b_base64(sample[: len(sample) // 4 * 4], strict_mode=True).decode("ascii")
    except ValueError:
        return False
    return "".join(decoded.split()).isprintable()
