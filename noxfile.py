"""`uv run nox` runs the checks that need nothing but Python and Git. `uv run nox -l` lists all."""

import json
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"

PACKAGES = ("redact", "transcripts", "reflect", "graph", "routing", "cli")
OLDEST_PYTHON = "3.11"
PROJECT = nox.project.load_toml("pyproject.toml")


def with_siblings(name: str) -> set[str]:
    needs = nox.project.load_toml(f"packages/{name}/pyproject.toml")["project"]["dependencies"]
    siblings = [other for other in PACKAGES if any(f"hardwon-{other}" in need for need in needs)]
    return {name}.union(*map(with_siblings, siblings))


def install(session: nox.Session, name: str, *groups: str, resolution: str = "highest") -> None:
    """Build a package and install it with only what it declares, then the root's groups."""
    members = sorted(with_siblings(name))
    session.install(
        "--no-sources",
        "--compile-bytecode",
        f"--resolution={resolution}",
        *(f"--reinstall-package=hardwon-{member}" for member in members),
        *(f"./packages/{member}" for member in members),
    )
    session.install("--compile-bytecode", *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, mypy on the source, and the rules on who imports whom."""
    install(session, "cli", "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
@nox.parametrize("name", PACKAGES, ids=PACKAGES)
def package(session: nox.Session, name: str) -> None:
    """A package's tests, in an environment of its own."""
    install(session, name, "test")
    session.run("pytest", f"packages/{name}/tests", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """The tests across packages."""
    install(session, "cli", "test")
    session.run("pytest", "tests", *session.posargs)


@nox.session(default=False, python=OLDEST_PYTHON)
def lowest(session: nox.Session) -> None:
    """Every test, on the oldest Python and with the lowest declared version of each library."""
    install(session, "cli", "test", resolution="lowest-direct")
    session.run("pytest", *session.posargs)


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
    session.run(*run, "pytest", *session.posargs)


@nox.session(default=False)
def installs(session: nox.Session) -> None:
    """The wheel and a Git URL, under pip, pipx and `uv tool`."""
    session.install("pipx", *nox.project.dependency_groups(PROJECT, "test"))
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
