"""Whole processes, from start to exit."""

import csv
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.plan import Answer, Data, Trial


def python(words: Sequence[str], cold: bool = False, **files: Data) -> Trial:
    """Run Python in an empty folder. A word that names one of `files` stands for its path."""
    folder = Path(tempfile.mkdtemp())
    command = [sys.executable, *(str(files[w].path) if w in files else w for w in words)]

    def run() -> None:
        cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp()} if cold else {}
        subprocess.run(command, cwd=folder, env=os.environ | cache, check=True)

    def answer(_: None) -> Answer:
        if not (folder / "rules.csv").exists():
            return Answer()
        with (folder / "rules.csv").open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        totals = [
            sum(float(row[name]) for row in rows) for name in ("support", "confidence", "lift")
        ]
        return Answer(len(rows), " ".join(f"{total:.5g}" for total in totals))

    return Trial(run, answer, warms_up="basketry" in words and not cold)


def start_up(words: Sequence[str]) -> Trial:
    def answer(_: None) -> Answer:
        command = [sys.executable, "-X", "importtime", *words]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        heavy = re.search(r"\| +(numba|polars)$", imports, re.MULTILINE)
        verdict = f"**missed** by `{words[-1]}`" if heavy else "met"
        return Answer(remark=f"Target, neither Numba nor Polars is loaded: {verdict}.")

    return python(words)._replace(answer=answer)
