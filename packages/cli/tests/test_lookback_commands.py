import base64
import json
import random
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_cli.lookback.periods import parse_time
from hardwon_cli.lookback.reading import Scope, read
from hardwon_reflect.analysis import analyze
from hardwon_testkit.snapshots import snapshot
from hardwon_testkit.transcripts import DAY, Claude, Codex
from hardwon_transcripts import trimming


def struggle(cwd, agent=Claude, **options):
    transcript = agent(cwd, **options).prompt("Run the tool \x1b[2Jnow")
    return transcript.shell("python a.py", "zsh: command not found: python", 127).shell(
        "python3 a.py"
    )


def test_the_report_opens_with_what_the_rules_are_worth_and_never_recommends_a_lead(project):
    for _ in range(2):
        Claude(project).shell("./seed.sh", "Error: no catalogue", 1).write()
    assert "lesson add" not in hardwon("reflect").stdout
    for _ in range(2):
        slip = Claude(project).shell("python a.py", "zsh: command not found: python", 127)
        slip.shell("python3 a.py").write()
    rule, lead = hardwon_json("reflect")["drafts"]
    text = hardwon("reflect").stdout
    assert text.startswith("1 rule would have spared 2 failed calls in 2 sessions.")
    assert text.index(rule["id"]) < text.index(lead["id"])
    assert f"lesson add --draft {rule['id']} --apply" in text

    (project / "CLAUDE.md").write_text("Use `python3`, not `python`.", encoding="utf-8")
    assert "still being broken\nCLAUDE.md: Use `python3`" in hardwon("reflect").stdout
    assert [draft["id"] for draft in hardwon_json("reflect")["drafts"]] == [lead["id"]]


def test_the_demo_shows_a_rule_of_each_source_and_a_lead():
    drafts = hardwon_json("demo")["drafts"]
    kinds = {draft["kind"] for draft in drafts if draft["ready"]}
    assert kinds == {"command", "path", "tool", "check", "blocked", "said"}
    assert not drafts[-1]["ready"]


def test_reflect_covers_this_project_and_the_last_thirty_days(project):
    (project / "web").mkdir()
    first, second = struggle(project), struggle(project / "web", Codex)
    for transcript in (
        first,
        second,
        struggle("/other"),
        struggle(project, start=time.time() - 40 * DAY),
    ):
        transcript.write()
    found = hardwon_json("reflect", cwd=project / "web")
    assert (found["sessions"], found["skipped"]) == (2, [])
    assert {ranked["session"] for ranked in found["ranked"]} == {first.session, second.session}
    assert {Path(r["trajectory"]).parent for r in found["ranked"]} == {project / ".hardwon/reflect"}
    [draft] = found["drafts"]
    latest = json.loads((project / ".hardwon/reflect/latest.json").read_bytes())
    assert latest["drafts"] == [draft]

    text = hardwon("reflect").stdout
    for part in (
        "Run the tool now",
        "1 failed tool call",
        "220 tokens",
        draft["id"],
        draft["rule"],
    ):
        assert part in text
    assert hardwon_json("reflect", "--agent", "codex")["sessions"] == 1


def test_no_write_writes_nothing_and_global_writes_at_home(project, home):
    struggle(project).write()
    before = (snapshot(project), snapshot(home))
    assert hardwon_json("reflect", "--no-write")["ranked"][0]["trajectory"] is None
    assert (snapshot(project), snapshot(home)) == before
    [ranked] = hardwon_json("reflect", "--global")["ranked"]
    assert Path(ranked["trajectory"]).parent == home / ".hardwon/reflect"
    assert not (project / ".hardwon").exists()


def test_a_project_that_is_not_here_is_reported_at_home(home, tmp_path):
    gone = tmp_path / "gone"
    struggle(gone).write()
    [ranked] = hardwon_json("reflect", "--project", gone)["ranked"]
    assert Path(ranked["trajectory"]).parent == home / ".hardwon/reflect"
    assert not gone.exists()


def test_reaching_back_past_claudes_cleanup_is_pointed_out(project):
    struggle(project).write()
    assert "cleanupPeriodDays" in hardwon("reflect", "--since", "12w").stderr
    assert hardwon("reflect").stderr == ""


def test_a_report_that_cannot_be_saved_is_still_shown(project):
    struggle(project).write()
    (project / ".hardwon").touch()
    done = hardwon("reflect", status=1)
    assert "1 failed tool call" in done.stdout
    assert "not saved. Cannot write" in done.stderr
    assert "--no-write" in done.stderr


@pytest.mark.parametrize("module", ["typer", "hardwon_cli.lookback.report"])
def test_ctrl_c_shows_no_traceback_however_early(module):
    code = f"""
import sys
from hardwon_cli.main import main

def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
main()
"""
    done = subprocess.run([sys.executable, "-c", code, "reflect"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (130, b"")


def test_show_takes_a_prefix_of_any_session(project):
    for name in ("abc-1", "abc-2"):
        struggle(project, session=name).write()
    Claude("/other", "smooth").prompt("An easy one").write()
    assert "python a.py" in hardwon("reflect", "show", "abc-1").stdout
    hardwon("reflect")
    assert "abc-1, abc-2" in hardwon("reflect", "show", "abc", status=1).stderr
    assert hardwon_json("reflect", "show", "smo")["session"] == "smooth"
    assert "No session" in hardwon("reflect", "show", "zzz", status=1).stderr


@pytest.mark.parametrize("command", ["reflect", "usage"])
def test_without_transcripts_it_says_where_it_looked(command, home):
    assert "~/.claude/projects" in hardwon(command).stdout.replace("\\", "/")
    done = hardwon(command, "--json")
    assert json.loads(done.stdout)["skipped"] == []
    assert ".codex" in done.stderr
    assert snapshot(home) == {}


@pytest.mark.parametrize("command", ["reflect", "usage"])
def test_a_bad_line_is_reported(command, project):
    path = struggle(project).write()
    path.write_bytes(path.read_bytes() + b"{half")
    assert "line 6 is not valid JSON" in hardwon(command).stderr
    [skipped] = hardwon_json(command)["skipped"]
    assert skipped["file"].startswith("~")
    assert Path(skipped["file"]).expanduser() == path
    assert skipped["reason"] == "line 6 is not valid JSON"


def test_a_single_file_can_be_named(tmp_path):
    path = Claude("/app").reply().save(tmp_path / "one.txt")
    assert hardwon_json("usage", "--transcripts", path)["totals"]["tokens"] == 110


def test_two_users_projects_of_one_name_are_told_apart():
    for folder in ("/home/ana/app", "/home/bo/app", "/home/bo/site"):
        Claude(folder).reply().write()
    assert [row["key"] for row in hardwon_json("usage")["rows"]] == ["~/app", "~/app (2)", "~/site"]
    assert hardwon_json("usage", "--project", "~/site")["totals"]["tokens"] == 110
    assert "whole path" in hardwon("usage", "--project", "~/app", status=1).stderr


def in_shell(script):
    return subprocess.run(
        ["sh", "-c", script, HARDWON], capture_output=True, encoding="utf-8", check=False
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("command", ["usage >&-", "usage --json 2>&-", "redact <&-"])
def test_a_closed_stream_is_no_error(command):
    done = in_shell(f'"$0" {command}')
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="the current folder cannot be deleted")
@pytest.mark.parametrize("command", ["reflect", "rollback"])
def test_a_deleted_current_folder_is_named_as_the_cause(command):
    done = in_shell(f'mkdir gone && cd gone && rmdir ../gone && "$0" {command}')
    assert (done.returncode, "current folder has been deleted" in done.stderr) == (1, True)


def test_usage_masks_what_it_prints():
    token = "ghp_" + "Zq8mR2vLx7Kd" * 3
    name = f"\x1b[2Jmine\n{token}"
    Claude(f"/srv/{name}", name).reply(model=name).write(name="a.jsonl")
    for by in ("session", "project", "model"):
        [row] = hardwon_json("usage", "--by", by)["rows"]
        assert row["key"].removeprefix("/srv/") == "mine [redacted]"
        assert row["unpriced_models"] == ["mine [redacted]"]


@pytest.mark.parametrize(
    "arguments",
    [("--since", "soon"), ("--top", "0"), ("--agent", "x"), ("--global", "--project", "."),
     ("--since", "2026-02-01", "--until", "2026-01-01"), ("--json", "lessons")],
)  # fmt: skip
def test_wrong_usage_is_exit_2(arguments):
    assert "Error" in hardwon("reflect", *arguments, status=2).stderr


def test_usage_adds_up_everything_unless_narrowed(tmp_path, monkeypatch):
    old = Claude("/a", start=time.time() - 400 * DAY).reply(cache_read_input_tokens=900)
    old.write(tmp_path / "claude/projects")
    Codex("/b", model="no-such-model").tokens(50, cached=25).write(tmp_path / "codex")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    codex = ("--codex-home", tmp_path / "codex")
    found = hardwon_json("usage", "--by", "agent", *codex)
    counts = [found["totals"][key] for key in ("input", "output", "cache_read", "tokens")]
    assert counts == [150, 20, 925, 1095]
    costs = {row["key"]: row["cost"] for row in found["rows"]}
    assert costs == {"claude-code": found["totals"]["cost"], "codex": None}
    assert "unpriced" in hardwon("usage", "--by", "model", *codex).stdout
    assert [r["key"] for r in hardwon_json("usage", "--since", "1y", *codex)["rows"]] == ["/b"]
    rows = hardwon_json("usage", "--by", "session", "--project", "/a", *codex)["rows"]
    assert [row["key"] for row in rows] == [old.session]


def test_source_names_any_agents_places_instead_of_the_usual_one(tmp_path):
    Claude("/usual").reply().write(Path.home() / ".claude/projects")
    Claude("/a").reply().write(tmp_path / "laptop")
    Claude("/b").reply().write(tmp_path / "desk=top")
    sources = [f"--source=claude-code={tmp_path / name}" for name in ("laptop", "desk=top")]
    assert {row["key"] for row in hardwon_json("usage", *sources)["rows"]} == {"/a", "/b"}


@pytest.mark.parametrize("source", ["cursor=/tmp", "codex", "codex=", "/tmp"])
def test_a_source_without_an_agent_or_a_path_is_wrong_usage(source):
    assert "AGENT=PATH" in hardwon("usage", "--source", source, status=2).stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [("30d", "2026-03-01"), ("2w", "2026-03-17"), ("1m", "2026-02-28"), ("1y", "2025-03-31")],
)
def test_a_span_counts_back_from_now(text, expected):
    time = parse_time(text, datetime(2026, 3, 31, 12, tzinfo=UTC))
    assert datetime.fromtimestamp(time, UTC).date().isoformat() == expected


def test_until_a_date_includes_that_day():
    now = datetime.now(UTC)
    assert parse_time("2026-01-31", now, end=True) == parse_time("2026-02-01", now)
    assert parse_time("9999-12-31", now, end=True) > now.timestamp()
    assert parse_time("999999y", now) < parse_time("1971-01-01", now)


def test_the_demo_reaches_a_measured_verdict_and_leaves_nothing_behind(project, home):
    before = (snapshot(project), snapshot(home))
    text = hardwon("demo").stdout
    assert "+- Run `uv run pytest`, not bare `pytest`." in text
    assert "before: 4 of 5 sessions; since: 0 of 6" in text
    assert "suggest that it helped" in text
    assert "Likely files: shop/coupons.py" in text
    assert hardwon_json("demo")["lessons"][0]["suggestion"] == "helped"
    assert (snapshot(project), snapshot(home)) == before


@pytest.mark.parametrize("option", [["--no-write"], ["--top", "3"], ["--agent", "codex"]])
def test_an_option_before_a_subcommand_is_refused_and_not_ignored(project, option):
    lesson = ("lesson", "add", "--title", "Use pnpm", "--rule", "Use pnpm.", "--apply")
    hardwon("reflect", *option, *lesson, status=2)
    assert snapshot(project) == {}


def test_a_dismissed_block_does_not_hide_a_new_one(project):
    def block(command):
        session = Claude(project)
        for _ in range(3):
            session.tool("Bash", {"command": command}, "PreToolUse:Bash hook error: No", error=True)
        session.write()
        [draft] = hardwon_json("reflect")["drafts"]
        return draft

    hardwon("reflect", "lesson", "dismiss", block("git push")["id"])
    assert block("terraform apply")["title"] == "Say which actions are blocked: `terraform apply`"


def test_a_cut_output_is_reported_just_as_a_whole_one(project, monkeypatch):
    body = "\n".join(base64.b64encode(random.Random(n).randbytes(48)).decode() for n in range(90))
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----\n"
    lines = "one more line of the log\n"
    transcript = struggle(project)
    for before, after in ((10, 2000), (150, 2000), (2000, 2000), (2000, 0)):
        transcript.shell("./run", lines * before + key + lines * after, int(before > 10))
    transcript.shell("./run", f"{lines * 2000}KeyError: 'exp'\n{lines * 400}", 1)
    transcript.read("log.txt", lines * 2000).write()
    [whole] = read(Scope())

    monkeypatch.setattr(trimming, "WHOLE_CHARS", 0)
    [cut] = read(Scope())

    assert [bool(call.left_out) for call in cut.calls][2:] == [True] * 6
    assert analyze([cut]) == analyze([whole])


def test_a_lack_of_memory_is_explained_and_no_bug():
    program = """
from hardwon_cli.main import main
from hardwon_transcripts.reader import Reading
Reading.__init__ = lambda *given, **named: bytearray(2**62)
main()
"""
    done = subprocess.run([sys.executable, "-c", program, "usage"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "not enough memory" in done.stderr
    assert "bug" not in done.stderr
