"""The same misuse of a tool that is not the shell."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hardwon_reflect import excerpts, tuning
from hardwon_reflect._drafting.digest import Digest
from hardwon_reflect._drafting.evidence import label
from hardwon_reflect._drafting.groups import by_name, commonest, session_count, shared, spans
from hardwon_reflect._drafting.instructions import term
from hardwon_reflect._drafting.masking import masked
from hardwon_reflect._drafting.sightings import Kind, Problem, Project, Sighting
from hardwon_reflect._fixes.known import KnownError, known_error, known_problems
from hardwon_reflect.excerpts import code
from hardwon_reflect.phrases import listing
from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.signatures import error_signature

_RETRY_WITHIN = 4  # calls
_ERROR_CHARS = 1000
# These say nothing about how the tool was used.
_BAD_LUCK = (
    r"(?i)timed? ?out|status code|econn|enoent|fetch failed|lock file|rate limit|unknown process"
    r"|not connected|socket|could not be parsed|interrupted|overloaded|certificate"
)
_UNEXPECTED = r"unexpected parameter `(\w+)`"
_REQUIRED = (  # in the words of Claude Code, of zod and of pydantic
    r"required parameter `(\w+)`|(\w+)`? is required"
    r'|"path": \[\s*"(\w+)"\s*\],\s*"message": "Required"|(\w+)\n  Field required'
)
_LIMIT = r'(?s)"maximum": (\d+).*?"path": \[\s*"(\w+)"'
_NO_SKILL = r"Unknown skill: ([\w:.-]*\w)|Agent type '([\w:.-]+)' not found"
_REJECTS = r"(?i)not supported|unsupported|invalid|unknown|not allowed|not available"


class Misuse(NamedTuple):
    tool: str
    rule: str = ""  # as far as one case shows it
    terms: tuple[str, ...] = ()
    instead: str = ""  # the value with which the tool then worked
    otherwise: str = ""  # ends the rule if there is no such value
    unexpected: tuple[str, ...] = ()  # parameters
    required: tuple[str, ...] = ()


def find(digest: Digest) -> Iterator[Sighting[KnownError] | Sighting[Misuse]]:
    for call in digest.tool_failures:
        # A slip with an edit and a wrong guess at a file are put right at the next call.
        is_slip = call.category in ("edit", "read", "search")
        if found := known_error("tool", call, digest) or (not is_slip and _misuse(call, digest)):
            yield found


def _misuse(call: ToolCall, digest: Digest) -> Sighting[Misuse] | None:
    tool = label(call.tool.rpartition("__")[2])
    # A signature is cut short, after which no secret in it could be recognised.
    text = masked(call.output[: 2 * _ERROR_CHARS])[:_ERROR_CHARS]
    retries = (c for c in digest.after(call)[:_RETRY_WITHIN] if c.tool == call.tool)
    retry = next((other for other in retries if other.status == "ok"), None)
    unexpected = tuple(re.findall(_UNEXPECTED, text))
    required = tuple("".join(groups) for groups in re.findall(_REQUIRED, text))
    if unexpected or required:
        name, misuse = "parameters", Misuse(tool, unexpected=unexpected, required=required)
    elif found := re.search(_LIMIT, text):
        rule = f"Keep the {code(found[2])} of the {tool} tool at or below {found[1]}"
        name, misuse = found[2], Misuse(tool, rule, (term(tool), term(found[1])))
    elif rejected := _rejected_value(call, text):
        key, name = rejected
        noun = f"the {code(key)} {code(name)}" if call.category == "mcp" else ""
        rule = f"Do not call the {code(tool)} tool with {noun}: it is not supported"
        rule = rule if noun else f"There is no {code(name)} {key.replace('_', ' ')}"
        instead = _arguments(retry).get(key, "") if retry else ""
        misuse = Misuse(tool, rule, (term(name), r"\bno|n't"), label(instead))
        misuse = misuse._replace(otherwise="" if noun else ": do that work with the other tools")
    elif found := re.match(rf"{re.escape(tool)} ((?:takes|needs|requires) [^.\n]*)\.", text):
        rule = f"The {code(tool)} tool {excerpts.one_line(found[1])}"
        name, misuse = error_signature(text), Misuse(tool, rule, (term(tool),))
    elif not re.search(_BAD_LUCK, text):
        name, misuse = error_signature(text) or text.partition("\n")[0], Misuse(tool)
    else:
        return None
    error = " ".join(call.output.split("\n")[:3])
    return digest.sighting((tool, name), misuse, call, error, worked=retry)


def _arguments(call: ToolCall) -> dict[str, str]:
    """Those whose value is one word."""
    return dict(re.findall(r"(?m)^(\w+): ([\w:.-]{2,60})$", call.arguments[: 10 * _ERROR_CHARS]))


def _rejected_value(call: ToolCall, text: str) -> tuple[str, str] | None:
    """The argument whose value the error quotes, and calls unknown or unsupported."""
    if not (re.search(_REJECTS, text) or re.search(_NO_SKILL, text)):
        return None
    for key, value in _arguments(call).items():
        quoted = re.search(rf"""(?:['"`]|skill: ){re.escape(value)}(?![\w:-])""", text)
        if quoted and (key in text or key in ("skill", "subagent_type")):
            return key, label(value)
    return None


def group(found: list[Sighting[Any]], project: Project) -> Iterator[Problem]:
    yield from known_problems([s for s in found if isinstance(s.detail, KnownError)])
    misuses: list[Sighting[Misuse]] = [s for s in found if isinstance(s.detail, Misuse)]
    for name, cases in by_name(misuses).items():
        if session_count(cases) < tuning.DRAFT_SESSIONS:
            continue
        misuse = commonest(case.detail for case in cases)[0]
        title, terms = _parameters(cases) if name[1] == "parameters" else misuse[1:3]
        fuller = [c.detail.instead for c in cases if c.detail.instead.endswith(f":{name[1]}")]
        instead = "".join([*fuller, *shared(cases, lambda case: case.instead)][:1])
        error = "".join(spans([cases[-1].evidence.error]))
        yield Problem(
            name,
            cases,
            title or f"{code(name[0])} keeps failing: {error}",
            f"{code(name[0])} failed {{often}}: {error}.",
            title and title + (f": use {code(instead)}." if instead else f"{misuse.otherwise}."),
            # The error itself sets the agent right, so two slips are not yet worth a line.
            ready=bool(title) and (bool(instead) or session_count(cases) >= tuning.HABIT_SESSIONS),
            terms=terms,
        )


def _parameters(cases: Sequence[Sighting[Misuse]]) -> tuple[str, tuple[str, ...]]:
    tool = cases[0].detail.tool
    required = listing(spans(name for case in cases for name in case.detail.required))
    unknown = listing(spans(name for case in cases for name in case.detail.unexpected), "or")
    facts = [f"needs {required}"] * bool(required) + [f"has no {unknown} parameter"] * bool(unknown)
    rule = f"Check the schema of the {tool} tool before you call it: it {', and '.join(facts)}"
    return rule, (term(tool), "schema|parameter")


KIND = Kind(find, group, details=(KnownError, Misuse), travels=True)
