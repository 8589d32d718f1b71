"""Where the facts of transcripts are kept, and which version of the analysis made them."""

import os
import sys
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

from hardwon_cli.home import home_folder
from hardwon_transcripts.gathering import Store

_ANALYSIS = (
    "hardwon_redact", "hardwon_transcripts", "hardwon_reflect", "hardwon_cli.lookback",
    "genai_prices",
)  # fmt: skip


def open_cache(*, write: bool = True) -> Store:
    # What is kept has the user's home folder as `~`.
    home = os.fsencode(os.path.expanduser("~"))
    version = blake2b(_code_version() + home, digest_size=8).digest()
    return Store(Path(home_folder(), "cache"), version, write=write)


@cache
def _code_version() -> bytes:
    """It changes with any file of the analysis. A version number misses an install from Git."""
    specs = filter(None, map(find_spec, _ANALYSIS))
    stamps = [sys.version]
    for package in (folder for spec in specs for folder in spec.submodule_search_locations or ()):
        for folder, below, names in os.walk(package):
            below[:] = sorted(set(below) - {"__pycache__"})
            for name in sorted(names):
                status = os.stat(os.path.join(folder, name))
                stamps.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return os.fsencode("\n".join(stamps))
