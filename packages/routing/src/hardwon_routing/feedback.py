"""What a user's next prompt says of the work so far. Only plain words at its start count."""

import re

from hardwon_graph.records import Outcome

_OPENING_CHARS = 80
_READ_CHARS = 300  # in which a reservation spoils any praise

# The patterns see lower case without apostrophes.
_LEAD = (
    r"(?:(?:ok|okay|no|nope|yes|yep|hey|hmm+|well|but|great|nice|thanks"
    r"|結果|结果|好像|我看)\W*)*"
)
_SUBJECT = r"(?:(?:it|its|this|that|thats|they|theyre|i|im|all|everything)(?: is| are| am)? )?"
_COMPLAINT = (
    r"(?:(?!(?:if|when|whether|why|fix|make|ensure|check|verify|confirm) )\w+ ){0,4}?still "
    r"(?:fail|broken|crash|happen|not |does ?no?t|the same|wrong|red\b|looks like before"
    r"|getting (?:the|an?) (?:same|error))",
    r"(?:it|its)(?: is)? still ",
    r"(?:not working|(?:did|does|is) ?no?t (?:work|help|fix))(?:ing|ed)?(?: it)?"
    r"(?:\W*$|[,.!]| still)",
    r"same (?:error|problem|issue)(?:\W*$|[,.!:]| again| as before)",
    r"[還还]是(?:不行|一[樣样]|[沒没]有?解[決决]|會發生|会发生|[報报][錯错])",
)
_PRAISE = (
    r"(?:works|worked|working|fixed it)(?: now| fine| great| perfectly)?(?:\s*$|[,.!])",
    r"(?:perfect|looks (?:good|great))(?:\s*$|[,.!])",
    r"成功了|修好了|可以了",
)
_RESERVATION = r"\b(?:but|still|however|though|except|only|almost|not)\b|[?\uff1f但]|不[過过]"
_HINTS = ("still", "work", "help", "fix", "same", "perfect", "looks g", "是", "了")


def user_verdict(prompt: str) -> Outcome:
    """ "Still broken" is a failure and "works now" a success. Anything in doubt is unknown."""
    text = prompt[:_READ_CHARS].strip().lower().replace("'", "").replace("\u2019", "")
    if not any(hint in text[:_OPENING_CHARS] for hint in _HINTS):  # spares compiling the patterns
        return "unknown"
    if not re.match(r"[^.!\n]*\?", text) and _opens_with(_COMPLAINT, text):
        return "failure"
    praised = _opens_with(_PRAISE, text) and not re.search(_RESERVATION, text)
    return "success" if praised else "unknown"


def _opens_with(patterns: tuple[str, ...], text: str) -> bool:
    return bool(re.match(f"{_LEAD}{_SUBJECT}(?:{'|'.join(patterns)})", text[:_OPENING_CHARS]))
