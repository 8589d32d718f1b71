"""Which drafts are ready: the gate, the project's history, and the instruction files."""

from datetime import UTC, datetime

import pytest

from hardwon_reflect import review
from hardwon_reflect.analysis import analyze
from hardwon_reflect.drafts import shortlist
from hardwon_reflect.shelves import Shelf
from hardwon_testkit.transcripts import DAY, Claude, read_all

NO_PYTHON = "zsh: command not found: python"


def retried(failed, error, worked, cwd="/app", sessions=2):
    for _ in range(sessions):
        Claude(cwd).shell(failed, error, 1).shell(worked).write()
    return analyze(read_all()[1]).drafts


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("git push origin main", "error: failed: you need to pull", "git push origin +main"),
        ("pip install -e .", "ERROR: Permission denied: site-packages", "sudo pip install -e ."),
        ("curl -f x.test", "curl: error: use --insecure", "curl -f --insecure x.test"),
        ("go get ./...", "error: checksum mismatch, see GONOSUMDB", "GONOSUMDB=* go get ./..."),
        ("make db", "Error: STAGE is not set", "STAGE=production make db"),
        ("make db", "Error: DB is not set", "DB=10.2.3.4:5432 make db"),
        ("make seed", "Error: TOKEN is not set", "TOKEN=$(vault read t) make seed"),
        ("make docs", "Error: OUT is not set", "OUT=/tmp/run-3f9a1c2e make docs"),
        ("python3 a.py", "ModuleNotFoundError: No module named 'cv2'",
         "pip install cv2 && python3 a.py"),
    ],
)  # fmt: skip
def test_the_gate_shows_no_rule_that_we_cannot_stand_behind(failed, error, worked):
    assert [draft.rule for draft in retried(failed, error, worked) if draft.rule] == []


def test_a_folder_that_is_gone_is_no_advice(project):
    story = "npm test", "npm error enoent Could not read package.json", "cd web && npm test"
    assert [draft.ready for draft in retried(*story, cwd=project)] == [False]
    (project / "web").mkdir()
    assert [draft.ready for draft in retried(*story, sessions=0)] == [True]


def test_a_fix_that_one_session_found_is_a_lead():
    transcript = Claude("/app")
    for _ in range(3):
        transcript.shell("make a", "Error: STAGE is not set", 1).shell("STAGE=x make a")
    transcript.write()
    assert [(d.ready, d.rule) for d in analyze(read_all()[1]).drafts] == [(False, "")]


def test_what_usually_works_is_not_banned():
    for _ in range(3):
        Claude("/app", start=1e9).shell("python a.py").write()
    found = retried("python a.py", NO_PYTHON, "ls")
    assert [(draft.ready, draft.rule) for draft in found] == [(False, "")]


def test_what_has_come_to_work_is_not_banned():
    retried("psql a", "sh: 1: psql: not found", "ls", sessions=5)
    for _ in range(3):
        Claude("/app", start=datetime.now(UTC).timestamp() - DAY / 2).shell("psql a").write()
    assert [draft.ready for draft in analyze(read_all()[1]).drafts] == [False]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("CLAUDE.md", b"# Notes\n\n- Scripts run with `python3`\n  (there is no `python`).\n"),
        ("AGENTS.md", "Use `python3`, not `python`.\r\n".encode("utf-16")),
        (".claude/rules/shell.md", b"Say python3 where you mean python."),
    ],
)
def test_a_rule_that_is_written_down_is_reported_and_not_proposed(project, name, content):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_bytes(content)
    listed = shortlist(retried("python a.py", NO_PYTHON, "python3 a.py", cwd=project))
    assert (listed.drafts, [draft.written_in for draft in listed.written]) == ([], [name])


def test_an_imported_file_counts_and_a_mere_mention_does_not(project):
    (project / "CLAUDE.md").write_text(
        "Use python, not python3.\n\n@docs/shell.md", encoding="utf-8"
    )
    [draft] = retried("python a.py", NO_PYTHON, "python3 a.py", cwd=project)
    assert draft.ready
    (project / "docs").mkdir()
    (project / "docs/shell.md").write_text(draft.rule, encoding="utf-8")
    assert analyze(read_all()[1]).drafts[0].written_in == "docs/shell.md"


def test_twelve_leads_are_listed_after_the_rules_and_the_general_ones_last():
    for _ in range(2):
        transcript = Claude("/app").reply(input_tokens=10_000_000)
        for letter in "abcdefghijklmno":
            transcript.shell(f"./{letter}.sh", f"Error: no {letter} was given", 1)
        transcript.write()
    listed = shortlist(retried("python a.py", NO_PYTHON, "python3 a.py"))
    assert [draft.ready for draft in listed.drafts] == [True] + [False] * 12
    assert (listed.drafts[-1].kind, listed.more_leads) == ("long_task", 4)


def lesson_text(draft, project):
    lesson = review.from_draft(draft)
    now = datetime.now(UTC)
    saved = review.save(
        Shelf.of_project(project), lesson, now=now, apply=False, examples=draft.examples
    )
    return saved.plan.changes[0].after.decode()


@pytest.mark.parametrize(
    "command",
    ["psql -h pg7.corp.test -U annb shop", "psql postgres://annb@pg7.corp.test/shop",
     "PGHOST=pg7.corp.test PGUSER=annb psql", "ssh annb@pg7.corp.test psql"],
)  # fmt: skip
def test_a_lesson_names_no_host_and_no_account(project, command):
    error = 'psql: error: connection to server at "pg7.corp.test" failed: no entry for user "annb"'
    [draft] = retried(command, error, "ls")
    for text in (lesson_text(draft, project), draft.model_dump_json()):
        assert "pg7" not in text
        assert "annb" not in text


def test_a_long_command_is_shown_by_the_step_that_failed():
    command = f"cat > notes.txt <<'E'\n{'private words ' * 9}\nE\npython a.py | tail -3"
    [draft] = retried(command, NO_PYTHON, "python3 a.py")
    assert draft.examples[0].failed == "python a.py"


def test_only_a_new_kind_asks_an_older_hardwon_to_upgrade(project):
    Claude("/app").prompt("Never open draft PRs").write()
    command, said = retried("python a.py", NO_PYTHON, "python3 a.py")
    assert "version: 1\n" in lesson_text(command, project)
    assert "version: 2\n" in lesson_text(said, project)
