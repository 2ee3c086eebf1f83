"""The depth-first search for frequent sequences."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Longs
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import poll
from basketry.kernels.sequences.extensions import (
    flag_frequent,
    flag_later,
    list_extensions,
    store_row,
    tally_row,
)
from basketry.kernels.sequences.rows import (
    copy_row,
    gather_reached,
    mark_ends,
    mark_followers,
    mark_later,
)
from basketry.kernels.sequences.stack import (
    FOLLOWS,
    JOINS,
    LATER,
    N_BITSETS,
    N_KINDS,
    Gaps,
    Projection,
    Stack,
    bitset_of,
    occurrences_of,
)
from basketry.kernels.workspace import Record, Records

#: The last item of a sequence that was found. The rest of it is `to_parent` nodes earlier. It has
#: `size` items in `n_steps` itemsets, the last of which has `width` items.
NODE = np.dtype(
    [(name, np.int32) for name in ("item_id", "count", "size", "n_steps", "width", "to_parent")]
)
# Why a search returns. After a PAUSED or a FULL, the next call goes on from the same place.
DONE, PAUSED, FULL = range(3)


class SequenceTask(NamedTuple):
    """What to find, starting from the projected database of the empty sequence."""

    top: Projection
    gaps: Gaps
    min_count: int
    max_size: int
    stop: Longs


@kernel
def search_sequences(task: SequenceTask, stack: Stack, out: Records) -> tuple[int, int]:
    """Write each sequence before those that extend it. Return a status and the number written."""
    depth, n_written, status = stack.place[0], 0, DONE
    while depth >= 0:
        level, child = stack.levels[depth], stack.levels[depth + 1]
        if level.turn == level.extensions:
            depth -= 1
            continue
        if n_written == out.size or poll(task.stop, 0):
            status = PAUSED
            break
        source = stack.own if depth else task.top
        extension = source.extensions[level.turn]
        _open_level(child, level, depth)
        if not _has_room(task, source, extension, stack, child):
            status = FULL
            break
        level.turn += 1
        child.node = stack.place[1] + n_written
        _write_node(out[n_written], child, level, extension, depth + 1)
        n_written += 1
        if depth + 1 < task.max_size and _project(task, source, extension, stack, child):
            depth += 1
    stack.place[0] = depth
    stack.place[1] += n_written
    return status, n_written


@step
def _open_level(child: Record, parent: Record, depth: int) -> None:
    """Start an empty level on top of `parent`."""
    is_own = int(depth > 0)
    child.rows, child.words = is_own * parent.rows, is_own * parent.words
    child.purchases, child.occurrences = is_own * parent.purchases, is_own * parent.occurrences
    child.turn = child.extensions = is_own * parent.extensions


@step
def _has_room(
    task: SequenceTask, source: Projection, extension: Record, stack: Stack, level: Record
) -> bool:
    n_words = n_purchases = np.int64(0)
    for occurrence in occurrences_of(source, extension):
        row = source.rows[occurrence.row]
        row = task.top.rows[row.customer] if task.gaps.gathers else row
        n_words += N_BITSETS * np.int64(row.n_words)
        n_purchases += np.int64(row.stop) - np.int64(row.start)
    own = stack.own
    return bool(
        level.rows + extension.count <= own.rows.size
        and level.words + n_words <= own.words.size
        and level.purchases + n_purchases <= own.purchases.size
        and level.occurrences + N_KINDS * n_purchases <= own.occurrences.size
        and level.extensions + N_KINDS * stack.tally.size <= own.extensions.size
    )


@step
def _write_node(node: Record, level: Record, parent: Record, extension: Record, size: int) -> None:
    joins = extension.kind == JOINS
    level.n_steps = parent.n_steps if joins else parent.n_steps + 1
    level.width = parent.width + 1 if joins else 1
    node.item_id, node.count, node.size = extension.item_id, extension.count, size
    node.n_steps, node.width = level.n_steps, level.width
    node.to_parent = level.node - parent.node if size > 1 else 0


@step
def _project(
    task: SequenceTask, source: Projection, extension: Record, stack: Stack, level: Record
) -> bool:
    """Fill `level` for the extended sequence, unless nothing extends that in turn."""
    own, gathers = stack.own, task.gaps.gathers
    rows = own.rows[level.rows : level.rows + extension.count]
    purchases = own.purchases if gathers else source.purchases
    n_touched, n_gathered = 0, level.purchases
    for index, occurrence in enumerate(occurrences_of(source, extension)):
        row = rows[index]
        copy_row(row, source.rows[occurrence.row], level)
        mark_ends(source, occurrence, extension, bitset_of(own.words, row, JOINS))
        mark_followers(own.words, row, task.gaps)
        if gathers:
            gather_reached(task.top, row, task.gaps, stack, n_gathered)
            n_gathered = np.int64(row.stop)
    for row in rows:
        n_touched = tally_row(purchases, row, FOLLOWS, stack, n_touched)
    flag_frequent(stack, n_touched, extension.item_id, task.min_count)
    list_extensions(stack, level)
    if level.extensions == level.turn:
        return False
    if task.gaps.is_bounded and not gathers:
        # An item that is rare just after this sequence may be frequent after a longer one. Only
        # one that is rare on all later visits can be left out.
        n_touched = 0
        for row in rows:
            mark_later(own.words, row)
            n_touched = tally_row(purchases, row, LATER, stack, n_touched)
        flag_later(stack, n_touched, task.min_count)
    for row in rows:
        store_row(purchases, row, stack, level)
    for item_id in stack.touched[:n_touched]:
        stack.kinds[item_id] = 0
    return True


@kernel
def write_sequences(nodes: Records, picks: Longs, step_offsets: Longs, item_ids: Ids) -> None:
    """Write the itemsets of the picked nodes end to end, with the offsets that part them."""
    n_steps = n_items = 0
    for pick in picks:
        n_steps, n_items = n_steps + nodes[pick].n_steps, n_items + nodes[pick].size
        node, stop = pick, n_items
        for place in range(n_steps, n_steps - nodes[pick].n_steps, -1):
            step_offsets[place], start = stop, stop - nodes[node].width
            for entry in range(start, stop):
                item_ids[entry] = nodes[node].item_id
                node -= nodes[node].to_parent
            stop = start
