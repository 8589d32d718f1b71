"""Decides which detectors a text needs. Each is imported only if a cheap test says so."""

from collections.abc import Callable, Iterable
from functools import cache

from hardwon_redact._detectors import unnamed_secrets
from hardwon_redact._engine.literals import Literals
from hardwon_redact._engine.rules import Span
from hardwon_redact._engine.view import DIGITS, LETTERS, View, byte_classes

_RUN = b"x" * 16  # no token is shorter, and few words are as long
_LONG_RUN = 36  # a run this long is checked even if it has few digits or capitals
_FEWEST_JUMPS = 2  # capitals, plus switches between a digit and a small letter
_UUID_LENGTH = 36
_KINDS = byte_classes({"A": LETTERS[26:], "0": DIGITS, "_": "_", "-": "-"})  # the rest: " "
_NAME_BYTES = (LETTERS[:26] + "_-").encode()
_CAPITAL, _DIGIT = b"A0"

_HOMES = {"users", "home"}

# Each detector's module, and the literals that call for it. Its `find` gets those that are present.
# Where spans overlap, the earlier detector names the kind.
_BY_LITERAL = {
    "private_keys": {"private key", "private-lines"},
    "urls": {"://", "@tcp("},
    "cookies": {"cookie"},
    "flags": {" -", '"-', "'-"},
    "named_secrets": {
        *("pass", "pw", "psk", "secret", "token", "key", "auth", "cred", "_pat", "salt"),
        *("pepper", "jwt", "senha", "wachtwoord"),
        *("appid=", "sig=", "signature=", "code="),
    },
    "secret_lists": {"passwords", "secrets"},
    "unnamed_secrets": unnamed_secrets.LITERALS | set(unnamed_secrets.TRANSLATIONS),
    "homes": _HOMES,
}
_LITERALS = Literals(filter(str.isascii, set().union(*_BY_LITERAL.values())))


def detect(view: View) -> list[Span]:
    """Return the spans that the built-in detectors find, which may overlap."""
    spans: list[Span] = []
    if runs := _token_like_runs(view):
        spans += _detector("provider_tokens")(view, runs)
    present = _LITERALS.within(view.lower)
    if not view.text.isascii():
        present.update(filter(view.text.__contains__, unnamed_secrets.TRANSLATIONS))
    if present:
        for module, literals in _BY_LITERAL.items():
            if not present.isdisjoint(literals):
                spans += _detector(module)(view, present & literals)
    if runs:
        spans += _detector("unknown_tokens")(view, runs)
    if "@" in view.lower or ("%" in view.lower and "%40" in view.lower):
        spans += _detector("emails")(view)
    return spans


def detect_homes(view: View) -> Iterable[Span]:
    present = set(filter(view.lower.__contains__, _HOMES))
    return _detector("homes")(view, present) if present else ()


def detect_plain_homes(text: str) -> Iterable[Span]:
    if "/home/" not in text and "/Users/" not in text:
        return ()
    from hardwon_redact._detectors.homes import find_plain

    return find_plain(text)


@cache
def _detector(module: str) -> Callable[..., Iterable[Span]]:
    loaded = __import__(f"hardwon_redact._detectors.{module}", fromlist=["find"])
    find: Callable[..., Iterable[Span]] = loaded.find
    return find


def _token_like_runs(view: View) -> list[tuple[int, int]]:
    """Return the long runs of token characters, except those that are plainly names or UUIDs."""
    runs = []
    classes = view.names
    start = classes.find(_RUN)
    while start >= 0:
        end = classes.find(b" ", start)
        run = view.ascii[start:end]
        if run.strip(_NAME_BYTES) and _is_token_like(run):
            runs.append((start, end))
        start = classes.find(_RUN, end)
    return runs


def _is_token_like(run: bytes) -> bool:
    """Whether it is long, or has more capitals and digits among its letters than names do."""
    if len(run) >= _LONG_RUN:
        return len(run) != _UUID_LENGTH or run[8:24:5] != b"----"  # where a UUID has its dashes
    kinds = run.translate(_KINDS)
    capitals = kinds.count(_CAPITAL)
    if _DIGIT in kinds:
        return capitals + kinds.count(b"0 ") + kinds.count(b" 0") >= _FEWEST_JUMPS
    is_constant = b"_" in kinds and b" " not in kinds
    return capitals * 5 > len(kinds) and not is_constant
