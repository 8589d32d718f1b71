"""Fixes that start another program, or start the same one through a runner."""

import re

from rapidfuzz import fuzz

from hardwon_reflect import tuning
from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect._fixes.invocations import INTERPRETERS, Invocation, is_flag
from hardwon_reflect._fixes.rules import NODE_MANAGERS, FixCase
from hardwon_reflect.excerpts import code
from hardwon_transcripts.shell import program_name

_LONGEST_RUNNER = 6  # words, as in `docker compose run --rm -T web`
# Any other program that is given the same file does something else with it.
_STAND_INS = (NODE_MANAGERS, {"docker", "podman"}, {"terraform", "tofu"}, {"rg", "grep"})


def runner(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    """`pytest`, then `uv run pytest`."""
    if not (through := runner_of(new, old.name)) or failure.is_verdict or old.argv[0] != old.name:
        return None
    runs_it = old.program == new.program or re.fullmatch(INTERPRETERS, new.name)
    passed_on = iter(new.argv[len(through.split()) + 1 :])
    kept = all(word in passed_on for word in old.argv[1:]) and old.inline == new.inline
    return through_runner(old.name, through) if runs_it and (kept or failure.missing) else None


def runner_of(step: Invocation, program: str) -> str:
    """The words that stand before the program, such as `uv run`."""
    names = [program_name(word) for word in step.argv[: _LONGEST_RUNNER + 1]]
    if program not in names[1:] or names[0] in (program, "env"):
        return ""
    start = len(names) - 1 - names[::-1].index(program)  # the last one, for `mise x hk -- hk`
    return " ".join(step.words[:start])


def through_runner(program: str, through: str) -> FixCase:
    whole = f"{through} {program}"
    return FixCase(
        ("runner", through),
        f"Run {code(whole)}, not bare {{}}",
        program,
        remedy=f"run it as {code(whole)}",
        cause=("runner", *through.split()[:1]),
        ban=CommandUse((*program.split(),), bare=True),
        advice=whole,
        terms=(term(whole),),
    )


def replacement(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    """`python`, then `python3`; `npm install x`, then `pnpm add x`."""
    if old.argv[0] == new.argv[0] or failure.is_verdict or new.name != new.program != old.program:
        return None
    missing = (failure.lacks_program or failure.lacks_file) and failure.names(old.name)
    alike = old.program == new.program or fuzz.ratio(old.name, new.name) >= tuning.SIMILAR_NAME
    stands_in = any({old.name, new.name} <= names for names in _STAND_INS)
    operands = [word for word in old.argv[len(old.verbs) :] if not is_flag(word)]
    same_object = all(word in new.argv for word in operands) and old.category == new.category
    was, now = old.words[0], new.words[0]
    if old.name != old.program == new.program:  # `python -m pytest`, then `uv run pytest`
        was, now = old.head, new.head
    elif old.name == "-".join(new.argv[:2]):
        now = " ".join(new.words[:2])
    elif not (((alike or stands_in) and same_object) or (alike and missing)):
        return None
    fix = in_place_of(was, now)
    return fix._replace(key=("program", old.argv[0], new.argv[0]))


def task(failure: Failure, old: Invocation, new: Invocation) -> FixCase | None:
    """`npm run test`, of which there is none, then `npm run test:unit`."""
    was, now = (re.sub("[-:_]", "", step.verbs[-1]) for step in (old, new))
    spelled_otherwise = now.startswith(was) or was.startswith(now) or failure.mentions(new.label)
    if old.name != new.name or old.label == new.label or not spelled_otherwise:
        return None
    if not (
        (failure.is_misuse or "not found" in failure.error)
        and failure.names(old.verbs[-1])
        and old.verbs[1:]
        and new.verbs[1:]
    ):
        return None
    return in_place_of(old.label, new.label)._replace(
        key=("replace", old.head, new.head), local=True
    )


def in_place_of(was: str, now: str) -> FixCase:
    return FixCase(
        ("program", was, now),
        f"Use {code(now)}, not {{}}",
        was,
        remedy=f"use {code(now)}",
        ban=CommandUse((*was.split(),), bare=True),
        advice=now,
        terms=(term(was), rf"(?<!not )(?<!not `)(?<!never )(?<!never `){term(now)}"),
    )
