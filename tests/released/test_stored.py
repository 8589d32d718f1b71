"""What a release stored still works. That release wrote `stored/`, which must never change."""

import base64
import hashlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from command_line import hardwon, hardwon_json
from release_scene import (
    AGENTS,
    INSTRUCTIONS,
    INVOICE,
    NO_PYTHON,
    TASK,
    only_hardwon_and_git,
    task_payloads,
    write_transcripts,
)

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/stored"))
RECORDED_IN = b"/tmp/hardwon-release/app"
RULE = "Use `python3`, not `python`."


def moved(content, project):
    """A stored text, as if it had been written in `project`. A journal holds its paths encoded."""

    def move_encoded(match):
        path = base64.urlsafe_b64decode(match[0]).replace(RECORDED_IN, bytes(project))
        return base64.urlsafe_b64encode(path)

    encoded = re.escape(base64.urlsafe_b64encode(RECORDED_IN)) + rb"[\w=-]*"
    return re.sub(encoded, move_encoded, content).replace(RECORDED_IN, bytes(project))


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda release: release.name)
def _upgraded(request, home, project, tmp_path, monkeypatch):
    """The home folder and the project, as the release left them."""
    old, new = (hashlib.sha256(path).hexdigest()[:16] for path in (RECORDED_IN, bytes(project)))
    for name, folder in {"home": home, "app": project}.items():
        sample = request.param / "stored" / name
        for source in filter(Path.is_file, sample.rglob("*")):
            copy = folder / str(source.relative_to(sample)).replace("dot-", ".").replace(old, new)
            copy.parent.mkdir(parents=True, exist_ok=True)
            content = source.read_bytes()
            copy.write_bytes(content if ".sqlite3" in copy.name else moved(content, project))
    monkeypatch.setenv("PATH", only_hardwon_and_git(tmp_path / "bin"))


def run_installed_hook(file, payload):
    """Run the command that an agent's settings give for the payload's event, as the agent does."""
    [entry] = json.loads(Path(file).read_bytes())["hooks"][payload["hook_event_name"]]
    [hook] = entry.get("hooks", [entry])
    return subprocess.check_output(
        ["sh", "-c", hook["command"]], input=json.dumps(payload), encoding="utf-8"
    )


def counts():
    return hardwon_json("status")["counts"]


def test_the_lesson_fires_in_a_real_hook(project):
    prompt, failure, *_ = task_payloads(project)
    failure |= {"tool_input": {"command": "python b.py"}, "error": f"Exit code 127\n{NO_PYTHON}"}
    assert RULE not in run_installed_hook(".claude/settings.local.json", prompt)
    assert RULE in run_installed_hook(".claude/settings.local.json", failure)


def test_the_lesson_is_listed_as_applied_with_its_figures():
    listed = hardwon_json("reflect", "lessons")
    [lesson] = listed["lessons"]
    assert (lesson["rule"], lesson["before"]) == (RULE, {"hits": 4, "chances": 5})
    assert (lesson["placement"], lesson["problem"], listed["broken"]) == ("applied", None, [])


def test_the_dismissal_holds(project):
    write_transcripts(project)
    assert hardwon_json("reflect")["drafts"] == []
    for dismissal in project.glob(".hardwon/lessons/dismissed/*"):
        dismissal.unlink()
    [draft] = hardwon_json("reflect")["drafts"]
    assert "uote" in draft["rule"]


def test_the_report_gives_its_drafts_and_trajectories_without_the_transcripts(project):
    for dismissal in project.glob(".hardwon/lessons/dismissed/*"):
        dismissal.unlink()
    [draft] = hardwon_json("reflect", "lessons")["drafts"]
    hardwon("reflect", "lesson", "add", "--draft", draft["id"], "--apply")
    assert draft["rule"] in (project / "AGENTS.md").read_text(encoding="utf-8")
    assert "python3 app.py" in hardwon("reflect", "show", "session-1").stdout


def test_the_journal_rolls_everything_back(project):
    for _ in ("dismissal", "lesson", *AGENTS):
        assert hardwon_json("rollback")["undone"]
    assert (project / "AGENTS.md").read_text(encoding="utf-8") == INSTRUCTIONS
    assert not (project / ".hardwon/lessons").exists()
    assert {path.name for path in project.iterdir()} == {".git", ".hardwon", "AGENTS.md", "billing"}


def test_the_graph_recalls_its_task():
    context = hardwon_json("context", TASK)
    assert context["files"] == [INVOICE]
    assert "KeyError: 'tax'" in context["text"]


def test_the_approval_and_the_settings_hold():
    assert hardwon_json("status")["approved"]
    assert hardwon_json("config")["alerts"] is False


def test_the_hooks_of_an_old_install_record_a_task(project):
    for payload in task_payloads(project):
        run_installed_hook(".claude/settings.local.json", payload)
    assert (counts()["tasks"], counts()["tool_calls"]) == (2, 6)


@pytest.mark.parametrize(
    ("file", "event"),
    [(".codex/hooks.json", "UserPromptSubmit"), (".cursor/hooks.json", "beforeSubmitPrompt")],
)
def test_the_other_agents_old_hooks_record(project, file, event):
    place = {"cwd": str(project), "workspace_roots": [str(project)]}
    ids = {"session_id": "new", "conversation_id": "new", "turn_id": "1", "generation_id": "1"}
    run_installed_hook(file, {"hook_event_name": event, "prompt": TASK, **place, **ids})
    assert counts()["tasks"] == 2


@pytest.mark.parametrize("agent", AGENTS)
def test_an_old_install_can_be_removed(project, agent):
    assert {file["change"] for file in hardwon_json("uninstall", agent)["files"]} == {"deleted"}
