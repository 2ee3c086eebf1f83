"""Ending the program promptly and quietly on Ctrl-C, `kill` or a closed terminal."""

import _thread
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

# How long the command has to unwind by itself. It cannot while it is inside a long native call.
_GRACE_SECONDS = 0.3
_STANDARD_ERROR = 2


class Signals:
    """Takes the signals on a thread of its own. Make it before any other thread starts.

    They are blocked everywhere else, so Polars, which panics on some Ctrl-Cs, never sees one.
    Windows cannot block them, and there Ctrl-C is Python's usual `KeyboardInterrupt`.
    """

    def __init__(self, wipe: Callable[[], None], tidy: Callable[[], None]) -> None:
        """`wipe` restores the terminal, and `tidy` removes any partly written files."""
        #: The exit status for the signal that came, or 0.
        self.status = 0
        self._wipe, self._tidy = wipe, tidy
        if not hasattr(signal, "pthread_sigmask"):
            return
        ending = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        # `nohup` and a shell's `&` ask for some to be ignored.
        self._watched = {each for each in ending if signal.getsignal(each) != signal.SIG_IGN}
        if self._watched:
            signal.pthread_sigmask(signal.SIG_BLOCK, self._watched)
            threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        number = signal.sigwait(self._watched)
        self.status = 128 + number
        threading.Timer(_GRACE_SECONDS, self.end).start()
        with suppress(Exception):
            self._wipe()
        # Any error that the abandoned work prints from here on is only about the interruption.
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STANDARD_ERROR)
        _thread.interrupt_main()

    def end(self) -> None:
        """Exit at once. An orderly exit would wait for threads inside Polars or the compiler."""
        try:
            self._tidy()
        finally:
            os._exit(self.status or 128 + signal.SIGINT)
