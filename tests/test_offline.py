"""No command reaches for the network: the interpreter reports every use of a socket."""

import json
import signal
import subprocess
import sys
import urllib.request

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_testkit.repositories import commit
from hardwon_testkit.transcripts import Claude

WATCH = """
import os, sys

def watch(event, arguments):
    reaches_out = event in ("socket.connect", "socket.sendto", "socket.sendmsg")
    if reaches_out or event.startswith(("socket.gethostby", "socket.getaddrinfo")):
        with open(os.environ["SOCKET_LOG"], "a", encoding="utf-8") as log:
            print(event, arguments, file=log)

sys.addaudithook(watch)
"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO["clientInfo"] = {"name": "test", "version": "1"}


@pytest.fixture
def socket_log(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WATCH, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("SOCKET_LOG", str(tmp_path / "sockets"))
    return tmp_path / "sockets"


def test_the_watch_sees_a_look_up(socket_log):
    subprocess.run(
        [sys.executable, "-c", "import socket as s; s.getaddrinfo('127.0.0.1', 0)"], check=True
    )
    assert "getaddrinfo" in socket_log.read_text(encoding="utf-8")


def test_no_command_opens_a_connection(socket_log, project):
    commit(project, "Fix the rounding of invoice totals", {"invoices.py": ""})
    for _ in range(2):
        transcript = Claude(project).prompt("Run the report for last month, please")
        transcript.shell("python a.py", "sh: 1: python: not found", 127).shell(
            "python3 a.py"
        ).write()
    [draft] = hardwon_json("reflect")["drafts"]
    for line in (
        "demo", "usage", f"reflect show {transcript.session}",
        f"reflect lesson add --draft {draft['id']} --apply", "reflect lessons", "rollback",
        "install claude-code", "backfill", "backfill --git", "context invoices", "status", "config",
        "benchmark --episodes 10 --seeds 1", "redact invoices.py", "uninstall claude-code",
    ):  # fmt: skip
        hardwon(*line.split())
    prompt = {
        "session_id": "s",
        "cwd": str(project),
        "prompt": "Fix the rounding of invoice totals",
    }
    assert (
        "invoices.py"
        in hardwon("hook", "claude-code", "UserPromptSubmit", stdin=json.dumps(prompt)).stdout
    )
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    hardwon("mcp", stdin=json.dumps(request) + "\n")
    assert subprocess.run([HARDWON, "doctor"], capture_output=True, check=False).stdout
    hardwon("forget", "--yes")
    assert not socket_log.exists(), socket_log.read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_the_panel_only_listens(socket_log, project):
    with subprocess.Popen([HARDWON, "demo", "--ui", "--no-open"], stdout=subprocess.PIPE) as server:
        try:
            words = (word.decode() for line in server.stdout for word in line.split())
            address = next(word for word in words if word.startswith("http://127.0.0.1:"))
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert b"hardwon" in page.read()
        finally:
            server.send_signal(signal.SIGINT)
    assert not socket_log.exists(), socket_log.read_text(encoding="utf-8")
