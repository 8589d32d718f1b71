"""Writes small Claude Code and Codex transcripts, line by line, in the agents' formats."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

DAY = 86_400
REJECTION = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it "
    "was a file edit, the new_string was NOT written to the file)."
)


def new_id(prefix=""):
    return prefix + str(uuid.uuid4())


class Transcript:
    def __init__(self, cwd, session=None, start=None):
        self.cwd = str(cwd)
        self.session = session or new_id()
        self.time = time.time() - DAY if start is None else start
        self.lines = []

    def stamp(self, step=2):
        self.time += step
        return datetime.fromtimestamp(self.time, UTC).isoformat().replace("+00:00", "Z")

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(line) + "\n" for line in self.lines), encoding="utf-8")
        return path


class Claude(Transcript):
    version = "2.1.358"

    def line(self, kind, **fields):
        common = {"uuid": new_id(), "sessionId": self.session, "cwd": self.cwd}
        stamp = {"timestamp": self.stamp(), "version": self.version}
        self.lines.append({"type": kind, **common, **stamp, **fields})
        return self

    def prompt(self, text, **fields):
        return self.line("user", message={"role": "user", "content": text}, **fields)

    def reply(self, *blocks, message_id=None, model="claude-sonnet-4-5", **usage):
        usage = {"input_tokens": 100, "output_tokens": 10, **usage}
        message = {"id": message_id or new_id("msg_"), "model": model, "usage": usage}
        return self.line("assistant", message={**message, "content": list(blocks)})

    def tool(self, name, arguments, output="ok", *, error=False, **fields):
        self.last_call = new_id("toolu_")
        self.reply({"type": "tool_use", "id": self.last_call, "name": name, "input": arguments})
        result = {"tool_use_id": self.last_call, "content": output, "is_error": error}
        return self.line("user", message={"content": [{"type": "tool_result", **result}]}, **fields)

    def shell(self, command, output="ok", code=0):
        lead = f"Exit code {code}\n" if code else ""
        return self.tool("Bash", {"command": command}, lead + output, error=bool(code))

    def read(self, path, output="text"):
        return self.tool("Read", {"file_path": f"{self.cwd}/{path}"}, output)

    def edit(self, path="app.py"):
        return self.tool("Edit", {"file_path": f"{self.cwd}/{path}", "new_string": "x"})

    def rejected(self, command, reason=""):
        why = f" The user provided the following reason for the rejection: {reason}" * bool(reason)
        return self.tool("Bash", {"command": command}, REJECTION + why, error=True)

    def attachment(self, kind, **fields):
        return self.line("attachment", attachment={"type": kind, **fields})

    def write(self, projects=None, name=None):
        projects = projects or Path.home() / ".claude" / "projects"
        return self.save(projects / "-some-project" / (name or f"{self.session}.jsonl"))


class Codex(Transcript):
    def __init__(self, cwd, session=None, start=None, model="gpt-5", **meta):
        super().__init__(cwd, session, start)
        self.total = {"input_tokens": 0, "cached_input_tokens": 0, "output_tokens": 0}
        self.line("session_meta", id=self.session, cwd=self.cwd, timestamp=self.stamp(0), **meta)
        self.line("turn_context", model=model, cwd=self.cwd)

    def line(self, kind, **payload):
        step = 2 if self.lines else 0
        self.lines.append({"timestamp": self.stamp(step), "type": kind, "payload": payload})
        return self

    def prompt(self, text):
        return self.line("event_msg", type="user_message", message=text)

    def tokens(self, fresh=100, cached=0, output=10):
        last = {"input_tokens": fresh + cached, "cached_input_tokens": cached}
        last["output_tokens"] = output
        self.total = {key: self.total[key] + last[key] for key in last}
        info = {"total_token_usage": self.total, "last_token_usage": last}
        return self.line("event_msg", type="token_count", info=info)

    def call(self, name, arguments, output):
        self.last_call = new_id("call_")
        call = {"call_id": self.last_call, "name": name, "arguments": json.dumps(arguments)}
        return self.line("response_item", type="function_call", **call).output(output)

    def output(self, output, kind="function_call_output"):
        return self.line("response_item", type=kind, call_id=self.last_call, output=output)

    def shell(self, command, output="ok", code=0, **arguments):
        shown = f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}"
        return self.call("exec_command", {"cmd": command, **arguments}, shown)

    def script(self, source):
        self.last_call = new_id("call_")
        call = {"call_id": self.last_call, "name": "exec", "input": source}
        return self.line("response_item", type="custom_tool_call", **call)

    def command_item(self, command, output="", code=0):
        item = {"type": "CommandExecution", "id": new_id("exec-"), "exit_code": code}
        item |= {"command": ["/bin/bash", "-lc", command], "aggregated_output": output}
        return self.line("event_msg", type="item_completed", item=item)

    def script_ends(self, *texts, error=None):
        header = f"Script {'failed' if error else 'completed'}\nWall time 0.1 seconds\nOutput:\n"
        blocks = [header, *texts, *([f"Script error:\n{error}"] if error else [])]
        shown = [{"type": "input_text", "text": text} for text in blocks]
        return self.output(shown, "custom_tool_call_output")

    def write(self, home=None, folder="sessions/2026/01/02"):
        home = home or Path.home() / ".codex"
        return self.save(home / folder / f"rollout-2026-01-02T10-00-00-{self.session}.jsonl")


def read_all(**options):
    """The reading of whatever was written to the scratch home, and its sessions."""
    from hardwon_transcripts.reader import Reading, default_sources

    reading = Reading(default_sources({}, Path.home()), **options)
    return reading, list(reading)


def read_one(transcript, **options):
    transcript.write()
    reading, [session] = read_all(**options)
    assert reading.skipped == []
    return session
