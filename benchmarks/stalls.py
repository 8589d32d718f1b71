"""How long hooks keep the agent waiting, and whether they lose events, when things go badly.

    python benchmarks/stalls.py [--rounds 200] [--files 200000] [--program PATH] [CASE ...]

`lock` sends five calls while another process holds the write lock. `forget` deletes the record
while hooks and a backfill write to it. `tree` starts sessions in a very large repository.
`--program` measures another installation of hardwon.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

from hardwon_cli.projects import graph_path
from likely_files_scale import History
from scratch import HARDWON, scratch_home

CALLS, CALLS_SECONDS, HOOK_SECONDS = 5, 5.0, 1.0
SESSIONS = 5
PROMPT = "Fix the login bug where expired tokens are accepted"


class Project:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
        self.run("approve")

    def run(self, *arguments: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
        command = [self.program, *arguments]
        return subprocess.run(command, input=stdin, cwd=self.folder, capture_output=True, text=True)

    def hook(self, session: str, event: str, **fields: object) -> float:
        """The seconds, by the clock, that the agent waits."""
        payload = {"session_id": session, "cwd": str(self.folder), "hook_event_name": event}
        started = time.monotonic()
        self.run("hook", "claude-code", stdin=json.dumps(payload | fields))
        return time.monotonic() - started

    def call(self, session: str, key: int) -> list[float]:
        call = {"tool_name": "Bash", "tool_use_id": str(key), "tool_input": {"command": "ls"}}
        start = self.hook(session, "PreToolUse", **call)
        return [start, self.hook(session, "PostToolUse", tool_response={"stdout": "a"}, **call)]

    def commit(self, history: History, commits: int) -> None:
        stream = "".join(history.commits(commits)).encode()
        subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=self.folder, check=True)
        subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=self.folder, check=True)

    def connect(self) -> "closing[sqlite3.Connection]":
        return closing(sqlite3.connect(graph_path(str(self.folder)), isolation_level=None))

    def calls_of(self, session: str) -> int:
        """After a command, which records what still waits."""
        self.run("status")
        query = """SELECT count(*) FROM calls JOIN executions ON execution = executions.id
            JOIN sessions ON session = sessions.id WHERE sessions.key = ? AND status = 'ok'"""
        try:
            with self.connect() as db:
                return int(db.execute(query, (session,)).fetchone()[0])
        except sqlite3.Error:
            return 0


def lock(project: Project, options: argparse.Namespace) -> bool:
    project.hook("held", "UserPromptSubmit", prompt=PROMPT)
    free = sum(sum(project.call("free", key)) for key in range(CALLS))
    with project.connect() as db:
        db.execute("BEGIN IMMEDIATE")
        waits = [wait for key in range(CALLS) for wait in project.call("held", key)]
        doctor = json.loads(project.run("doctor", "--json").stdout)
    reported = any(not c["ok"] for c in doctor["checks"] if c["subject"] == "Database")
    kept = project.calls_of("held")
    print(f"lock: {CALLS} calls take {sum(waits):.2f} s, {sum(waits) / free:.1f} x without it;")
    print(f"  slowest hook {max(waits):.2f} s; {kept} recorded; doctor reports it: {reported}")
    return sum(waits) < CALLS_SECONDS and max(waits) < HOOK_SECONDS and kept == CALLS and reported


def forget(project: Project, options: argparse.Namespace) -> bool:
    project.commit(History(300), 1000)
    done, keys = threading.Event(), count()

    def hooks() -> None:
        while not done.is_set():
            project.call("load", next(keys))

    def backfills() -> None:
        while not done.is_set():
            project.run("backfill", "--git")

    lost = refused = 0
    with ThreadPoolExecutor() as pool:
        load = [pool.submit(work) for work in (hooks, backfills)]
        try:
            for number in range(options.rounds):
                refused += project.run("forget", "--yes").returncode != 0
                project.call(f"after {number}", 0)
                lost += project.calls_of(f"after {number}") != 1
        finally:
            done.set()
    for work in load:
        work.result()
    log = Path.home() / ".hardwon/logs/errors.log"
    errors = log.read_text("utf-8").splitlines() if log.exists() else []
    print(f"forget: {lost} later calls lost and {refused} refusals in {options.rounds} rounds;")
    print(f"  {len(errors)} hook errors", *errors[:3], sep="\n  ")
    return not (lost or refused or errors)


def tree(project: Project, options: argparse.Namespace) -> bool:
    history = History(options.files)
    project.commit(history, 0)
    print(f"tree of {len(history.files):,} files: seconds at start, prompt and stop; files indexed")
    slowest = 0.0
    for session in map(str, range(SESSIONS)):
        waits = [
            project.hook(session, "SessionStart"),
            project.hook(session, "UserPromptSubmit", prompt=history.task()[0]),
            project.hook(session, "Stop"),
        ]
        with project.connect() as db:
            (indexed,) = db.execute("SELECT files FROM search_listing").fetchone()
        print(*(f"{wait:6.2f}" for wait in waits), f"{indexed:9,}")
        slowest = max(slowest, *waits)
    return slowest < HOOK_SECONDS


def main() -> None:
    cases = {case.__name__: case for case in (lock, forget, tree)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--files", type=int, default=200_000)
    parser.add_argument("--program", default=HARDWON)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(cases):
        parser.error(f"no such case: {', '.join(unknown)}")
    met = []
    for name in options.cases or cases:
        with scratch_home() as home:
            met.append(cases[name](Project(options.program, home / "app"), options))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
