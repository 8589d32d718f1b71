"""A session as `opencode export` prints it: one JSON document with `info` and `messages`."""

import json
from pathlib import Path

import msgspec

from hardwon_transcripts._payloads import mapping, objects, text
from hardwon_transcripts.agents.opencode.connection import Unreadable
from hardwon_transcripts.agents.opencode.messages import Conversation, Thread, moment, tokens
from hardwon_transcripts.files import Struct

MAX_BYTES = 512 * 2**20  # an export is held in memory whole
_OPENING_BYTES = 256


class _Export(Struct):
    info: msgspec.Raw
    messages: list[msgspec.Raw]


def looks_like_export(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).replace(b"\0", b"")  # PowerShell writes UTF-16
    return b'"info"' in opening or b'"messages"' in opening


def read_thread(path: Path) -> Thread:
    export, decode = _load(path), Conversation("", 0.0, None).decode
    info = decode(bytes(export.info))
    if not (key := text(info, "id")):
        raise Unreadable("not a session that OpenCode exported")
    first = decode(bytes(export.messages[0])) if export.messages else {}
    created = moment(mapping(info, "time").get("created"), 0.0)
    return Thread(
        key,
        text(info, "parentID"),
        text(mapping(info, "fork"), "sessionID"),
        text(info, "directory") or text(mapping(info, "location"), "directory"),
        created,
        moment(mapping(mapping(first, "info") or first, "time").get("created"), created),
    )


def fill(path: Path, conversation: Conversation) -> Conversation:
    export = _load(path)
    info = conversation.decode(bytes(export.info))
    conversation.title = text(info, "title")
    if "location" in info:  # version 2
        conversation.totals = tokens(mapping(info, "tokens"))
    for number, raw in enumerate(export.messages):
        message = conversation.decode(bytes(raw))
        fields = mapping(message, "info") or message
        key = text(fields, "id") or f"{text(info, 'id')}:{number}"
        conversation.add_message(key, text(fields, "role", "type"), fields)
        for part in objects(message.get("parts")):
            conversation.add_part(key, part)
    return conversation


def _load(path: Path) -> _Export:
    if path.stat().st_size > MAX_BYTES:
        raise Unreadable(f"an export larger than {MAX_BYTES // 2**20} MB; name the database")
    data = path.read_bytes()
    if (encoding := json.detect_encoding(data)) != "utf-8":
        data = data.decode(encoding, "replace").encode()
    try:
        return msgspec.json.decode(data, type=_Export)
    except msgspec.ValidationError:
        raise Unreadable("not a session that OpenCode exported") from None
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Unreadable("not valid JSON") from None
