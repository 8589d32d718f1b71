"""Errors that name the bad word or the fix themselves: an unknown option, a limit, "run X"."""

import re
from collections.abc import Callable

from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.invocations import Invocation
from hardwon_reflect._fixes.rules import NODE_MANAGERS, FixCase
from hardwon_reflect.excerpts import code

_OPENING_CHARS = 800  # such an error comes before any work, or else is the line that was picked
_Q = r"""['"`\u2018\u2019]?"""
_UNKNOWN = r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|unsupported)"
_OPTION = (
    rf"(?i){_UNKNOWN} (?:option|argument|flag|switch)s?:? {_Q}(-{{0,2}}[a-z][\w-]+)"
    r"|flag provided but not defined: (-[\w-]+)"
)
_FIELD = rf"""(?i){_UNKNOWN} (?:json )?field:? {_Q}(\w+)|Field '(\w+)' doesn't exist on type"""
_TASK = (
    rf"(?i)(?:missing script:|no rule to make target|does not contain recipe|script not found"
    rf"|no task) {_Q}([\w:.-]*\w){_Q}(?!, needed)|command \"([\w:.-]+)\" not found"
)
_SUBCOMMAND = (
    rf"(?i){_UNKNOWN} (?:sub)?command:? {_Q}([a-z][\w:-]*)|'([\w-]+)' is not a \w+ command"
)
_REQUIRED = r"(?i)arguments are required: (--[\w-]+)|required flag\(s\) \"([\w-]+)\" not set"
_MEANT = (
    rf"""(?i)(?:did you mean|most similar command is)(?: this)?[?:]?\s+\(?{_Q}(-{{0,2}}[\w:-]+)"""
)
_LIMIT = (
    r"(?i)(?:only|at most|maximum (?:is|of|length(?: is| of)?)|no (?:more|longer) than|exceeds?)"
    r" (\d+) char"
)
_RUN = r"""(?i:run|running|try) ['"`]([a-z][\w-]*(?: [\w:.-]+){1,3})['"`]"""
_NO_MODULE = r"No module named '(\w+)"
_DENIES = r"\bno|n't|without|never"


def stated(failure: Failure) -> FixCase | None:
    if failure.is_verdict or failure.is_shell_syntax:
        return None
    if name := failure.missing:
        # Otherwise a script lacked it, or the shell took some other word for a command.
        was_run = any(step.argv[0] == name for step in failure.steps) and re.match("[a-z]", name)
        return _not_installed(name) if was_run else None
    text = f"{failure.error}\n{failure.output[:_OPENING_CHARS]}"
    lowered = text.lower()
    for signs, pattern, word_rule in _READERS:
        found = re.search(pattern, text) if any(map(lowered.__contains__, signs)) else None
        if found and (fix := word_rule(failure, found[found.lastindex or 0], text)):
            return fix
    return None


def _not_installed(name: str) -> FixCase:
    ban, terms = CommandUse((*name.split(),), bare=True), (term(name), _DENIES)
    reason = "do not try to run it, and say so if you need it"
    return FixCase(("program", name), "{} is not installed", name, reason, ban=ban, terms=terms)


def _step_with(failure: Failure, word: str) -> Invocation | None:
    pattern = term(word)
    return next((s for s in failure.steps if re.search(pattern, " ".join(s.argv[1:]))), None)


def _lacks(step: Invocation, owner: str, word: str, noun: str, text: str) -> FixCase:
    meant = found[1] if (found := re.search(_MEANT, text)) and noun != "script" else ""
    return FixCase(
        ("drop", step.family, word),
        f"{{}} has no {code(word)} {noun}",
        owner,
        reason=f"use {code(meant)}" if meant else "do not ask for it" if noun == "field" else "",
        ban=CommandUse((*step.verbs, word)) if word not in step.verbs else CommandUse(step.verbs),
        advice=f"{owner} {meant}",
        terms=(term(word), _DENIES),
    )


def _option(failure: Failure, word: str, text: str) -> FixCase | None:
    flag = word if word.startswith("-") else f"--{word}"  # Git leaves the dashes out
    step = _step_with(failure, flag)
    if not step or step.inline or step.runs_script or f"-- {flag}" in text:
        return None
    fix = _lacks(step, step.label, flag, "option", text)
    return fix if fix.reason else fix._replace(reason="leave it out")


def _field(failure: Failure, word: str, text: str) -> FixCase | None:
    step = _step_with(failure, word)
    owner = step and step.label + (" --json" if "--json" in step.argv else "")
    return _lacks(step, owner, word, "field", text)._replace(ban=None) if step and owner else None


def _task(failure: Failure, word: str, text: str) -> FixCase | None:
    step = _step_with(failure, word)
    if not step or step.folder != "." or "/" in word or "." in word or "--filter" in step.argv:
        return None
    noun = "script" if step.name in NODE_MANAGERS else "target" if step.name == "make" else "task"
    return FixCase(
        ("task", step.name, word),
        "Do not run {}",
        " ".join(step.argv[: step.argv.index(word) + 1] if word in step.argv[:3] else step.verbs),
        reason=f"the project has no {code(word)} {noun}",
        ban=CommandUse((step.name, word)),
        terms=(term(step.name), term(word), _DENIES),
        local=True,
    )


def _subcommand(failure: Failure, word: str, text: str) -> FixCase | None:
    step = _step_with(failure, word)
    if not step or word not in step.argv[1:4]:
        return None
    owner = " ".join(step.argv[: step.argv.index(word)])
    if owner == "cargo":  # its other commands are plugins
        return _not_installed(f"cargo {word}")
    fix, ban = _lacks(step, owner, word, "command", text), CommandUse((*owner.split(), word))
    return fix._replace(ban=ban, reason=fix.reason or "do not run it")


def _required(failure: Failure, word: str, text: str) -> FixCase | None:
    flag, step = f"--{word.lstrip('-')}", failure.culprit
    if not step or step.inline or step.runs_script or not failure.names(word):
        return None
    terms = (term(step.verbs[-1]), term(flag))
    reason = "it is required"
    return FixCase(
        ("add", step.family, flag), f"Give {{}} {code(flag)}", step.label, reason, terms=terms
    )


def _limit(failure: Failure, number: str, text: str) -> FixCase | None:
    """The value that broke the limit is one that is longer than it."""
    for step in failure.steps:
        for before, word in zip(step.argv, step.argv[1:], strict=False):
            name = re.match(r"[\w-]+(?==)", word) or re.fullmatch(r"--[\w-]+", before)
            if name and len(word) > int(number):
                rule = f"Keep {code(name[0])} to {number} characters or fewer with {{}}"
                key, terms = ("limit", step.family, name[0]), (term(name[0]), term(number))
                return FixCase(key, rule, step.label, terms=terms)
    return None


def _step_to_run(failure: Failure, advice: str, text: str) -> FixCase | None:
    step = failure.culprit
    if not step or re.search("help|login", advice) or advice.startswith(("git ", step.label)):
        return None  # a login is the user's to do, and Git's hints fit only their moment
    remedy, needs = f"run {code(advice)} first", CommandUse(tuple(advice.split()))
    fix = FixCase(("first", advice), "", step.verbs[0], remedy=remedy, needs=needs, advice=advice)
    return fix._replace(terms=(term(advice),))


def _module(failure: Failure, name: str, text: str) -> FixCase | None:
    """Only the bare interpreter's lack of a library is a fact about the machine."""
    step = next((s for s in failure.steps if s.inline and s.argv[0].startswith("python")), None)
    if not step or not re.search(rf"(?:import|from) (?:\w+, ?)*{name}\b(?!\.)", step.inline):
        return None
    return FixCase(
        ("module", name),
        f"Do not import {code(name)} in one-off {{}} scripts",
        step.name,
        reason="it is not installed for that interpreter",
        terms=(term(name), "python", _DENIES),
    )


# Each pattern is tried only on a text that has one of its signs, which is many times quicker.
_READERS: tuple[tuple[tuple[str, ...], str, Callable[[Failure, str, str], FixCase | None]], ...] = (
    ((" option", " argument", "flag", " switch"), _OPTION, _option),
    (("field",), _FIELD, _field),
    (("script", "no rule", "recipe", "no task", '" not found'), _TASK, _task),
    (("command",), _SUBCOMMAND, _subcommand),
    (("required",), _REQUIRED, _required),
    ((" char",), _LIMIT, _limit),
    (("no module",), _NO_MODULE, _module),
    (("run ", "running ", "try "), _RUN, _step_to_run),
)
