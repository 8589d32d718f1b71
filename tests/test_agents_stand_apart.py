"""An agent is one folder in transcripts and one module in the installer.

No other source names an agent, its files or its tools, except in comments and docstrings.
"""

import ast
import re
from pathlib import Path

import pytest

from hardwon_cli.install.agents import INSTALLERS
from hardwon_transcripts.agents.registry import AGENTS

PACKAGES = Path(__file__).parents[1] / "packages"
OWN_PLACES = ("hardwon_transcripts/agents/", "hardwon_cli/install/agents/")
MAY_NAME_AGENTS = (
    "hardwon_cli/demo/",  # writes transcripts as the agents do
    "hardwon_cli/simulation/",  # sends hook payloads as one agent does
    "hardwon_transcripts/_commands/file_tools.py",  # `apply_patch` is a shell program too
    "hardwon_reflect/targets.py",  # the usual names of prose files, of any tool
    "hardwon_reflect/_kinds/_sentences.py",  # what users type: "add this to CLAUDE.md"
    "hardwon_redact/_detectors/",  # `cursor`, as in pagination
)
# The released flags --transcripts and --codex-home: their names, help, and agents.
RELEASED = (
    r"--codex-home|codex_home|CodexHome|.* folder, if not the usual one\."
    r"|\{'claude-code': transcripts, 'codex': .*"
    r"|Codex's exit codes"  # the one exception to the setting `read_transcripts`
)
TOOLS = (
    "Bash", "Read", "Edit", "MultiEdit", "Write", "Grep", "Glob", "WebFetch", "TodoWrite",
    "apply_patch", "exec_command", *(tool for a in AGENTS.values() for tool in a.questions),
)  # fmt: skip
FIRST_WORDS = "|".join(name.partition("-")[0] for name in AGENTS if name != "cursor")
# A database has cursors too, so that name counts only in a string, a title or an import.
NAMING = rf"(?i:(?<![a-z])(?:{FIRST_WORDS}))|['.]cursor(?!\()|\bCursor\b|'(?:{'|'.join(TOOLS)})'"


def code_of(path):
    """Without comments and docstrings, and with all strings in single quotes."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_no_other_source_names_an_agent_or_its_tools():
    found = [
        f"{name}: {line.strip()[:120]}"
        for source in PACKAGES.glob("*/src")
        for path in (*source.rglob("*.py"), *source.rglob("*.html"))
        if not (name := path.relative_to(source).as_posix()).startswith(
            OWN_PLACES + MAY_NAME_AGENTS
        )
        for line in code_of(path).splitlines()
        if re.search(NAMING, re.sub(RELEASED, "", line))
    ]
    assert found == []


@pytest.mark.parametrize("name", AGENTS)
def test_a_record_and_its_installer_belong_to_the_name_in_the_registry(name):
    assert AGENTS[name].name == name
    assert INSTALLERS[name].agent is AGENTS[name]
