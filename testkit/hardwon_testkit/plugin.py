"""Keeps every test away from the real home folder and from the real agents' files."""

import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from hardwon_testkit.repositories import new_repository

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CLEARED = (
    "CLAUDE",
    "CODEX",
    "COPILOT",
    "CURSOR",
    "OPENCODE",
    "XDG_",
    "HARDWON_",
    "GIT_",
    "FORCE_COLOR",
)
AGENT_PROGRAMS = ("claude", "codex", "copilot", "cursor", "opencode")
GIT_IDENTITY = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Dev",
    "GIT_AUTHOR_EMAIL": "dev@example.com",
    "GIT_COMMITTER_NAME": "Dev",
    "GIT_COMMITTER_EMAIL": "dev@example.com",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "shared: reads the sample data in ../shared")
    # A shell starts a background job with SIGINT ignored, which the tests' processes would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def isolate(patch, home):
    for name in list(os.environ):
        if name.startswith(CLEARED):
            patch.delenv(name)
    for name, value in {"HOME": str(home), "USERPROFILE": str(home), **GIT_IDENTITY}.items():
        patch.setenv(name, value)


def stand_ins(folder):
    """Programs that do nothing, to hide the real agents: `install` asks those for their version."""
    folder.mkdir()
    for name in AGENT_PROGRAMS:
        (folder / f"{name}.cmd").touch()
        (folder / name).write_text("#!/bin/sh\n", encoding="utf-8")
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture(scope="session", autouse=True)
def homes(tmp_path_factory):
    """The folder of all homes. Fixtures that outlive one test get a home too."""
    folder = tmp_path_factory.mktemp("homes").resolve()
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, Path(tempfile.mkdtemp(dir=folder)))
        patch.setenv("PATH", str(stand_ins(folder / "bin")), prepend=os.pathsep)
        yield folder


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """An empty home folder. The test starts in it, so that none runs inside this checkout."""
    folder = Path(tempfile.mkdtemp(prefix="home", dir=homes))  # `mktemp` lists all earlier ones
    isolate(monkeypatch, folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A new Git repository, with a space in its name, as the working directory."""
    folder = new_repository(tmp_path.resolve() / "my app")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def shared(pytestconfig):
    """The sample data beside the checkout, for tests marked `shared`."""
    folder = pytestconfig.rootpath.resolve().parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"{folder} does not exist")
    return folder
