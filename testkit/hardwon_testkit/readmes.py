"""Holds a package's README to its code."""

import re
import subprocess
import sys
from importlib import import_module


def check_example(readme):
    """Its first Python block has to print its first text block."""
    text = readme.read_text(encoding="utf-8")
    example, shown = (
        re.search(rf"(?s)```{kind}\n(.*?)```", text)[1] for kind in ("python", "text")
    )
    assert subprocess.check_output([sys.executable, "-c", example], encoding="utf-8") == shown


def check_public_names(readme, package):
    """Each row of its table names modules, and then names that they have."""
    rows = re.findall(r"(?m)^\| `(.+?)` \| `(.+?)` \|", readme.read_text(encoding="utf-8"))
    assert rows
    for modules, names in rows:
        for module in modules.split("`, `"):
            assert set(names.split("`, `")) <= set(dir(import_module(f"{package}.{module}")))
