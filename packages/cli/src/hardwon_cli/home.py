"""Where hardwon keeps its private files. On the hook path: `os` only, as `pathlib` is slow."""

import os

from hardwon_graph.hashing import digest


def home_folder() -> str:
    """`~/.hardwon`, or where `HARDWON_HOME` moves it."""
    return os.path.abspath(os.path.expanduser(os.environ.get("HARDWON_HOME") or "~/.hardwon"))


def project_folder(project: str) -> str:
    """The folder with a project's approval, graph and journal. It is not created here."""
    name = digest(os.fsencode(os.path.normcase(project))).hex()[:16]
    return os.path.join(home_folder(), "projects", name)


def make_private_folder(path: str) -> None:
    """Create `path` and its missing parents, each open to its owner only."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent != path:
            make_private_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)


def write_private_file(path: str, data: bytes) -> None:
    """Replace a file whole or not at all. It is open to its owner only."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
