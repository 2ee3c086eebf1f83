"""Work on threads that Ctrl-C can stop."""

import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

import numpy as np

from basketry.errors import BasketryError
from basketry.kernels.jit import is_compiling
from basketry.progress import Progress, progress_bar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

COMPILING = "Compiling kernels for this machine (first run only)"
_TICK_SECONDS = 0.1


class Job:
    """The threads, the progress callback and the stop flag of one call to the library."""

    def __init__(self, threads: int | None = None, progress: Progress | None = None) -> None:
        if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
            raise BasketryError(
                f"threads must be a whole number, 1 or more, got {threads!r}.",
                "Leave it out to use every core.",
            )
        self.threads = int(threads or _count_cores())
        self.progress = progress
        #: Kernels that can run long `poll` this cell, and return once it is set.
        self.stop = np.zeros(1, np.int64)

    def map(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], stage: str = "Working"
    ) -> list[Outcome]:
        """Run `work` on each task, starting them in order, and return the outcomes in that order.

        The calling thread only waits, so it can report progress and take Ctrl-C. The first error
        stops the whole job and is raised here. A task that calls `map` does that work itself.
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

        # Fresh daemon threads survive a fork, and never hold up the exit after Ctrl-C.
        workers = [_Worker(target=serve, daemon=True) for _ in tasks[: self.threads]]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                # Once Polars is imported, a wait with no timeout ignores Ctrl-C.
                while worker.join(_TICK_SECONDS) or worker.is_alive():  # type: ignore[func-returns-value]
                    self._report(stage, len(outcomes) / len(tasks) if len(tasks) > 1 else None)
        except BaseException:
            self.stop[0] = 1
            raise
        if errors:
            raise errors[0]
        return [outcomes[turn] for turn in range(len(tasks))]

    def run(self, work: Callable[[], Outcome], stage: str = "Working") -> Outcome:
        """Run one long call where Ctrl-C can leave it behind."""
        return self.map(lambda _: work(), [None], stage)[0]

    def _report(self, stage: str, done: float | None) -> None:
        if self.progress is not None:
            self.progress(*((COMPILING, None) if is_compiling() else (stage, done)))


class _Worker(threading.Thread):
    """A thread of a job."""


@contextmanager
def start_job(threads: int | None = None, progress: Progress | bool | None = None) -> Iterator[Job]:
    """Yield the job for a user's `threads` and `progress` options."""
    if progress is True:
        with progress_bar() as show:
            yield Job(threads, show)
    else:
        yield Job(threads, progress or None)


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`.

    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
