"""`hardwon hook` as agents run it: never in the way, and nothing lost or leaked."""

import json
import os
import random
import sqlite3
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from conversations import Conversation, HookedConversation, approved, failure, stored
from hardwon_cli import log, projects
from hardwon_cli.hook import capture
from hardwon_cli.live import NO_DEADLINE
from hardwon_cli.projects import graph_path
from hardwon_graph import damage, store
from hardwon_testkit.repositories import new_repository

LOGIN = "Fix the login bug where expired tokens are accepted"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and signals")


@pytest.fixture
def agent(project):
    return HookedConversation(approved(project, "src/auth.py"))


def run(*arguments, stdin):
    return subprocess.run([HARDWON, "hook", *arguments], input=stdin, capture_output=True)


def test_nothing_is_captured_before_approval_and_the_notice_comes_once_a_day(project):
    payload = json.dumps(Conversation(project).payload("UserPromptSubmit", prompt=LOGIN))
    replies = [hardwon("hook", "claude-code", stdin=payload).stdout for _ in range(2)]
    assert "hardwon approve" in json.loads(replies[0])["systemMessage"]
    assert replies[1] == ""
    assert not os.path.exists(graph_path(str(project)))
    tomorrow = Conversation(project).now + 25 * 3600
    assert projects.claim_notice(str(project), tomorrow)


def test_a_session_is_followed_into_a_submodule_but_not_begun_there(agent, project):
    inner = new_repository(project / "vendor" / "lib")
    agent.prompt(LOGIN)
    agent.folder = inner
    agent.edit("parser.py")
    agent.succeed()
    agent.stop()
    HookedConversation(inner).prompt("Add a CSV export to the reports page")

    assert stored(project, "SELECT count(*) FROM tasks") == [(1,)]
    learned = stored(project, "SELECT outcome, files FROM experiences")
    assert learned == [("success", '["vendor/lib/parser.py"]')]
    assert not os.path.exists(graph_path(str(inner)))


def test_a_path_longer_than_any_real_one_is_ignored(agent, project):
    agent.send("UserPromptSubmit", prompt=LOGIN, cwd=f"{project}/{'a/' * 1_000_000}")
    agent.edit("a/" * 1_000_000)
    assert stored(project, "SELECT edited FROM calls") == [(0,)]


def test_a_repository_cannot_approve_itself(project):
    (project / ".hardwon").mkdir()
    approval = {"version": 1, "project": str(project), "approved": True, "since": 0}
    (project / ".hardwon/approval.json").write_text(json.dumps(approval), encoding="utf-8")
    HookedConversation(project).prompt(LOGIN)
    assert not os.path.exists(graph_path(str(project)))


def test_revoke_and_the_disabling_variable_stop_capture(agent, project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HARDWON_DISABLE", "1")
        agent.prompt(LOGIN)
    hardwon("revoke")
    agent.prompt(LOGIN)
    assert not os.path.exists(graph_path(str(project)))


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ([], b"{}", "unknown agent"),
        (["--nonsense", "a", "b", "c"], b"{}", "unknown agent"),
        (["claude-code"], b"", "not JSON"),
        (["codex"], b"\xff\x00\xfe{", "not JSON"),
        (["opencode"], b"[" * 100_000, "not JSON"),
    ],
    ids=["no agent", "options", "empty", "binary", "deep"],
)
def test_bad_input_exits_with_0_in_silence_and_is_logged(arguments, stdin, cause):
    done = run(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert cause in log.recent_errors()[0].text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_from_windows_is_read(agent, encoding):
    payload = agent.payload("UserPromptSubmit", prompt="修复登录时过期令牌仍被接受的问题")
    run("claude-code", stdin=json.dumps(payload, ensure_ascii=False).encode(encoding))
    assert agent.story().prompt == payload["prompt"]


def test_a_home_that_cannot_be_written_does_not_fail_the_hook(project, home):
    (home / ".hardwon").touch()
    payload = Conversation(project).payload("UserPromptSubmit", prompt=LOGIN)
    done = run("claude-code", stdin=json.dumps(payload).encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_broken_settings_are_logged_and_capture_goes_on(agent, home):
    (home / ".hardwon/config.toml").write_text("holdout = ", encoding="utf-8")
    agent.prompt(LOGIN)
    assert agent.story().prompt == LOGIN
    assert "config.toml" in log.recent_errors()[0].text


def test_the_log_is_bounded_and_quotes_no_payload(monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 1000)
    for _ in range(200):
        log.log_error("hook", KeyError("private"))
    files = list(Path(log.log_path()).parent.iterdir())
    assert sum(file.stat().st_size for file in files) < 2200
    assert [error.text.split()[1] for error in log.recent_errors(2)] == ["KeyError"] * 2
    assert not any(b"private" in file.read_bytes() for file in files)


def test_a_hook_imports_only_the_standard_library(agent, project, monkeypatch):
    imported = set()

    class Watched(Conversation):
        def deliver(self, payload):
            lines = run("claude-code", stdin=json.dumps(payload).encode()).stderr.decode()
            imported.update(line.split()[-1].split(".")[0] for line in lines.splitlines()[1:])
            return ""

    hardwon("config", "holdout", "0")
    Conversation(project).fix(LOGIN, "src/auth.py")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    watched = Watched(project)
    watched.send("SessionStart", source="startup")
    watched.prompt(LOGIN)
    for _ in range(3):
        watched.fail()
    watched.compact()
    watched.stop()
    bare = subprocess.run([sys.executable, "-c", "pass"], capture_output=True, text=True).stderr
    others = imported - sys.stdlib_module_names - set(bare.split())
    assert watched.story().alerts
    assert "hardwon_graph" in others
    assert {name for name in others if not name.startswith("hardwon_")} == set()


def test_a_hook_loads_only_what_its_event_needs(agent, tmp_path_factory, monkeypatch):
    def loaded(event, **fields):
        payload = agent.payload(event) | fields
        lines = run("claude-code", stdin=json.dumps(payload).encode()).stderr.decode()
        return {line.split()[-1] for line in lines.splitlines()}

    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    elsewhere = str(tmp_path_factory.mktemp("unapproved"))
    unapproved = loaded("PreToolUse", cwd=elsewhere, **agent.call("Bash", command="ls"))
    read = loaded("PostToolUse", **agent.call("Read", file_path="a.py"))
    error = "Exit code 1\nValueError: no rows"
    failed = loaded("PostToolUseFailure", error=error, **agent.call("Bash", command="pytest"))

    assert "hardwon_cli.projects" in unapproved
    assert "hardwon_transcripts.events" not in unapproved
    assert "hardwon_cli.live.calls" in read
    assert "hardwon_transcripts.shell" not in read
    assert "hardwon_cli.live.advice.rules" in failed
    assert "hardwon_reflect" not in failed


def test_a_python_without_its_private_hash_modules_records_to_the_same_graph(agent, project):
    hidden = "import sys; sys.modules.update(_sha2=None, _sha256=None)"
    program = [sys.executable, "-c", f"{hidden}; from hardwon_cli.main import main; main()"]
    call = agent.call("Bash", command="ls")
    agent.send("PreToolUse", **call)
    payload = json.dumps(agent.payload("PostToolUse", tool_response={"stdout": "a"}, **call))

    subprocess.run([*program, "hook", "claude-code"], input=payload.encode(), check=True)

    assert stored(project, "SELECT status FROM calls") == [("ok",)]
    assert subprocess.check_output([*program, "--version"]).startswith(b"hardwon ")


def test_64_hooks_at_once_on_a_new_database_lose_no_write(agent, project):
    def start(number):
        call = agent.call("Bash", command=f"echo {number}")
        payload = agent.payload("PostToolUse", tool_response={"stdout": ""}, **call)
        return subprocess.Popen([HARDWON, "hook", "claude-code"], stdin=subprocess.PIPE), payload

    def release(started):
        started[0].communicate(json.dumps(started[1]).encode())

    with ThreadPoolExecutor(64) as pool:
        list(pool.map(release, [start(number) for number in range(64)]))
    assert log.recent_errors() == []
    assert stored(project, "SELECT count(*), count(DISTINCT execution) FROM calls") == [(64, 1)]


WRITER = """
import sys
from pathlib import Path
from conversations import Conversation
while True:
    Conversation(Path(sys.argv[1])).fix("Fix the login bug with expired tokens", "src/auth.py")
    print(flush=True)
"""


def test_a_kill_during_writes_leaves_the_graph_sound(agent, project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(sys.modules["conversations"].__file__).parent))
    for number in range(5):
        command = [sys.executable, "-c", WRITER, project]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                writer.wait(0.013 * number)
            writer.kill()
    agent.prompt("Add a CSV export to the monthly reports page")
    assert stored(project, "PRAGMA integrity_check") == [("ok",)]
    assert stored(project, "PRAGMA foreign_key_check") == []
    assert hardwon_json("status")["outcomes"]["success"] >= 5
    assert log.recent_errors() == []


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "pages"])
def test_a_corrupt_database_is_set_aside_and_capture_goes_on(agent, project, offset):
    Conversation(project).fix(LOGIN, "src/auth.py")
    path = Path(graph_path(str(project)))
    damaged = path.read_bytes()[:offset].ljust(path.stat().st_size, b"?")
    path.write_bytes(damaged)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: HookedConversation(project).prompt(LOGIN), range(4)))
    aside = [file for file in path.parent.glob("*.corrupt-*") if file.name[-1].isdigit()]
    assert [file.read_bytes() for file in aside] == [damaged]
    assert stored(project, "SELECT count(*) FROM tasks") == [(4,)]


@pytest.mark.parametrize(
    ("old", "new"), [(b"login bug", b"login \xff\xfe\xfd"), (b"topics TEXT", b"topicz TEXT")]
)
def test_damage_that_sqlite_takes_for_data_is_set_aside_too(agent, project, old, new):
    Conversation(project).fix(LOGIN, "src/auth.py")
    path = Path(graph_path(str(project)))
    path.write_bytes(path.read_bytes().replace(old, new))
    agent.prompt(LOGIN)
    assert "set aside" in log.recent_errors()[0].text
    assert stored(project, "SELECT count(*) FROM tasks") == [(1,)]


def test_a_hook_goes_on_if_another_has_set_aside_what_it_tripped_over(agent, project, monkeypatch):
    Conversation(project).fix(LOGIN, "src/auth.py")
    path, attempts = graph_path(str(project)), []

    def handle(*_, **__):
        attempts.append(path)
        if attempts[1:]:
            return "recorded"
        damage.set_aside(path, store.inode(path))
        raise ValueError("garbage that SQLite took for data")

    monkeypatch.setattr(capture.Engine, "handle", handle)
    opened = []
    writer = capture.Capture(opened, projects.locate(str(project)), NO_DEADLINE)
    assert writer.record(["event"], can_speak=True) == "recorded"
    assert len(attempts) == 2
    opened.pop().close()


def test_a_newer_database_is_left_untouched(agent, project):
    path = Path(graph_path(str(project)))
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    agent.prompt(LOGIN)
    assert "newer hardwon" in hardwon("status", status=1).stderr
    assert path.read_bytes() == before


def test_no_stored_byte_holds_a_command_an_output_or_a_secret(agent, project, home):
    tail = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    secret = f"ghp_{tail}"
    agent.prompt(f"Deploy the site with the token {secret} " + "please " * 135 + secret)
    agent.shell(f"curl -H 'Authorization: {secret}' PLANTED_ARGUMENT", "PLANTED_OUTPUT")
    agent.shell("cat PLANTED_WORD.txt /etc/PLANTED_OUTSIDE.conf", "PLANTED_CONTENT")
    agent.shell("./deploy PLANTED_FLAG", "PLANTED_LAST_LINE", code=1)
    agent.shell("cat server.log gone.log", "KeyError: PLANTED_LOG\ncat: gone.log: ?", code=1)
    agent.shell("git diff --exit-code", "-    raise ValueError(PLANTED_DIFF)", code=1)
    edit = agent.call("Edit", file_path="src/auth.py", old_string="PLANTED_Error")
    agent.send("PostToolUseFailure", error="Found 2 matches.\nString: PLANTED_Error", **edit)
    agent.shell(
        "psql -c 'select PLANTED_SQL from t'", "ERROR: in select PLANTED_SQL from t", code=1
    )
    query = agent.call("mcp__db__query", sql="drop table PLANTED_TABLE")
    agent.send("PostToolUseFailure", error="Error: cannot run 'drop table PLANTED_TABLE'", **query)
    agent.read("../PLANTED_ELSEWHERE.py", "PLANTED_CONTENT")
    for _ in range(3):
        error = f"ValueError: bad token {secret} in /srv/PLANTED_PATH/x.py"
        agent.shell("pytest -k PLANTED_TEST", f"PLANTED_LINE\n{failure(error)}", code=1)
    write = agent.call("Write", file_path="src/auth.py", content=f"PLANTED_CODE {secret}")
    agent.send("PostToolUse", tool_response={"content": "PLANTED_CODE"}, **write)
    agent.succeed()
    agent.send("Stop", last_assistant_message="PLANTED_REPLY")
    run("claude-code", stdin=f"PLANTED_GARBAGE {secret}".encode())

    files = [file for file in (home / ".hardwon").rglob("*") if file.is_file()]
    everything = b"".join(file.read_bytes() for file in files).lower()
    assert b"valueerror: bad token" in everything
    assert b"error: cannot run <input>" in everything
    for planted in ("planted", tail[:6], tail[15:21], tail[-6:]):
        assert planted.lower().encode() not in everything


@posix
def test_private_files_are_open_to_their_owner_only(agent, home):
    agent.prompt(LOGIN)
    run(stdin=b"")
    hardwon("config", "alerts", "off")
    paths = [home / ".hardwon", *(home / ".hardwon").rglob("*")]
    assert {path.name for path in paths} >= {"experience.sqlite3", "errors.log", "config.toml"}
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []
