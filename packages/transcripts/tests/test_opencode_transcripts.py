"""OpenCode's sessions, from the databases and exports of its versions 1 and 2."""

import json
import pickle
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing

import pytest

from hardwon_testkit.opencode import START, Database, copies, export, prompt, reply, shell, tool
from hardwon_transcripts.agents.opencode import transcript
from hardwon_transcripts.events import Marker, Prompt
from hardwon_transcripts.families import families
from hardwon_transcripts.reader import Reading, Source, default_sources

DAY = 86_400_000


@pytest.fixture(params=[1, 2])
def db(request, tmp_path):
    return Database(tmp_path / "data/opencode.db", request.param)


def read(*roots, skipped=(), **options):
    reading = Reading([Source("opencode", root) for root in roots], **options)
    sessions = {session.id: session for session in reading}
    assert [reason for _, reason in reading.skipped] == list(skipped)
    return sessions


def summary(sessions):
    return {key: ([c.command for c in s.calls], s.tokens) for key, s in sessions.items()}


def turn(at, command):
    return [prompt(at, f"Run {command}"), reply(at + 10, shell(command))]


def heads(path):
    return transcript.survey(list(transcript.find(path, [])), float("-inf"), [], None)


def test_a_session_has_its_prompts_calls_and_tokens(db):
    calls = [
        shell("pytest", "1 failed in 0.1s", 1),
        tool("edit", {"filePath" if db.version == 1 else "path": "a.py"}),
    ]
    used = reply(10, *calls, reasoning=5, cache={"read": 1000, "write": 7})
    db.add("ses_a", [prompt(0, '"Fix the test"'), used])

    [session] = read(db.path).values()

    assert (session.agent, session.cwd) == ("opencode", "/work/app")
    assert session.events[:2] == [
        Marker(START / 1000, "start"),
        Prompt(START / 1000, "Fix the test"),
    ]
    assert [(c.category, c.status, c.exit_code, c.paths) for c in session.calls] == [
        ("test", "failed", 1, ()),
        ("edit", "ok", None, ("a.py",)),
    ]
    assert next(session.calls).duration == pytest.approx(0.005, abs=1e-4)
    assert [request[2:7] for request in session.requests] == [("gpt-5.4", 100, 15, 7, 1000)]
    assert read(db.path, events=False)["ses_a"].requests == session.requests


def test_a_session_is_listed_by_its_title_once_it_has_one(db):
    db.add("ses_a", turn(0, "a"), title="Mend the export")
    db.add("ses_b", turn(50, "b"), title="New session - 2026-05-28T20:26:40.000Z")
    assert [session.title for session in read(db.path).values()] == ["Mend the export", "Run b"]


def test_reasoning_that_the_output_already_holds_is_not_added(db):
    db.add("ses_a", [reply(0, reasoning=4, total=110), reply(20, reasoning=4, total=114)])
    assert [request.output for request in read(db.path)["ses_a"].requests] == [10, 14]


def error(kind, message):
    return {"error": {"type": kind, "message": message}}


@pytest.mark.parametrize(
    ("name", "output", "state", "status", "blocker"),
    [
        ("invalid", "The arguments provided to the tool are invalid", {}, "failed", ""),
        ("grep", "No matches found", {}, "empty", ""),
        ("bash", "<shell_metadata>\nstopped after exceeding timeout 5 ms", {}, "failed", ""),
        ("bash", "<bash_metadata>\nUser aborted the command", {}, "cancelled", ""),
        ("shell", "(no output)", {"metadata": {"timeout": True}}, "failed", ""),
        ("shell", "Command moved", {"metadata": {"status": "running"}}, "running", ""),
        ("shell", "", {"status": "streaming", "input": '{"comm'}, "running", ""),
        ("shell", "", error("unknown", "Not on Fridays"), "blocked", "hook"),
        ("shell", "", error("tool.execution", "Invalid arguments for tool"), "failed", ""),
        ("shell", "", error("permission.rejected", "Permission denied: shell"),
         "blocked", "permission"),
        ("shell", "", error("permission.rejected", "Use make instead"), "blocked", "user"),
        ("shell", "", error("aborted", "The user declined this tool call"), "blocked", "user"),
        ("shell", "", error("aborted", "Tool execution interrupted"), "cancelled", ""),
        ("read", "", error("tool.execution", "Permission denied: /etc/shadow"), "failed", ""),
        ("execute", "ReferenceError", {"metadata": {"error": True}}, "failed", ""),
    ],
)  # fmt: skip
def test_how_a_call_ended(db, name, output, state, status, blocker):
    db.add("ses_a", [reply(0, tool(name, {"command": "make"}, output, **state))])
    [call] = read(db.path)["ses_a"].calls
    assert (call.status, call.blocker) == (status, blocker)


def test_a_scripts_calls_count_in_its_place(tmp_path):
    db = Database(tmp_path / "opencode.db", 2)
    steps = [{"tool": "db.query", "status": "completed"}, {"tool": "db.drop", "status": "error"}]
    script = tool("execute", {"code": "..."}, "No such table", metadata={"toolCalls": steps})
    db.add("ses_a", [reply(0, script)])

    assert [(c.id, c.tool, c.status, c.output) for c in read(db.path)["ses_a"].calls] == [
        (script["id"], "db_query", "ok", ""),
        (f"{script['id']}-2", "db_drop", "failed", "No such table"),
    ]


def test_what_hardwon_said_is_neither_output_nor_a_prompt(db):
    command = prompt(0, "<!-- Written by `hardwon install`. -->\nChange no file.")
    db.add("ses_a", [command, reply(10, shell("make", "boom\n\n[hardwon] Failure loop", 2))])

    session = read(db.path)["ses_a"]

    assert (session.first_prompt, [call.output for call in session.calls]) == ("", ["boom"])


def test_a_command_that_the_user_ran_is_not_the_agents(tmp_path):
    document = json.loads(export("ses_a", turn(0, "make"), 1))
    asked, answer = document["messages"]
    asked["parts"][0] |= {"text": "The following tool was executed by the user", "synthetic": True}
    answer["info"]["parentID"] = asked["info"]["id"]
    (tmp_path / "a.json").write_text(json.dumps(document), encoding="utf-8")
    assert summary(read(tmp_path / "a.json")) == {"ses_a": ([], 110)}


def test_calls_that_a_provider_gave_one_id_stay_apart(db):
    db.add("ses_a", [reply(at, shell("make") | {"id": "call_0"}) for at in (0, 20)])
    assert len({call.id for call in read(db.path)["ses_a"].calls}) == 2


def test_subagents_belong_to_the_session_that_the_user_started(db):
    db.add("ses_a", turn(0, "a"))
    db.add("ses_b", turn(50, "b"), parent_id="ses_a", cwd="/elsewhere")
    db.add("ses_c", turn(50, "c"), parent_id="ses_b")  # in the same millisecond

    sessions = read(db.path, project="/work/app")

    assert summary(sessions) == {"ses_a": (["a", "b", "c"], 330)}
    assert [e.text for e in sessions["ses_a"].events if isinstance(e, Prompt)] == ["Run a"]


def forked(db):
    first, second = turn(0, "a"), turn(200, "b")
    db.add("ses_a", [*first, *turn(400, "later")])
    for key, origin, at, messages in (
        ("ses_b", "ses_a", 100, [*copies(first), *second]),
        ("ses_c", "ses_b", 300, [*copies(first + second), *turn(500, "c")]),
    ):
        db.add(key, messages, at=at, **({"fork_session_id": origin} if db.version == 2 else {}))


def test_forks_count_only_what_is_their_own(db):
    forked(db)
    own = {"ses_a": (["a", "later"], 220), "ses_b": (["b"], 110), "ses_c": (["c"], 110)}
    assert summary(read(db.path)) == own


def test_what_a_deleted_session_left_in_its_forks_counts_once(db):
    forked(db)
    db.run(f"DELETE FROM {'session' if db.version == 1 else 'session_v2'} WHERE id = 'ses_a'")
    assert summary(read(db.path)) == {"ses_b": (["a", "b"], 220), "ses_c": (["c"], 110)}


def test_a_fork_into_another_project_does_not_bring_its_copies(db):
    first = turn(0, "a")
    db.add("ses_a", first)
    db.add("ses_b", [*copies(first), *turn(200, "b")], at=100, cwd="/work/other")
    assert summary(read(db.path, project="/work/other")) == {"ses_b": (["b"], 110)}


def test_each_family_can_be_read_by_itself(db):
    forked(db)
    db.add("ses_d", turn(600, "d"))
    db.add("ses_e", turn(700, "e"), parent_id="ses_d")

    def sessions(some):
        return list(transcript.read(some, [], lambda _: None, events=True, find_secrets=None))

    groups = families(heads(db.path))

    assert [[head.thread[-1] for head in group] for group in groups] == [[*"abc"], [*"de"]]
    apart = [s for group in groups for s in sessions(pickle.loads(pickle.dumps(group)))]
    assert apart == sessions(heads(db.path))


@pytest.mark.parametrize("version_and_table", ["1 message", "1 part", "2 session_message"])
def test_a_head_changes_with_its_own_session_alone(tmp_path, version_and_table):
    version, table = version_and_table.split()
    db = Database(tmp_path / "opencode.db", int(version))
    db.add("ses_a", turn(0, "a"))
    db.add("ses_b", turn(100, "b"))
    a, b = heads(db.path)

    db.run(f"UPDATE {table} SET time_updated = {START + 9000} WHERE rowid = 1")

    assert heads(db.path) == [a._replace(file=a.file._replace(modified=START / 1000 + 9)), b]


def test_an_upgraded_file_counts_once_and_loses_nothing(tmp_path):
    db = Database(tmp_path / "opencode.db", 1, 2)
    old, compaction = turn(0, "old"), reply(50, input=5000)
    db.add("ses_a", [*old, compaction, *turn(300, "in version 1 again")], version=1)
    db.add("ses_a", [*old, *turn(100, "new")])  # the copy lacks the compaction's tokens
    db.add("ses_b", turn(20, "not copied yet"), version=1)
    db.add("ses_c", turn(200, "only new"))

    assert summary(read(db.path)) == {
        "ses_a": (["old", "new", "in version 1 again"], 5340),
        "ses_b": (["not copied yet"], 110),
        "ses_c": (["only new"], 110),
    }


def test_version_2_counts_titles_and_compactions(tmp_path):
    db = Database(tmp_path / "opencode.db", 2)
    first = turn(0, "a")
    db.add(
        "ses_a", [*first, reply(50) | {"kind": "compaction"}], tokens_input=207, tokens_output=23
    )
    # The totals of a fork that version 1 made include its copies.
    db.add("ses_b", [*copies(first), *turn(200, "b")], at=100, tokens_input=200, tokens_output=20)

    a, b = read(db.path).values()

    assert [(r.model, r.tokens) for r in a.requests] == [("", 10), *[("gpt-5.4", 110)] * 2]
    assert a.events[-1] == Marker(START / 1000 + 0.05, "compaction")
    assert b.tokens == 110


def test_columns_and_tables_that_came_later_may_be_missing(tmp_path):
    db = Database(tmp_path / "opencode.db", 2)
    db.add("ses_a", turn(0, "a"))
    db.run("""
        DROP TABLE session_part;
        ALTER TABLE session_v2 DROP fork_session_id;
        ALTER TABLE session_v2 DROP tokens_input;
    """)
    assert summary(read(db.path)) == {"ses_a": (["a"], 110)}


def test_version_2_may_keep_parts_in_their_own_table(tmp_path):
    db = Database(tmp_path / "opencode.db", 2)
    db.add("ses_a", turn(0, "a"))
    db.run("""
        INSERT INTO session_part SELECT id, 0, session_id, time_created, time_updated,
            json_extract(data, '$.content[0]') FROM session_message WHERE type = 'assistant';
        UPDATE session_message SET data = json_set(data, '$.content', json('[]'));
    """)
    assert summary(read(db.path)) == {"ses_a": (["a"], 110)}


def test_other_projects_and_periods_are_not_parsed(db):
    db.add("ses_old", turn(0, "old"))
    db.add("ses_other", turn(DAY, "other"), cwd="/work/other")
    db.run(f"UPDATE {'message' if db.version == 1 else 'session_message'} SET data = '{{'")
    db.add("ses_a", [*turn(0, "before"), *turn(DAY, "a")])

    wanted = read(db.path, project="/work/app", since=(START + DAY) / 1000)

    assert summary(wanted) == {"ses_a": (["a"], 110)}
    notes = [f"session {key}: 2 records are not valid JSON" for key in ("ses_old", "ses_other")]
    assert list(read(db.path, skipped=notes)) == ["ses_a"]


def test_odd_values_cost_no_session(db):
    odd = reply(20, shell("echo \ud83d", "\ud83d"), input=-5, output="many", cache=None)
    db.add("ses_a", [*turn(0, "a"), odd], parent_id="ses_a")
    assert summary(read(db.path)) == {"ses_a": (["a", "echo ?"], 110)}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exports_are_read_singly_or_by_the_folder(tmp_path, version, encoding):
    folder = tmp_path / "exports"
    (folder / "deep").mkdir(parents=True)
    child = export("ses_b", turn(50, "b"), version, parentID="ses_a")
    (folder / "a.json").write_text(export("ses_a", turn(0, "a"), version), encoding=encoding)
    (folder / "deep/b.jsonl").write_text(child, encoding=encoding)
    (folder / "package.json").write_text("{}", encoding="utf-8")

    assert summary(read(folder, project="/work/app")) == {"ses_a": (["a", "b"], 220)}
    assert summary(read(folder / "a.json")) == {"ses_a": (["a"], 110)}
    assert not read(folder / "package.json", skipped=["not a session that OpenCode exported"])
    (folder / "a.json").write_text(child[:200], encoding=encoding)
    assert summary(read(folder, skipped=["not valid JSON"])) == {"ses_a": (["b"], 110)}


def test_a_session_that_was_also_exported_counts_once(db):
    first = turn(0, "a")
    db.add("ses_a", [*first, *turn(100, "b")])
    db.path.with_name("ses_a.json").write_text(export("ses_a", first, db.version), encoding="utf-8")
    assert summary(read(db.path.parent)) == {"ses_a": (["a", "b"], 220)}


def test_the_database_is_where_opencodes_variables_say(tmp_path):
    def roots(**environ):
        return [root for agent, root in default_sources(environ, tmp_path) if agent == "opencode"]

    usual, moved = tmp_path / ".local/share/opencode", tmp_path / "data/opencode"

    assert roots() == [usual]
    assert roots(XDG_DATA_HOME=str(moved.parent)) == [moved]
    assert roots(OPENCODE_DB="work.db") == [usual / "work.db"]
    assert roots(OPENCODE_DB=str(tmp_path / "x.db")) == [tmp_path / "x.db"]
    assert roots(OPENCODE_DB=":memory:") == []


def test_of_opencodes_own_folder_only_the_databases_are_read(tmp_path):
    folder = tmp_path / "opencode"
    (folder / "log").mkdir(parents=True)
    for name in ("a-plugins-keys.json", "log/a.json"):
        (folder / name).write_text('{"info": "no session"}', encoding="utf-8")
    assert read(folder) == {}

    Database(folder / "opencode.db", 1).add("ses_a", turn(0, "a"))
    Database(folder / "opencode-local.db", 2).add("ses_b", turn(50, "b"))
    (folder / "a-plugin.db").touch()

    assert list(read(folder)) == ["ses_a", "ses_b"]


def restore(folder, path):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript((folder / "schema.sql").read_text(encoding="utf-8"))
        for table in ("session", "message", "part"):
            for line in (folder / f"{table}.jsonl").read_text(encoding="utf-8").splitlines():
                row = json.loads(line)
                values = [json.dumps(v) if isinstance(v, dict) else v for v in row.values()]
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)


@pytest.mark.shared
@pytest.mark.parametrize(
    "name",
    ["approvals", "basic", "broken-hook", "compact", "inject", "resume", "struggle", "subagent"],
)
def test_every_recording_gives_its_true_counts(shared, tmp_path, name):
    folder = shared / "recordings/opencode" / name
    restore(folder / "transcripts", tmp_path / "opencode.db")
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    true, title = expected["totals"], expected["by_prompt"]["(side request)"]  # 1 does not keep it

    sessions = read(tmp_path / "opencode.db").values()

    requests = [request for session in sessions for request in session.requests]
    assert len(requests) == true["model_requests"] - title["model_requests"]
    for kind in ("input", "output", "cache_read", "cache_write"):
        used = sum(getattr(request, kind) for request in requests)
        assert used == true["tokens"][kind] - title["tokens"][kind]
    statuses = Counter(call.status for session in sessions for call in session.calls)
    assert (statuses.total(), statuses["failed"], statuses["empty"], statuses["blocked"]) == (
        true["tool_calls"],
        true["failed_tool_calls"],
        true["searches_with_no_match"],
        true["hook_denials"] + true["permission_denials"],
    )


@pytest.mark.shared
def test_real_exports_are_read_whole(shared, tmp_path):
    with tarfile.open(shared / "teams/opencode-exports.tar.xz") as archive:
        archive.extractall(tmp_path / "real", filter="data")
    documents = [json.loads(path.read_bytes()) for path in tmp_path.glob("real/*/*.jsonl")]
    messages = [message for document in documents for message in document["messages"]]

    sessions = read(tmp_path / "real").values()

    assert (len(documents), len(sessions)) == (43, 42)  # one is a subagent's
    assert sum(s.tokens for s in sessions) == sum(
        message["info"].get("tokens", {}).get("total", 0) for message in messages
    )
    assert sum(len(list(s.calls)) for s in sessions) == sum(
        part["type"] == "tool" for message in messages for part in message["parts"]
    )
