"""Compiling every kernel ahead of its first use, by running each feature on a little data."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

import basketry as bk
from basketry.errors import BasketryError
from basketry.kernels import cache
from basketry.kernels.arrays import Sets, offsets_of
from basketry.kernels.shards import Cuts, list_cuts, merge_cuts
from basketry.model.baskets import Baskets
from basketry.model.labels import Labels
from basketry.options.running import RunOptions

_ITEM, _OTHER = "tortilla chips", "salsa"


def compile_kernels(options: RunOptions) -> Path:
    """Compile every kernel that the cache lacks, and return the cache's folder."""
    if (folder := cache.writable_folder()) is None:
        raise BasketryError(
            "No cache folder can be written, so the kernels could not be kept.",
            "Set NUMBA_CACHE_DIR to a folder that can be written.",
        )
    running = options.given()
    with TemporaryDirectory() as name:
        _read_each_layout(Path(name), running)
        _run_each_feature(Path(name), running)
    _cut_as_spark_does()
    if cache.failures:
        raise OSError(f"Not every kernel could be kept ({cache.failures[0]}).")
    return folder


def compile_after_the_search() -> None:
    """Compile the kernels that judge and rank rules, but none that reads or searches."""
    plain = _make_up_baskets()
    rows = np.arange(len(plain), dtype=np.int32)
    visits = replace(
        plain,
        customers=rows // 4,
        stores=rows % 2,
        times=pl.Series(rows).cast(pl.Date).cast(pl.Datetime),
        amounts=np.ones(plain.n_entries),
    )
    for baskets in (plain, visits):
        bk.mine_rules(baskets, min_count=5, algorithm="brute", threads=1)


def _make_up_baskets() -> Baskets:
    """Return baskets in which the last two items go together, and the three before them do too."""
    is_held = np.random.default_rng(0).random((2_000, 10)) < np.linspace(0.6, 0.15, 10)
    is_held[:, -2] |= is_held[:, -1]
    is_held[:, -5] |= is_held[:, -4] & is_held[:, -3]
    return Baskets(
        rows=Sets(offsets_of(is_held.sum(axis=1)), is_held.nonzero()[1].astype(np.uint32)),
        labels=Labels(pl.int_range(is_held.shape[1], eager=True)),
        item_counts=is_held.sum(axis=0),
    )


def _read_each_layout(folder: Path, running: dict[str, Any]) -> None:
    for text in (
        "order,item\n2,tea\n1,jam\n2,jam\n",
        "tea,jam\ntea\njam,bun,tea\n",
        'order,items\n1,"tea,jam"\n2,"tea,bun"\n',
        "tea,jam\n1,0\n1,1\n",
    ):
        (folder / "sales.csv").write_text(text)
        bk.read(folder / "sales.csv", **running)


def _run_each_feature(folder: Path, running: dict[str, Any]) -> None:
    lines = bk.datasets.shop(4_000, **bk.datasets.EVERYTHING).lines
    baskets = bk.read(lines, category="category", revenue="line_total", context="store", **running)
    few = {"min_count": 20, **running}
    for algorithm in ("eclat", "fpgrowth", "apriori"):
        bk.mine_itemsets(baskets, algorithm=algorithm, **few)
    bk.mine_itemsets([list(range(999))] * 2, kind="closed", **running)
    rules = bk.mine_rules(baskets, measures=["fisher_p", "improvement", "hyper_lift"], **few)
    bk.mine_rules(baskets, across="category", **few)
    bk.mine_pairs(bk.datasets.shop(20_000, n_products=2_000, skew=0.5).lines, **running)
    rules.matches(baskets)
    bk.mine_pairs(baskets, apart=True, **running)
    bk.explain(baskets, _ITEM, _OTHER, **running)
    bk.impact(baskets, _ITEM, **running)
    bk.compare(baskets, "store", **few)
    bk.recount(rules, baskets, **running)
    bk.recommend(rules, have=_ITEM, **running)
    bk.recommend(baskets, each_item=True, **running)
    bk.backtest(baskets, **running)
    bk.mine_sequences(baskets, **few)
    bk.mine_sequences(baskets, max_gap=30, **few)
    bk.mine_later(baskets, **running)
    bk.report(baskets, folder / "report.html", **few)


def _cut_as_spark_does() -> None:
    """Run the kernels of Spark's executors, which need no Spark, on no rows."""
    longs, ints = np.empty(0, np.int64), np.zeros(1, np.int32)
    rows, cuts = Sets(np.zeros(1, np.int64), np.empty(0, np.uint32)), Cuts(longs, longs)
    list_cuts(rows, ints, False, longs, longs, cuts)
    merge_cuts(rows.item_ids, cuts, longs, ints, rows, longs)
