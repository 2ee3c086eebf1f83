"""Putting baskets together as the visits of each customer."""

from basketry.kernels.arrays import Ints, Longs, Sets
from basketry.kernels.jit import kernel


@kernel
def gather_visits(
    rows: Sets, rows_of_visit: Sets, first_visits: Longs, seen: Ints, out: Sets, origins: Ints
) -> None:
    """Write each visit's distinct items, in no order. Visits come in order of customer.

    `origins` runs beside `out.item_ids`: the visit on which the customer first bought the item.
    `seen` has a row for each item, with its origin and its latest visit. It comes filled with -1.
    """
    n_entries = 0
    for visit in range(first_visits.size):
        start, stop = rows_of_visit.offsets[visit], rows_of_visit.offsets[visit + 1]
        for row in rows_of_visit.item_ids[start:stop]:
            for item_id in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
                origin, latest = seen[item_id, 0], seen[item_id, 1]
                if latest != visit:
                    origin = origin if latest >= first_visits[visit] else visit
                    seen[item_id, 0], seen[item_id, 1] = origin, visit
                    out.item_ids[n_entries], origins[n_entries] = item_id, origin
                    n_entries += 1
        out.offsets[visit + 1] = n_entries
