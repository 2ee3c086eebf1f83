"""Rules on Spark against MLlib's FPGrowth, and how time and shuffle grow with the baskets.

    python -m benchmarks.spark retail | generated | scaling | shards

Each part takes under four minutes on two cores. Both sides run on one warm cluster, from the same
cached DataFrame of arrays. A time is reported only for an answer that equals the one found on a
single machine. Retail needs BASKETRY_DATA.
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
from basketry.spark.session import open_session, without_pyspark_warnings
from benchmarks import digests
from benchmarks.plan import Answer

#: For each part, its most baskets and its support. At 0.001 MLlib does not finish.
PARTS = {
    "retail": (0, 0.0),
    "generated": (3_000_000, 0.015),
    "scaling": (6_000_000, 0.001),
    "shards": (3_000_000, 0.001),
}
MIN_CONFIDENCE = 0.5
ORDER_COLUMNS = {"basket": "order", "item": "product"}
BILLION = 10**9
#: With this many shards, nearly every item of a basket already goes to a different one.
MANY_SHARDS = 200


class Run(NamedTuple):
    seconds: float
    shuffle_bytes: int


def shop_lines(n_baskets: int) -> pl.DataFrame:
    """Return order lines with a customer, a date and a store, so that every test is made."""
    shape = {"n_products": 5_000, "n_customers": n_baskets // 20, "mean_size": 8}
    lines = bk.datasets.shop(n_baskets, seed=1, **shape).lines
    codes = pl.col("product", "store").to_physical().cast(pl.Int32)
    return lines.select("order", codes, "customer", "date")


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

    def on_lines(self, n_baskets: int, min_support: float) -> Callable[[str], Run]:
        """Store generated order lines, and return what mines them and prints a row of figures."""
        lines, start = shop_lines(n_baskets), time.perf_counter()
        baskets = bk.read(lines, **ORDER_COLUMNS)
        count = count_for_support(min_support, n_baskets=n_baskets)
        local = bk.mine_rules(baskets, min_count=count, min_confidence=MIN_CONFIDENCE)
        alone, frame, n_lines = f"{time.perf_counter() - start:.2f}", self.stored(lines), len(lines)

        def mine(name: str) -> Run:
            run = self.ours(frame, local, **ORDER_COLUMNS)
            if name:
                print(scaling_row(name, n_baskets, n_lines, run, alone), flush=True)
            return run

        return mine

    def scale(self, largest: int, min_support: float) -> None:
        sizes = [largest // 8, largest // 4, largest // 2, largest]
        runs = [self.on_lines(size, min_support)(f"{size:,}") for size in sizes]
        slope, fixed = np.polyfit(sizes, [run.seconds for run in runs], 1)
        print(f"\nFitted line: {fixed:.1f} s and {slope * 1e6:.2f} µs a basket.")
        self.estimate("lower", slope, runs[-1].shuffle_bytes / largest)

    def in_many_shards(self, n_baskets: int, min_support: float) -> None:
        deal_roots, mine = search.deal_roots, self.on_lines(n_baskets, min_support)
        with mock.patch.object(
            search, "deal_roots", lambda loads, _: deal_roots(loads, MANY_SHARDS)
        ):
            run = mine(f"{n_baskets:,} in {MANY_SHARDS} shards")
        self.estimate("upper", run.seconds / n_baskets, run.shuffle_bytes / n_baskets)

    def estimate(self, end: str, seconds_each: float, bytes_each: float) -> None:
        hours = BILLION * seconds_each * self.session.sparkContext.defaultParallelism / 3600
        print(
            f"The {end} estimate for a billion such baskets: {hours:.1f} core-hours and "
            f"{bytes_each * BILLION / 1e9:.0f} GB of shuffle."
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
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--master", default="local-cluster[2,1,3072]", help="a local master")
    parser.add_argument("--baskets", type=int, help="of the largest generated set")
    parser.add_argument("--support", type=float, help="for the generated sets")
    parser.add_argument("--timeout", type=float, default=150, help="seconds for a run of MLlib")
    asked = parser.parse_args()
    if asked.part == "retail" and "BASKETRY_DATA" not in os.environ:
        parser.error("retail needs BASKETRY_DATA")
    n_baskets = asked.baskets or PARTS[asked.part][0]
    support = asked.support or PARTS[asked.part][1]
    is_race = asked.part in ("retail", "generated")

    with (
        tempfile.TemporaryDirectory() as folder,
        without_pyspark_warnings(),
        open_session(asked.master, **{"spark.executor.memory": "3g"}) as session,
    ):
        bench = Bench(session, Path(folder), 3 if is_race else 1, asked.timeout)
        print(f"Spark {session.version} on {asked.master}; confidence {MIN_CONFIDENCE}.\n")
        if is_race:
            bench.compare("warm-up", shop_lists(30_000), 30 if asked.part == "retail" else 300)
            print("| Data | Baskets | Count | Rules | basketry, s | MLlib, s | Times faster |")
            print("|---|---|---|---|---|---|---|", flush=True)
        else:
            bench.on_lines(100_000, support)("")
            print("| Baskets | Order lines | Seconds | µs a basket | Shuffle bytes a basket "
                  "| Seconds without Spark |\n|---|---|---|---|---|---|")  # fmt: skip
        if asked.part == "retail":
            print(bench.compare("retail", retail_lists(), 9))
        elif asked.part == "generated":
            count = count_for_support(support, n_baskets=n_baskets)
            print(bench.compare("generated", shop_lists(n_baskets), count))
        elif asked.part == "scaling":
            bench.scale(n_baskets, support)
        else:
            bench.in_many_shards(n_baskets, support)


if __name__ == "__main__":
    main()
