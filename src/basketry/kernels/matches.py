"""A kernel that lists the rows that hold each of some itemsets."""

import numpy as np

from basketry.kernels.arrays import Ints, Longs, Sets, Words
from basketry.kernels.bitsets import intersect
from basketry.kernels.jit import kernel
from basketry.kernels.machine import lowest_bit


@kernel
def list_holders(bitsets: Words, sets: Sets, shared: Words, counts: Longs, out: Ints) -> None:
    """Count the rows that hold each set, and list them end to end unless `out` is empty.

    Item `i` has the `i`th run of `bitsets`, which is as long as the working space `shared`.
    """
    n_words, n_listed = shared.size, 0
    for index in range(counts.size):
        first = bitsets[sets.item_ids[sets.offsets[index]] * n_words :]
        counts[index] = intersect(first, first, shared)
        for item in sets.item_ids[sets.offsets[index] + 1 : sets.offsets[index + 1]]:
            counts[index] = intersect(shared, bitsets[item * n_words :], shared)
        for place in range(n_words if out.size else 0):
            word = shared[place]
            while word:
                out[n_listed] = 64 * place + lowest_bit(word)
                word &= word - np.uint64(1)
                n_listed += 1
