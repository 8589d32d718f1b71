import json
import sqlite3
import threading
from contextlib import closing

import pytest

from command_line import hardwon, hardwon_json
from conversations import Conversation, approved, stored
from hardwon_cli import projects
from hardwon_cli.backfill import pacing
from hardwon_cli.backfill.commits import learn_commits, task_text
from hardwon_cli.errors import Refusal
from hardwon_cli.live import storage
from hardwon_cli.live.advice import briefing
from hardwon_graph import experiences
from hardwon_testkit.repositories import commit, git

EXPIRY = "Fix the expiry check for login tokens"
WEBHOOK = "Verify the webhook signature before parsing the body"
CODE = "".join(f"line {number}\n" for number in range(30))


def learn(folder, limit=None, progress=lambda done, total: None):
    with storage.open_graph(str(folder), create=True) as graph:
        return learn_commits(graph, str(folder), limit, progress)


def learned(folder):
    rows = stored(folder, "SELECT prompt, files FROM tasks JOIN experiences USING (id) ORDER BY id")
    return [(prompt, json.loads(files)) for prompt, files in rows]


def suggested(folder, prompt):
    return briefing.preview(projects.locate(str(folder)), prompt).files


def test_commits_become_experiences_once_and_never_pose_as_results(project):
    commit(project, EXPIRY, {"src/auth.py": "1"})
    commit(project, WEBHOOK, {"src/hooks.py": "1"})
    assert "hardwon approve" in hardwon("backfill", "--git", status=1).stderr
    approved(project)

    assert hardwon("backfill", "--git").stdout == "Learned from 2 commits.\n"
    again = hardwon_json("backfill", "--git", cwd=project / "src")

    assert (again["experiences"], again["known"]) == (0, 2)
    status = hardwon_json("status")
    assert status["counts"]["experiences"] == 2
    assert [status["outcomes"][key] for key in ("success", "failure", "unknown")] == [0, 0, 0]
    assert hardwon_json("context", "Login accepts tokens after their expiry")["files"] == [
        "src/auth.py"
    ]


def test_a_rebased_commit_is_not_learned_again(project):
    commit(project, "wip", {"a.py": "1"})
    git(project, "branch", "upstream")
    commit(project, EXPIRY, {"src/auth.py": "1"})
    learn(project)
    git(project, "switch", "upstream")
    commit(project, WEBHOOK, {"src/hooks.py": "1"})
    git(project, "rebase", "upstream", "main")

    learn(project)

    assert [prompt for prompt, _ in learned(project)] == [EXPIRY, WEBHOOK]


def test_a_reworded_commit_is_not_learned_again_but_its_twin_is_new(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-01T12:00:00Z")
    commit(project, EXPIRY, {"src/auth.py": "1"})
    learn(project)
    git(project, "commit", "--quiet", "--amend", "--message", f"{EXPIRY} at last")
    assert learn(project).experiences == 0

    commit(project, WEBHOOK, {"src/auth.py": "2"})
    learn(project)

    assert [prompt for prompt, _ in learned(project)] == [EXPIRY, WEBHOOK]


def test_the_oldest_commit_of_a_shallow_clone_waits_until_its_files_are_known(project, tmp_path):
    commit(project, "wip", {"a.py": "1"})
    commit(project, EXPIRY, {"src/auth.py": "1"})
    commit(project, WEBHOOK, {"src/hooks.py": "1"})
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "--quiet", "--depth=2", project.as_uri(), str(clone))

    assert learn(clone).passed_over == {"no_files": 1}
    git(clone, "fetch", "--quiet", "--unshallow")
    learn(clone)

    assert learned(clone) == [(WEBHOOK, ["src/hooks.py"]), (EXPIRY, ["src/auth.py"])]


def test_commits_that_are_alike_to_the_second_each_count_once(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-01-01T12:00:00Z")
    for content in "123":
        commit(project, EXPIRY, {"src/auth.py": content})

    assert [learn(project).experiences, learn(project).experiences] == [3, 0]


def test_the_limit_takes_the_newest_commits_that_describe_a_task(project):
    commit(project, EXPIRY, {"a.py": "1"})
    commit(project, WEBHOOK, {"b.py": "1"})
    commit(project, "wip", {"c.py": "1"})

    learn(project, limit=1)
    assert learned(project) == [(WEBHOOK, ["b.py"])]
    assert learn(project).experiences == 1


@pytest.mark.parametrize(
    ("author", "message", "files", "reason"),
    [
        ("dependabot[bot] <1@users.example.com>", WEBHOOK, ["a.py"], "bot"),
        ("Renovate Bot <bot@example.com>", WEBHOOK, ["a.py"], "bot"),
        ("Dev <dev@example.com>", WEBHOOK, [f"{n}.py" for n in range(16)], "sweeping"),
        ("Dev <dev@example.com>", "chore(deps): bump left-pad from 1.0 to 1.2.3", ["a"], "release"),
        ("Dev <dev@example.com>", "Prepare release 7.3.0", ["a.py"], "release"),
        ("Dev <dev@example.com>", "fix", ["a.py"], "vague"),
        ("Dev <dev@example.com>", WEBHOOK, ["CHANGELOG.md", "web/package-lock.json"], "no_files"),
        ("Dev <dev@example.com>", WEBHOOK, [], "no_files"),
        ("Ann Talbot <talbot@example.com>", WEBHOOK, ["a.py"], None),
        ("Dev <dev@example.com>", "Release the lock after 2.5", ["src/history.py"], None),
    ],
)
def test_which_commits_are_passed_over(project, author, message, files, reason):
    commit(project, message, dict.fromkeys(files, "1"))
    git(project, "commit", "--quiet", "--amend", "--allow-empty", "--no-edit", "--author", author)

    found = learn(project)

    assert (found.experiences, found.passed_over) == ((0, {reason: 1}) if reason else (1, {}))


def test_renames_are_followed_through_a_sweep_and_past_a_new_file_of_the_old_name(project):
    commit(project, EXPIRY, {"auth.py": CODE})
    git(project, "mv", "auth.py", "login.py")
    commit(project, "Reorganize everything", {f"{n}.py": str(n) for n in range(16)})
    git(project, "mv", "login.py", "sesión nueva.py")
    commit(project, "wip", {"sesión nueva.py": CODE + "more\n"})
    commit(project, WEBHOOK, {"auth.py": "another file"})

    learn(project)

    assert learned(project) == [(EXPIRY, ["sesión nueva.py"]), (WEBHOOK, ["auth.py"])]


def test_a_later_rename_is_followed_for_what_was_learned_before(project):
    commit(approved(project), WEBHOOK, {"in.py": CODE, "auth.py": CODE.upper()})
    learn(project)
    Conversation(project).fix(EXPIRY, "auth.py")
    git(project, "mv", "auth.py", "gate.py")
    commit(project, "wip")

    learn(project)

    assert suggested(project, EXPIRY)[0] == "gate.py"


def test_a_deleted_file_is_left_out(project):
    commit(project, EXPIRY, {"auth.py": "1", "old.py": "2"})
    (project / "old.py").unlink()
    commit(project, "Drop the legacy module")

    learn(project)

    assert learned(project) == [(EXPIRY, ["auth.py"])]


def test_a_merged_branch_counts_by_its_commits(project):
    commit(project, EXPIRY, {"auth.py": "1"})
    git(project, "switch", "--quiet", "--create", "topic")
    commit(project, WEBHOOK, {"hooks.py": "1"})
    git(project, "switch", "--quiet", "main")
    git(project, "merge", "--quiet", "--no-ff", "--message", "Merge the topic branch", "topic")

    learn(project)

    assert learned(project) == [(EXPIRY, ["auth.py"]), (WEBHOOK, ["hooks.py"])]


def test_no_secret_name_or_content_is_stored(project):
    token = "ghp_" + "Zq7Lw2" * 6
    body = f"It leaked {token}.\n\nCloses #12\nSigned-off-by: Grace Quux <grace@example.org>"
    commit(project, f"{EXPIRY} (#34)\n\n{body}", {"auth.py": "plantedcontent"})

    learn(project)

    assert learned(project) == [(f"{EXPIRY} It leaked [redacted].", ["auth.py"])]
    with open(storage.graph_path(str(project)), "rb") as file:
        everything = file.read().lower()
    assert not [word for word in (b"zq7lw2", b"quux", b"plantedcontent") if word in everything]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("Entire-Checkpoint: 1a2b3c\nReviewer: Grace Quux", ""),
        ("Why.\n\nticket: AB-12\nTested: on one machine\n  and another\n", "Why."),
        ("* One\n\nClaude-Session: 77\n\n* Two\nX-Trace-Key: 78", "* One * Two"),
        ("Why.\r\n\r\nTicket: AB-12\r\n", "Why."),
        ("Note: it is slow\nwhen the cache is cold.", "Note: it is slow when the cache is cold."),
        ("Before: slow\n\nNow quick.", "Before: slow Now quick."),
    ],
)
def test_any_trailer_is_dropped_and_prose_is_not(body, kept):
    assert task_text(f"auth: check expiry\n\n{body}") == f"auth: check expiry {kept}".strip()


def test_a_task_knows_its_commit_after_a_rebase_and_in_an_older_graph(project):
    def known_commit():
        with storage.open_graph(str(project)) as graph:
            return experiences.provenance(graph, 1).commit

    commit(project, EXPIRY, {"src/auth.py": "1"})
    learn(project)
    assert known_commit() == git(project, "rev-parse", "HEAD").strip()

    for suffix in ("' @0123abc'", "''"):
        stored(project, f"UPDATE tasks SET source = substr(source, 1, 35) || {suffix}")
        assert learn(project).experiences == 0
        assert known_commit() == git(project, "rev-parse", "HEAD").strip()


def test_the_users_git_settings_change_nothing(project):
    commit(project, "Corrige la expiración del token", {"año.py": CODE, "HEAD": ""})
    git(project, "mv", "año.py", "mes.py")
    commit(project, "wip")
    for setting in (
        "diff.renames=copies", "log.showRoot=false", "color.ui=always", "log.showSignature=true",
        "i18n.logOutputEncoding=latin1", "format.pretty=oneline", "log.decorate=full",
    ):  # fmt: skip
        git(project, "config", *setting.split("="))

    learn(project)

    assert learned(project) == [("Corrige la expiración del token", ["HEAD", "mes.py"])]


def test_a_partial_clone_is_read_without_fetching(project, tmp_path):
    commit(project, EXPIRY, {"auth.py": CODE, "kept.py": "1"})
    git(project, "mv", "auth.py", "gate.py")
    commit(project, WEBHOOK, {"gate.py": CODE + "more\n"})
    git(project, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path.resolve() / "clone"
    git(tmp_path, "clone", "--quiet", "--filter=blob:none", project.as_uri(), clone)

    learn(clone)

    assert learned(clone) == [(EXPIRY, ["kept.py"]), (WEBHOOK, ["gate.py"])]


def test_a_stopped_run_keeps_its_work_and_the_next_adds_the_rest(project, monkeypatch):
    monkeypatch.setattr(pacing, "BATCH_SECONDS", -1)
    monkeypatch.setattr(pacing, "PAUSE_SECONDS", 0)
    for number in range(4):
        commit(project, f"{EXPIRY}, part {number}", {"auth.py": str(number)})

    def interrupt(done, total):
        if done == total - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(project, progress=interrupt)
    assert len(learned(project)) == 2
    learn(project)
    assert [prompt[-1] for prompt, _ in learned(project)] == ["0", "1", "2", "3"]


def test_another_writer_gets_its_turn_during_a_long_run(project):
    written = threading.Event()

    def write():
        with closing(sqlite3.connect(storage.graph_path(str(project)), timeout=20)) as db:
            db.execute("BEGIN IMMEDIATE")
            written.set()

    def until_written():
        writer.start()
        while writer.is_alive() and not written.wait(0.01):
            yield

    writer = threading.Thread(target=write)
    with storage.open_graph(str(project), create=True) as graph:
        pacing.Pacer(graph).write(until_written(), lambda _: None)
    writer.join()

    assert written.is_set()


def test_a_repository_without_commits_has_nothing_to_learn(project):
    approved(project)

    assert "no commits" in hardwon("backfill", "--git").stdout


def test_what_cannot_be_read_is_refused_with_its_cause(project, monkeypatch):
    commit(project, EXPIRY, {"auth.py": "1"})
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        with pytest.raises(Refusal, match="Git was not found"):
            learn(project)
    (project / ".git/config").write_text("[broken", encoding="utf-8")
    with pytest.raises(Refusal, match="bad config"):
        learn(project)
    (project / ".git").rename(project / "was-git")
    with pytest.raises(Refusal, match="not a Git repository"):
        learn(project)


def test_wrong_usage_and_disabled_capture(project, monkeypatch):
    approved(project)
    hardwon("backfill", "--git", "--limit", "0", status=2)
    hardwon("backfill", "--git", "--transcripts", project, status=2)
    monkeypatch.setenv("HARDWON_DISABLE", "1")

    assert "HARDWON_DISABLE" in hardwon("backfill", "--git", status=1).stderr
