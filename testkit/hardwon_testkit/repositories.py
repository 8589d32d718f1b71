"""Real Git repositories for tests."""

import subprocess


def git(folder, *arguments):
    done = subprocess.run(
        ["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True, encoding="utf-8"
    )
    return done.stdout


def new_repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    return folder


def commit(folder, message, files=None):
    """Write `files`, a mapping of relative path to text, and commit everything."""
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
