"""The one test that every rule must pass, whatever its kind, before it is called ready."""

import re

from hardwon_redact import has_secret
from hardwon_reflect import tuning
from hardwon_reflect._drafting.evidence import private_names
from hardwon_reflect._drafting.history import ProjectHistory
from hardwon_reflect._drafting.sightings import Problem
from hardwon_reflect._fixes.invocations import steps
from hardwon_reflect._lessonfile.layout import flaw_in
from hardwon_transcripts.shell import program_name

# These words get past a safeguard. That they worked makes them no advice.
_BYPASSES = (
    r"(?i)--?(?:force|insecure|ignore-|skip-|allow-|disable-|accept-|dangerous|unsafe|break-).*"
    r"|--no-(?:verify|strict|gpg|sandbox|frozen|[\w-]*check).*|--?auto-approve|--legacy-peer-deps"
    r"|--(?:hard|admin|amend|exit-zero|passWithNoTests|trusted-host|privileged|yes)"
    r"|-D(?:skip\w+|[\w.]+\.skip)(?:=true)?|core\.hooksPath.*|safe\.directory.*|sudo|doas|0?777"
    r"|(?:HUSKY|LEFTHOOK|PRE_COMMIT)=.*|\w+=-insecure"
    r"|\w*(?:SKIP|DISABLE|ALLOW|IGNORE|BYPASS|INSECURE|UNSAFE|BREAK|VERIFY|NOSUM|DANGER|FORCE)\w*=.*"
    r"|.*(?:check|verify|validate|strict|lock|ssl|tls|sign|sum|authorized)[\w-]*=(?:no|false|off|0)"
)
# No other environment stands in for production, nor another account for root.
_ESCALATES = r"(?i)(?<![a-z])(?:prod|production|admin)(?![a-z])|(?:--user|-u)[ =](?:root|0)\b"
_SHORT_BYPASSES = {"git": "fDn", "rm": "fr", "curl": "k", "make": "ik"}
_DESTROYS = {"reset", "drop", "destroy", "prune", "purge", "wipe", "fresh", "flush", "truncate"}
# A hash, an id, an issue, a date, a version, or a scratch or home folder.
ONE_OFF = (
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\b\d{7,}\b|#\d+"
    r"|\b(?!127\.|0\.)(?:\d{1,3}\.){3}\d+|\b20\d\d-\d\d-\d\d|\w@\d+\.\d+\.\d"
    r"|(?<![\w.])/(?:private|var/folders|Users|home|opt)/|/tmp/\w|~/(?!\.)|\b[A-Z]:[\\/]"
)
_CUT_OFF = r"…|\[cut\]|REDACTED|\[redacted|\[email\]"
_INSTALL = (
    r"\b(?:pip3?|pipx|npm|pnpm|yarn|bun|uv|brew|apt(?:-get)?|gem|cargo|go|conda|poetry)"
    r" (?:\S+ ){0,3}(?:install|add|get|i)(?: -\S+)* [\"']?(?![-.]|\S+\.txt)[\w@]"
)


def objection(problem: Problem, history: ProjectHistory) -> str:
    """Why we cannot stand behind this problem's rule, or nothing."""
    failures = [sighting.time for sighting in problem.sightings]
    if found := objection_to_words(problem.rule, problem.advice):
        return found
    if history.is_here and not all(map(history.exists, problem.paths)):
        return "names a path that does not exist"
    if problem.needs and not any(history.passes(problem.needs)):
        return "advises a command that was never seen to work"
    if any(history.refutes(ban, failures) for ban in problem.bans):
        return "bans a command that usually works"
    return ""


def objection_to_words(rule: str, advice: str) -> str:
    """The part of the test that needs no history. `advice` is what the rule says to run."""
    if len(rule) > tuning.RULE_CHARS or flaw_in(rule) or has_secret(rule):
        return "cannot be written down as it is"
    if re.search(_CUT_OFF, rule) or rule.count("`") % 2:
        return "is cut off"
    if re.search(ONE_OFF, rule) or "=$(" in advice or private_names(rule):
        return "holds a value that was true only once, or only on one machine"
    if gets_around(advice) or re.search(_ESCALATES, advice):
        return "gets around a safeguard"
    if re.search(_INSTALL, advice):
        return "installs a package that the agent only guessed at"
    return ""


def gets_around(advice: str) -> bool:
    for step in steps(advice):
        words = [word.strip("`.,") for word in (*step.env, *step.argv)]
        programs = {program_name(word) for word in words}
        forced = "push" in words and any(re.match(r"\+\w|:\w", word) for word in words)
        verbs = {part for word in words if word[:1] != "-" for part in re.split("[:_-]", word)}
        forced = forced or ("down" in words and ("-v" in words or "--volumes" in words))
        if forced or verbs & _DESTROYS or any(bypasses(w, p) for w in words for p in programs):
            return True
    return False


def bypasses(word: str, program: str) -> bool:
    """Whether this option or variable gets the program past a safeguard."""
    letters = word[1:] if re.fullmatch(r"-[A-Za-z]{1,3}", word) else ""
    return bool(re.fullmatch(_BYPASSES, word) or {*letters} & {*_SHORT_BYPASSES.get(program, "")})
