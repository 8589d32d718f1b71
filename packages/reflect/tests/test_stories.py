"""Untidy retries, as agents make them: once by Claude Code, and once by Codex in a worktree.

The stories are model-written. In their files:

    == name          starts a story
    rule: text       is the rule that it must give
    $ command        is followed by its further lines after "> ", its output, and its [exit code]
    edit path        is an edit
    {{one ~ other}}  differs between the two sessions
"""

import re
from pathlib import Path

import pytest

from hardwon_reflect.analysis import analyze
from transcripts import Claude, Codex, read_all


def stories(name):
    text = (Path(__file__).parent / "stories" / name).read_text(encoding="utf-8")
    parts = (story.split("\n", 1) for story in re.split(r"(?m)^== ", text)[1:])
    return [pytest.param(story, id=title) for title, story in parts]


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


def rules_of(story):
    for variant, transcript in enumerate([Claude("/srv/shop"), Codex("/srv/shop/.worktrees/b")], 1):
        text = re.sub(r"\{\{(.*?) ~ (.*?)\}\}", rf"\{variant}", story)
        transcript.prompt("Do the work")
        for step in re.split(r"(?m)^(?=\$ |edit )", text.replace("$PROJECT", transcript.cwd))[1:]:
            first, *lines = step.rstrip("\n").split("\n")
            if first.startswith("edit "):
                edit(transcript, first.removeprefix("edit "))
            else:
                run(transcript, first.removeprefix("$ "), lines)
        transcript.write()
    return [draft.rule for draft in analyze(read_all()[1]).drafts if draft.rule]


@pytest.mark.parametrize("story", stories("mistakes.txt"))
def test_a_mistake_gives_its_rule_and_no_other(story):
    assert rules_of(story) == [story.partition("\n")[0].removeprefix("rule: ")]


@pytest.mark.parametrize("story", stories("look_alikes.txt"))
def test_a_look_alike_gives_no_rule(story):
    assert rules_of(story) == []
