"""Runs the look-back, and keeps its report in the right `.hardwon` folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder
from hardwon_cli.lookback.products import FACTS, shown_sessions
from hardwon_cli.lookback.reading import Scope, gathering, notes, why_empty
from hardwon_reflect import reports, trajectories
from hardwon_reflect.analysis import Analysis, Ranked, Trajectory, analyze_facts
from hardwon_reflect.changes import shown
from hardwon_reflect.drafts import shortlist
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.excerpts import clean, one_line
from hardwon_reflect.phrases import count
from hardwon_reflect.records import Draft
from hardwon_reflect.shelves import existing_folder
from hardwon_reflect.workspace.drafts import remember_report, settled, waiting
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.proposals import read_proposals
from hardwon_transcripts.files import Skipped
from hardwon_transcripts.reader import Progress

_CHOICES_SHOWN = 5


@dataclass(frozen=True)
class Lookback:
    analysis: Analysis  # without the drafts that were saved or dismissed
    project: str | None
    skipped: list[Skipped]
    notes: list[str]
    empty: str = ""  # why there are no sessions, if there are none
    has_transcripts: bool = False  # of any project and period, so a wider look may find some
    folder: Path | None = None  # where the report was written
    unwritten: str = ""  # why it could not be
    more_leads: int = 0  # those that did not fit in the list
    still_broken: Sequence[Draft] = ()  # rules that an instruction file has already
    proposals: Sequence[Draft] = ()  # an agent's, which wait apart from any report

    @property
    def drafts(self) -> list[Draft]:
        """All that waits: the ready drafts, the proposals, then the leads that none has worded."""
        worded = {name for draft in self.proposals for name in draft.aliases}
        ready = [draft for draft in self.analysis.drafts if draft.ready]
        leads = [d for d in self.analysis.drafts if not (d.ready or d.id in worded)]
        return [*ready, *self.proposals, *leads]

    @property
    def headline(self) -> str:
        """What the ready rules are worth. Empty if there are none."""
        ready = [draft for draft in self.analysis.drafts if draft.ready]
        sparing = [draft for draft in ready if draft.kind != "said"]
        if not sparing:
            return f"{count(len(ready), 'rule')} to write down." if ready else ""
        calls = count(sum(draft.spared for draft in sparing), "failed call")
        sessions = count(len({name for draft in sparing for name in draft.sessions}), "session")
        rules = count(len(sparing), "rule")
        said = len(ready) - len(sparing)
        more = f" {said} more would spare you from repeating yourself." if said else ""
        return f"{rules} would have spared {calls} in {sessions}.{more}"

    def trajectory(self, ranked: Ranked) -> str | None:
        return str(self.folder / ranked.trajectory) if self.folder and ranked.trajectory else None


def look_back(
    scope: Scope, here: Path, *, top: int = 5, write: bool = True, progress: Progress | None = None
) -> Lookback:
    """Rank the sessions in `scope` and draft lessons, for a user who stands in `here`."""
    sessions = gathering(scope, progress)

    def in_order(names: list[str]) -> list[Trajectory]:
        found = shown_sessions(sessions, names)
        # A transcript may have been deleted since its facts were gathered.
        return [Trajectory(*found[name][:2]) for name in names if name in found]

    facts = ((facts, name) for name, facts in sessions.gather(FACTS))
    analysis = analyze_facts(facts, in_order, top=top, settled=settled(here))
    reading = sessions.reading
    listed = shortlist(waiting(analysis.drafts, here))
    owner = existing_folder(reading.project) if reading.project else here
    proposals, unread = read_proposals(Workspace.at(owner)) if owner else ([], [])
    found = Lookback(
        analysis._replace(drafts=listed.drafts),
        reading.project,
        reading.skipped,
        [*notes(reading, scope), *unread],
        "" if analysis.sessions else why_empty(reading, scope),
        has_transcripts=reading.files > 0,
        more_leads=listed.more_leads,
        still_broken=listed.written,
        proposals=waiting(proposals, here),
    )
    if not (write and analysis.sessions):
        return found
    try:
        folder = _folder_for(reading.project)
        report = reports.save(
            found.analysis, folder, datetime.now(UTC), since=scope.since or 0, until=scope.until
        )
        remember_report(folder, here)
    except (Refusal, ReflectError) as error:
        return replace(found, unwritten=str(error))
    except OSError as error:
        name = shown(Path(error.filename)) if error.filename else "it"
        cause = f"Cannot write {name}: {error.strerror or error}."
        advice = "Use --no-write, or --global to keep it in your home folder."
        return replace(found, unwritten=f"{cause} {advice}" if reading.project else cause)
    saved = found.analysis._replace(ranked=list(report.ranked))
    return replace(found, analysis=saved, folder=folder / "reflect")


def find_trajectory(
    prefix: str, scope: Scope, here: Path, progress: Progress | None = None
) -> tuple[str, str]:
    """The session whose id starts with `prefix`, and its trajectory.

    A saved one is used if there is one. Otherwise it is made from the transcripts, and not saved.
    """
    place = Workspace.at(here if scope.project is None else Path(os.path.expanduser(scope.project)))
    saved: dict[str, Path] = {}
    for folder in (Path(home_folder()), place.project / ".hardwon"):
        saved |= reports.saved_trajectories(folder)
    if found := _only(prefix, [name for name in saved if name.startswith(prefix)]):
        lines = saved[found].read_text(encoding="utf-8", errors="replace").split("\n")
        return found, "\n".join(map(clean, lines))  # a clone may have brought the file
    sessions = gathering(scope, progress)
    name = _only(prefix, sessions.named(lambda name: name.startswith(prefix)))
    if not (name and (begun := shown_sessions(sessions, [name]))):
        raise Refusal(f"No session's id starts with {prefix!r}. `hardwon reflect` lists some.")
    about, steps, *_ = begun[name]
    return about.session, trajectories.render(about, steps)


def _only(prefix: str, names: list[str]) -> str | None:
    if prefix in names:
        return prefix
    if len(names) > 1:
        some = ", ".join(map(one_line, sorted(names)[:_CHOICES_SHOWN]))
        raise Refusal(f"{len(names)} sessions start with {prefix!r} ({some}). Give more of the id.")
    return names[0] if names else None


def _folder_for(project: str | None) -> Path:
    """The report of a project that is not on this machine goes where `--global` writes."""
    home = Path(os.path.realpath(home_folder()))
    if not (project and os.path.isabs(project) and os.path.isdir(project)):
        return home
    folder = Path(project, ".hardwon")
    if folder.is_symlink() and folder.resolve() != home:
        raise Refusal(f"{shown(folder)} is a link. Remove it, or use --no-write.")
    folder.mkdir(exist_ok=True)  # as open as the project: the lessons in it are shared
    return folder
