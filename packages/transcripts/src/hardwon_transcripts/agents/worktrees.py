"""Where agents, and the tools that run them, keep worktrees. Paths have forward slashes."""

import os
import re
from typing import NamedTuple

from hardwon_transcripts.agents.registry import AGENTS

HOME = r"(?:[A-Z]:)?/(?:(?:Users|home)/[^/]+|root)"

_OF_AGENTS = "".join(f"/{re.escape(a.worktrees)}|" for a in AGENTS.values() if a.worktrees)
_NEAR = rf"(.+?)(?:/\.worktrees|{_OF_AGENTS}(?<!/)[-.]worktrees)/(?=[^/])"
# Folders of the home folder that hold the worktrees of all repositories. The group is the name.
_STORES = {
    "conductor/workspaces": "([^/]+)/[^/]+",
    ".superset/worktrees": "([^/]+)/[^/]+",
    ".warp/worktrees": "([^/]+)/[^/]+",
    ".cursor/worktrees": "([^/]+)/[^/]+",
    ".claude-worktrees": "([^/]+)/[^/]+",
    ".codex/worktrees": "[^/]+/([^/]+)",
}
_BRANCH_PARTS = 3  # as in `ana/fix/rounding`
_BRANCH_KINDS = ("feat", "feature", "fix", "bugfix", "hotfix", "chore", "refactor", "release")


class Stored(NamedTuple):
    """A worktree that is kept far from its repository, of which its path has only the name."""

    tree: str
    home: str
    repository: str
    store: str


def stored(folder: str) -> Stored | None:
    for store, layout in _STORES.items():
        home, found, rest = folder.partition(f"/{store}/")
        if found and (tree := re.match(layout, rest)):
            return Stored(home + found + tree[0], home, tree[1], f"{home}/{store}")
    return None


def repository_above(folder: str) -> str:
    """The repository of a worktree that is kept in it or next to it."""
    found = re.match(_NEAR, folder) if "worktrees/" in folder else None
    if not found or re.fullmatch(HOME, found[1]):
        return ""
    return "" if (kept := stored(folder)) and len(found[1]) < len(kept.tree) else found[1]


def tree_of(path: str, project: str, *, started_here: bool = False) -> str:
    """The root of the worktree of `project` that holds `path`, if its layout is a usual one.

    `.worktrees/ana/login` may be the branch `ana/login`, or the folder `login` on the branch
    `ana`. What is on disk decides. Without it, the names do.
    """
    found = re.match(_NEAR, path) if "worktrees/" in path else None
    if not found or found[1] != project:
        return kept.tree if started_here and (kept := stored(path)) else ""
    parts = path[found.end() :].split("/")
    trees = [found[0] + "/".join(parts[:n]) for n in range(1, min(len(parts), _BRANCH_PARTS) + 1)]
    if os.path.isabs(project) and not project.startswith("//") and os.path.isdir(project):
        for tree in trees:
            if os.path.exists(f"{tree}/.git"):
                return tree
        for tree, below in zip(trees, parts[1:], strict=False):
            if os.path.exists(f"{project}/{below}"):
                return tree
        if started_here:
            return trees[-1]
    home = re.match(HOME, project)
    is_prefix = parts[0] in _BRANCH_KINDS or (home and home[0].endswith(f"/{parts[0]}"))
    is_slug = started_here and len(parts) > 1 and re.search(r"-.*-|-\d", parts[1])
    return trees[:2][-1] if is_prefix or is_slug else trees[0]
