"""The lines of a Claude Code transcript, as far as they are used. Other fields are not decoded."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hardwon_transcripts.files import Count, Skipped, Struct, decode_lines


class CacheWrites(Struct):
    ephemeral_1h_input_tokens: Count | None = 0


class Counts(Struct):
    input_tokens: Count | None = 0
    output_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation: CacheWrites | None = None


class Iteration(Counts):
    """One run of a model within a reply."""

    type: str | None = ""
    model: str | None = ""


class ServerTools(Struct):
    web_search_requests: Count | None = 0


class ReplyUsage(Counts):
    speed: str | None = ""
    server_tool_use: ServerTools | None = None
    iterations: list[Iteration] | None = None


class Text(Struct):
    text: str = ""


class Block(Struct):
    """A block of a message, without what a tool returned."""

    type: str = ""
    text: str | None = ""
    name: str = ""
    input: object = None


class ContentBlock(Block):
    id: str = ""
    tool_use_id: str = ""
    content: str | list[Text] | Text | None = None
    is_error: bool | None = False


Content = msgspec.Raw | str | Sequence[Block] | None


class Reply(Struct):
    id: str | None = ""
    model: str | None = ""
    usage: ReplyUsage | None = None
    if TYPE_CHECKING:
        content: Content = None
    else:  # seldom needed, so it is left for `blocks_of` to decode
        content: msgspec.Raw = None


class Message(Reply):
    content: str | list[ContentBlock] | None = None


class BlockingError(Struct, rename="camel"):
    blocking_error: str = ""
    command: str = ""


class ModelCall(Struct):
    """Compaction's request (`sent`) and its answer (`came`) are on two lines."""

    type: str = ""
    sent: Reply | None = None
    came: Reply | None = None


class Attachment(ModelCall, rename="camel"):
    hook_name: str = ""
    hook_event: str = ""
    tool_use_id: str = msgspec.field(default="", name="toolUseID")
    blocking_error: BlockingError | str | None = None
    command: str | None = ""
    stderr: str | None = ""
    message: object = None
    prompt: str | list[ContentBlock] | None = None
    command_mode: str = ""


class Origin(Struct, rename="camel"):
    session_id: str = ""


class Decision(Struct):
    source: str = ""


class LogLine(Struct, rename="camel"):
    """What `usage` needs of a line."""

    type: str = ""
    uuid: str | None = ""
    session_id: str | None = ""
    timestamp: str | None = ""
    cwd: str | None = ""
    request_id: str | None = ""
    is_sidechain: bool | None = False
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    ai_title: str | None = ""
    custom_title: str | None = ""
    forked_from: Origin | str | None = None
    message: Reply | None = None
    attachment: ModelCall | None = None


class FullLogLine(LogLine, rename="camel"):
    message: Message | None = None
    attachment: Attachment | None = None
    version: str = ""
    subtype: str = ""
    content: object = None
    prevented_continuation: bool | None = False
    stop_reason: object = None
    hook_errors: object = None
    tool_denial_kind: str | None = ""
    permission_decision: Decision | str | None = None


# Not strict, as gateways give counts such as 5.0 and "5".
_LINES = msgspec.json.Decoder(LogLine, strict=False)
_FULL_LINES = msgspec.json.Decoder(FullLogLine, strict=False)
_CONTENT = msgspec.json.Decoder(str | list[Block] | None, strict=False)


def read_lines(path: Path, skipped: list[Skipped], *, full: bool) -> Iterator[LogLine]:
    if full:
        return decode_lines(path, _FULL_LINES, _is_used, skipped)
    return decode_lines(path, _LINES, _is_used, skipped)


def blocks_of(content: Content) -> Sequence[Block]:
    try:
        decoded = _CONTENT.decode(content) if isinstance(content, msgspec.Raw) else content
    except (ValueError, msgspec.MsgspecError, RecursionError):  # a full reading reports it
        return []
    return [Block("text", decoded)] if isinstance(decoded, str) else decoded or []


def text_of(content: str | list[Text] | Text | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.text for part in content if part.text)
    return content.text if isinstance(content, Text) else content or ""


def _is_used(line: dict[str, object]) -> bool:
    attachment = line.get("attachment")
    of_hook = isinstance(attachment, dict) and str(attachment.get("type")).startswith("hook_")
    return of_hook or line.get("type") in ("user", "assistant")
