"""One test for each fault that users have reported against readers of these transcripts."""

import copy
import json
import os
import sys
import time

import pytest

from hardwon_testkit.repositories import commit, git, new_repository
from hardwon_testkit.transcripts import DAY, Claude, Codex, new_id, read_all, read_one
from hardwon_transcripts import files
from hardwon_transcripts.events import HookReport
from hardwon_transcripts.prices import cost
from hardwon_transcripts.reader import Source, default_sources

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = {"type": "text", "text": "Done."}


def tokens_by_session():
    return {session.id: session.tokens for session in read_all()[1]}


def test_a_reply_of_several_lines_counts_once():
    transcript = Claude("/app").reply(TEXT, message_id="m").reply(TEXT, message_id="m")
    assert read_one(transcript).tokens == 110


def test_a_reply_counts_with_its_largest_usage():
    transcript = Claude("/app")
    for output in (1, 500, 20):
        transcript.reply(TEXT, message_id="m", output_tokens=output)
    assert [request.output for request in read_one(transcript).requests] == [500]


def test_request_ids_play_no_part():
    transcript = Claude("/app").reply(TEXT, message_id="m").reply(TEXT, message_id="m")
    transcript.lines[1]["requestId"] = "req_1"
    assert len(read_one(transcript).requests) == 1


def test_a_side_file_that_repeats_a_reply_adds_nothing():
    parent = Claude("/app").reply(TEXT, message_id="m")
    side = Claude("/app", parent.session, parent.time + 60).reply(TEXT, message_id="m").reply(TEXT)
    for line in side.lines:
        line["isSidechain"] = True
    side.write(name=f"{parent.session}/subagents/agent-aside_question-1.jsonl")
    session = read_one(parent)
    assert [round(request.time) for request in session.requests] == [
        round(parent.time),
        round(side.time),
    ]


@pytest.mark.parametrize("marked", [True, False])
def test_a_branch_leaves_its_copied_history_to_the_original(marked):
    original = Claude("/app", "zzz").prompt("Go").shell("make", "boom", 2)
    branch = Claude("/app", "aaa", original.time)
    mark = {"forkedFrom": {"sessionId": "zzz"}} if marked else {}
    branch.lines = [{**line, "sessionId": "aaa", **mark} for line in original.lines * 2]
    branch.shell("ls").write()
    original.write()
    sessions = {s.id: s for s in read_all()[1]}
    assert [call.command for call in sessions["zzz"].calls] == ["make"]
    assert [call.command for call in sessions["aaa"].calls] == ["ls"]
    assert sessions["zzz"].tokens == sessions["aaa"].tokens == 110


def test_a_repeated_token_count_is_skipped():
    transcript = Codex("/app").tokens()
    transcript.line("event_msg", **transcript.lines[-1]["payload"]).tokens()
    assert read_one(transcript).tokens == 220


@pytest.mark.parametrize("times", ["original", "new"])
@pytest.mark.parametrize("parent_is_there", [True, False])
def test_a_fork_skips_what_it_replays(times, parent_is_there):
    parent = Codex("/app").prompt("Go").shell("make", "boom", 2).tokens(1000).tokens(2000)
    fork = Codex("/app", start=parent.time + 100, forked_from_id=parent.session)
    replay = copy.deepcopy(parent.lines)
    for line in replay if times == "new" else ():
        line["timestamp"] = fork.lines[0]["timestamp"]
    fork.lines[1:1] = replay
    fork.total = parent.total
    fork.prompt("Again").shell("ls").tokens(50).write()
    if parent_is_there:
        parent.write()
    sessions = {s.id: s for s in read_all()[1]}
    own = sessions[fork.session]
    assert (own.tokens, own.first_prompt) == (60, "Again")
    assert [call.command for call in own.calls] == ["ls"]
    assert not parent_is_there or sessions[parent.session].tokens == 3020


def test_a_subagent_skips_what_it_replays_however_slowly():
    parent = Codex("/app").tokens(1000).tokens(2000)
    spawn = {"subagent": {"thread_spawn": {"parent_thread_id": parent.session}}}
    Codex("/app", start=parent.time, source=spawn).tokens(1000).tokens(2000).tokens(5).write()
    assert read_one(parent).tokens == 3020 + 15


def test_requests_are_summed_whatever_the_running_total_does():
    transcript = Codex("/app")
    transcript.total = dict.fromkeys(transcript.total, 1_000_000)
    transcript.tokens(500)
    transcript.total = dict.fromkeys(transcript.total, 0)
    assert read_one(transcript.tokens(100)).tokens == 620


@pytest.mark.parametrize("record_first", [True, False])
def test_a_response_written_in_both_forms_counts_once(record_first):
    transcript = Codex("/app")
    for number in (1, 2):
        usage = transcript.tokens(100, cached=50).lines[-1]["payload"]["info"]["last_token_usage"]
        transcript.line("token_usage_record", response_id=f"r{number}", usage=usage)
        if record_first:
            transcript.lines[-2:] = transcript.lines[:-3:-1]
    assert [(r.input, r.cache_read) for r in read_one(transcript).requests] == [(100, 50)] * 2


def test_cache_writes_for_an_hour_cost_twice_the_input():
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 1000}
    transcript = Claude("/app").reply(TEXT, input_tokens=1000, output_tokens=0).reply(TEXT, **usage)
    transcript.reply(TEXT, **usage, cache_creation={"ephemeral_1h_input_tokens": 1000})
    fresh, short, long = map(cost, read_one(transcript).requests)
    assert (short / fresh, long / fresh) == pytest.approx((1.25, 2))


def test_a_command_fails_inside_a_script_that_completed():
    transcript = Codex("/app").script('await tools.exec_command({cmd: "make"})')
    [call] = read_one(transcript.command_item("make", "boom", 2).script_ends("boom")).calls
    assert (call.command, call.status, call.exit_code) == ("make", "failed", 2)


def test_a_script_without_items_has_an_unknown_outcome():
    transcript = Codex("/app").script('await tools.exec_command({cmd: "make"})').script_ends("boom")
    [call] = read_one(transcript).calls
    assert (call.command, call.status) == ("make", "unknown")


def test_a_hook_that_stops_the_turn_is_a_block():
    transcript = Claude("/app").attachment(
        "hook_stopped_continuation", hookEvent="PreToolUse", hookName="guard", message="No."
    )
    [report] = [event for event in read_one(transcript).events if isinstance(event, HookReport)]
    assert (report.kind, report.text) == ("block", "No.")


def test_workflow_agents_are_found_and_their_journal_is_not_read():
    parent = Claude("/app").reply(TEXT)
    folder = f"{parent.session}/subagents/workflows/w1"
    path = Claude("/app", parent.session).reply(TEXT).write(name=f"{folder}/agent-1.jsonl")
    path.with_name("journal.jsonl").write_text("not a transcript", encoding="utf-8")
    assert read_one(parent).tokens == 220


def test_subagent_files_make_a_session_without_a_main_file():
    for name in ("agent-1.jsonl", "agent-2.jsonl"):
        Claude("/app", "gone").reply(TEXT).write(name=name)
    assert tokens_by_session() == {"gone": 220}


def test_a_compressed_rollout_is_read_unless_the_plain_one_is_there():
    transcript = Codex("/app").tokens()
    path = transcript.write()
    path.with_name(f"{path.name}.zst").write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    assert tokens_by_session() == {transcript.session: 110}
    assert read_one(transcript.tokens()).tokens == 220


def test_an_archived_rollout_is_read_and_counts_once():
    transcript = Codex("/app").tokens()
    transcript.write(folder="archived_sessions")
    assert tokens_by_session() == {transcript.session: 110}
    assert read_one(transcript).tokens == 110


def test_the_agents_own_variables_say_where_to_look(home):
    assert default_sources({}, home) == [
        Source("claude-code", home / ".claude/projects"),
        Source("claude-code", home / ".config/claude/projects"),
        Source("codex", home / ".codex"),
        Source("opencode", home / ".local/share/opencode"),
        Source("copilot", home / ".copilot/session-state"),
    ]
    moved = {"CLAUDE_CONFIG_DIR": "a", "CODEX_HOME": "b", "XDG_DATA_HOME": "c", "COPILOT_HOME": "d"}
    assert default_sources(moved, home) == [
        Source("claude-code", type(home)("a/projects")),
        Source("codex", type(home)("b")),
        Source("opencode", type(home)("c/opencode")),
        Source("copilot", type(home)("d/session-state")),
    ]


def test_the_project_comes_from_the_lines_in_any_systems_spelling():
    Claude(r"C:\Users\dev\my.app").reply(TEXT).write()
    Claude("c:/Users/dev/my.app/").reply(TEXT).write()
    Codex(r"C:\Users\dev\my.app\.worktrees\fix").tokens().write()
    Claude(r"C:\Users\dev\my-app").reply(TEXT).write()
    sessions = read_all(project=r"C:\Users\dev\my.app")[1]
    assert [session.project for session in sessions] == [r"C:\Users\dev\my.app"] * 3
    assert len({session.project for session in read_all()[1]}) == 2


def test_worktrees_are_one_project_even_when_deleted(tmp_path):
    repository = new_repository(tmp_path.resolve() / "app")
    commit(repository, "Start", {"src/a.py": ""})
    git(repository, "remote", "add", "origin", "git@example.com:Team/app.git")
    git(repository, "worktree", "add", "--quiet", tmp_path / "anywhere")
    layouts = ["/.worktrees/a/src", "/.claude/worktrees/b", "-worktrees/c", ".worktrees/d", "/gone"]
    for cwd in [repository / "src", tmp_path / "anywhere", *(f"{repository}{x}" for x in layouts)]:
        Claude(cwd).reply(TEXT).write()
    remote = {"repository_url": "https://user@example.com/team/app"}
    Codex("/deleted/elsewhere", git=remote).tokens().write()
    assert [session.project for session in read_all()[1]] == [str(repository)] * 8


def test_a_lone_surrogate_does_not_cost_the_line():
    session = read_one(Claude("/app").shell("echo \ud83d", "half \ud83d").reply(TEXT))
    [call] = session.calls
    assert (call.output, session.tokens) == ("half ?", 220)


def test_a_very_long_line_is_read_and_a_broken_one_costs_only_itself():
    transcript = Claude("/app").shell("cat big", "x" * 20_000_000).reply(TEXT)
    path = transcript.write()
    lines = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([lines[0], "{oops", *lines[1:], lines[0][:50]]), encoding="utf-8")
    reading, [session] = read_all()
    assert (len(next(session.calls).output), session.tokens) == (20_000_000, 220)
    assert reading.skipped == [(str(path), "lines 2, 5 are not valid JSON")]


def test_a_line_past_the_limit_costs_only_itself(monkeypatch):
    assert files.MAX_LINE_BYTES >= 64 * 2**20
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 2**20)
    Claude("/app").reply(TEXT).prompt("x" * 3 * 2**20).reply(TEXT).write()
    reading, [session] = read_all()
    assert session.tokens == 220
    assert [skipped.reason for skipped in reading.skipped] == ["line 2 is longer than 1 MB"]


def test_an_unreadable_file_costs_only_itself():
    good = Claude("/app").reply(TEXT).write()
    good.with_name("dead.jsonl").symlink_to("nowhere")
    good.with_name("folder.jsonl").mkdir()
    good.with_name("binary.jsonl").write_bytes(bytes(range(128, 256)))
    rollout = Codex("/app").tokens().write()
    rollout.with_name(f"rollout-{new_id()}.jsonl.zst").write_bytes(b"not zstd")
    reading, sessions = read_all()
    assert (len(sessions), len(reading.skipped)) == (2, 4)


def test_old_files_and_other_projects_files_are_not_parsed():
    paths = [Claude(cwd).reply(TEXT).write() for cwd in ("/app", "/other", "/app")]
    for path in paths[:2]:
        with path.open("a", encoding="utf-8") as file:
            file.write("{would be reported\n")
    os.utime(paths[0], (0, time.time() - 40 * DAY))
    reading, sessions = read_all(project="/app", since=time.time() - 30 * DAY)
    assert (len(sessions), reading.skipped) == (1, [])


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(agent, encoding):
    transcript = agent("/app").prompt("直して").shell("make", "boom", 2)
    clean = read_one(transcript)
    text = "".join(json.dumps(line, ensure_ascii=False) + "\r\n\r\n" for line in transcript.lines)
    transcript.write().write_bytes(text.encode(encoding))
    reading, sessions = read_all()
    assert (sessions, reading.skipped) == ([clean], [])
