"""Finds the value that follows a name: `NAME=x`, `<NAME>x</NAME>`, "the NAME is x" and so on."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.names import OPAQUE, PASSWORD, secret_kind
from hardwon_redact._engine.quoting import GROUPS, LONGEST, read_value
from hardwon_redact._engine.randomness import has_digit, is_hex, is_mixed_case, words
from hardwon_redact._engine.rules import compiled
from hardwon_redact._engine.values import (
    CODE,
    DATA,
    PROSE,
    SHORTEST,
    is_grouped,
    is_resource_name,
    is_secret,
)
from hardwon_redact._engine.view import View

_REACH = 160  # how much of the text before a name is considered
_FIRST_LOOK = 128  # the rest of a value is read only once it is known to be a secret
_LONGEST_ELEMENT = 512
_LONGEST_LIST = 3000  # must fit in the context that `redact_stream` keeps
_SHORTEST_WORD = 8  # for a plain word in YAML to be taken as a password

_MOST_VERBS = 3  # in a sentence, a value is looked for after each of this many verbs
_GPG_ID_LENGTHS = (16, 40)

_PRINTING_PROGRAMS = word_set("cat echo printenv gh kubectl terraform vault op heroku")
_SEARCHERS = word_set("grep rg ag")  # the name is what they look for, and a file follows
_CHANGES = ("set", "chang", "updat", "rotat", "default")  # "to" gives a value only after these
_FILLER_WORDS = word_set("""
    s is ist was are be been has should will to as now still just probably currently actually set
    reset changed updated created generated provided successfully again
""")
_ASIDE_STARTS = word_set("for of on in i we you für zum do da de voor van")  # the password for … is
_POSSESSIVES = word_set("my our the")
_ADJECTIVE_ENDINGS = (  # "the password is expired" describes it, and does not give it
    "ed", "ing", "ly", "ble", "al", "ive", "ous", "ic", "ary", "ory", "ful", "less", "ent", "ant",
    "ate", "ete", "ure", "ect", "id", "own", "en", "ere", "ard", "text", "ase",
)  # fmt: skip
_LABELS = word_set("user account client session tenant project organization id")  # for user: ann2
_GETTERS = ("get", "read", "load", "fetch", "find", "parse", "split", "delete")
_ARROWS = (" -> ", " => ")
_QUOTE = r"\\{0,7}[\"'`]"
_QUOTED = rf"(?=[bru@]?{_QUOTE})"
_GAP = r"[ \t]{0,80}+"
_NEW_LINE = r"\r{0,4}\n(?: {0,8}\d{1,7}[\t?:]|\+)?" + _GAP  # with a line number or a diff's mark

# These are matched against lower-case text, in which "?" stands for any character beyond ASCII.
_CLAUSE = r"(?:[^\n;=.,!<{]|[.,!](?=\w)){0,100}+"
_VERB = (  # in a clause
    r"(?:\A['?]s| (?:is|ist|was|are|be|to|as|->?|\?)(?: now| still| just| [a-z]{3,9}ly)?:?|:)"
    r"(?=\s)"
)
_SCHEME = r"(?:bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm|ssws|oauth|splunk) {1,4}"
_SIGN = r"(?::=|=>|[=!]==?(?= )|(?:\?{1,2}|\|\|)?=|<-|<<<|:-|:(?!:)|%3[ad])"
_OPERATOR = rf"(?:{_QUOTE}|%22|%5d)?[\]*]{{0,2}}{_GAP}{_SIGN}"
_WRAPPER = (
    r"(?:(?:(?:secret)?string::from|\[\]byte|secret(?:str|::new)?|buffer\.from|some|crypt"
    rf"|(?:new |aws\.)?string)?\(|\[|\\(?=\r?\n))?(?:{_NEW_LINE})?{_QUOTED}"
)
_OPENING_TAG = r"<(?:\w{1,16}:|\w{1,16} (?:key|name)=\"[\w.]{0,80})?\Z"  # up to the name
_OPENING_ARGUMENT = r"(?:\( ?b?|Field \"String\", )\\{0,7}[\"'][\w#.:/]{0,80}\Z"  # up to the name
_OPENING_PAIR = r"(?:\[|\],)\s{0,40}\[ ?(?:\\{0,7}[\"']|:)\Z"  # in a list of pairs
_NEXT_ITEM = (  # the next in a list, or the new value in "old" -> "new"
    rf"{_QUOTE}(?:,\s{{0,40}}| [-=]> ){_QUOTED}|(?:{_QUOTE})?{_NEW_LINE}- "
)
_OTHER_FIELDS = (  # between a name and its value: "type": "SecureString",
    rf"(?:(?:{_QUOTE})?(?:type|description|sensitive)(?:{_QUOTE})? {{0,16}}[:=] ?"
    rf"(?:{_QUOTE}[^\"'\n]{{0,120}}+[\"']|\w{{1,20}}),?{_GAP}(?:{_NEW_LINE})?){{0,3}}"
)
# NAME</key><string>…    name: NAME, value: …    variable "NAME" { default = …
_FIELD = (
    rf"(?:{_QUOTE})?(?:</\w{{1,8}}>|>|,|:? \{{|:(?=\r{{0,4}}\n))?"
    rf"{_GAP}(?:{_NEW_LINE})?{_OTHER_FIELDS}"
    rf"(?:<(?:string|value)>|(?:--type \w{{1,20}} )?--(?:value|body)[ =]"
    rf"|(?:{_QUOTE})?(?:(?:parameter|android:)?value|default|content(?==))"
    rf"(?:{_QUOTE})? {{0,16}}[:=]{_GAP})"
)
_FIELD_MARKS = ("value", "default", "content=", "<string>", "--body")  # it is slow to compile
_FIELD_REACH = 600
_SYNTAXES = {
    # PHP: ["NAME"]=> string(7) "…"    [NAME:private] => …    s:4:"NAME";s:7:"…"
    "dump": rf"(?:{_QUOTE})?(?:(?::[\w\"\\:]{{1,80}})?\]? ?=>(?:{_NEW_LINE}|{_GAP})"
    rf"string(?:\(\d{{1,4}}\))? |;s:\d{{1,4}}:|:[\w:]{{1,80}}\] => )",
    # name="NAME", and the value after an empty line
    "part": rf"\]?{_QUOTE}(?:\r{{0,5}}\ncontent-[^\r\n]{{1,80}}){{0,3}}(?:\r{{0,5}}\n){{2}}",
    # <NAME>…</NAME>
    "element": r"\"?(?: [\w:-]{1,40}=\"[^\"\n]{0,200}\"){0,4}>"
    rf"(?:{_NEW_LINE})?(?:<!\[cdata\[)?",
    # NAME: str = "…"
    "typed": rf"(?:: ?[&\w][\w.\[\]|' ]{{0,30}}|(?: as)? string|\[\w{{0,20}}\]"
    rf"| \{{ get;[ a-z;]{{0,24}}\}}) = "
    rf"(?:\w{{1,20}}\((?:default=)?)?{_QUOTED}",
    # env.NAME || "…"
    "fallback": rf"(?:{_QUOTE}[\])])? (?:\|\||\?\?|or) {_QUOTED}",
    # getenv("NAME", "…")    setNAME("…")
    "argument": rf"(?:{_QUOTE}(?:,{_GAP}(?:with: )?| )|[({{]){_QUOTED}",
    # getByLabel("NAME").fill("…")
    "form": rf"[^\n()]{{0,24}}+\)\.(?:fill|type|send_?keys|setvalue)\({_QUOTED}",
    # - --NAME, and the value as the list's next item    NAMES:, and the value as the first
    "item": rf"(?:{_QUOTE})?(?:,{_NEW_LINE}{_QUOTED}|:?{_NEW_LINE}- )",
    # $ echo $NAME, and the value as its output
    "output": rf"(?:\.txt|\}}?{_QUOTE}|\}})?(?: ?\| ?base64 --?d\w{{0,5}})?{_NEW_LINE}",
    # NAME: >-
    "block": rf": [>|][+-]?{_NEW_LINE}",
    # NAME=…    "NAME": "…"    **NAME:** …
    "assignment": rf"{_OPERATOR}(?:\*\*(?= )|</\w{{1,6}}>)?{_GAP}"
    rf"(?:!!str |<code>|{_WRAPPER}|[\[<](?=\w{{20,200}}+[\]>]))?",
    # | NAME | … |    NAME ...... …
    "cell": rf"[`*]{{0,2}} {_GAP}(?:\||\.{{4,80}}:?) {_GAP}",
}
_SYNTAX = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SYNTAXES.items())


class _NameAndValue(NamedTuple):
    """A name and its possible value, with the text before, between and after them."""

    lead: str
    name: str
    between: str
    value: str
    is_quoted: bool
    following: str

    @property
    def ends_line(self) -> bool:
        return not self.following.partition("\n")[0].strip("\r\"'")

    @property
    def command(self) -> list[str]:
        return self.lead.rpartition("\n")[2].split()[:3]

    @property
    def is_closed(self) -> bool:
        return self.following.startswith(("</", "]]>"))


def secrets_after(view: View, start: int, end: int, kind: str) -> Iterator[tuple[int, int]]:
    """Yield the span of the value of the name at `start:end`, or of each in a list, if secret."""
    text = view.text
    for syntax, position in _value_starts(view.lower, end):
        first, last, is_quoted = _value(view, syntax, position, _FIRST_LOOK)
        if last - first < SHORTEST[kind]:
            continue
        pair = _NameAndValue(
            lead=text[max(0, start - _REACH) : start],
            name=text[start:end],
            between=text[end:position],
            value=text[first:last],
            is_quoted=is_quoted and not (syntax == "sentence" and text[position] == "`"),
            following=text[last : last + 4],
        )
        if _is_reference(pair):
            continue
        is_vague = syntax == "space" and kind == PASSWORD and not _announces_password(pair)
        place = _PLACES[syntax](pair)
        if place and is_secret(pair.value, OPAQUE if is_vague else kind, place):
            first, last, _ = _value(view, syntax, position, LONGEST)
            yield first, last
            is_list = pair.between.rstrip().endswith("[") or pair.between[:1] + syntax == ":item"
            if is_list or text.startswith(_ARROWS, last + 1):
                yield from _further_items(text, last, kind)
            return


def _further_items(text: str, end: int, kind: str) -> Iterator[tuple[int, int]]:
    limit = end + _LONGEST_LIST
    while end < limit and (comma := compiled(_NEXT_ITEM).match(text, end)):
        start, end, _ = read_value(text, comma.end())
        if not is_secret(text[start:end], kind):
            break
        yield start, end


def _value_starts(lower: str, end: int) -> Iterator[tuple[str, int]]:
    """Yield each syntax that may join the name to a value, and where that value starts."""
    following = lower[end : end + 80]
    is_spaced = following.startswith((" ", "\t"))
    is_in_sentence = is_spaced and following[1:2].isalnum() and "=" not in following[:24]
    if not is_in_sentence and (match := _syntax(lower, end)):
        yield match.lastgroup or "field", match.end()
        if not match[0].startswith(":"):
            return
    if following.startswith((" ", ":", "'", "?")):
        yield from _sentences(lower, end)
    if is_spaced:
        rest = following.lstrip(" \t")
        if rest.startswith("\\\n"):
            rest = rest[1:].lstrip()  # a command goes on in the next line
        yield "space", end + len(following) - len(rest)


def _syntax(lower: str, end: int) -> re.Match[str] | None:
    may_be_field = any(map(lower[end : end + _FIELD_REACH].__contains__, _FIELD_MARKS))
    field = compiled(_FIELD).match(lower, end) if may_be_field else None
    return field or compiled(_SYNTAX).match(lower, end)


def _sentences(lower: str, end: int) -> Iterator[tuple[str, int]]:
    """Yield what follows each verb or colon in the rest of the name's clause."""
    clause = compiled(_CLAUSE).match(lower, end)
    rest = lower[end : clause.end() + 1] if clause else ""
    for verb in islice(compiled(_VERB).finditer(rest), _MOST_VERBS):
        gap = lower[end + verb.end() : end + verb.end() + 16]
        yield "sentence", end + verb.end() + len(gap) - len(gap.lstrip())
        if verb[0].endswith(":"):
            break


def _value(view: View, syntax: str, position: int, limit: int) -> tuple[int, int, bool]:
    text = view.text
    if syntax == "element":
        content = text[position : position + _LONGEST_ELEMENT].partition("</")[0]
        content = content.partition("\n")[0]
        return position, position + len(content.removesuffix("]]>").rstrip()), True
    start, end, is_quoted = read_value(text, position, limit)
    groups = not is_quoted and end - start == 4 and compiled(GROUPS).match(text, start)
    if groups and is_grouped(groups[0]):
        return start, groups.end(), False
    if syntax != "space" and " " in text[start : start + 10]:
        if scheme := compiled(_SCHEME).match(view.lower, start):
            return read_value(text, scheme.end(), limit)
    elif text.startswith("{", start) and view.lower.endswith(";pwd=", 0, start):  # ODBC's quotes
        return start + 1, end - text.endswith("}", 0, end), True
    return start, end, is_quoted


def _announces_password(pair: _NameAndValue) -> bool:
    """Whether a password can follow with only a space between: not so in "pass it on"."""
    is_sought = pair.name[0] != "-" and not _SEARCHERS.isdisjoint(pair.command[:2])
    if is_sought or (pair.name == "passwd" and "user" not in pair.lead[-40:]):
        return False
    if pair.name.lower() == "pass":
        return any(word in pair.lead[-40:].lower() for word in ("user", "login", " as "))
    return not pair.name.strip("-0123456789").endswith("secret") or pair.name[0] == "-"


def _is_reference(pair: _NameAndValue) -> bool:
    """Whether the value only points to the secret, as the name of a Kubernetes Secret does."""
    name, value = pair.name, pair.value
    if name.endswith(("secret", "Secret")) and "_" not in name and is_resource_name(value):
        return True
    if len(value) in _GPG_ID_LENGTHS and value.isupper() and is_hex(value):
        return "signing" in (pair.lead[-8:] + name).lower()
    return pair.lead.endswith("checksum/")


# A function for each syntax returns the value's place (DATA, CODE or PROSE), or None to reject it.


def _place_in_assignment(pair: _NameAndValue) -> str | None:
    lead, name, value = pair.lead.rpartition("\n")[2], pair.name, pair.value
    if pair.between.endswith(("[", "<")) and not pair.is_quoted:
        return CODE if has_digit(value) and "_" not in value else None  # <api_key> is a slot
    if pair.is_quoted:
        is_label = value.istitle() and value.isalpha() and ":" in pair.between
        return CODE if is_label and not lead.strip(" \t\"'") else DATA  # "password": "Passwort"
    if pair.between == ":" and lead.endswith(":"):  # a part of an ARN or of a cache's key
        return None
    if pair.between == "=":
        is_property = lead.endswith(".") and not lead.endswith("self.") and pair.ends_line
        is_listed = lead.endswith((";", "?", "&"))
        in_dsn = "user=" in lead and "," not in lead
        is_shell = name.isupper() or name.startswith("-")
        return DATA if is_property or is_listed or in_dsn or is_shell else CODE
    is_yaml = pair.between == ": " and pair.ends_line and not lead.strip(" +-")
    is_word = value.isalpha() and value.islower() and len(value) >= _SHORTEST_WORD
    return DATA if is_yaml and is_word else CODE


def _place_after_space(pair: _NameAndValue) -> str:
    if pair.name.startswith("-"):
        is_plain = pair.ends_line and pair.value.islower()
        return DATA if pair.is_quoted or is_plain else PROSE
    is_netrc = pair.name == "password" and "machine " in pair.lead and "login " in pair.lead
    is_keyword = pair.name.isupper() and pair.is_quoted
    return DATA if is_netrc or is_keyword else PROSE


def _place_in_argument(pair: _NameAndValue) -> str | None:
    if pair.between in ("(", "{"):
        if pair.name.lower().startswith(_GETTERS):
            return None
        return DATA if pair.name.lower().startswith(("set", "with")) else PROSE
    if pair.name.startswith("--"):
        return PROSE
    if pair.following.lstrip("\\\"' ").startswith("]") and "[" in pair.lead[-3:]:
        is_pair = compiled(_OPENING_PAIR).search(pair.lead) or is_mixed_case(pair.value[1:])
        return PROSE if is_pair and not secret_kind(pair.value) else None  # not a list of names
    if compiled(_OPENING_ARGUMENT).search(pair.lead):
        return PROSE
    is_set = "with:" in pair.between or ("," not in pair.between and "set" in pair.command)
    is_set = is_set or pair.lead.lower().endswith('"set" "')  # as Redis logs a command
    return PROSE if is_set else None


def _place_in_element(pair: _NameAndValue) -> str | None:
    is_opening = compiled(_OPENING_TAG).search(pair.lead)
    if not is_opening or "<" in pair.value:
        return None
    return DATA if pair.is_closed else PROSE  # unclosed, it may be a slot in a usage line


def _place_in_output(pair: _NameAndValue) -> str | None:
    is_alone = pair.ends_line and set(pair.value).isdisjoint(":/")
    return PROSE if is_alone and not _PRINTING_PROGRAMS.isdisjoint(pair.command) else None


def _place_in_sentence(pair: _NameAndValue) -> str | None:
    """The words before the value have to be about the secret, unlike "the token's owner is"."""
    middle = words(pair.between)
    said = (pair.lead[-60:] + pair.between).lower()
    if middle[-1:] == ["to"] and not any(change in said for change in _CHANGES):
        return None
    aside = [word for word in middle if word not in _FILLER_WORDS]
    is_about_it = not aside or aside[0] in _ASIDE_STARTS or pair.between.startswith((" (", " to "))
    if not is_about_it or (len(aside) == 2 and aside[1] in _LABELS and ":" in pair.between):
        return None
    is_given = pair.is_quoted or (middle == ["is"] and _ends_with_a_noun(pair))
    return DATA if is_given and middle[-1:] in (["is"], ["was"]) else PROSE


def _ends_with_a_noun(pair: _NameAndValue) -> bool:
    """True for "my password is swordfish", and false for "the password is stored"."""
    word, owners = pair.value, words(pair.lead[-30:])[-2:]
    is_last = pair.ends_line or pair.following.startswith((". ", ".\n")) or pair.following == "."
    is_owned = pair.name.lower() == "password" and not _POSSESSIVES.isdisjoint(owners)
    is_word = word.isalpha() and len(word) >= _SHORTEST_WORD
    return is_last and is_owned and is_word and not word.lower().endswith(_ADJECTIVE_ENDINGS)


def _place_in_item(pair: _NameAndValue) -> str | None:
    is_list = pair.between.startswith(":") and pair.name.lower().endswith(("keys", "tokens"))
    return PROSE if is_list or pair.name.startswith("--") else None


_PLACES: dict[str, Callable[[_NameAndValue], str | None]] = {
    "assignment": _place_in_assignment,
    "space": _place_after_space,
    "argument": _place_in_argument,
    "element": _place_in_element,
    "sentence": _place_in_sentence,
    "cell": lambda pair: None if "{{" in pair.lead[-60:] else PROSE,  # a template's pipe
    "form": lambda pair: PROSE,
    "output": _place_in_output,
    "item": _place_in_item,
    "field": lambda pair: DATA if pair.is_quoted or "=" not in pair.between else CODE,
    "typed": lambda pair: PROSE if "(" in pair.between else DATA,
    "part": lambda pair: DATA if "; name=" in pair.lead[-40:] else None,
    **dict.fromkeys(("dump", "fallback", "block"), lambda pair: DATA),
}
