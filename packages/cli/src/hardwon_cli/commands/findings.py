"""What `hardwon reflect` prints: the rules, the leads, and the sessions that were a struggle."""

from pathlib import Path

from hardwon_cli.commands.output import SESSION_ID_CHARS, emit, local_day
from hardwon_cli.lookback.report import Lookback
from hardwon_redact import redact
from hardwon_reflect.analysis import Ranked
from hardwon_reflect.changes import shown
from hardwon_reflect.excerpts import cut, place
from hardwon_reflect.phrases import compact, count, listing, times
from hardwon_reflect.records import Draft

_LINE_CHARS = 160
_LEAD_CHARS = 74  # with its id and its count, a lead fits a line of 100
_LABEL_CHARS = 8
_ID_CHARS = 10  # with the gap after it
_HEADING = "bold underline"


def print_findings(found: Lookback, since: float | None) -> None:
    analysis = found.analysis
    if found.empty:
        wider = "Try an earlier --since" + (", or --global." if found.project else ".")
        emit(f"{found.empty} {wider}" if found.has_transcripts else found.empty)
        _print_proposals(found)
        return
    if found.headline:
        emit(found.headline, style="bold")
    where = f"of {place(found.project)}" if found.project else "of all projects"
    when = "" if since is None else f" since {local_day(since)}"
    struggled = f"{analysis.struggled or 'none'} showed signs of struggle"
    emit(f"Read {count(analysis.sessions, 'session')} {where}{when}; {struggled}.")
    if analysis.unknown:
        unknown = count(analysis.unknown, "tool call")
        emit(f"The transcripts do not say how {unknown} ended; those score nothing.", style="dim")
    _print_drafts(found)
    if analysis.ranked:
        emit("\nWhere the agent struggled most", style=_HEADING)
    for rank, ranked in enumerate(analysis.ranked, 1):
        _print_session(rank, ranked, name_project=not found.project)


def print_next_steps(found: Lookback, review: str) -> None:
    """`review` is the command that goes through these drafts."""
    analysis = found.analysis
    best = next((draft for draft in analysis.drafts if draft.ready), None) if found.folder else None
    if found.drafts or analysis.ranked:
        emit("")
    if found.drafts and found.folder:
        emit(f"Review them:     {review}", style="bold")
    if best:
        emit(f"Accept a rule:   hardwon reflect lesson add --draft {best.id} --apply")
    if analysis.ranked:
        worst = analysis.ranked[0].session[:SESSION_ID_CHARS]
        emit(f"Read a session:  hardwon reflect show {worst}")
    if found.folder and analysis.ranked:
        emit(f"Trajectories are in {shown(found.folder, Path.cwd())}", style="dim")


def _print_drafts(found: Lookback) -> None:
    drafts = found.drafts
    if ready := [draft for draft in drafts if draft.ready]:
        emit("\nRules that are ready, costliest first", style=_HEADING)
    for draft in ready:
        _print_rule(draft, name_project=not found.project)
    _print_proposals(found)
    if leads := [draft for draft in drafts if not (draft.ready or draft.by_agent)]:
        emit("\nLeads: these recur, but need your words", style=_HEADING)
    for draft in leads:
        emit(
            f"{draft.id}  {cut(draft.title, _LEAD_CHARS)} ({count(len(draft.sessions), 'session')})"
        )
    if found.more_leads:
        emit(f"{found.more_leads} more will follow as you settle these.", style="dim")
    if found.still_broken:
        emit("\nAlready written down, and still being broken", style=_HEADING)
    for draft in found.still_broken:
        last = f"last on {local_day(draft.last_seen)}"
        emit(f"{draft.written_in}: {draft.title} ({_often(draft)}, {last})", hang=3)
    if found.analysis.ranked and not drafts:
        emit("\nNo new drafts: no problem recurred that has not been saved or dismissed.")


def _print_proposals(found: Lookback) -> None:
    if found.proposals:
        emit("\nProposed by your agent, in its words", style=_HEADING)
    for draft in found.proposals:
        _print_rule(draft, name_project=not found.project)


def _print_rule(draft: Draft, *, name_project: bool) -> None:
    emit("")
    emit(f"{draft.id}  {draft.rule}", style="bold", hang=_ID_CHARS)
    print_evidence(draft, indent=_ID_CHARS, name_project=name_project)
    if draft.guard:
        emit(f"{draft.guard.summary} To switch it on, add --guard.", style="cyan", indent=_ID_CHARS)


def print_evidence(draft: Draft, *, indent: int, name_project: bool = False) -> None:
    """A draft's first example, and how often it happened."""

    def line(label: str, text: str, style: str = "") -> None:
        if text:
            text = label.ljust(_LABEL_CHARS) + cut(redact(text), _LINE_CHARS)
            emit(text, style=style, indent=indent, hang=_LABEL_CHARS)

    for example in draft.examples[:1]:
        if example.call_id:
            line("Blocked" if draft.kind == "blocked" else "Failed", example.failed, "red")
        else:
            line("Said" if draft.kind == "said" else "Seen", example.failed)
        line("Reason" if draft.kind == "blocked" else "Error", example.error)
        line("Worked", example.worked, "green")
    cost = f", {compact(draft.tokens)} tokens" if draft.tokens else ""
    projects = f" ({listing(draft.projects)})" if name_project and draft.projects else ""
    emit(f"{_often(draft)}{cost}; for {draft.target}{projects}", style="dim", indent=indent)


def _often(draft: Draft) -> str:
    return f"{times(draft.count)} in {count(len(draft.sessions), 'session')}"


def _print_session(rank: int, ranked: Ranked, *, name_project: bool) -> None:
    facts = [ranked.session[:SESSION_ID_CHARS], ranked.agent, local_day(ranked.start)]
    facts += [f"{compact(ranked.signals.tokens)} tokens", ranked.cost_text]
    emit(f"\n{rank}. {count(ranked.score, 'point')}  {'  '.join(facts)}", style="bold")
    if name_project:
        emit(ranked.project, style="dim", indent=3)
    if ranked.prompt:
        emit(f'"{cut(ranked.prompt, _LINE_CHARS)}"', style="italic", indent=3)
    emit("; ".join(ranked.reasons), style="yellow", indent=3)
