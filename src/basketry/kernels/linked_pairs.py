"""The pairs of items that are together more than chance and basket size allow."""

import math
from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ids, Longs, Sets
from basketry.kernels.chance import Bands, expect_pair
from basketry.kernels.jit import kernel, routine, step
from basketry.kernels.machine import poll, prefetch
from basketry.kernels.postings import LOOKAHEAD, Postings, prefetch_row, set_at
from basketry.kernels.tails import log_binomial_tail, log_far_tail, log_tail_bound

# About this many cells can be cleared in the time that it takes to read one entry.
_CELLS_PER_ENTRY = 32


class Sieve(NamedTuple):
    """What a pair must pass: Fisher's test and, if `is_sized`, the size test."""

    bands: Bands
    item_counts: Longs
    n_baskets: int
    is_sized: bool
    min_count: int
    log_level: float
    #: The square of the normal score that has this level.
    z_squared: float
    #: A log p at or below this passes everything, so it need not be exact.
    log_sure: float


class Pairs(NamedTuple):
    """Pairs of item ids, with the baskets that they share."""

    rarer: Ids
    commoner: Ids
    counts: Longs


@routine
def _weigh_pair(sieve: Sieve, rarer: Any, commoner: Any, count: Any) -> tuple[float, float, float]:
    """Return E, log p of the size test, and the larger of that and Fisher's.

    A log p that is above the level may be given as 0, and one within `log_sure` as any such.
    """
    n, a, b = sieve.n_baskets, sieve.item_counts[rarer], sieve.item_counts[commoner]
    mean, size_log_p = expect_pair(sieve.bands, rarer, commoner), -np.inf
    if n * count <= a * b:
        return mean, 0.0, 0.0
    if sieve.is_sized:
        # Slud's inequality: in this range a binomial tail is at least the normal one.
        is_in_range = 4 * mean <= a or count <= a - mean
        if is_in_range and (count - mean) ** 2 * a < sieve.z_squared * mean * (a - mean):
            return mean, 0.0, 0.0
        size_log_p = log_tail_bound(a, mean, count)
        # The tail is at least its first term, which is at least the bound over √(8·count).
        if size_log_p > sieve.log_sure:
            is_hopeless = size_log_p - math.log(8 * count) / 2 > sieve.log_level
            size_log_p = 0.0 if is_hopeless else log_binomial_tail(a, mean, count)
        if size_log_p > sieve.log_level:
            return mean, size_log_p, 0.0
    log_p = log_tail_bound(a, a * b / n, count)
    if log_p > max(size_log_p, sieve.log_sure):
        log_p = log_far_tail(n, a, b, count)
    return mean, size_log_p, max(size_log_p, log_p)


@kernel
def weigh_pairs(sieve: Sieve, pairs: Pairs, out: Floats) -> None:
    """Write the three results of `_weigh_pair` in the rows of `out`, which has a column a pair."""
    for i in range(pairs.counts.size):
        found = _weigh_pair(
            sieve, np.int64(pairs.rarer[i]), np.int64(pairs.commoner[i]), pairs.counts[i]
        )
        out[0, i], out[1, i], out[2, i] = found


@kernel
def count_common_pairs(rows: Sets, weights: Longs, out: Ids) -> None:
    """Add each row's weight to `out[rarer, commoner]`, for as many items as `out` has rows."""
    for row in range(rows.offsets.size - 1):
        item_ids, weight = set_at(rows, row), weights[row] if weights.size else 1
        for position in range(1, item_ids.size):
            if item_ids[position] >= len(out):
                break
            counts = out[item_ids[position]]
            for partner in item_ids[:position]:
                counts[partner] += weight


@kernel
def sift_pairs(
    postings: Postings, sieve: Sieve, items: tuple[int, int], counts: Ids, stop: Longs, out: Pairs
) -> tuple[int, int]:
    """Pair each of a span of items with every commoner one; write the pairs that pass the sieve.

    Return the item to go on from, if `out` might have run out, and how many pairs were written.
    `counts` has a cell for each item, and comes and goes as zeros.
    """
    n_pairs = 0
    for item_id in range(items[0], items[1]):
        if n_pairs + item_id >= out.counts.size or poll(stop, 0):
            return item_id, n_pairs
        # The partners to test wait in the part of `out` that is still free.
        partners = out.commoner[n_pairs:]
        n_partners, n_entries = _count_partners(
            postings, item_id, sieve.min_count, counts, partners
        )
        for partner in partners[:n_partners]:
            count = np.int64(counts[partner])
            if _weigh_pair(sieve, item_id, np.int64(partner), count)[2] <= sieve.log_level:
                out.rarer[n_pairs], out.commoner[n_pairs] = item_id, partner
                out.counts[n_pairs] = count
                n_pairs += 1
        _clear_counts(postings, item_id, n_entries, counts)
    return items[1], n_pairs


@step
def _count_partners(
    postings: Postings, item_id: int, min_count: int, counts: Ids, partners: Ids
) -> tuple[int, int]:
    """Count the commoner items in the baskets of one item, and list those that reach `min_count`.

    Return how many do, and how many entries were read.
    """
    item_ids, starts, (offsets, places) = postings.rows.item_ids, postings.starts, postings.places
    n_partners = n_entries = 0
    # Looking ahead runs on into the baskets of the next item.
    last = offsets[-1] - 1
    for i in range(offsets[item_id], offsets[item_id + 1]):
        prefetch(starts, places[min(i + 2 * LOOKAHEAD, last)])
        prefetch_row(postings, places[min(i + LOOKAHEAD, last)])
        weight = postings.weights[places[i]] if postings.weights.size else 1
        entry = start = np.int64(starts[places[i]])
        while item_ids[np.uint64(entry)] != item_id:
            partner = item_ids[np.uint64(entry)]
            before = np.int64(counts[partner])
            counts[partner], partners[np.uint64(n_partners)] = before + weight, partner
            # As unsigned numbers, this is `before < min_count <= before + weight`.
            n_partners += int(np.uint64(min_count - 1 - before) < np.uint64(weight))
            entry += 1
        n_entries += int(entry - start)
    return n_partners, n_entries


@step
def _clear_counts(postings: Postings, item_id: int, n_entries: int, counts: Ids) -> None:
    """Clear all the cells at once or, if few were touched, read the baskets again to find them."""
    if n_entries * _CELLS_PER_ENTRY > item_id:
        for partner in range(item_id):
            counts[np.uint64(partner)] = 0
        return
    for place in set_at(postings.places, item_id):
        for partner in postings.rows.item_ids[postings.starts[place] :]:
            if partner == item_id:
                break
            counts[partner] = 0
