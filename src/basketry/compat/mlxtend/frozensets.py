"""Converting between sets of item ids and Python's frozensets."""

import gc
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from basketry.kernels.arrays import Ids, Longs, Sets, offsets_of
from basketry.mining.database import rising
from basketry.mining.guard import check_memory

Objects = NDArray[np.object_]

# CPython's size for a frozenset of 5 to 18 items.
_BYTES_PER_SET = 728


def objects(values: Sequence[object] | Iterator[object]) -> Objects:
    """Return an array of these objects, even if they are tuples."""
    return np.fromiter(values, object)


def by_size(sets: Sets) -> Iterator[tuple[Longs, Ids]]:
    """Yield the rows of each size, smallest first, with their items as one matrix."""
    sizes = sets.sizes
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        yield rows, sets.item_ids[sets.offsets[rows, None] + np.arange(size)]


def to_frozensets(sets: Sets, labels: Objects) -> Objects:
    """Return each set, which must not be empty, as a frozenset of labels."""
    check_memory(_BYTES_PER_SET * sets.n_sets, "frozensets")
    out = np.empty(sets.n_sets, object)
    with collector_paused():
        for rows, item_ids in by_size(sets):
            out[rows] = objects(map(frozenset, zip(*labels[item_ids.T].tolist(), strict=True)))
    return out


def from_frozensets(
    frozensets: Sequence[frozenset[Hashable]],
) -> tuple[Sets, Objects]:
    """Give the items ids, and return the sets of ids with the label of each id."""
    offsets = offsets_of(np.fromiter(map(len, frozensets), np.int64, len(frozensets)))
    id_of: dict[Hashable, int] = defaultdict(count().__next__)
    items = chain.from_iterable(frozensets)
    item_ids = np.fromiter(map(id_of.__getitem__, items), np.uint32, offsets[-1])
    return rising(offsets, item_ids), objects(list(id_of))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would scan the new frozensets many times in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
