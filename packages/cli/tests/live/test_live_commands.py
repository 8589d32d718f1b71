"""approve, revoke, forget, status, context and benchmark."""

import json
import os
from pathlib import Path

from command_line import hardwon, hardwon_json
from conversations import Conversation, HookedConversation, approved
from hardwon_cli.live import learning
from hardwon_cli.live.storage import open_graph
from hardwon_cli.projects import graph_path
from hardwon_cli.simulation.trial import run_trial
from hardwon_testkit.repositories import new_repository

LOGIN = "Fix the login bug where expired tokens are accepted"


def test_approval_comes_and_goes_and_writes_nothing_into_the_project(project):
    changes = [hardwon_json(name)["changed"] for name in ("approve", "approve", "revoke", "revoke")]
    assert changes == [True, False, True, False]
    assert os.listdir(project) == [".git"]


def test_outside_git_an_approved_folder_covers_its_subfolders(tmp_path):
    (tmp_path / "src").mkdir()
    hardwon("approve", cwd=tmp_path)
    HookedConversation(tmp_path / "src").prompt(LOGIN)
    assert hardwon_json("status", cwd=tmp_path)["counts"]["tasks"] == 1


def test_a_moved_repository_can_take_its_experience_along(tmp_path):
    old = approved(new_repository(tmp_path / "old shop"), "src/auth.py")
    HookedConversation(old).fix(LOGIN, "src/auth.py")
    new = old.rename(tmp_path / "shop")

    assert str(old) in hardwon("approve", cwd=new).stdout
    refused = hardwon("approve", "--moved-from", "../other", cwd=new, status=1)
    assert "Nothing is recorded" in refused.stderr
    hardwon("approve", "--moved-from", "../old shop", cwd=new)

    assert hardwon_json("context", LOGIN, cwd=new)["files"] == ["src/auth.py"]
    assert "old shop" not in hardwon("status", "--all", cwd=new).stdout


def test_a_move_never_overwrites_a_record(project, tmp_path):
    other = new_repository(tmp_path / "other")
    for folder in (project, other):
        HookedConversation(approved(folder)).prompt(LOGIN)
    assert "of its own" in hardwon("approve", "--moved-from", str(other), status=1).stderr
    assert hardwon_json("status", "--all")["counts"]["tasks"] == 2


def test_forget_needs_a_yes_and_then_leaves_no_byte(project, home):
    HookedConversation(approved(project)).prompt(LOGIN)
    Path(f"{graph_path(str(project))}.corrupt-1").write_text(LOGIN, encoding="utf-8")
    assert "--yes" in hardwon("forget", status=1).stderr
    hardwon("forget", "--yes")
    assert [file.name for file in home.rglob("*") if file.is_file()] == ["approval.json"]


def test_status_of_a_new_project_says_that_there_is_not_enough_data(project, home):
    assert "not enough data (n=0)" in hardwon("status").stdout
    report = hardwon_json("status")
    assert report["outcomes"]["success_rate"] is None
    for key in ("activation", "engagement", "experience_reuse", "efficiency", "routing"):
        assert (report[key]["n"], report[key]["note"]) == (0, "not enough data")
    assert list(home.iterdir()) == []


def test_backfilled_experiences_are_counted_and_stay_out_of_the_metrics(project):
    Conversation(approved(project, "a.py")).fix(LOGIN, "a.py")
    before = hardwon_json("status")
    with open_graph(str(project)) as graph:
        assert learning.learn_commit(graph, "abc", 5, LOGIN, ["a.py"])
        assert not learning.learn_commit(graph, "abc", 5, LOGIN, ["a.py"])
    after = hardwon_json("status")
    assert (after.pop("counts")["experiences"], before.pop("counts")["experiences"]) == (2, 1)
    assert after == before


def test_status_shows_every_metric_once_there_is_enough(project):
    approved(project, "a.py")
    hardwon("config", "holdout", "0.5")
    for number in range(64):
        agent = Conversation(project)
        agent.prompt(LOGIN)
        if number % 2:
            agent.fail()
        agent.edit("a.py")
        agent.succeed() if number % 2 else agent.fail()
        agent.stop()
    lines = hardwon("status").stdout.splitlines()
    assert [line.split("  ")[0] for line in lines if "not enough" in line] == ["Active weeks"]
    assert hardwon_json("status")["routing"]["agreement"] > 0.9


def test_status_all_adds_up_projects_and_names_one_that_it_cannot_read(project, tmp_path):
    others = [new_repository(tmp_path.resolve() / name) for name in ("second", "third")]
    for folder in (project, *others):
        Conversation(approved(folder, "a.py")).fix(LOGIN, "a.py")
    Path(graph_path(str(others[1]))).write_bytes(b"?" * 5000)
    report = hardwon_json("status", "--all")
    assert (report["counts"]["tool_calls"], report["outcomes"]["success"]) == (6, 2)
    assert [one["project"] for one in report["skipped"]] == [str(others[1])]


def test_an_empty_context_says_why_on_stderr(project):
    assert "not approved" in hardwon("context", LOGIN).stderr
    approved(project)
    assert "5 words" in hardwon("context", "fix it").stderr
    done = hardwon("context", LOGIN)
    assert (done.stdout, "no experience" in done.stderr) == ("", True)
    assert not os.path.exists(graph_path(str(project)))


def test_the_benchmark_repeats_itself_states_its_assumptions_and_records_nothing(home, tmp_path):
    out = tmp_path / "report.json"
    shown = hardwon("benchmark", "--episodes", 8, "--seeds", 1, "--out", out).stdout
    report = json.loads(out.read_text(encoding="utf-8"))
    assert report == hardwon_json("benchmark", "--episodes", 8, "--seeds", 1)
    assert "no evidence" in shown
    assert len(report["assumptions"]["families"]) == 5
    assert list(home.iterdir()) == []
    hardwon("benchmark", "--episodes", 1, "--seeds", 1)
    hardwon("benchmark", "--episodes", 0, status=2)


def test_the_guided_arm_does_better():
    report = run_trial(100, 1, lambda done, total: None)
    assert max(report["change"].values()) < -0.25
    assert report["guided"]["success_rate"] >= report["unguided"]["success_rate"] + 0.05
