"""Fixes that run the same command elsewhere, with a variable set, or after another step."""

import posixpath
import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from hardwon_redact import has_secret
from hardwon_reflect import tuning
from hardwon_reflect.excerpts import code
from hardwon_reflect.fixes.failures import Failure
from hardwon_reflect.fixes.invocations import Invocation, is_flag
from hardwon_reflect.fixes.rules import Fix, is_bad_advice, otherwise, symptom
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.sessions import Session

WHOLE_PATHS = Fix(
    ("whole paths",),
    "Use absolute paths in shell commands",
    "Use absolute paths in shell commands: the working directory is not always the project's root.",
)
# A step that prepares something has one of these words in it. Any other may be mere looking.
_PREPARES = {
    "install", "ci", "sync", "add", "get", "build", "rebuild", "compile", "generate", "gen",
    "codegen", "configure", "autoreconf", "autogen", "cmake", "setup", "bootstrap", "prepare",
    "init", "tidy", "download", "vendor", "deps", "migrate", "seed", "up", "start", "create",
    "login", "activate", "source", "use", "pull", "fetch", "rebase", "stash", "submodule", "link",
    "mkdir", "enable",
}  # fmt: skip
_DESTROYS = {"reset", "drop", "destroy", "prune", "purge", "wipe", "fresh", "flush", "truncate"}
_LOOKS = {"list", "status", "show", "ps", "logs", "version", "help", "diff", "log", "pop"}
# These variables change what is printed, never whether a command works.
_COSMETIC = (
    r"(?:\w+_)?(?:DEBUG|VERBOSE|LOG|LOG_?LEVEL|BACKTRACE|TRACE|COLOR)="
    r"|PYTHON(?:UNBUFFERED|FAULTHANDLER|DEVMODE|TRACEMALLOC)="
)
# What a correct test may still depend on.
_AMBIENT = r"TZ|LANG|LC_\w+|\w*PATH|\w+_HOME"
_LONGEST_STEP = 8  # words
_COMPARED_CHARS = 2000


def folder(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    if old.folder == new.folder or new.folder is None or failure.is_verdict:
        return None
    inside = f"{new.folder}/"
    moved = tuple(word.removeprefix(inside) for word in old.argv) == new.argv
    same = (moved or old.argv == new.argv) and _same_script(old, new)
    if not (same or (failure.is_misplaced and old.category != "vcs" and _extends(old, new))):
        return None
    if failure.signature.startswith("cd: "):  # it took the shell to be somewhere else
        return WHOLE_PATHS
    if old.category in ("read", "search", "edit"):
        return WHOLE_PATHS if failure.lacks_file and new.folder == "." else None
    where = "the project's root" if new.folder == "." else code(inside)
    title = f"Run {code(old.head)} from {where}"
    return Fix(("folder", old.name, new.folder), title, f"{title}.", old.head)


def variable(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    added = [setting for setting in new.env if setting not in old.env and "=" in setting]
    added = [setting for setting in added if not re.match(_COSMETIC, setting)]
    if not added or is_bad_advice(added, failure, new):
        return None
    names = [setting.partition("=")[0] for setting in added]
    asked_for = any(map(failure.mentions, names)) and old.program == new.program
    same = old.argv == new.argv or (not failure.is_verdict and _extends(old, new))
    if failure.is_verdict and not (asked_for or all(re.fullmatch(_AMBIENT, n) for n in names)):
        return None  # any other variable that turns a check green may switch a part of it off
    if not (asked_for or (same and _same_script(old, new) and failure.is_explained)):
        return None
    shown = [_shareable(setting, new, failure.session) for setting in added]
    title = f"Set {code(' '.join(shown))} for {code(old.head)}"
    return Fix(("variable", *names), title, title + otherwise(failure), old.head)


def _shareable(setting: str, step: Invocation, session: Session) -> str:
    """Without a secret, and without the place of this clone."""
    name, _, value = setting.partition("=")
    if has_secret(setting):
        return f"{name}=…"
    inside = value.startswith("/") and ":" not in value and relative_path(value, session)
    if not inside or step.folder is None:
        return setting
    return f"{name}=$PWD/{posixpath.relpath(f'/{inside}', f'/{step.folder}')}".removesuffix("/.")


def _extends(old: Invocation, new: Invocation) -> bool:
    """Whether `new` has every word of `old`, and perhaps some more."""
    return old.program == new.program and {*old.argv} <= {*new.argv}


def _same_script(old: Invocation, new: Invocation) -> bool:
    one, other = old.inline[:_COMPARED_CHARS], new.inline[:_COMPARED_CHARS]
    return one == other or fuzz.ratio(one, other) >= tuning.SIMILAR_SCRIPT


def step_first(failure: Failure, command: Invocation, between: Sequence[Invocation]) -> Fix | None:
    """`between` is what ran, and worked, from the failure until the same command passed."""
    setup = list(dict.fromkeys(_general(step) for step in between if prepares(step, failure)))
    if not 0 < len(setup) <= tuning.SETUP_STEPS:
        return None
    if any(is_bad_advice(step.argv, failure, step) for step in between if step.category == "vcs"):
        return None
    if any(_destroys(step) for step in between):  # which may be what helped, and is no advice
        return None
    # Git's steps change the code under test, as an edit does.
    if failure.is_verdict and any(s.startswith("git ") and "submodule" not in s for s in setup):
        return None
    steps, name = code(" && ".join(setup)), command.head
    title = f"Run {steps} before {code(name)}"
    # Most such steps are needed once, not before every run.
    error = symptom(failure)
    rule = f"If {code(name)} fails with {error}, run {steps} first." if error else f"{title}."
    return Fix(("first", *setup), title, rule, name)


def prepares(step: Invocation, failure: Failure) -> bool:
    if step.head == "git stash":  # for anything but Git, it changes the code as an edit does
        return failure.call.programs == ("git",) and _LOOKS.isdisjoint(step.argv)
    if len(step.argv) > 2 * _LONGEST_STEP:  # no rule could spell it out
        return False
    if step.inline or step.category in ("read", "search", "test", "lint", "format", "web"):
        return False
    if step.name == "cp":  # from a template
        return any(re.search(r"example|sample|template", word) for word in step.argv)
    if step.program == "chmod":
        return any(word.endswith("+x") or word == "755" for word in step.argv)
    if step.category == "edit" and step.name != "mkdir":
        return False
    words = {*re.split(r"[^a-z]+", " ".join(step.argv[:_LONGEST_STEP]).lower())}
    if step.category == "vcs":
        words = {*step.argv[1:2]} if "config" not in step.argv else {"configure"}
    elif step.argv[0] == "." or step.category in ("install", "build"):
        words.add("setup")
    return bool(words & _PREPARES) and not {word.lstrip("-") for word in step.argv} & _LOOKS


def _destroys(step: Invocation) -> bool:
    """As `prisma migrate reset` and `rails db:drop` do."""
    verbs = (re.split("[:_-]", word) for word in step.argv[:_LONGEST_STEP] if not is_flag(word))
    acts = step.category not in ("read", "search", "test") and not step.inline
    return acts and any(not _DESTROYS.isdisjoint(parts) for parts in verbs)


def _general(step: Invocation) -> str:
    """The step without what would be different next time."""
    if step.category == "vcs" and "submodule" not in step.argv:
        if "config" in step.argv:
            return " ".join([*step.words[:-1], "<value>"])
        return " ".join([step.head, *filter(is_flag, step.words)])
    words = ("source", *step.words[1:]) if step.argv[0] == "." else step.words
    return " ".join(words)
