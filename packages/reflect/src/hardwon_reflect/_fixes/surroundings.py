"""Fixes that run the same command elsewhere, with a variable set, or after another step."""

import posixpath
import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from hardwon_redact import has_secret
from hardwon_reflect import tuning
from hardwon_reflect._drafting.gate import gets_around
from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.invocations import Invocation, is_flag
from hardwon_reflect._fixes.rules import NODE_MANAGERS, FixCase
from hardwon_reflect.excerpts import code
from hardwon_transcripts.attribution import relative_path
from hardwon_transcripts.sessions import Session

# A step that prepares something has one of these words in it. Any other may be mere looking.
_PREPARES = {
    "install", "ci", "sync", "add", "get", "build", "rebuild", "compile", "generate", "gen",
    "codegen", "configure", "autoreconf", "autogen", "cmake", "setup", "bootstrap", "prepare",
    "init", "tidy", "download", "vendor", "deps", "migrate", "seed", "up", "start", "create",
    "login", "activate", "source", "use", "pull", "fetch", "rebase", "stash", "submodule", "link",
    "mkdir", "enable",
}  # fmt: skip
_LOOKS = {"list", "status", "show", "ps", "logs", "version", "help", "diff", "log", "pop"}
# These variables change what is printed, never whether a command works.
_COSMETIC = (
    r"(?:\w+_)?(?:DEBUG|VERBOSE|LOG|LOG_?LEVEL|BACKTRACE|TRACE|COLOR)="
    r"|PYTHON(?:UNBUFFERED|FAULTHANDLER|DEVMODE|TRACEMALLOC)="
)
_LONGEST_STEP = 8  # words
_COMPARED_CHARS = 2000


def folder(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    if old.folder == new.folder or new.folder is None or failure.is_verdict:
        return None
    if old.category in ("read", "search", "edit", "vcs") or old.inline or old.runs_script:
        return None  # these work anywhere, given the right path
    moved = [word.removeprefix(f"{new.folder}/") for word in old.own_words]
    moved_out = [word.removeprefix(f"{old.folder}/") for word in new.own_words]
    same = tuple(moved) == new.own_words or old.own_words in (tuple(moved_out), new.own_words)
    if old.label != new.label or not (same or failure.is_misplaced):
        return None
    at_root = new.folder == "."
    where = "the project's root" if at_root else code(f"{new.folder}/")
    by_manager = old.name in (*NODE_MANAGERS, "npx") and old.program != old.name
    verbs = (old.name,) if by_manager else old.verbs
    return FixCase(
        ("folder", old.name, new.folder),
        f"Run {{}} from {where}",
        " ".join(verbs),
        remedy=f"run it from {where}",
        cause=("folder", new.folder),
        ban=CommandUse(verbs, without=("-C", "--dir", "--prefix", "--filter"), outside=new.folder),
        paths=(new.folder,),
        terms=(term(" ".join(verbs)), r"\broot\b" if at_root else term(new.folder)),
        local=True,
    )


def variable(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    added = [setting for setting in new.env if setting not in old.env and "=" in setting]
    added = [setting for setting in added if not re.match(_COSMETIC, setting)]
    names = [setting.partition("=")[0] for setting in added]
    # A variable that the command itself spells out is the script's own, and no setting.
    if not added or any(re.search(rf"\$\{{?{re.escape(n)}", " ".join(new.words)) for n in names):
        return None
    asked_for = any(map(failure.mentions, names)) and old.program == new.program
    one, other = old.inline[:_COMPARED_CHARS], new.inline[:_COMPARED_CHARS]
    same = old.program == new.program and {*old.argv} <= {*new.argv}
    same = same and (one == other or fuzz.ratio(one, other) >= tuning.SIMILAR_SCRIPT)
    # A variable that turns a red check green may switch a part of it off.
    if not (asked_for or (same and failure.cause and not failure.is_verdict)):
        return None
    settings = " ".join(_shareable(setting, new, failure.session) for setting in added)
    return FixCase(
        ("variable", *names),
        f"Set {code(settings)} for {{}}",
        old.label,
        remedy=f"set {code(settings)}",
        ban=CommandUse(old.verbs, without=tuple(names)),
        advice=settings,
        terms=tuple(map(term, names)),
    )


def _shareable(setting: str, step: Invocation, session: Session) -> str:
    """Without a secret or an address, and without the place of this clone."""
    name, _, value = setting.partition("=")
    if has_secret(setting) or "://" in value or "REDACTED" in value:
        return name
    inside = value.startswith("/") and ":" not in value and relative_path(value, session)
    if not inside or step.folder is None:
        return setting
    return f"{name}=$PWD/{posixpath.relpath(f'/{inside}', f'/{step.folder}')}".removesuffix("/.")


def step_first(
    failure: Failure, command: Invocation, between: Sequence[Invocation]
) -> FixCase | None:
    """`between` is what ran, and worked, from the failure until the same command passed."""
    setup = list(dict.fromkeys(_general(step) for step in between if prepares(step, failure)))
    if not 0 < len(setup) <= tuning.SETUP_STEPS:
        return None
    # That may be what helped, and is no advice.
    if any(gets_around(" ".join(s.words)) for s in between if s.category not in ("read", "search")):
        return None
    # Git's steps change the code under test, as an edit does.
    if failure.is_verdict and any(s.startswith("git ") and "submodule" not in s for s in setup):
        return None
    # Most such steps are needed once and not before every run, so there is only a remedy.
    advice = " && ".join(setup)
    remedy, terms = f"run {code(advice)} first", tuple(map(term, setup))
    name = command.head if command.runs_script else command.label
    return FixCase(("first", *setup), "", name, remedy=remedy, advice=advice, terms=terms)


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


def _general(step: Invocation) -> str:
    """The step without what would be different next time."""
    if step.category == "vcs" and "submodule" not in step.argv:
        if "config" in step.argv:
            return " ".join([*step.words[:-1], "<value>"])
        return " ".join([step.head, *filter(is_flag, step.words)])
    words = ("source", *step.words[1:]) if step.argv[0] == "." else step.words
    return " ".join(words)
