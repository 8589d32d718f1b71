"""What the kinds of lesson share: a sighting in one session, and a problem that recurs."""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from hardwon_reflect._drafting.evidence import Evidence
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect.guards.triggers import Trigger
from hardwon_reflect.records import DraftKind

if TYPE_CHECKING:
    from hardwon_reflect._drafting.digest import Digest

Name = tuple[str, ...]
"""Says what went wrong, in words that are the same in every clone. A draft's id is its hash."""

_Detail = TypeVar("_Detail", covariant=True)
_ID_CHARS = 8


class Sighting(NamedTuple, Generic[_Detail]):
    """One case of a problem. It holds little, as those of all sessions are kept to the end."""

    name: Name
    detail: _Detail  # whatever its kind needs to word a rule
    agent: str
    session: str
    time: float
    evidence: Evidence
    call: str = ""  # the id of the call that failed or was refused
    calls: int = 0  # the tool calls and the tokens that it cost
    tokens: int = 0
    programs: tuple[str, ...] = ()  # as in `Mistake`
    has_fix: bool = False  # its evidence shows what worked
    signature: str = ""  # of the error, if a hook may give the rule when it sees that again
    former: tuple[str, ...] = ()  # the ids that version 0.1 gave a draft of this very case


@dataclass(frozen=True)
class Problem:
    """Sightings with one cause, and the words for a draft. The gate has yet to pass the rule."""

    name: Name
    sightings: Sequence[Sighting[Any]]
    title: str
    happened: str  # `{often}` in it stands for "3 times in 2 sessions"
    rule: str = ""
    ready: bool = False
    change: str = ""  # if the usual advice for a ready draft or a lead does not fit
    other_names: tuple[Name, ...] = ()  # those that it would have on other evidence
    keys: tuple[str, ...] | None = None  # as in `Mistake`. None: those of its sightings' names
    weak: bool = False  # as a lead, it comes after the others: its causes may differ
    guard: tuple[Trigger, ...] = ()  # how the call alone may show the mistake, besides `bans`
    local: bool = False  # it is about this project's files or settings, so is never shared

    # What the gate checks.
    bans: tuple[CommandUse, ...] = ()  # what the rule says not to run
    needs: CommandUse | None = None  # what must have worked here for the rule to be true
    advice: str = ""  # what the rule says to run
    paths: tuple[str, ...] = ()  # what the rule says exists

    terms: tuple[str, ...] = ()  # a paragraph that matches all these patterns states the rule


class Project(NamedTuple):
    """What a kind may know of a project besides its sightings."""

    folder: str
    history: ProjectHistory
    settled: Set[str]  # the ids of the drafts that were saved or dismissed


class Kind(NamedTuple):
    find: Callable[["Digest"], Iterable[Sighting[Any]]]
    group: Callable[[list[Sighting[Any]], Project], Iterable[Problem]]
    recognise: Callable[["Digest"], Iterable[str]] = lambda digest: ()
    """The keys of a session's mistakes, besides the `mark` of each sighting."""
    details: tuple[type, ...] = ()  # the named tuples that its sightings have as their detail
    travels: bool = False  # once in each of two projects is enough for a draft about them all
    last: bool = False  # its drafts say little about any one project, and come after all others


def draft_id(kind: DraftKind, name: Name) -> str:
    """It names no path of this machine, so a teammate's run gives the same one."""
    return hashlib.sha256("\0".join((kind, *name)).encode(errors="replace")).hexdigest()[:_ID_CHARS]


def mark(kind: DraftKind, name: Name) -> str:
    """The key by which a lesson knows a sighting again. It gives away no word of a session."""
    return f"seen:{draft_id(kind, name)}"


def checksum(text: str) -> int:
    """Equal for equal texts, in every run."""
    return zlib.crc32(text.encode(errors="replace"))
