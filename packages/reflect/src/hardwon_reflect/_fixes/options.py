"""Fixes that keep the program, and add, drop or replace an option or a subcommand."""

import re

from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.invocations import Invocation, is_flag
from hardwon_reflect._fixes.rules import FixCase
from hardwon_reflect.excerpts import code
from hardwon_transcripts.commands import CHECKS

_MOST_OPTIONS = 2  # a bigger change is another command
_SHORT_NAME = 2  # letters of an option, which any output may have in it by chance
# To leave one of these out is to check less.
_SAFEGUARDS = r"--(?:locked|frozen|immutable|strict|check|fail|ff-only|require-|verify).*"
# These leave a part of a check out, or change what it expects.
_EVASIONS = r"--(?:deselect|ignore|skip|exclude|testPathIgnore|update|snapshot|max-warnings|retr).*"
_NARROWERS = {"-k", "-t", "-run", "-m", "--filter", "--grep", "-p", "--package", "-u", "-short"}


def options(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    if old.family != new.family or old.inline or failure.is_shell_syntax or failure.lacks_program:
        return None
    if not failure.cause or old.category in ("read", "search"):
        return None
    if old.label != new.label:
        return _other_subcommand(old, new)
    if failure.is_verdict:
        return None
    was, now = _options(old), _options(new)
    dropped = [name for name in was if name not in now and _is_blamed(failure, name)]
    added = [name for name in now if name not in was]
    if dropped:
        value = was[dropped[0]].removeprefix(dropped[0])[1:]
        only_change = len(added) == len(was.keys() - now.keys()) == 1
        same = [name for name in added if only_change or (value and now[name].endswith(value))]
        return _dropped(failure, old, dropped[0], "".join(same[:1]))
    if "--" in new.argv and "--" not in old.argv:
        return None  # whatever follows it goes to another program
    named = [name for name in added if _is_hinted(failure, name)]
    # Unless the error names an option or asks for something, nothing ties the two together.
    plain = failure.wants_something and was.keys() <= now.keys() and old.category != "vcs"
    added = named or (added if plain and not old.runs_script else [])
    if not 0 < len(added) <= _MOST_OPTIONS or (old.category in CHECKS and _evades(added)):
        return None
    return _added(old, [now[name] for name in added])


def _options(step: Invocation) -> dict[str, str]:
    """Each option by its name, with its value if it seems to have one."""
    found = {}
    words = step.own_words
    for word, following in zip(words, [*words[1:], "--"], strict=False):
        name, equals, _ = word.partition("=")
        if is_flag(word) and re.fullmatch(r"[-+]-?[A-Za-z][\w.-]*", name):
            is_value = not (equals or is_flag(following) or following.startswith("./"))
            found[name] = f"{word} {following}" if is_value else word
    return found


def _added(old: Invocation, added: list[str]) -> FixCase:
    text, names = " ".join(added), [re.split("[ =]", option)[0] for option in added]
    return FixCase(
        ("add", old.family, *re.split("[ =]", text)),
        f"Run {{}} with {code(text)}",
        old.label,
        remedy=f"add {code(text)}",
        ban=CommandUse(old.verbs, without=tuple(names)),
        advice=f"{old.label} {text}",
        terms=tuple(map(term, (old.verbs[0], *names))),
    )


def _dropped(failure: Failure, old: Invocation, name: str, instead: str) -> FixCase | None:
    if re.fullmatch(_SAFEGUARDS, name) and not failure.is_misuse:
        return None
    ban, terms = (
        CommandUse((*old.verbs, name)),
        (term(old.verbs[0]), term(name), r"\bno|n't|without"),
    )
    if instead and (failure.is_misuse or "not allowed" in failure.error) and not _evades([instead]):
        rule = f"Use {code(instead)}, not {code(name)}, with {{}}"
        key = ("replace", old.family, name, instead)
        return FixCase(key, rule, old.label, ban=ban, advice=f"{old.label} {instead}", terms=terms)
    rule, remedy = f"Run {{}} without {code(name)}", f"leave out {code(name)}"
    return FixCase(("drop", old.family, name), rule, old.label, remedy=remedy, ban=ban, terms=terms)


def _other_subcommand(old: Invocation, new: Invocation) -> FixCase | None:
    """`go build ./e2e`, then `go vet ./e2e`: another way to check the very same thing."""
    operands = [word for word in old.own_words if "/" in word and word != "./..."]
    # Only a build can be done by another check. A red test is not put right by a green build.
    builds = old.category == "build" and new.category in (*CHECKS, "run")
    if not (builds and operands and {*operands} <= {*new.own_words}):
        return None
    advice = " ".join([new.label, *new.own_words])
    return FixCase(
        ("instead", old.label, *operands),
        f"Use {code(advice)}, not {{}}, to compile {code(operands[0])}",
        old.label,
        ban=CommandUse((*old.verbs, *operands)),
        advice=advice,
        terms=(term(new.label), *map(term, operands)),
        local=True,
    )


def _evades(names: list[str]) -> bool:
    return any(re.fullmatch(_EVASIONS, name) or name in _NARROWERS for name in names)


def _is_hinted(failure: Failure, flag: str) -> bool:
    name = flag.lstrip("-")
    if len(name) <= _SHORT_NAME:
        return failure.names(flag) and not failure.is_misuse
    return failure.names(name) or (failure.mentions(flag) and "usage" not in failure.output.lower())


def _is_blamed(failure: Failure, flag: str) -> bool:
    """Whether the error names it, or says that there is no such thing ("no library targets")."""
    name = re.escape(flag.lstrip("-"))
    # getopt names a short option without its dash.
    short = len(name) == 1 and re.search(f"-- '?{name}", failure.error)
    absent = len(name) > _SHORT_NAME and f"no {name}" in failure.error.lower()
    # "Squash merges are not allowed" names `--squash`.
    refused = len(name) > _SHORT_NAME and re.search(rf"(?i)\b{name}\b.* not allowed", failure.error)
    return failure.names(flag) or bool(short or refused) or absent
