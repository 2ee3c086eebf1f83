"""The miners of sequences. basketry starts from order lines, and effspm from its own format."""

import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import basketry as bk
from benchmarks.contenders.ours import THREADS, read
from benchmarks.plan import Answer, Data, Trial


def ours(data: Data, min_count: int) -> Trial:
    def run() -> bk.Sequences:
        return bk.mine_sequences(read(data), min_count=min_count, threads=THREADS)

    return Trial(run, lambda found: _answer(found.table["sequence"].to_list()), warms_up=True)


def effspm(data: Data, min_count: int) -> Trial:
    """Time HTMiner on a file with a customer a line, and each visit's first item negated."""
    from effspm import HTMiner

    baskets, path = read(data), Path(tempfile.mkdtemp(), "sequences.txt")
    rows = np.repeat(np.arange(len(baskets)), baskets.rows.sizes)
    entries = pl.DataFrame({"customer": baskets.customers, "day": baskets.times.dt.date()})[rows]
    entries = entries.with_columns(item=baskets.rows.item_ids).filter(pl.col("customer") >= 0)
    # HTMiner numbers the frequent items anew and reports those numbers, so they must come first.
    buyers = entries.group_by("item").agg(pl.col("customer").n_unique())
    item_ids = buyers.sort("customer", "item", descending=True)["item"]
    numbers = pl.col("item").unique().replace_strict(item_ids, np.arange(len(item_ids)) + 1)
    text = "-" + numbers.sort().cast(pl.String).str.join(" ")
    visits = entries.group_by("customer", "day").agg(text=text)
    labels = baskets.labels.names.gather(item_ids).to_list()
    lines = visits.group_by("customer").agg(pl.col("text").sort_by("day").str.join(" "))["text"]
    path.write_text("\n".join(lines) + "\n")

    def labelled(pattern: list[int]) -> list[list[Any]]:
        sequence: list[list[Any]] = []
        for item in pattern:
            if item < 0:
                sequence.append([])
            sequence[-1].append(labels[abs(item) - 1])
        return sequence

    return Trial(
        lambda: HTMiner(str(path), minsup=(min_count - 0.5) / len(lines)),
        lambda found: _answer(map(labelled, found["patterns"])),
    )


def _answer(sequences: Iterable[list[list[Any]]]) -> Answer:
    """Digest the sequences of two items or more, since effspm lists no others, nor any counts."""
    texts = [repr(list(map(sorted, each))) for each in sequences if sum(map(len, each)) > 1]
    return Answer(len(texts), sum(zlib.crc32(text.encode()) for text in texts))
