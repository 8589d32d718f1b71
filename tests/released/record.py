"""Pins a release: writes its interface, and a sample of all that it stores, to a new folder.

Run it with that release's Python, which also needs griffe:

    export PYTHONPATH=tests/support:testkit
    RELEASE/.venv/bin/python tests/released/record.py RELEASE tests/released/VERSION
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import hardwon_redact
import release_interface as interface
from hardwon_testkit.repositories import new_repository
from release_scene import Scene, only_hardwon_and_git

STAGE = Path("/tmp/hardwon-release")  # the sample holds this path, so it names no user or machine


def public_names(checkout):
    """What the libraries' READMEs list. A row without names makes its whole module public."""
    yield from (f"hardwon_redact:{name}" for name in hardwon_redact.__all__)
    for library in ("transcripts", "reflect", "graph", "routing"):
        readme = (checkout / "packages" / library / "README.md").read_text(encoding="utf-8")
        table = readme[readme.index("| Module |") :].split("\n\n")[0]
        for row in table.splitlines()[2:]:
            cells = [re.findall(r"`(.+?)`", cell) for cell in row.strip("|").split("|")]
            for module in (f"hardwon_{library}.{name}" for name in cells[0]):
                names = cells[1] if len(cells) == 3 else interface.defined_names(module)
                yield from (f"{module}:{name}" for name in names)


def keep(source, sample):
    """A leading dot becomes `dot-`, so that neither Git nor an agent acts on the copies."""
    for path in source.rglob("*"):
        parts = path.relative_to(STAGE).parts
        if path.is_file() and ".git" not in parts and not path.name.endswith((".lock", "-shm")):
            copy = sample.joinpath(*(re.sub(r"^\.", "dot-", part) for part in parts))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def record(checkout, folder):
    path = only_hardwon_and_git(STAGE / "bin")
    (STAGE / "home").mkdir()
    os.environ.clear()
    os.environ.update(HOME=str(STAGE / "home"), PATH=path, GIT_CONFIG_NOSYSTEM="1")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Dev", f"GIT_{role}_EMAIL": "dev@example.com"})
    os.chdir(new_repository(STAGE / "app"))

    scene = Scene()
    scene.store()
    keep(STAGE / "app", folder / "stored")
    keep(STAGE / "home/.hardwon", folder / "stored")
    tools = interface.mcp_tools(os.environ)
    scene.use()

    python = {}
    for name in public_names(checkout):
        python |= interface.python_name(name) or sys.exit(f"{name} does not exist")
    pins = {
        "python": python,
        "commands": sorted(interface.commands()),
        "json_keys": sorted(interface.json_keys(scene.printed)),
        "mcp_tools": sorted(tools),
        "panel_routes": sorted(interface.panel_routes()),
    }
    (folder / "interface.json").write_text(json.dumps(pins, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    STAGE.mkdir()
    try:
        record(*(Path(argument).resolve() for argument in sys.argv[1:]))
    finally:
        shutil.rmtree(STAGE)
