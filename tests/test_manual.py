"""The manual is complete, its links lead somewhere, and the output that it shows is real."""

import re
import tarfile
from pathlib import Path

import pytest
import typer

from command_line import hardwon
from hardwon_cli.commands.app import build

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("packages/*/README.md"),
]


def commands(command, words=("hardwon",)):
    yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


COMMANDS = dict(commands(typer.main.get_command(build())))


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_in_the_manual_and_has_an_example(name):
    assert f"`{name}" in read(ROOT / "docs/commands.md")
    assert f"Example: {name}" in COMMANDS[name].help or f"| {name}" in COMMANDS[name].help


def test_the_readme_lists_every_page():
    assert [
        page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in read(PAGES[0])
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", read(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.shared
def test_the_readmes_example_is_what_real_sessions_give(shared, tmp_path):
    with tarfile.open(shared / "teams/lightfast.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    place = ("--transcripts", tmp_path / "lightfast/claude/projects")
    report = hardwon(
        "reflect", "--project", "/Users/dev/lightfast", "--since", "2020-01-01", *place
    )

    shown = re.search(r"(?s)```console\n.*?…(.*?)…", read(PAGES[0]))[1]
    assert " ".join(shown.split()) in " ".join(report.stdout.split())
