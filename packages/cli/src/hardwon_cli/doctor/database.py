"""Whether the project's graph is sound and can be written, and what waits to get into it."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from hardwon_cli.doctor.findings import UPGRADE, Checkup
from hardwon_cli.projects import graph_path
from hardwon_graph import backlog, damage
from hardwon_graph.errors import DamagedGraph, GraphError, LockedGraph, NewerGraph
from hardwon_graph.store import Graph
from hardwon_graph.volumes import network_kind
from hardwon_reflect.changes import shown
from hardwon_reflect.phrases import count

LOCK_SECONDS = 1.5  # hooks, and a backfill that is running, let go several times a second


def check_database(project: str) -> Checkup:
    path = Path(graph_path(project))
    for needed in (next(p for p in path.parents if p.exists()), path):
        if needed.exists() and not os.access(needed, os.R_OK | os.W_OK):
            fix = shlex.join(["chmod", "u+rw", str(needed)])
            return Checkup("Database", f"{shown(needed)} cannot be written.", fix)
    try:
        return _examine(path)
    except NewerGraph as error:
        return Checkup("Database", f"{error}.", UPGRADE)
    except DamagedGraph as error:
        fix = "hardwon backfill (this sets the file aside, and learns again from transcripts)"
        return Checkup("Database", f"It is damaged. {error}.", fix)
    except LockedGraph:
        cause = (
            f"Another process holds the lock on {shown(path)}. Until it lets go, hooks put their "
            "events aside and give no advice."
        )
        fix = "Resume or end that process. `jobs` shows a `hardwon backfill` stopped with Ctrl-Z."
        return Checkup("Database", cause, fix)
    except GraphError as error:
        fix = "Close what has the file open, or free some disk space. Then: hardwon doctor"
        return Checkup("Database", f"{error}.", fix)


def check_backlog(project: str) -> Iterator[Checkup]:
    """Nothing, unless events wait."""
    path = graph_path(project)
    if newer := backlog.newer(path):
        yield Checkup("Backlog", f"A newer hardwon has put {count(newer, 'event')} aside.", UPGRADE)
    if (size := backlog.size(path)) >= backlog.MAX_ENTRIES:
        fix = "Mend the database's problem. Then: hardwon status"
        yield Checkup("Backlog", f"It is full with {size:,} events, so new ones are lost.", fix)
    elif size:
        yield Checkup("Backlog", f"{count(size, 'event')} put aside, for the next writer.")


def _examine(path: Path) -> Checkup:
    if not path.exists():
        return Checkup("Database", "None yet: the first task creates it.")
    damage.check(str(path), LOCK_SECONDS)
    with Graph(path, wait=LOCK_SECONDS) as graph:
        graph.db.execute("BEGIN EXCLUSIVE")  # without a log, a reader too keeps writers out
        graph.db.rollback()
        graph.suit_volume()
        has_log = graph.has_log()
    text = f"{shown(path)} is sound."
    if network := network_kind(str(path)):
        text += f" It is on a network file system ({network})."
    if has_log and network:
        fix = "Close what has the file open. Then `hardwon doctor` switches the log off."
        return Checkup("Database", f"{text} Its write-ahead log is not safe there.", fix)
    if not has_log:
        text += " It has no write-ahead log, which slows hooks. HARDWON_HOME can name a local disk."
    return Checkup("Database", text)
