"""Files and folders that agents keep looking for in vain, or that are too large to read."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import commonest, grouped, session_count, shared, spans
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect._fixes.drift import drifted, missing_paths
from hardwon_reflect.excerpts import code
from hardwon_reflect.phrases import listing
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.events import ToolCall

_FOUND_WITHIN = 6  # calls
_MOST_PATHS = 3  # of one call
_SIBLING = 60  # how alike the names of two files in a folder are, if one was meant by the other
_TOO_LARGE = "exceeds maximum allowed"
_PACKAGES = "node_modules/"


class Miss(NamedTuple):
    path: str  # from the project's root
    too_large: bool = False
    instead: str = ""  # the file that was read next, if it seems to be the one that was meant


def find(digest: Digest) -> Iterator[Sighting[Miss]]:
    for call in digest.tool_failures:
        if call.category == "read" and _TOO_LARGE in call.output:
            yield from _misses(digest, call, _within(call.paths, call, digest), too_large=True)
        elif call.category in ("read", "search") and "does not exist" in call.output:
            typed = call.paths or missing_paths(call.output)
            yield from _misses(digest, call, _within(typed, call, digest))
    for failure in digest.failures:
        paths = [
            posixpath.join(step.folder, path) if path[0] != "/" else path
            for path in missing_paths(failure.output)
            for step in failure.steps
            if path in step.argv and step.folder and step.category != "vcs" and path[0] != "~"
        ]
        if paths and not drifted(failure, digest)[0]:
            at_root = failure.call._replace(cwd=digest.session.project)
            yield from _misses(digest, failure.call, _within(paths, at_root, digest))


def _within(typed: Sequence[str], call: ToolCall, digest: Digest) -> list[str]:
    """Those of the paths that are in the project, from its root."""
    paths = (relative_path(path, digest.session, call.cwd) for path in typed[:_MOST_PATHS])
    return list(dict.fromkeys(excerpts.place(path) for path in paths if path))


def _misses(
    digest: Digest, call: ToolCall, paths: Sequence[str], *, too_large: bool = False
) -> Iterator[Sighting[Miss]]:
    for path in paths:
        instead, worked = ("", None) if too_large else _read_instead(path, call, digest)
        lines = call.output.split("\n")
        error = next((line for line in lines if posixpath.basename(path) in line), lines[0])
        name = ("too large", posixpath.dirname(path)) if too_large else (path,)
        miss = Miss(path, too_large, excerpts.place(instead))
        sighting = digest.sighting(name, miss, call, error, about=path, worked=worked)
        yield sighting._replace(programs=())


def _read_instead(path: str, call: ToolCall, digest: Digest) -> tuple[str, ToolCall | None]:
    """A file of the same name elsewhere, or else the next one in the same folder."""
    folder, name = posixpath.split(path)
    opened = [
        (found, later)
        for later in digest.after(call)[:_FOUND_WITHIN]
        if later.status == "ok" and later.category == "read"
        for typed in later.paths
        if (found := relative_path(typed, digest.session, later.cwd)) and found != path
    ]
    if meant := re.search(r"Did you mean ([\w.-]*\w)\?", call.output):
        instead = posixpath.join(folder, meant[1])
        return instead, next((later for found, later in opened if found == instead), None)
    # `a.yml` for `a.yaml`, `config/mod.rs` for `config.rs`; but `prod.env` is not `local.env`.
    stem = posixpath.join(folder, name.rpartition(".")[0] or name)
    is_test = re.search("test|spec", name)  # it was looked for to see if there is one
    same_name = [pair for pair in opened if posixpath.basename(pair[0]) == name]
    alike = [
        (found, later)
        for found, later in opened
        if found.startswith((f"{stem}.", f"{stem}/"))
        or (
            posixpath.dirname(found) == folder
            and _likeness(found, path) >= _SIBLING
            and not is_test
        )
    ]
    return [*same_name, *alike, ("", None)][0]


def _likeness(one: str, other: str) -> float:
    return fuzz.ratio(*(posixpath.basename(path).rpartition(".")[0] for path in (one, other)))


def group(found: list[Sighting[Miss]], project: Project) -> Iterator[Problem]:
    history = project.history
    yield from _too_large([s for s in found if s.detail.too_large], history)
    missing = [s for s in found if not s.detail.too_large]
    yield from _unhoisted([s for s in missing if s.detail.path.startswith(_PACKAGES)], history)
    own = (s for s in missing if _PACKAGES not in s.detail.path)
    for path, cases in grouped(own, lambda s: _first_absent(s.detail.path, history)).items():
        if path and session_count(cases) >= tuning.DRAFT_SESSIONS:
            yield from _absent(path, cases, history)


def _first_absent(path: str, history: ProjectHistory) -> str:
    """The path, or the folder above it that is itself not there. Nothing if it exists now."""
    parts = path.split("/")
    above = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
    return next((folder for folder in above if not history.exists(folder)), "")


def _absent(path: str, cases: list[Sighting[Miss]], history: ProjectHistory) -> Iterator[Problem]:
    is_folder = any(case.detail.path != path for case in cases) or "." not in path.split("/")[-1]
    # What a session could open is ignored by Git or belongs to a branch, unless it is gone since.
    if history.last_used(path) > cases[len(cases) // 2].time:
        return
    others = shared(cases, lambda miss: _where_instead(miss, path, is_folder))
    is_habit = session_count(cases) >= tuning.HABIT_SESSIONS
    others += history.only_one_like(path) if is_habit else []
    instead = next(filter(history.exists, others), "")
    subject = code(f"{path}/") + " folder" if is_folder else code(path)
    subject += "" if "/" in path else " in the project's root"
    if instead:
        advice = f"look in {code(f'{instead}/' if is_folder else instead)}"
    else:
        advice = "leave it out of searches" if is_folder else "do not try to read it"
    is_built = re.match(
        r"(?:.*/)?(?:target|dist|build|out|bin|obj|tmp|logs?|venv|\.\w+)/", f"{path}/x"
    )
    # Where only the extension or the folder was wrong, no doubt is left.
    is_misspelt = bool(instead) and not is_folder and _likeness(path, instead) == 100
    ready = (is_habit and (bool(instead) or not is_built)) or is_misspelt
    yield Problem(
        (path,),
        cases,
        f"There is no {subject}",
        f"{code(path)} was looked for in vain {{often}}.",
        f"There is no {subject}: {advice}." if ready else "",
        ready=ready,
        change="Say where it is, or how it is made.",
        local=True,
        paths=(instead,) if instead else (),
        terms=(term(path), r"\bno|n't"),
    )


def _where_instead(miss: Miss, absent: str, is_folder: bool) -> str:
    """The file that was meant, or what stands in the absent folder's place in that file's path."""
    below = miss.path.removeprefix(absent)
    if not is_folder:
        return miss.instead
    return miss.instead.removesuffix(below) if below and miss.instead.endswith(below) else ""


def _unhoisted(cases: list[Sighting[Miss]], history: ProjectHistory) -> Iterator[Problem]:
    cases = [case for case in cases if not case.detail.path.startswith(f"{_PACKAGES}.")]
    if session_count(cases) >= tuning.HABIT_SESSIONS and any(history.passes(CommandUse(("pnpm",)))):
        yield Problem(
            (_PACKAGES,),
            cases,
            "Dependencies are not in the root's `node_modules/`",
            "A package was looked for in the root's `node_modules/` in vain {often}.",
            "pnpm does not hoist dependencies to the root's `node_modules/`. Read their source"
            " under the `node_modules/` of the package that uses them,"
            " or in `node_modules/.pnpm/`.",
            ready=True,
            terms=("node_modules", r"\.pnpm|hoist"),
        )


def _too_large(found: list[Sighting[Miss]], history: ProjectHistory) -> Iterator[Problem]:
    """One rule for all such files. A folder stands for its files if many of them are."""
    places: dict[str, list[Sighting[Miss]]] = {}
    for folder, cases in grouped(found, lambda s: posixpath.dirname(s.detail.path)).items():
        files = grouped(cases, lambda s: s.detail.path)
        many = folder and min(len(files), session_count(cases)) > tuning.HABIT_SESSIONS
        places |= {f"{folder}/": cases} if many else files
    places = {
        place: cases
        for place, cases in places.items()
        if session_count(cases) >= tuning.DRAFT_SESSIONS and history.exists(place.rstrip("/"))
    }
    cases = sorted((case for own in places.values() for case in own), key=lambda s: s.time)
    if cases:
        names = commonest(place for place, own in places.items() for _ in own)
        shown = [f"many files in {span}" if span.endswith("/`") else span for span in spans(names)]
        shown.sort(key=lambda span: span.startswith("many"))
        verb = "are" if shown[1:] or names[0].endswith("/") else "is"
        title = f"{listing(shown)} {verb} too large to read whole"
        title = title[0].upper() + title[1:]
        yield Problem(
            ("too large", names[0]),
            cases,
            title,
            "A file was too large to read {often}.",
            f"{title}: search first, and read in parts with an offset and a limit.",
            ready=session_count(cases) >= tuning.HABIT_SESSIONS,
            other_names=tuple(("too large", name) for name in names[1:]),
            local=True,
            terms=(re.escape(posixpath.basename(names[0].rstrip("/"))), "large|offset"),
        )


KIND = Kind(find, group, details=(Miss,))
