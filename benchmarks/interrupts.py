"""Press Ctrl-C at moments spread over each command's run, and time how soon it ends.

A command passes if it always ends within a second, with status 130, no traceback and no file left.
"""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import LINES, command, sales

_MOST_SECONDS = 1
# Until then the interpreter is starting, and no code of the program has run.
_FIRST_MOMENT = 0.1


class Stop(NamedTuple):
    moment: float
    seconds: float
    fault: str


def start(words: list[str], folder: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        words,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        # A benchmark run in the background inherits a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def time_whole_run(words: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder, start(words, folder) as run:
        began = time.perf_counter()
        said = run.communicate()[1]
        if run.returncode:
            raise RuntimeError(said.decode())
        return time.perf_counter() - began


def interrupt(words: list[str], moment: float) -> Stop | None:
    """Return what came of Ctrl-C at that moment, or None if the command had finished."""
    with tempfile.TemporaryDirectory() as folder, start(words, folder) as run:
        time.sleep(moment)
        run.send_signal(signal.SIGINT)
        pressed = time.perf_counter()
        said = run.communicate()[1]
        seconds = time.perf_counter() - pressed
        faults = {
            "a traceback": re.search(rb"Traceback|panicked|Exception ignored", said),
            f"status {run.returncode}": run.returncode not in (0, 130, -signal.SIGINT),
            "a file left": any(Path(folder).glob(".*")),
            "too slow": seconds > _MOST_SECONDS,
        }
    fault = ", ".join(name for name, is_there in faults.items() if is_there)
    return Stop(moment, seconds, fault) if run.returncode or fault else None


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interrupts", description=__doc__)
    parser.add_argument("-k", default="", metavar="REGEX", help="run the commands that match")
    parser.add_argument("--moments", type=int, default=12, help="for each command")
    parser.add_argument("--baskets", type=int, default=500_000)
    parser.add_argument("--products", type=int, default=100_000)
    arguments = parser.parse_args()
    path = sales(arguments.baskets, arguments.products, mean_size=8)
    print("| Command | Whole run | Slowest stop | Faults |\n|---|--:|--:|---|")
    has_faults = False
    for line in filter(re.compile(arguments.k).search, [*LINES, "demo", "compile"]):
        words = command(line, path)
        # The first run may compile.
        whole = min(time_whole_run(words) for _ in range(2))
        step = (whole - _FIRST_MOMENT) / arguments.moments
        tried = (interrupt(words, _FIRST_MOMENT + n * step) for n in range(arguments.moments))
        stops = [stop for stop in tried if stop]
        faults = "; ".join(f"{stop.fault} at {stop.moment:.1f} s" for stop in stops if stop.fault)
        slowest = max(stop.seconds for stop in stops)
        print(f"| `{line}` | {whole:.1f} s | {slowest:.2f} s | {faults or 'None'} |", flush=True)
        has_faults |= bool(faults)
    return int(has_faults)


if __name__ == "__main__":
    sys.exit(main())
