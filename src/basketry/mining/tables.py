"""The steps of building a table of millions of rows: their order, then their lists of items."""

from functools import partial

import numpy as np
import polars as pl

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes, Floats, Ints, Longs, Sets
from basketry.mining.guard import check_memory
from basketry.model.labels import Labels, list_column

STAGE = "Building the table"
ROWS_PER_TASK = 1 << 16
_ROWS_PER_PAIR = 1 << 20


def best_first(scores: Floats, tiers: Bytes | None = None) -> Longs:
    """Return the rows by falling score, NaN last and ties as they came, within rising `tiers`.

    >>> best_first(np.array([1.0, np.nan, 3.0, 1.0, -np.inf])).tolist()
    [2, 0, 3, 4, 1]
    """
    # Integers that rise as the scores fall. Subtracting from 0 leaves no negative zero.
    keys = (0.0 - scores).view(np.int64)
    keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys[np.isnan(scores)] = np.iinfo(np.int64).max
    # Sorting values is several times quicker than sorting positions, so each key gives up its
    # last bits to carry its row. The few that needed those bits are then put right.
    row_bits = (1 << len(keys).bit_length()) - 1
    order = keys & ~row_bits
    order |= np.arange(len(keys))
    order.sort()
    order &= row_bits
    keys = keys[order]
    if (keys[1:] < keys[:-1]).any():
        order = order[np.argsort(keys, kind="stable")]
    if tiers is None:
        return order
    return order[np.argsort(tiers[order], kind="stable")]


def item_lists(sets: Sets, columns: list[Ints], labels: Labels, job: Job) -> list[pl.Series]:
    """Return, for each column of set numbers, those sets as lists of labels."""
    code_of, n_entries = labels.stored, sets.item_ids.size
    n_rows = sum(map(len, columns))
    row_bytes = 8 + code_of.itemsize * n_entries // max(1, sets.n_sets)
    check_memory((n_rows + sets.n_sets) * row_bytes, "table")
    codes = np.empty(n_entries, code_of.dtype)

    def encode(entries: slice) -> None:
        code_of.take(sets.item_ids[entries], out=codes[entries], mode="clip")

    job.map(encode, spans(n_entries, ROWS_PER_TASK), STAGE)
    lists = list_column(sets.offsets, codes)
    # Polars checks each code as it becomes a label, so that is done to whichever lists are fewer.
    is_decoded = n_rows > sets.n_sets
    if is_decoded:
        lists = job.run(partial(labels.decode, lists), STAGE)

    def gather(picks: Ints) -> pl.Series:
        return _gather(lists, picks) if is_decoded else labels.decode(_gather(lists, picks))

    # The parts stay as chunks, which show in the bytes of a file, so threads must not decide them.
    n_parts = 1 if len(columns[0]) < ROWS_PER_TASK else 2 + 2 * (len(columns[0]) // _ROWS_PER_PAIR)
    tasks = [part for picks in columns for part in np.array_split(picks, n_parts)]
    parts = job.map(gather, tasks, STAGE)
    return [pl.concat(parts[column]) for column in spans(len(parts), n_parts)]


def _gather(lists: pl.Series, picks: Ints) -> pl.Series:
    if len(picks) and picks[-1] - picks[0] == len(picks) - 1 and (picks[1:] > picks[:-1]).all():
        return lists.slice(int(picks[0]), len(picks))
    return lists.gather(pl.Series(picks.view(np.uint32)))
