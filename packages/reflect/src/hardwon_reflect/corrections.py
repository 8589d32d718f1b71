"""The user's sentences that may be standing instructions, for a reader who can judge them.

`_kinds/said.py` drafts only what it is sure of. This casts a wider net.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hardwon_reflect import excerpts
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.groups import grouped
from hardwon_reflect._kinds import _sentences, said
from hardwon_transcripts.sessions import Session

_SENTENCE_CHARS = 300
_PROMPT_CHARS = 200
_COMPLAINT = (
    r"(?i)^(?:no|nope|wait|stop)[,.!]|\b(?:i (?:told|asked) you|i said|why (?:did|do|are) you"
    r"|you (?:forgot|keep|always|never|did ?n.t|should|must|need to)|i prefer|we (?:use|prefer))\b"
)
_NO_ORDER = r"(?i)\b(?:i|it|they) (?:do|does|did|have|can)(?:n't| not|'t)\b"
_ONE_TICKET = r"#\d|/(?:pull|issues)/\d"
_CUE_POINTS = 5  # more than all the weaker signs together
_SESSION_POINTS = 3  # at most, one for each session


class Correction(NamedTuple):
    """All text in it is redacted."""

    text: str
    prompt: str  # the start of the prompt in which it was last said
    sessions: tuple[str, ...]  # the latest first
    time: float
    points: int  # how much its wording suggests a rule


def corrections(sessions: Iterable[list[Correction]]) -> list[Correction]:
    """The likeliest rules first. A sentence that was said again is listed once."""
    found = sorted((one for own in sessions for one in own), key=lambda one: -one.time)
    merged = [
        alike[0]._replace(sessions=tuple(dict.fromkeys(one.sessions[0] for one in alike)))
        for alike in grouped(found, lambda one: tuple(said.stems(one.text))).values()
    ]
    merged.sort(key=lambda one: -one.points - min(len(one.sessions), _SESSION_POINTS))
    # One prompt, however many rules it has, must not fill the list.
    turns: Counter[float] = Counter()
    first: list[Correction] = []
    rest: list[Correction] = []
    for one in merged:
        turns[one.time] += 1
        (first if turns[one.time] <= 2 else rest).append(one)
    return first + rest


def corrections_in(session: Session) -> list[Correction]:
    return list(_corrections(session))


def _corrections(session: Session) -> Iterator[Correction]:
    for time, text, is_reply in said.typed(Digest(session)):
        scored = {s: _points(s, is_reply=is_reply) for s in _sentences.sentences(text)}
        # The whole prompt is judged, as a sentence alone may not look like the secret that it is.
        if any(scored.values()) and excerpts.clean(text) != excerpts.POSSIBLE_SECRET:
            prompt, name = excerpts.one_line(text, _PROMPT_CHARS), excerpts.one_line(session.id)
            for sentence, points in scored.items():
                if points:
                    yield Correction(excerpts.one_line(sentence), prompt, (name,), time, points)


def _points(sentence: str, *, is_reply: bool) -> int:
    if len(sentence) > _SENTENCE_CHARS or not _sentences.has_substance(sentence):
        return 0
    if any(_sentences.standing([sentence])):
        return _CUE_POINTS
    if re.search(_ONE_TICKET, sentence):
        return 0
    text = re.sub(_NO_ORDER, "", sentence)
    complains = is_reply and re.search(_COMPLAINT, text) is not None
    # Most other orders, such as "the button should be blue", are about one task's product.
    about_work = _sentences.is_about_work(text)
    orders = _sentences.is_policy(text) and (about_work or _sentences.forbids(text))
    manner = about_work and (said.is_manner(text) or _sentences.forbids(text))
    return complains + orders + manner + (about_work and is_reply)
