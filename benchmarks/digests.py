"""Digests of itemsets and rules that depend on no order, of the rows or of a row's items."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.plan import Answer

#: For each set, the sum of its items' weights.
Sums = NDArray[np.uint64]


@cache
def weight(label: Any) -> int:
    """Return a random number that ignores the label's type, letter case and outer spaces."""
    name = str(label).strip().casefold().encode()
    return int.from_bytes(hashlib.blake2b(name, digest_size=6).digest())


def sums_of_sets(sets: Iterable[Collection[Any]]) -> Sums:
    return np.fromiter((sum(map(weight, items)) for items in sets), np.uint64)


def sums_of_codes(sizes: ArrayLike, codes: ArrayLike, labels: Sequence[Any]) -> Sums:
    """Sum sets of the given sizes, whose items lie end to end as positions in `labels`."""
    weights = np.array([weight(label) for label in labels], np.uint64)
    running = np.append(np.uint64(0), weights[codes].cumsum())
    return np.diff(running[np.append(0, np.cumsum(sizes, dtype=np.int64))])


def of_itemsets(sums: Sums, counts: ArrayLike, n_baskets: int) -> Answer:
    counts = np.asarray(counts)
    # pyfim leaves out the one-item set of an item that is in every basket.
    compared = counts < n_baskets
    return Answer(len(sums), _digest(sums[compared], counts[compared]))


def of_rules(antecedents: Sums, consequents: Sums, counts: ArrayLike) -> Answer:
    return Answer(len(antecedents), _digest(antecedents, consequents, counts))


def _digest(*columns: ArrayLike) -> int:
    mixed = np.uint64(0)
    for column in columns:
        mixed = (mixed + np.asarray(column).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return int(mixed.sum())
