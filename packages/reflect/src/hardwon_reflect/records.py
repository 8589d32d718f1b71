"""Drafts and their evidence, as stored in `latest.json`. All text in them is redacted."""

from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    computed_field,
    model_validator,
)

from hardwon_reflect.guards.triggers import Trigger, described, read_triggers
from hardwon_reflect.phrases import count
from hardwon_transcripts.agents import registry

DraftKind = Literal[
    "command",
    "path",
    "tool",
    "check",
    "blocked",
    "said",
    "stop_hook",
    "failing_hook",
    "code_map",
    "long_task",
]
"""The registry of kinds: each is the module of that name in `_kinds`."""

HOOK_SETTINGS = registry.DEFAULT.hook_settings
"""The target of a `failing_hook` draft. A lesson records it and never edits it."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Mistake(Record):
    """What it takes to recognise a draft's problem in other sessions."""

    kind: DraftKind
    keys: tuple[str, ...] = ()  # error signatures, what was blocked, a hook, or `seen:` and an id
    programs: tuple[str, ...] = ()  # a session that ran one of these had the chance to make it


class Tally(Record):
    """Of the sessions that had the chance to make a mistake, how many made it."""

    hits: int
    chances: int


Triggers = Annotated[
    tuple[Trigger, ...],
    PlainValidator(read_triggers),
    PlainSerializer(lambda triggers: [trigger.fields for trigger in triggers]),
]


class Guard(Record):
    """What could stop a draft's mistake, and what that would have done in the period read."""

    triggers: Triggers
    failed: int  # commands that it would have stopped, and that failed
    worked: int  # those that it would have stopped although they worked

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        return (
            f"A guard on {described(self.triggers)} would have stopped "
            f"{count(self.failed, 'failed command')}, and {self.worked or 'none'} that worked."
        )


class Example(Record):
    """One occurrence of a problem."""

    session: str
    call_id: str = ""
    failed: str  # the command, or the tool or hook
    error: str = ""
    worked: str = ""  # the command that then succeeded, if one was seen


class Draft(Record):
    """A proposed lesson."""

    id: str  # stays the same from run to run
    aliases: tuple[str, ...] = ()  # the ids that it would have on other evidence of the problem
    kind: DraftKind
    title: str
    happened: str  # what went wrong, in a sentence or two
    change: str  # what to change
    rule: str  # one line for the instruction file; empty where the user must supply the fix
    ready: bool = False  # we stand behind the rule. Otherwise it is a lead, which needs your words
    by_agent: bool = False  # an agent proposed it, in its own words
    written_in: str = ""  # the instruction file that has this rule already
    target: str  # relative to the project, or starting with `~/`
    project: str  # empty for a problem seen in several projects
    projects: tuple[str, ...] = ()  # every project that it was seen in
    sessions: tuple[str, ...]
    agents: tuple[str, ...]
    has_fix: bool  # the rule comes from what worked, a well-known error or the user's own words
    count: int  # how often it happened
    spared: int = 0  # the failed calls that it would have spared, and no ready draft before it
    last_seen: float = 0
    calls: int  # the tool calls that it cost
    tokens: int  # the tokens that it cost
    examples: tuple[Example, ...] = ()
    mistake: Mistake
    before: Tally  # in the period that was read
    guard: Guard | None = None  # if the call alone shows the mistake

    @model_validator(mode="before")
    @classmethod
    def _with_tier(cls, fields: object) -> object:
        """A report of version 1 has no tiers. Its drafts with a fix count as ready."""
        if isinstance(fields, dict) and "ready" not in fields:
            return {**fields, "ready": fields.get("has_fix", False)}
        return fields
