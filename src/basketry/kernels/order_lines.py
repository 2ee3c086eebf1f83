"""Kernels that sum up order lines for each basket, or for each of its entries."""

from basketry.kernels.arrays import Floats, Ids, Longs, Sets
from basketry.kernels.jit import kernel

#: Stands for a missing value among 64-bit integers.
NO_VALUE = -(2**63)


@kernel
def find_ranges(groups: Ids, codes: Ids, values: Longs, least: Longs, most: Longs) -> None:
    """Widen each group's range to take in `values[code]` for each of its lines that has one."""
    for line in range(groups.size):
        group, value = groups[line], values[codes[line]]
        if value != NO_VALUE:
            least[group] = min(least[group], value)
            most[group] = max(most[group], value)


@kernel
def add_amounts(rows: Sets, row_of: Ids, item_ids: Ids, paid: Floats, amounts: Floats) -> None:
    """Add what each line `paid` to the entry for its item in its row, if there is one."""
    for line in range(row_of.size):
        low, end = rows.offsets[row_of[line]], rows.offsets[row_of[line] + 1]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if rows.item_ids[middle] < item_ids[line]:
                low = middle + 1
            else:
                high = middle
        if low < end and rows.item_ids[low] == item_ids[line]:
            amounts[low] += paid[line]
