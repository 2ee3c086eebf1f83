"""Raw rows of codes become baskets, whose item ids put the commonest item first."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.errors import BasketryError
from basketry.host.memory import allocate
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Ids, Longs, Sets, offsets_of, with_slack
from basketry.kernels.entries import Tally, sort_rows, tally_rows
from basketry.kernels.order_lines import add_amounts
from basketry.model.baskets import MAX_BASKETS, MAX_ENTRIES, Baskets
from basketry.model.entries import take_amounts
from basketry.model.labels import Labels, take
from basketry.reading.columns import rank_values

_THREAD_ENTRIES = 2**16
_TASK_ENTRIES = 2**22
_STAGE = "Sorting baskets"
#: The fields of `Baskets`, apart from the weights, that have a value for each row.
BY_ROW = ("ids", "context", "customers", "stores", "times")


class Ranked(NamedTuple):
    """Rows of item ids, with the item that each id stands for and its count."""

    rows: Sets
    items: Longs
    counts: Longs


def build_baskets(
    offsets: NDArray[np.integer],
    codes: NDArray[np.integer],
    labels: pl.Series,
    weights: NDArray[np.integer] | None = None,
    *,
    item_codes: pl.Series | None = None,
    prices: pl.Series | None = None,
    categories: pl.Series | None = None,
    job: Job | None = None,
) -> Baskets:
    """Build baskets from raw rows: row `i` holds `labels[codes[offsets[i]:offsets[i + 1]]]`.

    A row may be in any order and may repeat an item. Equal labels are one item, a null label is no
    item, and a label in no row is dropped. The keyword series run parallel to `labels`.

    >>> tea_and_jam = pl.Series(["tea", "jam"])
    >>> build_baskets(np.array([0, 3, 4]), np.array([0, 1, 0, 1]), tea_and_jam).items
    ['jam', 'tea']
    """
    n_baskets = len(offsets) - 1 if weights is None else weights.sum(dtype=np.float64)
    if n_baskets > MAX_BASKETS or len(codes) > MAX_ENTRIES:
        raise BasketryError(
            f"The limit is {MAX_BASKETS:,} baskets and as many entries, "
            f"got {n_baskets:,.0f} and {len(codes):,}.",
            "Mine a part of the data, or use basketry.spark.",
        )
    labels = labels.cast(pl.Int64 if labels.dtype.is_integer() else pl.String).rename("item")
    n_labels = len(labels)
    item_of = rank_values(labels)
    raw = Sets(np.require(offsets, np.int64, ["C", "W"]), np.require(codes, np.uint32, ["C", "W"]))
    row_weights = None if weights is None else np.require(weights, np.int64, ["C", "W"])
    n_items = int(item_of.max()) + (not labels.has_nulls()) if n_labels else 0
    ranked = rank_items(raw, item_of, n_items, row_weights, job or Job())
    code_of = np.empty(n_labels + 1, np.uint32)
    code_of[item_of] = np.arange(n_labels)
    shown = code_of[ranked.items]
    return Baskets(
        rows=ranked.rows,
        labels=Labels(
            take(labels, shown),
            None if item_codes is None else take(item_codes, shown),
            ranked.items,
        ),
        item_counts=ranked.counts,
        weights=row_weights,
        prices=None if prices is None else prices.gather(shown),
        categories=None if categories is None else categories.gather(shown),
    )


def take_baskets(
    baskets: Baskets, rows: NDArray[np.integer] | Flags, job: Job | None = None
) -> Baskets:
    """Return the rows at these positions, or with a true flag, with their items ranked anew."""
    positions = np.arange(baskets.rows.n_sets)[rows]
    chosen = baskets.rows.take(positions)
    subset = build_baskets(
        *chosen,
        baskets.labels.names,
        None if baskets.weights is None else baskets.weights[positions],
        item_codes=baskets.labels.codes,
        prices=baskets.prices,
        categories=baskets.categories,
        job=job,
    )
    by_row = ((name, getattr(baskets, name)) for name in BY_ROW)
    taken = {name: values[positions] for name, values in by_row if values is not None}
    if baskets.amounts is not None or baskets.levels is not None:
        new_ids = subset.labels.index.match(baskets.labels.names)
        taken["levels"] = baskets.levels and baskets.levels.renumbered(new_ids, len(subset.labels))
    if baskets.amounts is not None:
        paid = take_amounts(baskets.rows, baskets.amounts, positions)
        entries = Sets(chosen.offsets, new_ids[chosen.item_ids])
        taken["amounts"] = move_amounts(paid, entries, subset.rows)
    return replace(subset, audit=baskets.audit, paths=baskets.paths, **taken)


def move_amounts(paid: Floats, entries: Sets, rows: Sets) -> Floats:
    """Return the amounts of `rows`, given those of the same rows' `entries` in any order."""
    amounts = np.zeros(len(rows.item_ids))
    row_of = np.repeat(np.arange(entries.n_sets, dtype=np.uint32), entries.sizes)
    add_amounts(rows, row_of, entries.item_ids, paid, amounts)
    return amounts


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
    sizes = allocate(raw.n_sets, np.int64)

    def tally(part: slice) -> tuple[Longs, Ids]:
        rows = Sets(raw.offsets[part.start : part.stop + 1], raw.item_ids)
        counts, last_row = np.zeros(n_items + 1, np.int64), np.full(n_items + 1, -1, np.int64)
        items = with_slack(rows.offsets[-1] - rows.offsets[0], np.uint32)
        row_weights = sizes[:0] if weights is None else weights[part]
        tally_rows(rows, item_of, row_weights, Tally(counts, last_row, sizes[part], items))
        return counts[:-1], items

    tallies = job.map(tally, parts, _STAGE)
    counts = sum((counts for counts, _ in tallies), np.zeros(n_items, np.int64))
    ranked = np.sort(np.arange(n_items) - (counts << 32))[: np.count_nonzero(counts)] & 0xFFFFFFFF
    ranked = np.arange(n_items) if is_ranked else ranked
    id_of = np.zeros(n_items, np.uint32)
    id_of[ranked] = np.arange(len(ranked))
    offsets = offsets_of(sizes)
    item_ids = allocate(offsets[-1], np.uint32)

    def sort(turn: int) -> None:
        part, bits = parts[turn], np.zeros(len(ranked) // 64 + 1, np.uint64)
        out = item_ids[offsets[part.start] : offsets[part.stop]]
        sort_rows(sizes[part], tallies[turn][1], id_of, bits, out)

    job.map(sort, range(len(parts)), _STAGE)
    return Ranked(Sets(offsets, item_ids), ranked, counts[ranked])


def split_rows(offsets: Longs, threads: int, most: int = 2**10) -> list[slice]:
    """Cut rows into runs with about equal entries: one for each thread, if there is enough work."""
    n_entries = int(offsets[-1])
    n_rounds = 1 + n_entries // (threads * _TASK_ENTRIES)
    n_parts = max(1, min(threads * n_rounds, n_entries // _THREAD_ENTRIES, most))
    cuts = np.searchsorted(offsets, np.arange(1, n_parts) * n_entries // n_parts).tolist()
    return [slice(*ends) for ends in pairwise([0, *cuts, len(offsets) - 1])]
