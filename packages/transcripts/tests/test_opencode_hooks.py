"""What the OpenCode plugin sends late, several at a time, or from version 2."""

import json

from hardwon_transcripts.hooks import hook_reply, read_hook

CALL = {"sessionID": "ses_a", "callID": "call_1", "tool": "read", "args": {"path": "a.py"}}


def events(payload):
    return [found.event for found in read_hook("opencode", "", payload)]


def test_earlier_payloads_come_first_and_keep_their_times():
    earlier = [
        {"hook": "tool.execute.before", "input": CALL, "at": 1000},
        {"hook": "tool.execute.after", "input": CALL, "output": {"output": "text"}, "at": 1500},
        "no payload",
    ]
    payload = {"hook": "session.idle", "input": CALL, "at": 4000, "directory": "/app"}

    start, end, stop = events(payload | {"earlier": earlier})

    assert (start.time, start.status, start.paths, start.cwd) == (1, "running", ("a.py",), "/app")
    assert (end.time, end.status, stop) == (1.5, "ok", (4, "stop"))


def test_a_call_of_an_unknown_tool_has_failed():
    given = CALL | {"tool": "invalid", "args": {"tool": "nosuch"}}
    [call] = events({"hook": "tool.execute.after", "input": given, "output": {"output": "No"}})
    assert call.status == "failed"


def test_version_2_gets_context_but_no_notice_that_it_could_not_show():
    reply = hook_reply("opencode", "prompt", {}, context="Look here", notice="Approve it")
    assert json.loads(reply) == {"context": "Look here"}
