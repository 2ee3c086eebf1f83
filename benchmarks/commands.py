"""A typical line for each command, and the generated sales to run it on."""

import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.plan import CACHE, Call
from benchmarks.runner import in_subprocess

BASKETRY = [sys.executable, "-m", "basketry"]
LINES = [
    "inspect FILE",
    "rules FILE",
    "rules FILE -o out.csv",
    "rules FILE -o out.parquet",
    "rules FILE -o out.xlsx",
    "rules FILE --then 'premium*'",
    "itemsets FILE",
    "itemsets FILE --kind closed",
    "pairs FILE",
    "pairs FILE --apart",
    "explain FILE --if 'tortilla chips' --then salsa",
    "impact FILE --of 'tortilla chips'",
    "compare FILE --by store",
    "recount RULES FILE",
    "recommend FILE --have salsa",
    "recommend FILE --each-item -o out.csv",
    "recommend FILE --backtest",
    "themes FILE",
    "later FILE",
    "sequences FILE",
    "report FILE -o out.html",
]


def sales(n_baskets: int, n_products: int, mean_size: int) -> Path:
    """Return a file of order lines with every column, beside one of its rules."""
    path = CACHE / f"sales-{n_baskets}-{n_products}-{mean_size}.csv"
    if not _rules_of(path).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # In a process of its own, since a child's peak memory starts from its parent's.
        shape = {"n_baskets": n_baskets, "n_products": n_products, "mean_size": mean_size}
        in_subprocess(Call("generating.orders", {"path": path, "bare": False, **shape}), 2)
        saving = [*BASKETRY, "rules", path, "-o", _rules_of(path)]
        subprocess.run(saving, check=True, capture_output=True)
    return path


def command(line: str, path: Path) -> list[str]:
    """Return the process that runs one of `LINES` on a file from `sales`."""
    files = {"FILE": path, "RULES": _rules_of(path)}
    return [*BASKETRY, *(str(files.get(word, word)) for word in shlex.split(line))]


def _rules_of(path: Path) -> Path:
    return path.with_suffix(".rules.parquet")
