"""A linter's or a commit hook's rule that keeps failing, or a formatter that is always needed.

Compiler errors and red tests are the daily work, and give no lesson.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import (
    by_name,
    commonest,
    grouped,
    session_count,
    shared,
    spans,
)
from hardwon_reflect._drafting.history import ProjectHistory
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect._fixes.known import KnownError, known_errors, known_problems
from hardwon_reflect.excerpts import code
from hardwon_reflect.records import Record
from hardwon_transcripts.commands import CHECKS, prints_files
from hardwon_transcripts.events import ToolCall

_READ_CHARS = 30_000  # of an output
_LINE_CHARS = 500
_MOST_FINDINGS = 100  # of one linter in one output
_RARE = 5  # a rule that fails this many times less often than its linter's worst is only a lead
_OLD_SHARE = 0.75  # of a rule's sessions, which met it in one file that none of them had touched
_LASTING_SESSIONS = 5  # a finding that fewer met is sooner mended than written down
# A message that says what to do can stand in a rule as it is.
_INSTRUCTS = r"(?i)^(?:use|prefer|avoid|do not|don't|replace)\b|\b(?:should|must|instead)\b"


class Linter(Record, extra="forbid"):
    """The head of `linters.toml` explains the fields."""

    sign: tuple[str, ...]
    finding: str
    only_listed: bool = False
    skip: str = "$^"
    same: dict[str, str] = {}  # noqa: RUF012  (pydantic copies it)
    rules: dict[str, str] = {}  # noqa: RUF012


class CheckFailure(NamedTuple):
    message: str
    number: str  # the limit that it names
    untouched: str  # its file, if the session had not edited that


@cache
def _linters() -> dict[str, Linter]:
    table = files(__package__).joinpath("linters.toml").read_text(encoding="utf-8")
    return {name: Linter(**fields) for name, fields in tomllib.loads(table).items()}


def find(digest: Digest) -> Iterator[Sighting[KnownError] | Sighting[CheckFailure]]:
    failed = {id(failure.call) for failure in digest.failures}
    for call in digest.commands:
        checks = call.category in ("lint", "format") or (
            call.category in CHECKS and len(call.programs) > 1
        )
        commits = call.category == "vcs" and "git commit" in call.command
        if not call.output or not (id(call) in failed or checks or commits):
            continue
        if call.category in ("read", "search", "web") or call.programs == ("gh",):
            continue
        known, findings = list(known_errors("check", call, digest)), list(_findings(call, digest))
        if (known or findings) and (checks or not prints_files(call.command)):
            yield from known
            yield from findings


def _findings(call: ToolCall, digest: Digest) -> Iterator[Sighting[CheckFailure]]:
    text = call.output[:_READ_CHARS]
    for name, linter in _linters().items():
        if not any(map(text.__contains__, linter.sign)):
            continue
        pattern, lines = re.compile(linter.finding), text.split("\n")
        if not linter.finding.startswith("^"):  # any other pattern is slow on a line that it lacks
            lines = [line for line in lines if any(map(line.__contains__, linter.sign))]
        matches = filter(None, (pattern.search(line[:_LINE_CHARS]) for line in lines))
        seen = set()
        for match, _ in zip(matches, range(_MOST_FINDINGS), strict=False):
            parts = {key: value for key, value in match.groupdict().items() if value}
            rule = parts.get("rule") or parts["message"]
            rule = linter.same.get(rule, rule)
            wanted = rule in linter.rules or not (linter.only_listed or re.match(linter.skip, rule))
            if wanted and rule not in seen:
                seen.add(rule)
                numbers = re.findall(r"\d+", parts.get("message", ""))
                finding = CheckFailure(
                    parts.get("message", ""),
                    min(numbers, key=int, default=""),
                    _untouched(parts.get("file", ""), call, digest),
                )
                line = next(line for line in text.split("\n") if match.string in line)
                yield digest.sighting((name, excerpts.one_line(rule)), finding, call, line)


def _untouched(file: str, call: ToolCall, digest: Digest) -> str:
    file = file.replace("\\", "/").removeprefix("./")
    name = file.rpartition("/")[2]
    edits = (c for c in digest.calls if c.time <= call.time and c.category in ("edit", "agent"))
    return "" if not file or any(name in edit.arguments for edit in edits) else file


def group(found: list[Sighting[Any]], project: Project) -> Iterator[Problem]:
    known = known_problems([s for s in found if isinstance(s.detail, KnownError)])
    yield from (one for one in known if session_count(one.sightings) >= tuning.HABIT_SESSIONS)
    findings: list[Sighting[CheckFailure]] = [
        s for s in found if isinstance(s.detail, CheckFailure)
    ]
    for own in grouped(findings, lambda sighting: sighting.name[0]).values():
        rules = by_name(own).values()
        worst = max(map(session_count, rules))
        for cases in rules:
            if (sessions := session_count(cases)) >= tuning.HABIT_SESSIONS:
                # Of a linter's many rules, a few just reach the threshold by chance.
                is_rare = sessions * _RARE < worst or sessions == tuning.HABIT_SESSIONS < worst
                yield _problem(cases, project.history, is_rare=is_rare)


def _problem(
    cases: Sequence[Sighting[CheckFailure]], history: ProjectHistory, *, is_rare: bool
) -> Problem:
    linter, rule = cases[0].name
    message = "".join(spans(map(excerpts.one_line, shared(cases, lambda f: f.message)[:1])))
    advice = _linters()[linter].rules.get(rule, "")
    advice = advice.replace("{number}", commonest(case.detail.number for case in cases)[0])
    old = "".join(shared(cases, lambda finding: finding.untouched)[:1])
    in_old = session_count(case for case in cases if old and case.detail.untouched == old)
    is_old = in_old >= _OLD_SHARE * session_count(cases)
    # If a later session opened the file, it has most likely been mended.
    if is_old and in_old >= _LASTING_SESSIONS and history.last_used(old) < cases[0].time:
        text = (
            f"{code(linter.lower())} already reports {code(rule)} in {code(excerpts.place(old))}."
        )
        text += " That is not from your change, so leave it unless you are asked to mend it."
    elif advice:
        text = f"{advice} ({linter}: {code(rule)})."
    elif (
        not is_old
        and re.search(_INSTRUCTS, message[1:-1])
        and not re.search("[`'\"]", message[1:-1])
    ):
        text = f"Write code that passes the {code(rule)} rule of {linter}: {message}."
    else:
        text = ""
    return Problem(
        (linter, rule),
        cases,
        f"Meet the {code(rule)} rule of {linter}",
        f"The {code(rule)} rule of {linter} failed {{often}}"
        + (f": {message}." if message else "."),
        text,
        ready=bool(text) and not is_rare,
        change="Say what the rule asks for, so that the agent meets it at the first try.",
        local=True,
        terms=(term(rule),),
    )


KIND = Kind(find, group, details=(KnownError, CheckFailure))
