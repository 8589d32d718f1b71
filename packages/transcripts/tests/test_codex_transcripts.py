import json

import pytest

from hardwon_testkit.transcripts import Codex, read_all, read_one
from hardwon_transcripts.events import HookReport, Prompt

SANDBOX = "failed in sandbox MacosSeatbelt with execution error: sandbox denied exec error, "
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Add File: b.py\n*** End Patch"
RUNNING = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\nstarted\n"


def outcomes(transcript):
    return [(call.command or call.tool, call.status) for call in read_one(transcript).calls]


def wrapped(output, code):
    return json.dumps({"output": output, "metadata": {"exit_code": code}})


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "expected"),
    [
        ("shell", {"command": ["bash", "-lc", "make"]}, wrapped("boom", 2), ("make", "failed")),
        ("shell", {"command": ["ls", "a b"]}, wrapped("x", 0), ("ls 'a b'", "ok")),
        (
            "shell",
            {"command": ["zsh", "-lc", "rg x"]},
            SANDBOX + "exit code: 1, stdout: , stderr: ",
            ("rg x", "empty"),
        ),
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            "failed in sandbox: boom",
            ("make", "failed"),
        ),
        ("shell", {"command": ["ls"]}, "execution error: No such file", ("ls", "failed")),
        (
            "shell",
            {"command": ["apply_patch", PATCH]},
            "patch rejected by user",
            ("apply_patch", "blocked"),
        ),
        (
            "shell_command",
            {"command": "make"},
            "Exit code: 1\nWall time: 1\nOutput:\nboom",
            ("make", "failed"),
        ),
        (
            "shell_command",
            {"command": "cat log"},
            "Exit code: 0\nOutput:\nExit code: 1",
            ("cat log", "ok"),
        ),
        (
            "exec_command",
            {"cmd": "make"},
            "Command blocked by PreToolUse hook: No.",
            ("make", "blocked"),
        ),
        ("exec_command", {"cmd": "make"}, "aborted by user after 2s", ("make", "cancelled")),
        (
            "apply_patch",
            {"input": PATCH},
            "apply_patch verification failed: no",
            ("apply_patch", "failed"),
        ),
    ],
)
def test_each_versions_way_of_ending_a_call(tool, arguments, output, expected):
    assert outcomes(Codex("/app").call(tool, arguments, output)) == [expected]


def test_a_patch_names_its_files():
    [call] = read_one(Codex("/app").call("apply_patch", {"input": PATCH}, "Success.")).calls
    assert (call.category, call.paths, call.status) == ("edit", ("a.py", "b.py"), "ok")


@pytest.mark.parametrize(("sent", "status"), [("", "failed"), ("\x03", "cancelled")])
def test_a_poll_brings_the_exit_code_of_the_command(sent, status):
    transcript = Codex("/app").call("exec_command", {"cmd": "./serve"}, RUNNING)
    ended = "Chunk ID: 2\nProcess exited with code 1\nOutput:\nboom"
    transcript.call("write_stdin", {"session_id": 7, "chars": sent}, ended)
    assert outcomes(transcript) == [("./serve", status), ("write_stdin", "ok")]


def test_a_call_told_in_three_places_counts_once():
    transcript = Codex("/app").shell("make", "boom", 2)
    transcript.command_item("make", "boom", 2).lines[-1]["payload"]["item"]["id"] = (
        transcript.last_call
    )
    transcript.lines += transcript.lines[-3:]
    assert outcomes(transcript) == [("make", "failed")]


def test_a_loop_in_a_script_is_a_call_for_each_turn():
    transcript = Codex("/app").script("for (const cmd of list) await tools.exec_command({cmd})")
    transcript.command_item("one").command_item("two", "boom", 1).script_ends()
    assert outcomes(transcript) == [("one", "ok"), ("two", "failed")]


def test_a_script_stops_at_the_call_that_is_refused():
    source = ";".join(f"await tools.exec_command({{cmd: '{name}'}})" for name in ("a", "b", "c"))
    transcript = Codex("/app").script(source).command_item("a")
    transcript.script_ends(error="Command blocked by PreToolUse hook: No.")
    assert outcomes(transcript) == [("a", "ok"), ("b", "blocked")]


def test_a_script_that_prints_its_result_needs_no_item():
    transcript = Codex("/app").script(
        "// tools.nothing()\ntext(await tools.exec_command({cmd: `make`}))"
    )
    transcript.script_ends(json.dumps({"exit_code": 2, "output": "boom"}))
    assert outcomes(transcript) == [("make", "failed")]


def test_an_item_may_come_after_its_script_has_ended():
    transcript = Codex("/app").script('await tools.exec_command({"cmd": "make"})')
    transcript.script_ends('{"session_id": 7}').script("await tools.write_stdin({session_id: 7})")
    transcript.command_item("make", "boom", 2).script_ends('{"exit_code": 2}')
    assert outcomes(transcript) == [("make", "failed"), ("write_stdin", "ok")]


def test_a_script_that_throws_is_a_failed_call():
    transcript = Codex("/app").script("oops()").script_ends(error="ReferenceError: oops")
    assert outcomes(transcript) == [("exec", "failed")]


def test_a_prompt_and_a_stop_loop_count_once_in_both_their_forms():
    def message(text):
        content = [{"type": "input_text", "text": text}]
        return transcript.line("response_item", type="message", role="user", content=content)

    transcript = Codex("/app")
    message("<environment_context>x</environment_context>")
    for _ in range(2):
        message("go on").prompt("go on")
    message('<hook_prompt id="1">Test &amp; lint</hook_prompt>')
    item = {"type": "HookPrompt", "id": "1", "fragments": [{"text": "Test & lint"}]}
    events = read_one(transcript.line("event_msg", type="item_completed", item=item)).events
    assert [(type(event), event.text) for event in events[1:]] == [
        (Prompt, "go on"),
        (Prompt, "go on"),
        (HookReport, "Test & lint"),
    ]


def test_the_oldest_format_has_no_envelope():
    transcript = Codex("/app")
    context = "<environment_context>\n<cwd>/old/app</cwd>\n</environment_context>"
    transcript.lines = [
        {"id": transcript.session, "timestamp": transcript.stamp(), "instructions": None},
        {"record_type": "state"},
        *({"type": "message", "role": "user", "content": [{"text": t}]} for t in (context, "Go")),
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "c",
            "arguments": '{"command":["ls"]}',
        },
        {"type": "function_call_output", "call_id": "c", "output": wrapped("boom", 2)},
    ]
    session = read_one(transcript)
    assert (session.project, session.first_prompt) == ("/old/app", "Go")
    assert outcomes(transcript) == [("ls", "failed")]


def test_subagents_belong_to_their_topmost_parent():
    root = Codex("/app").prompt("Go").tokens(1)
    child = Codex("/app", start=root.time, parent_thread_id=root.session).prompt("Look").tokens(2)
    grandchild = Codex("/tmp", start=child.time, parent_thread_id=child.session).tokens(3)
    child.write(), grandchild.write()
    session = read_one(root, project="/app")
    assert (session.id, session.tokens) == (root.session, 36)
    assert [event.text for event in session.events if isinstance(event, Prompt)] == ["Go"]


def test_a_subagent_whose_parent_is_gone_stands_for_itself():
    orphan = Codex("/app", parent_thread_id="gone").tokens()
    assert read_one(orphan).id == orphan.session


def test_a_request_is_of_the_model_then_in_use():
    Codex("/app").tokens().line("turn_context", model="other").tokens().write()
    assert [request.model for request in read_all()[1][0].requests] == ["gpt-5", "other"]


def test_an_output_may_be_an_object():
    output = {"output": "boom", "metadata": {"exit_code": 2}}
    assert outcomes(Codex("/app").call("shell", {"command": ["make"]}, output)) == [
        ("make", "failed")
    ]


def test_calls_that_share_a_short_id_all_count():
    transcript = Codex("/app").shell("one", "boom", 2).shell("two")
    for line in transcript.lines[2:]:
        line["payload"]["call_id"] = "call_0"
    assert outcomes(transcript) == [("one", "failed"), ("two", "ok")]


def test_what_a_poll_brings_is_the_output_of_the_command_alone():
    transcript = Codex("/app").call("exec_command", {"cmd": "./serve"}, RUNNING)
    transcript.call("write_stdin", {"session_id": 7}, RUNNING.replace("started", "more"))
    assert [call.output for call in read_one(transcript).calls] == ["started\nmore\n", ""]


def test_a_script_that_yields_ends_in_the_wait_for_it():
    transcript = Codex("/app").script('await tools.exec_command({cmd: "rm x"})')
    transcript.output("Script running with cell ID 4\nOutput:\n", "custom_tool_call_output")
    refusal = "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: No."
    transcript.call("wait", {"cell_id": "4"}, refusal)
    assert outcomes(transcript) == [("rm x", "blocked"), ("wait", "ok")]


def test_of_parallel_calls_the_one_that_the_refusal_names_was_blocked():
    source = "Promise.all([tools.exec_command({cmd: 'a'}), tools.exec_command({cmd: 'b'})])"
    error = "Command blocked by PreToolUse hook: No. Command: b"
    assert outcomes(Codex("/app").script(source).script_ends(error=error)) == [("b", "blocked")]


def test_a_script_whose_calls_cannot_be_read_is_not_a_call_beside_them():
    source = "/* tools.old() */ const {exec_command: run} = tools; await run({cmd: 'make'})"
    transcript = Codex("/app").script(source).command_item("make", "boom", 2).script_ends()
    assert outcomes(transcript) == [("make", "failed")]


def test_a_script_that_only_prints_an_error_has_not_thrown():
    transcript = Codex("/app").script('text(await tools.exec_command({cmd: "cat log"}))')
    transcript.command_item("cat log").script_ends("Script error:\nTypeError: x")
    assert outcomes(transcript) == [("cat log", "ok")]


def test_a_quick_fork_that_copied_nothing_keeps_its_work_without_its_parent():
    fork = Codex("/app", forked_from_id="gone").shell("make", "boom", 2).tokens()
    for line in fork.lines:
        line["timestamp"] = fork.lines[0]["timestamp"]
    assert (outcomes(fork), read_one(fork).tokens) == ([("make", "failed")], 110)


def test_a_lone_surrogate_in_the_arguments_does_not_cost_the_command():
    assert outcomes(Codex("/app").shell("echo \ud83d")) == [("echo ?", "ok")]
