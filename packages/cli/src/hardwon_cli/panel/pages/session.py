"""One session's trajectory, with the uneventful stretches folded away."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from starlette.exceptions import HTTPException

from hardwon_cli.errors import Refusal
from hardwon_cli.lookback.products import Shown, shown_sessions
from hardwon_cli.lookback.reading import Scope, gathering
from hardwon_cli.panel.pages.usage import filters, scope_of
from hardwon_cli.panel.replies import REFUSALS, Fields, Page, required
from hardwon_cli.panel.state import Panel
from hardwon_reflect.timeline import Step
from hardwon_transcripts.reader import Progress

FOLDED_FROM = 3  # a fold is a line itself, so a shorter one saves nothing
TOOLS_NAMED = 4  # on a fold


class Stretch(NamedTuple):
    """Consecutive steps, each with its number."""

    steps: list[tuple[int, Step]]
    folded: bool

    @property
    def tools(self) -> list[tuple[str, int]]:
        return Counter(step.title for _, step in self.steps).most_common(TOOLS_NAMED)


def show(panel: Panel, fields: Fields) -> Page:
    """The session that `id` names. With `since`, what came before that time is not read."""
    name, projects, since = required(fields, "id"), panel.projects(fields), _since(fields)
    values: dict[str, object] = {"projects": projects, "may_read": panel.may_read()}
    chosen = filters(fields) if fields.get("back") == "usage" else None
    values |= {"usage_filters": chosen, "listed": chosen and scope_of(panel, chosen)}
    if not values["may_read"]:
        return Page("session", values | {"trajectory": None})
    # A search holds only the part of a session that lies in its period.
    trajectory = None if chosen else _from_search(panel, projects, name)
    if not trajectory:
        scope = replace(panel.scope(projects), since=since)
        job = panel.jobs.get((name, scope), lambda progress: _read(name, scope, progress))
        trajectory, values["job"] = job.result(), job
    if trajectory:
        troubles = [number for number, step in enumerate(trajectory.steps, 1) if step.trouble]
        values["stretches"] = stretches(trajectory.steps)
        values["next_trouble"] = dict(zip([0, *troubles], troubles, strict=False))
    return Page("session", values | {"trajectory": trajectory})


def stretches(steps: Sequence[Step]) -> list[Stretch]:
    """Prompts and trouble stay in view, and so does what the agent did next."""

    def is_quiet(numbered: tuple[int, Step]) -> bool:
        number, step = numbered
        follows_trouble = number > 1 and steps[number - 2].trouble
        return step.kind == "call" and not (step.trouble or follows_trouble)

    runs = ((quiet, list(run)) for quiet, run in groupby(enumerate(steps, 1), is_quiet))
    return [Stretch(run, quiet and len(run) >= FOLDED_FROM) for quiet, run in runs]


def _since(fields: Fields) -> float | None:
    try:
        return float(fields["since"]) if "since" in fields else None
    except ValueError:
        raise HTTPException(400, "The field `since` must be a number of seconds.") from None


def _from_search(panel: Panel, projects: str, name: str) -> Shown | None:
    search = panel.searches.get(projects)
    try:
        found = search.job.result() if search else None
    except REFUSALS:
        return None
    pairs = zip(found.analysis.ranked, found.analysis.timelines, strict=True) if found else ()
    return next((Shown(ranked, steps) for ranked, steps in pairs if ranked.session == name), None)


def _read(name: str, scope: Scope, progress: Progress) -> Shown:
    if found := shown_sessions(gathering(scope, progress), [name]):
        return found[name]
    raise Refusal(
        "No transcript of this session was found. The agent may have deleted it. "
        "If its trajectory was saved, `hardwon reflect show` still prints that."
    )
