"""Whatever one line holds, nothing crashes and the other lines still count."""

import copy
import json
import random

import pytest

from hardwon_testkit.transcripts import Claude, Codex, read_all, read_one
from hardwon_transcripts.usage import Ledger

ODD_VALUES = (
    None, True, 0, -1, 1.5, 1e308, 10**30, 10**400, "", "x", "\0", "\ud800", "{", "//", "C:\\",
    "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", [], [None], [[]], [1], ["a"], [{}],
    {}, {"a": 1}, {"text": 1}, {"output": 1, "metadata": {}}, {"secs": 10**400},
)  # fmt: skip


def claude():
    transcript = Claude("/app").prompt("Go").shell("make", "boom", 2).edit().rejected("rm x", "No")
    error = {"blockingError": "No", "command": "./x"}
    transcript.attachment("hook_blocking_error", hookEvent="Stop", blockingError=error)
    transcript.attachment("hook_non_blocking_error", command="./x", stderr="boom", toolUseID="a")
    transcript.line("system", subtype="stop_hook_summary", hookErrors=["No"])
    return transcript.reply(cache_creation={"ephemeral_1h_input_tokens": 1})


def codex():
    transcript = Codex("/app", git={"repository_url": "a:b"}, source="cli").prompt("Go").tokens()
    transcript.call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    transcript.call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nboom")
    transcript.script("await tools.exec_command({cmd: 'ls'})").command_item("ls")
    transcript.lines[-1]["payload"]["item"]["duration"] = {"secs": 1, "nanos": 1}
    change = {"type": "FileChange", "id": "f", "changes": {"a.py": {"content": "x"}}}
    transcript.line("event_msg", type="item_completed", item=change).script_ends(error="No")
    return transcript.line("token_usage_record", response_id="r", usage={"input_tokens": 5})


def slots(value):
    """Every place in a JSON value, as its container and its key."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize("build", [claude, codex])
def test_any_value_in_any_field_costs_at_most_its_line(build):
    chance = random.Random(2)
    transcript = build()
    damageable = len(transcript.lines)
    sound = transcript.shell("./last", "boom", 3).lines
    for _ in range(400):
        transcript.lines = copy.deepcopy(sound)
        number = chance.randrange(damageable)
        container, key = chance.choice(list(slots(transcript.lines[number])))
        container[key] = chance.choice(ODD_VALUES)
        transcript.write()
        reading, sessions = read_all()
        ledger = Ledger("day", "model")
        for session in sessions:
            ledger.add(session)
        damage = json.dumps(transcript.lines[number])
        last = [call for s in sessions for call in s.calls if call.command == "./last"]
        assert [call.exit_code for call in last] == [3], damage
        assert 0 <= ledger.totals.tokens < 10_000, damage
        assert all(s.reason.startswith(f"line {number + 1} is") for s in reading.skipped), damage


@pytest.mark.parametrize("count", [5.0, "5"])
def test_a_count_need_not_be_an_integer_in_form(count):
    assert read_one(Claude("/app").reply(input_tokens=count, output_tokens=0)).tokens == 5


def test_a_hook_or_an_item_that_cannot_be_read_is_reported():
    Claude("/app").prompt("Go").attachment("hook_cancelled", hookName=[]).write()
    Codex("/app").command_item("make", code=[]).write()
    assert [skipped.reason[:6] for skipped in read_all()[0].skipped] == ["line 2", "line 3"]
