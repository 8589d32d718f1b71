"""The lines of a Codex rollout, as far as they are used. Other fields are not decoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hardwon_transcripts.files import Count, Skipped, Struct, decode_lines, parse_leniently


class TokenUsage(msgspec.Struct, gc=False, frozen=True):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0


class Counts(Struct):
    total_token_usage: TokenUsage | None = None
    last_token_usage: TokenUsage | None = None


class Duration(Struct):
    secs: Count = 0
    nanos: Count = 0


class Item(Struct):
    """Something that Codex reports as completed: a command, a patch, a prompt and so on."""

    type: str = ""
    id: str = ""
    status: str | None = ""
    command: object = None
    cwd: str | None = ""
    aggregated_output: str | None = ""
    exit_code: int | None = None
    duration: Duration | float | str | None = None
    changes: object = None
    stderr: str | None = ""
    server: str = ""
    tool: str = ""
    arguments: object = None
    result: object = None
    error: object = None
    content: object = None
    fragments: object = None


class Git(Struct):
    repository_url: str | None = ""


class ThreadSettings(Struct):
    service_tier: str | None = ""


class Payload(Struct):
    """What `usage` needs of a payload."""

    type: str = ""
    model: str | None = ""
    turn_id: str | None = ""
    info: Counts | None = None
    usage: TokenUsage | None = None
    response_id: str | None = ""
    thread_settings: ThreadSettings | None = None
    action: object = None
    role: str = ""
    if TYPE_CHECKING:
        content: object = None
        message: object = None
    else:  # seldom needed, so they are left for `text_of` to decode
        content: msgspec.Raw = None
        message: msgspec.Raw = None


class FullPayload(Payload):
    id: str | None = ""
    cwd: str | None = ""
    name: str | None = ""
    namespace: str | None = ""
    call_id: str | None = ""
    arguments: object = None
    input: object = None
    output: object = None
    content: object = None
    message: object = None
    item: Item | None = None
    exit_code: int | None = None
    aggregated_output: str | None = ""
    # Of `session_meta`:
    session_id: str | None = ""
    timestamp: str | None = ""
    git: Git | None = None
    source: object = None
    forked_from_id: str | None = ""
    parent_thread_id: str | None = ""
    history_base: object = None
    subagent_history_start_ordinal: int | None = None


class RolloutLine(Struct):
    type: str = ""
    timestamp: str | None = ""
    ordinal: int | None = None
    payload: Payload | None = None


class FullRolloutLine(RolloutLine):
    payload: FullPayload | None = None


# Not strict, as gateways give counts such as 5.0 and "5".
_LINES = msgspec.json.Decoder(RolloutLine, strict=False)
_FULL_LINES = msgspec.json.Decoder(FullRolloutLine, strict=False)
_BARE_LINES = msgspec.json.Decoder(FullPayload, strict=False)
_USED = (
    "session_meta", "turn_context", "token_usage_record", "token_count", "user_message",
    "function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output",
    "CommandExecution", "FileChange", "McpToolCall", "UserMessage", "HookPrompt",
)  # fmt: skip


def read_lines(path: Path, skipped: list[Skipped], *, full: bool) -> Iterator[RolloutLine]:
    if full:
        return decode_lines(path, _FULL_LINES, _is_used, skipped)
    return decode_lines(path, _LINES, _is_used, skipped)


def read_bare_lines(path: Path, skipped: list[Skipped]) -> Iterator[RolloutLine]:
    """The oldest format, which has a header and then items without an envelope."""
    for payload in decode_lines(path, _BARE_LINES, _is_used, skipped):
        is_header = payload.id and not payload.type
        kind = "session_meta" if is_header else "response_item"
        yield FullRolloutLine(kind, payload.timestamp, None, payload)


def text_of(value: object) -> str:
    """The text in a string, a list of blocks, or an object that holds either."""
    if isinstance(value, str):
        return value
    if isinstance(value, msgspec.Raw):
        try:
            return text_of(msgspec.json.decode(value))
        except (ValueError, msgspec.MsgspecError, RecursionError):  # a full reading reports it
            return ""
    if isinstance(value, dict):
        return text_of(value.get("text") or value.get("content") or value.get("message"))
    return "\n".join(filter(None, map(text_of, value))) if isinstance(value, list) else ""


def json_object(text: object) -> dict[str, object]:
    """The object that `text` holds as JSON, or an empty one."""
    if isinstance(text, str) and text.lstrip().startswith("{"):
        try:
            text = msgspec.json.decode(text)
        except (ValueError, msgspec.MsgspecError, RecursionError):
            text = parse_leniently(str(text))
    return text if isinstance(text, dict) else {}


def _is_used(line: dict[str, object]) -> bool:
    payload = json_object(line.get("payload"))
    return any(
        part.get("type") in _USED for part in (line, payload, json_object(payload.get("item")))
    )
