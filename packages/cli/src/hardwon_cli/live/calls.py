"""Reduces a tool call to what the graph may keep. No command and no output get past here."""

import os

from hardwon_cli.projects import Checkout
from hardwon_graph.calls import fingerprint
from hardwon_graph.records import Call, GitMove
from hardwon_graph.store import Graph
from hardwon_transcripts.events import CHECKS, HookEvent, ToolCall
from hardwon_transcripts.projects import find_checkout

MAX_PATHS = 20  # more would not fit a stored call
MAX_PATH_CHARS = 4096  # Linux allows no more

_NOT_THE_WORK = (".git", ".hardwon")
_ELSEWHERE = ("docker", "podman", "kubectl", "wsl")  # these see the project under another path


def reduce_call(graph: Graph, call: ToolCall, source: HookEvent, checkout: Checkout) -> Call:
    folder = call.cwd or source.cwd or checkout.tree
    edits, named = _effect(call, folder)
    paths = [path for name in named[:MAX_PATHS] if (path := _relative(name, folder, checkout))]
    # Notes and scratch files outside the project are no change to it.
    edited = edits and bool(paths or not named)
    passed = None
    git_move: GitMove = ""
    if call.command:  # other calls need no shell parser
        from hardwon_transcripts import commands

        # A word of a command that only looks like a path is still command text.
        paths = [path for path in paths if os.path.isfile(os.path.join(checkout.tree, path))]
        git_move = commands.git_move(call.command) if edited else ""
    if call.category in CHECKS and call.status != "running":
        from hardwon_transcripts.results import check_verdict

        passed = check_verdict(call)
    failed = _went_wrong(call, passed)
    reduced = Call(
        call.time,
        call.tool,
        "wait" if _waits(call) else call.category,
        fingerprint(f"{call.tool}\n{call.arguments}"),
        call.status,
        paths=tuple(dict.fromkeys(paths)),
        edited=edited,
        passed=passed,
        duration=call.duration,
        output_size=len(call.output) + call.left_out,
        subagent=source.subagent,
        git_move=git_move,
    )
    if failed:
        from hardwon_cli.live.signatures import storable_error

        reduced = reduced._replace(error=storable_error(graph, call))
    if call.category in CHECKS and (passed or failed):
        reduced = _with_scope(reduced, call._replace(cwd=folder), checkout)
    if call.command and (failed or "commit" in call.command):
        from hardwon_cli.live.evidence import with_evidence

        reduced = with_evidence(reduced, call)
    return reduced


def lesson_key(event: ToolCall, call: Call) -> str:
    """What a saved lesson would know the call's failure by, or "" if it did not fail."""
    if not (call.error or _went_wrong(event, call.passed)):
        return ""
    from hardwon_cli.live.signatures import lesson_signature

    return lesson_signature(event, call.error)


def _went_wrong(call: ToolCall, passed: bool | None) -> bool:
    if call.status == "failed" or passed is False:
        return True
    if passed or not call.command or call.status == "running":
        return False
    from hardwon_transcripts.results import hides_failure

    return hides_failure(call)


def _with_scope(reduced: Call, call: ToolCall, checkout: Checkout) -> Call:
    """Adds what a check ran on and where it failed. That of another project is no check."""
    from hardwon_transcripts import scopes

    if all(_is_outside(name, call, checkout) for name in scopes.folders(call)):
        return reduced._replace(category="run", passed=None)
    checked = scopes.checked_places(call, checkout.tree)
    failed_in = scopes.failed_places(call, checked) if reduced.passed is False else []
    return reduced._replace(
        language=scopes.language(call),
        checked=tuple(map(_hashed, checked)) if all(checked) else (),
        failed_in=tuple(map(_hashed, failed_in)),
    )


def _hashed(place: frozenset[str]) -> str:
    """Two bytes for each name: enough to tell a few apart, and too few to recover them."""
    return " ".join(sorted("-" * (name[0] == "-") + fingerprint(name)[:2].hex() for name in place))


def _is_outside(name: str, call: ToolCall, checkout: Checkout) -> bool:
    """Whether a `cd` to `name` plainly leaves the project."""
    if not name or "$" in name or "`" in name or any(x in call.command for x in _ELSEWHERE):
        return False
    path = os.path.normpath(os.path.join(call.cwd, os.path.expanduser(name)))
    # A hook's folder may be the one after the `cd`, and Git Bash spells drives as folders.
    if not name.startswith(("/", "~")) or os.name == "nt":
        above = checkout.tree.startswith(os.path.join(path, ""))
        if above or not os.path.isdir(path):
            return False
    return not _relative("file", path, checkout)


def _effect(call: ToolCall, folder: str) -> tuple[bool, tuple[str, ...]]:
    """Whether the call changed files, and those files; or else the files that it reads."""
    if call.category == "mcp":
        named = call.paths if call.status in ("ok", "unknown") else ()
        files = tuple(name for name in named if os.path.isfile(os.path.join(folder, name)))
        return bool(files), files
    if not call.command:
        return call.category == "edit" and call.status in ("ok", "unknown"), call.paths
    from hardwon_transcripts import commands

    # A command that failed may have edited first, and one in the background still can.
    ran = call.status != "blocked" and (call.status != "running" or bool(call.output))
    if ran and ("edit" in commands.categories(call.command) or commands.git_move(call.command)):
        return True, commands.edited_paths(call.command)
    return False, call.paths


def _waits(call: ToolCall) -> bool:
    """Whether the call polls a long job, which is no sign of being stuck."""
    if call.category in ("edit", *CHECKS) or "sleep" not in call.command:
        return False
    from hardwon_transcripts.shell import parse

    return any(step.argv[:1] == ["sleep"] for step in parse(call.command))


def _relative(name: str, folder: str, checkout: Checkout) -> str:
    """A path as the project knows it, or "" if it lies outside."""
    if max(len(name), len(folder)) > MAX_PATH_CHARS or not name.isprintable() or "\0" in folder:
        return ""
    path = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
    inside = _within(path, *checkout)
    if not inside or "worktree" in inside:  # reached through a link, or in another working tree
        path = os.path.realpath(path)
        tree, project = find_checkout(os.path.dirname(path)) or checkout
        inside = _within(path, tree if project == checkout.project else checkout.tree, *checkout)
    return "" if inside.partition("/")[0] in _NOT_THE_WORK else inside


def _within(path: str, *roots: str) -> str:
    for root in roots:
        prefix = os.path.join(root, "")
        if os.path.normcase(path).startswith(os.path.normcase(prefix)):
            return path[len(prefix) :].replace(os.sep, "/")
    return ""
