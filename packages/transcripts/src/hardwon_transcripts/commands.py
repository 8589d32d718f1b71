"""What a shell command is for, and which programs and files it uses. Nothing here raises."""

from typing import Literal

from hardwon_transcripts._commands import file_tools
from hardwon_transcripts._commands.actions import ShellAction, actions, since_last_edit
from hardwon_transcripts._commands.launchers import skip_options
from hardwon_transcripts.events import CHECKS as CHECKS
from hardwon_transcripts.events import Category

GitMove = Literal["", "discard", "stash", "unstash", "sync"]
"""How Git changes files without any new work. `sync` brings in the work of others."""

# A command with several purposes is named for the first of these that it has.
_PRECEDENCE: tuple[Category, ...] = (
    "test", "build", "lint", "edit", "format", "install", "run", "vcs", "web", "search", "read",
)  # fmt: skip


def categorize(command: str) -> Category:
    """The command's main purpose.

    An edit outdates the checks before it: `sed -i ... && pytest` is a test, and the reverse is an
    edit. `categories` keeps both facts.
    """
    steps = actions(command)
    if len(steps) == 1 and steps[0].category != "other":
        return steps[0].category
    found = {action.category for action in since_last_edit(steps)}
    return next(filter(found.__contains__, _PRECEDENCE), "run")


def summarize(command: str) -> tuple[Category, tuple[str, ...], tuple[str, ...]]:
    """Its category, its touched paths and its programs."""
    steps = [action for action in actions(command) if action.category != "other" or action.read]
    if not steps:
        return "run", (), ()
    if len(steps) == 1 and (only := steps[0]).category != "other" and only.program:  # most are
        paths = only.edited + only.read
        return only.category, tuple(dict.fromkeys(paths)) if paths else (), (only.program,)
    return categorize(command), touched_paths(command), programs(command)


def categories(command: str) -> tuple[Category, ...]:
    """The purpose of each step, in order, leaving out `cd`, `echo`, pipe filters and the like."""
    return tuple([action.category for action in actions(command) if action.category != "other"])


def programs(command: str) -> tuple[str, ...]:
    """The names of the programs behind `categories`, each once: `uv run pytest` runs pytest."""
    names = [action.program for action in actions(command) if action.category != "other"]
    return tuple(dict.fromkeys(filter(None, names)))


def touched_paths(command: str) -> tuple[str, ...]:
    """The files that it reads or edits: absolute, or relative to where the command starts."""
    paths = [path for action in actions(command) for path in action.edited + action.read]
    return tuple(dict.fromkeys(paths))


def edited_paths(command: str) -> tuple[str, ...]:
    """Those of `touched_paths` that it edits. An edit need not name its files."""
    return tuple(dict.fromkeys(path for action in actions(command) for path in action.edited))


def git_move(command: str) -> GitMove:
    """What Git does to the files, unless the command goes on to an edit of its own."""
    if "git" not in command:
        return ""
    steps = since_last_edit(actions(command))
    return next(filter(None, map(_move, steps)), "")


def syncs_last(command: str) -> bool:
    """Whether it brings in the work of others after its last check."""
    steps = (a for a in reversed(actions(command)) if a.category in CHECKS or _move(a) == "sync")
    return next((action.category == "vcs" for action in steps), False)


def commits(command: str) -> bool:
    """Whether it makes a Git commit, after any edit of its own."""
    steps = since_last_edit(actions(command)) if "commit" in command else ()
    words = (_git_words(action) for action in steps)
    return any(said[:1] == ["commit"] and "--dry-run" not in said for said in words)


def prints_files(command: str) -> bool:
    """Whether its output may hold lines of a file, other than a log that it wrote itself."""
    steps = actions(command)
    logs = {file for action in steps for file in file_tools.written_files(action.step)}
    prints = False
    for action in steps:
        if action.step.piped and action.category != "other":
            prints = False  # a program took the text in
        prints = prints or (_prints(action) and logs.isdisjoint(action.arguments))
        if prints and action.step.operator != "|":
            return True
    return False


def patch_paths(patch: str) -> tuple[str, ...]:
    """The files that a unified diff, or a patch in the `apply_patch` format, changes."""
    return tuple(dict.fromkeys(file_tools.patch_paths(patch)))


def _git_words(action: ShellAction) -> list[str]:
    """Git's subcommand and what follows it. Nothing for another program."""
    start = skip_options(action.arguments, 0, file_tools.GIT_OPTIONS)
    return action.arguments[start:] if action.program == "git" else []


def _move(action: ShellAction) -> GitMove:
    subcommand, *rest = _git_words(action) or [""]
    if subcommand in ("merge", "pull", "rebase"):
        return "sync"
    if action.category != "edit":
        return ""
    if subcommand == "stash":
        return "unstash" if rest[:1] in (["pop"], ["apply"]) else "stash"
    # To fetch a file from another commit can be the very work that was asked for.
    if subcommand == "checkout":
        own = rest[0] in ("--", ".", "HEAD") or any(p.endswith(rest[0]) for p in action.edited)
        return "discard" if own or rest[0].startswith(("-", "./")) else ""
    if subcommand == "restore":
        return "" if any(word.startswith(("-s", "--source")) for word in rest) else "discard"
    return "discard" if subcommand == "reset" else ""


def _prints(action: ShellAction) -> bool:
    if action.step.captured or file_tools.written_files(action.step):
        return False
    if action.program == "git":
        return "".join(_git_words(action)[:1]) in ("show", "diff", "log", "blame", "grep")
    greps = action.category == "search" and action.program in file_tools.GREPS
    return action.category == "read" or (greps and "-q" not in action.arguments)
