"""Short sessions that must give one rule, or none. They are model-written, and pin behaviour.

In the files under `stories`:

    == name            starts a story
    rule: text         is the rule that it must give
    $ command          is followed by its further lines after "> ", its output, and its [exit code]
    tool Name {json}   is a call that fails with the lines that follow
    edit path          is an edit
    {{one ~ other}}    differs between the sessions
"""

import json
import re
from pathlib import Path

import pytest

from hardwon_reflect._fixes.known import rows
from hardwon_reflect.analysis import analyze
from hardwon_testkit.transcripts import Claude, Codex, read_all


def stories(name):
    text = (Path(__file__).parent / "stories" / name).read_text(encoding="utf-8")
    return dict(story.split("\n", 1) for story in re.split(r"(?m)^== ", text)[1:])


def edit(transcript, path):
    if isinstance(transcript, Claude):
        transcript.edit(path)
    else:
        patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"
        transcript.call("apply_patch", {"input": patch}, "Success")


def run(transcript, command, lines):
    while lines and lines[0].startswith("> "):
        command += "\n" + lines.pop(0)[2:]
    code = int(lines.pop()[1:-1]) if lines and re.fullmatch(r"\[\d+\]", lines[-1]) else 0
    transcript.shell(command, "\n".join(lines), code)


def play(story, transcripts):
    for number, transcript in enumerate(transcripts):
        text = re.sub(r"\{\{(.*?) ~ (.*?)\}\}", rf"\{number % 2 + 1}", story)
        text = text.replace("$PROJECT", transcript.cwd)
        transcript.prompt("Do the work")
        for step in re.split(r"(?m)^(?=\$ |edit |tool )", text)[1:]:
            first, *lines = step.rstrip("\n").split("\n")
            kind, rest = first.split(" ", 1)
            if kind == "edit":
                edit(transcript, rest)
            elif kind == "tool":
                name, arguments = rest.split(" ", 1)
                transcript.tool(name, json.loads(arguments), "\n".join(lines), error=True)
            else:
                run(transcript, rest, lines)
        transcript.write()
    return analyze(read_all()[1]).drafts


def rules_of(story):
    """Once by Claude Code, and once by Codex in a worktree."""
    drafts = play(story, [Claude("/srv/shop"), Codex("/srv/shop/.worktrees/b")])
    return [draft.rule for draft in drafts if draft.ready]


MISTAKES, LOOK_ALIKES = stories("mistakes.txt"), stories("look_alikes.txt")
KNOWN = stories("known_errors.txt")


@pytest.mark.parametrize("story", MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gives_its_rule_and_no_other(story):
    assert rules_of(story) == [story.partition("\n")[0].removeprefix("rule: ")]


@pytest.mark.parametrize("story", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_look_alike_gives_no_rule(story):
    assert rules_of(story) == []


@pytest.mark.parametrize("title", KNOWN)
def test_a_well_known_error_gives_its_rule_and_is_known_again(title):
    agent = Codex if "network" in title else Claude
    [draft] = play(KNOWN[title], [agent("/srv/shop") for _ in range(3)])
    assert (draft.title, draft.ready, draft.before.hits) == (title, True, 3)
    assert not re.search(r"\{[a-z]+\}", draft.rule)
    assert draft.examples[0].failed
    assert draft.examples[0].error


def test_every_row_of_the_table_has_a_story():
    for row in (row for kind in ("command", "blocked", "tool", "check") for row in rows(kind)):
        pattern = re.sub(r"\\\{[a-z]+\\\}", ".+", re.escape(row.title))
        assert any(re.fullmatch(pattern, title) for title in KNOWN), row.title
