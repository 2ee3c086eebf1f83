"""Running a depth-first kernel over batches of root items, on threads."""

import math
import threading
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.host.memory import allocate
from basketry.jobs import Job
from basketry.kernels import workspace as ws
from basketry.kernels.arrays import SLACK, Ids, Ints, Longs, Sets, offsets_of, with_slack
from basketry.kernels.projected_rows import (
    LOOKAHEAD,
    copy_rows,
    count_entries,
    fill_lists,
)
from basketry.kernels.short_rows import merge_equal_rows
from basketry.mining.database import Database
from basketry.mining.guard import Guard, check_memory, usable_memory
from basketry.mining.search import STAGE, Search
from basketry.reading.building import split_rows

Walk = Callable[[ws.Workspace, ws.SearchTask, Ints], int]

_BATCHES_PER_THREAD = 16
_ROWS_PER_BATCH_OF_PAIRS = 1 << 15
_FIRST_ROOM = 1 << 18
_SMALL_BYTES = 1 << 24
_FIELDS = {ws.FULL_ENTRIES: "entries", ws.FULL_CELLS: "cells", ws.FULL_WORDS: "words"}
# A result as it is found, and once more when the batches are joined.
_BYTES_PER_RESULT = 48


class TopLevel(NamedTuple):
    """The frequent items, and the rows in the form that a walk starts from."""

    table: ws.Records
    cells: Ids


def frequent_items(database: Database, min_count: int) -> tuple[ws.Records, Ids]:
    """Return the table of the frequent items, and each item's place in it."""
    item_ids = np.flatnonzero(database.item_counts >= min_count)
    table = np.zeros(len(item_ids), ws.ENTRY)
    table["item_id"], table["count"] = item_ids, database.item_counts[item_ids]
    renumbered = np.full(len(database.item_counts), ws.DROPPED, np.uint32)
    renumbered[item_ids] = np.arange(len(item_ids))
    return table, renumbered


def write_rows(database: Database, part: slice, renumbered: Ids, cells: Ids) -> int:
    """Write some rows in the form that a walk starts from, and return the cell where they end."""
    rows = Sets(database.rows.offsets[part.start : part.stop + 1], database.rows.item_ids)
    weights = np.empty(0, np.int64) if database.weights is None else database.weights[part]
    end = copy_rows(rows, weights, renumbered, cells)
    return merge_equal_rows(
        cells, end, rows.n_sets, int(np.count_nonzero(renumbered != ws.DROPPED))
    )


def indexed_rows(database: Database, min_count: int, job: Job | None = None) -> TopLevel:
    """Return the top level with a list of rows for each item. Each thread takes a run of rows."""
    job, offsets = job or Job(1), database.rows.offsets
    table, renumbered = frequent_items(database, min_count)
    parts = split_rows(offsets, job.threads, most=job.threads)
    # A run has room for its entries, a header for each row, and the header that ends it.
    bounds = offsets_of(
        np.array([offsets[p.stop] - offsets[p.start] + p.stop - p.start + 1 for p in parts])
    )
    cells = allocate(2 * bounds[-1] + LOOKAHEAD, np.uint32)
    # For each run, its rows with each item, and last its headers.
    counts = np.zeros((len(parts), len(table) + 1), np.uint32)

    def write(turn: int) -> int:
        rows = cells[bounds[turn] :]
        end = write_rows(database, parts[turn], renumbered, rows)
        count_entries(rows[:end], counts[turn])
        return end

    ends = job.map(write, range(len(parts)), STAGE)
    starts = offsets_of(counts.T.ravel())[:-1].reshape(-1, len(parts))
    table["start"], table["n_rows"] = bounds[-1] + starts[:-1, 0], counts[:, :-1].sum(axis=0)

    def list_rows(turn: int) -> None:
        rows, cursors = cells[bounds[turn] :][: ends[turn]], starts[:, turn].astype(np.uint32)
        fill_lists(rows, bounds[turn], cursors, cells[bounds[-1] :])

    job.map(list_rows, range(len(parts)), STAGE)
    return TopLevel(table, cells)


def batch_roots(top: TopLevel, search: Search) -> list[range]:
    """Cut the roots into runs of about equal total count, commonest first."""
    counts = top.table["count"]
    if not counts.size:
        return []
    load = np.cumsum(counts)
    n_batches = _BATCHES_PER_THREAD * search.job.threads
    if search.max_size <= 2:
        # A few rows can hold any number of itemsets, but only so many pairs.
        n_batches = min(n_batches, 1 + int(load[-1]) // _ROWS_PER_BATCH_OF_PAIRS)
    shares = load[-1] * np.arange(1, n_batches + 1) // n_batches
    ends = sorted({end + 1 for end in np.searchsorted(load, shares).tolist()})
    return [range(*bounds) for bounds in pairwise([0, *ends])]


class Walker:
    """Runs one kernel on batches from any thread, giving it more room whenever it runs out."""

    def __init__(self, walk: Walk, top: TopLevel, out: Ints, guard: Guard, job: Job) -> None:
        """Set up walks that write arrays shaped like `out`."""
        self._walk, self._top, self._out, self._guard, self._job = walk, top, out, guard, job
        self._limit = guard.limit(_BYTES_PER_RESULT)
        self._found = np.zeros(1, np.int64)
        self._own, self._lock = threading.local(), threading.Lock()
        # The bytes of each large array that a thread may yet fill.
        self._promised: dict[tuple[int, str], int] = {}

    def run(
        self, roots: range, min_count: int, max_size: int, prunes: bool, room: int | None = None
    ) -> tuple[Ints, bool]:
        """Return what the walk wrote, and whether it is whole: it is, unless it outgrew `room`."""
        own = self._own
        if not hasattr(own, "work"):
            own.work, own.out, own.room = self._new_workspace(), self._out, _FIRST_ROOM // 4
        while True:
            report = np.zeros(3, np.int64)
            limits = (int(min_count), int(max_size), prunes, self._limit)
            shared: tuple[Longs, ...] = (self._found, self._job.stop, report)
            out = own.out[:room]
            status = self._walk(
                own.work, ws.SearchTask(roots.start, roots.stop, *limits, *shared), out
            )
            written = out[: report[ws.N_WRITTEN]]
            if status == ws.OVER_LIMIT:
                raise self._guard.refusal(self._limit, "itemsets")
            # What a stopped walk wrote is never used: the job raises the error that stopped it.
            if status in (ws.DONE, ws.STOPPED):
                own.out = own.out[len(written) :]
                return written, True
            if status != ws.FULL_OUTPUT:
                own.work = self._enlarged(own.work, _FIELDS[status])
            elif len(out) == room:
                return written, False
            else:
                del out, written
                own.out, row_bytes = self._out, 4 * math.prod(self._out.shape[1:])
                own.room = self._more_room("itemsets", own.room, row_bytes)
                own.out = allocate(own.room * row_bytes // 4, np.int32)
                own.out = own.out.reshape(own.room, *self._out.shape[1:])

    def _new_workspace(self) -> ws.Workspace:
        table = self._top.table
        levels = np.zeros(len(table) + 2, ws.LEVEL)
        # No item is perfect at the top, so that every root can be walked on its own.
        levels[0]["count"] = levels[0]["last_perfect"] = levels[0]["shifts"] = ws.NONE
        levels[0]["n_entries"] = len(table)
        entries = np.empty(4 * len(table) + 4096, ws.ENTRY)
        entries[: len(table)] = table
        n_slots = len(table) + 64
        return ws.Workspace(
            levels=levels,
            entries=entries,
            shared_cells=self._top.cells,
            cells=allocate(2 * _FIRST_ROOM, np.uint32),
            words=with_slack(_FIRST_ROOM * 7 // 8, np.uint64),
            tally=np.zeros(n_slots, np.uint32),
            touched=np.zeros(n_slots, np.uint32),
            frequent=np.zeros(n_slots // 64, np.uint64),
            renumbered=np.full(n_slots, ws.DROPPED, np.uint32),
            held=np.empty(n_slots, np.uint32),
            item_bits=np.zeros(table["item_id"].max(initial=0) // 64 + 1, np.uint64),
        )

    def _more_room(self, what: str, n_rows: int, row_bytes: int) -> int:
        """Return a larger length for one of this thread's arrays, if it can safely be filled."""
        with self._lock:
            self._promised.pop((threading.get_ident(), what), None)
            elsewhere = sum(self._promised.values())
            # Pages that are never written cost nothing, so it is cheap to be generous.
            least, n_rows = n_rows + n_rows // 2 + 1, 4 * n_rows
            if n_rows * row_bytes > _SMALL_BYTES:
                check_memory(elsewhere + least * row_bytes, what)
                n_rows = max(least, min(n_rows, (usable_memory() - elsewhere) // row_bytes))
                self._promised[threading.get_ident(), what] = n_rows * row_bytes
            return n_rows

    def _enlarged(self, work: ws.Workspace, field: str) -> ws.Workspace:
        old = getattr(work, field)
        room = self._more_room(f"search's {field}", len(old), old.itemsize)
        new = np.empty(room + SLACK, old.dtype)[:room]
        if field == "entries":
            new[: len(self._top.table)] = self._top.table
        return work._replace(**{field: new})
