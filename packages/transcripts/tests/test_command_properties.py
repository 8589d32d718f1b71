import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_transcripts import commands
from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.reader import Reading, Source
from hardwon_transcripts.results import check_verdict
from hardwon_transcripts.signatures import error_line, error_signature

PIECES = [
    *" \n;&|<>(){}'\"\\`$#=-", "<<E", "E", "$(", "&&", "||", " if ", " fi ", " do ", " done ",
    " pytest ", " npm ", " run ", " uv ", " bash -c ", " sed -i ", " cd ", " git ", " a.py ",
]  # fmt: skip
FRAGMENTS = [
    "\n", " ", ":", "'", "/", "1", "²", "\x1b[", "error: ", "fatal: ", "bash: ", "E   ", "FAILED ",
    "KeyError", " failed", " passed", "not found", "No module named ", "No such file or directory",
]  # fmt: skip
COMMANDS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
OUTPUTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=20).map("".join)


def finished(command, exit_code, output):
    return finish_shell(start_shell(0, "id", "Bash", command, ""), output, exit_code)


@given(COMMANDS, st.none() | st.integers(-1, 2), OUTPUTS)
def test_only_a_check_gives_a_verdict(command, exit_code, output):
    call = finished(command, exit_code, output)
    assert check_verdict(call) is None or call.category in commands.CHECKS
    assert set(commands.edited_paths(command)) <= set(call.paths)


@given(COMMANDS)
def test_quoted_text_is_never_run(command):
    quoted = command.replace("'", "")
    assert commands.categories(f"git commit -m '{quoted}'") == ("vcs",)
    assert commands.categories(f"cat > a.sh <<'END'\n{command}\nEND") == ("edit",)


@given(OUTPUTS)
def test_an_error_is_one_short_printable_line(output):
    signature = error_signature(output)
    assert len(signature) <= 120
    assert signature.isprintable()
    assert len(error_line(output).splitlines()) <= 1
    assert "\x1b" not in error_line(output)


@pytest.mark.shared
def test_no_real_run_that_reports_failed_tests_passes(shared):
    with gzip.open(shared / "replay" / "trajectories.jsonl.gz") as file:
        steps = [step for line in file for step in json.loads(line)["steps"] if "command" in step]
    calls = [finished(step["command"], step["exit_code"], step["output"]) for step in steps]
    red = [call for call in calls if call.category == "test" and " failed, " in call.output[-80:]]
    assert {check_verdict(call) for call in red if " 0 failed" not in call.output} == {False}


@pytest.mark.shared
def test_statuses_agree_with_the_corpus_labels(shared):
    corpus = shared / "corpus"
    failures = json.loads((corpus / "failure-labels.json").read_bytes())["failures"]
    labels = {failure["callId"]: failure["label"] for failure in failures}
    sources = [Source("claude-code", corpus / "claude/projects"), Source("codex", corpus / "codex")]
    calls = [call for session in Reading(sources) for call in session.calls if call.command]
    misses = [call for call in calls if labels.get(call.id) == "harmless:no-match"]
    assert {call.status for call in misses if call.category == "search"} == {"empty"}
    real = [call for call in calls if labels.get(call.id, "").startswith(("rule:", "red-check"))]
    assert {call.status for call in real if "CONFLICT (" not in call.output} == {"failed"}


@given(COMMANDS)
def test_the_summary_agrees_with_its_parts(command):
    parts = (commands.categorize, commands.touched_paths, commands.programs)
    assert commands.summarize(command) == tuple(part(command) for part in parts)
