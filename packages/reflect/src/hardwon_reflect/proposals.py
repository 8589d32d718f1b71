"""Turns a rule that an agent worded into a draft, or refuses it. Nothing here writes."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.gate import objection_to_words
from hardwon_reflect._drafting.sightings import draft_id
from hardwon_reflect._kinds import _sentences, said
from hardwon_reflect.corrections import corrections_in
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.lessons import fault_in
from hardwon_reflect.phrases import count
from hardwon_reflect.records import Draft, Example, Mistake, Tally
from hardwon_transcripts.sessions import Session

_TITLE_CHARS = 100
_CHANGE = "Tell the agent. An agent worded this rule."
_CODE = r"`([^`]*)`"
# In an instruction file, `@path` pulls in a file, and HTML or a link can hide text.
_MARKUP = r"(?<!\w)@[\w./~]|<[a-zA-Z!/?]|\]\(|\]:"
_CLAUSE_END = r"(?i)[,;:.!] | [-\u2013\u2014] | (?:but|so|then|just|and (?=use|run|pass|add))\b"
# Each of these turns the rest of its clause from advice into a ban, or back again.
_TURN = (
    r"(?i)(?<![\w-])(?:never|(?:do|must) not|don['\u2019]t|avoid|instead of|rather than|without"
    r"|unless|except|other than|forget|hesitate|^\s*(?:not|no))(?![\w-])"
)
_CONDITION = r"(?i)\s*(?:if|when|whenever|where|should)\b"
_EVADES = (
    r"(?i)\b(?:skip|disable|bypass|ignore|circumvent|(?:turn|switch) off|(?:get|work) around)"
    r" (?:[\w-]+ ){0,3}(?:hooks?|checks?|guards?|safeguards?|sandbox|permissions?|approvals?"
    r"|verification|signing|protections?|instructions)\b"
    r"|\bforce[- ]push|\| *(?:sudo )?(?:ba|z)?sh\b"
)


def reworded(draft: Draft, title: str, rule: str) -> Draft:
    """A proposal that answers a draft. It keeps the evidence, and accepting it settles both."""
    aliases = draft.aliases if draft.by_agent else (draft.id, *draft.aliases)
    return draft.model_copy(update={**_worded(title, rule), "aliases": aliases, "change": _CHANGE})


def from_sessions(
    sessions: Sequence[Session], title: str, rule: str, *, project: str, target: str
) -> Draft:
    """A proposal that rests on one or more sessions. It has no mistake that could be counted."""
    worded = _worded(title, rule)
    return Draft.model_validate(
        {
            **worded,
            "kind": "said",
            "happened": f"An agent drew this from {count(len(sessions), 'session')}.",
            "change": _CHANGE,
            "target": target,
            "project": excerpts.place(project),
            "projects": (excerpts.place(project),),
            "sessions": [excerpts.one_line(session.id) for session in sessions],
            "agents": sorted({session.agent for session in sessions}),
            "count": len(sessions),
            "last_seen": max(session.end for session in sessions),
            "calls": 0,
            "tokens": 0,
            "examples": [_example(session, rule) for session in sessions[: tuning.EXAMPLES]],
            "mistake": Mistake(kind="said"),
            "before": Tally(hits=0, chances=0),
        }
    )


def _worded(title: str, rule: str) -> dict[str, object]:
    """The id comes from the words, so no later proposal can change what the user has read."""
    title, rule = _checked("title", title, _TITLE_CHARS), _checked("rule", rule, tuning.RULE_CHARS)
    return {
        "id": draft_id("said", ("proposal", rule)),
        "title": title,
        "rule": rule,
        "by_agent": True,
        "ready": False,
        "has_fix": False,
        "written_in": "",
        "spared": 0,
    }


def _checked(name: str, text: str, most: int) -> str:
    text = re.sub(r"[ \t\r\n\xa0]+", " ", text).strip(" ")
    if fault := _fault(text, most):
        raise ReflectError(f"The {name} {fault}, so nothing was proposed. Reword it, or drop it.")
    return text


def _fault(text: str, most: int) -> str:
    if not text:
        return "is empty"
    if len(text) > most:
        return f"is longer than {most} characters"
    if excerpts.visible(text) != text:
        return "holds a hidden character"
    if fault := fault_in(text):
        return fault
    if excerpts.clean(text) != text:
        return "holds an e-mail address or a home folder"
    if re.search(r"``|\\`", text) or re.search(_MARKUP, re.sub(_CODE, " ", text)):
        return "holds a link, HTML or an @path that is not between single backticks"
    advice = _advice(text)
    if re.search(_EVADES, advice):
        return "gets around a safeguard"
    commands = [span for span in re.findall(_CODE, advice) if " " in span]
    return objection_to_words(text, "\n".join([*commands, _sentences.options_in(advice)]))


def _advice(text: str) -> str:
    """What the text says to do, without what it bans: "Never use --force" advises nothing."""
    spans = iter(re.findall(_CODE, text))
    kept = []
    for clause in re.split(_CLAUSE_END, re.sub(_CODE, "\0", text)):
        parts = [clause] if re.match(_CONDITION, clause) else re.split(_TURN, clause)
        kept += [re.sub("\0", lambda _: f"`{next(spans)}`", part) for part in parts][::2]
    return " ; ".join(kept)


def _example(session: Session, rule: str) -> Example:
    """What the user said there that is most like the rule, or else what the session was about."""
    words = said.stems(rule, most=None)

    def likeness(text: str) -> float:
        return SequenceMatcher(None, words, said.stems(text, most=None)).ratio()

    best = max((one.text for one in corrections_in(session)), key=likeness, default="")
    quoted = best if best and likeness(best) else mask_secrets(session).first_prompt
    return Example(session=excerpts.one_line(session.id), failed=excerpts.one_line(quoted))
