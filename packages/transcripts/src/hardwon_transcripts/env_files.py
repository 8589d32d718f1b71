"""Tells whether a call shows a `.env` file, whose values are withheld whatever they look like."""

import re

from hardwon_transcripts.events import ToolCall
from hardwon_transcripts.shell import parse, program_name

_ENV_NAME = r"(?<![\w.-])(?:\.env(?:rc|[.*-][\w.*-]{0,80})?|[\w*-]{1,80}\.env)(?![\w./\\-])"
_TEMPLATES = ("example", "sample", "template", "tmpl", "tpl", "dist")
_NOT_FILES = ("process.env", "meta.env", "self.env", "os.env")
# These take a file's name and print nothing of what is in it.
_DISCREET = ("ls", "test", "[", "[[", "stat", "touch", "cp", "mv", "ln", "rm", "chmod", "wc")
# Nor do these, unless a later step prints the variables that they have set.
_LOADERS = ("source", ".")
_VARIABLE_PRINTERS = ("env", "printenv", "export", "declare")
# Where an output names the file that the next lines are from: a search, a diff, `head` or `tail`.
_SOURCE_NAMES = r"(?m)^([^\s:]{0,300})(?::|-\d+-).*=|^(?:---|\+\+\+) (\S+)|^==> (\S+) <=="
# Where a shell names the file with a line that it could not run, and then quotes from that line.
_SHELL_COMPLAINTS = r"(?m)(?<!\S)([^\s:]{1,300}):(?: line )?\d+: |: \d+: ([^\s:]{1,300}): \S+: "


def shows_env_file(call: ToolCall) -> bool:
    """Whether the call's output may hold lines of a `.env` file that is not a template."""
    if call.status == "blocked":
        return False
    if ".env" in call.output:
        naming = "\n".join(line for line in call.output.split("\n") if ".env" in line.lower())
        sources = re.findall(_SHELL_COMPLAINTS, naming) if call.command else []
        if call.category in ("search", "read", "vcs"):
            sources += re.findall(_SOURCE_NAMES, naming)
        if any(_env_files("".join(source)) for source in sources):
            return True
    if not call.command:
        arguments = [call.arguments] if call.category in ("search", "mcp", "other") else []
        return any(map(_env_files, call.certain_paths or arguments))
    return bool(_env_files(call.command)) and _may_print_env_file(call.command)


def _may_print_env_file(command: str) -> bool:
    """It may, unless each mention is plainly harmless: a loop or a variable can pass a name on."""
    steps = [step for step in parse(command) if step.argv]
    names = [program_name(step.argv[0]) for step in steps]
    shows_variables = "$" in command or not set(names).isdisjoint(_VARIABLE_PRINTERS)
    harmless = _DISCREET if shows_variables else _DISCREET + _LOADERS
    passes_on = "xargs" in names or "read" in names
    discreet = (
        " ".join(step.words)
        for name, step in zip(names, steps, strict=True)
        if name in harmless and not step.captured and not (step.operator == "|" and passes_on)
    )
    return len(_env_files(command)) > len(_env_files(" ".join(discreet)))


def _env_files(text: str) -> list[str]:
    """Each mention of a `.env` file that is not a template."""
    names = re.findall(_ENV_NAME, text.lower()) if ".env" in text.lower() else []
    return [
        name
        for name in names
        if name not in _NOT_FILES and set(re.split(r"[._-]", name)).isdisjoint(_TEMPLATES)
    ]
