"""Every way of running Git has the same safeguards."""

import os

import pytest

from hardwon_cli import git
from hardwon_reflect.git import added_lines
from hardwon_testkit.repositories import commit, new_repository
from hardwon_testkit.repositories import git as run_git


def test_gits_variables_cannot_point_to_another_repository(project, tmp_path, monkeypatch):
    commit(project, "Ours", {".gitignore": "local.py\n"})
    other = new_repository(tmp_path / "other")
    commit(other, "Theirs", {"theirs.py": ""})
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))

    assert git.list_files(str(project)) == [".gitignore"]
    assert git.ignored_files(str(project), ["local.py", "app.py"], 60) == ["local.py"]
    assert list(git.stream(str(project), "log", "-z", "-1", "--format=%s")) == ["Ours"]
    assert "local.py" in added_lines(project, ".gitignore")


def test_a_partial_clone_fetches_nothing(project, tmp_path):
    commit(project, "First", {"Makefile": "old:\n"})
    commit(project, "Second", {"Makefile": "new:\n"})
    run_git(project, "config", "uploadpack.allowFilter", "true")
    run_git(tmp_path, "clone", "--filter=blob:none", project.as_uri(), "partial")

    assert "old:" in added_lines(project, "Makefile")
    assert "old:" not in added_lines(tmp_path / "partial", "Makefile")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_repositorys_file_monitor_is_never_run(project):
    commit(project, "Start", {"app.py": ""})
    run_git(project, "config", "core.fsmonitor", "touch ran; false")

    assert git.list_files(str(project), "--cached", "--others") == ["app.py"]
    assert list(git.stream(str(project), "status", "-z")) == []
    assert not (project / "ran").exists()
