"""A second process that compiles kernels before the command needs them.

Numba compiles one kernel at a time in a process. So while a command compiles those of reading and
of the search, its assistant compiles those that come later, and leaves them in the cache.
"""

import gc
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

#: Loading Numba and compiling make a great many objects and little garbage, so collect seldom.
OBJECTS_PER_COLLECTION = 10_000_000
_GENTLE = 10


def start(scope: ExitStack) -> None:
    """Start the assistant, if there is a core for it. It ends with `scope`."""
    from basketry.host.resources import count_cores

    if count_cores() < 2:
        return
    with suppress(OSError):
        # -P keeps the user's folder out of the import path, as it is for the command.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        scope.enter_context(process)
        scope.callback(process.kill)


def _assist() -> None:
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    if hasattr(os, "nice"):
        os.nice(_GENTLE)
    from basketry.compiling import compile_after_the_search

    compile_after_the_search()


def _end_with_the_command() -> None:
    """Wait for the pipe to close, as it does even if the command is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    _assist()
