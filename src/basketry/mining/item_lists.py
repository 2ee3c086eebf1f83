"""Columns of item lists, for millions of rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ints, Sets, offsets_of
from basketry.kernels.gather import gather_sets, total_size
from basketry.mining.guard import check_memory
from basketry.model.labels import Labels

STAGE = "Building the table"
ROWS_PER_TASK = 1 << 16


class ItemLists:
    """Sets with their items stored as a table stores labels, ready to be copied into columns."""

    def __init__(self, sets: Sets, labels: Labels, job: Job) -> None:
        self._offsets, self._labels, self._job = sets.offsets, labels, job
        codes = labels.codes
        self._codes: NDArray[np.integer] = np.empty(sets.item_ids.size, codes.dtype)

        def encode(entries: slice) -> None:
            codes.take(sets.item_ids[entries], out=self._codes[entries], mode="clip")

        job.map(encode, spans(sets.item_ids.size, ROWS_PER_TASK), STAGE)

    def column(self, picks: Ints) -> pl.Series:
        """Return the picked sets as lists of labels."""
        tasks = spans(len(picks), ROWS_PER_TASK)
        sizes = self._job.map(lambda rows: total_size(self._offsets, picks[rows]), tasks, STAGE)
        starts = offsets_of(np.array(sizes, np.int64)).tolist()
        width = self._codes.itemsize
        check_memory(starts[-1] * width + 8 * len(picks), "table")
        offsets, codes = np.empty(len(picks) + 1, np.int64), np.empty(starts[-1], self._codes.dtype)
        offsets[0] = 0

        def gather(task: int) -> None:
            rows, out = tasks[task], codes[starts[task] : starts[task + 1]].view(np.uint8)
            source = (self._offsets, self._codes.view(np.uint8))
            gather_sets(source, width, picks[rows], starts[task], offsets[1:][rows], out)

        self._job.map(gather, range(len(tasks)), STAGE)
        return self._job.run(lambda: self._labels.lists_of_codes(offsets, codes), STAGE)
