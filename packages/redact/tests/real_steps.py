"""The steps of real transcripts as plain text: each message, and each call with its output."""

import json

CALLS = {"tool_use", "function_call", "custom_tool_call", "local_shell_call"}
RESULTS = {"tool_result", "function_call_output", "custom_tool_call_output"}


def real_steps(corpus):
    return [step for file in sorted(corpus.rglob("*.jsonl")) for step in _steps(file) if step]


def _steps(file):
    calls = {}
    for block in _blocks(file):
        if block.get("type") in CALLS:
            given = block.get("input") or block.get("arguments") or block.get("action")
            calls[block.get("call_id") or block.get("id")] = _text(given)
        elif block.get("type") in RESULTS:
            call = calls.pop(block.get("call_id") or block.get("tool_use_id"), "")
            yield call + "\n" + _text(block.get("content") or block.get("output"))
        else:
            yield _text(block.get("text") or block.get("thinking") or block.get("content"))
    yield from calls.values()


def _blocks(file):
    for line in file.read_bytes().splitlines():
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if record.get("type") == "response_item":
            yield record["payload"]
        elif isinstance(record.get("message"), dict):
            content = record["message"].get("content") or []
            yield from [{"text": content}] if isinstance(content, str) else content


def _text(value):
    if isinstance(value, dict):
        value = [item for name, item in value.items() if name != "type"]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""
