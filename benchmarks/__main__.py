"""Time basketry beside its peers, and print the outcome as Markdown.

The public files are found through BASKETRY_DATA; without it, generated ones stand in. A ratio is
the fastest rival's time over basketry's, so higher is better. Memory is the process's peak.
"""

import argparse
import json
import os
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import report
from benchmarks.plan import CACHE, Call, Table
from benchmarks.runner import Row, Runner, in_subprocess
from benchmarks.suites import SUITES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    add(
        "--quick",
        action="store_true",
        help="run each job once; without -k, only the first of a table",
    )
    add("-k", "--jobs", default="", metavar="REGEX", help="run the jobs whose name or title match")
    add("--only-ours", action="store_true", help="reuse the peers' figures from their last run")
    add("--threads", type=int, help="time basketry on this many threads only")
    add("--no-avx512", action="store_true", help="compile the kernels without AVX-512")
    add("--json", type=Path, default=CACHE / "results.json", help="default: %(default)s")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is called {unknown.pop()}; choose from {', '.join(SUITES)}")
    return arguments


def run_table(table: Table, runner: Runner, arguments: argparse.Namespace) -> list[Row]:
    wanted = re.compile(arguments.jobs, re.IGNORECASE)
    jobs = [job for job in table.jobs if wanted.search(f"{table.title}: {job.name}")]
    rows = []
    for job in jobs[:1] if arguments.quick and not arguments.jobs else jobs:
        start = time.perf_counter()
        if row := runner.run(job, table.threads):
            rows.append(row)
            print(
                f"{table.title}: {job.name} ({time.perf_counter() - start:.0f} s)", file=sys.stderr
            )
    return rows


def main() -> int:
    arguments = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    runner = Runner(max_runs=1 if arguments.quick else 5, only_ours=arguments.only_ours)
    if arguments.no_avx512:
        features = in_subprocess(Call("machine.features_without_avx512", {}), 1)
        os.environ["NUMBA_CPU_FEATURES"] = features
    print(in_subprocess(Call("machine.describe", {}), 1), end="\n\n")
    results, start = [], time.perf_counter()
    for table in (table for suite in arguments.suites or SUITES for table in SUITES[suite]()):
        if arguments.threads:
            table = replace(table, threads=(arguments.threads,))
        if rows := run_table(table, runner, arguments):
            results.append((table, rows))
            print(report.markdown(table, rows), end="\n\n", flush=True)
            tables = [report.as_json(*result) for result in results]
            arguments.json.write_text(json.dumps(tables, indent=1))
    print(report.scaling(results))
    print(f"The run took {time.perf_counter() - start:.0f} s.", file=sys.stderr)
    if runner.missing:
        print(f"\nSkipped, as not installed: {', '.join(sorted(runner.missing))}.")
    return 0 if all(report.is_sound(row) for _, rows in results for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
