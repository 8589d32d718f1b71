"""Sessions that searched for long before their first edit, and the files where that ended."""

from collections.abc import Iterable, Iterator

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.edits import is_edit, took_effect
from hardwon_reflect._drafting.evidence import Evidence
from hardwon_reflect._drafting.groups import spans
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect.phrases import count, listing
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import ToolCall

_FILES_FOUND = 3  # of the first edits, and of the last reads before them


def find(digest: Digest) -> Iterator[Sighting[list[str]]]:
    session, searches = digest.session, digest.searches
    if not recognise(digest):
        return

    def files(among: Iterable[ToolCall]) -> list[str]:
        paths = (relative_path(path, session, call.cwd) for call in among for path in call.paths)
        return list(dict.fromkeys(path for path in paths if path and path != "."))

    edited = files(call for call in digest.calls if is_edit(call) and took_effect(call))
    read = files(call for call in reversed(searches) if call.category == "read")
    # A file that was only written is a new one, and was not what the searches were for.
    found = [path for path in edited if path in read][:_FILES_FOUND] or edited[:1]
    prompt = excerpts.one_line(session.first_prompt)
    example = Evidence(prompt, f"{len(searches)} searches before the first edit")
    yield Sighting(
        (),
        list(dict.fromkeys(map(excerpts.one_line, found + read[:_FILES_FOUND]))),
        *(session.agent, session.id, session.start),
        example,
        calls=len(searches),
        tokens=digest.cost(searches[0].time, searches[-1].time),
        programs=("edit",),
    )


def group(found: list[Sighting[list[str]]], project: Project) -> Iterator[Problem]:
    if len(found) < tuning.DRAFT_SESSIONS:
        return
    # Taking turns keeps one session's files from filling the list.
    turns = (name for n in range(2 * _FILES_FOUND) for s in found for name in s.detail[n : n + 1])
    history = project.history
    files = listing(spans(name for name in turns if not history.is_here or history.exists(name)))
    searches = sum(sighting.calls for sighting in found)
    yield Problem(
        # A map is of one project, so its name is too. A clone's folder usually has the same one.
        (project.folder.replace("\\", "/").rpartition("/")[2],),
        found,
        "Add a code map",
        f"{count(len(found), 'session')} made {searches} searches before their first edits."
        + (f" The searches ended on {files}." if files else ""),
        f"Before searching the code, look at {files}." if files else "",
        change="Say where things are, a line for each part of the code.",
        keys=(),
        local=True,
    )


def recognise(digest: Digest) -> list[str]:
    return [""] if len(digest.searches) >= tuning.MANY_SEARCHES else []


KIND = Kind(find, group, recognise, last=True)
