"""hardwon as users get it: installed outside the checkout, by each installer from each source."""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from hardwon_testkit.repositories import commit, git, new_repository
from hardwon_testkit.transcripts import Claude

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[2]


def run(*argv, stdin=""):
    done = subprocess.run(argv, input=stdin, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A wheel and a Git URL, both of the tracked files as they are now."""
    clone = new_repository(tmp_path_factory.mktemp("sources") / "hardwon")
    tracked = git(ROOT, "-c", "safe.directory=*", "ls-files", "-z").split("\0")
    for name in (name for name in tracked if (ROOT / name).is_file()):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    commit(clone, "Snapshot")
    run("uv", "build", "--out-dir", clone.parent, clone)  # by way of the source distribution
    return {"wheel": str(next(clone.parent.glob("*.whl"))), "git": f"git+{clone.as_uri()}"}


def install(installer, source, folder, monkeypatch):
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    if installer == "pip":
        run(sys.executable, "-m", "venv", folder)
        run(scripts / "python", "-m", "pip", "install", source)
    elif installer == "pipx":
        monkeypatch.setenv("PIPX_HOME", str(folder))
        monkeypatch.setenv("PIPX_BIN_DIR", str(scripts))
        run(sys.executable, "-m", "pipx", "install", source)
    else:
        monkeypatch.setenv("UV_TOOL_DIR", str(folder / "tools"))
        monkeypatch.setenv("UV_TOOL_BIN_DIR", str(scripts))
        run("uv", "tool", "install", "--python", sys.executable, source)
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    return shutil.which("hardwon", path=scripts)


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_it_works(installer, source, sources, project, tmp_path, monkeypatch):
    hardwon = install(installer, sources[source], tmp_path / "installed here", monkeypatch)
    assert "suggest that it helped" in run(hardwon, "demo")

    Claude(project).shell("./broken", "Error: boom", 1).write()
    assert json.loads(run(hardwon, "reflect", "--json"))["ranked"][0]["score"] == 1

    run(hardwon, "install", "opencode")
    assert (project / ".opencode/plugins/hardwon.js").is_file()
    prompt = {
        "session_id": "s",
        "cwd": str(project),
        "prompt": "Fix the rounding of invoice totals",
    }
    run(hardwon, "hook", "claude-code", "UserPromptSubmit", stdin=json.dumps(prompt))
    assert json.loads(run(hardwon, "status", "--json"))["counts"]["tasks"] == 1

    with subprocess.Popen([hardwon, "ui", "--no-open"], stdout=subprocess.PIPE) as server:
        try:
            words = (word.decode() for line in server.stdout for word in line.split())
            address = next(word for word in words if word.startswith("http://127.0.0.1:"))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address) as page:
                style = re.search(r'href="([^"]+\.css[^"]*)"', page.read().decode())[1]
            with direct.open(urllib.parse.urljoin(page.url, style)) as sheet:
                assert b"prefers-color-scheme" in sheet.read()
        finally:
            server.terminate()
