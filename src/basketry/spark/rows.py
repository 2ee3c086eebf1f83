"""Rows of item ids in the form in which they travel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets, offsets_of
from basketry.kernels.shards import Cuts, merge_cuts

_EACH_ONCE = np.empty(0, np.int64)


class Packed(NamedTuple):
    """Rows in the narrowest integers that hold them. No weights means one basket each."""

    sizes: np.ndarray
    item_ids: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Sets, weights: Longs = _EACH_ONCE) -> "Packed":
        """Pack `rows`."""
        arrays = (rows.sizes, rows.item_ids, weights)
        return cls(*(each.astype(np.min_scalar_type(each.max(initial=0))) for each in arrays))

    def rows(self) -> Sets:
        """Return the rows as kernels take them."""
        return Sets(offsets_of(self.sizes), self.item_ids.astype(np.uint32))


def concatenate(pieces: Sequence[Packed]) -> tuple[Sets, Longs]:
    """Return the rows of all the pieces, and their weights."""
    whole = Packed(*map(np.concatenate, zip(*pieces, strict=True)))
    return whole.rows(), whole.weights.astype(np.int64)


def merge_equal(item_ids: Ids, cuts: Cuts, weights: Longs = _EACH_ONCE) -> Packed:
    """Return each distinct cut of `item_ids` as one row, with its total weight."""
    n_cuts, n_entries = len(cuts.starts), int((cuts.ends - cuts.starts).sum())
    slots = np.zeros(1 << (2 * n_cuts).bit_length(), np.int32)
    out = Sets(np.empty(n_cuts + 1, np.int64), np.empty(n_entries, np.uint32))
    totals = np.empty(n_cuts, np.int64)
    n_rows = merge_cuts(item_ids, cuts, weights, slots, out, totals)
    rows = Sets(out.offsets[: n_rows + 1], out.item_ids[: out.offsets[n_rows]])
    return Packed.of(rows, totals[:n_rows])
