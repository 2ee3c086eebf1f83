"""Show how each command's time and memory grow with ten times the baskets, products or length.

Time is the processor time, and memory the peak, beyond those of the same command on a tiny shop.
Ten times the baskets or the products should cost at most about ten times as much. Baskets ten times
as long hold a hundred times the pairs.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

import basketry as bk
from benchmarks.commands import LINES, command, sales

_TINY = {"n_baskets": 500, "n_products": 300, "mean_size": 5}
_BASE = {"n_baskets": 100_000, "n_products": 10_000, "mean_size": 5}
# Below these, a difference between two processes is noise.
_LEAST_COST = np.array([0.1, 20])


def cost(line: str, shape: dict[str, int]) -> np.ndarray:
    """Return the processor seconds and the peak megabytes of a command."""
    words = command(line, sales(**shape))
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(words, cwd=folder, **quiet) as run:
            _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise RuntimeError(f"{words} failed")
    return np.array([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])


def print_commands(wanted: Callable[[str], object]) -> None:
    print("| Command | Base | 10 x baskets | 10 x products | 10 x length |\n|---|--:|--:|--:|--:|")
    shapes = [_BASE, *(_BASE | {name: 10 * value} for name, value in _BASE.items())]
    for line in filter(wanted, LINES):
        cost(line, _BASE)  # This one may compile.
        fixed = cost(line, _TINY)
        base, *others = (np.maximum(cost(line, shape) - fixed, _LEAST_COST) for shape in shapes)
        growth = ["{:.1f}, {:.1f}".format(*other / base) for other in others]
        print(
            f"| `{line}` | {base[0]:.1f} s, {base[1]:.0f} MB | {' | '.join(growth)} |", flush=True
        )


def long_baskets(length: int) -> dict[str, list[list[int]]]:
    """Return baskets whose closed sets are as many at any length."""
    halves = np.random.RandomState(0).random_sample((8, 2 * length)) < 0.5
    return {
        "50 equal baskets": [list(range(length))] * 50,
        "8 random halves of the catalogue": [np.flatnonzero(row).tolist() for row in halves],
    }


def print_closed_sets() -> None:
    print("| Closed sets of | 2,000 items a basket | 20,000 | 200,000 |\n|---|--:|--:|--:|")
    cells: dict[str, list[str]] = {}
    for length in (2_000, 20_000, 200_000):
        for name, lists in long_baskets(length).items():
            baskets = bk.read(lists)
            bk.mine_itemsets(baskets, kind="closed", min_count=2)
            began = time.perf_counter()
            bk.mine_itemsets(baskets, kind="closed", min_count=2)
            cells.setdefault(name, []).append(f"{1000 * (time.perf_counter() - began):,.0f} ms")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("-k", default="", metavar="REGEX", help="run the commands that match")
    wanted = re.compile(parser.parse_args().k).search
    print_commands(wanted)
    if wanted("closed"):
        print()
        print_closed_sets()


if __name__ == "__main__":
    sys.exit(main())
