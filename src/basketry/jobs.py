"""Work on threads that Ctrl-C can stop."""

import itertools
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from queue import Empty, SimpleQueue
from typing import TypeVar

import numpy as np

from basketry.host.forks import require_polars_threads
from basketry.host.resources import count_cores
from basketry.kernels.jit import is_compiling
from basketry.progress import Progress, progress_bar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

COMPILING = "Compiling kernels for this machine"
_TICK_SECONDS = 0.1
_MOST_THREADS = 512


class Job:
    """The threads, the progress callback and the stop flag of one call to the library."""

    def __init__(self, threads: int | None = None, progress: Progress | None = None) -> None:
        self.threads = min(int(threads or count_cores()), _MOST_THREADS)
        self.progress = progress
        #: Kernels that can run long `poll` this cell, and return once it is set.
        self.stop = np.zeros(1, np.int64)
        self._next_report = time.monotonic() + _TICK_SECONDS
        self._workers: list[_Worker] = []
        weakref.finalize(self, _dismiss, self._workers)

    def map(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], stage: str = "Working"
    ) -> list[Outcome]:
        """Run `work` on each task, starting them in order, and return the outcomes in that order.

        The calling thread only waits, so it can report progress and take Ctrl-C. The first error
        stops the other tasks and is raised here. A task that calls `map` does that work itself.
        """
        if isinstance(threading.current_thread(), _Worker):
            return [work(task) for task in tasks]
        outcomes: dict[int, Outcome] = {}
        errors: list[BaseException] = []
        turns = itertools.count()

        def serve() -> None:
            try:
                while not self.stop[0] and (turn := next(turns)) < len(tasks):
                    outcomes[turn] = work(tasks[turn])
            except BaseException as error:
                errors.append(error)
                self.stop[0] = 1

        n_workers = min(self.threads, len(tasks))
        finished: SimpleQueue[None] = SimpleQueue()
        try:
            for worker in self._hire(n_workers):
                worker.orders.put((serve, finished))
            while n_workers:
                try:
                    # Once Polars is imported, a wait with no timeout ignores Ctrl-C.
                    finished.get(timeout=max(0, self._next_report - time.monotonic()))
                    n_workers -= 1
                except Empty:
                    self._report(stage, len(outcomes) / len(tasks) if len(tasks) > 1 else None)
        except BaseException:
            self.stop[0] = 1
            self.close()
            raise
        if errors:
            self.stop[0] = 0
            # Popped, so that no cycle keeps the failed work's memory alive.
            del errors[1:]
            raise errors.pop()
        return [outcomes[turn] for turn in range(len(tasks))]

    def run(self, work: Callable[[], Outcome], stage: str = "Working") -> Outcome:
        """Run one long call where Ctrl-C can leave it behind."""
        return self.map(lambda _: work(), [None], stage)[0]

    def close(self) -> None:
        """Let the threads go, once they have finished what they are doing."""
        _dismiss(self._workers)

    def _hire(self, n_workers: int) -> list["_Worker"]:
        while len(self._workers) < n_workers:
            self._workers.append(_Worker())
            self._workers[-1].start()
        return self._workers[:n_workers]

    def _report(self, stage: str, done: float | None) -> None:
        self._next_report = time.monotonic() + _TICK_SECONDS
        if self.progress is not None:
            self.progress(*((COMPILING, None) if is_compiling() else (stage, done)))


class _Worker(threading.Thread):
    """A thread of one job, so none is left to miss after a fork. It never holds up the exit."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.orders: SimpleQueue[tuple[Callable[[], None], SimpleQueue[None]] | None] = (
            SimpleQueue()
        )

    def run(self) -> None:
        for serve, finished in iter(self.orders.get, None):
            serve()
            del serve
            finished.put(None)


def _dismiss(workers: list[_Worker]) -> None:
    while workers:
        workers.pop().orders.put(None)


@contextmanager
def start_job(threads: int | None = None, progress: Progress | bool | None = None) -> Iterator[Job]:
    """Yield the job for a user's `threads` and `progress` options."""
    require_polars_threads()
    with (
        progress_bar() if progress is True else nullcontext(progress or None) as show,
        closing(Job(threads, show)) as job,
    ):
        yield job


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`.

    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
