"""Binds an action to the very draft that a page showed.

An id cannot do that: two reports may hold different drafts under one, and a search replaces them.
"""

import hashlib
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hardwon_reflect import reports
from hardwon_reflect.records import Draft
from hardwon_reflect.workspace.drafts import ShownDraft, shown_drafts
from hardwon_reflect.workspace.folders import Workspace

CARDS_KEPT = 2000  # the drafts of some fifty searches


class Card(NamedTuple):
    """A draft, and the view that showed it."""

    found: ShownDraft
    projects: str

    @property
    def draft(self) -> Draft:
        return self.found.draft

    @property
    def is_global(self) -> bool:
        return self.projects == "all"

    @property
    def key(self) -> str:
        shown = (self.projects, bool(self.found.place), self.draft.model_dump())
        return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]

    @property
    def fields(self) -> dict[str, str]:
        """How a link or a form names it."""
        return {"draft": self.draft.id, "card": self.key, "projects": self.projects}


class Cards:
    """Those that the panel has shown."""

    def __init__(self) -> None:
        self._cards: dict[str, Card] = {}
        self._lock = threading.Lock()

    def remember(self, cards: Iterable[Card]) -> None:
        with self._lock:
            for card in cards:
                self._cards.pop(key := card.key, None)
                self._cards[key] = card
            while len(self._cards) > CARDS_KEPT:
                del self._cards[next(iter(self._cards))]

    def get(self, key: str) -> Card | None:
        return self._cards.get(key)


def report_folder(place: Workspace, projects: str) -> Path:
    """The `.hardwon` that holds a view's report."""
    return place.home.folder.parent if projects == "all" else place.project / ".hardwon"


def cards_of(place: Workspace, projects: str, drafts: Iterable[Draft]) -> list[Card]:
    """The agent's proposals, and the `drafts` of a view's report."""
    proposals = [found for found in shown_drafts(place)[0] if found.draft.by_agent]
    is_home = projects == "all" or place.shelf == place.home
    own = [ShownDraft(d, None if is_home else place) for d in drafts if not d.by_agent]
    return [Card(found, projects) for found in (*proposals, *own)]


def latest_cards(place: Workspace, projects: str) -> list[Card]:
    return cards_of(place, projects, reports.load_drafts(report_folder(place, projects)))
