"""basketry's searches, from the file to the finished table."""

from typing import Any

import numpy as np
import polars as pl
from isal import igzip

import basketry as bk
from benchmarks import digests
from benchmarks.plan import Answer, Call, Data, Trial
from benchmarks.worker import invoke

# The runner sets Polars' threads, and basketry's follow them.
THREADS = pl.thread_pool_size()


def read(data: Data, evidence: bool = True) -> bk.Baskets:
    """Read as the command line does, which takes customers and dates only for verdicts."""
    unused = {} if evidence else dict.fromkeys(("customer", "time", "store"), False)
    return bk.read(data.path, **unused | dict(data.options), threads=THREADS)


def rules(data: Data, **options: Any) -> Trial:
    def run() -> bk.Rules:
        return bk.mine_rules(read(data, options.get("evidence", True)), **options, threads=THREADS)

    return Trial(run, lambda found: rule_answer(found.table), warms_up=True)


def itemsets(data: Data, **options: Any) -> Trial:
    def run() -> bk.Itemsets:
        return bk.mine_itemsets(read(data, False), **options, sort=None, threads=THREADS)

    return Trial(run, itemset_answer, warms_up=True)


def pairs(data: Data, **options: Any) -> Trial:
    def answer(found: bk.Pairs) -> Answer:
        lists = found.table.select(pl.concat_list("a", "b")).to_series()
        return digests.of_itemsets(_sums(lists), found.table["count"], found.n_baskets)

    return Trial(
        lambda: bk.mine_pairs(read(data), **options, threads=THREADS), answer, warms_up=True
    )


def floor(job: Call) -> Trial:
    """Do the least that any program must: read the file's bytes, and write the table's once."""
    data, n_bytes = job.arguments["data"], int(invoke(job).run().table.estimated_size())
    buffer = bytearray(1 << 20)

    def run() -> np.ndarray:
        with (igzip.open if data.path.suffix == ".gz" else open)(data.path, "rb") as file:
            while file.readinto(buffer):
                pass
        return np.ones(n_bytes, np.uint8)

    return Trial(run)


def rule_answer(table: pl.DataFrame) -> Answer:
    return digests.of_rules(_sums(table["antecedent"]), _sums(table["consequent"]), table["count"])


def itemset_answer(found: bk.Itemsets) -> Answer:
    return digests.of_itemsets(_sums(found.table["items"]), found.table["count"], found.n_baskets)


def _sums(lists: pl.Series) -> digests.Sums:
    items = lists.explode(empty_as_null=False)
    if not isinstance(items.dtype, pl.Enum):
        labels = items.unique().sort()
        return digests.sums_of_codes(
            lists.list.len().to_numpy(), labels.search_sorted(items), labels
        )
    codes = items.to_physical().to_numpy()
    return digests.sums_of_codes(lists.list.len().to_numpy(), codes, items.dtype.categories)
