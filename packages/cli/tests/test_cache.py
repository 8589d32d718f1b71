"""The cache saves reading, and changes no result."""

import copy
import os
import random
import sqlite3
import stat
import subprocess
import time
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from command_line import HARDWON, hardwon, hardwon_json
from hardwon_cli.errors import Refusal
from hardwon_cli.lookback import cache, reading
from hardwon_cli.lookback.products import shown_sessions
from hardwon_cli.lookback.reading import Scope, gathering, read
from hardwon_cli.lookback.report import look_back
from hardwon_cli.lookback.spending import add_up
from hardwon_testkit.snapshots import snapshot
from hardwon_testkit.transcripts import DAY, Claude, Codex, new_id
from hardwon_transcripts import files
from hardwon_transcripts._cache import store, workers

START = time.time() - 20 * DAY
WORK = [
    [("pytest", "ModuleNotFoundError: No module named 'shop'", 1), ("uv run pytest", "1 passed")],
    [("python x.py", "bash: python: command not found", 127), ("python3 x.py",)],
    [("make lint", "Error: the linter is not set up", 2)],
    [("git status",), ("ls src",)],
]


def work(transcript, dice):
    transcript.time += dice.choice([0, 3600, DAY])
    transcript.prompt(dice.choice(["Fix the login page", "From now on, never commit to main."]))
    for step in dice.choice(WORK):
        transcript.shell(*step)
        if isinstance(transcript, Codex):
            transcript.tokens(dice.randrange(1000))
    return transcript


def cache_file():
    return Path.home() / ".hardwon/cache/transcripts.sqlite3"


def rows():
    with closing(sqlite3.connect(cache_file())) as db:
        return db.execute("SELECT * FROM kept").fetchall()


def results(scope):
    found = look_back(scope, Path.home(), top=3, write=False)
    return found.analysis, found.skipped, add_up(scope, "session", "day", "model", "project")


def uncached(scope):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "open_cache", lambda write: store.Store(None))
        return results(scope)


@pytest.fixture
def opened(monkeypatch):
    """The transcripts that are opened from now on."""
    paths, real = set(), files._open
    monkeypatch.setattr(files, "_open", lambda path: paths.add(path) or real(path))
    return paths


@pytest.fixture
def sessions():
    dice = random.Random(0)
    made = [agent("/shop", start=START + n * DAY) for n, agent in enumerate([Claude, Codex] * 3)]
    return {work(work(one, dice), dice).write(): one for one in made}


class Disk:
    """Transcripts, and what happens to them."""

    def __init__(self, dice):
        self.dice = dice
        self.files = {}

    def create(self):
        agent, project = self.dice.choice([Claude, Codex]), self.dice.choice(["/shop", "/blog"])
        self.save(work(agent(project, start=START + self.dice.random() * 5 * DAY), self.dice))

    def save(self, transcript):
        path = transcript.write()
        os.utime(path, (transcript.time, transcript.time))
        self.files[path] = transcript

    def pick(self):
        return self.dice.choice(list(self.files.items()))

    def append(self):
        self.save(work(self.pick()[1], self.dice))

    def truncate(self):
        path, _ = self.pick()
        os.truncate(path, self.dice.randrange(path.stat().st_size + 1))

    def replace(self):
        """By other text of the same size and date."""
        path, _ = self.pick()
        before = path.stat()
        new = path.with_suffix(".new")
        new.write_bytes(path.read_bytes().replace(b'"output_tokens": 10', b'"output_tokens": 77'))
        os.utime(new, ns=(before.st_atime_ns, before.st_mtime_ns))
        new.replace(path)

    def fork(self):
        """From the start or, as after a compaction, from a later line."""
        fork = copy.deepcopy(original := self.pick()[1])
        fork.session = new_id()
        if isinstance(fork, Codex):
            fork.lines[0]["payload"] |= {"id": fork.session, "forked_from_id": original.session}
        else:
            kept = fork.lines[self.dice.choice([0, 1]) :]
            fork.lines = [line | {"sessionId": fork.session} for line in kept]
        self.save(work(fork, self.dice))

    def add_subagent(self):
        if isinstance(parent := self.pick()[1], Claude):
            agent = work(Claude(parent.cwd, parent.session, parent.time), self.dice)
            agent.lines = [line | {"isSidechain": True} for line in agent.lines]
            agent.write(name=f"{parent.session}/subagents/agent-{self.dice.random()}.jsonl")

    def delete(self):
        if len(self.files) > 1:
            path, _ = self.pick()
            path.unlink()
            del self.files[path]

    def scope(self):
        times = [START + self.dice.random() * 8 * DAY for _ in range(2)]
        if self.dice.random() < 0.5:  # at an event's very time
            events = [event for session in read(Scope()) for event in session.events]
            times[0] = self.dice.choice(events).time if events else START
        since, until = (self.dice.choice([None, time]) for time in sorted(times))
        return Scope(self.dice.choice([None, None, "/shop"]), since, until)


@pytest.mark.parametrize("seed", range(6))
def test_results_are_the_same_with_and_without_it(seed, monkeypatch):
    disk = Disk(dice := random.Random(seed))
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=dice.getrandbits(128)))
    changes = [
        disk.create, disk.append, disk.truncate, disk.replace, disk.fork, disk.add_subagent,
        disk.delete,
    ]  # fmt: skip
    for _ in range(4):
        disk.create()
    for change in [*dice.sample(changes, 7), *dice.choices(changes, k=5)]:
        change()
        for scope in (disk.scope(), disk.scope(), Scope()):
            assert (found := results(scope)) == uncached(scope), (change.__name__, scope)
            assert found[2].totals.tokens == sum(session.tokens for session in read(scope))
    assert found[0].ranked


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_results_are_the_same_from_several_processes(sessions, monkeypatch, start):
    alone = uncached(Scope())
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "BYTES_FOR_A_WORKER", 1)
    monkeypatch.setattr(workers, "BATCH_BYTES", 1)
    monkeypatch.setattr(workers, "_may_fork", lambda: start == "fork")
    if start == "fork":
        assert results(Scope()) == alone
    else:  # which is slow
        assert add_up(Scope(), "session", "day", "model", "project") == alone[2]


def test_only_what_changed_is_read_again(sessions, opened):
    results(Scope())
    opened.clear()
    results(Scope())
    assert opened == set()
    grown = next(iter(sessions.values())).shell("ls").write()
    results(Scope())
    assert opened == {grown}


def test_a_period_needs_only_the_sessions_that_it_cuts(sessions, opened):
    add_up(Scope(), "day")
    opened.clear()
    path, last = list(sessions.items())[-1]
    add_up(Scope(since=START - DAY), "day")
    assert opened == set()
    add_up(Scope(until=last.time - 1), "day")
    assert opened == {path}


def test_one_session_is_shown_without_reading_the_others(sessions, opened):
    add_up(Scope(), "day")
    opened.clear()
    path, one = next(iter(sessions.items()))
    assert shown_sessions(gathering(Scope()), [one.session])[one.session].steps
    assert opened == {path}


def test_a_deleted_transcript_leaves_it(sessions):
    results(Scope())
    path, gone = next(iter(sessions.items()))
    assert gone.session.encode() in cache_file().read_bytes()
    path.unlink()
    add_up(Scope(agent="codex", since=time.time()), "day")  # even a run that is about others
    assert gone.session.encode() not in cache_file().read_bytes()


def test_another_version_is_replaced(sessions, opened, monkeypatch):
    results(Scope())
    before = rows()
    opened.clear()
    monkeypatch.setattr(cache, "_code_version", lambda: b"later")
    results(Scope())
    assert opened == set(sessions)
    assert len(rows()) == len(before)
    assert set(rows()).isdisjoint(before)


@pytest.mark.parametrize("damage", ["text", "empty", "cut", "foreign", *range(8)])
def test_a_damaged_one_is_rebuilt(sessions, opened, damage):
    expected = results(Scope())
    content = bytearray(cache_file().read_bytes())
    dice = random.Random(damage)
    for _ in range(60):
        content[dice.randrange(len(content))] = dice.randrange(256)
    ways = {"text": b"no database" * 99, "empty": b"", "foreign": b"", "cut": content[:6000]}
    cache_file().write_bytes(ways.get(damage, content))
    if damage == "foreign":
        with closing(sqlite3.connect(cache_file())) as db:
            db.execute("CREATE TABLE kept (other)")
    assert results(Scope()) == expected
    assert results(Scope()) == expected
    opened.clear()
    assert results(Scope()) == expected
    assert opened == set()


def test_a_locked_one_or_a_file_in_its_place_is_done_without(sessions, monkeypatch):
    expected = results(Scope())
    monkeypatch.setattr(store, "_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(cache_file())) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert results(Scope()) == expected
    assert rows()
    cache_file().unlink()
    cache_file().parent.rmdir()
    cache_file().parent.write_text("", encoding="utf-8")
    assert results(Scope()) == expected


def test_commands_at_once_agree(sessions):
    command = [HARDWON, "usage", "--by", "session", "--json"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    printed = {process.communicate()[0] for process in running}
    assert printed == {hardwon(*command[1:]).stdout}


def test_it_is_the_owners_alone(sessions):
    hardwon("usage")
    paths = cache_file(), *cache_file().parents[:2]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600, 0o700, 0o700]


def test_no_write_neither_makes_nor_changes_it(sessions, home):
    for _ in range(2):
        next(iter(sessions.values())).shell("ls").write()
        before = snapshot(home)
        assert hardwon_json("reflect", "--global", "--no-write")["sessions"] == len(sessions)
        assert snapshot(home) == before
        hardwon("reflect", "--global")


def test_it_is_not_used_once_reading_is_switched_off(sessions, monkeypatch):
    monkeypatch.setattr(reading, "_SETTING_SECONDS", -1)
    with pytest.raises(Refusal, match="switched off"):  # even in the middle of a run
        add_up(Scope(), progress=lambda *_: hardwon("config", "read_transcripts", "false"))
    assert "switched off" in hardwon("usage", status=1).stderr


def test_forget_clears_the_projects_part(sessions, project):
    own = work(Claude(project / "web"), random.Random(0))
    own.write()
    results(Scope())
    assert hardwon_json("forget", "--yes")["deleted"]
    kept = cache_file().read_bytes()
    assert own.session.encode() not in kept
    assert all(other.session.encode() in kept for other in sessions.values())


def test_a_session_follows_its_folder_to_another_project(sessions):
    results(scope := Scope(since=START))
    hardwon("config", "projects", "/shop=/store")
    assert results(scope) == uncached(scope)
    assert [row.key for row in add_up(scope, "project").rows["project"]] == ["/store"]


def test_a_remote_with_a_password_is_not_kept():
    remote = {"repository_url": "https://ana:" + "Otter42swims@example.com/shop.git"}
    Codex("/shop", git=remote).tokens().write()
    assert add_up(Scope()).totals.tokens
    assert b"Otter42" not in cache_file().read_bytes()
