"""Which project a folder belongs to, and whether the user has let hardwon record it."""

import json
import os
import time
from collections import namedtuple

from hardwon_cli.errors import Refusal
from hardwon_cli.home import home_folder, make_private_folder, project_folder, write_private_file
from hardwon_transcripts.projects import find_checkout

VERSION = 1
NOTICE_SECONDS = 24 * 3600

_APPROVAL = "approval.json"


# These are no `typing.NamedTuple`s, as a hook in an unapproved project does not load `typing`.
class Checkout(namedtuple("Checkout", "tree project")):
    tree: str  # the working tree at hand
    project: str  # the same, except in a linked worktree


class Approval(namedtuple("Approval", "project approved since")):
    project: str
    approved: bool  # false once revoked
    since: float  # when it was first approved


def locate(folder: str) -> Checkout:
    """Outside Git, the project is the nearest folder that was approved, else `folder` itself."""
    if found := find_checkout(folder):
        return Checkout(*found)
    start = parent = os.path.realpath(folder)
    while not os.path.exists(os.path.join(project_folder(parent), _APPROVAL)):
        if parent == os.path.dirname(parent):
            return Checkout(start, start)
        parent = os.path.dirname(parent)
    return Checkout(parent, parent)


def approved_around(inner: Checkout) -> Checkout | None:
    """The nearest approved repository that contains this one, such as a submodule's parent."""
    tree = inner.tree
    while (parent := os.path.dirname(tree)) != tree and (found := find_checkout(parent)):
        tree, project = found
        if is_approved(project):
            return Checkout(tree, project)
    return None


def approved_beside(here: Checkout, folder: str) -> Checkout | None:
    """The approved project of `folder`. None if it contains `here`, as their files would mix."""
    other = locate(folder)
    contains = other.project == here.project or here.tree.startswith(other.tree + os.sep)
    return other if not contains and is_approved(other.project) else None


def graph_path(project: str) -> str:
    return os.path.join(project_folder(project), "experience.sqlite3")


def read_approval(project: str) -> Approval | None:
    """None if the user has never decided."""
    return _read(os.path.join(project_folder(project), _APPROVAL))


def is_approved(project: str) -> bool:
    approval = read_approval(project)
    return approval is not None and approval.approved


def is_disabled() -> bool:
    return os.environ.get("HARDWON_DISABLE", "").lower() not in ("", "0", "false", "no")


def require_approval(project: str) -> None:
    if not is_approved(project):
        raise Refusal(f"{project} is not approved. Run `hardwon approve` there.")


def approve(project: str) -> bool:
    """Start capture. Returns whether that is a change."""
    before = read_approval(project)
    if before and before.approved:
        return False
    write_approval(Approval(project, True, before.since if before else time.time()))
    return True


def revoke(project: str) -> bool:
    """Stop capture, and keep what was recorded. Returns whether that is a change."""
    before = read_approval(project)
    if not before or not before.approved:
        return False
    write_approval(before._replace(approved=False))
    return True


def write_approval(approval: Approval) -> None:
    folder = project_folder(approval.project)
    make_private_folder(folder)
    document = json.dumps({"version": VERSION, **approval._asdict()}, indent=2) + "\n"
    write_private_file(os.path.join(folder, _APPROVAL), document.encode())


def remove_approval(project: str) -> None:
    os.remove(os.path.join(project_folder(project), _APPROVAL))


def known_projects() -> list[Approval]:
    """Every project on this machine that was ever approved."""
    root = os.path.join(home_folder(), "projects")
    names = os.listdir(root) if os.path.isdir(root) else []
    return sorted(filter(None, (_read(os.path.join(root, name, _APPROVAL)) for name in names)))


def claim_notice(project: str, now: float) -> bool:
    """Whether to say that the project is not approved: true for one caller in any 24 hours."""
    folder = project_folder(project)
    make_private_folder(folder)
    earlier = [os.path.join(folder, n) for n in os.listdir(folder) if n.startswith("notice-")]
    try:
        if any(abs(now - os.path.getmtime(path)) < NOTICE_SECONDS for path in earlier):
            return False
        for path in earlier:
            os.remove(path)
        marker = os.path.join(folder, f"notice-{now // NOTICE_SECONDS:.0f}")
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o600))
    except (FileExistsError, FileNotFoundError):  # another hook came first
        return False
    return True


def _read(path: str) -> Approval | None:
    """An unreadable file approves nothing, and `approve` replaces it."""
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        if fields["version"] > VERSION:
            raise Refusal(f"{path} has format {fields['version']}, from a newer hardwon: upgrade.")
        return Approval(str(fields["project"]), fields["approved"] is True, float(fields["since"]))
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
