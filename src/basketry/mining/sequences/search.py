"""Running the search for frequent sequences on threads."""

import math
import threading
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Sets
from basketry.kernels.sequences import search as kernels
from basketry.kernels.sequences import stack as layout
from basketry.kernels.sequences.stack import Gaps, Projection, Stack
from basketry.kernels.workspace import Records
from basketry.mining.guard import check_memory
from basketry.mining.sequences.histories import Histories
from basketry.mining.sequences.projection import project, purchases_by_visit, purchases_of
from basketry.mining.thresholds import RisingThreshold

STAGE = "Searching"

_BATCHES_PER_THREAD = 8
_NODES_PER_CALL = 1 << 14
_FIRST_ROOM = 1 << 18
#: A stack's arrays are indexed in 32 bits.
_MOST_ROOM = 1 << 31
#: Listing purchases by visit is quicker once histories are this many times as long as the gaps.
_GATHER_RATIO = 50
#: The first trial for a threshold admits this many items.
_FIRST_ITEMS = 30
#: A trial aims to find at most this many times as many sequences as the one before.
_BOLDEST_GROWTH = 50


class SequenceSearch:
    """Searches the same histories, under the same limits, at any count from `lowest` up."""

    def __init__(
        self,
        histories: Histories,
        lowest: int,
        *,
        max_size: int | None = None,
        min_gap: int | None = None,
        max_gap: int | None = None,
    ) -> None:
        self._histories, self.lowest = histories, lowest
        self._purchases = purchases_of(histories, lowest)
        soonest, latest = histories.windows(min_gap, max_gap)
        starts, stops = (histories.offsets[histories.customers + n] for n in (0, 1))
        is_bounded = bool((latest < stops).any())
        are_short = _GATHER_RATIO * (latest - soonest + 1).sum() < (stops - starts).sum()
        self._gaps = Gaps(
            soonest=(soonest - starts).astype(np.int32),
            latest=(latest - starts).astype(np.int32),
            is_bounded=is_bounded,
            gathers=is_bounded and bool(are_short),
            purchases=Sets(np.zeros(1, np.int64), np.empty(0, np.uint32)),
        )
        longest = int(np.diff(histories.visits.offsets[histories.offsets]).max(initial=1))
        self._max_size = min(max_size or longest, longest)

    def frequent(
        self, min_count: int, limit: int, job: Job, max_size: int | None = None
    ) -> Records | None:
        """Return the nodes of the frequent sequences, or None if there are more than `limit`."""
        item_ids = np.flatnonzero(self._histories.buyers >= min_count)
        if not item_ids.size:
            return np.empty(0, kernels.NODE)
        top = job.run(lambda: project(self._histories, self._purchases, item_ids), STAGE)
        max_size = min(self._max_size, max_size or self._max_size)
        gaps = self._gaps
        if gaps.gathers:
            by_visit = job.run(lambda: purchases_by_visit(top, len(self._gaps.soonest)), STAGE)
            gaps = gaps._replace(purchases=by_visit)
        task = kernels.SequenceTask(top, gaps, min_count, max_size, job.stop)
        own, lock, n_found = threading.local(), threading.Lock(), 0

        def search(roots: range) -> list[Ints]:
            nonlocal n_found
            stack = getattr(own, "stack", None) or _new_stack(top, max_size)
            stack.place[:] = 0
            stack.levels[0]["turn"], stack.levels[0]["extensions"] = roots.start, roots.stop
            parts, status = [], kernels.PAUSED
            while status != kernels.DONE and n_found <= limit and not job.stop[0]:
                stack = _enlarged(stack) if status == kernels.FULL else stack
                out = np.empty(_NODES_PER_CALL, kernels.NODE)
                status, n_written = kernels.search_sequences(task, stack, out)
                parts.append(out[:n_written].view(np.int32))
                with lock:
                    n_found += n_written
            own.stack = stack
            return parts

        def join(parts: list[list[Ints]]) -> Records:
            nodes: Records = np.concatenate(list(chain(*parts))).view(kernels.NODE)
            nodes["item_id"] = item_ids.take(nodes["item_id"])
            return nodes

        loads = top.extensions["count"].astype(np.float64) ** 2
        found = job.map(search, batches(loads, _BATCHES_PER_THREAD * job.threads), STAGE)
        return None if n_found > limit else job.run(lambda: join(found), STAGE)

    def commonest(self, budget: int, job: Job) -> tuple[Records, int]:
        """Return the nodes at the lowest count that yields at most `budget`, and that count.

        Trials close in on it from above, and one that finds far too many is cut short.
        """
        buyers = np.sort(self._histories.buyers)[-_FIRST_ITEMS:]
        too_low, enough = self.lowest - 1, max(self.lowest, int(buyers.max(initial=0)) + 1)
        best, guess = np.empty(0, kernels.NODE), int(buyers[0]) if buyers.size else 0
        while too_low + 1 < enough:
            min_count = min(max(guess, too_low + 1), enough - 1)
            nodes = self.frequent(min_count, 3 * budget, job)
            if nodes is None:
                too_low = min_count
            elif len(nodes) <= budget:
                best, enough = nodes, min_count
            else:
                threshold = RisingThreshold(min_count, budget)
                threshold.see(nodes["count"])
                return _reaching(nodes, threshold.min_count), threshold.min_count
            guess = _extrapolate(best["count"], enough, budget)
            if too_low >= max(guess, self.lowest):
                guess = math.isqrt(too_low * enough)
        return best, enough


def batches(loads: NDArray[np.number], n_batches: int) -> list[range]:
    """Cut the positions of `loads` into at most `n_batches` runs of about equal load.

    >>> batches(np.array([6, 1, 1, 2, 2]), 2)
    [range(0, 1), range(1, 5)]
    """
    before = np.cumsum(loads) - loads
    starts = np.searchsorted(before, np.linspace(0, loads.sum(), n_batches, endpoint=False))
    return [range(*ends) for ends in pairwise(np.unique([*starts, len(loads)]).tolist())]


def _extrapolate(counts: Ints, min_count: int, budget: int) -> int:
    """Guess a count that yields just over `budget` sequences, assuming a power law."""
    if len(counts) < _FIRST_ITEMS:
        return min_count // 2
    upper_quartile = np.quantile(counts, 0.75) + 1
    growth = min(_BOLDEST_GROWTH, 1.2 * budget / len(counts))
    return int(min_count * (min_count / upper_quartile) ** math.log(growth, 4))


def _reaching(nodes: Records, min_count: int) -> Records:
    """Keep the nodes that reach `min_count`. The parent of such a node always does too."""
    kept = np.flatnonzero(nodes["count"] >= min_count)
    nodes = nodes.take(kept)
    nodes["to_parent"] = np.arange(len(kept)) - np.searchsorted(kept, kept - nodes["to_parent"])
    return nodes


def _new_stack(top: Projection, max_size: int) -> Stack:
    n_items, longest = len(top.extensions), int((top.rows["stop"] - top.rows["start"]).max())
    dtypes = layout.ROW, np.uint64, layout.PURCHASE, layout.EXTENSION, layout.OCCURRENCE
    return Stack(
        levels=np.zeros(max_size + 2, layout.LEVEL),
        own=Projection._make(np.empty(_FIRST_ROOM, dtype) for dtype in dtypes),
        place=np.zeros(2, np.int64),
        reached=np.zeros((longest + 63) >> 6, np.uint64),
        tally=np.zeros(n_items, np.uint64),
        touched=np.zeros(n_items + 1, np.uint32),
        frequent=np.zeros((n_items + 63) >> 6, np.uint64),
        kinds=np.zeros(n_items, np.uint8),
        cursors=np.zeros((n_items, 2), np.uint32),
    )


def _enlarged(stack: Stack) -> Stack:
    """Double a stack's room. Only the part in use is copied, and the rest costs nothing yet."""
    if len(stack.own.rows) >= _MOST_ROOM:
        raise TooManyResultsError("Stopped: the search for sequences is too large.")
    check_memory(2 * (stack.own.purchases.nbytes + stack.own.occurrences.nbytes), "search")
    own = Projection._make(np.empty(2 * len(array), array.dtype) for array in stack.own)
    depth = stack.place[0]
    for name, old, new in zip(Projection._fields, stack.own, own, strict=True):
        n_used = stack.levels[depth][name] if depth else 0
        new[:n_used] = old[:n_used]
    return stack._replace(own=own)
