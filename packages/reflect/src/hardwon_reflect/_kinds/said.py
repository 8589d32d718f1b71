"""What the user told the agent, and should not have to say again.

A cue such as "never" or "from now on" makes a rule at once. So does a tool that the user keeps
asking for by name, a ban that they give in two sessions, or a sentence on how to work that they
add to one task after another. Any other repetition is at most a lead: most of it is a routine
request, or text that a program sent.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import Evidence
from hardwon_reflect._drafting.groups import by_name, commonest, session_count
from hardwon_reflect._drafting.history import CommandUse, ProjectHistory
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._drafting.sightings import Kind, Name, Problem, Project, Sighting, checksum
from hardwon_reflect._kinds import _sentences
from hardwon_reflect.excerpts import code
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.preambles import own_words

_TYPED_CHARS = 1500  # a longer prompt is a plan, a report or a program's
_SENTENCE_CHARS = 300
_NAME_WORDS = 6  # of a sentence: the rest differs by a typo or an afterthought
_STEM_LETTERS = 6
_TITLE_CHARS = 70
_MOST_LEADS = 3
_SESSIONS = {"cue": 1, "ban": tuning.DRAFT_SESSIONS}  # any other source needs a habit

_SMALL_WORDS = {
    "the", "a", "an", "any", "our", "your", "my", "to", "and", "of", "on", "in", "is", "it", "be",
    "for", "please", "also", "let", "lets", "s",
}  # fmt: skip
_TOOL = (
    r"(?i)\b(?:use|using|with|via)\s+(?:the |our |your )?(?P<phrase>"
    r"(?!(?:a|an|this|that|these|some|other|any|each|all|same|new|no)\b)"
    r"(?P<name>[a-z][\w-]*(?: [\w-]+){0,3}?) (?:tools?|skills?|mcp|plugin|cli|teams)\b"
    r"|(?P<method>(?:table|test)[- ]driven \w+)"
    r"|(?P<word>/?[a-z]+(?:-[a-z]+)+|(?-i:(?:[A-Z][a-z]+){3,}))(?![\w./-]))"
)
_DELEGATE = r"(?i)\b(?:to|with|use|using) (sonnet|opus|haiku|fable)\b"
_BAN = r"(?i)(?:^|[,;] +|\b(?:and|but|also|please) +)((?:don'?t|do not) (.+))"
# A sentence with one of these may be about the way to work.
_MANNER = (
    "don't", "dont", "do not", "never", "always", "important", "make sure", "before ",
    "in parallel", "based on", "instead", "only ", "without", "you can be", "subagent", "discuss",
    "不要", "討論", "讨论", "使用",
)  # fmt: skip
_ONE_REQUEST = r"(?i)^(?:can|could|would|let'?s|i)\b|\b(?:this|these|below|above|following)\b"
_SITUATION = r"(?i)\bthe (?:issue|task|bug|change|fix|ticket|pr|feature) (?:is|has|was)\b"
_ONE_TASK = r"[/@#]\w|\d\d"  # a link, a file or a number
_CONDITION = r"\b(?i:once|after|until|wait for|before) (?:all |the )*([A-Z]{2,})"


class Saying(NamedTuple):
    """Its sighting's name starts with its source: cue, ban, tool, sentence or condition."""

    text: str  # not redacted
    request: int = 0  # the checksum of the rest of its prompt. 0 without one, or from a program


def find(digest: Digest) -> Iterator[Sighting[Saying]]:
    session = digest.session
    is_dialogue = len(digest.prompts) > 1  # a program sends one prompt, and waits for the end
    seen = set()
    for time, text, is_reply in typed(digest):
        sayings = list(_sayings(_sentences.sentences(text), is_reply=is_reply))
        # The whole prompt is judged, as a sentence alone may not look like the secret that it is.
        if not sayings or excerpts.clean(text) == excerpts.POSSIBLE_SECRET:
            continue
        for name, saying, sentence in sayings:
            said = excerpts.one_line(sentence)
            if name not in seen and said != excerpts.POSSIBLE_SECRET:
                seen.add(name)
                saying = saying if is_dialogue else saying._replace(request=0)
                yield Sighting(name, saying, session.agent, session.id, time, Evidence(said))


def typed(digest: Digest) -> Iterator[tuple[float, str, bool]]:
    """What the user typed: when, the text before redaction, and whether it was a reply."""
    texts = [(prompt.time, own_words(prompt.text)) for prompt in digest.prompts]
    texts += [(call.time, call.reason) for call in digest.blocked if _has_remark(call)]
    for number, (time, text) in enumerate(texts):
        is_generated = text.startswith(("You are ", "#")) or "\n#" in text
        if 0 < len(text) <= _TYPED_CHARS and not is_generated:
            yield time, text, number > 0


def _has_remark(call: ToolCall) -> bool:
    return call.blocker == "user" and not call.reason.startswith("The user ")


def _sayings(said: list[str], *, is_reply: bool) -> Iterator[tuple[Name, Saying, str]]:
    """Each with the sentence that is its evidence."""
    for rule in _sentences.standing(said):
        yield ("cue", *stems(rule, most=None)), Saying(rule), rule
    # A sentence with a link is about one task, whatever words the address has.
    for sentence in (s for s in said if len(s) <= _SENTENCE_CHARS and "://" not in s):
        yield from ((name, Saying(text), sentence) for name, text in _phrases(sentence, is_reply))
        about_work = is_manner(sentence) or (is_reply and _sentences.is_about_work(sentence))
        if about_work and _sentences.has_substance(sentence) and not sentence.endswith("?"):
            rest = " ".join(other for other in said if other != sentence)
            yield (
                ("sentence", *stems(sentence)),
                Saying(sentence, checksum(rest)),
                sentence,
            )


def _phrases(sentence: str, is_reply: bool) -> Iterator[tuple[Name, str]]:
    found = (
        re.search(_TOOL, sentence) if re.search("(?:[Uu]se|[Uu]sing|ith|via) ", sentence) else None
    )
    if found and not _sentences.forbids(sentence[: found.start()]):
        name = found["name"] or found["method"] or found["word"]
        yield ("tool", *re.findall("[a-z]+", name.lower())[:2]), found["phrase"]
    if re.search("ub-?agent|elegat", sentence) and (found := re.search(_DELEGATE, sentence)):
        yield ("tool", found[1].lower()), f"{found[1].capitalize()} subagents"
    if not sentence[1:].islower() and (found := re.search(_CONDITION, sentence)):
        yield ("condition", found[1]), sentence
    found = re.search(_BAN, sentence) if is_reply and re.search("on'?t |o not ", sentence) else None
    if found and _sentences.is_about_work(found[2]) and _sentences.is_policy(found[1]):
        yield ("ban", *stems(found[2])[:2]), found[1]


def stems(sentence: str, most: int | None = _NAME_WORDS) -> list[str]:
    words = re.findall(r"[^\W\d]+", sentence.lower())
    telling = (word for word in words if word not in _SMALL_WORDS)
    return [word[:_STEM_LETTERS] if word.isascii() else word for word in telling][:most]


def group(found: list[Sighting[Saying]], project: Project) -> Iterator[Problem]:
    problems = []
    for name, cases in _with_like_cues_joined(by_name(found)).items():
        is_enough = session_count(cases) >= _SESSIONS.get(name[0], tuning.HABIT_SESSIONS)
        if is_enough and (problem := _problem(name, cases, project.history)):
            problems.append(problem)
    problems.sort(key=lambda p: (not p.ready, p.name[0] != "cue", p.name[0], -len(p.sightings)))
    # One prompt that is sent again and again is one habit, however many sentences it has.
    told: set[tuple[str, float]] = set()
    leads = 0
    for problem in problems:
        prompts = {(case.session, case.time) for case in problem.sightings}
        if problem.name[0] == "cue" or 2 * len(prompts & told) <= len(prompts):
            leads += not problem.ready
            yield from [problem] if leads <= _MOST_LEADS else []
        told |= prompts


def _with_like_cues_joined(
    groups: dict[Name, list[Sighting[Saying]]],
) -> dict[Name, list[Sighting[Saying]]]:
    """A sentence that has all the words of another says the same, unless it denies them."""
    cues: dict[Name, set[str]] = {}
    for name in [name for name in groups if name[0] == "cue"]:
        text = groups[name][0].detail.text
        words = {*stems(text, most=None)} - {"always"}
        alike = (
            other
            for other, its in cues.items()
            if (words <= its or its <= words)
            and _sentences.forbids(groups[other][0].detail.text) == _sentences.forbids(text)
        )
        if like := next(alike, None):
            groups[like] += groups.pop(name)
        else:
            cues[name] = words
    return groups


def _problem(
    name: Name, cases: Sequence[Sighting[Saying]], history: ProjectHistory
) -> Problem | None:
    text = commonest(case.detail.text for case in reversed(cases))[0]
    rule = ""
    terms: tuple[str, ...] = ()
    if name[0] in ("cue", "ban") or (name[0] == "sentence" and _is_rider(text, cases)):
        rule = _sentences.as_rule(text)
    elif name[0] == "tool":
        tool = excerpts.one_line(text)
        # A bare word with a hyphen is as likely a CSS class as a program.
        if re.fullmatch("[a-z-]+", tool) and not any(history.passes(CommandUse((tool,)))):
            return None
        is_thing = re.search(r"(?i) (?:tool|skill|mcp|plugin|cli)$", tool)
        tool = code(tool) if " " not in tool else f"the {tool}" if is_thing else tool
        rule = f"Use {tool} wherever that fits the task, without waiting to be asked."
        if tool.endswith(" subagents"):  # the user chose a model, and asked for no more of them
            rule = f"Use {tool.split()[0]} for subagents, unless you are told otherwise."
        terms = (r"[\s-]".join(map(re.escape, name[1:])), term("use"))
    elif name[0] == "sentence" and (re.search(_ONE_TASK, text) or re.search(_ONE_REQUEST, text)):
        return None
    said = code(excerpts.one_line(text, tuning.EXAMPLE_CHARS))
    return Problem(
        name,
        cases,
        excerpts.cut(rule.removesuffix("."), _TITLE_CHARS) if rule else f"You keep saying {said}",
        f"You said so {{often}}: {said}.",
        rule,
        ready=bool(rule) and not _is_sweeping(rule),
        change="Say it once, where the agent reads it.",
        other_names=tuple(commonest(case.name for case in cases)),
        local=True,
        advice=_sentences.advised(rule),
        terms=terms,
    )


def _is_sweeping(rule: str) -> bool:
    """Whether it has everything ended. The user meant the things of the task at hand."""
    ends = re.search(r"(?i)\b(?:stop|kill|delet|disabl|destroy|shut|wipe)", rule)
    is_ban = re.match(r"(?i)never|do not|don'?t|stop \w+ing", rule)
    return bool(ends and re.search(r"(?i)\b(?:every(?:thing)?|all)\b", rule)) and not is_ban


def is_manner(sentence: str) -> bool:
    return any(map(sentence.lower().__contains__, _MANNER))


def _is_rider(text: str, cases: Sequence[Sighting[Saying]]) -> bool:
    """Whether it is about the way to work, and was added to several different requests."""
    requests = {case.detail.request for case in cases if case.detail.request}
    on_manner = is_manner(text) and not re.search(_ONE_REQUEST, text)
    # "Skip the review, as the issue is small" holds only where the user chose to add it.
    is_general = not re.search(_SITUATION, text)
    return len(requests) >= tuning.HABIT_SESSIONS and bool(on_manner) and is_general


KIND = Kind(find, group, details=(Saying,))
