"""The agent programs that the live tests run: our own copies, from npm, at pinned versions."""

import importlib
import pkgutil
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

CACHE = Path(__file__).resolve().parents[3] / ".nox" / "agents"
ARCH = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())  # as npm names it
INSTALL_SECONDS = 900


class Package(NamedTuple):
    """A native package. The usual ones only add a launcher, and OpenCode's a second build."""

    name: str
    version: str
    programs: dict[str, str]  # each command, and its file in the package

    @property
    def folder(self):
        return CACHE / f"{self.name.lstrip('@').replace('/', '-')}-{self.version}"


def missing_for_install():
    """Why this machine cannot get the programs, or None."""
    if not ARCH:
        return f"the agents have no build for {platform.machine()}"
    cached = all(package.folder.is_dir() for package in _packages())
    return None if cached or shutil.which("npm") else "npm is not installed"


def install(environment, packages=None):
    """Download the programs unless they are cached, and return each one's path by its name."""
    paths = {}
    for package in packages or _packages():
        if not package.folder.is_dir():
            _download(package, environment)
        root = package.folder / "node_modules" / package.name
        paths |= {name: root / file for name, file in package.programs.items()}
    return paths


def _packages():
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("agents"))], "rig.agents."):
        yield from getattr(importlib.import_module(module.name), "PACKAGES", ())


def _download(package, environment):
    """Install aside and rename, so that an interrupted download is never taken for a whole one."""
    CACHE.mkdir(parents=True, exist_ok=True)
    options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        aside = Path(scratch, "package")
        aside.mkdir()
        subprocess.run(
            ["npm", "install", *options, "--prefix", aside, f"{package.name}@{package.version}"],
            cwd=aside,
            env=environment,
            timeout=INSTALL_SECONDS,
            check=True,
        )
        aside.rename(package.folder)
