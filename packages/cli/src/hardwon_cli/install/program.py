"""How an agent finds the `hardwon` program, and how we know a command of ours again."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from hardwon_cli.hook import GUARDS_ONLY

NAME = "hardwon"

# The forms of a hook's command. Agents block on exit code 2, and some on any code but 0, so the
# shell has to give 0 even if hardwon is missing or broken.
ANY_SHELL = "COMMAND; exit 0"  # sh and PowerShell. Not for an agent that appends a heredoc
POSIX_SHELL = "{ COMMAND || echo {}; }"  # takes a heredoc, and answers in place of a failed hardwon
PLAIN = "COMMAND"  # for any shell and any agent, but only where no exit code can block a call


def own_path() -> Path | None:
    """The console script that is running, or failing that the one beside this Python."""
    started = [os.path.dirname(os.path.abspath(sys.argv[0]))] if _is_hardwon(sys.argv[0]) else []
    return _find([*started, sysconfig.get_path("scripts")])


def find_on_path(name: str = NAME) -> Path | None:
    return _find(os.get_exec_path(), name)


def is_on_lasting_path() -> bool:
    """Whether a new terminal would find it too.

    An active virtual environment does not count, nor one that uv has set up for this one command.
    """
    passing = [os.environ.get("VIRTUAL_ENV"), sys.prefix if "UV" in os.environ else None]
    roots = {Path(root) for root in passing if root}
    return _find(f for f in os.get_exec_path() if Path(f).parent not in roots) is not None


def path_advice() -> str:
    """What puts it on PATH."""
    path = own_path()
    add = f", or add {path.parent} to PATH" if path else ""
    return f"install it with `uv tool install` or `pipx install`{add}"


def can_run(program: str) -> bool:
    return (
        is_on_lasting_path() if program == NAME else bool(shutil.which(os.path.expanduser(program)))
    )


def hook_command(program: str, *arguments: str, form: str = PLAIN) -> str:
    """`hardwon hook` with these arguments, in one of the forms above."""
    if not re.fullmatch(r"[\w~/:.-]+", program):
        # PowerShell takes a line that starts with a quote for a text, and not for a command.
        rest = program[1:].replace("'", """'"'"'""")
        program = f"{program[0]}'{rest}'"
    return form.replace("COMMAND", " ".join([program, "hook", *arguments]))


def hook_program(command: object, agent: str) -> str | None:
    """The program of a command that `hook_command` could have made. None for anyone else's."""
    if not isinstance(command, str):
        return None
    for before, after in (form.split("COMMAND") for form in (ANY_SHELL, POSIX_SHELL)):
        if command.startswith(before) and command.endswith(after):
            command = command.removeprefix(before).removesuffix(after)
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    ours = words[1:3] == ["hook", agent] and _is_hardwon(words[0])
    known = re.fullmatch(rf"\w*( {GUARDS_ONLY})?", " ".join(words[3:]))
    return words[0] if ours and known else None


def starts_server(words: Sequence[object]) -> bool:
    """Whether a command line runs `hardwon mcp`, by any path or launcher."""
    return any(_is_hardwon(str(word)) and after == "mcp" for word, after in pairwise(words))


def _is_hardwon(program: str) -> bool:
    return PureWindowsPath(program).name.lower() in (NAME, f"{NAME}.exe")


def _find(folders: Iterable[str], name: str = NAME) -> Path | None:
    """Unlike `shutil.which`, never in the working directory, which may be anyone's repository."""
    names = (f"{name}.exe", f"{name}.cmd") if sys.platform == "win32" else (name,)
    candidates = (Path(folder, n) for folder in folders if os.path.isabs(folder) for n in names)
    return next((path for path in candidates if shutil.which(str(path))), None)
