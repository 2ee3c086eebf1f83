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
    keys, item_ids, one = best.keys, best.item_ids, np.uint64(1)
    if n_kept == keys.size:
        if key < keys[-1] or (key == keys[-1] and item_id > item_ids[-1]):
            return n_kept
        n_kept -= 1
    place = np.uint64(n_kept)
    while place and keys[place - one] <= key:
        if keys[place - one] == key and item_ids[place - one] < item_id:
            break
        keys[place], item_ids[place] = keys[place - one], item_ids[place - one]
        place -= one
    keys[place], item_ids[place] = key, item_id
    return n_kept + 1
