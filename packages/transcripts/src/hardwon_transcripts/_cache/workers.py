"""Does one kind of work on many items, in a process for each core.

The standard pools can hang when a worker is killed, or outlive a parent that is. With a pipe to
each worker, either end notices that the other has gone.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar, cast

from hardwon_transcripts.errors import TranscriptError

BATCH_BYTES = 4_000_000  # a tenth of a second, so that workers end together and Ctrl-C loses little
BYTES_FOR_A_WORKER = 12_000_000  # less is done before a new process would be ready
MOST_WORKERS = 8  # each needs memory of its own, and one process has to take in all their results

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_parallel(
    work: Callable[[_Item], _Result], items: Sequence[_Item], size: Callable[[_Item], int]
) -> Generator[tuple[_Item, _Result], None, None]:
    """In any order. Closing the iterator ends the workers. `work` must be one that pickles."""
    sizes = list(map(size, items))
    count = min(_cores(), MOST_WORKERS, len(items), sum(sizes) // BYTES_FOR_A_WORKER)
    if count < 2:
        yield from ((item, work(item)) for item in items)
        return
    batches = _batches(sizes)
    with ExitStack() as stack:
        busy: dict[Connection, list[int]] = {}
        try:
            for pipe in _start(stack, count, work, items):
                _hand_out(pipe, batches, busy)
            while busy:
                pipe = cast("Connection", wait(busy)[0])
                results, batch = pipe.recv(), busy.pop(pipe)
                if isinstance(results, Exception):
                    raise results
                _hand_out(pipe, batches, busy)
                yield from zip((items[number] for number in batch), results, strict=True)
        except (EOFError, ConnectionError):
            raise TranscriptError(
                "A process that was reading transcripts was ended, perhaps for want of memory. "
                "Try again."
            ) from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _may_fork() -> bool:
    """A fork needs no imports. It is safe only without other threads, which the panel has."""
    return sys.platform == "linux" and threading.active_count() == 1


def _batches(sizes: list[int]) -> Iterator[list[int]]:
    """The numbers of the items. The largest come first, so that none is left to run alone."""
    batch, total = [], 0
    for number in sorted(range(len(sizes)), key=lambda number: sizes[number] < BATCH_BYTES):
        batch.append(number)
        if (total := total + sizes[number]) >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    yield batch


def _hand_out(
    pipe: Connection, batches: Iterator[list[int]], busy: dict[Connection, list[int]]
) -> None:
    if batch := next(batches, None):
        pipe.send(batch)
        busy[pipe] = batch


def _start(
    stack: ExitStack, count: int, work: Callable[[_Item], object], items: Sequence[_Item]
) -> list[Connection]:
    may_fork = _may_fork()
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    pipes: list[Connection] = []
    with _starting():
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            pipes.append(stack.enter_context(ours))
            process = context.Process(  # type: ignore[attr-defined]
                target=_serve, args=(theirs, pipes if may_fork else [], work, items), daemon=True
            )
            with theirs:
                process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
    return pipes


@contextmanager
def _starting() -> Iterator[None]:
    """A worker must not import a module from the current folder, nor answer a Ctrl-C itself."""
    with ExitStack() as undo:
        if "PYTHONSAFEPATH" not in os.environ:
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH", None)
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _serve(
    pipe: Connection,
    parents: list[Connection],
    work: Callable[[_Item], object],
    items: Sequence[_Item],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for inherited in parents:  # or the pipe would stay open when the parent has gone
        inherited.close()
    gc.freeze()
    gc.set_threshold(100_000)  # reading makes millions of objects and next to no cycles
    with suppress(EOFError, ConnectionError):
        while True:
            batch = pipe.recv()
            try:
                results: object = [work(items[number]) for number in batch]
            except Exception as error:
                results = error
            pipe.send(results)
