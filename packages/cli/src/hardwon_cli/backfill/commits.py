"""Learns from commits: the message is a task, and the files are those that mattered."""

import hashlib
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import NamedTuple

from hardwon_cli.backfill.git_log import Commit, count_commits, read_commits
from hardwon_cli.backfill.pacing import Pacer
from hardwon_cli.live import learning
from hardwon_cli.live.recall import listing
from hardwon_graph import experiences, filenames, pruning, search
from hardwon_graph.store import Graph
from hardwon_routing.words import terms

DEFAULT_LIMIT = pruning.MAX_TASKS // 2  # leaves the other half of the graph to live tasks
MAX_FILES = 15  # a commit with more is a sweep, whose message says little about any one file
MIN_TERMS = 2  # "wip" and "fix" describe no task
MAX_MESSAGE_CHARS = 20_000  # far more than is kept, so that no secret is cut before it is masked

_DIGEST_CHARS = 16
_BOT = re.compile(
    r"\[bot\]|[ _-](?:ro)?bot <|^(?:ro)?bot <|[<_.-]bot@|<actions?@github\.com>"
    r"|^(?:dependabot|renovate|greenkeeper|github[ -]actions|pre-commit-ci|semantic-release"
    r"|weblate)\b",
    re.IGNORECASE,
)
_RELEASE = re.compile(
    r"(?:\w+(?:\(.*\))?: *)?(?:bump\b.*|(?:prepare )?(?:release|version):? (?:\S+[ @])?)?"
    r"v?\d+\.\d+\S*$",
    re.IGNORECASE,
)
# Files that change along with any task, and are never its subject.
_BOOKKEEPING = re.compile(
    r"(?:^|/)(?:(?i:change(?:log|s)|history|news|release[-_]notes)\.(?:md|rst|txt)"
    r"|CHANGE(?:LOG|S)|ChangeLog|NEWS|RELEASE-NOTES|AUTHORS"
    r"|[^/]+\.lockb?|[^/]+-lock\.(?:json|yaml)|go\.sum)$"
    r"|(?:^|/)(?:\.changeset|changelog\.d|newsfragments|changelog(?=/\d)|\.hardwon)/"
)
# Trailers name people, tickets and tools, and links name nothing in the project. A squash leaves
# trailers in the middle of a message, where a hyphen in the key tells them from prose.
_NOT_THE_TASK = re.compile(
    r"(?<=\n)(?:(?-i:[A-Z])\w*(?:-\w+)+|[\w-]+-(?:by|id|on|to)|cc): .*(?:\n[ \t]+\S.*)*"
    r"|(?<=\n)[^\w\n]*Generated with .*"
    r"|(?<=\n)(?:closes|fixes|resolves|refs?|bug):? (?:#|https?:).*|https?://\S+| ?\(#\d+\)",
    re.IGNORECASE,
)
_TRAILER = re.compile(r"[\w-]+:(?: |$)")


class _Task(NamedTuple):
    identity: str
    commit: str  # its hash, which a rebase changes
    time: float
    message: str
    files: list[str]


@dataclass
class Learned:
    experiences: int = 0  # new ones
    known: int = 0  # commits learned by an earlier run
    passed_over: Counter[str] = field(default_factory=Counter)  # by reason


def learn_commits(
    graph: Graph, tree: str, limit: int | None, progress: Callable[[int, int], None]
) -> Learned:
    """Learn the newest `limit` commits that describe a task. Those that are known add nothing."""
    learned, renames, total = Learned(), dict[str, str](), count_commits(tree)
    if not total:
        return learned
    wanted = min(total, limit or DEFAULT_LIMIT, pruning.MAX_TASKS)
    tasks = []
    with closing(read_commits(tree)) as commits:
        for task in islice(_tasks(commits, tree, renames, learned.passed_over), wanted):
            tasks.append(task)
            progress(len(tasks), 2 * wanted)
    listing.refresh_files(graph, tree, patient=True)
    known = {_without_hash(source): source for source in experiences.sources(graph)}
    new = list(_unknown(tasks, set(known)))
    learned.known = len(tasks) - len(new)

    def store(task: _Task) -> None:
        added = learning.learn_commit(graph, _source(task), task.time, task.message, task.files)
        learned.experiences += added is not None
        progress(len(new) + learned.experiences, 2 * len(new))

    pacer = Pacer(graph)
    # What was learned before a rename, by a hook too, now points to the new name.
    moved = {old: now for old, now in renames.items() if not os.path.lexists(f"{tree}/{old}")}
    moved = {old: now for old, now in moved.items() if filenames.is_storable(now)}
    stale = search.entries_with(graph.db, moved)
    renamed = (e._replace(files=[moved.get(path, path) for path in e.files]) for e in stale)
    pacer.write(renamed, lambda entry: search.add(graph.db, entry))
    rebased = (t for t in tasks if known.get(t.identity, _source(t)) != _source(t))
    pacer.write(rebased, lambda t: experiences.replace_source(graph, known[t.identity], _source(t)))
    pacer.write(new, store)
    return learned


def _source(task: _Task) -> str:
    return f"{task.identity}{experiences.COMMIT_MARK}{task.commit}"


def _without_hash(source: str) -> str:
    return source.partition(experiences.COMMIT_MARK)[0]


def task_text(message: str) -> str:
    """A commit's message on one line, without its trailers and links."""
    paragraphs = re.split(r"\n\s*\n", _NOT_THE_TASK.sub("", message[:MAX_MESSAGE_CHARS]).strip())
    # As for Git, a last paragraph of `Key: value` lines is trailers, whatever the keys are.
    if len(paragraphs) > 1 and all(map(_TRAILER.match, re.split(r"\n(?=\S)", paragraphs[-1]))):
        paragraphs.pop()
    return " ".join(" ".join(paragraphs).split())


def _tasks(
    commits: Iterable[Commit], tree: str, renames: dict[str, str], passed_over: Counter[str]
) -> Iterator[_Task]:
    """Going back in time, `renames` gains the present name of each path that has been renamed."""
    exists = cache(lambda path: path.isprintable() and os.path.isfile(os.path.join(tree, path)))
    twins: Counter[str] = Counter()
    for commit in commits:
        changes = [change for change in commit.changes if not _BOOKKEEPING.search(change.path)]
        present = [renames.get(c.path, c.path) for c in changes if c.status != "D"]
        renames |= {c.before: renames.get(c.path, c.path) for c in commit.changes if c.before}
        message = task_text(commit.message)
        if reason := _objection(commit, message, len(changes)):
            passed_over[reason] += 1
        elif files := list(filter(exists, dict.fromkeys(present))):
            when = min(commit.time, time.time())
            yield _Task(_identity(commit, twins), commit.id, when, message, files)
        else:
            passed_over["no_files"] += 1


def _identity(commit: Commit, twins: Counter[str]) -> str:
    """A key that survives a rebase. `twins` numbers the commits that are otherwise identical."""
    work = _digest(str(commit.time), *(change.path for change in commit.changes))
    identity = f"{work} {_digest(commit.message)}"
    twins[identity] += 1
    return f"{identity} {twins[identity]}"


def _digest(*facts: str) -> str:
    return hashlib.sha256("\0".join(facts).encode()).hexdigest()[:_DIGEST_CHARS]


def _unknown(tasks: list[_Task], known: set[str]) -> Iterator[_Task]:
    """The new tasks, oldest first. A reworded commit, known by its date and files, is not new."""
    gone = Counter(one[:_DIGEST_CHARS] for one in known - {task.identity for task in tasks})
    for task in reversed(tasks):
        if task.identity not in known:
            gone[work := task.identity[:_DIGEST_CHARS]] -= 1
            if gone[work] < 0:
                yield task


def _objection(commit: Commit, message: str, files: int) -> str:
    if _BOT.search(commit.author):
        return "bot"
    if files > MAX_FILES:
        return "sweeping"
    if _RELEASE.match(commit.message.partition("\n")[0][:200].strip()):
        return "release"
    return "vague" if len(terms(message[:200])) < MIN_TERMS else ""
