"""What a fix is, and the words that tie it to its error."""

import re
from typing import NamedTuple

from hardwon_reflect import excerpts
from hardwon_reflect._drafting.history import CommandUse
from hardwon_reflect._fixes.failures import Failure
from hardwon_reflect.guards.triggers import Trigger

NODE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}

_QUOTED_WORDS = range(3, 12)  # of an error: enough to know it by, and no more than a clause
_SEVERITY = r"(?i)^(?:npm error(?: (?-i:[a-z]+(?= [A-Z])))?|\[error\]|(?:fatal )?error:|fatal:) "
# The end of a sentence, an aside, and what a signature masks, with the word that leads up to it.
_BREAKS = (
    r"\.(?: |$)|; | \(.*|^(?:\w+\.)+(?=[A-Z]\w+: )"
    r"|(?: (?:at|in|for|to|of|from))? ?\S*(?:<path>|<ref>|\bN\b|\.\.\.|…)\S*"
)


class FixCase(NamedTuple):
    """One case of a fix. Its text has yet to be redacted, and `{}` in it stands for `command`."""

    key: tuple[str, ...]  # names its draft
    rule: str  # what to do every time, without a full stop. Empty if it is only `remedy`
    command: str = ""
    reason: str = ""  # follows the rule after a colon
    remedy: str = ""  # what to do at the error, if the rule would go too far
    cause: tuple[str, ...] = ()  # equal for the cases that make one draft, if that is not `key`
    ban: CommandUse | None = None  # the rest are as in `Problem`
    needs: CommandUse | None = None
    advice: str = ""
    paths: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    local: bool = False
    guard: tuple[Trigger, ...] = ()


def symptom(failure: Failure) -> str:
    """The words by which to know the error next time, as code, or "" if it has none."""
    clauses = re.split(_BREAKS, re.sub(_SEVERITY, "", excerpts.one_line(failure.cause)))
    fitting = (c.strip(" :,") for c in clauses if len(re.findall(r"[^ -]+", c)) in _QUOTED_WORDS)
    clause = max(fitting, key=len, default="")
    return excerpts.code(clause) if clause and clause != excerpts.POSSIBLE_SECRET else ""
