"""A command's output as lines of plain text."""

import re

# Runners print their verdict last and compilers their cause first, so the middle can go.
_HEAD_CHARS = 8_000
_TAIL_CHARS = 16_000
_MAX_LINE_CHARS = 500

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()].|.?)"
_START_UP_FILES = ("shrc:", "profile:", ".zshenv:", "/Homebrew/")
_SHELLS = ("sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "(eval)", "eval", "-c")
_COMPLAINT_MARKS = ("(eval):", "zsh:", "bash: ", "/sh: ")
_COMPLAINT_STARTS = ("(eval):", "zsh:", "bash:", "sh:", "/bin/", "/usr/bin/")
_COMPLAINTS = (
    r"(?:no matches found|command not found|bad pattern|read-only variable"
    r"|(?:cd: )?no such file or directory): (.+)"
    r"|(?:cd: )?(.+): (?:(?:command )?not found|No such file or directory)|(=+) not found"
)


def plain_lines(output: str) -> list[str]:
    """The lines that are not blank, stripped of colours and indentation. Bounded in size."""
    if len(output) > _HEAD_CHARS + _TAIL_CHARS:
        ending = output[-_TAIL_CHARS:].partition("\n")[2]
        output = f"{shorten(output, _HEAD_CHARS)}\n{ending}"
    if "\x1b" in output:
        output = re.sub(_ESCAPES, "", output)
    lines = filter(None, map(str.strip, output.splitlines()))
    return [
        line if len(line) <= _MAX_LINE_CHARS else shorten(line, _MAX_LINE_CHARS) for line in lines
    ]


def shorten(text: str, limit: int) -> str:
    """Cuts between words, as half of a secret would no longer be recognised as one."""
    if len(text) <= limit:
        return text
    return text[: max(0, text.rfind(" ", 0, limit + 1), text.rfind("\n", 0, limit + 1))]


def holds_any(text: str, parts: tuple[str, ...]) -> bool:
    for part in parts:  # noqa: SIM110  (`any` takes three times as long, and this is hot)
        if part in text:
            return True
    return False


def shell_message(line: str) -> str | None:
    """What a shell says in a line such as "bash: line 1: MESSAGE". None for any other line."""
    name, _, message = line.partition(":")
    if not name.endswith(_SHELLS) or " " in name:
        return None
    script = name.endswith((".sh", ".bash")) and message.startswith(" line ")
    if not script and name.rpartition("/")[2].lstrip("-") not in _SHELLS:
        return None
    parts = [part.strip() for part in message.split(":", 3)]
    kept = [p for p in parts[:-1] if p not in _SHELLS and not p.removeprefix("line ").isdigit()]
    return ": ".join([*kept, parts[-1]])


def shell_complaint(command: str, output: str) -> str:
    """The line in which the shell objects to a word of this very command, or "".

    Complaints about other words come from a log that it printed, or from the user's profile.
    """
    if not (holds_any(output, _COMPLAINT_MARKS) or output.startswith("sh: ")):
        return ""
    for line in plain_lines(output):
        if line.startswith(_COMPLAINT_STARTS) and (message := shell_message(line)):
            found = re.fullmatch(_COMPLAINTS, message)
            word = found[found.lastindex or 0].rpartition("/")[2] if found else None
            if word is not None and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", command):
                return line
    return ""


def is_start_up_noise(line: str) -> bool:
    """Whether the line comes from the user's shell profile, which runs before every command."""
    return holds_any(line.partition(" ")[0], _START_UP_FILES)
