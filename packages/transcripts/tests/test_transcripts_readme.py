import json
import subprocess
import sys
from pathlib import Path

from hardwon_testkit.readmes import check_example, check_public_names

README = Path(__file__).parents[1] / "README.md"


def test_the_example_prints_what_the_readme_shows(home):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": "Exit code 2"}
    lines = [
        {"type": kind, "uuid": kind, "cwd": "/work/shop", "message": {"content": [block]}}
        for kind, block in (("assistant", call), ("user", result))
    ]
    folder = home / ".claude" / "projects" / "shop"
    folder.mkdir(parents=True)
    (folder / "one.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    check_example(README)


def test_every_public_name_exists():
    check_public_names(README, "hardwon_transcripts")


def test_the_package_loads_each_of_its_names_only_on_first_use():
    script = (
        "import sys, hardwon_transcripts\n"
        "assert not [name for name in sys.modules if name.startswith('hardwon_transcripts.')]\n"
        "from hardwon_transcripts import *\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
