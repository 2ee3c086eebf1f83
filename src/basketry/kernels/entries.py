"""Kernels that turn raw entries into sorted rows of distinct item ids."""

from typing import NamedTuple

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import prefetch

_LOOK_AHEAD = 24


class Tally(NamedTuple):
    """What `tally_rows` fills. The first two have a cell for each item and one for "no item"."""

    counts: Longs
    last_row: Longs
    sizes: Longs
    item_ids: Ids


class SortSpace(NamedTuple):
    """The working space of `sort_rows`: a cell for each item, and for each entry of a block."""

    item_places: Ids
    rows_by_item: Ids
    row_places: Ids


@kernel
def count_codes(codes: Ids, counts: Longs) -> None:
    """Add one to the count of each code."""
    for code in codes:
        counts[code] += 1


@kernel
def translate(codes: Ids, new_codes: Ids, out: Ids) -> None:
    """Overwrite `out` with the new code for each code."""
    for i in range(codes.size):
        out[i] = new_codes[codes[i]]


@kernel
def group_codes(groups: Ids, codes: Ids, first: int, places: Longs, out: Ids) -> None:
    """Put each code at the next place of its group, for the groups from `first` that have one."""
    for i in range(groups.size):
        if i + _LOOK_AHEAD < groups.size:
            prefetch(places, groups[i + _LOOK_AHEAD] - first)
        group = groups[i] - first
        if 0 <= group < places.size:
            out[places[group]] = codes[i]
            places[group] += 1


@kernel
def tally_rows(rows: Sets, item_of: Ids, weights: Longs, tally: Tally) -> int:
    """List the distinct items of each row end to end, count them, and return how many there are.

    `weights` is empty if each row is one basket.
    """
    counts, last_row, sizes, item_ids = tally
    no_item = counts.size - 1
    kept = item_ids[:]
    n_kept = 0
    for row in range(sizes.size):
        weight = weights[row] if weights.size else 1
        last_row[no_item] = row
        size = 0
        for code in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            item = item_of[code]
            if last_row[item] != row:
                last_row[item] = row
                counts[item] += weight
                kept[size] = item
                size += 1
        sizes[row] = size
        kept = kept[size:]
        n_kept += size
    return n_kept


@step
def _sort_block(offsets: Longs, items: Ids, id_of: Ids, space: SortSpace, out: Ids) -> None:
    """Sort one block by listing the rows of each item, then reading those lists back."""
    item_places, rows_by_item, row_places = space
    for item_id in range(item_places.size):
        item_places[item_id] = 0
    for i in range(items.size):
        items[i] = id_of[items[i]]
        item_places[items[i]] += 1
    place = 0
    for item_id in range(item_places.size):
        place, item_places[item_id] = place + item_places[item_id], place
    for row in range(offsets.size - 1):
        row_places[row] = offsets[row] - offsets[0]
        for item_id in items[offsets[row] - offsets[0] : offsets[row + 1] - offsets[0]]:
            rows_by_item[item_places[item_id]] = row
            item_places[item_id] += 1
    start = 0
    for item_id in range(item_places.size):
        for row in rows_by_item[start : item_places[item_id]]:
            out[row_places[row]] = item_id
            row_places[row] += 1
        start = item_places[item_id]


@kernel
def sort_rows(offsets: Longs, items: Ids, id_of: Ids, space: SortSpace, out: Ids) -> None:
    """Write the ids of each row's `items` to `out`, rising, in blocks of rows that fit `space`."""
    first = 0
    while first < offsets.size - 1:
        last = first + 1
        while (
            last < min(offsets.size - 1, first + space.row_places.size)
            and offsets[last + 1] - offsets[first] <= space.rows_by_item.size
        ):
            last += 1
        block = items[offsets[first] - offsets[0] : offsets[last] - offsets[0]]
        _sort_block(offsets[first : last + 1], block, id_of, space, out[offsets[first] :])
        first = last
