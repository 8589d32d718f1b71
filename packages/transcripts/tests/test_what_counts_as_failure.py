"""An exit code can hide a failure, and can also report something that is none."""

import pytest

from hardwon_testkit.transcripts import Claude, Codex, read_one
from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.results import hides_failure, judge
from hardwon_transcripts.signatures import error_line

CONFLICT = "Auto-merging a.py\nCONFLICT (content): Merge conflict in a.py\nerror: could not apply 1"


@pytest.mark.parametrize(
    ("command", "code", "output", "status"),
    [
        ("gh pr checks 7", 8, "lint\tpass\t3s\nunit\tpending\t0\turl", "ok"),
        ("gh pr checks 7 --watch", 1, "no checks reported on the 'fix' branch", "ok"),
        ("gh pr checks 7", 1, "lint\tfail\t3s\nunit\tpending\t0\turl", "failed"),
        ("git rebase origin/main", 1, CONFLICT, "ok"),
        ("git stash pop", 1, CONFLICT, "ok"),
        ("grep --include=*.ts x | head", 0, "(eval):1: no matches found: --include=*.ts", "failed"),
        ("ls ~/a/*.png; echo done", 0, "zsh:1: no matches found: /home/me/a/*.png\ndone", "failed"),
        ("timeout 5 ./run | tail", 0, "bash: line 1: timeout: command not found", "failed"),
        ("cd web && cat a; ls", 0, "(eval):cd:1: no such file or directory: web\na", "failed"),
        ("git status", 0, "(eval):1: command not found: compdef\nOn branch main", "ok"),
        ("git status", 0, "/home/me/.zshrc:4: command not found: git\nOn branch main", "ok"),
        ("cat build.log", 0, "bash: line 1: jest: command not found", "ok"),
    ],
)  # fmt: skip
def test_a_commands_status(command, code, output, status):
    assert judge(command, code, output) == status


@pytest.mark.parametrize(
    ("command", "output", "hidden"),
    [
        ("gh pr diff 7 --stat 2>&1 | head", "unknown flag: --stat", True),
        ("git checkout main; echo done", "error: pathspec 'main' did not match\ndone", True),
        ("git rebase main 2>&1 | tail -3", CONFLICT, False),
    ],
)
def test_a_plain_error_behind_exit_code_0(command, output, hidden):
    call = finish_shell(start_shell(0, "1", "shell", command, "/app"), output, 0)
    assert hides_failure(call) == hidden


def refused(version, text, command="git push"):
    transcript = Claude("/app")
    transcript.version = version
    [call] = read_one(transcript.tool("Bash", {"command": command}, text, error=True)).calls
    return call


@pytest.mark.parametrize(
    "text",
    [
        "ERROR: pushing to main is forbidden",
        "Lint failed: run it first",
        "Ticket not found in name",
    ],
)
@pytest.mark.parametrize("command", ["git push", "grep -r x ."])
def test_an_error_without_an_exit_code_is_a_hooks_denial(text, command):
    call = refused("2.1.39", text, command)
    assert (call.status, call.blocker, call.reason) == ("blocked", "hook", text)


@pytest.mark.parametrize("text", ["Command timed out after 2m 0s", "spawn /bin/zsh ENOENT"])
def test_a_shell_that_gave_no_exit_code_is_no_denial(text):
    assert refused("2.1.39", text).status == "failed"


@pytest.mark.parametrize("version", ["2.1.259", "2.1.358"])
def test_an_outage_of_auto_modes_classifier_refuses_nothing(version):
    text = "claude-x is temporarily unavailable, so auto mode cannot determine the safety of Bash."
    assert refused(version, text).status == "cancelled"


@pytest.mark.parametrize(
    ("said", "status", "reason"),
    [
        ("Automatic approval review failed: no answer", "cancelled", ""),
        ("Nobody approved this.", "blocked", "Nobody approved this."),
    ],
)
def test_codexs_reviewer_is_quoted_unless_it_was_down(said, status, reason):
    text = (
        f"This action was rejected due to unacceptable risk.\\\\nReason: {said}\\\\nDo not retry."
    )
    output = f'exec_command failed: CreateProcess {{ message: "Rejected(\\"{text}\\")" }}'
    [call] = read_one(Codex("/app").call("exec_command", {"cmd": "git push"}, output)).calls
    assert (call.status, call.reason) == (status, reason)


@pytest.mark.parametrize(
    "passing",
    ["--- PASS: TestFileNotFound (0.00s)", "ok  \tapp/errors\t0.1s",
     "?   \tapp/cmd\t[no test files]",
     "test cannot_open ... ok", "✓ says that it cannot open the file", "3 passed in 0.1s"],
)  # fmt: skip
def test_the_error_is_never_a_passing_line(passing):
    assert error_line(f"something odd\n{passing}") == "something odd"


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["<system_instruction>\nWork in X.\n</system_instruction>\n\nFix it"], "Fix it"),
        (["Operation stopped by hook: busy", "Fix the cart"], "Fix the cart"),
        (["Implement the following plan:\n\n# Fix the cart"], "Fix the cart"),
        (["<div> is misplaced"], "<div> is misplaced"),
    ],
)  # fmt: skip
def test_a_title_leaves_out_the_harnesss_preamble(prompts, title):
    transcript = Claude("/app")
    for prompt in prompts:
        transcript.prompt(prompt)
    assert read_one(transcript).first_prompt == title
