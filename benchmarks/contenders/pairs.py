"""basketry's pairs, from the file to the finished table."""

from dataclasses import replace

import polars as pl

import basketry as bk
from benchmarks.contenders.ours import THREADS, itemset_answer, read
from benchmarks.plan import Answer, Data, Trial


def ours(data: Data, min_count: int) -> Trial:
    def answer(pairs: bk.Pairs) -> Answer:
        table = pairs.table.select("count", items=pl.concat_list("a", "b"))
        return itemset_answer(replace(pairs, table=table))

    return Trial(
        lambda: bk.mine_pairs(read(data), min_count=min_count, threads=THREADS),
        answer,
        warms_up=True,
    )
