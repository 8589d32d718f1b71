"""What the panel holds between requests. All that matters is on disk, where the commands see it."""

import itertools
import threading
from collections import deque
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hardwon_cli.errors import Refusal
from hardwon_cli.lookback.periods import parse_time
from hardwon_cli.lookback.reading import Scope
from hardwon_cli.lookback.report import Lookback
from hardwon_cli.panel.cards import Card, Cards, latest_cards
from hardwon_cli.panel.jobs import Job, Jobs
from hardwon_cli.panel.replies import Fields, Notice, Redirect, one_of, required
from hardwon_cli.settings import load_settings
from hardwon_reflect.workspace.folders import Workspace

PROJECTS = {"this": "This project", "all": "All projects"}
PERIODS = {"7d": "7 days", "30d": "30 days", "90d": "90 days", "1y": "1 year", "all": "All time"}
NOTICES_KEPT = 20  # each is fetched straight after its action


class Search(NamedTuple):
    """A press of "Find struggling sessions"."""

    period: str
    job: Job[Lookback]
    started: datetime


class Action(NamedTuple):
    """One that was carried out."""

    request: object
    left: str  # the fingerprint of the rollback that was possible after it
    reply: Redirect


class Notices:
    """Carries a notice over a redirect by number, so that no address can put words on a page."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._latest: deque[tuple[str, Notice]] = deque(maxlen=NOTICES_KEPT)

    def add(self, notice: Notice) -> str:
        number = str(next(self._numbers))
        self._latest.append((number, notice))
        return number

    def get(self, number: str) -> Notice | None:
        return dict(self._latest).get(number)


class Panel:
    def __init__(self, folder: Path, scope: Scope, *, is_demo: bool = False) -> None:
        self.is_demo = is_demo
        self.folder = Workspace.at(folder).tree
        self.usual_projects = "this" if scope.project else "all"  # follows the last search
        self.searches: dict[str, Search] = {}  # by a key of PROJECTS
        self.jobs = Jobs()
        self.notices = Notices()
        self.cards = Cards()
        self.last_action: Action | None = None
        self.acting = threading.Lock()
        self._scope = scope

    @property
    def place(self) -> Workspace:
        return Workspace.at(self.folder)

    def projects(self, fields: Fields) -> str:
        """Which projects a request is about: a key of PROJECTS."""
        return one_of(fields, "projects", PROJECTS, self.usual_projects)

    def card(self, fields: Fields) -> Card:
        """The draft that a request is about. A bare id names one of the view's latest report."""
        name, key = required(fields, "draft"), fields.get("card")
        if key and (card := self.cards.get(key)):
            return card
        for card in latest_cards(self.place, self.projects(fields)):
            if card.draft.id == name and key in (None, card.key):
                return card
        raise Refusal(f'The latest report has no draft "{name}". Search a longer period.')

    def scope(self, projects: str, period: str = "all", agent: str = "all") -> Scope:
        return replace(
            self._scope,
            project=None if projects == "all" else self._scope.project or str(self.folder),
            since=None if period == "all" else parse_time(period, datetime.now().astimezone()),
            until=None,
            agent=None if agent == "all" else agent,
        )

    def may_read(self) -> bool:
        """Whether transcripts may be read. If not, stops reading and forgets what was read."""
        if load_settings().read_transcripts:
            return True
        self.jobs.clear()
        searches, self.searches = self.searches, {}
        for search in searches.values():
            search.job.cancel()
        return False
