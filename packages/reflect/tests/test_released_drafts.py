"""Users' lessons and dismissals hold the ids and error signatures of version 0.1.0.

That release wrote `samples/drafts-1.json` from these scenes. The file must never change.
"""

import json
from pathlib import Path

import pytest

from hardwon_reflect.analysis import analyze
from hardwon_reflect.mistakes import footprint, tally
from hardwon_reflect.records import Mistake
from hardwon_testkit.transcripts import Claude, read_all
from hardwon_transcripts.signatures import error_signature

SLEEP = (
    "<tool_use_error>Blocked: standalone sleep 90. To wait for a condition, use Monitor with an "
    "until-loop. Do not chain shorter sleeps.</tool_use_error>"
)


def retry(command, error, *then):
    def act(transcript):
        transcript.shell(command, error, 1)
        for other in then:
            transcript.shell(other)

    return act


def refusal(command, message):
    return lambda t: t.tool("Bash", {"command": command}, message, error=True)


def long_search(transcript):
    for _ in range(20):
        transcript.shell("rg word")
    transcript.read("src/cart.py").edit("src/cart.py")


SCENES = {
    "another program": retry("python a.py", "zsh: command not found: python", "python3 a.py"),
    "a missing program": retry("psql -c 'select 1'", "bash: line 1: psql: command not found"),
    "no timeout": retry("timeout 9 make", "zsh: command not found: timeout", "make"),
    "a runner": retry("pytest", "E   ModuleNotFoundError: No module named 'shop'", "uv run pytest"),
    "a folder": retry("npm test", "npm error enoent Could not read package.json",
                      "cd web && npm test"),
    "a wildcard": retry("grep -r x --include=*.ts .", "zsh: no matches found: --include=*.ts",
                        "grep -r x --include='*.ts' ."),
    "parentheses": retry("cat app/(a)/p.tsx",
                         "bash: -c: line 1: syntax error near unexpected token `('",
                         "cat 'app/(a)/p.tsx'"),
    "a folder that drifted": retry("cd web && ls", "(eval):cd:1: no such file or directory: web",
                                   "cd /app/web && ls"),
    "an option to add": retry("cargo run", "error: use the `--bin` option to specify a binary",
                              "cargo run --bin server"),
    "an option to drop": retry("cargo test --lib", "error: no library targets found in package `a`",
                               "cargo test"),
    "an unknown option": retry("gh pr diff 7 --stat", "unknown flag: --stat",
                               "gh pr diff 7 --name-only"),
    "a variable": retry("go build ./...", 'cgo: C compiler "gcc" not found',
                        "CGO_ENABLED=0 go build ./..."),
    "a step first": retry("go build ./...", "main.go:3:2: missing go.sum entry for module x",
                          "go mod tidy", "go build ./..."),
    "BSD's sed": retry("sed -i s/a/b/ a.txt", 'sed: 1: "a.txt": invalid command code .',
                       "sed -i '' s/a/b/ a.txt"),
    "another script": retry("npm run test", 'npm error Missing script: "test"',
                            "npm run test:unit"),
    "no fix": retry("./deploy.sh", "Error: no credentials"),
    "a refused sleep": refusal("sleep 90", SLEEP),
    "a rejection": lambda t: t.rejected("npm install", "use pnpm"),
    "a bare rejection": lambda t: t.rejected("git commit -m x"),
    "a hook's denial": refusal("git push --force", "PreToolUse:Bash hook error: No force here"),
    "no approval": refusal("curl localhost", "This command requires approval"),
    "a Stop loop": lambda t: t.reply().prompt("Stop hook feedback:\n[make lint]: Lint first",
                                              isMeta=True),
    "a failing hook": lambda t: t.attachment("hook_non_blocking_error", command="./fmt",
                                             stderr="boom"),
    "a long search": long_search,
    "a long task": lambda t: t.reply(input_tokens=10_000_000),
}  # fmt: skip


def play(scene):
    for _ in range(3):
        transcript = Claude("/app")
        SCENES[scene](transcript)
        transcript.write()


RELEASED = json.loads((Path(__file__).parent / "samples/drafts-1.json").read_text("utf-8"))


@pytest.mark.parametrize("scene", SCENES)
def test_a_saved_or_dismissed_draft_does_not_come_back(scene):
    play(scene)
    ids = set(RELEASED[scene]["ids"])
    assert analyze(read_all()[1]).drafts
    for draft in analyze(read_all()[1], settled=lambda project: ids).drafts:
        assert ids & {draft.id, *draft.aliases}


@pytest.mark.parametrize("scene", SCENES)
def test_a_saved_lesson_still_knows_its_mistake(scene):
    play(scene)
    mistake = Mistake(**RELEASED[scene]["mistake"])
    sessions = read_all()[1]
    assert tally(mistake, map(footprint, sessions)).hits == 3
    if mistake.kind == "command":  # a hook finds the rule by this signature
        assert (error_signature(next(sessions[0].calls).output),) == mistake.keys
