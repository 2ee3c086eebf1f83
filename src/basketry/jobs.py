"""Work on threads that Ctrl-C can stop."""

import itertools
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar, cast

import numpy as np

from basketry.host.forks import require_polars_threads
from basketry.host.resources import count_cores
from basketry.kernels.jit import is_compiling
from basketry.progress import Progress, progress_bar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

COMPILING = "Compiling kernels for this machine"
#: A light pass over fewer cells is not worth waking a thread for.
THREAD_CELLS = 1 << 18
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
        #: The present stage, with a way to tell how much of it is done.
        self._stage: tuple[str, Callable[[], float | None]] = ("Working", lambda: None)
        self._is_abandoned = False
        self._hiring = threading.Lock()
        self._workers: list[_Worker] = []
        weakref.finalize(self, _dismiss, self._workers)

    def __reduce__(self) -> tuple[type["Job"], tuple[int]]:
        # In another process a job starts afresh, with threads of its own.
        return Job, (self.threads,)

    @property
    def stage(self) -> str:
        """What the job is doing, in the words of its progress bar."""
        return self._stage[0]

    def map(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], stage: str = "Working"
    ) -> list[Outcome]:
        """Run `work` on each task, starting them in order, and return the outcomes in that order.

        The user's thread only waits, so it can report progress and take Ctrl-C. The first error
        stops the other tasks and is raised here. A task that runs alone may call `map` to use the
        other threads. One of several tasks does such work itself.
        """
        thread = threading.current_thread()
        if not isinstance(thread, _Worker):
            return self._wait_for(lambda: self._share(work, tasks, stage))
        if thread.leads is self:
            return self._share(work, tasks, stage)
        return [work(task) for task in tasks]

    def run(self, work: Callable[[], Outcome], stage: str = "Working") -> Outcome:
        """Run a long call where Ctrl-C can leave it behind. The steps inside it start sooner."""
        return self.map(lambda _: work(), [None], stage)[0]

    def close(self) -> None:
        """Let the threads go, once they have finished what they are doing."""
        with self._hiring:
            _dismiss(self._workers)

    def _wait_for(self, work: Callable[[], Outcome]) -> Outcome:
        """Have the first worker do `work`, and report its progress meanwhile."""
        ended: SimpleQueue[Outcome | _Failure] = SimpleQueue()

        def lead(worker: _Worker) -> None:
            worker.leads = self
            try:
                ended.put(work())
            except BaseException as error:
                ended.put(_Failure([error]))
            finally:
                worker.leads = None

        try:
            self._order(0, lead)
            while True:
                try:
                    # Once Polars is imported, a wait with no timeout ignores Ctrl-C.
                    outcome = ended.get(timeout=max(0, self._next_report - time.monotonic()))
                    break
                except Empty:
                    self._report()
        except BaseException:
            self._is_abandoned, self.stop[0] = True, 1
            self.close()
            raise
        if isinstance(outcome, _Failure):
            raise outcome.errors.pop()
        return outcome

    def _share(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], stage: str
    ) -> list[Outcome]:
        """Work through the tasks on the first worker, with the help of the others."""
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

        outer_stage = self._stage
        self._stage = stage, lambda: len(outcomes) / len(tasks) if len(tasks) > 1 else None
        if len(tasks) > 1:
            self._serve_together(serve, min(self.threads, len(tasks)))
        else:
            serve()
        self._stage = outer_stage
        if errors:
            self.stop[0] = 0
        if self._is_abandoned:
            self.stop[0] = 1
            raise KeyboardInterrupt
        if errors:
            # Popped, so that no cycle keeps the failed work's memory alive.
            del errors[1:]
            raise errors.pop()
        return [outcomes[turn] for turn in range(len(tasks))]

    def _serve_together(self, serve: Callable[[], None], n_threads: int) -> None:
        """Call `serve` on several workers. One that wakes after the work is done has no seat."""

        def help_from(seat: threading.Lock, _: _Worker) -> None:
            if seat.acquire(blocking=False):
                serve()
                seat.release()

        leader = cast(_Worker, threading.current_thread())
        seats = [threading.Lock() for _ in range(1, n_threads)]
        for number, seat in enumerate(seats, 1):
            self._order(number, partial(help_from, seat))
        leader.leads = None
        serve()
        leader.leads = self
        for seat in seats:
            seat.acquire()

    def _order(self, number: int, order: "_Order") -> None:
        """Give a worker something to do. A new one has its order first, so it need not wait."""
        with self._hiring:
            if self._is_abandoned:
                raise KeyboardInterrupt
            if is_new := number == len(self._workers):
                self._workers.append(_Worker())
            self._workers[number].orders.put(order)
            if is_new:
                self._workers[number].start()

    def _report(self) -> None:
        self._next_report = time.monotonic() + _TICK_SECONDS
        if self.progress is not None:
            stage, share_done = self._stage
            self.progress(*((COMPILING, None) if is_compiling() else (stage, share_done())))


class _Failure(NamedTuple):
    """An error on its way to the user's thread, in a list so that it can be popped."""

    errors: list[BaseException]


class _Worker(threading.Thread):
    """A thread of one job, so none is left to miss after a fork. It never holds up the exit."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.orders: SimpleQueue[_Order | None] = SimpleQueue()
        #: The job whose only running task this thread has, if any.
        self.leads: Job | None = None

    def run(self) -> None:
        for order in iter(self.orders.get, None):
            order(self)
            del order


_Order = Callable[[_Worker], None]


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


def spread(
    work: Callable[[slice], Outcome], length: int, least: int = THREAD_CELLS
) -> list[Outcome]:
    """Run `work` on slices of `range(length)`, one for each thread that the running task may use.

    This serves steps that have no job in hand. No slice but the last is shorter than `least`.
    """
    job = getattr(threading.current_thread(), "leads", None)
    if job is None or length < 2 * least:
        return [work(slice(0, length))]
    parts = spans(length, max(least, length // job.threads + 1))
    outcomes: list[Outcome] = job.map(work, parts, job.stage)
    return outcomes


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`.

    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
