"""Whether a prompt starts a task, or only carries on the one before."""

import re

MIN_WORDS = 5
_MIN_SUBJECT_WORDS = 2  # "yes, please go ahead and do that" is long enough, and is about nothing
_READ_CHARS = 2000
_OPENING_CHARS = 100  # further on, a prompt may point back at its own beginning

# Scripts written without spaces: first and last code point, and the characters in a typical word.
_UNSPACED = (
    (0x0E00, 0x0EFF, 4.0),  # Thai, Lao
    (0x0F00, 0x109F, 4.0),  # Tibetan, Myanmar
    (0x1780, 0x17FF, 4.0),  # Khmer
    (0x3040, 0x30FF, 2.5),  # kana
    (0x3400, 0x9FFF, 1.6),  # Han
)

# What agents send through the prompt hook on their own.
_NOTICES = (
    "<task-notification", "<subagent_notification", "<subagent-notification", "<teammate-message",
    "<hook_prompt", "<turn_aborted", "<local-command-", "<bash-", "Stop hook feedback:",
    "[Request interrupted", "This session is being continued from", "/compact ",
)  # fmt: skip

_OPENERS = """
    yes yeah yep yup no nope ok okay sure great good nice perfect cool fine thanks thank please
    hmm hm well oh ah so but and now alright right sorry wait actually looks sounds lgtm
"""

_ASKING = "what whats why how where which does is are explain tell describe summarize"

_FILLER = f"""{_OPENERS}
    a about again ahead all also am an another any approach are as at be both can carry change
    changes commit continue could did didnt different do does doesnt doing done else everything
    finish first fix fixed for from get go going got had has have here how i idea if in instead is
    it its just keep know last left let lets like look lot make me more much my need next
    not of off on once one option other out plan proceed push really remaining rest retry run same
    second see seem seems should something start step steps still suggested suggestion than
    that thats the them then there these think this those through time to too try up us very want
    was way we were what when where which why will with work worked working works would you
    your
"""

# The patterns see lower case without apostrophes, and " ," for the end of a clause or the prompt.
# A word such as "continue" may name a button, so it counts only by what follows it. In doubt a
# prompt starts a task: taken for a follow-up, it would spoil the experience before it.
_ANSWER = r"yes (?!button|option|and no)|yeah |yep |nope |no (?!, of )(?:,|dont|thats?|i|just) "
_OPENS_BACK = (
    # How the work turned out
    r"(?:(?:that|this|it|they|i)(?:s|m| is| are| am| was)? )?"
    r"(?:still(?! image| photo| frame)|not working(?! hours| days)"
    r"|(?:did|does|is)(?:nt| not) (?:work|help|fix|compile))",
    r"it(?:s| is| was)? (?:not (?:what|right|quite|\w+ing)|wrong(?! to)|looks wrong|\w+ now)",
    r"(?:this|it) (?:broke|failed|fails|crashed|made|fixed)",
    r"thats|is that|that (?:is|was|wont|broke|made|fails|looks|seems|approach|\w+ed ,|\w+ed the)",
    r"(?:that|this) (?:fix|change|edit|patch)",
    r"(?:i get |im getting )?(?:the same|same|a different) (?:error|exception|problem|failure"
    r"|issue|thing) (?:,|as|again|here|on|in|at|with|when|after|but)",
    r"(?:did|have|why did|why didnt) you|are you sure|youre \w+ing|you (?:were|also|shouldnt have)",
    # What to do next with it
    r"(?:continue|proceed|keep going|carry on|go on|go ahead|try (?:that |it )?again)"
    r"(?! (?:\S+ ){0,3}(?:button|link) ) (?:,|please|with|without|where|from|until|but|as|then|now"
    r"|anyway|to the next|on with|the \w+ ,|(?:implement|work|fix|writ)ing"
    r"|and (?:\w+ (?:it|that|them|th[eo]se|the plan)|do|finish))",
    r"(?:lets )?(?:go with|do|use|take|try) (?:the (?:first|second|third|other) (?:one|option"
    r"|approach)|(?:option|step|approach)s? \w)|option \w",
    r"(?:implement|execute|follow|apply) (?:the above|(?:the|this) plan (?:,|as|now|please|and))",
    r"run (?:\w+ ){1,5}(?:again|once more)|re-?run (?:it|them|the tests)|(?:apply|do) that",
    r"(?:undo|revert|roll back) (?:that|it|this|your|the last)|put it back",
    r"(?:commit|push|stage|squash|amend) (?:it|this|that|these|everything"
    r"|and (?:push|open|create|merge)|the (?:changes|commits?|branch|fix))|write a commit message",
    r"(?:open|create|make) (?:a|the) (?:draft )?(?:pr|pull request) (?:,|for|against|with|and)",
)
_REFERS_BACK = (
    r"you(?:ve)?(?: just| only| never)? (?:\w+[^e ]ed|broke|forgot|left|made|\w*wrote|did"
    r"|didnt|havent|misunderstood)",
    r"your (?:last |latest |previous )?(?:fix|change|edit|patch|suggestion)e?s?",
    r"(?:this change|for (?:that|this|it) (?:too|as well)) ,|th[eo]se (?:changes|edits)",
    r"as (?:planned|proposed|discussed|agreed) ,|(?:described|discussed|mentioned|listed) above",
    r"still (?:fails?|failing|broken|red|there|the same|doesnt work|not working)",
)
_OPENS_BACK_ELSEWHERE = (
    "继续 ", "继续吧", "请继续", "繼續 ", "还是不", "還是不", "还是报错", "不行", "再试", "続けて",
    "まだ", "もう一度", "계속 ", "계속해", "여전히", "sigue ", "continúa ", "eso no ", "ça ne ",
    "toujours pas ", "toujours le même ", "toujours la même ", "weiter ,", "weiter mit ",
    "mach weiter ", "das hat ", "immer noch ", "ainda não ", "продолжай", "не помогло", "всё ещё",
)  # fmt: skip


def starts_task(prompt: str, *, after_task: bool = False) -> bool:
    """Whether `prompt` asks for new work. `after_task` says that there is one to follow up."""
    text = prompt[:_READ_CHARS].lstrip().lstrip("\"'")
    if text.startswith(_NOTICES):
        return False
    words = _words(text)
    if _count(words) < MIN_WORDS:
        return False
    filler = set(_FILLER.split())
    subject = _count([word for word in words if word not in filler])
    if after_task:
        return subject >= _MIN_SUBJECT_WORDS and not _points_back(text)
    # With no turn before it to lean on, whatever names a subject is a task.
    return subject > _MIN_SUBJECT_WORDS or (subject > 0 and not _points_back(text))


def asks_for_an_answer(prompt: str) -> bool:
    """Whether it opens as a question about the project. "Can you fix it?" asks for work."""
    opening = " ".join(_words(prompt[:_OPENING_CHARS]))
    for polite in ("hey ", "question ", "can you ", "could you ", "please "):
        opening = opening.removeprefix(polite)
    return opening.partition(" ")[0] in _ASKING.split()


def _words(text: str) -> list[str]:
    text = text.lower().replace("'", "").replace("\u2019", "")
    pieces = text.replace(",", " ").replace("\uff0c", " ").split()
    return [piece.strip('.!?:;"()') for piece in pieces if any(map(str.isalnum, piece))]


def _count(words: list[str]) -> float:
    count = 0.0
    for word in words:
        if word.isascii():
            count += 1
            continue
        shares = [1 / n for c in word for low, high, n in _UNSPACED if low <= ord(c) <= high]
        count += max(1.0, sum(shares) + any(c.isascii() and c.isalnum() for c in word))
    return count


def _points_back(text: str) -> bool:
    plain = text.lower().replace("'", "").replace("\u2019", "").replace("thank you", "thanks")
    words = re.sub(r"[,.!?;:]+(?!\S)|[\uff0c\u3001\u3002]|$", " , ", plain).split()
    openers = {*_OPENERS.split(), ",", "好的", "是的", "はい", "sí", "oui", "ja", "да"}
    start = next((i for i, word in enumerate(words) if word not in openers), 0)
    opening = " ".join(words[start:])[:_OPENING_CHARS] + " "
    pattern = rf"(?:{'|'.join(_OPENS_BACK)}|(?:\S+ )*?(?:{'|'.join(_REFERS_BACK)})) "
    return bool(
        re.match(_ANSWER, " ".join(words))
        or opening.startswith(_OPENS_BACK_ELSEWHERE)
        or re.match(pattern, opening)
    )
