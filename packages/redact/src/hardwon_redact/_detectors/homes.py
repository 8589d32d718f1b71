"""Finds home folders of Linux, macOS and Windows, which give away the user's name."""

import re
from collections.abc import Iterator

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_NAME = r"\w(?:[\w.@-]{0,62}\w)?(?!\w)"
_SLASH = r"(?:/|\\{1,8}|%2[Ff]|%5[Cc])"
_POSIX = rf"{_SLASH}(?P<name>{_NAME})"
_WINDOWS = (
    rf"(?P<slash>{_SLASH})(?P<name>{_NAME}(?:[ '](?=[A-Z]){_NAME}){{1,2}}(?=(?P=slash))"  # Ann Lee
    rf"|{_NAME} {_NAME}(?=\\)(?=(?P=slash))|{_NAME}(?:~\d)?)"
)
_FLATTENED = r"-(?P<name>\w{1,32})"  # agents name a project's folder -Users-ann-shop

# What stands before "Users" or "home", up to and with the slash.
_DRIVE = (
    r"(?:(?:\b|(?<=\\[nrt]))[A-Za-z](?::|%3[Aa])"  # C:
    rf"|(?:/mnt|/cygdrive|(?<![\w.~]))/[a-z]){_SLASH}\Z"  # /mnt/c
)
_MOUNTS = (
    *("/var", "/usr", "/export", "/data", "/nfs", "/mnt", "/scratch"),
    *("/System/Volumes/Data", "/Volumes/Macintosh HD", "/host_mnt"),
)
_OPENERS = ("\\n", "\\t", "\\r", " -I", " -L", " -o", " -v", "://file", "/@fs", "- a", "+ b", "...")
_RELATIVE_STARTS = ("@/", "../", ".\\", ".\\\\")
_MENTION = r"(?<![\w.@/-])@\Z"  # @/home/ann/x names a file to an agent or to curl
_PARENT_STEPS = r"(?<![\w.@/\\-])(?:\.\.[/\\]{1,2}){1,12}\Z"
_IMPORT = r"(?:from|import|require|mock|src=|Url:)[( ]{0,2}\\?[\"'](?:@|[./]{2,40})/\Z"
_REACH = 56
_BEFORE_PATHS = " \t\n\"'`(>"
_SHORTEST_TOKEN = 16

_SHARED = frozenset(("shared", "public", "default", "all users", "linuxbrew"))
_PAGES = (".html", ".php", ".js", ".jsx", ".ts", ".tsx", ".vue", ".css", ".png", ".svg", ".md")
# What a project keeps in a folder that it calls "home", for its home page.
_PAGE_FOLDERS = word_set("""
    index page pages components widgets views screens sections layout styles assets images hooks
    utils api data models home hero
""")
_METHODS = ("GET ", "POST ", "PUT ", "PATCH ", "DELETE ", 'href="')


def find(view: View, literals: set[str]) -> Iterator[Span]:
    text = view.escaped
    for folder in literals:
        for hit in view.hits(folder):
            end = hit + len(folder)
            if not text.startswith(("/", "\\", "-", "%"), end):
                continue
            lead = text[max(0, hit - _REACH) : hit]
            if root := _root(lead, text[hit:end]):
                length, pattern = root
                match = compiled(pattern).match(text, end)
                if match and _is_personal(match["name"]):
                    yield hit - length, match.end(), "home"
            elif text[hit:end] in ("Users", "home") and lead.endswith(_RELATIVE_STARTS):
                match = compiled(_POSIX).match(text, end)
                if match and _leaves_project(lead, match):
                    yield hit - lead.endswith("@/"), match.end(), "home"


def find_plain(text: str) -> list[Span]:
    """Return the obvious homes: those that start a word and are too short to hold a token."""
    spans = []
    for folder in ("/home", "/Users"):
        start = -1
        while (start := text.find(folder, start + 1)) >= 0:
            if text[start - 1 : start] in _BEFORE_PATHS and not text.endswith(_METHODS, 0, start):
                match = compiled(_POSIX).match(text, start + len(folder))
                if not match or not text.startswith("/", match.end()):
                    continue
                if len(match["name"]) < _SHORTEST_TOKEN and _is_personal(match["name"]):
                    spans.append((start, match.end(), "home"))
    return sorted(spans)


def _is_personal(name: str) -> bool:
    return name.lower() not in _SHARED and not name.endswith(_PAGES)


def _leaves_project(lead: str, match: re.Match[str]) -> bool:
    """Whether `@/home/…` or `../home/…` is a user's folder. In an import it is the project's."""
    name, following = match["name"], match.string[match.end() : match.end() + 1]
    if not _is_personal(name) or name.lower() in _PAGE_FOLDERS or compiled(_IMPORT).search(lead):
        return False
    if lead.endswith("@/"):
        return bool(compiled(_MENTION).search(lead[:-1]))
    is_folder = following in ("/", "\\") or (lead.count("..") > 1 and name.isalnum())
    return is_folder and bool(compiled(_PARENT_STEPS).search(lead))


def _root(lead: str, folder: str) -> tuple[int, str] | None:
    """If the folder holds homes, return the length of the path to it and the pattern of a name."""
    is_standard = folder in ("Users", "home")
    if is_standard and lead.endswith(("\n/", " /", "`/")) and not lead.endswith(_METHODS, 0, -1):
        return 1, _POSIX  # by far the most common case
    if is_standard and lead.endswith(("/-", "\\-")):
        return 1, _FLATTENED
    if folder == "Users" and lead.endswith("--") and lead[-3:-2].isupper():
        return 3, _FLATTENED
    if folder != "home" and lead.endswith(("/", "\\", "%2F", "%5C")):
        may_be_drive = ":" in lead[-9:] or "%3" in lead or lead[-3:-2] == "/"
        if may_be_drive and (drive := compiled(_DRIVE).search(lead)):
            return len(drive[0]), _WINDOWS
    if is_standard and lead.endswith("%2F") and lead[:-3].endswith(("=", "%2F", "/")):
        return 3, _POSIX
    if folder == "home" and lead.endswith("\\") and "\\wsl" in lead:
        return 1, _POSIX
    if is_standard and lead.endswith("/"):
        mount = next((mount for mount in _MOUNTS if lead[:-1].endswith(mount)), "")
        if _opens_path(lead[:-1].removesuffix(mount)):
            return len(mount) + 1, _POSIX
    return None


def _opens_path(lead: str) -> bool:
    if lead.endswith(_METHODS):
        return False
    last = lead[-1:]
    is_inside = (last.isascii() and last.isalnum()) or last in tuple("._~@})]")
    return not is_inside or f" {lead}".replace("\n", " ").endswith(_OPENERS)
