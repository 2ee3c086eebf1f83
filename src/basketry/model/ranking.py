"""Raw rows of codes become rows of item ids, with the commonest item first."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs, Sets, offsets_of
from basketry.kernels.entries import SLACK, Tally, sort_rows, tally_rows

_THREAD_ENTRIES = 2**16
_TASK_ENTRIES = 2**22
_STAGE = "Sorting baskets"


class Ranked(NamedTuple):
    """Rows of item ids, with the item that each id stands for and its count."""

    rows: Sets
    items: Longs
    counts: Longs


def rank_items(
    raw: Sets,
    item_of: Ids,
    n_items: int,
    weights: Longs | None,
    job: Job,
    *,
    is_ranked: bool = False,
) -> Ranked:
    """Rank the items by count, then by number, and sort each row.

    Code `c` of `raw` stands for item `item_of[c]`, or for none if that is `n_items`. A row may hold
    an item more than once. An item that no row holds gets no id. If the items are
    ranked already, each one's number is its id.
    """
    parts = split_rows(raw.offsets, job.threads)
    sizes = np.empty(raw.n_sets, np.int64)

    def tally(part: slice) -> tuple[Longs, Ids]:
        rows = Sets(raw.offsets[part.start : part.stop + 1], raw.item_ids)
        counts, last_row = np.zeros(n_items + 1, np.int64), np.full(n_items + 1, -1, np.int64)
        items = np.empty(rows.offsets[-1] - rows.offsets[0] + SLACK, np.uint32)
        row_weights = sizes[:0] if weights is None else weights[part]
        tally_rows(rows, item_of, row_weights, Tally(counts, last_row, sizes[part], items))
        return counts[:-1], items

    tallies = job.map(tally, parts, _STAGE)
    counts = sum((counts for counts, _ in tallies), np.zeros(n_items, np.int64))
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranked = np.arange(n_items) if is_ranked else ranked
    id_of = np.zeros(n_items, np.uint32)
    id_of[ranked] = np.arange(len(ranked))
    offsets = offsets_of(sizes)
    item_ids = np.empty(offsets[-1], np.uint32)

    def sort(turn: int) -> None:
        part, bits = parts[turn], np.zeros(len(ranked) // 64 + 1, np.uint64)
        out = item_ids[offsets[part.start] : offsets[part.stop]]
        sort_rows(sizes[part], tallies[turn][1], id_of, bits, out)

    job.map(sort, range(len(parts)), _STAGE)
    return Ranked(Sets(offsets, item_ids), ranked, counts[ranked])


def split_rows(offsets: Longs, threads: int, most: int = 2**10) -> list[slice]:
    """Cut rows into runs with about equal entries: one for each thread, if there is enough work."""
    n_entries = int(offsets[-1])
    n_parts = max(
        1, min(threads, n_entries // _THREAD_ENTRIES), min(most, n_entries // _TASK_ENTRIES)
    )
    cuts = np.searchsorted(offsets, np.arange(1, n_parts) * n_entries // n_parts).tolist()
    return [slice(*ends) for ends in pairwise([0, *cuts, len(offsets) - 1])]
