"""Rules on Spark against MLlib's FPGrowth, and how time and shuffle grow with the baskets.

    python -m benchmarks.spark [retail] [generated] [scaling] [--timeout SECONDS]

Both sides run on one warm cluster, from the same cached DataFrame of arrays. A time is reported
only for an answer that equals the one found on a single machine. Retail needs BASKETRY_DATA.
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import polars as pl
from py4j.protocol import Py4JJavaError
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame, SparkSession

import basketry as bk
import basketry.spark as bks
from basketry.mining.thresholds import count_for_support
from basketry.spark import search
from basketry.spark.session import open_session, without_pandas_warning
from benchmarks import digests
from benchmarks.plan import Answer

PARTS = ("retail", "generated", "scaling")
MIN_CONFIDENCE = 0.5
ORDER_COLUMNS = {"basket": "order", "item": "product"}
BILLION = 10**9
#: With this many shards, nearly every item of a basket already goes to a different one.
MANY_SHARDS = 200


class Run(NamedTuple):
    seconds: float
    shuffle_bytes: int


def shop_lines(n_baskets: int) -> pl.DataFrame:
    lines = bk.datasets.shop(n_baskets, n_products=5_000, mean_size=8, seed=1).lines
    return lines.select("order", pl.col("product").to_physical().cast(pl.Int32))


def digest(rules: pl.DataFrame, counts: pl.Series) -> Answer:
    def sums(sets: pl.Series) -> digests.Sums:
        labels, codes = np.unique(sets.explode().to_numpy(), return_inverse=True)
        return digests.sums_of_codes(sets.list.len().to_numpy(), codes, labels.tolist())

    return digests.of_rules(sums(rules["antecedent"]), sums(rules["consequent"]), counts.to_numpy())


class Bench:
    def __init__(self, session: SparkSession, folder: Path, repeats: int, timeout: float) -> None:
        self.session, self.folder, self.repeats, self.timeout = session, folder, repeats, timeout

    def stored(self, frame: pl.DataFrame) -> DataFrame:
        """Return `frame` as Spark reads it from Parquet, in enough files for every core."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        n_files = 2 * self.session.sparkContext.defaultParallelism
        for number, part in enumerate(frame.iter_slices(-(-len(frame) // n_files))):
            part.write_parquet(folder / f"{number}.parquet")
        return self.session.read.parquet(str(folder))

    def shuffled(self) -> int:
        context = self.session.sparkContext._jsc.sc()
        context.listenerBus().waitUntilEmpty()
        executors = context.statusStore().executorList(False)
        return sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))

    def measure(self, work: Callable[[], Any]) -> tuple[Run, Any]:
        before, start = self.shuffled(), time.perf_counter()
        outcome = work()
        seconds = time.perf_counter() - start
        return Run(seconds, self.shuffled() - before), outcome

    def ours(self, frame: DataFrame, local: bk.Rules, **columns: str) -> Run:
        """Return the best of the repeats. Rules have their verdicts, and end on the driver."""
        options = {"min_count": local.settings.min_count, "min_confidence": MIN_CONFIDENCE}
        runs = []
        for _ in range(self.repeats):
            run, found = self.measure(lambda: bks.mine_rules(frame, **columns, **options))
            if found != local:
                raise SystemExit("Spark's rules are not those of one machine.")
            runs.append(run)
        return min(runs)

    def mllib(self, arrays: DataFrame, local: bk.Rules) -> Run | None:
        """Return MLlib's run, or None if it timed out. Its rules may stay on the executors."""
        support = (local.settings.min_count - 0.5) / local.n_baskets
        cached: list[DataFrame] = []

        def mine() -> None:
            model = FPGrowth(minSupport=support, minConfidence=MIN_CONFIDENCE).fit(arrays)
            # Left to itself, MLlib would mine the itemsets twice to form the rules.
            cached.append(model.freqItemsets.cache())
            cached.append(model.associationRules.cache())
            cached[-1].count()

        timer = threading.Timer(self.timeout, self.session.sparkContext.cancelAllJobs)
        timer.start()
        try:
            run, _ = self.measure(mine)
            timer.cancel()
            theirs = pl.DataFrame(cached[-1].toArrow())
        except Py4JJavaError as error:
            if "cancel" not in str(error):
                raise
            return None
        finally:
            timer.cancel()
            for frame in cached:
                frame.unpersist(blocking=True)
        counts = (theirs["support"] * local.n_baskets).round()
        if digest(theirs, counts) != digest(local.table, local.table["count"]):
            raise SystemExit("MLlib's rules are not ours.")
        return run

    def compare(self, name: str, lists: pl.Series, min_count: int) -> str:
        frame = lists.to_frame("items")
        local = bk.mine_rules(frame, min_count=min_count, min_confidence=MIN_CONFIDENCE)
        arrays = self.stored(frame).cache()
        arrays.count()
        ours, theirs = self.ours(arrays, local, items="items"), self.mllib(arrays, local)
        arrays.unpersist(blocking=True)
        seconds, over = (theirs.seconds, "") if theirs else (self.timeout, "over ")
        return (
            f"| {name} | {len(lists):,} | {min_count:,} | {len(local):,} | {ours.seconds:.2f} "
            f"| {over}{seconds:.1f} | {over}{seconds / ours.seconds:.1f} |"
        )

    def scale(self, sizes: list[int], min_support: float) -> None:
        print("\n| Baskets | Order lines | Seconds | µs a basket | Shuffle bytes a basket "
              "| Seconds without Spark |\n|---|---|---|---|---|---|")  # fmt: skip
        runs = []
        for n_baskets in sizes:
            lines, start = shop_lines(n_baskets), time.perf_counter()
            baskets = bk.read(lines, **ORDER_COLUMNS)
            count = count_for_support(min_support, n_baskets=n_baskets)
            local = bk.mine_rules(baskets, min_count=count, min_confidence=MIN_CONFIDENCE)
            alone = f"{time.perf_counter() - start:.2f}"
            frame = self.stored(lines)
            runs.append(self.ours(frame, local, **ORDER_COLUMNS))
            print(scaling_row(f"{n_baskets:,}", n_baskets, len(lines), runs[-1], alone), flush=True)

        deal_roots = search.deal_roots
        with mock.patch.object(
            search, "deal_roots", lambda loads, _: deal_roots(loads, MANY_SHARDS)
        ):
            self.repeats = 1
            wide = self.ours(frame, local, **ORDER_COLUMNS)
        print(
            scaling_row(f"{n_baskets:,} in {MANY_SHARDS} shards", n_baskets, len(lines), wide, "")
        )
        cores = self.session.sparkContext.defaultParallelism
        slope, fixed = np.polyfit(sizes, [run.seconds for run in runs], 1)
        low, high = (BILLION * each * cores / 3600 for each in (slope, wide.seconds / n_baskets))
        least, most = (run.shuffle_bytes / n_baskets * BILLION / 1e9 for run in (runs[-1], wide))
        print(
            f"\nFitted line: {fixed:.1f} s and {slope * 1e6:.2f} µs a basket, on {cores} cores.\n"
            f"Estimate for a billion such baskets: {low:.1f} to {high:.1f} core-hours and "
            f"{least:.0f} to {most:.0f} GB of shuffle. The upper figures are the likelier."
        )


def scaling_row(name: str, n_baskets: int, n_lines: int, run: Run, alone: str) -> str:
    return (
        f"| {name} | {n_lines:,} | {run.seconds:.2f} | {run.seconds / n_baskets * 1e6:.2f} "
        f"| {run.shuffle_bytes / n_baskets:.0f} | {alone} |"
    )


def shop_lists(n_baskets: int) -> pl.Series:
    return shop_lines(n_baskets).group_by("order", maintain_order=True).agg("product")["product"]


def retail_lists() -> pl.Series:
    baskets = bk.read(Path(os.environ["BASKETRY_DATA"], "fimi", "retail.dat.gz"))
    return baskets.labels.lists(baskets.rows).cast(pl.List(pl.String)).cast(pl.List(pl.Int32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--master", default="local-cluster[2,1,3072]", help="a local master")
    parser.add_argument("--baskets", type=int, default=3_000_000, help="the largest generated set")
    parser.add_argument("--support", type=float, default=0.001, help="for the generated sets")
    parser.add_argument("--repeats", type=int, default=3, help="of basketry; MLlib runs once")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for a run of MLlib")
    asked = parser.parse_args()
    parts = set(asked.parts or PARTS)
    if unknown := parts - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    if "retail" in parts and "BASKETRY_DATA" not in os.environ:
        print("BASKETRY_DATA is not set, so retail is left out.")
        parts.remove("retail")

    with (
        tempfile.TemporaryDirectory() as folder,
        without_pandas_warning(),
        open_session(asked.master, **{"spark.executor.memory": "3g"}) as session,
    ):
        bench = Bench(session, Path(folder), asked.repeats, asked.timeout)
        bench.compare("warm-up", shop_lists(30_000), 30)
        print(f"Spark {session.version} on {asked.master}; confidence {MIN_CONFIDENCE}.")
        if parts - {"scaling"}:
            print("\n| Data | Baskets | Count | Rules | basketry, s | MLlib, s | Times faster |")
            print("|---|---|---|---|---|---|---|")
        if "retail" in parts:
            print(bench.compare("retail", retail_lists(), 9), flush=True)
        if "generated" in parts:
            count = count_for_support(asked.support, n_baskets=asked.baskets)
            print(bench.compare("generated", shop_lists(asked.baskets), count), flush=True)
        if "scaling" in parts:
            bench.scale([asked.baskets // 4, asked.baskets // 2, asked.baskets], asked.support)


if __name__ == "__main__":
    main()
