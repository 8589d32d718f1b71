import re
from pathlib import Path

import hardwon_transcripts
from hardwon_reflect import Workspace
from hardwon_testkit.readmes import check_public_names
from hardwon_transcripts.calls import finish_shell, start_shell
from hardwon_transcripts.sessions import Session

README = Path(__file__).parents[1] / "README.md"


def session(name, app):
    runs = [(f"python {name}.py", "zsh: command not found: python", 127)]
    runs += [(f"python3 {name}.py", "", 0)]
    calls = [
        finish_shell(start_shell(time, f"call-{time}", "shell", command, app), output, code)
        for time, (command, output, code) in enumerate(runs)
    ]
    return Session(name, "codex", app, app, calls)


def test_the_example_writes_a_rule_that_can_be_undone(tmp_path, monkeypatch, capsys):
    sessions = [session(name, str(tmp_path.resolve())) for name in ("seed", "report")]
    monkeypatch.setattr(hardwon_transcripts, "read_sessions", lambda project: sessions, False)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"(?s)```python\n(.*?)```", README.read_text("utf-8"))[1], {})
    assert capsys.readouterr().out == "Use `python3`, not `python`.\n"
    assert "Use `python3`" in (tmp_path / "AGENTS.md").read_text("utf-8")
    Workspace.at(".").journal.rollback()
    assert not (tmp_path / "AGENTS.md").exists()


def test_every_public_name_exists():
    check_public_names(README, "hardwon_reflect")
