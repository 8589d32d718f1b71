"""A Stop hook that keeps sending the agent back."""

from collections.abc import Iterator

from hardwon_reflect import excerpts
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import commonest, spans
from hardwon_reflect._drafting.sightings import Kind, Name, Problem, Project, Sighting
from hardwon_reflect._kinds._hooks import gist, hook_name, hook_sighting, pooled

_QUOTES = 3


def find(digest: Digest) -> list[Sighting[str]]:
    return [hook_sighting(digest, report) for report in digest.hooks if report.kind == "stop_loop"]


def group(found: list[Sighting[str]], project: Project) -> Iterator[Problem]:
    names, loops = pooled("stop_hook", found, _names, project.settled)
    if not loops:
        return
    hooks = commonest(filter(None, (loop.name[0] for loop in loops)))
    gists = {gist(loop.detail) for loop in found}
    messages = spans((loop.evidence.error for loop in loops), _QUOTES)
    rule = "Before you finish, meet what the Stop hook checks"
    rule += f" (it runs {runs[0]})" if (runs := spans(hooks)) else ""
    yield Problem(
        names[0],
        loops,
        "State what the Stop hook checks",
        "A Stop hook sent the agent back {often}"
        + (f": {'; '.join(messages)}." if messages else "."),
        f"{rule}: {messages[0]}." if messages else f"{rule}.",
        change="Tell the agent what the hook wants, so that it does that before it stops.",
        other_names=tuple(names[1:]),
        # A hook without a name is known again by its message, if that stays the same.
        keys=(*hooks, *filter(None, gists if len(gists) == 1 else ())),
    )


def recognise(digest: Digest) -> Iterator[str]:
    for report in digest.hooks:
        if report.kind == "stop_loop":
            yield from ("", hook_name(report), gist(excerpts.one_line(report.text)))


def _names(loop: Sighting[str]) -> list[Name]:
    """Two projects' `stop.sh` may check different things, so the message comes first."""
    return [(*loop.name, gist(loop.detail)), *([loop.name] if loop.name[0] else [])]


KIND = Kind(find, group, recognise)
