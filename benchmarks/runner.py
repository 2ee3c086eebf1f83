"""Running the contenders of a job, each in a process of its own."""

import os
import pickle
import shelve
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.plan import CACHE, Call, Contender, Data, Job
from benchmarks.worker import Timing

_ROOT = Path(__file__).parent.parent
# A first run may have to compile kernels.
_OUR_TIMEOUT = 180
_SERVE = "import os, sys, benchmarks.worker as w; w.serve(sys.argv[1]); os._exit(0)"


class Failure(NamedTuple):
    reason: str
    #: The timeout, if that was the reason.
    seconds: float | None = None


Outcome = Timing | Failure


class Row(NamedTuple):
    """The outcomes of one job: ours by the number of threads, the peers' by name."""

    job: Job
    ours: dict[int, Outcome]
    peers: dict[str, Outcome]


@dataclass
class Runner:
    max_runs: int
    #: Whether to take the peers' figures from the last time that they ran.
    only_ours: bool = False
    #: The modules that were needed and are not installed.
    missing: set[str] = field(default_factory=set)
    _timings: dict[str, Timing] = field(default_factory=dict)

    def run(self, job: Job, threads: tuple[int, ...]) -> Row | None:
        """Time every contender of `job`, or return None if even ours lacks a module."""
        if not self._can_run(job.ours):
            return None
        ours = {n: self._time(job.ours, n, _OUR_TIMEOUT) for n in threads}
        peers: dict[str, Outcome] = {}
        for peer in filter(self._can_run, (*job.rivals, *job.others)):
            # A variant that is clearly slower than another of the same peer need not finish.
            best = peers.get(peer.name)
            timeout = 1.25 * best.seconds + 0.2 if isinstance(best, Timing) else job.timeout
            if outcome := self._time_peer(peer, max(threads), timeout):
                outcome = _checked(outcome, ours[max(threads)])
                peers[peer.name] = min(peers.get(peer.name, outcome), outcome, key=_seconds)
        return Row(job, {n: _checked(ours[n], ours[max(threads)]) for n in ours}, peers)

    def _can_run(self, contender: Contender) -> bool:
        lacking = {name for name in contender.needs if not _is_installed(name)}
        self.missing |= lacking
        return not lacking

    def _time_peer(self, peer: Contender, threads: int, timeout: float) -> Outcome | None:
        if not peer.needs:
            return self._time(peer, threads, _OUR_TIMEOUT)
        outcome = None if self.only_ours else self._time(peer, threads, timeout)
        with shelve.open(CACHE / "peers") as saved:
            if outcome:
                saved[repr(peer.call)] = outcome
            return saved.get(repr(peer.call))

    def _time(self, contender: Contender, threads: int, timeout: float) -> Outcome:
        key = repr((contender.call, threads))
        if key in self._timings:
            return self._timings[key]
        for data in contender.call.arguments.values():
            if isinstance(data, Data) and (failure := generate(data)):
                return failure
        limits = {"max_runs": self.max_runs, "timeout": timeout}
        outcome = in_subprocess(
            Call("worker.time_call", {"call": contender.call, **limits}), threads
        )
        if isinstance(outcome, Timing):
            self._timings[key] = outcome
        return outcome


DIFFERS = Failure("answer differs")


def _checked(outcome: Outcome, ours: Outcome) -> Outcome:
    if isinstance(outcome, Failure) or isinstance(ours, Failure):
        return outcome
    digests = {outcome.answer.digest, ours.answer.digest} - {None}
    return DIFFERS if len(digests) > 1 else outcome


def _seconds(outcome: Outcome) -> float:
    # A wrong answer must show, whatever the other variants of that peer did.
    return -1 if outcome is DIFFERS else outcome.seconds or float("inf")


def generate(data: Data) -> Failure | None:
    if data.recipe is None or data.path.exists():
        return None
    print(f"  generating {data.path}", file=sys.stderr)
    call = Call("generating.save", {"recipe": data.recipe, "path": data.path})
    return in_subprocess(call, os.cpu_count() or 1)


def in_subprocess(call: Call, threads: int) -> Any:
    """Return what `call` returns in a new process whose libraries use `threads`, or a failure."""
    limits = dict.fromkeys(("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"), str(threads))
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        mailbox = Path(folder, "mailbox")
        mailbox.write_bytes(pickle.dumps(call))
        process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, mailbox],
            cwd=_ROOT,
            env=os.environ | limits | {"TMPDIR": folder},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
        )
        try:
            code = process.wait()
        finally:
            # After a timeout or Ctrl-C, whatever the worker started goes with it.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if code == -signal.SIGALRM:
            return Failure(f"over {call.arguments['timeout']:.3g} s", call.arguments["timeout"])
        if code:
            log.seek(0)
            print(f"  exit code {code}: {log.read()[-600:]}", file=sys.stderr)
            return Failure("failed")
        return pickle.loads(mailbox.read_bytes())


@cache
def _is_installed(name: str) -> bool:
    if name == "lcm":
        return bool(shutil.which(name))
    if name != "arules":
        return find_spec(name) is not None
    command = ["Rscript", "-e", "packageVersion('arules')"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )
