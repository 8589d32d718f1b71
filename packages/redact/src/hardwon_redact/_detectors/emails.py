"""Finds e-mail addresses, but not the logins, versions and file names that look like them."""

from collections.abc import Iterator

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_LONGEST_LOCAL = 64
_REACH = 200  # how much of the line before an address is considered
_LAST_LETTER = "\u052f"  # the end of Cyrillic; later scripts may touch an address without a space

_DOMAIN = r"(?:[^\W_][\w-]{0,62}\.){1,8}([A-Za-z]{2,24})(?![A-Za-z0-9_(])"
_NOT_DOMAINS = word_set("""
    png jpg jpeg gif svg webp avif ico pdf js mjs cjs jsx ts tsx css scss json yaml yml toml lock
    txt log html patch diff tgz gz rb service socket timer target slice mount
""")
_LOGINS = frozenset(("git", "hg"))
_REMOTE_SHELLS = frozenset(("ssh", "scp", "sftp", "rsync", "mosh", "ssh-copy-id"))


def find(view: View) -> Iterator[Span]:
    text = view.text
    for sign in ("@", "%40"):
        for at in view.hits(sign):
            if not at or not (text[at - 1].isalnum() or text[at - 1] in "_-+"):
                continue
            domain = compiled(_DOMAIN).match(text, at + len(sign))
            if not domain or domain[1].lower() in _NOT_DOMAINS or domain[0].startswith("self."):
                continue
            local = _local_part(view.before(at, _LONGEST_LOCAL))
            start = at - len(local)
            if local and local not in _LOGINS and not _is_login(view, start, domain.end()):
                yield start, domain.end(), "email"


def _local_part(lead: str) -> str:
    start = len(lead)
    while start and _is_local(lead, start - 1):
        start -= 1
    return lead[start:].lstrip("._%+-'")


def _is_local(lead: str, index: int) -> bool:
    character = lead[index]
    if character == "'":  # o'brien, but not b'someone
        return lead[index - 1 : index] in ("o", "O", "d", "D")
    return character in "._%+-" or (character.isalnum() and character <= _LAST_LETTER)


def _is_login(view: View, start: int, end: int) -> bool:
    lead = view.before(start, _REACH)
    _, scheme, authority = lead.rpartition("://")
    if scheme and not any(mark in authority for mark in "/ ?\"',"):
        # A user's name can be an address: smtp://name@example.com:password@host
        rest = view.text[end : end + _REACH].partition("\n")[0].partition(" ")[0]
        return not (rest.startswith(":") and "@" in rest)
    if view.text.startswith((":/", ":~"), end):
        return True
    return not _REMOTE_SHELLS.isdisjoint(lead.split()[:2])
