"""Which calls change files, and what the agent looked at before the first of them."""

from collections.abc import Sequence
from itertools import chain

from hardwon_transcripts.commands import categories
from hardwon_transcripts.events import ToolCall


def searches_before_edit(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """The searches and reads before the first try at an edit. Empty if no edit ever went in."""
    edits = (position for position, call in enumerate(calls) if is_edit(call))
    first = next(edits, None)
    if first is None or not any(took_effect(calls[i]) for i in chain([first], edits)):
        return []
    return [call for call in calls[:first] if call.category in ("read", "search")]


def is_edit(call: ToolCall) -> bool:
    """Whether the call sets out to change a file, by a tool or in the shell."""
    if call.category in ("test", "build", "lint"):  # `sed -i ... && pytest` is named for its test
        does_more = len(call.programs) != 1 or bool(call.paths)
        return does_more and "edit" in categories(call.command)
    return call.category == "edit"


def took_effect(edit: ToolCall) -> bool:
    if edit.status == "failed":
        return edit.category != "edit"  # it was the check after the edit that failed
    return edit.status not in ("blocked", "cancelled")
