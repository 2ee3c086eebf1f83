"""The projected database of the empty sequence, which every search for sequences starts from."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Flags, Longs, Sets, offsets_of
from basketry.kernels.sequences import stack as kernels
from basketry.kernels.sequences.stack import Projection
from basketry.kernels.workspace import Records
from basketry.mining.sequences.histories import Histories
from basketry.model.entries import sets_of_keys, starts_run


class Purchases(NamedTuple):
    """Every customer's purchases as the kernel takes them, with their customers."""

    records: Records
    customers: Longs
    #: Whether it is the first record of its customer and item.
    is_first: Flags


def purchases_of(histories: Histories, min_count: int) -> Purchases:
    """Return the purchases of the items that have `min_count` customers."""
    kept = np.flatnonzero((histories.buyers >= min_count).take(histories.visits.item_ids))
    visits = histories.entry_visits.take(kept)
    customers = histories.customers.take(visits)
    starts, lengths = histories.offsets.take(customers), np.diff(histories.offsets).take(customers)
    # Sorting values is several times quicker than sorting positions, so one key holds the
    # customer, the item and the visit. No entry leaves its customer's part of the array.
    bases = starts * histories.n_items
    keys = np.sort(bases + histories.visits.item_ids.take(kept) * lengths + (visits - starts))
    item_ids, places = np.divmod(keys - bases, lengths)
    is_first = starts_run(customers, item_ids)
    heads = np.flatnonzero(is_first | starts_run(places >> 6))
    records = np.empty(len(heads), kernels.PURCHASE)
    records["item_id"], records["word"] = item_ids.take(heads), places.take(heads) >> 6
    records["visits"] = np.bitwise_or.reduceat((1 << (places & 63)).view(np.uint64), heads)
    return Purchases(records, customers.take(heads), is_first.take(heads))


def project(histories: Histories, purchases: Purchases, item_ids: Longs) -> Projection:
    """Return the projection on `item_ids`, which are numbered by their places there."""
    numbers = np.full(histories.n_items, -1, np.int32)
    numbers[item_ids] = np.arange(len(item_ids))
    kept = np.flatnonzero(numbers.take(purchases.records["item_id"]) >= 0)
    records, customers = purchases.records.take(kept), purchases.customers.take(kept)
    records["item_id"] = numbers.take(records["item_id"])

    rows = np.zeros(histories.n_customers, kernels.ROW)
    bounds = offsets_of(np.bincount(customers, minlength=len(rows)))
    rows["start"], rows["stop"] = bounds[:-1], bounds[1:]
    rows["customer"], rows["first_visit"] = np.arange(len(rows)), histories.offsets[:-1]
    rows["n_words"] = (np.diff(histories.offsets) + 63) >> 6
    # A sequence can start on any visit, so all rows share bitsets in which every bit is set.
    words = np.full(kernels.N_BITSETS * rows["n_words"].max(initial=0), ~np.uint64(0))

    firsts = np.flatnonzero(purchases.is_first.take(kept))
    by_item = np.sort(records["item_id"][firsts].astype(np.int64) << 32 | firsts).astype(np.uint32)
    occurrences = np.empty(len(by_item), kernels.OCCURRENCE)
    occurrences["row"], occurrences["purchase"] = customers.take(by_item), by_item
    extensions, counts = np.empty(len(item_ids), kernels.EXTENSION), histories.buyers[item_ids]
    extensions["item_id"], extensions["kind"] = np.arange(len(item_ids)), kernels.FOLLOWS
    extensions["count"], extensions["start"] = counts, offsets_of(counts)[:-1]
    return Projection(rows, words, records, extensions, occurrences)


def purchases_by_visit(top: Projection, n_visits: int) -> Sets:
    """Return the purchases that each visit is in, counted from its customer's first."""
    rows = np.repeat(top.rows, top.rows["stop"] - top.rows["start"])
    starts = rows["first_visit"] + 64 * top.purchases["word"].astype(np.int64)
    numbers, words = np.arange(len(rows)) - rows["start"], top.purchases["visits"]
    keys = []
    while words.size:
        places = np.bitwise_count(~words & (words - np.uint64(1)))
        keys.append((starts + places) << 32 | numbers)
        words = words & (words - np.uint64(1))
        starts, numbers, words = starts[words != 0], numbers[words != 0], words[words != 0]
    return sets_of_keys(np.sort(np.concatenate(keys)), n_visits)
