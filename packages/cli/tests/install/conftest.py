import os
import shutil
from pathlib import Path

import pytest

from command_line import HARDWON
from hardwon_cli.doctor import checks
from hardwon_cli.doctor.findings import Checkup
from hardwon_cli.install import actions
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.projects import locate
from hardwon_testkit.plugin import stand_ins


@pytest.fixture
def programs(tmp_path):
    """The first folder on PATH. Its agents do nothing, and hide any real ones beside Git."""
    return stand_ins(tmp_path / "programs")


@pytest.fixture(autouse=True)
def _on_path(programs, monkeypatch):
    """hardwon is on PATH for good, as after `uv tool install`."""
    folders = [programs, Path(HARDWON).parent, Path(shutil.which("git")).parent]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    for name in ("VIRTUAL_ENV", "UV"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def off_path(programs, monkeypatch):
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{Path(shutil.which('git')).parent}")


@pytest.fixture
def has_version(programs):
    """Makes an agent's stand-in answer `--version`."""
    if os.name != "posix":
        pytest.skip("needs sh")

    def has_version(name, answer):
        (programs / name).write_text(f"#!/bin/sh\necho '{answer}'\n", encoding="utf-8")

    return has_version


@pytest.fixture
def problems(project, monkeypatch):
    """The doctor's problems. The trial, which is slow, has tests of its own."""
    monkeypatch.setattr(checks, "try_hooks", lambda program: Checkup("Hook", "Not tried."))
    return lambda: [finding for finding in checks.examine(locate(os.getcwd())) if not finding.ok]


@pytest.fixture
def install(project):
    return lambda name, **options: actions.install(INSTALLERS[name], locate(os.getcwd()), **options)


@pytest.fixture
def uninstall(project):
    return lambda name, **options: actions.uninstall(
        INSTALLERS[name], locate(os.getcwd()), **options
    )


@pytest.fixture
def write(project):
    """Write a file of the project byte for byte, and return its path."""

    def write(name, content):
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def snapshot(project):
    """Every file's bytes and every folder, outside `.git`."""
    return lambda folder=project: {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if ".git" not in path.parts
    }
