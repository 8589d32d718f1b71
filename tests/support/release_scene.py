"""One user's first day with hardwon. It uses only the commands, so any release can play it."""

import json
import os
import shutil
import time
import uuid
from pathlib import Path

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_testkit.repositories import commit
from hardwon_testkit.transcripts import DAY, Claude

AGENTS = ("claude-code", "codex", "cursor", "opencode")
INSTRUCTIONS = "# App\n\nKeep it small.\n"
TASK = "Fix the invoice total, which gets the tax wrong"
INVOICE = "billing/invoice.py"
NO_PYTHON = "bash: python: command not found"
FAILED_TEST = "E       KeyError: 'tax'\n1 failed, 2 passed in 0.05s"


def only_hardwon_and_git(folder):
    """A PATH on which `install` finds hardwon, so that it writes no path into the hooks."""
    folder.mkdir()
    for program in (HARDWON, shutil.which("git"), shutil.which("sh")):
        (folder / Path(program).name).symlink_to(program)
    return str(folder)


def write_transcripts(project):
    """Five sessions that give two drafts: one about `python3`, and one about quoting."""
    for number in range(5):
        session = Claude(project, f"session-{number}", time.time() - (number + 1) * DAY)
        session.prompt(f"Start the app and show cart {number}")
        if number:
            session.shell("python app.py", NO_PYTHON, 127)
        session.shell("python3 app.py")
        session.shell("cat src/(shop)/cart.ts", "zsh:1: no matches found: src/(shop)/cart.ts", 1)
        session.shell("cat 'src/(shop)/cart.ts'").edit("app.py").write()


def task_payloads(project):
    """Claude Code's hooks for a task in which a test fails, a file is edited, and it passes."""
    test = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / INVOICE)}}
    events = [
        ("UserPromptSubmit", {"prompt": TASK}),
        ("PostToolUseFailure", {**test, "error": f"Exit code 1\n{FAILED_TEST}"}),
        ("PostToolUse", {**edit, "tool_response": {}}),
        ("PostToolUse", {**test, "tool_response": {"stdout": "3 passed in 0.05s"}}),
        ("Stop", {}),
    ]
    common = {"session_id": uuid.uuid4().hex, "cwd": str(project)}
    return [
        {**common, "hook_event_name": event, "tool_use_id": f"toolu_{number}", **fields}
        for number, (event, fields) in enumerate(events)
    ]


def draft_about(word, report):
    return next(draft["id"] for draft in report["drafts"] if word in draft["rule"])


class Scene:
    """Plays in the working directory, a new repository. `printed` has each command's JSON."""

    def __init__(self):
        self.project = Path(os.getcwd())
        self.printed = []

    def run(self, command, *arguments, **options):
        document = hardwon_json(*command.split(), *arguments, **options)
        self.printed.append((command, document))
        return document

    def store(self):
        """Make hardwon store one of everything."""
        commit(self.project, "Add the invoice", {"AGENTS.md": INSTRUCTIONS, INVOICE: ""})
        write_transcripts(self.project)
        self.run("approve")
        self.run("config", "alerts", "false")
        for agent in AGENTS:
            self.run("install", agent)
        for payload in task_payloads(self.project):
            hardwon("hook", "claude-code", stdin=json.dumps(payload))
        hardwon("hook", "claude-code", stdin="not JSON")  # gives a line in the error log
        report = self.run("reflect")
        self.run("reflect lessons")
        self.run("reflect lesson add", "--draft", draft_about("python3", report), "--apply")
        self.run("reflect lesson dismiss", draft_about("uote", report))

    def use(self):
        """Run every other command that prints JSON. Call `store` first."""
        self.run("reflect show", "session-1")
        (Path.home() / ".claude/projects/-some-project/broken.jsonl").write_bytes(b"not JSON\n")
        self.run("reflect", "--global")
        self.run("reflect lesson add", "--title", "Own", "--rule", "Use pnpm.")
        self.run("reflect lesson apply", "own", "--dry-run")
        self.run("reflect lesson verdict", "own", "helped")
        broken = self.project / ".hardwon/lessons/broken.md"
        broken.write_bytes(b"not a lesson\n")
        self.run("reflect lessons")
        broken.unlink()
        self.run("reflect lesson remove", "own")
        self.run("rollback")
        self.run("usage")
        self.run("backfill")
        self.run("backfill --git")
        self.run("context", TASK)
        self.run("status")
        self.run("status --all")
        self.run("config")
        self.run("uninstall", "codex")  # it would need the user's trust to pass `doctor`
        self.run("doctor")
        self.run("redact", stdin="Write to ana@example.org, with DB_PASSWORD=Otter42x9")
        self.run("benchmark", "--episodes", "10", "--seeds", "2")
        self.run("demo")
        self.run("revoke")
        self.run("forget", "--yes")
