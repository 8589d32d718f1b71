"""Reads what users type: which of their sentences are standing instructions, in many languages."""

import re
from collections.abc import Iterator

from hardwon_reflect import excerpts

_LONGEST = 250  # characters of a sentence. A longer one describes a task
_FEWEST_WORDS = 4

_PASTED = r"(?s)```.*?(?:```|\Z)|(?m:^[ \t]*(?:>|[+|$]|\d+[:→] )[^\n]*)"
_SENTENCE_END = (
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|\n(?!  +[a-z])|(?<=[。\uff01\uff1f])"
)
_BULLET = r"^\s*(?:[-*•]|\d+[.)])\s+|\\$"
_FILLER = (
    r"(?:ok(?:ay)?|yes|yeah|yep|no(?=[,.!])|nah|nope|hey|hmm+|oh|great|thanks|btw|so|and|but|then"
    r"|now|also|again|actually|just|please|pls|note|important|one more thing|por favor|bitte)"
)
_FROM_NOW = (
    r"(?:from now on|from here on|going forward|moving forward|for future reference"
    r"|(?:in|for) (?:the )?future|next time|as a (?:general )?rule)"
)
_ASKING = (
    r"(?:(?:can|could) (?:you|we)|i(?: want| need|'d like) you to|let'?s"
    r"|(?:remember|keep in mind)[,:]?(?: to| that)?|make sure(?: to| you| that you| we)?)"
)
_OPENING = rf"(?:(?:{_FILLER}|{_ASKING})\b[,.:!]* *)*"
# A sentence with one of these is about how to work, and not about what the product is to do.
_WORKFLOW = (
    r"\b(?:commit|push|merg|rebas|squash|amend|branch|worktree|pull request|review|lint|test"
    r"|changelog|docs\b|documentation|docstring|comment|import|migration|dependenc|secret|credential"
    r"|subagent|skill|emoji|dash|prs?\b|ci\b|git\b|npm\b|pnpm\b|uv\b|ask\b|deploy|releas|issues?\b)"
)

# After "always" or "never", these make a report and no order: "always fails", "never called".
_NO_ORDER = (
    r"(?!(?:mind|be|been|seen|done|had|thought|said|got|saw|knew|went|ran|the|an?|in|on|at|to"
    r"|show|display|render|return|redirect|sort|hide"  # which ask for a feature
    r"|\w+(?:[^s]s|[^e]ed|ing|[^p]ly))\b)[a-z]"
)
_ORDER = rf"(?:always|never(?: ever)?) {_NO_ORDER}"
_MUST = r"(?:should|must|need to|have to)"
_CHINESE = (
    r"[請请]?(?:以[後后]|今[後后]|[從从][現现]在[開开]始)[^。]{0,15}(?:都|[請请別别要]|一律)",
    r"[請请]?(?:永[遠远]不要|一律|[絕绝][對对]不要|[務务]必)",
)
# Each of these opens a sentence that is meant to hold beyond the task at hand.
_FIRST_CUES = (
    rf"(?:you {_MUST} )?{_ORDER}",
    rf"{_FROM_NOW}[,:]? (?!(?:we (?!don|do not|use)|i |it |th(?:is|e|ere|ey) |if ))\w",
    r"(?<=remember[,:] )(?:do not|don'?t|use|we )",
    r"stop (?!(?:everything|trying|thinking|working)\b)\w+ing \w+ \S",
    r"(?:do not|don'?t) (?:ever\b|[^,.]*\b(?:every (?:time|change)|each time|ever\W*$))",
    r"i (?:never|don't ever) want you to",
    r"(?:whenever|every time|each time|any time) you \w+[^,]*, \w",
    r"(?:(?:new|general) )?rule: \w",
    r"[a-z]+ [a-z]+s are never (?!\w+(?:ed|en|wn|t)\b)\w",
    # Spanish, Portuguese, Italian, French, German, Polish and Russian
    r"(?:siempre|nunca|sempre|jamás) (?:haz|\w+(?:es|as|e|a))\b(?! que)",
    r"us[ae] s(?:ie|e)mpre ",
    r"a partir de a(?:hora|gora)|de a(?:hora|gora) e[nm] (?:adelante|diante)|daqui pa?ra frente",
    r"d'ora in (?:poi|avanti)|désormais|dorénavant|à partir de maintenant",
    r"\w+ez toujours |utilise toujours |n(?:e |')\w+ jamais ",
    r"ab (?:jetzt|sofort)|in zukunft|(?:verwende|benutze|nutze|mach|schreibe?|führe) (?:immer|nie)",
    r"od teraz|zawsze używaj|nigdy nie \w+j\b",
    r"впредь|с этого момента|(?:всегда|никогда не) \w+[йи](?:те)?\b",  # noqa: RUF001
    # Chinese, Japanese and Korean
    *_CHINESE,
    r"(?:今後は|これからは|常に|必ず|絶対に).*(?:ください|こと|ないで|して)[。.!]?$",
    r"(?:앞으로는?|항상|절대로?) .*(?:줘|주세요|세요|마|해)[.!]?$",
)
# Elsewhere, a cue more often describes the task's code: "if it fails, always exit with 1".
_LATER_CUES = (rf"never {_NO_ORDER}", r"(?-i:MAKE SURE) ", *_CHINESE)
_CUE = (
    rf"(?i)^{_OPENING}(?P<first>{'|'.join(_FIRST_CUES)})"
    rf"|(?:^(?:{_FILLER} )*|[,;] +|\uff0c)(?P<later>{'|'.join(_LATER_CUES)})"
)
# So these count only in a clause about the way to work.
_WEAK_CUE = (
    rf"(?i)(?:^|[,;:] +| - |\(|\b(?:and|but|also) +){_OPENING}(?P<clause>(?:(?:you|we) )?{_ORDER}"
    rf"|(?!it |there )(?:[\w-]+ ){{1,3}}{_MUST} (?:always|never) "
    rf"|{_FROM_NOW}\b|we (?:always|never) |(?:every|each) (?:pr|commit) (?:needs|must|should) )"
)
_TRAILING_CUE = rf"(?i)(?:, {_FROM_NOW}| from now on| going forward)\W*$"

_MEMORY = r"(?:the |your |our )?(?:@?(?:CLAUDE|AGENTS?)\.md|memory)"
# "Add this to CLAUDE.md" points back; "add to CLAUDE.md that ..." points ahead.
_NOTE_THIS = (
    rf"(?i)[,;]? *(?:(?:{_FILLER}|{_ASKING}) )*\b(?:(?:add|put|save|note|write|keep|update)"
    rf" (?:it|this|that|the same) (?:\w+ )?(?:in|to|into) {_MEMORY}|remember (?:this|that)\W*$)"
)
_NOTE_THAT = (
    rf"(?i)\b(?:add|put|note|write|update|save)\b[^.]{{0,30}}?{_MEMORY}"
    r"(?: so (?:that )?you[\w' ]{5,20})?,? *(?:[:-] +|that "
    r"|(?:to say|saying|so that|(?:but|and|to) make sure)(?: that)? |to (?=always|never))"
    r"(?P<rule>.+)"
)
_ORDERS = (
    r"(?i)(?:do not|don'?t|never|always|avoid|use|prefer|keep|run|write|put|ask|wait|make sure"
    r"|we (?:use|don't|do not|never|always)|no need to|only)\b"
    r"|.*\b(?:should|must) (?:not |never |always |only )?\w"
)
_DENIAL = r"(?i)(?<![\w-])(?:never|not|don'?t|no|avoid|stop|without|instead of)(?![\w-])"
_SCOPE = r"(?:if|when|once|before|after|on|in|inside|for|with|during)\b"
# Another request, or a word of thanks, at the end of the sentence.
_AFTERTHOUGHT = (
    r"(?i),? (?:and|now|then) (?:now |then |please )?(?:fix|continue|go|try|redo|finish)\b.*"
    r"|[, ]+(?:thx|thanks|btw|please|pls|ok)\W*$"
)
_ONCE = r"(?i)\b(?:for now|this time|right now|today|yet|for this|this one|let me|i'll|worry)\b"
_DANGLING = (
    r"(?i)^\W*(?:\S+ ){1,4}(?:it|that|them)(?:\W*$|,| (?:again|here|like|in|on|to|with)\b)"
    r"|\b(?:this|these|those)\b(?! (?:repo|project|codebase|machine|workspace|team))"
)
# Nearly all sentences lack every one of these, and are spared the patterns above.
_SIGNS = (
    "always", "never", " ever", "every", "futur", "forward", "now on", "here on",
    " time", "rule", "rememb", "stop ", "make sure", ".md", "each ", "memory", "sempre",
    "siempre", "nunca", "ahora", "agora", "d'ora", "daqui", "jamais", "toujours", "immer", " nie",
    "ab jetzt", "ab sofort", "zawsze", "zukunft", "teraz",
)  # fmt: skip


def sentences(text: str) -> list[str]:
    """Of a prompt, without what is pasted in it. They have yet to be redacted."""
    parts = re.split(_SENTENCE_END, re.sub(_PASTED, "\n", text.replace("\u2019", "'")))
    tidy = (" ".join(re.sub(_BULLET, "", part).split()) for part in parts)
    return [sentence for sentence in tidy if sentence]


def standing(said: list[str]) -> Iterator[str]:
    """The instructions among these sentences that a cue marks as lasting."""
    for before, sentence in zip(["", *said], said, strict=False):
        has_sign = not sentence.isascii() or any(map(sentence.lower().__contains__, _SIGNS))
        if len(sentence) > _LONGEST or not has_sign:
            continue
        is_question = re.search(r"[?\uff1f]\W*$", sentence)
        if is_question and not re.match(rf"(?i)(?:{_FILLER}\W+)*(?:can|could) you", sentence):
            continue
        rule = re.sub(_AFTERTHOUGHT, "", _rule_in(sentence.rstrip("? "), before))
        if rule.count(")") > rule.count("("):  # it stood in parentheses
            rule = re.sub(_AFTERTHOUGHT, "", rule.partition(")")[0])
        is_prose = re.match(r"[\w`]", rule)
        if (
            is_prose
            and has_substance(rule)
            and len(rule) <= _LONGEST
            and not re.search(_ONCE, rule)
        ):
            yield rule


def _rule_in(sentence: str, before: str) -> str:
    is_note = any(map(sentence.lower().__contains__, (".md", "memory", "remember")))
    if found := is_note and re.search(_NOTE_THAT, sentence):
        return "" if re.search(_DANGLING, found["rule"]) else found["rule"]
    if note := is_note and re.search(_NOTE_THIS, sentence):
        sentence = sentence[: note.start()]
    weak = re.search(_WEAK_CUE, sentence) if is_about_work(sentence) else None
    weak = weak if weak and is_about_work(sentence[weak.start("clause") :]) else None
    if found := re.search(_CUE, sentence) or weak:
        rule = sentence[found.start(found.lastgroup or 0) :]
        conditional = found.start() > 0 and re.match(rf"(?i)(?:{_FILLER}\W+)*{_SCOPE}", sentence)
        if not (re.search(_DANGLING, rule) or conditional):
            return rule
        # It needs what came before it to make sense.
        if conditional or has_substance(sentence[: found.start()]):
            points_back = conditional and re.search(
                r"(?i)\b(?:it|that|this)\b", sentence[: found.start()]
            )
            return "" if points_back or len(sentence) > _LONGEST // 2 else sentence
        return f"{before} {sentence}" if is_policy(before) else ""
    if re.search(_TRAILING_CUE, sentence):
        return "" if re.search(_DANGLING, sentence) else sentence
    meant = sentence if has_substance(sentence) else before
    return meant if note and is_policy(meant) and not re.search(_CUE, meant) else ""


def has_substance(sentence: str) -> bool:
    """Whether it has a few words. Chinese and Japanese need no spaces between theirs."""
    return len(re.findall(r"[\u3040-\u9fff]{2}|[^\W\u3040-\u9fff]+", sentence)) >= _FEWEST_WORDS


def is_about_work(sentence: str) -> bool:
    return re.search(_WORKFLOW, sentence.lower()) is not None


def is_policy(sentence: str) -> bool:
    """Whether it tells the agent what to do or to leave, in words that make sense alone."""
    text = _without_fillers(sentence)
    if len(text) > _LONGEST or " " not in text or "?" in text:
        return False
    orders = re.match(_ORDERS, text) or re.search(_CUE, text)
    return bool(orders) and not (re.search(_DANGLING, text) or re.search(_ONCE, text))


def forbids(sentence: str) -> bool:
    return re.search(_DENIAL, sentence) is not None


def advised(sentence: str) -> str:
    """The options, variables and the like that it tells the agent to use, for the gate."""
    wanted = " ".join(re.split(_DENIAL, clause)[0] for clause in re.split(r"[,;] |\. ", sentence))
    return options_in(wanted)


def options_in(prose: str) -> str:
    return " ".join(re.findall(r"(?<![\w-])(?:[-+][\w-]+|\w+=\S*|git|push|rm|sudo)\b", prose))


def as_rule(sentence: str) -> str:
    """The user's own words, tidied and redacted. They stay text in an instruction file."""
    text = _without_fillers(excerpts.one_line(sentence))
    text = re.sub(rf"(?i)^{_FROM_NOW}[,:]? +(?:please )?|{_TRAILING_CUE[4:]}", "", text)
    text = (text.capitalize() if text.isupper() else text).rstrip(" .!,;:。\uff01")
    # There, `@path` would pull in a file and `<...>` could hide text, unless they are code.
    parts = text.split("`")
    parts[::2] = [re.sub(r"(?<!\w)@[\w./~-]*\w|<[^<>]*>|<!--", r"`\g<0>`", p) for p in parts[::2]]
    text = "`".join(parts)
    stop = "。" if re.search(r"[\u3040-\u9fff]$", text) else "."
    is_word = re.match(r"[^\W\d]+(?:'\w+)?[ ,]", text)  # a path or a command keeps its case
    return (text[0].upper() + text[1:] if is_word else text) + stop


def _without_fillers(sentence: str) -> str:
    return re.sub(rf"(?i)^(?:{_FILLER}\b(?:[,.:!]+ *| +))+", "", sentence)
