import os
import shutil
from pathlib import Path

import pytest

from command_line import HARDWON
from hardwon_cli.install import actions
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.projects import locate


@pytest.fixture(autouse=True)
def _on_path(monkeypatch):
    """hardwon is on PATH for good, as after `uv tool install`, and no agent program is."""
    folders = [Path(HARDWON).parent, Path(shutil.which("git")).parent]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    for name in ("VIRTUAL_ENV", "UV"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def off_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))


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
