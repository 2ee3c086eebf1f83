"""The process in which one contender is timed, or one input is generated."""

import gc
import pickle
import resource
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.plan import Answer, Call, Trial

_ENOUGH_SECONDS = 0.7


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: Answer


def invoke(call: Call) -> Any:
    module, function = call.function.rsplit(".", 1)
    return getattr(import_module(f"benchmarks.{module}"), function)(**call.arguments)


def time_call(call: Call, max_runs: int, timeout: float) -> Timing:
    """Return the best of a few runs, with the peak memory of the first and the last one's answer.

    Results are checked and freed off the clock. The garbage collector stays on, as for a user.
    """
    trial: Trial = invoke(call)
    times: list[float] = []
    megabytes = 0.0
    while len(counted := times[trial.warms_up :]) < max_runs and sum(counted) < _ENOUGH_SECONDS:
        result = None
        gc.collect()
        # Nothing handles the alarm, so it ends the process even inside a call to C.
        signal.setitimer(signal.ITIMER_REAL, 0 if times else timeout)
        start = time.perf_counter()
        result = trial.run()
        seconds = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
        times.append(trial.seconds(result) if trial.seconds else seconds)
        megabytes = megabytes or _peak_megabytes()
    return Timing(min(times), megabytes, trial.answer(result))


def _peak_megabytes() -> float:
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(peak.ru_maxrss for peak in peaks) * (1 if sys.platform == "darwin" else 1024) / 1e6


def serve(mailbox: str) -> None:
    """Replace the call in the file `mailbox` by its outcome."""
    path = Path(mailbox)
    path.write_bytes(pickle.dumps(invoke(pickle.loads(path.read_bytes()))))
