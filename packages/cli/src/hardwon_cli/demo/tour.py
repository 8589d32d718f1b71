"""Takes the sample project through the whole loop, with the functions that the commands use."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon_cli import projects
from hardwon_cli.demo import story
from hardwon_cli.demo.recorder import record
from hardwon_cli.hook.guarding import denial
from hardwon_cli.live.advice import briefing
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.storage import open_graph
from hardwon_cli.lookback.reading import Scope, TranscriptReader, read
from hardwon_cli.lookback.report import Lookback, look_back
from hardwon_reflect.workspace import actions
from hardwon_reflect.workspace.folders import Workspace
from hardwon_reflect.workspace.overview import Overview, overview
from hardwon_transcripts.agents.registry import AGENTS
from hardwon_transcripts.calls import start_shell
from hardwon_transcripts.events import HookEvent, Marker
from hardwon_transcripts.reader import Source

_HOMES = ("HOME", "USERPROFILE")
_OF_AGENTS = (name for a in AGENTS.values() for name in (a.home_variable, a.transcripts_variable))
_ELSEWHERE = ("HARDWON_", "XDG_", "GIT_", *filter(None, _OF_AGENTS))


@dataclass(frozen=True)
class Tour:
    project: Path
    scope: Scope
    lookback: Lookback
    accepted: actions.Proposal
    lessons: Overview
    context: str  # for `story.NEXT_TASK`
    denial: str  # of `story.NEXT_MISTAKE`, once the lesson's guard is on


@contextmanager
def tour() -> Iterator[Tour]:
    """While this lasts, the process's home and working directory are in the scratch folder."""
    with _scratch_home() as home:
        project = home / "shop"
        # The marker makes it a project of its own even where the scratch folder is inside another.
        for name, text in {**story.FILES, ".git/HEAD": "ref: refs/heads/main\n"}.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        with chdir(project):
            yield _walk_through(project, home / ".claude" / "projects", home / ".codex")


def _walk_through(project: Path, claude: Path, codex: Path) -> Tour:
    now = datetime.now(UTC)
    scope = Scope(named=(Source("claude-code", claude), Source("codex", codex)))
    here = replace(scope, project=str(project))
    for script in story.BEFORE:
        record(script, project, claude, codex, now)
    lookback = look_back(here, project, top=3)

    then = Workspace.at(project, now - timedelta(days=story.LESSON_DAYS_AGO))
    draft = next(draft for draft in lookback.analysis.drafts if "pytest" in draft.rule)
    choices = actions.Choices(apply=True)
    accepted = actions.carry_out(then, lambda at: actions.plan_draft_lesson(at, draft.id, choices))

    for script in story.SINCE:
        record(script, project, claude, codex, now)
    look_back(here, project)  # the report that the panel opens on
    lessons = overview(Workspace.at(project), TranscriptReader(scope))
    context = _play_live(project, here)
    return Tour(project, here, lookback, accepted, lessons, context, _guard(project, accepted.id))


def _guard(project: Path, lesson_id: str) -> str:
    """Switch the lesson's guard on, and make its mistake once more."""
    place, choices = Workspace.at(project), actions.Choices(guard=True)
    actions.carry_out(place, lambda at: actions.plan_guard(at, lesson_id, choices))
    call = start_shell(place.now.timestamp(), "call", "shell", story.NEXT_MISTAKE, str(project))
    source = HookEvent(story.BEFORE[0].agent, "next", str(project), call)
    return denial(projects.locate(str(project)), source, call, knows_folder=True)


def _play_live(project: Path, scope: Scope) -> str:
    """Send the sessions through the engine as their hooks would have."""
    checkout = projects.locate(str(project))
    projects.approve(checkout.project)
    sessions = sorted(read(scope), key=lambda session: session.start)
    if approval := projects.read_approval(checkout.project):
        projects.write_approval(approval._replace(since=sessions[0].start))
    with open_graph(checkout.project, create=True) as graph:
        engine = Engine(graph, checkout)
        for session in sessions:
            for event in (*session.events, Marker(session.end, "stop")):
                engine.handle(HookEvent(session.agent, session.id, session.cwd, event))
    return briefing.preview(checkout, story.NEXT_TASK).text


@contextmanager
def _scratch_home() -> Iterator[Path]:
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        for name in before:
            if name.startswith(_ELSEWHERE):
                del os.environ[name]
        os.environ.update(dict.fromkeys(_HOMES, str(home)))
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)
