"""Works out what an install or an uninstall would change. Nothing here writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hardwon_cli.errors import Refusal
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.install.installer import Installer, Site
from hardwon_cli.install.parts import BOM, Part, decode, has_bom, mentions_us
from hardwon_reflect.changes import Change, Plan, read_file, shown
from hardwon_transcripts.agents.base import real


def plan_install(installer: Installer, site: Site) -> Plan:
    changes = []
    for part in parts_at(installer, site):
        if file := _file_in_the_way(part):
            name = shown(file, site.tree)
            cause = f"{name} is a file" if file.stat().st_size else f"{name} is an empty file"
            remedy = "Move it" if file.stat().st_size else "You can delete it. Do so"
            raise Refusal(
                f"{cause}, where {installer.agent.title} needs a folder. Nothing was changed."
                f" {remedy}, and try again."
            )
        before = read_file(part.path)
        with _naming(part, site):
            text = part.add(decode(before))
        if text != decode(before):
            changes.append(Change(_editable(part, site), before, _encode(text, like=before)))
    return Plan(f"install {installer.agent.name}", tuple(changes))


def plan_uninstall(installer: Installer, site: Site, history: list[Plan]) -> Plan:
    """`history` is the journal's, newest first. Without it, emptied files and folders all go."""
    installs = [plan for plan in history if plan.label.startswith("install ")]
    made = {folder for plan in installs for folder in plan.tidy}
    changes: list[Change] = []
    tidy: set[Path] = set()
    # An install that was run in a subfolder may have left a file in the agent's folder there.
    written = {change.path.parent.parent for plan in installs for change in plan.changes}
    sites = [site, *(site._replace(folder=f) for f in sorted(written) if site.tree in f.parents)]
    for part in {part.path: part for one in sites for part in own_parts(installer, one)}.values():
        before = None if _file_in_the_way(part) else read_file(part.path)
        with _naming(part, site):
            if not (before and mentions_us(before) and part.is_in(decode(before))):
                continue
            path = _editable(part, site)
            earlier = [c.before for plan in installs for c in plan.changes if c.path == path]
            if not earlier and part.is_adapted(decode(before)):
                continue  # someone wrote it by hand
            changes.append(Change(path, before, _without(part, before, earlier)))
        tidy |= {f for f in path.parents if _is_below(f, site) and (f in made or not earlier)}
    return Plan(f"uninstall {installer.agent.name}", tuple(changes), tuple(tidy))


def parts_at(installer: Installer, site: Site) -> list[Part]:
    """People link their skills' folder to a shared one. That is no reason to refuse the hooks."""
    parts = installer.parts(site)
    return [part for part in parts if not part.optional or _is_below(real(part.path), site)]


def own_parts(installer: Installer, site: Site) -> list[Part]:
    """Less those that are there for another agent, as two can read the same file."""
    parts = parts_at(installer, site)
    theirs = (other.parts(site) for other in INSTALLERS.values() if other is not installer)
    needed = {part.path for hooks, *rest in theirs if hooks.is_present() for part in rest}
    is_installed = parts[0].is_present()
    return [p for p in parts if p.path not in needed and (is_installed or not p.borrowed)]


def _file_in_the_way(part: Part) -> Path | None:
    """A file that has the name of one of the part's folders."""
    return next(filter(os.path.isfile, part.path.parents), None)


def _without(part: Part, content: bytes, earlier: list[bytes | None]) -> bytes | None:
    """The file as it was before the install, or if it has been edited since, less our part.

    Only the journal can tell whether an empty table, or an empty file, was there before us.
    """
    rest = part.remove(decode(content))
    for original in earlier:
        text = decode(original)
        unedited = part.remove(part.add(text)) == rest and has_bom(original) == has_bom(content)
        if unedited and not part.is_in(text):
            return original
    return _encode(rest, like=content) if rest else None


def _editable(part: Part, site: Site) -> Path:
    """The part's real file. Refuses one that may change the agent for other projects too."""
    path = real(part.path)
    if Path.home().resolve() in site.trees:
        raise Refusal(
            "The project here is your home folder, where agents keep the settings of all projects."
            " Run this in a project's own folder or repository."
        )
    if not _is_below(path, site):
        raise Refusal(
            f"{shown(part.path, site.tree)} leads out of the project, to {shown(path)}, so nothing"
            " was changed. Replace the link with a file, or use the plugin."
        )
    return path


def _is_below(path: Path, site: Site) -> bool:
    return any(root in path.parents for root in site.trees)


def _encode(text: str, like: bytes | None) -> bytes:
    return (BOM + text if has_bom(like) else text).encode()


@contextmanager
def _naming(part: Part, site: Site) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refusal(
            f"Cannot edit {shown(part.path, site.tree)}: {error}. Nothing was changed."
            " Mend the file and try again."
        ) from error
