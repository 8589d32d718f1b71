"""The commands find OpenCode's sessions where it keeps them, and the doctor knows its plugin."""

import json
import subprocess
from pathlib import Path

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_testkit.opencode import Database, prompt, reply, shell, tool
from hardwon_testkit.repositories import commit, new_repository

RELEASED = Path(__file__).parents[3] / "tests/released/0.1.0/stored/app"
ALL_TIME = ("--since", "2020-01-01")
MISTAKE, FIX = "python3 tools/export.py", "PYTHONPATH=. python3 tools/export.py"


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = new_repository(tmp_path.resolve() / "shop")
    commit(project, "Add the export", {"tools/export.py": "import billing\n"})
    monkeypatch.chdir(project)
    return project


@pytest.fixture(params=[1, 2])
def db(request, project, home):
    db = Database(home / ".local/share/opencode/opencode.db", request.param)
    for day, month in enumerate(("March", "April", "May")):
        at = day * 86_400_000
        messages = [
            prompt(at, f"Export the invoices of {month} for me"),
            reply(at + 1000, shell(MISTAKE, "ModuleNotFoundError: No module named 'billing'", 1)),
            reply(at + 2000, shell(FIX, "exported 3 invoices")),
            reply(at + 3000, tool("edit", {"filePath": str(project / "tools/export.py")})),
        ]
        db.add(f"ses_{month}", messages, cwd=str(project))
    return db


def test_reflect_usage_and_backfill_read_the_database(db):
    report = hardwon_json("reflect", *ALL_TIME)
    assert (report["sessions"], report["skipped"]) == (3, [])
    assert "PYTHONPATH=." in report["drafts"][0]["rule"]

    usage = hardwon_json("usage", "--agent", "opencode", *ALL_TIME)["totals"]
    assert (usage["tokens"], usage["cost"] > 0) == (990, True)

    hardwon("approve")
    for _ in range(2):
        hardwon("backfill")
        counts = hardwon_json("status")["counts"]
        assert (counts["tasks"], counts["tool_calls"]) == (3, 9)


def test_doctor_finds_the_database(db):
    checks = hardwon_json("doctor", status=1)["checks"]
    assert [check["ok"] for check in checks if check["subject"] == "Transcripts"] == [True]


def test_a_session_that_goes_on_is_read_again(db):
    def tokens():
        return hardwon_json("usage", *ALL_TIME)["totals"]["tokens"]

    assert tokens() == 990
    table = "message" if db.version == 1 else "session_message"
    db.run(f"""
        UPDATE {table} SET data = json_set(data, '$.tokens.output', 20),
            time_updated = time_updated + 9000 WHERE rowid = 2
    """)
    assert tokens() == 1000


def test_the_server_logs_no_error_if_opencode_ends_while_it_starts(project, home):
    client = {"protocolVersion": "2025-06-18", "capabilities": {}}
    client["clientInfo"] = {"name": "opencode", "version": "2"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([HARDWON, "mcp"], **pipes) as server:
        server.stdout.close()
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.close()
        assert server.stderr.read() == b""
    assert not (home / ".hardwon/logs/errors.log").exists()


def test_a_damaged_database_is_named(db):
    db.path.write_bytes(db.path.read_bytes()[:5000])
    done = hardwon("usage", *ALL_TIME)
    assert "opencode.db: the database is damaged." in done.stderr


def test_doctor_says_that_opencode_2_does_not_load_an_old_plugin(project):
    def complaints():
        checks = hardwon_json("doctor", status=1)["checks"]
        return [check["fix"] for check in checks if "OpenCode 2 does not load" in check["text"]]

    hardwon("install", "opencode")
    hardwon("revoke")  # so that the doctor's exit code is the same both times
    old = (RELEASED / "dot-opencode/plugins/hardwon.js").read_bytes()
    assert complaints() == []

    (project / ".opencode/plugins/hardwon.js").write_bytes(old)

    assert complaints() == ["hardwon install opencode"]
