"""Turns prompts and paths into the terms by which they are compared.

Terms are stored in the index, so a change here needs a migration that rebuilds it.
"""

import math
import re
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from hardwon_routing import _vocabulary

_MAX_CHARS = 2000  # of a prompt: a pasted log adds time, and little else
_MAX_TERMS = 48  # the heaviest terms of a prompt; bounds the index and every query
_MAX_TERM_CHARS = 40  # anything longer is a hash or encoded data
_MAX_NAMED = 20  # file names taken from one prompt
_FADE = 12  # a request opens with its subject: the term at this position counts half
_IDENTIFIER_WEIGHT = 0.6  # but an identifier matters wherever it stands
_FOREIGN_STEM = 5  # letters kept of a word in another alphabet, in place of a stemmer for each
_COMMON_RANK = 150  # at worst, for a word of requests that change logs seldom use
_UNRANKED = 10_000  # the rank assumed for a term that is not on the list
_FOLDER_DEPTH = 3  # the innermost folders say what a file is about

_SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "ers",
             "er", "ed", "es", "s", "e", "y")  # fmt: skip
# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul, whose particles join the word before them.
_UNSPACED = (("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"), ("\u30a0", "\u30ff"),
             ("\u3400", "\u9fff"), ("\uac00", "\ud7af"), ("\U00020000", "\U0003ffff"))  # fmt: skip


class Query(NamedTuple):
    """A prompt, as retrieval sees it."""

    weights: dict[str, float]  # each term's weight, up to 1, heaviest first
    named: tuple[str, ...]  # what looks like a file name or a path, in lower case


class PathTerms(NamedTuple):
    name: frozenset[str]
    folder: frozenset[str]
    whole: str  # the name as one term


def read_prompt(prompt: str) -> Query:
    weights: dict[str, float] = {}
    position = 0
    for word in _words(prompt[:_MAX_CHARS]):
        found = _word_terms(word)
        least = _IDENTIFIER_WEIGHT if len(found) > 1 and "-" not in word else 0.0
        for term in found:
            weight = max(least, _FADE / (_FADE + position))
            # Each repeat of a term moves its weight part of the way to 1.
            before = weights.get(term)
            weights[term] = weight if before is None else before + (1 - before) * weight / 2
        position += bool(found)
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_MAX_TERMS]
    return Query({term: round(weights[term], 2) for term in heaviest}, _file_names(prompt))


def read_path(path: str) -> PathTerms:
    folder, _, file = path.rpartition("/")
    name = file.lstrip(".")
    name = name.rpartition(".")[0] or name
    whole = _stem("".join(filter(str.isalnum, name.partition(".")[0])).lower())
    return PathTerms(frozenset(terms(name)), _folder_terms(folder), whole)


def terms(text: str) -> list[str]:
    """Stemmed words. `fooBar` gives foo, bar and foobar; unspaced scripts give pairs of letters."""
    return [term for word in _words(text) for term in _word_terms(word)]


def is_common(term: str) -> bool:
    """Whether any programmer might use the term about any project."""
    return term in _common() or term.isdigit()


def general_rank(term: str) -> int:
    """The term's place among those of all projects, from 0 for the most widespread."""
    rank = _ranks().get(term, _UNRANKED)
    return min(rank, _COMMON_RANK) if is_common(term) else rank


def specificity(term: str) -> float:
    """That rank on a scale: from about 0.3 for "add" to 1 for a project's own jargon."""
    return math.log(general_rank(term) + 20) / math.log(_UNRANKED + 20)


@cache
def _ranks() -> dict[str, int]:
    return {term: rank for rank, term in enumerate(_vocabulary.RANKED.split())}


@cache
def _common() -> frozenset[str]:
    return frozenset(map(_stem, _vocabulary.COMMON.split()))


@cache
def _filler() -> frozenset[str]:
    return frozenset(_vocabulary.FILLER.split())


@cache
def _folder_terms(folder: str) -> frozenset[str]:
    return frozenset(terms(" ".join(folder.split("/")[-_FOLDER_DEPTH:])))


def _file_names(prompt: str) -> tuple[str, ...]:
    text = prompt[:_MAX_CHARS].replace("\\", "/").lower()
    words = re.findall(r"[\w./@+-]+", text)
    if not text.isascii():  # a script without spaces runs right up to the name
        words += re.findall(r"[\w./@+-]+", text, re.ASCII)
    names = (word.rstrip(".").removeprefix("@").removeprefix("./") for word in words)
    paths = (name for name in names if ("." in name or "/" in name) and name[:2] != "//")  # no URL
    return tuple(dict.fromkeys(paths))[:_MAX_NAMED]


def _words(text: str) -> list[str]:
    if text.isascii():
        return re.findall(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*", text)
    words = []
    for script, letters in groupby(_without_accents(text), _script):
        run = "".join(letters)
        if script == "ascii":
            words += _words(run)
        elif script == "spaced":
            words.append(run)
        elif script == "unspaced":
            words += [first + second for first, second in pairwise(run)] or [run]
    return words


def _without_accents(text: str) -> str:
    import unicodedata

    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    return unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c < "\u0370"))


@cache
def _script(letter: str) -> str:
    import unicodedata

    if letter.isascii():
        return "ascii"
    # Hiragana mostly spells the grammar between the words.
    grammar = letter in _vocabulary.UNSPACED_FILLER or "\u3040" <= letter < "\u30a0"
    if grammar or unicodedata.category(letter)[0] not in "LM":
        return "none"
    return "unspaced" if any(low <= letter <= high for low, high in _UNSPACED) else "spaced"


@cache
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii():
        useful = word.casefold() not in _filler() and (len(word) > 1 or _script(word) == "unspaced")
        return (word.casefold()[:_FOREIGN_STEM],) if useful else ()
    if word.isalpha() and word.islower():
        parts = [word]
    elif len(word) >= 7 and not word.strip("0123456789abcdef"):
        return ()  # a commit's hash
    else:
        parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", word)
    if len(parts) > 1:
        parts.append("".join(parts))
    lowered = (part.lower() for part in parts if 1 < len(part) <= _MAX_TERM_CHARS)
    return tuple(_stem(part) for part in lowered if part not in _filler())


def _stem(word: str) -> str:
    if word.endswith(_SUFFIXES) and not word.endswith("ss"):
        for suffix in _SUFFIXES:
            if word.endswith(suffix) and len(word) - len(suffix) >= 3:
                word = word[: -len(suffix)]
                break
    # "logging" and "logged" meet "log".
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1] in "bgmnprt" else word
