"""What the look-back makes of each session, and keeps in the cache."""

from collections.abc import Collection
from typing import Any, NamedTuple

from hardwon_cli.lookback.spending import masked
from hardwon_reflect.analysis import Ranked, trajectory_of
from hardwon_reflect.corrections import Correction, corrections_in
from hardwon_reflect.excerpts import one_line
from hardwon_reflect.facts import Facts, facts_of
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.timeline import Step
from hardwon_transcripts.gathering import Gathering, Product
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.usage import Usage

TRAJECTORIES_KEPT = 30  # a ranking's, and those that were opened last. Each is large


class Shown(NamedTuple):
    """A session as its page shows it."""

    session: Ranked
    steps: list[Step]
    usage: Usage | None = None
    title: str = ""  # if it has another than its first prompt


_Plain = tuple[dict[str, Any], list[dict[str, Any]], Usage, str]


def _plain(session: Session) -> _Plain:
    session = mask_secrets(session)
    about, steps = trajectory_of(session)
    title = "" if session.title == session.first_prompt else one_line(session.title)
    return about.model_dump(), list(map(vars, steps)), masked(Usage.of(session.requests)), title


FACTS = Product("facts", facts_of, Facts)
CORRECTIONS = Product("corrections", corrections_in, list[Correction])
_TRAJECTORIES = Product("trajectory", _plain, _Plain, most=TRAJECTORIES_KEPT)


def shown_sessions(gathering: Gathering, names: Collection[str]) -> dict[str, Shown]:
    found = gathering.gather_some(_TRAJECTORIES, names)
    return {
        name: Shown(Ranked(**about), [Step(**step) for step in steps], usage, title)
        for name, (about, steps, usage, title) in found.items()
    }
