"""Keeping the few best of many items."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.kernels.arrays import Ids
from basketry.kernels.jit import step

Singles = NDArray[np.float32]


class Shortlist(NamedTuple):
    """Items in falling order of their keys. Of equal keys, the lower id comes first."""

    item_ids: Ids
    keys: Singles

    @classmethod
    def of_length(cls, length: int) -> "Shortlist":
        """Return room for `length` items."""
        return cls(np.zeros(length, np.uint32), np.zeros(length, np.float32))


@step
def consider(best: Shortlist, n_kept: int, item_id: np.uint32, key: np.float32) -> int:
    """Put the item among the `n_kept` if it earns a place, and return how many there are now."""
    place = n_kept
    while place and (
        best.keys[place - 1] < key
        or (best.keys[place - 1] == key and best.item_ids[place - 1] > item_id)
    ):
        if place < best.keys.size:
            best.keys[place], best.item_ids[place] = best.keys[place - 1], best.item_ids[place - 1]
        place -= 1
    if place < best.keys.size:
        best.keys[place], best.item_ids[place] = key, item_id
    return min(n_kept + 1, best.keys.size)
