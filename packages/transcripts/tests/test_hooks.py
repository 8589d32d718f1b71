# ruff: noqa: E501  (the table of payloads reads best with one to a line)
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_transcripts.events import Marker, Prompt, ToolCall
from hardwon_transcripts.hooks import AGENTS, hook_folder, hook_reply, read_hook, takes_context

PATCH = "*** Begin Patch\n*** Update File: calc.py\n@@\n-a\n+b\n*** End Patch"
RED = "1 failed in 0.1s"


def claude(event, **fields):
    """A payload of Claude Code, or of Codex."""
    return {"session_id": "s", "cwd": "/app", "hook_event_name": event, **fields}


def cursor(event, **fields):
    common = {"conversation_id": "s", "cursor_version": "3.0", "workspace_roots": ["/app"]}
    return {**common, "hook_event_name": event, **fields}


def copilot(event, **fields):
    """Its own payloads name no event, but `read_hook` takes the name from either place."""
    return {"sessionId": "s", "cwd": "/app", "timestamp": 1, "hook_event_name": event, **fields}


def copilot_call(tool, arguments, result):
    result = {"resultType": "success", "textResultForLlm": result}
    return copilot("postToolUse", toolName=tool, toolArgs=arguments, toolResult=result)


def opencode(hook, given=None, output=None, **fields):
    given = {"sessionID": "s", **(given or {})}
    return {"hook": hook, "input": given, "output": output, "directory": "/app", **fields}


def opencode_event(kind, **properties):
    event = {"type": kind, "properties": {"sessionID": "s", **properties}}
    return {"hook": "event", "payload": event, "directory": "/app"}


def opencode_error(tool, arguments, error, **state):
    state = {"status": "error", "input": arguments, "error": error, **state}
    part = {"type": "tool", "tool": tool, "callID": "c", "state": state}
    return opencode_event("message.part.updated", part=part)


def use(tool, **arguments):
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": "c"}


def events(agent, payload):
    return [each.event for each in read_hook(agent, "", payload)]


def call(agent, payload):
    (event,) = events(agent, payload)
    return event


def rollout(path, *records):
    lines = [json.dumps({"type": "event_msg", "payload": record}) for record in records]
    path.write_text("\n".join(lines) + '\n{"half written', encoding="utf-8")
    return str(path)


def executed(call_id, exit_code, **fields):
    item = {"type": "CommandExecution", "id": call_id, "exit_code": exit_code, **fields}
    return {"type": "item_completed", "item": item}


LIFE_CYCLE = [
    *[
        (agent, claude(event, source=source), kind)
        for agent in ("claude-code", "codex")
        for event, source, kind in [
            ("SessionStart", "resume", "start"),
            ("SessionStart", "compact", "compaction"),
            ("PreCompact", "", "compaction"),
            ("Stop", "", "stop"),
            ("SessionEnd", "", "end"),
        ]
    ],
    ("copilot", copilot("sessionStart"), "start"),
    ("copilot", copilot("preCompact"), "compaction"),
    ("copilot", copilot("agentStop"), "stop"),
    ("copilot", copilot("sessionEnd"), "end"),
    ("cursor", cursor("sessionStart"), "start"),
    ("cursor", cursor("preCompact"), "compaction"),
    ("cursor", cursor("stop"), "stop"),
    ("cursor", cursor("sessionEnd"), "end"),
    ("opencode", opencode_event("session.created"), "start"),
    ("opencode", opencode_event("session.compacted"), "compaction"),
    ("opencode", opencode_event("session.idle"), "stop"),
    ("opencode", opencode("dispose"), "end"),
]
PROMPTS = [
    ("claude-code", claude("UserPromptSubmit", prompt="Fix it\n")),
    ("codex", claude("UserPromptSubmit", prompt="Fix it")),
    ("copilot", copilot("userPromptSubmitted", prompt="Fix it")),
    ("cursor", cursor("beforeSubmitPrompt", prompt="Fix it")),
    ("opencode", opencode("chat.message", output={"parts": [
        {"type": "text", "text": '"Fix it"'},
        {"type": "text", "text": "the content of an attached file", "synthetic": True},
    ]})),
]  # fmt: skip

PYTEST, RG, EDIT = (
    use("Bash", command="pytest"),
    use("Bash", command="rg x"),
    use("Edit", file_path="a.py"),
)
SHELL = use("Shell", command="pytest")


def bash(command, output, exit_code):
    given = {"tool": "bash", "callID": "c", "args": {"command": command}}
    return opencode(
        "tool.execute.after", given, {"output": output, "metadata": {"exit": exit_code}}
    )


def batch(used, response):
    return claude("PostToolBatch", tool_calls=[{**used, "tool_response": response}])


CALLS = [
    ("claude-code", claude("PreToolUse", **PYTEST), "test", "running"),
    ("claude-code", claude("PostToolUse", **PYTEST, tool_response={"stdout": ""}), "test", "ok"),
    ("claude-code", claude("PostToolUse", **PYTEST, tool_response={"stdout": "", "backgroundTaskId": "b"}), "test", "running"),
    ("claude-code", claude("PostToolUse", **use("Bash", command="pytest", run_in_background=True)), "test", "running"),
    ("claude-code", claude("PostToolUse", **PYTEST, tool_response={"interrupted": True}), "test", "cancelled"),
    ("claude-code", claude("PostToolUse", **RG, tool_response={"exitMeaning": "no_match"}), "search", "empty"),
    ("claude-code", claude("PostToolUse", **use("Glob"), tool_response={"filenames": [], "numFiles": 0}), "search", "empty"),
    ("claude-code", claude("PostToolUse", **use("Glob"), tool_response={"filenames": ["a"], "numFiles": 1}), "search", "ok"),
    ("claude-code", claude("PostToolUseFailure", **PYTEST, error="Exit code 1"), "test", "failed"),
    ("claude-code", claude("PostToolUseFailure", **PYTEST, is_interrupt=True), "test", "cancelled"),
    ("claude-code", batch(EDIT, "<tool_use_error>String to replace not found</tool_use_error>"), "edit", "failed"),
    ("claude-code", batch(PYTEST, "PreToolUse:Bash hook error: no"), "test", "blocked"),
    ("codex", claude("PreToolUse", **use("apply_patch", command=PATCH)), "edit", "running"),
    ("codex", claude("PostToolUse", **use("apply_patch", command=PATCH), tool_response="Exit code: 0"), "edit", "ok"),
    ("codex", claude("PostToolUse", **PYTEST, tool_response=""), "test", "unknown"),
    ("codex", claude("PostToolUse", **PYTEST, tool_response=RED), "test", "failed"),
    ("copilot", copilot("preToolUse", toolName="bash", toolArgs='{"command": "pytest"}'), "test", "running"),
    ("copilot", copilot_call("bash", {"command": "pytest"}, "<shellId: 0 completed with exit code 0>"), "test", "ok"),
    ("copilot", copilot_call("bash", {"command": "pytest"}, "<exited with exit code 1>"), "test", "failed"),
    ("copilot", copilot_call("bash", {"command": "pytest"}, "<command with shellId: 3 is still running>"), "test", "running"),
    ("copilot", copilot_call("grep", {"pattern": "x"}, "No matches found."), "search", "empty"),
    ("copilot", copilot_call("db-query", {}, "1 row"), "mcp", "ok"),
    ("copilot", copilot("postToolUseFailure", toolName="view", error="Path does not exist"), "read", "failed"),
    ("copilot", copilot("postToolUseFailure", toolName="edit", error="The user rejected this tool call."), "edit", "blocked"),
    ("copilot", copilot("postToolUseFailure", toolName="view", error="Operation aborted"), "read", "cancelled"),
    ("cursor", cursor("postToolUse", **SHELL, tool_output='{"exitCode": 0, "stdout": ""}'), "test", "ok"),
    ("cursor", cursor("postToolUse", **SHELL, tool_output='{"exitCode": 2, "stdout": ""}'), "test", "failed"),
    ("cursor", cursor("postToolUse", **SHELL, tool_output="not JSON"), "test", "unknown"),
    ("cursor", cursor("postToolUse", **use("Write", file_path="a.py"), tool_output="{}"), "edit", "ok"),
    ("cursor", cursor("postToolUseFailure", **SHELL, error_message=RED), "test", "failed"),
    ("cursor", cursor("postToolUseFailure", **use("Shell", command="rg x"), error_message="Command failed with exit code 1"), "search", "empty"),
    ("cursor", cursor("postToolUseFailure", **SHELL, failure_type="permission_denied"), "test", "blocked"),
    ("cursor", cursor("postToolUseFailure", **SHELL, is_interrupt=True), "test", "cancelled"),
    ("opencode", opencode("tool.execute.before", {"tool": "read", "callID": "c"}, {"args": {}}), "read", "running"),
    ("opencode", opencode("tool.execute.after", {"tool": "db_query", "callID": "c"}, {"content": []}), "mcp", "ok"),
    ("opencode", bash("pytest", "(no output)", 7), "test", "failed"),
    ("opencode", bash("rg x", "(no output)", 1), "search", "empty"),
    ("opencode", opencode_error("edit", {"filePath": "a.py"}, "Could not find oldString"), "edit", "failed"),
    ("opencode", opencode_error("read", {}, "The user rejected permission to use this"), "read", "blocked"),
    ("opencode", opencode_error("bash", {"command": "pytest"}, "No tests today."), "test", "blocked"),
    ("opencode", opencode_error("bash", {"command": "pytest"}, "Broke.", metadata={"output": ""}), "test", "unknown"),
    ("opencode", opencode_error("bash", {"command": "pytest"}, "Tool execution aborted"), "test", "cancelled"),
]  # fmt: skip


@pytest.mark.parametrize(("agent", "payload", "kind"), LIFE_CYCLE)
def test_the_life_of_a_session(agent, payload, kind):
    (found,) = read_hook(agent, "", payload)
    assert found == (agent, "s", "/app", Marker(found.event.time, kind), False)


@pytest.mark.parametrize(("agent", "payload"), PROMPTS)
def test_a_prompt_is_what_the_user_typed(agent, payload):
    (prompt,) = events(agent, payload)
    assert prompt == Prompt(prompt.time, "Fix it")


@pytest.mark.parametrize(("agent", "payload", "category", "status"), CALLS)
def test_a_call_and_how_it_ended(agent, payload, category, status):
    found = call(agent, payload)
    assert (found.category, found.status) == (category, status)
    assert found.id == "c" or agent == "copilot"  # which sends no id


def test_the_event_may_be_named_by_the_command_line_alone():
    (found,) = read_hook("codex", "Stop", {"session_id": "s"})
    assert (found.event.kind, found.cwd) == ("stop", "")


@pytest.mark.parametrize(
    ("agent", "payload"),
    [
        ("claude-code", claude("UserPromptSubmit", prompt="<task-notification>It is done")),
        ("claude-code", claude("SubagentStop", agent_id="a", agent_type="")),
        ("claude-code", claude("PreCompact", agent_id="a")),
        ("codex", claude("UserPromptSubmit", prompt="Scout the code", agent_id="a")),
        ("opencode", {**opencode_event("session.idle"), "parentID": "p"}),
        ("opencode", opencode_event("session.created", info={"id": "s", "parentID": "p"})),
    ],
)
def test_a_subagent_neither_starts_nor_ends_anything(agent, payload):
    assert read_hook(agent, "", payload) == []


def test_a_subagents_calls_belong_to_its_parent():
    (first,) = read_hook("claude-code", "", claude("PreToolUse", **PYTEST, agent_id="a"))
    (second,) = read_hook("opencode", "", {**bash("ls", "a", 0), "parentID": "p"})
    assert (first.session, first.subagent, second.session, second.subagent) == (
        "s",
        True,
        "p",
        True,
    )


@pytest.mark.parametrize("response", ["3 passed", "Exit code 1\n1 failed", [{"text": "done"}]])
def test_a_batch_leaves_calls_that_have_their_own_event_to_it(response):
    assert events("claude-code", batch(PYTEST, response)) == []


def test_the_text_of_a_file_is_not_taken_for_a_denial():
    assert events("claude-code", batch(use("Read"), "1\tEvery release requires approval.")) == []


def test_paths_count_from_before_a_commands_own_cd():
    used = use("Bash", command="cd web && cat a.ts")
    found = call("claude-code", claude("PostToolUse", **used, cwd="/app/web", tool_response={}))
    assert (found.cwd, found.paths) == ("/app", ("web/a.ts",))


def test_codex_gives_the_exit_code_and_the_folder_in_its_transcript(tmp_path):
    records = [executed("c", 3, cwd="file:///my%20app/web"), executed("d", 0, output='"c"')]
    path = rollout(tmp_path / "r.jsonl", executed("b", 0), *records)
    found = call("codex", claude("PostToolUse", **PYTEST, tool_response="", transcript_path=path))
    assert (found.status, found.exit_code, found.cwd) == ("failed", 3, "/my app/web")


def test_an_older_codex_records_the_exit_code_differently(tmp_path):
    path = rollout(
        tmp_path / "r.jsonl", {"type": "exec_command_end", "call_id": "c", "exit_code": 0}
    )
    assert call("codex", claude("PostToolUse", **PYTEST, transcript_path=path)).status == "ok"


@pytest.mark.parametrize(("megabytes", "status"), [(2, "failed"), (9, "unknown")])
def test_only_the_end_of_a_codex_transcript_is_read(tmp_path, megabytes, status):
    path = rollout(tmp_path / "r.jsonl", executed("c", 3, output="x" * megabytes * 1_000_000))
    assert call("codex", claude("PostToolUse", **PYTEST, transcript_path=path)).status == status


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_transcript_that_is_no_file_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path, tmp_path / "gone", "a\0b"):
        payload = claude("PostToolUse", **PYTEST, transcript_path=str(path))
        assert call("codex", payload).status == "unknown"


def test_the_end_of_a_codex_turn_reports_the_calls_that_had_no_hook(tmp_path):
    def patch(call_id, output):
        yield {
            "type": "custom_tool_call",
            "call_id": call_id,
            "name": "apply_patch",
            "input": PATCH,
        }
        yield {"type": "custom_tool_call_output", "call_id": call_id, "output": output}

    mcp = {"type": "McpToolCall", "id": "m", "server": "db", "tool": "query", "status": "failed"}
    path = rollout(
        tmp_path / "r.jsonl",
        *patch("earlier", "apply_patch verification failed: no such line"),
        {"type": "task_started", "turn_id": "turn-2"},
        *patch("bad", "apply_patch verification failed: no such line"),
        *patch("good", "Success. Updated failed.py"),
        {"type": "item_completed", "item": mcp},
    )
    *calls, stop = events("codex", claude("Stop", turn_id="turn-2", transcript_path=path))
    assert [(each.id, each.tool, each.status, each.paths) for each in calls] == [
        ("bad", "apply_patch", "failed", ("calc.py",)),
        ("m", "mcp__db__query", "failed", ()),
    ]
    assert stop.kind == "stop"


@pytest.mark.parametrize("event", ["postToolUse", "PostToolUse"])
def test_cursor_stays_cursor_under_claude_codes_configuration(event):
    payload = cursor(event, **SHELL, tool_output='{"exitCode": 1}')
    (found,) = read_hook("claude-code", "PostToolUse", payload)
    assert (found.agent, found.session, found.event.status) == ("cursor", "s", "failed")
    reply = hook_reply("claude-code", "PostToolUse", payload, context="Hint")
    assert json.loads(reply) == {"additional_context": "Hint"}


def test_cursors_permission_hook_gets_json_that_decides_nothing():
    assert hook_reply("claude-code", "PreToolUse", cursor("preToolUse"), context="Hint") == "{}"


def test_cursor_takes_no_context_at_the_prompt():
    payload = cursor("beforeSubmitPrompt")
    assert not takes_context("cursor", "", payload)
    assert json.loads(hook_reply("cursor", "", payload, context="Hint")) == {"continue": True}


def test_cursors_windows_root_is_a_path():
    assert hook_folder("cursor", cursor("stop", workspace_roots=["/c:/app"])) == "c:/app"


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_reply_holds_only_keys_that_both_agents_know(agent):
    payload = claude("UserPromptSubmit")
    assert takes_context(agent, "", payload)
    assert json.loads(hook_reply(agent, "", payload, context="Hint", notice="Psst")) == {
        "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "Hint"},
        "systemMessage": "Psst",
    }
    assert hook_reply(agent, "", payload) == ""
    assert hook_reply(agent, "", claude("Stop"), context="Hint", notice="Psst") == ""


def test_the_reply_to_the_opencode_plugin():
    reply = hook_reply("opencode", "", opencode("chat.message"), context="Hint", notice="Psst")
    assert json.loads(reply) == {"context": "Hint", "notice": "Psst"}
    assert hook_reply("opencode", "", opencode("tool.execute.before"), context="Hint") == ""


def test_an_unknown_agent_has_no_events_and_no_reply():
    payload = claude("Stop")
    assert (read_hook("os", "", payload), hook_reply("os", "", payload, notice="x")) == ([], "")


def test_arguments_nested_too_deeply_to_print_yield_no_event():
    nested = []
    for _ in range(100_000):
        nested = [nested]
    assert events("claude-code", claude("PreToolUse", **use("Edit", edits=nested))) == []


def test_hooks_load_only_the_standard_library_and_the_parser_only_for_calls():
    script = f"""
import sys
before = set(sys.modules)
from hardwon_transcripts import hooks
for agent, payload in {PROMPTS!r}:
    hooks.read_hook(agent, "", payload)
print("hardwon_transcripts.shell" in sys.modules)
from hardwon_transcripts import signatures
for agent, payload, *_ in {CALLS!r}:
    hooks.read_hook(agent, "", payload)
print(*{{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)
"""
    result = subprocess.run([sys.executable, "-"], input=script.encode(), capture_output=True)
    assert result.stdout.split() == [b"False", b"hardwon_transcripts"], result.stderr


TEXT = st.text(st.characters(), max_size=20) | st.sampled_from(["\ud800", "\0", "cd ", "/"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


def damaged(draw, value):
    """`value` with one of its parts, at any depth, replaced."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(JSON)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = damaged(draw, value[key])
    return copy


@pytest.mark.parametrize("agent", AGENTS)
@given(data=st.data())
def test_damaged_payloads_give_sound_events_or_none(agent, data):
    samples = [row[1] for row in LIFE_CYCLE + PROMPTS + CALLS if row[0] == agent]
    payload = damaged(data.draw, damaged(data.draw, data.draw(st.sampled_from(samples))))
    for found in read_hook(agent, "", payload):
        assert found.session
        assert found.cwd == hook_folder(agent, payload)
        if isinstance(found.event, ToolCall):  # Copilot CLI's get an id only when they end
            assert found.event.id or (agent, found.event.status) == ("copilot", "running")
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()  # it can be stored
    reply = json.loads(hook_reply(agent, "", payload, context="Hint", notice="Psst") or "{}")
    assert {"decision", "permission"}.isdisjoint(reply)
