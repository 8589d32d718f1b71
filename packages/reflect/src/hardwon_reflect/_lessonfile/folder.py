"""Which files of a folder are lessons. On the hook path: the standard library only."""

import os

MAX_LESSON_BYTES = 64 * 1024  # fifty times a usual lesson


def lesson_files(folder: str) -> list[str]:
    """The names of the files in `folder` that are meant as lessons."""
    return sorted(
        name
        for name in os.listdir(folder)
        if name.lower().endswith(".md") and not name.lower().startswith((".", "readme."))
    )
