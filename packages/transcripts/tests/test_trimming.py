"""Of a huge session, only what the analysis needs is kept, and no judgement changes."""

import random
import re

import pytest

from hardwon_testkit.transcripts import Claude, Codex, read_all
from hardwon_transcripts import trimming
from hardwon_transcripts.env_files import shows_env_file
from hardwon_transcripts.events import HookReport
from hardwon_transcripts.results import check_verdict, hides_failure
from hardwon_transcripts.signatures import error_line, error_signature

ERROR = "ModuleNotFoundError: No module named 'yaml'"
KEY = "BEGIN KEY\n" + "c2VjcmV0 body\n" * 150 + "END KEY"
PLANTED = (ERROR, KEY, "FAILED tests/test_a.py::test_b - KeyError", "./.env:3:NAME=value", "")
COMMANDS = ("pytest", "pytest | tail -999", "python run.py | tee log", "grep -r NAME .")
ENDINGS = ("", "1 failed, 2 passed in 0.1s", "3 passed in 0.1s")


def find_secrets(text):
    return [found.span() for found in re.finditer(r"(?s)BEGIN KEY.*?END KEY", text)]


def filler(chars, gap="\n"):
    return "".join(f"step {number:06} is done{gap}" for number in range(chars // 20))


def judged(call):
    failed = call.status == "failed" or hides_failure(call)
    error = (error_line(call.output), error_signature(call.output)) if failed else None
    secrets = {call.output[start:end] for start, end in find_secrets(call.output)}
    size = len(call.output) + call.left_out
    return call.status, check_verdict(call), error, shows_env_file(call), secrets, size


@pytest.fixture(autouse=True)
def _every_session_is_huge(monkeypatch):
    monkeypatch.setattr(trimming, "WHOLE_CHARS", 0)


def read(**options):
    [session] = read_all(**options)[1]
    return list(session.calls)


@pytest.mark.parametrize(("agent", "failure_chars"), [(Claude, 10**9), (Codex, 0)])
def test_no_cut_changes_a_judgement_or_a_secret(agent, failure_chars, monkeypatch):
    monkeypatch.setattr(trimming, "_FAILURE_CHARS", failure_chars)
    pick, transcript = random.Random(0), agent("/app")
    for _ in range(60):
        gap = pick.choice("\n\n ,")
        before, after = (
            filler(pick.choice([0, 500, 3900, 7900, 15_900, 70_000]), gap) for _ in "ab"
        )
        output = f"{before}\n{pick.choice(PLANTED)}\n{after}\n{pick.choice(ENDINGS)}"
        transcript.shell(pick.choice(COMMANDS), output, pick.choice([0, 1]))
    transcript.write()

    whole, cut = read(), read(find_secrets=find_secrets)

    assert list(map(judged, cut)) == list(map(judged, whole))
    assert not any(call.left_out for call in whole)
    assert max(len(call.output) for call in cut) < 30_000
    assert sum(len(call.output) for call in cut) < sum(len(call.output) for call in whole) / 3


def test_the_first_outputs_stay_whole_and_a_later_run_still_shows_an_earlier_error(monkeypatch):
    monkeypatch.setattr(trimming, "WHOLE_CHARS", 50_000)
    long = f"{filler(20_000)}{ERROR}\n{filler(20_000)}"
    Claude("/app").read("a.py", long).shell("./run", long, 1).shell("./run -k", long).write()
    first, _, again = read(find_secrets=find_secrets)
    assert first.output == long
    assert ERROR in again.output
    assert len(again.output) < 2000


def test_a_secret_that_colours_hide_is_not_split():
    output = filler(500) + KEY.replace("BEGIN", "BEGIN\x1b[0m") + filler(9000)
    Claude("/app").shell("./show", output).write()
    assert "END KEY" in read(find_secrets=find_secrets)[0].output


def test_codex_telling_a_long_output_twice_is_not_taken_for_a_hook():
    codex, output = Codex("/app"), filler(40_000)
    codex.call("exec_command", {"cmd": "./run"}, output)
    shown = codex.lines.pop()
    codex.command_item("./run", output).lines[-1]["payload"]["item"]["id"] = codex.last_call
    codex.lines.append(shown)
    codex.write()
    [session] = read_all(find_secrets=find_secrets)[1]
    assert [call.left_out > 0 for call in session.calls] == [True]
    assert not any(isinstance(event, HookReport) for event in session.events)
