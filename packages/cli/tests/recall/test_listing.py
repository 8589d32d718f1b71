import shutil
import subprocess
import time
from functools import partial

import conversations
from conversations import Conversation, approved, stored
from hardwon_cli.hook.process import HOOK_SECONDS
from hardwon_cli.live.engine import Engine
from hardwon_cli.live.recall import ignored, listing
from hardwon_graph import filenames
from hardwon_testkit.repositories import commit


def test_tracked_and_new_files_are_listed_but_not_ignored_ones(memory):
    commit(memory.folder, "Start", {".gitignore": "dist/\n", "src/größe neu.py": ""})
    memory.create("src/new.py", "dist/bundle.js")

    memory.list_files()

    assert filenames.paths(memory.db) == {".gitignore", "src/größe neu.py", "src/new.py"}


def test_a_later_listing_drops_what_is_gone(memory):
    memory.create("src/old.py", "src/kept.py")
    memory.list_files()
    (memory.folder / "src/old.py").rename(memory.folder / "src/young.py")

    memory.list_files()

    assert filenames.paths(memory.db) == {"src/kept.py", "src/young.py"}
    assert filenames.term_uses(memory.db, ["old", "src"]) == {"src": (0, 2)}


def test_outside_git_the_folder_is_walked_without_its_dependencies(memory):
    shutil.rmtree(memory.folder / ".git")
    memory.create("src/app.js", "node_modules/left/index.js", ".venv/lib/site.py")

    memory.list_files()

    assert filenames.paths(memory.db) == {"src/app.js"}


def test_without_git_on_the_path_the_index_stays_as_it_is(memory, monkeypatch):
    memory.create("src/app.js")
    memory.list_files()
    monkeypatch.setenv("PATH", "")

    memory.list_files()

    assert filenames.paths(memory.db) == {"src/app.js"}


def test_a_prompt_makes_only_the_first_listing_and_only_of_a_small_project(memory, monkeypatch):
    commit(memory.folder, "Start", {"first.py": ""})
    with monkeypatch.context() as patch:
        patch.setattr(listing, "SMALL_INDEX_BYTES", 10)
        listing.refresh_files(memory.graph, str(memory.folder))
    assert filenames.paths(memory.db) == set()

    listing.refresh_files(memory.graph, str(memory.folder))
    memory.create("second.py")
    listing.refresh_files(memory.graph, str(memory.folder))

    assert filenames.paths(memory.db) == {"first.py"}


def test_a_flood_of_untracked_files_does_not_crowd_out_the_tracked(memory, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES", 3)
    commit(memory.folder, "Start", {"src/app.js": ""})
    memory.create(*(f"cache/{number}" for number in range(5)))

    memory.list_files()

    assert filenames.paths(memory.db) == {"src/app.js"}


def test_a_huge_tree_is_indexed_over_several_refreshes(memory, monkeypatch):
    monkeypatch.setattr(listing, "MAX_CHANGES", 4)
    monkeypatch.setattr(listing, "BATCH", 2)
    memory.create(*(f"src/{number}.py" for number in range(7)))

    memory.list_files()
    assert filenames.listing(memory.db).files == 4
    memory.list_files()
    assert filenames.listing(memory.db).files == 7


def test_past_its_deadline_a_hook_indexes_one_batch_and_each_stop_goes_on(project, monkeypatch):
    agent = Conversation(approved(project, *(f"src/{number}.py" for number in range(5))))
    monkeypatch.setattr(listing, "BATCH", 2)
    monkeypatch.setattr(listing, "MIN_GIT_SECONDS", 60)
    monkeypatch.setattr(conversations, "Engine", partial(Engine, deadline=0))
    states = []
    for event in ("SessionStart", "Stop", "Stop"):
        agent.send(event)
        states += stored(project, "SELECT files, complete FROM search_listing")
    assert states == [(2, 0), (4, 0), (5, 1)]

    (project / "later.py").touch()
    agent.stop()
    assert stored(project, "SELECT files FROM search_listing") == [(5,)]


def test_a_git_that_hangs_is_given_up_and_no_unlisted_file_is_named(memory, monkeypatch):
    allowed = []

    def hang(command, *, timeout, **_):
        allowed.append(timeout)
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(subprocess, "run", hang)
    monkeypatch.setattr(time, "monotonic", lambda: sum(allowed))
    tree = str(memory.folder)
    listing.refresh_files(memory.graph, tree, HOOK_SECONDS, patient=True)
    assert ignored.private_files(memory.db, tree, ["local.py"], HOOK_SECONDS) == {"local.py"}
    assert sum(allowed) < 1
