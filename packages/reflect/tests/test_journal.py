import errno
import itertools
import os
import shutil
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon_reflect import journal as journal_module
from hardwon_reflect.changes import MAX_FILE_BYTES, Change, Plan
from hardwon_reflect.errors import ReflectError
from hardwon_reflect.journal import FileChanged, Journal
from hardwon_testkit.snapshots import fail_at_step, killed, snapshot

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links or fork")
SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def work(tmp_path):
    folder = tmp_path.resolve() / "work"
    (folder / "old").mkdir(parents=True)
    (folder / "kept.md").write_bytes(b"\xef\xbb\xbfone\r\n\xff")
    (folder / "kept.md").chmod(0o640)
    (folder / "old" / "gone.sh").write_bytes(b"exit\n")
    (folder / "old" / "gone.sh").chmod(0o751)
    return folder


def open_journal(tmp_path, name="journal"):
    return Journal(tmp_path / "private" / name, common=tmp_path / "private")


@pytest.fixture
def journal(tmp_path):
    return open_journal(tmp_path)


def mixed_plan(work):
    changes = (
        Change.of(work / "new" / "deep" / "file.md", b"new\n"),
        Change.of(work / "kept.md", b"two\r\n"),
        Change.of(work / "old" / "gone.sh", None),
    )
    return Plan("mix", changes, tidy=(work / "old",))


def write(journal, path, content):
    journal.commit(Plan(f"write {content!r}", (Change.of(path, content),)))


def test_a_rollback_restores_bytes_modes_and_folders(work, journal):
    before = snapshot(work)
    journal.commit(mixed_plan(work))
    assert sorted(snapshot(work)) == ["kept.md", "new", "new/deep", "new/deep/file.md"]
    assert snapshot(work)["kept.md"] == (b"two\r\n", before["kept.md"][1])
    assert journal.rollback().label == "mix"
    assert snapshot(work) == before
    assert journal.rollback() is None


def test_a_created_folder_stays_if_the_user_has_put_something_in_it(work, journal):
    journal.commit(mixed_plan(work))
    (work / "new" / "mine.txt").touch()
    journal.rollback()
    assert os.listdir(work / "new") == ["mine.txt"]


@pytest.mark.parametrize("edit", [lambda path: path.write_bytes(b"mine"), Path.unlink])
def test_a_rollback_names_a_changed_file_and_undoes_nothing(work, journal, edit):
    journal.commit(mixed_plan(work))
    edit(work / "kept.md")
    edited = snapshot(work)
    for attempt in (journal.preview_rollback, journal.rollback):
        with pytest.raises(FileChanged, match=r"kept\.md has (changed|been deleted)"):
            attempt()
    assert snapshot(work) == edited


def test_a_file_that_cannot_be_read_is_not_said_to_have_changed(work, journal):
    write(journal, work / "a", b"1")
    (work / "a").unlink()
    (work / "a").mkdir()
    with pytest.raises(FileChanged, match="not a regular file"):
        journal.rollback()


def test_skipping_a_transaction_opens_the_way_to_earlier_ones(work, journal):
    write(journal, work / "a", b"1")
    write(journal, work / "b", b"2")
    (work / "b").write_bytes(b"mine")
    assert journal.skip(dry_run=True) == journal.skip() == "write b'2'"
    journal.rollback()
    assert not (work / "a").exists()
    assert (work / "b").read_bytes() == b"mine"


def test_a_plan_is_refused_if_a_file_changed_after_it_was_made(work, journal):
    plan = mixed_plan(work)
    (work / "kept.md").write_bytes(b"mine")
    edited = snapshot(work)
    assert mixed_plan(work).fingerprint != plan.fingerprint
    with pytest.raises(FileChanged, match=r"kept\.md"):
        journal.commit(plan)
    assert snapshot(work) == edited


def test_reading_and_empty_plans_create_nothing(work, journal, tmp_path):
    write(journal, work / "old" / "gone.sh", b"exit\n")
    assert [journal.recover(), journal.rollback(), journal.skip(), *journal.history()] == [None] * 3
    assert not (tmp_path / "private").exists()


def test_history_is_newest_first_and_names_the_folders_made(work, journal):
    journal.commit(mixed_plan(work))
    write(journal, work / "a", b"1")
    latest, first = journal.history()
    assert latest.changes[0].after == b"1"
    assert first.tidy == (work / "new", work / "new" / "deep")


@posix
def test_a_link_stays_a_link(work, journal):
    (work / "link.md").symlink_to("kept.md")
    write(journal, work / "link.md", b"through")
    assert (work / "link.md").is_symlink()
    assert (work / "kept.md").read_bytes() == b"through"


@posix
def test_a_rollback_does_not_follow_a_link_that_replaced_a_folder(work, journal, tmp_path):
    write(journal, work / "old" / "gone.sh", b"changed")
    shutil.move(work / "old", tmp_path / "elsewhere")
    (work / "old").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FileChanged):
        journal.rollback()
    assert (tmp_path / "elsewhere" / "gone.sh").read_bytes() == b"changed"


@posix
def test_a_link_under_the_temporary_name_is_not_followed(work, journal, tmp_path):
    (work / ".kept.md.hardwon-tmp").symlink_to(tmp_path / "victim")
    write(journal, work / "kept.md", b"new")
    assert not (tmp_path / "victim").exists()
    assert not (work / "kept.md").is_symlink()


@posix
def test_the_journal_is_private(work, journal, tmp_path):
    journal.commit(mixed_plan(work))
    paths = [tmp_path / "private", *(tmp_path / "private").rglob("*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600, 0o700}


@posix
def test_a_pipe_is_refused_rather_than_waited_for(work):
    os.mkfifo(work / "pipe")
    with pytest.raises(ReflectError, match="not a regular file"):
        Change.of(work / "pipe", b"")


def test_a_read_only_file_is_refused(work, journal, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anything
    with pytest.raises(ReflectError, match=r"kept\.md is read-only"):
        journal.commit(mixed_plan(work))


def test_files_past_the_limit_are_refused(work, journal):
    with pytest.raises(ReflectError, match="would grow past 4 MB"):
        write(journal, work / "big", bytes(MAX_FILE_BYTES + 1))
    (work / "big").write_bytes(bytes(MAX_FILE_BYTES + 1))
    with pytest.raises(ReflectError, match="larger than 4 MB"):
        Change.of(work / "big", b"")


def interrupted(error, step, action):
    """Whether `action` got as far as that step, at which `error` is raised."""

    def fail(name):
        if name != "rmdir" or not isinstance(error, OSError):  # that takes no space
            raise error

    with fail_at_step(step, fail) as steps, suppress(ReflectError, OSError, KeyboardInterrupt):
        action()
    return len(steps) > step


STOPS = [
    pytest.param(killed, id="kill", marks=posix),
    pytest.param(partial(interrupted, KeyboardInterrupt()), id="ctrl-c"),
    pytest.param(partial(interrupted, OSError(errno.ENOSPC, "No space left")), id="full-disk"),
]


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("undoing", [False, True], ids=["commit", "rollback"])
def test_stopped_at_any_step_it_leaves_all_or_nothing(work, journal, tmp_path, stop, undoing):
    def command():
        own = open_journal(tmp_path)
        return own.rollback() if undoing else own.commit(mixed_plan(work))

    nothing = snapshot(work)
    journal.commit(mixed_plan(work))
    everything = snapshot(work)
    journal.rollback()
    outcomes = set()
    for step in itertools.count():
        if undoing:
            journal.commit(mixed_plan(work))
        stopped = stop(step, command)
        open_journal(tmp_path, "of another project").recover()
        recorded = journal.preview_rollback() is not None
        assert snapshot(work) == (everything if recorded else nothing), step
        outcomes.add(recorded)
        journal.rollback()
        assert snapshot(work) == nothing
        if not stopped:
            break
    assert step > 20
    assert outcomes == {True, False}


def crash_before_the_end(work, tmp_path):
    """Leave the mixed plan's changes made, but not yet recorded."""
    open_journal(tmp_path).commit(mixed_plan(work))
    (tmp_path / "private/journal/000001.json").rename(tmp_path / "private/pending.json")


@posix
def test_a_recovery_that_is_killed_is_finished_by_the_next(work, journal, tmp_path):
    nothing = snapshot(work)
    for step in itertools.count():
        crash_before_the_end(work, tmp_path)
        died = killed(step, lambda: open_journal(tmp_path).recover())
        journal.recover()
        assert snapshot(work) == nothing, step
        if not died:
            break
    assert step > 15


def test_recovery_keeps_an_edit_made_after_the_crash(work, journal, tmp_path):
    crash_before_the_end(work, tmp_path)
    (work / "kept.md").write_bytes(b"mine")
    assert journal.recover() == ("mix", (work / "kept.md",))
    assert (work / "kept.md").read_bytes() == b"mine"
    assert not (work / "new").exists()


def test_a_held_lock_gives_a_clear_refusal(work, journal, tmp_path, monkeypatch):
    monkeypatch.setattr(journal_module, "_LOCK_SECONDS", 0.05)
    second = open_journal(tmp_path, "other")
    with journal.locked(), pytest.raises(ReflectError, match="Another hardwon command"):
        write(second, work / "a", b"1")


NAMES = st.sampled_from(["a", "b", "x/c", "x/y/d", "ü 文/e"])
EDITS = st.dictionaries(NAMES, st.none() | st.binary(max_size=8), min_size=1, max_size=3)


@given(steps=st.lists(st.none() | EDITS, max_size=8))
def test_any_run_of_commits_and_rollbacks_restores_each_earlier_state(tmp_path_factory, steps):
    work, journal = tmp_path_factory.mktemp("work"), Journal(tmp_path_factory.mktemp("journal"))
    states = []
    for edits in [*steps, *[None] * len(steps)]:
        if edits:
            plan = Plan("edit", tuple(Change.of(work / n, after) for n, after in edits.items()))
            states += [snapshot(work)] if plan.changes else []
            journal.commit(plan)
        elif journal.rollback():
            assert snapshot(work) == states.pop()
    assert (states, snapshot(work)) == ([], {})


def test_the_oldest_entries_are_pruned(work, journal, monkeypatch):
    monkeypatch.setattr(journal_module, "_MAX_ENTRIES", 3)
    for number in range(6):
        write(journal, work / "a", b"%d" % number)
    while journal.rollback():
        pass
    assert (work / "a").read_bytes() == b"2"


def test_the_latest_entry_stays_whatever_its_size(work, journal, monkeypatch):
    monkeypatch.setattr(journal_module, "_MAX_JOURNAL_BYTES", 10)
    write(journal, work / "a", b"1")
    write(journal, work / "a", b"2")
    assert [plan.label for plan in journal.history()] == ["write b'2'"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"version": 2}', "newer hardwon"), (b"", "damaged"), (b'{"version": 1}', "damaged")],
)
def test_an_entry_that_cannot_be_read_is_named_and_left(tmp_path, content, cause):
    (tmp_path / "000001.json").write_bytes(content)
    with pytest.raises(ReflectError, match=rf"000001\.json.*{cause}"):
        Journal(tmp_path).rollback()
    assert (tmp_path / "000001.json").read_bytes() == content


def test_an_entry_of_version_1_opens():
    (plan,) = Journal(SAMPLES / "journal").history()
    assert plan.label == "add lesson use-pnpm"
    assert plan.changes == (
        Change(Path("/app/AGENTS.md"), b"# App\r\n", b"# App\r\nmore\r\n", 0o644),
    )


def test_a_diff_shows_relative_paths_and_masks_secrets(work):
    secret = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    (work / "settings").write_bytes(f"token = {secret}\n".encode("utf-16"))
    after = f"token = {secret}\nnew".encode("utf-16")
    diff = Plan("edit", (Change.of(work / "settings", after),)).diff(work)
    assert diff.startswith("--- settings\n+++ settings\n@@")
    assert diff.endswith("+new\n\\ No newline at end of file\n")
    assert secret not in diff
