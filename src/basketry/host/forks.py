"""Refusing to use Polars in a forked process that it would hang in.

A fork copies Polars' thread pool without its threads, and work sent there is never done. If the
parent had not started the pool, the child starts its own and all is well.
"""

import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from basketry.errors import BasketryError

_THREADS = Path("/proc/self/task")
_POOL_THREAD = re.compile(r"polars-\d+")
# Linux's PF_FORKNOEXEC, among the flags of a process.
_FORKED_WITHOUT_EXEC = 0x40

#: The process in which the pool was last seen to work.
_pool_owner: int | None = None
_starting = threading.Lock()


def require_polars_threads() -> None:
    """Raise if this process was forked from one in which Polars had started its threads."""
    global _pool_owner
    if _pool_owner is None:
        with _starting:
            if _pool_owner is None and _pool_works():
                _pool_owner = os.getpid()
    if _pool_owner != os.getpid():
        raise BasketryError(
            "This process was forked from one that had used Polars, which would hang here.",
            'Start the workers with spawn: multiprocessing.get_context("spawn").Pool(), or '
            'ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")).',
        )


def _pool_works() -> bool:
    """Start the pool, and look for its threads. Without Linux's files, assume that they exist."""
    import polars as pl

    try:
        flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
    except OSError:
        flags = 0
    if not flags & _FORKED_WITHOUT_EXEC:
        pl.thread_pool_size()
        return True
    before = set(_THREADS.iterdir())
    pl.thread_pool_size()
    # A thread that has only just started may have no name yet.
    return any(thread not in before or _is_in_pool(thread) for thread in _THREADS.iterdir())


def _is_in_pool(thread: Path) -> bool:
    with suppress(OSError):
        return bool(_POOL_THREAD.match((thread / "comm").read_text(errors="replace")))
    return False
