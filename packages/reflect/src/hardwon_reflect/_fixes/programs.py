"""Fixes that start another program, or start the same one through a runner."""

import posixpath
import re

from rapidfuzz import fuzz

from hardwon_reflect import tuning
from hardwon_reflect.excerpts import code
from hardwon_reflect.fixes.failures import Failure
from hardwon_reflect.fixes.invocations import INTERPRETERS, TIMERS, Invocation, is_flag
from hardwon_reflect.fixes.rules import NODE_MANAGERS, Fix, instead
from hardwon_transcripts.shell import program_name

_RECIPE_RUNNERS = {"make", "just", "task"}
_JOBS = ("test", "build", "lint", "format", "install")  # two programs of one job can stand in
# So can these. Any other program that is given the same file does something else with it.
_STAND_INS = (
    NODE_MANAGERS, {"node", "tsx", "ts-node", "bun", "deno"}, {"sh", "bash"},
    _RECIPE_RUNNERS, {"docker", "podman"}, {"terraform", "tofu"}, {"curl", "wget"},
    {"rg", "grep", "ag"}, {"fd", "find", "tree"}, {"xxd", "od", "hexdump"}, {"py", "python"},
    {"sha256sum", "shasum"}, {"md5sum", "md5"}, {"netstat", "ss", "lsof"},
)  # fmt: skip
_TYPE_CHECKERS = {"mypy", "pyright", "tsc", "vue-tsc"}
# One language's tools cannot stand in for another's, nor a linter for a type checker.
_DISTINCT = (
    (
        {*NODE_MANAGERS, "jest", "vitest", "tsc", "eslint", "prettier", "biome"},
        {"pip", "uv", "poetry", "pytest", "mypy", "pyright", "ruff", "flake8", "pylint", "black"},
        {"cargo"}, {"go", "golangci-lint"}, {"mvn", "gradle", "gradlew"}, {"dotnet"},
    ),
    (_TYPE_CHECKERS, {"ruff", "flake8", "pylint", "eslint", "biome"}),
)  # fmt: skip
_TASK_RUNNERS = NODE_MANAGERS | _RECIPE_RUNNERS
# A task with any other name, such as `test:e2e`, may be only a part of its job.
_WHOLE_JOBS = r"tests?|build|lint|format|fmt|(type[-:_]?check|check[-:_]?types|types|tsc)"
# Any other argument may be about that one run.
_PART_OF_JOB = (".", "./...", "run", "check", "--noEmit", "--check", "--write")
_LONGEST_RUNNER = 6  # words, as in `docker compose run --rm -T web`


def runner(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    """`pytest`, then `uv run pytest`."""
    names = [program_name(word) for word in new.argv[: _LONGEST_RUNNER + 1]]
    if old.name not in names[1:]:
        return None
    start = names.index(old.name, 1)
    runs_it = old.program == new.program or re.fullmatch(INTERPRETERS, new.name)
    if not (runs_it or (old.category == new.category and old.category in _JOBS)):
        return None
    passed_on = iter(new.argv[start + 1 :])
    kept = all(word in passed_on for word in old.argv[1:])
    exact = old.argv[1:] == new.argv[start + 1 :]
    if not (exact or failure.lacks_program or (kept and not failure.is_verdict)):
        return None
    through = " ".join(new.words[:start])
    if "/" in old.argv[0] and re.fullmatch(INTERPRETERS, through):
        suffix = posixpath.splitext(old.name)[1]
        scripts = f"{code(suffix)} scripts" if suffix else code(old.words[0])
        title = f"Run {scripts} with {code(through)}"
        return Fix(("runner", through), title, f"{title}, not directly.")
    whole = f"{through} {new.words[start]}"
    title = f"Use {code(whole)}, not {code(old.words[0])}"
    return Fix(("runner", through), title, f"Run {code(whole)}, not bare {code(old.words[0])}.")


def module(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    """`python app/cli.py`, then `python -m app.cli`."""
    dotted = "".join(old.argv[1:2]).removesuffix(".py").replace("/", ".")
    if failure.is_verdict or new.argv[:3] != (old.argv[0], "-m", dotted):
        return None
    title = f"Run modules with {code(f'{new.words[0]} -m')}"
    return Fix(("module",), title, f"{title}, not by their path.")


def timer(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    """`timeout 60 make`, then `make`."""
    if failure.missing not in TIMERS or old.argv != new.argv:
        return None
    title = f"Do not use {code(failure.missing)}"
    return Fix(("program", failure.missing), title, f"{title}: it is not installed.")


def directly(old: Invocation, new: Invocation) -> Fix | None:
    """`npm run typecheck`, of which there is none, then `npx tsc --noEmit`."""
    if old.name not in _TASK_RUNNERS or new.program in _TASK_RUNNERS or new.inline:
        return None
    task = re.fullmatch(_WHOLE_JOBS, old.head.rpartition(" ")[2])
    same_job = old.category == new.category and old.folder == new.folder and not _differ(old, new)
    if not (task and same_job) or bool(task[1]) != (new.program in _TYPE_CHECKERS):
        return None
    rest = [word for word in new.words[len(new.head.split()) :] if word in _PART_OF_JOB]
    return instead(" ".join([new.head, *rest]), old.head, ("directly", task[0], new.family))


def replacement(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    """`python`, then `python3`; `npm install x`, then `pnpm add x`."""
    if old.argv[0] == new.argv[0]:
        return None
    shared = _common_end(old.argv, new.argv)
    was, now = old.words[: len(old.argv) - shared], new.words[: len(new.argv) - shared]
    missing = (failure.lacks_program or failure.lacks_file) and failure.names(old.name)
    alike = old.program == new.program or fuzz.ratio(old.name, new.name) >= tuning.SIMILAR_NAME
    only_heads_differ = all(map(_is_part_of_name, (*was[1:], *now[1:]))) and len(was + now) <= 7
    stands_in = any({old.name, new.program} <= names for names in _STAND_INS)
    stands_in = stands_in or (missing and _takes_its_place(old, new))
    one_job = old.category == new.category and old.category in _JOBS and not _differ(old, new)
    same_job = stands_in or one_job
    if failure.is_verdict and not alike:
        return None
    if not now:  # the runner was the trouble
        if old.program != new.program:
            return None
        was, now = old.words[: len(was) + 1], new.words[:1]
    elif alike and (only_heads_differ or missing) and _does_the_same(old, new):
        if not only_heads_differ or was[1:] == now[1 : len(was)] != ():
            was, now = old.words[:1], new.words[:1]
    elif same_job and shared and only_heads_differ:
        pass
    elif same_job and (missing or (stands_in and one_job)) and _has_same_object(old, new):
        was, now = (old.head,), (new.head,)
    else:
        return None
    return instead(" ".join(now), " ".join(was), ("program", old.argv[0], new.argv[0]))


def _differ(old: Invocation, new: Invocation) -> bool:
    return any(
        len({n for n, group in enumerate(groups) if {old.family, new.family} & group}) > 1
        for groups in _DISTINCT
    )


def _takes_its_place(old: Invocation, new: Invocation) -> bool:
    """Whether it is a subcommand of the old name, or understands the very same options."""
    same_options = old.argv[1:] == new.argv[1:] and any(map(is_flag, old.argv)) and old.argv[2:]
    return bool(same_options) or old.name == "-".join(new.argv[:2])


def _does_the_same(old: Invocation, new: Invocation) -> bool:
    return old.category == new.category or old.argv[1:] == new.argv[1:]


def _is_part_of_name(word: str) -> bool:
    return word == "-m" or re.fullmatch(r"[A-Za-z][\w:-]*", word) is not None


def _has_same_object(old: Invocation, new: Invocation) -> bool:
    operands = [word for word in old.argv[1:] if not is_flag(word) and word != "."]
    whole_project = old.category in _JOBS and not any("." in w or "/" in w for w in operands)
    return whole_project or any(word in new.argv[1:] for word in operands)


def _common_end(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = zip(reversed(one[1:]), reversed(other), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(one) - 1, len(other)))
