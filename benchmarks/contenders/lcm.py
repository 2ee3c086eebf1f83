"""LCM 5.3, Takeaki Uno's miner in C. It has one thread, reads numbers, and writes a file."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks import digests
from benchmarks.plan import Answer, Data, Trial

_COMMANDS = {"all": "F_f", "closed": "C_f", "maximal": "M_f"}


def itemsets(data: Data, min_count: int, kind: str = "all") -> Trial:
    out = Path(tempfile.mkdtemp(), "itemsets")
    command = ["lcm", _COMMANDS[kind], "-l", "1", data.path, str(min_count), out]

    def answer(_: object) -> Answer:
        # A line is the items, then the count in brackets.
        rows = [line.split() for line in out.read_text().splitlines()]
        sums = digests.sums_of_sets(row[:-1] for row in rows)
        n_baskets = len(data.path.read_bytes().splitlines())
        return digests.of_itemsets(sums, [int(row[-1].strip("()")) for row in rows], n_baskets)

    return Trial(lambda: subprocess.run(command, capture_output=True), answer)
