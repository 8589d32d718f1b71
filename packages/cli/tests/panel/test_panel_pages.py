"""Usage and trajectories, and the command that serves them."""

import re
import signal
import subprocess
import sys
import threading

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_cli.commands.options import places
from hardwon_cli.log import recent_errors
from hardwon_cli.lookback import reading
from hardwon_cli.lookback.reading import Scope
from hardwon_cli.panel import jobs, server
from hardwon_cli.panel.pages import reflect
from hardwon_cli.settings import change_setting
from hardwon_reflect.phrases import compact, dollars
from hardwon_testkit.transcripts import Claude
from panels import PYTHON, Visitor, accept, draft_id, running, write_session


def test_empty_pages_say_what_to_do_and_write_nothing(visitor, home, project):
    assert "Start with a look back" in visitor.get().text
    assert "No transcripts were found" in visitor.post("find").text
    assert "No transcripts were found" in visitor.get("usage").text
    assert "hardwon install" in visitor.get("experience").text
    assert "nothing to undo" in visitor.get("rollback").text
    assert [path.name for path in (*home.iterdir(), *project.iterdir())] == [".git"]


def look_wider(visitor, page, label):
    """Press the button of that name on an empty Reflect page."""
    [form] = [form for form in re.findall(r"(?s)<form.*?</form>", page.html) if label in form]
    return visitor.post("find", **dict(re.findall(r'name="(\w+)" value="(\w+)"', form)))


def test_an_empty_search_offers_all_time_and_then_all_projects(visitor, home, tmp_path):
    write_session(home, tmp_path / "other", "old", PYTHON, prompt="Far away", days_ago=50)
    all_time = look_wider(visitor, visitor.post("find"), "Look at all time")
    assert "No sessions to look at" in all_time.text
    assert 'value="all" selected' in all_time.html
    everywhere = look_wider(visitor, all_time, "Look in all projects")
    assert "Far away" in everywhere.text
    assert 'aria-current="true">All projects' in everywhere.html


@pytest.mark.parametrize(("projects", "ranked"), [("this", "Top 1 of 1"), ("all", "Top 2 of 2")])
def test_a_look_at_all_time_keeps_the_chosen_projects(visitor, home, project, projects, ranked):
    write_session(home, project, "ours", PYTHON, days_ago=50)
    write_session(home, project.parent / "other", "theirs", PYTHON, days_ago=50)
    empty = visitor.post("find", projects=projects)
    assert ranked in look_wider(visitor, empty, "Look at all time").text


def test_no_wider_look_is_offered_where_it_could_find_nothing(visitor, project):
    pages = [visitor.post("find"), visitor.post("find", period="all")]
    Claude(project).write()  # a transcript, but no session
    pages.append(visitor.post("find", projects="all", period="all"))
    for page in pages:
        assert "No sessions to look at" in page.text
        assert not re.search("Look (at|in) all", page.text)


def test_usage_agrees_with_the_command_and_follows_its_filters(visitor, found, home, tmp_path):
    write_session(home, tmp_path / "other", "old", PYTHON, days_ago=50)
    totals = hardwon_json("usage")["totals"]
    page = visitor.get("usage")
    assert f"Estimated cost {dollars(totals['cost'])}" in page.text
    assert f"Tokens {compact(totals['tokens'])}" in page.text
    assert "Sessions 5 in 2 projects" in page.text
    assert "claude-sonnet-4-5" in page.text
    assert "Sessions 4 in 1 project" in visitor.get("usage", period="30d").text
    assert "Sessions 4 in 1 project" in visitor.get("usage", projects="this").text
    assert "No usage to show" in visitor.get("usage", agent="codex").text


def test_a_trajectory_marks_failures_and_folds_the_quiet_calls(visitor, found):
    page = visitor.get("session", id="first")
    assert re.findall(r'id="step-(\d+)" class="step call failed"', page.html) == ["2", "8"]
    assert "4 calls Bash ×4" in page.text
    assert 'href="#step-8">Next problem' in page.html


def test_a_search_shows_progress_and_a_second_press_joins_it(visitor, monkeypatch):
    release, searches, look_back = threading.Event(), [], reflect.look_back

    def slow(scope, here, *, top, progress):
        searches.append(scope)
        progress(1, 4)
        release.wait()
        return look_back(scope, here)

    monkeypatch.setattr(reflect, "look_back", slow)
    for _ in range(2):
        visitor.send("POST", visitor.root + "find")
    assert re.search(r'<progress [^>]*value="0.250"', visitor.send("GET", visitor.root).html)
    release.set()
    assert "No sessions to look at" in visitor.get().text
    assert len(searches) == 1


def test_a_job_is_reused_until_it_is_stale_and_stopped_when_it_is_dropped(monkeypatch):
    kept, stopped = jobs.Jobs(), threading.Event()

    def endless(progress):
        try:
            while not stopped.wait(0.01):
                progress(0, 1)
        finally:
            stopped.set()

    first = kept.get("first", endless)
    monkeypatch.setattr(jobs, "FRESH_SECONDS", -1)
    assert kept.get("first", endless) is first
    for number in range(jobs.JOBS_KEPT):
        latest = kept.get(number, lambda progress: "done")
    assert stopped.wait(30)
    while not latest.is_stale:
        latest.result()
    assert kept.get(number, lambda progress: "again") is not latest


def test_with_reading_off_no_page_reads_and_lessons_stay(visitor, found, monkeypatch):
    lesson = accept(visitor, draft_id(found, "python3")).field("lesson")
    assert "Sessions 4" in visitor.get("usage").text
    readings = []
    monkeypatch.setattr(reading, "Reading", lambda *given, **named: readings.append(given))
    change_setting("read_transcripts", "false")
    pages = [visitor.post("find"), visitor.get("usage"), visitor.get("session", id="first")]
    for page in pages:
        assert "Reading transcripts is switched off" in page.text
        assert "Fix the cart" not in page.text
    assert "All agents" not in pages[1].text  # no filter could change the page
    assert "Before 3 of 3 sessions Since Not counted" in pages[0].text
    assert "helped" in visitor.post("verdict", lesson=lesson, verdict="helped").text
    assert "how a command ended" in visitor.get("settings").text
    assert not readings


def test_a_bug_gets_a_page_and_a_line_in_the_log(visitor, monkeypatch):
    monkeypatch.setattr(reflect, "overview", lambda *given: 1 / 0)
    page = visitor.get()
    assert page.status == 500
    assert "this is a bug" in page.text
    assert "ZeroDivisionError" in recent_errors()[0].text
    assert visitor.get("settings").status == 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal, and BROWSER is a script")
def test_the_command_prints_its_address_opens_it_and_stops_on_ctrl_c(project, monkeypatch):
    browser = project / "browser"
    browser.write_text('#!/bin/sh\necho "opened $1"\n', encoding="utf-8")
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", "./browser")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([HARDWON, "ui"], **pipes) as process:
        try:
            lines = [process.stdout.readline().split() for _ in range(3)]
            address = lines[0][-1]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{48}/", address)
            assert lines[2] == ["opened", address]
            assert "my app" in Visitor(address).get().text
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()


def test_it_listens_on_loopback_and_refuses_a_port_in_use():
    with server.listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        assert "Leave out --port" in hardwon("ui", "--no-open", "--port", port, status=1).stderr


@pytest.mark.shared
def test_every_trajectory_and_review_of_the_corpus_opens(shared, project):
    corpus = shared / "corpus"
    scope = Scope(named=places(corpus / "claude" / "projects", corpus / "codex", None))
    with running(project, scope) as address:
        visitor = Visitor(address)
        pages = visitor.post("find", period="all").html + visitor.get("usage").html
        sessions = set(re.findall(r"/session\?id=([\w-]+)", pages))
        drafts = set(re.findall(r"/review\?draft=(\w+)", pages))
        assert len(sessions) > 50
        assert drafts
        assert {visitor.get("session", id=name).status for name in sessions} == {200}
        assert {visitor.get("review", draft=name).status for name in drafts} == {200}
