"""Tells the user's own words from what a harness puts before them, or sends in their name."""

import re

_MOST_ELEMENTS = 10
# A wrapper such as Conductor's <system_instruction>. HTML's own tags have neither `_` nor `-`.
_ELEMENT = r"<([a-z]+(?:[_-][a-z]+)+|heartbeat)(?: [^<>]{0,300})?>"
_PLAN = "Implement the following plan:"
_NOTICES = ("Operation stopped by hook:", "This session is being continued", "Stop hook says")


def own_words(prompt: str) -> str:
    """What the user typed. Nothing, if a harness wrote it all."""
    text = prompt.strip()
    for _ in range(_MOST_ELEMENTS):
        if not (element := re.match(_ELEMENT, text)):
            break
        text = text.partition(f"</{element[1]}>")[2].lstrip()
    return "" if text.startswith((_PLAN, *_NOTICES)) else text


def title(prompt: str) -> str:
    """What a prompt is about: the user's words, or the plan that they approved."""
    return (
        prompt.removeprefix(_PLAN).lstrip("# \r\n")
        if prompt.startswith(_PLAN)
        else own_words(prompt)
    )
