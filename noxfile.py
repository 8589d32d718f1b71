"""`uv run nox` runs the checks that need nothing but Python and Git. `uv run nox -l` lists all."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"

LIBRARIES = ("redact", "transcripts", "reflect", "graph", "routing")
OLDEST_PYTHON = "3.11"
PROJECT = nox.project.load_toml("pyproject.toml")
IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal")

# Python then compiles the modules that the tests import, once. uv would compile all of them.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def with_siblings(name: str) -> set[str]:
    needs = nox.project.load_toml(f"packages/{name}/pyproject.toml")["project"]["dependencies"]
    siblings = [other for other in LIBRARIES if any(f"hardwon-{other}" in need for need in needs)]
    return {name}.union(*map(with_siblings, siblings))


def install(session: nox.Session, name: str, *groups: str, resolution: str = "highest") -> None:
    """Build a package and install it with only what it declares, then the root's groups."""
    members = sorted(with_siblings(name))
    session.install(
        "--no-sources",
        f"--resolution={resolution}",
        *(f"--reinstall-package=hardwon-{member}" for member in members),
        *(f"./packages/{member}" for member in members),
    )
    install_tools(session, *groups)


def install_tools(session: nox.Session, *groups: str) -> None:
    kit = ["--reinstall-package=hardwon-testkit", "./testkit"] if "test" in groups else []
    session.install(*kit, *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, mypy on the source, and the rules on who imports whom."""
    install(session, "cli", "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
@nox.parametrize("name", LIBRARIES, ids=LIBRARIES)
def package(session: nox.Session, name: str) -> None:
    """A library's tests, in an environment of its own and in a copy outside this repository."""
    install(session, name, "test")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(f"packages/{name}", Path(folder, name))
        with session.chdir(copy):
            strict = ("--strict-markers", "-W", "error")
            session.run("pytest", "-m", "not shared", *strict, *IN_PARALLEL, *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """The command's tests, and those across packages."""
    install(session, "cli", "test")
    session.run("pytest", "packages/cli/tests", "tests", *IN_PARALLEL, *session.posargs)


@nox.session(default=False, python=OLDEST_PYTHON)
def lowest(session: nox.Session) -> None:
    """Every test, on the oldest Python and with the lowest declared version of each library."""
    install(session, "cli", "test", resolution="lowest-direct")
    # Every command starts a new interpreter here: a fork would hide a missing or circular import.
    session.run("pytest", *IN_PARALLEL, *session.posargs, env={"NO_FORK": "1"})


@nox.session(default=False, venv_backend="none")
def newest(session: nox.Session) -> None:
    """Every test, on the newest Python that is installed."""
    listed = session.run(
        "uv", "python", "list", "--only-installed", "--output-format=json", silent=True, stderr=None
    )
    found = [python for python in json.loads(listed) if python["implementation"] == "cpython"]
    python = max(found, key=lambda python: tuple(python["version_parts"].values()))
    session.log(f"Python {python['version']}")
    run = ("uv", "run", "--isolated", "--compile-bytecode", "--python", python["path"])
    session.run(*run, "pytest", *IN_PARALLEL, *session.posargs)


@nox.session(default=False)
def installs(session: nox.Session) -> None:
    """The wheel and a Git URL, under pip, pipx and `uv tool`."""
    session.install("pipx")
    install_tools(session, "test")
    # The tests get a scratch home, and would otherwise download everything six times.
    caches = {
        f"{tool}_CACHE_DIR": str(session.cache_dir.resolve() / tool) for tool in ("PIP", "UV")
    }
    session.run("pytest", "-m", "installs", "tests/installs", *session.posargs, env=caches)


@nox.session(default=False)
def shared(session: nox.Session) -> None:
    """The tests on real transcripts, recordings and histories. Needs ../shared."""
    if not Path("../shared").is_dir():
        session.skip("../shared does not exist")
    install(session, "cli", "test")
    session.run("pytest", "-m", "shared", *session.posargs)


@nox.session(default=False)
def live(session: nox.Session) -> None:
    """The real agents against a scripted model. Needs Linux, npm and network namespaces."""
    install(session, "cli", "test")
    session.run("pytest", "-m", "live", "tests/live", *session.posargs)


@nox.session(default=False)
def browser(session: nox.Session) -> None:
    """The panel, in the Chromium on PATH."""
    install(session, "cli", "test", "browser")
    session.run("pytest", "-m", "browser", "tests/browser", *session.posargs)
