"""Each of our labelled cases, and the rates that the redactor has to keep on the shared data."""

import subprocess
import sys

import pytest

from hardwon_redact import has_secret, redact
from real_steps import real_steps
from redaction_cases import TOPICS, make_cases, read_table

KNOWN_MISSES = read_table("known_misses")


@pytest.mark.parametrize("topic", TOPICS)
def test_every_case_is_handled_but_the_known_misses(topic):
    known = {miss["template"]: miss["faults"] for miss in KNOWN_MISSES.get(topic, [])}
    surprises = []
    for template, cases in make_cases(topic).items():
        outputs = [redact(case.text) for case in cases]
        faults = [case.faults(output) for case, output in zip(cases, outputs, strict=True)]
        expected = known.pop(template, [0] * len(cases))
        if faults != expected:
            surprises.append(f"{template!r} has the faults {faults}, not {expected}: {outputs}")
    assert not surprises, "\n".join(["See cases/README.md.", *surprises])
    assert not known, "these known misses are not among the topic's templates"


def test_every_known_miss_has_a_topic_a_fault_and_a_reason():
    assert set(KNOWN_MISSES) <= set(TOPICS)
    for misses in KNOWN_MISSES.values():
        assert all(any(miss["faults"]) and miss["why"] for miss in misses)


@pytest.mark.shared
@pytest.mark.parametrize("seed", ["1101", "77"])
def test_the_shared_cases(shared, tmp_path, seed):
    cases = tmp_path / "cases.jsonl"
    make = [sys.executable, shared / "redaction/make_cases.py", "--seed", seed]
    cases.write_bytes(subprocess.check_output(make))
    score = [sys.executable, shared / "redaction/score.py", cases, "hardwon_redact:redact"]
    lines = subprocess.check_output(score, text=True).splitlines()
    percent = {line[:18].strip(): float(line[18:25]) for line in lines if line[25:26] == "%"}
    assert percent["recall, secrets"] >= 97
    assert percent["provider"] >= 99
    assert percent["recall, pii"] >= 99
    assert percent["false positives"] <= 1
    assert percent["context kept"] >= 90


@pytest.mark.shared
def test_real_steps_are_not_taken_for_secrets(shared):
    steps = real_steps(shared / "corpus")
    assert len(steps) > 4000
    assert sum(map(has_secret, steps)) <= len(steps) / 1000
