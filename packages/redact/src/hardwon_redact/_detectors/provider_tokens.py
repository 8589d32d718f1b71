"""Finds the tokens of known providers, by trying their formats on the words that could be one."""

import re
from collections.abc import Iterator
from functools import cache

from hardwon_redact._detectors.providers import MARKED, PREFIXED
from hardwon_redact._engine.randomness import (
    has_digit,
    holds_words,
    is_hex,
    is_mixed_case,
    is_placeholder,
    is_random,
)
from hardwon_redact._engine.rules import Rule, Span, apply
from hardwon_redact._engine.view import DIGITS, LETTERS, View, byte_classes

_WORD_CLASSES = byte_classes({"x": LETTERS + DIGITS + "_-.+/=~:$%,"})
_BLOB_CHARACTERS = LETTERS + DIGITS + "+/_-"
_BLOB = 120  # after this many random characters, a prefix is a coincidence
_SAMPLE = 48  # characters of a token that are enough to judge it by
_LONG_PREFIX = 6  # a prefix this long counts even inside a word

_MARKS = dict.fromkeys(
    [prefix for _, prefixes, _ in PREFIXED for prefix in prefixes.split()]
    + [mark for _, mark, _ in MARKED]
)


def find(view: View, runs: list[tuple[int, int]]) -> Iterator[Span]:
    text = view.text
    words = _words_around(view, runs)
    for mark in filter(" ".join(text[start:end] for start, end in words).__contains__, _MARKS):
        for start, end in words:
            if text.find(mark, start, end) >= 0:
                for rule in _rules(mark):
                    for found in apply(rule, text, start, end):
                        if not _is_inside_data(text[max(start, found[0] - _BLOB) : found[0]]):
                            yield found


def _words_around(view: View, runs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    classes = view.ascii.translate(_WORD_CLASSES) + b" "
    words = []
    end = 0
    for run_start, run_end in runs:
        if run_start >= end:
            end = classes.find(b" ", run_end)
            words.append((classes.rfind(b" ", 0, run_start) + 1, end))
    return words


@cache
def _rules(mark: str) -> list[Rule]:
    literal = re.escape(mark)
    # The prefix must start a word, or follow "%3D". Checking that last lets `re` search quickly.
    at_start = f"(?:(?<![A-Za-z0-9]{literal})|(?<=%[0-9A-Fa-f]{{2}}{literal}))"
    head = literal if len(mark) >= _LONG_PREFIX else literal + at_start
    return [
        Rule(kind, head + body, check=lambda token: _is_real(token[len(mark) :]))
        for kind, prefixes, body in PREFIXED
        if mark in prefixes.split()
    ] + [Rule(kind, pattern, check=_is_real) for kind, other, pattern in MARKED if other == mark]


def _is_real(body: str) -> bool:
    body = body[:_SAMPLE]
    is_varied = has_digit(body) and is_mixed_case(body) and not holds_words(body)
    return (is_hex(body) or is_random(body) or is_varied) and not is_placeholder(body)


def _is_inside_data(lead: str) -> bool:
    """Whether what comes before a match shows it to be a part of a hash or of Base64."""
    is_blob = len(lead) == _BLOB and not lead.strip(_BLOB_CHARACTERS) and is_mixed_case(lead)
    return (is_blob and is_random(lead)) or lead.endswith(("sha256=", "sha384-", "sha512-"))
