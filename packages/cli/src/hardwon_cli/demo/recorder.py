"""Writes a script down as Claude Code or Codex would have, so that the real reader can read it."""

import json
import os
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from hardwon_cli.demo.story import Script, StoryAction

_Line = dict[str, object]
_STEP = timedelta(seconds=12)
_FIRST_CONTEXT, _GROWTH = 21_000, 2_600  # tokens
_REJECTION = (
    "The user doesn't want to proceed with this tool use. "
    "The user provided the following reason for the rejection: "
)


def record(script: Script, project: Path, claude: Path, codex: Path, now: datetime) -> None:
    session = str(uuid.uuid5(uuid.NAMESPACE_OID, script.prompt))
    start = now - timedelta(days=script.days_ago)
    if script.agent == "codex":
        name = f"rollout-{start:%Y-%m-%dT%H-%M-%S}-{session}.jsonl"
        path = codex / "sessions" / f"{start:%Y/%m/%d}" / name
        lines = _codex(script, session, project)
    else:
        path = claude / project.name / f"{session}.jsonl"
        lines = _claude_code(script, session, project)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for number, line in enumerate(lines):
            time = start + number * _STEP
            file.write(json.dumps({"timestamp": time.isoformat(), **line}) + "\n")
    os.utime(path, (time.timestamp(), time.timestamp()))


def _claude_code(script: Script, session: str, project: Path) -> Iterator[_Line]:
    def line(kind: str, key: str, **message: object) -> _Line:
        common = {"sessionId": session, "cwd": str(project), "version": "2.1.358"}
        return {"type": kind, "uuid": f"{session}-{kind}-{key}", **common, "message": message}

    yield line("user", "prompt", content=script.prompt)
    for number, action in enumerate(script.actions):
        call = f"{session}-{number}"
        if action.kind == "prompt":
            yield line("user", call, content=action.subject)
            continue
        tool, arguments = "Bash", {"command": action.subject}
        if action.kind == "tool":
            tool, arguments = "Skill", {"skill": action.subject}
        if action.kind in ("read", "edit"):
            tool, arguments = action.kind.title(), {"file_path": str(project / action.subject)}
        usage = {
            "input_tokens": 12,
            "output_tokens": 240,
            "cache_creation_input_tokens": _GROWTH if number else _FIRST_CONTEXT,
            "cache_read_input_tokens": number and _FIRST_CONTEXT + (number - 1) * _GROWTH,
        }
        use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
        yield line("assistant", call, id=call, model="claude-opus-4-7", usage=usage, content=[use])
        lead = f"Exit code {action.exit_code}\n" if action.exit_code and tool == "Bash" else ""
        lead = _REJECTION if action.kind == "rejected" else lead
        result: _Line = {"tool_use_id": call, "content": lead + action.output}
        result |= {"is_error": bool(lead or action.exit_code)}
        yield line("user", call, content=[{"type": "tool_result", **result}])


def _codex(script: Script, session: str, project: Path) -> Iterator[_Line]:
    def line(kind: str, **payload: object) -> _Line:
        return {"type": kind, "payload": payload}

    yield line("session_meta", id=session, cwd=str(project))
    yield line("turn_context", model="gpt-5.5")
    yield line("event_msg", type="user_message", message=script.prompt)
    for number, action in enumerate(script.actions):
        call = f"{session}-{number}"
        context = _FIRST_CONTEXT + number * _GROWTH
        cached = number and context - _GROWTH
        usage = {"input_tokens": context, "cached_input_tokens": cached, "output_tokens": 240}
        yield line("token_usage_record", response_id=call, usage=usage)
        yield line("response_item", call_id=call, **_codex_call(action))
        output = f"Process exited with code {action.exit_code}\nOutput:\n{action.output}"
        yield line("response_item", type="function_call_output", call_id=call, output=output)


def _codex_call(action: StoryAction) -> dict[str, str]:
    if action.kind == "edit":
        patch = f"*** Begin Patch\n*** Update File: {action.subject}\n*** End Patch"
        return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
    command = f"cat {action.subject}" if action.kind == "read" else action.subject
    return {
        "type": "function_call",
        "name": "exec_command",
        "arguments": json.dumps({"cmd": command}),
    }
