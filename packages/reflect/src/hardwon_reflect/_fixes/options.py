"""Fixes that keep the program and add, drop or replace its arguments."""

import posixpath
import re
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from hardwon_reflect import tuning
from hardwon_reflect.excerpts import code
from hardwon_reflect.fixes.failures import Failure
from hardwon_reflect.fixes.invocations import Invocation, is_flag
from hardwon_reflect.fixes.rules import SAFEGUARDS, Fix, instead, is_bad_advice, otherwise
from hardwon_reflect.fixes.surroundings import WHOLE_PATHS
from hardwon_transcripts.commands import CHECKS

_MOST_WORDS = 4  # a bigger change is another command
_SHORT_NAME = 2  # letters of an option, which any output may have in it by chance
_LONGEST_COMMAND = 200  # words; comparing is quadratic
_EVERYTHING = (".", "./...")
_DEFAULT_BRANCH = r"\b(?:master|main|trunk|develop)\b"
# A project has few of these and they keep their names, so one that is unknown is a misnomer.
_DECLARED = r"(?i)\b(?:service|role|database|workspace|profile|context|namespace|scheme|preset)s?\b"
_PRODUCTION = r"(?i)(?<![a-z])(?:prod|production|live)(?![a-z])"  # stands in for nothing else
_SUPERSEDED = r"no longer supported|has been (?:removed|renamed|replaced)"
_COMMIT_TYPE = r"(?m)^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore)(?:\(.+\))?!?: "
_ABOUT_MESSAGE = r"(?i)conventional.?commit|commitlint|commit[- ](?:msg|message)"


def commit_message(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    """`git commit -m "Add x"`, then `git commit -m "feat: add x"`."""
    if "commit" not in old.argv or not old.head == new.head == "git commit":
        return None
    was, now = (re.search(_COMMIT_TYPE, "\n".join(step.argv)) for step in (old, new))
    if was or not now or not re.search(_ABOUT_MESSAGE, failure.output):
        return None
    title = "Write Conventional Commits"
    return Fix(("commit type",), title, f"{title}: start each message with a type, such as `fix:`.")


def arguments(failure: Failure, old: Invocation, new: Invocation) -> Fix | None:
    if old.argv[0] != new.argv[0] or old.inline or len(old.argv + new.argv) > _LONGEST_COMMAND:
        return None
    if failure.is_shell_syntax or (failure.missing and failure.missing == old.name):
        return None  # the program never saw its arguments
    if _moves_option_up(failure, old, new):
        title = f"Put options before other arguments with {code(old.head)}"
        return Fix(("order", old.name), title, f"{title}.", old.head)
    opcodes = SequenceMatcher(None, old.argv, new.argv, autojunk=False).get_opcodes()
    changes = [opcode for opcode in opcodes if opcode[0] != "equal"]
    dropped = [word for _, a, b, _, _ in changes for word in old.argv[a:b]]
    added = [word for _, _, _, a, b in changes for word in new.words[a:b]]
    if is_bad_advice(added, failure, new):
        return None
    if failure.lacks_file and _spells_out_paths(dropped, old, new):
        return WHOLE_PATHS
    hinted = [w for w in added if re.match(r"--\w", w) and failure.mentions(w.partition("=")[0])]
    if dropped and hinted and old.head == new.head and not any(map(is_flag, dropped)):
        return _added(failure, old, new, hinted)
    if len(dropped) > _MOST_WORDS or len(added) > _MOST_WORDS:
        return None
    # Without a word of complaint, an exit code may only be the answer to a question.
    if not (failure.is_explained or hinted or old.category in (*CHECKS, "edit")):
        return None
    # A script that passes with other input has not been shown to need it.
    if old.runs_script and new.runs_script and not _singles_out(failure, dropped, added):
        return None
    if old.head != new.head and old.category != "vcs" and _is_successor(failure, new):
        return instead(new.head, old.head)
    if dropped and added:
        swaps = [(list(old.argv[a:b]), list(new.words[c:d])) for _, a, b, c, d in changes]
        return _swapped(failure, old, new, swaps)
    return _added(failure, old, new, added) if added else _dropped(failure, old, new, dropped)


def _is_successor(failure: Failure, new: Invocation) -> bool:
    """Whether the output says that the subcommand has been replaced by this one."""
    return failure.mentions(new.head) and re.search(_SUPERSEDED, failure.output) is not None


def _singles_out(failure: Failure, dropped: list[str], added: list[str]) -> bool:
    blamed = any(_is_blamed(failure, word) for word in dropped)
    return blamed or any(is_flag(word) and _is_hinted(failure, word) for word in added)


def _swapped(
    failure: Failure, old: Invocation, new: Invocation, swaps: list[tuple[list[str], list[str]]]
) -> Fix | None:
    """Of several changes, the error has to single out one."""
    if swaps[1:]:
        swaps = [swap for swap in swaps if any(_is_blamed(failure, word) for word in swap[0])]
    if len(swaps) != 1:
        return None
    [(dropped, added)] = swaps
    return (
        _replaced(failure, old, new, dropped, added)
        if added
        else _dropped(failure, old, new, dropped)
    )


def _added(failure: Failure, old: Invocation, new: Invocation, added: list[str]) -> Fix | None:
    if added == ["--"] and (passed_on := new.words[new.argv.index("--") + 1 :]):
        if was := next(filter(is_flag, passed_on), ""):
            title = f"Use {code(f'-- {was}')}, not {code(was)}, with {code(old.head)}"
        elif old.category == "vcs":
            title = f"Put `--` before paths with {code(old.head)}"
        else:
            title = f"Put `--` before arguments that {code(old.head)} rejects"
        return Fix(("add", old.head, "--"), title, f"{title}.")
    if any(map(is_flag, added)) or all(re.match(r"[A-Z_]+=", word) for word in added):
        return _added_options(failure, old, added)
    # Naming one file, one test or one number is asking for less, or for this once.
    narrows = failure.is_verdict or any(re.search(r"\w\.\w+$|::|\b\d+$", word) for word in added)
    if old.category == "test" and old.head == new.head and added[-1] not in _EVERYTHING:
        narrows = narrows or not _found_nothing(failure)
    if narrows or old.category in ("read", "search", "vcs") or len(new.argv) > 2 * _MOST_WORDS:
        return None
    if added == ["''"] or added == ['""']:
        return instead(_with_flags(new), _with_flags(old))
    if old.head != new.head:  # in `ruff src`, the folder only looked like a subcommand
        return instead(new.head, " ".join(w for w in old.head.split() if w in new.head.split()))
    if " ".join(old.words) == old.head:
        return instead(" ".join(new.words), old.head)
    title = f"Give {code(old.head)} the argument {code(' '.join(added))}"
    return Fix(("add", old.head, *added), title, title + otherwise(failure))


def _added_options(failure: Failure, old: Invocation, added: list[str]) -> Fix | None:
    options = re.split(r" (?=[-+])", " ".join(added))
    named = [option for option in options if _is_hinted(failure, option)]
    if failure.is_verdict and not named:  # a red check that passes now was lucky, or checks less
        return None
    if not (named or failure.wants_something):  # nothing ties the option to the error
        return None
    key = ("add", old.family, *re.split("[ =]", " ".join(named or options)))
    if old.category == "vcs" and "-C" not in added:  # next time it is another branch
        if failure.lacks_file:  # and whether that exists is not known beforehand
            return None
        # Git names the switch that it wants, or at least asks for one.
        if not (named or failure.names("specify")) and all(map(is_flag, added)):
            return None
        blank = "<branch>" if "origin" in added else "<value>"
        kept = (
            w if is_flag(w) or w in ("origin", "HEAD") else re.sub("[^=]+$", blank, w)
            for w in added
        )
        key, options = ("add", old.head, *filter(is_flag, added)), list(kept)
    elif named:
        options = named
    title = f"Run {code(old.head)} with {code(' '.join(options))}"
    return Fix(key, title, title + otherwise(failure), old.head)


def _dropped(failure: Failure, old: Invocation, new: Invocation, dropped: list[str]) -> Fix | None:
    if not dropped or "already exists" in failure.error:
        return None
    if dropped == [""]:
        return instead(_with_flags(new), _with_flags(old))
    blamed = any(_is_blamed(failure, word) for word in dropped)
    what = " ".join(dropped)
    if is_flag(dropped[0]):
        rejected = _is_blamed(failure, dropped[0]) or _asks_in_vain(failure, dropped[0])
        # A check that passes without one of its flags checks less.
        checks = failure.is_verdict or old.category in CHECKS or old.category != new.category
        guards = re.fullmatch(SAFEGUARDS, dropped[0]) and not failure.is_misuse
        if guards or (checks and not rejected):
            return None
        if rejected and failure.is_misuse:  # whatever its value
            what = dropped[0].partition("=")[0]
    elif not blamed or failure.is_verdict or failure.lacks_file or old.category == "install":
        return None
    title = f"Leave {code(what)} out of {code(new.head)}"
    key = ("drop", new.family, dropped[0].partition("=")[0])
    return Fix(key, title, title + otherwise(failure), new.head)


def _replaced(
    failure: Failure, old: Invocation, new: Invocation, dropped: list[str], added: list[str]
) -> Fix | None:
    was, now = " ".join(dropped), " ".join(added)
    if now in _EVERYTHING and old.head == new.head and re.fullmatch(r"\w+\.go", was):
        return instead(f"{new.head} {now}", f"{old.head} {was}")  # a file lacks its package
    if failure.is_verdict or "already exists" in failure.error:
        return None
    if was == "." and now.startswith("./") and old.head == new.head and _found_nothing(failure):
        return instead(f"{new.head} {now}", f"{old.head} .")
    if now == f"{was}@latest" and failure.mentions(now):
        title = f"Name a version, such as `@latest`, with {code(old.head)}"
        return Fix(("version", old.head), title, title + otherwise(failure))
    blamed = any(_is_blamed(failure, word) for word in dropped)
    if is_flag(was) and is_flag(now):
        if was.partition("=")[2] == now.partition("=")[2]:
            was, now = was.partition("=")[0], now.partition("=")[0]
        weaker = old.category in CHECKS and not (failure.is_misuse or failure.mentions(now))
        related = blamed or (not weaker and fuzz.ratio(was, now) >= tuning.SIMILAR_NAME)
    elif now == f"./{was}":
        was, now, related = "<path>", "./<path>", failure.mentions(was)
    elif old.category == "vcs" and old.head == new.head:
        return _other_ref(was, now, blamed)
    elif blamed and old.head == new.head and _is_misnomer(failure, was, now):
        related = True
    else:
        related = (blamed or old.head != new.head) and _is_other_name(was, now, old, new, blamed)
    if not related or (re.search(_PRODUCTION, now) and not re.search(_PRODUCTION, was)):
        return None
    if old.head != new.head:
        return instead(new.head, old.head)
    title = f"Use {code(now)}, not {code(was)}, with {code(old.head)}"
    operand = "" if is_flag(was) or was == "<path>" else was
    return Fix(("replace", old.family, was, now), title, f"{title}.", old.head, operand)


def _other_ref(was: str, now: str, blamed: bool) -> Fix | None:
    """Of Git's names, only those of the default branch and of the remote last."""
    if was == "origin" and blamed and now.isidentifier():
        title = f"Use the remote {code(now)}, not `origin`"
        return Fix(("remote", now), title, f"{title}.")
    related = re.sub(_DEFAULT_BRANCH, "", was) == re.sub(_DEFAULT_BRANCH, "", now)
    if related and (names := re.findall(_DEFAULT_BRANCH, f"{was} {now}")):
        title = f"Use the branch {code(names[-1])}, not {code(names[0])}"
        return Fix(("branch", names[0], names[-1]), title, f"{title}.")
    return None


def _is_misnomer(failure: Failure, was: str, now: str) -> bool:
    """Whether the error says that there is no service, role or the like called `was`."""
    plain = all(re.fullmatch(r"[A-Za-z][\w-]*", name) for name in (was, now))
    unknown = re.search(r"(?i)no such|not exist|not (?:be )?found|unknown", failure.error)
    return bool(plain and unknown and re.search(_DECLARED, failure.error))


def _is_other_name(was: str, now: str, old: Invocation, new: Invocation, blamed: bool) -> bool:
    """Whether `now` names what `was` was meant to, and is not simply something else."""
    if old.category in ("read", "search", "edit") or re.search(r"^\d+$", was):
        return False
    if re.search(r"\w\.[a-z]+$", was):  # a file: one of a similar name is another file
        return blamed and posixpath.basename(was) == posixpath.basename(now)
    if not blamed or _are_siblings(was, now):
        return False
    if was in now or now in was or fuzz.ratio(was, now) >= tuning.SIMILAR_NAME:
        return True
    one_job = old.category == new.category and old.category in ("test", "build", "lint", "install")
    return one_job and old.head != new.head


def _are_siblings(one: str, other: str) -> bool:
    """Whether they differ in the very part that tells them apart: `test:unit` and `test:e2e`."""
    first, second = (re.split("[:_/-]", name) for name in (one, other))
    own, others = (
        "".join(p for p in a if p not in b) for a, b in ((first, second), (second, first))
    )
    shares = not {*first}.isdisjoint(second)
    spelled_out = own.startswith(others) or others.startswith(own)
    return shares and not spelled_out and fuzz.ratio(own, others) < tuning.SIMILAR_NAME


def _with_flags(step: Invocation) -> str:
    """Its name, its options and any empty argument, which is what BSD's `sed -i` wants."""
    pairs = zip(step.argv, step.words, strict=True)
    return " ".join([step.name, *(word for bare, word in pairs if is_flag(bare) or not bare)])


def _moves_option_up(failure: Failure, old: Invocation, new: Invocation) -> bool:
    words = [word for word in new.argv if word != "--" or word in old.argv]
    if sorted(old.argv) != sorted(words):
        return False
    moved = (word for word in old.argv if words.index(word) < old.argv.index(word))
    return any(is_flag(word) and _is_blamed(failure, word) for word in moved)


def _spells_out_paths(dropped: list[str], old: Invocation, new: Invocation) -> bool:
    """Whether the paths were from the project's root, while the shell was in another folder."""
    if not dropped or old.folder in (".", None):
        return False
    here = f"{old.folder}/"
    return all(
        any(w.startswith("/") and w.endswith(f"/{path}") for w in new.argv)
        or (path.startswith(here) and path.removeprefix(here) in new.argv)
        for path in dropped
    )


def _is_hinted(failure: Failure, option: str) -> bool:
    flag = re.split("[ =]", option)[0]
    if flag.startswith("+"):  # another toolchain, which checks no less
        return True
    name = flag.lstrip("-")
    if len(name) <= _SHORT_NAME:
        return failure.names(flag) and not failure.is_verdict and not failure.is_misuse
    return failure.mentions(flag) or failure.mentions(name.removeprefix("auto"))


def _found_nothing(failure: Failure) -> bool:
    """Whether there was nothing to work on in the place where it looked."""
    return re.search(r"(?i)\bno (?:\w+ ){0,2}(?:files|found)\b", failure.output) is not None


def _asks_in_vain(failure: Failure, flag: str) -> bool:
    """Whether the error says that there is no such thing, as "no library targets" does of --lib."""
    name = flag.lstrip("-")
    named = len(name) > _SHORT_NAME and f"no {name}" in failure.error.lower()
    return named and not failure.is_verdict


def _is_blamed(failure: Failure, word: str) -> bool:
    name = word.partition("=")[0] if is_flag(word) else word
    # getopt names a short option without its dash.
    short = (
        len(name) == 2 and is_flag(name) and re.search(f"-- '?{re.escape(name[1])}", failure.error)
    )
    return failure.names(name) or bool(short)
