"""What a block was aimed at, without the words that would be different next time."""

import re

from hardwon_redact import has_secret
from hardwon_reflect._drafting.gate import bypasses
from hardwon_reflect._fixes.invocations import Invocation, invocations, is_flag, steps
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.sessions import Session
from hardwon_transcripts.shell import program_name

# What the agents' own permission checks say.
_UNAPPROVED = r"requires? approval|approval (?:is )?required|haven't granted it"
# What their automatic reviewers say.
_UNASKED = r"(?i)approv|authori[sz]|consent|auto mode classifier"
_OUTSIDE = r"allowed working director|outside of the project"
_PART = r"following parts? requires? approval: (.+)"
_WRITES = r"(?<![\d&])>"  # to a file, which is then what matters
_ON_FILES = ("read", "search", "edit")
_SCENE = ("cd", "echo", "export", "sleep", "true")
# What people say.
_ASKS_FOR = r"(?:\b(?:use|using|run|try|with|via|prefer) `?|(?<!\S)`)([a-z][\w+-]*)"
_SAYS_NOTHING = (
    "a an are at cancel did do doing don hm hmm hold is it just later let me mind moment never no"
    " nope not now oh ok on one our please s sec second sorry stop t that the this to wait what why"
    " wrong yet you"
)


def is_instruction(reason: str) -> bool:
    """Whether the user's reason says more than "no, wait" or "why are you doing that?"."""
    return not {*_SAYS_NOTHING.split()}.issuperset(re.findall(r"\w+", reason.lower()))


def programs_asked_for(reason: str) -> tuple[str, ...]:
    """A session that heeds "use pnpm" runs no npm, and yet it had the chance to."""
    return tuple(filter(is_instruction, re.findall(_ASKS_FOR, reason.lower())))


def lacks_approval(reason: str) -> bool:
    return re.search(_UNAPPROVED, reason) is not None


def was_not_asked_for(reason: str) -> bool:
    return lacks_approval(reason) or re.search(_UNASKED, reason) is not None


def is_outside_project(reason: str) -> bool:
    return re.search(_OUTSIDE, reason) is not None


def refused(call: ToolCall, session: Session, reason: str) -> str:
    """Such as `git push --force`, or the name of a tool. It has yet to be redacted."""
    if not call.command:
        return call.tool
    if part := re.search(_PART, reason):
        call = call._replace(command=part[1])
    line = call.command.strip().partition("\n")[0].partition(" <<")[0]
    if not (found := invocations(call, session)):
        return line.partition(" ")[0] if part else line
    # An agent's own message may repeat the whole command, and then singles out nothing.
    said = {*re.findall(r"[\w./-]*\w", reason.replace(call.command, ""))}
    # Of `git add -A && git commit`, it is the last step that the rest leads up to.
    step = max(reversed(found), key=lambda step: len(said.intersection(step.argv)))
    if lacks_approval(reason) or is_outside_project(reason):  # these go by the program
        return step.head
    if has_secret(call.command) or has_secret(reason):  # on its own, it would not look like one
        return step.head
    if step.category in _ON_FILES and " " not in step.head:  # not `rm` or `cat` as such
        return line if re.search(_WRITES, line) else " ".join(step.words)
    return " ".join([step.head, *_telling(step, said)])


def is_certain(call: ToolCall, session: Session, reason: str) -> bool:
    """Whether `refused` had only one step to choose, or chose the one that the reason is about."""
    if not call.command or re.search(_PART, reason):
        return True
    text = reason.replace(call.command, "").lower()
    own = [step for step in steps(call.command) if step.argv and step.argv[0] not in _SCENE]
    named = [step for step in own if any(_is_named(word, text) for word in step.argv[:3])]
    candidates = named or [step for step in own if not step.piped]
    subject = refused(call, session, reason).split()[:2]
    return len({tuple(step.argv[:2]) for step in candidates}) == 1 and all(
        word in candidates[0].words or word == program_name(candidates[0].argv[0])
        for word in subject
    )


def _is_named(word: str, reason: str) -> bool:
    return (
        word != "git"
        and word.isalpha()
        and re.search(rf"\b{word}(?:s|es|t?ing)?\b", reason) is not None
    )


def _telling(step: Invocation, said: set[str]) -> list[str]:
    """The arguments that set it apart from a harmless use of the same command."""
    rest = step.words[len(step.head.split()) :]
    flags = [w for w in rest if is_flag(w) and (w in said or bypasses(w, step.name))]
    operands = [word for word in rest if not is_flag(word)]
    is_named = bool(operands) and operands[-1] in said
    return flags + (operands[-2:] if is_named else [])  # `origin main`, and not `main` alone
