"""Finding twins: items that are in exactly the same baskets."""

from typing import NamedTuple

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.kernels.jit import kernel


class Partition(NamedTuple):
    """Classes of items. The arrays by class have one more element than there are items."""

    class_of_item: Ids
    sizes: Longs
    #: The last row that split each class, and the class that took the items in that row.
    split_by: Longs
    split_into: Ids
    #: A stack of the classes that are not in use.
    unused: Ids


@kernel
def refine(rows: Sets, classes: Partition) -> None:
    """Split the classes by each row in turn, starting with every item in class 0."""
    n_unused = classes.unused.size
    for row in range(rows.offsets.size - 1):
        for item_id in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            old = classes.class_of_item[item_id]
            if classes.split_by[old] != row:
                if classes.sizes[old] == 1:
                    continue
                n_unused -= 1
                classes.split_by[old], classes.split_into[old] = row, classes.unused[n_unused]
            new = classes.split_into[old]
            classes.class_of_item[item_id] = new
            classes.sizes[new] += 1
            classes.sizes[old] -= 1
            if classes.sizes[old] == 0:
                classes.unused[n_unused] = old
                n_unused += 1
