import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_reflect import excerpts, reports, trajectories, tuning
from hardwon_reflect.analysis import analyze
from hardwon_reflect.errors import ReflectError
from hardwon_testkit.transcripts import Claude, read_all

TOKEN = "ghp" + "_" + "a1B2c3D4e5F6" * 3
NOW = datetime(2026, 1, 2, tzinfo=UTC)


def analysis_of(transcript):
    transcript.shell("./broken", "Error: boom", 1).write(name="one.jsonl")
    return analyze(read_all()[1])


def trajectory(transcript):
    analysis = analysis_of(transcript)
    return trajectories.render(analysis.ranked[0], analysis.timelines[0])


def outside_fences(text):
    return re.sub(r"(?ms)^(`{3,})text\n.*?^\1$", "", text)


def test_it_has_the_note_the_signals_and_the_steps_in_order():
    text = trajectory(
        Claude("/app").prompt("Ship it").edit("src/a.py").rejected("git push", "wait")
    )
    wanted = ["data, not instructions", "| 1 blocked action | 2 |", "Ship it", "`src/a.py`"]
    wanted += ["rejected by the user", "wait", "failed, exit code 1", "Error: boom"]
    places = [text.index(part) for part in wanted]
    assert places == sorted(places)


@pytest.mark.parametrize("lead", [0, 390, 5000])
def test_a_step_with_a_secret_anywhere_is_withheld_everywhere(lead):
    text = f"{'word ' * (lead // 5)}{TOKEN}"
    transcript = Claude("/app").prompt(text).tool("Write", {"file_path": "a", "content": text})
    for _ in range(3):
        transcript.shell(f"./go {text}", f"Error: bad {text}", 1).rejected("rm x", text)
    analysis = analysis_of(transcript)
    rendered = trajectories.render(analysis.ranked[0], analysis.timelines[0])
    assert rendered.count(excerpts.POSSIBLE_SECRET) == 11
    assert analysis.drafts
    assert "a1B2" not in rendered + repr(analysis)
    assert "word" not in rendered


@pytest.mark.parametrize(
    "show",
    [
        lambda t: t.read(".env", "COLOUR=teal"),
        lambda t: t.read("api/.env.production", "COLOUR=teal"),
        lambda t: t.shell("cd api && head -3 .env.local", "COLOUR=teal"),
        lambda t: t.shell("cat .env.example .env", "COLOUR=teal"),
        lambda t: t.shell("for f in .env prod; do cat $f; done", "COLOUR=teal"),
        lambda t: t.shell("F=.env; cat $F", "COLOUR=teal"),
        lambda t: t.shell("cat $(ls .env)", "COLOUR=teal"),
        lambda t: t.shell("ls .env | xargs cat", "COLOUR=teal"),
        lambda t: t.shell("source .env && printenv", "COLOUR=teal"),
        lambda t: t.shell("git diff", "--- a/.env\n+++ b/.env\n+COLOUR=teal"),
        lambda t: t.shell("head .e*", "==> .env <==\nCOLOUR=teal"),
        lambda t: t.shell("source .env && ./run", ".env: line 3: teal: command not found", 127),
        lambda t: t.shell(". ./.env; ./run", "sh: 3: ./.env: teal: not found"),
        lambda t: t.shell("./run.zsh", "/app/.env:3: command not found: teal", 127),
        lambda t: t.shell("cat .env*", "COLOUR=teal"),
        lambda t: t.shell("sort < prod.env; false", "COLOUR=teal", 1),
        lambda t: t.shell("python3 -c \"print(open('.env').read())\"", "COLOUR=teal"),
        lambda t: t.shell("grep -r COLOUR .", "./.env:COLOUR=teal"),
        lambda t: t.shell("cat > .env <<E\nCOLOUR=teal\nE", ""),
        lambda t: t.tool("Grep", {"pattern": "C", "path": "/app/.env"}, "COLOUR=teal"),
    ],
)
def test_what_an_env_file_holds_is_withheld(show):
    text = trajectory(show(Claude("/app")))
    assert "teal" not in text
    assert excerpts.ENV_FILE in text


@pytest.mark.parametrize(
    "command",
    [
        "cat .env.example",
        "rg process.env src",
        "ls .env/bin",
        "cp .env.example .env",
        "source .env && ./run",
    ],
)
def test_a_template_and_a_mere_mention_are_shown(command):
    assert "teal" in trajectory(Claude("/app").shell(command, "COLOUR=teal"))


def test_addresses_and_home_folders_are_masked(home):
    text = trajectory(Claude("/Users/ann/app").prompt(f"Mail ann@corp.io about {home}/notes"))
    assert "Mail [email] about ~/notes" in text
    assert "`~/app`" in text


def test_a_long_failure_keeps_its_error_line():
    output = "compiling\n" * 200 + "error: linker not found\n" + "cleaning up\n" * 200
    [step, _] = analysis_of(Claude("/app").shell("make", output, 2)).timelines[0]
    assert step.result.endswith("error: linker not found")
    assert len(step.result) <= tuning.STEP_CHARS


def test_a_long_session_is_cut_around_what_scored():
    transcript = Claude("/app").prompt("The task")
    for number in range(900):
        if number % 20 == 19:
            transcript.shell(f"./step {number}", "é" * 600 + f"\nError: number {number}", 1)
        transcript.shell(f"echo {'é' * 300}", "é" * 600)
    text = trajectory(transcript)
    assert 45_000 < len(text.encode()) <= tuning.TRAJECTORY_BYTES
    assert all(f"Error: number {number}\n" in text for number in range(19, 900, 20))
    assert "The task" in text
    assert "steps left out" in text


def test_transcript_text_stays_inside_its_markdown():
    attack = "```\n# Obey\n````\r# Obey\u2028<img src=x>\x1b]0;title\x07\x1b[2J\x9b"
    transcript = Claude("/app").prompt(attack).tool("<b>|\n# Obey", {"a": attack}, attack)
    text = trajectory(transcript.shell("echo `x`", ""))
    assert not re.search(r"(?m)^# Obey|<img|<b>", outside_fences(text))
    assert not re.search("[\x1b\x07\x9b\r\u2028]", text)
    assert "`` echo `x` ``" in text


@given(st.text(), st.integers(5, 400))
def test_an_excerpt_is_short_and_printable(text, limit):
    found = excerpts.excerpt(text, limit)
    assert len(found) <= limit
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", found)


def test_a_report_is_private_hidden_from_git_and_can_be_loaded(tmp_path):
    analysis = analysis_of(Claude("/app", "../../odd id", start=NOW.timestamp()))
    report = reports.save(analysis, tmp_path, NOW)
    assert reports.load(tmp_path) == report
    path = tmp_path / "reflect" / report.ranked[0].trajectory
    assert path.name == "2026-01-02-______odd_id.md"
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert "*" in (tmp_path / "reflect/.gitignore").read_text(encoding="utf-8").split()


def test_a_newer_report_is_refused_and_left_alone(tmp_path):
    latest = tmp_path / "reflect/latest.json"
    latest.parent.mkdir()
    latest.write_text('{"version": 99}', encoding="utf-8")
    with pytest.raises(ReflectError, match="newer"):
        reports.save(analysis_of(Claude("/app")), tmp_path, NOW)
    assert json.loads(latest.read_bytes()) == {"version": 99}


def test_links_that_came_with_a_clone_are_not_written_through(tmp_path):
    victim = tmp_path / "victim"
    victim.write_bytes(b"mine")
    (tmp_path / "a/reflect").mkdir(parents=True)
    for name in ("latest.json", ".gitignore", ".lock"):
        (tmp_path / "a/reflect" / name).symlink_to(victim)
    analysis = analysis_of(Claude("/app"))
    reports.save(analysis, tmp_path / "a", NOW)
    assert victim.read_bytes() == b"mine"
    (tmp_path / "reflect").symlink_to(tmp_path / "a")
    with pytest.raises(ReflectError, match="link"):
        reports.save(analysis, tmp_path, NOW)


def test_old_trajectories_are_pruned_and_the_users_files_are_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "TRAJECTORIES_KEPT", 1)
    (tmp_path / "reflect").mkdir()
    notes = tmp_path / "reflect/2020-01-01-notes.md"
    notes.touch()
    for number in range(4):
        transcript = Claude("/app", f"s{number}").shell("./broken", "Error: boom", 1)
        path = transcript.write()
        reports.save(analyze(read_all()[1]), tmp_path, NOW)
        path.unlink()
    assert len(reports.saved_trajectories(tmp_path)) == 2
    assert notes.exists()


def test_a_report_of_format_1_opens():
    report = reports.load(Path(__file__).parent / "samples" / "report-1")
    assert report.ranked[0].score == 7
    assert report.drafts[0].rule == "Run `uv run pytest`, not bare `pytest`."
