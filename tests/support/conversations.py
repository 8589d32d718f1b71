"""Plays Claude Code's side of a session: into the engine, or through real hook processes."""

import json
import time
import uuid
from itertools import count

from command_line import hardwon
from hardwon_cli import projects
from hardwon_cli.insights import history
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.storage import open_graph
from hardwon_transcripts import hooks

PASSED = "3 passed in 0.05s"


def failure(error="KeyError: 'exp'"):
    return f"    def test_login():\n>       login()\nE       {error}\n1 failed, 2 passed in 0.05s"


def approved(folder, *files):
    """Approve `folder`, after creating some empty files in it."""
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    projects.approve(str(folder))
    return folder


def save_lesson(root, rule, *, verdict="unknown", key="command not found: python", extra=""):
    folder = root / ".hardwon" / "lessons"
    folder.mkdir(parents=True, exist_ok=True)
    front = f"version: 1\nverdict: {verdict}\nkind: command\n{extra}keys:\n  - {json.dumps(key)}"
    text = f"---\ntarget: AGENTS.md\n{front}\n---\n# Python\n\n## Rule\n\n{rule}\n"
    (folder / "python.md").write_text(text, encoding="utf-8")


def stored(folder, query):
    with open_graph(str(folder)) as graph:
        return graph.db.execute(query).fetchall()


class Conversation:
    """Each method sends one hook, `copies` times, and returns what the model was told."""

    def __init__(self, folder, *, copies=1, **fields):
        self.folder = folder
        self.session = uuid.uuid4().hex
        self.now = time.time()
        self.heard = []
        self._copies = copies
        self._fields = fields
        self._numbers = count()

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self):
        return self.send("Stop")

    def compact(self):
        return (
            self.send("PreCompact", trigger="auto")
            + self.send("SessionStart", source="compact")
            + self.send("PostCompact", trigger="auto")
        )

    def shell(self, command, output="", *, code=0, **fields):
        call = self.call("Bash", command=command) | fields
        if code:
            return self.send("PostToolUseFailure", error=f"Exit code {code}\n{output}", **call)
        return self.send("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)

    def fail(self, error="KeyError: 'exp'", command="pytest"):
        return self.shell(command, failure(error), code=1)

    def succeed(self):
        return self.shell("pytest", PASSED)

    def edit(self, name):
        call = self.call("Edit", file_path=str(self.folder / name), new_string=uuid.uuid4().hex)
        return self.send("PostToolUse", tool_response={}, **call)

    def read(self, name, content="text"):
        call = self.call("Read", file_path=str(self.folder / name))
        return self.send("PostToolUse", tool_response={"file": {"content": content}}, **call)

    def fix(self, prompt, name, error="KeyError: 'exp'"):
        """A whole task: a test fails, `name` is edited, and the test passes."""
        self.prompt(prompt)
        self.fail(error)
        self.edit(name)
        self.succeed()
        self.stop()
        return self

    def story(self):
        """The project's latest task."""
        return history.recent_tasks(projects.locate(str(self.folder)).project, 1)[0]

    def call(self, tool, **arguments):
        number = next(self._numbers)
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{number}"}

    def payload(self, event, **fields):
        common = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": event}
        return common | self._fields | fields

    def send(self, event, **fields):
        self.now += 1
        told = [self.deliver(self.payload(event, **fields)) for _ in range(self._copies)]
        self.heard += filter(None, told)
        return "".join(told)

    def deliver(self, payload):
        checkout = projects.locate(payload["cwd"])
        can_speak = hooks.takes_context("claude-code", "", payload)
        with open_graph(checkout.project, create=True) as graph:
            return "".join(
                Engine(graph, checkout).handle(
                    source._replace(event=source.event._replace(time=self.now)), can_speak=can_speak
                )
                for source in hooks.read_hook("claude-code", "", payload)
            )


class HookedConversation(Conversation):
    """The same, with a `hardwon hook` process for each event."""

    def deliver(self, payload):
        reply = hardwon("hook", "claude-code", stdin=json.dumps(payload)).stdout
        return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
