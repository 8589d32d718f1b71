"""What a fix is, and the changes that must never be advised as one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hardwon_reflect import excerpts
from hardwon_reflect.fixes.failures import Failure
from hardwon_reflect.fixes.invocations import Invocation, is_flag
from hardwon_transcripts.commands import CHECKS

_QUOTED_WORDS = range(3, 12)  # of an error: enough to know it by, and no more than a clause
_SEVERITY = r"(?i)^(?:npm error(?: (?-i:[a-z]+(?= [A-Z])))?|\[error\]|(?:fatal )?error:|fatal:) "
# The end of a sentence, an aside, and what a signature masks, with the word that leads up to it.
_BREAKS = (
    r"\.(?: |$)|; | \(.*|^(?:\w+\.)+(?=[A-Z]\w+: )"
    r"|(?: (?:at|in|for|to|of|from))? ?\S*(?:<path>|<ref>|\bN\b|\.\.\.|…)\S*"
)
# These get past a safeguard. That they worked makes them no advice.
_BYPASSES = (
    r"(?i)--(?:force|insecure|ignore-|skip-|allow-|disable-|accept-|dangerous|unsafe|break-).*"
    r"|--no-(?:verify|check|strict|gpg|sandbox).*|--?auto-approve"
    r"|--(?:hard|admin|amend|exit-zero|passWithNoTests|trusted-host)"
    r"|-D(?:skip\w+|[\w.]+\.skip)(?:=true)?|(?:HUSKY|LEFTHOOK)=.*|core\.hooksPath.*"
    r"|(?:\w+_)?(?:SKIP|DISABLE|ALLOW|IGNORE|BYPASS|INSECURE|UNSAFE|BREAK|NO_VERIFY)(?:_\w+)?=.*"
    r"|.*(?:check|verify|strict|lock|ssl|tls)[\w-]*=(?:no|false|off|0)"
)
# These are safeguards, so to leave one out is no advice either.
SAFEGUARDS = r"--(?:locked|frozen|immutable|strict|check|fail|ff-only|require-|verify).*"
_SHORT_BYPASSES = {"git": "fDn", "rm": "fr", "curl": "k", "make": "ik"}
# These make a red check pass by checking less, by changing what it expects, or by luck.
_EVASIONS = (
    r"-[kmtuxsgiw]|-run|-skip|-short|-count|--(?:deselect|ignore|skip|exclude|grep|filter|only"
    r"|lf|last-failed|testNamePattern|testPath|update|snapshot|fix|write|select|disable|allow"
    r"|max-warnings|retr|rerun|bail|maxfail|lib|doc|test$|package|co$|collect|list|no-run).*|-[pA]|--"
)
# These leave a part of a check out, whether that part was red or could not even be loaded.
_OMISSIONS = r"--(?:deselect|ignore|skip|exclude|testPathIgnorePatterns)"
_PROBES = (
    "--help", "-help", "-h", "help", "--version", "-version", "--dry-run", "--collect-only",
    "--list", "--markers", "--dry-run=client", "--dryrun", "--just-print",
)  # fmt: skip
_SHORT_PROBES = {"make": "-n", "just": "-n", "ninja": "-n", "rsync": "-n", "bash": "-n", "sh": "-n"}
NODE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_SCRIPT_LISTS = {(manager, "run") for manager in NODE_MANAGERS}


class Fix(NamedTuple):
    key: tuple[str, ...]  # equal for two cases of one fix
    title: str
    rule: str
    command: str = ""  # the one that the rule names, if the fix may hold for others like it
    operand: str = ""  # the one that it replaces, which may have been wrong only that once
    in_path: str = ""  # the kind of character that a path needed quotes for

    def widened(self, command: str) -> "Fix":
        """The same fix for `cargo`, say, and not only for `cargo test`."""
        was, now = excerpts.code(self.command), excerpts.code(command)
        title, rule = self.title.replace(was, now), self.rule.replace(was, now)
        return self._replace(title=title, rule=rule, command=command)

    def among(self, cases: Iterable["Fix"]) -> "Fix":
        """The same fix without an option's value, if other cases gave that option another."""
        options = [*filter(is_flag, self.key)]
        title = self.title
        for case in cases:
            if (
                case.key[0] == self.key[0] == "add"
                and [*filter(is_flag, case.key)] == options != []
            ):
                for value in {*self.key[2:]} - {*case.key}:
                    title = re.sub(
                        rf"(?<=[ =]){re.escape(value)}(?=[^`]*`$)(?=[ `])", "<value>", title
                    )
        return self._replace(title=title, rule=self.rule.replace(self.title, title))


def instead(now: str, was: str, key: tuple[str, ...] = ()) -> Fix:
    """One command in place of another. Without a `key`, only this very pair is the same fix."""
    title = f"Use {excerpts.code(now)}, not {excerpts.code(was)}"
    return Fix(key or ("replace", was, now), title, f"{title}.")


def symptom(failure: Failure) -> str:
    """The words by which to know the error next time, as code, or "" if it has none."""
    error = excerpts.one_line(failure.signature) if failure.is_explained else ""
    clauses = re.split(_BREAKS, re.sub(_SEVERITY, "", error))
    fitting = (c.strip(" :,") for c in clauses if len(re.findall(r"[^ -]+", c)) in _QUOTED_WORDS)
    clause = max(fitting, key=len, default="")
    return excerpts.code(clause) if clause and clause != excerpts.POSSIBLE_SECRET else ""


def otherwise(failure: Failure) -> str:
    """The clause that ties a rule to its error, for fixes that are not always needed."""
    error = symptom(failure)
    return f"; otherwise it fails with {error}." if error else "."


def is_bad_advice(added: Iterable[str], failure: Failure, command: Invocation) -> bool:
    for word in added:
        name = word.partition("=")[0]
        if bypasses(word, command) or (
            command.category in CHECKS and re.fullmatch(_OMISSIONS, name)
        ):
            return True
        if failure.is_verdict and name != "--" and re.fullmatch(_EVASIONS, name):
            return True
    return False


def bypasses(word: str, command: Invocation) -> bool:
    """Whether this option or variable gets past a safeguard."""
    letters = word[1:] if re.fullmatch(r"-[A-Za-z]{1,3}", word) else ""
    short = _SHORT_BYPASSES.get(command.name, "")
    return bool(re.fullmatch(_BYPASSES, word) or {*letters} & {*short})


def forces_files(old: Invocation, new: Invocation) -> bool:
    """Whether `new` takes root's rights to get at files, which were guarded for a reason."""
    on_files = old.name == "rm" or old.category in ("read", "search", "edit")
    return on_files and new.name == "sudo" != old.name


def is_probe(old: Invocation, new: Invocation) -> bool:
    """Whether `new` only asks about the program, and does not do what `old` set out to do."""
    added = {*new.argv} - {*old.argv}
    asks = not added.isdisjoint(_PROBES) or _SHORT_PROBES.get(new.name) in added
    return asks or new.argv in _SCRIPT_LISTS
