"""The tools: thin fronts on the functions that the commands use. The model reads the docstrings."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field, StrictBool, StringConstraints

from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.insights import history
from hardwon_cli.insights.status import project_status
from hardwon_cli.mcp import lessons, reports
from hardwon_graph.records import Outcome, Strategy
from hardwon_redact import redact_data
from hardwon_reflect.workspace.folders import Workspace
from hardwon_transcripts.agents.registry import AGENTS

MAX_RESULTS = 20  # more would crowd the agent's context
MAX_STEPS = 20


class Consent(BaseModel):
    approve: bool = Field(title="Record tasks in this project")


Request = Context[reports.Connection, Any]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def get_execution_context(request: Request, task: Words) -> str:
    """Known fixes, likely files and a suggested path for a task, from similar past tasks."""
    caller = _caller(request, "get_execution_context")
    return reports.execution_context(_approved(request), caller, task)


def choose_path(
    request: Request,
    strategy: Strategy,
    steps: Annotated[list[str] | None, Field(max_length=MAX_STEPS)] = None,
) -> str:
    """Say which approach you are taking to your current task."""
    caller = _caller(request, "choose_path")
    return reports.choose_path(_approved(request), caller, strategy, steps or ())


def record_outcome(request: Request, status: Outcome, evidence: Words) -> str:
    """Report how your current task ended. The evidence is the check that showed it."""
    caller = _caller(request, "record_outcome")
    return reports.record_outcome(_approved(request), caller, status, evidence)


def search_experience(
    request: Request, query: Words, limit: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = 5
) -> dict[str, object]:
    """Find past tasks by words, a file or an error. Gives date, source, files and known fixes."""
    project = _approved(request).project
    found = history.search_experience(project, query, limit)
    return _redacted({"experiences": reports.with_provenance(project, found)})


def explain_node(request: Request, node_id: Words) -> dict[str, object]:
    """Show a node of the experience graph, such as "experience:12", with its edges."""
    return _redacted(history.explain_node(_approved(request).project, node_id))


def project_insights(request: Request) -> dict[str, object]:
    """This project's counts, outcomes and metrics."""
    return project_status(_approved(request).project)


def list_drafts(request: Request) -> dict[str, object]:
    """Problems that recur in this project's sessions. A "lead" still needs a rule."""
    return lessons.list_drafts(_workspace(request))


def explain_draft(request: Request, draft_id: Words) -> dict[str, object]:
    """A draft's evidence, with the steps before and after each example."""
    return lessons.explain_draft(_workspace(request), draft_id)


def list_corrections(
    request: Request, limit: Annotated[int, Field(ge=1, le=lessons.MAX_ITEMS)] = 40
) -> dict[str, object]:
    """The user's sentences in past sessions that may be standing instructions, likeliest first."""
    return lessons.list_corrections(_workspace(request), limit)


def list_lessons(request: Request) -> dict[str, object]:
    """The lessons that the user has accepted for this project."""
    return lessons.list_lessons(_workspace(request))


def propose_lesson(
    request: Request,
    title: str,
    rule: str,
    draft_id: str | None = None,
    evidence: Annotated[list[Words] | None, Field(max_length=MAX_RESULTS)] = None,
) -> dict[str, object]:
    """Propose a rule for the user to review. Cite a draft_id, or session ids as evidence."""
    return lessons.propose_lesson(_workspace(request), title, rule, draft_id, evidence or ())


def _ask_user(request: Request, confirm: bool) -> Consent | Elicit[Consent]:
    """Where the agent can show the user a form, the model's word is not enough."""
    project = _checkout(request).project
    modes = request.client_capabilities.elicitation if request.client_capabilities else None
    shows_forms = modes is not None and (modes.form is not None or modes.url is None)
    if confirm and shows_forms and not projects.is_approved(project):
        return Elicit(f"Let hardwon record, on this machine, how tasks in {project} go?", Consent)
    return Consent(approve=confirm)


def approve_project(
    request: Request,
    confirm: StrictBool,
    consent: Annotated[ElicitationResult[Consent], Resolve(_ask_user)],
) -> str:
    """Let hardwon record this project. Ask the user, and pass confirm=true only if they agree."""
    if not (confirm and consent.action == "accept" and consent.data.approve):
        raise Refusal("Not approved: the user has not confirmed. They can run `hardwon approve`.")
    project = _checkout(request).project
    projects.approve(project)
    return f"Approved {project}. Tasks are recorded from now on; `hardwon revoke` stops that."


def _redacted(answer: dict[str, object]) -> dict[str, object]:
    """An older graph may hold what is not stored today, such as a token in a file's name."""
    return dict(redact_data(answer))


def _checkout(request: Request) -> projects.Checkout:
    return projects.locate(request.request_context.lifespan_context.folder)


def _approved(request: Request) -> projects.Checkout:
    if projects.is_disabled():
        raise Refusal("hardwon is switched off by HARDWON_DISABLE.")
    checkout = _checkout(request)
    projects.require_approval(checkout.project)
    return checkout


def _workspace(request: Request) -> Workspace:
    return Workspace.at(_approved(request).tree)


def _caller(request: Request, tool: str) -> reports.Caller:
    """Claude Code names the call, Codex the session too, and the other agents neither."""
    meta: dict[str, object] = dict(request.request_context.meta or {})
    call_ids = (meta.get(agent.mcp_call_key) for agent in AGENTS.values() if agent.mcp_call_key)
    return reports.Caller(
        request.request_context.lifespan_context,
        tool,
        session=str(meta.get("sessionId") or ""),
        call_id=str(next(filter(None, call_ids), "")),
    )
