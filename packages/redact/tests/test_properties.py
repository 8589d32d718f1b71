"""What holds for every text, on texts spliced from the labelled cases."""

import random
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon_redact import Redactor, Rule, find, has_secret, redact, redact_stream
from redaction_cases import TOPICS, leaks, make_cases

CASES = [  # one filling of each template, in turn, so that tokens get different surroundings
    cases[number % len(cases)]
    for topic in TOPICS
    for number, cases in enumerate(make_cases(topic).values())
]
TEXTS = [case.text for case in CASES]
FOUND = [case for case in CASES if case.secrets and not case.faults(redact(case.text))]
GLUE = ["", " ", "\n", "\r\n", "\\n", "=", ":", '"', "'", "/", "@", "-", "\x1b[0m", "[redacted]"]
ODD = [*GLUE, *"._+%<>{\\aA0\ud800İ", "aB3", "password", "key", "://", "mysql -p", "/home/"]


@st.composite
def fragments(draw):
    text = draw(st.sampled_from(TEXTS))
    start, end = sorted(draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    return draw(st.sampled_from([text, text[start:], text[:end], text[start:end]]))


spliced = st.lists(fragments() | st.sampled_from(GLUE) | st.text(max_size=4), max_size=8).map(
    "".join
)
documents = st.lists(st.sampled_from(TEXTS), max_size=12).map("\n".join)


def chunked(text, cuts):
    return [text[a:b] for a, b in pairwise([0, *sorted(cuts), None])]


@settings(max_examples=250)
@given(spliced)
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    assert not has_secret(once)


TRIGGERS = [
    *("password=", "mysql -p", "Cookie: ", "h:5432:d:u:", "://a:", "a@b.co", "Otter42", "(", ")"),
    *(" /home/ann", "/Users/b", "/p", "C:\\Users\\a", "+", "aB3dE5gH7jK9mN1pQ3xZ", *GLUE),
]


@pytest.mark.parametrize("masks", [{}, {"replacement": "<gone1>", "email": "who", "home": "$HOME"}])
def test_redacting_glued_triggers_twice_changes_nothing(masks):
    rng, redactor = random.Random(1), Redactor(**masks)
    for _ in range(3000):
        once = redactor.redact("".join(rng.choices(rng.sample(TRIGGERS, 5), k=8)))
        assert redactor.redact(once) == once


def test_a_chain_in_which_each_mask_uncovers_the_next_costs_its_line():
    redactor = Redactor(rules=[Rule("link", r"(?:^|(?<=\]))z")])
    assert redactor.redact("zzz end\nkept") == "[redacted]" * 3 + " end\nkept"
    assert redactor.redact("z" * 50 + " end\r\nkept") == "[redacted]\r\nkept"


def test_a_chain_over_many_lines_costs_them_all():
    redactor = Redactor(rules=[Rule("link", r"(?:^|(?<=\]\n))z")])
    assert redactor.redact("z\n" * 50 + "\nend") == "[redacted]\n" * 50 + "\n[redacted]"


def test_a_rule_does_not_match_inside_a_mask():
    assert Redactor(rules=[Rule("colour", "red")]).redact("red [redacted]").count("[") == 2


@settings(max_examples=100)
@given(spliced)
def test_findings_are_ordered_and_leave_every_line_in_place(text):
    edges = [edge for finding in find(text) for edge in finding[:2]]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) for start, end, _ in find(text))
    assert redact(text).count("\n") == text.count("\n")


@settings(max_examples=100)
@given(documents, st.lists(st.integers(0, 1000), max_size=40))
def test_chunking_changes_nothing(text, cuts):
    assert "".join(redact_stream(chunked(text, cuts))) == redact(text)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(ODD), st.sampled_from([1, 1, 2, 40])), max_size=6))
def test_no_text_is_too_odd(runs):
    text = "".join(piece * count for piece, count in runs)
    assert "".join(redact_stream([text])) == redact(text)


def test_a_stream_of_single_characters_gives_the_same_for_every_case():
    assert [text for text in TEXTS if "".join(redact_stream(text)) != redact(text)] == []


@given(st.sampled_from(FOUND), st.data())
def test_no_cut_of_redacted_text_holds_the_secret(case, data):
    cut = data.draw(st.integers(0, len(case.text)))
    redacted = redact(case.text)
    for part in (redacted[:cut], redacted[cut:]):
        assert not any(leaks(secret, part) for secret in case.secrets)


CUT_SHORT = [
    "ghp_«!b62:36»",
    "sk-ant-api03-«!url:95»",
    "AKIA«!up:16»",
    "xoxb-«dig:12»-«dig:12»-«!b62:24»",
    'export DB_PASSWORD="«!b62:30»"',
    '{"apiKey": "«!b62:40»"}',
    "<password>«!b62:30»</password>",
    "postgres://svc:«!b62:30»@db/app",
    "curl -u svc:«!b62:30» localhost",
    "Authorization: Bearer «!b62:40»",
    "«jwt»",
    "«edge:BEGIN PRIVATE KEY»\n«!b64:64»\n«!b64:64»\n«!b64:32»\n«edge:END PRIVATE KEY»",
    '"«edge:BEGIN PRIVATE KEY»\\n«!b64:64»\\n«!b64:64»\\n«edge:END PRIVATE KEY»"',
]


def test_text_that_was_cut_before_it_was_redacted_does_not_leak(fill):
    filler = fill.__self__
    for template in CUT_SHORT * 3:
        filler.secrets = []
        text = fill(template)
        for cut in range(len(text)):
            redacted = redact(text[:cut])
            assert not any(leaks(secret, redacted) for secret in filler.secrets), redacted


def test_no_repeat_in_a_built_in_pattern_is_unbounded():
    from hardwon_redact._detectors.providers import MARKED, PREFIXED

    for kind, _, pattern in PREFIXED + MARKED:
        outside_classes = re.sub(r"\\.|\[[^]]*\]|\}\+", "", pattern)
        assert not re.search(r"[*+]|,\}", outside_classes), kind
