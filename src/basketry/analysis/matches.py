"""Which baskets hold each rule."""

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from basketry.analysis.given_rules import number_sides
from basketry.jobs import spans, start_job
from basketry.kernels.arrays import Ints, Longs, Sets, offsets_of
from basketry.kernels.matches import list_holders
from basketry.mining.counting import unite
from basketry.mining.guard import check_memory
from basketry.model.entries import all_owners, slice_sets
from basketry.model.results import Rules
from basketry.options.inputs import BasketsLike
from basketry.reading import as_baskets

_BLOCK_ROWS = 2**14
#: A match is stored as an index and a flag, once in its block and once in the whole matrix.
_BYTES_PER_MATCH = 10
_STAGE = "Matching rules"


def find_matches(rules: Rules, source: BasketsLike) -> "csr_array[np.bool_]":
    """Do what `Rules.matches` does."""
    with start_job() as job:
        baskets = as_baskets(source, job, "items")
        left, right, absent = job.run(
            lambda: number_sides(rules.table, baskets.labels, rules.provenance.labels), _STAGE
        )
        wholes = unite(left, right)
        # Only the items of the rules get a bitset. All the others share the last one.
        is_used = np.bincount(wholes.item_ids, minlength=len(baskets.labels) + len(absent)) > 0
        n_used = int(is_used.sum())
        bitset_of = np.where(is_used, np.cumsum(is_used) - 1, n_used)
        wholes = Sets(wholes.offsets, bitset_of[wholes.item_ids].astype(np.uint32))

        def find(rows: slice, out: Ints) -> Longs:
            block = slice_sets(baskets.rows, rows)
            row_of, items = all_owners(block), bitset_of[block.item_ids]
            n_words, counts = block.n_sets // 64 + 1, np.empty(len(rules), np.int64)
            bitsets = np.zeros((n_used + 1) * n_words, np.uint64)
            bits = np.uint64(1) << (row_of & 63).astype(np.uint64)
            np.bitwise_or.at(bitsets, items * n_words + (row_of >> 6), bits)
            list_holders(bitsets, wholes, np.empty(n_words, np.uint64), counts, out)
            return counts

        def as_matrix(block: tuple[slice, int]) -> "csr_array[np.bool_]":
            rows, n_matches = block
            holders = np.empty(n_matches, np.int32)
            starts = offsets_of(find(rows, holders))
            # scikit-learn's trees take only 32-bit indices.
            narrow = starts.astype(np.int32) if n_matches < 2**31 else starts
            parts = (np.ones(n_matches, np.bool_), holders, narrow)
            return csc_array(parts, shape=(rows.stop - rows.start, len(rules))).tocsr()

        blocks = spans(baskets.rows.n_sets, _BLOCK_ROWS)
        sizes = job.map(lambda rows: int(find(rows, np.empty(0, np.int32)).sum()), blocks, _STAGE)
        check_memory(_BYTES_PER_MATCH * sum(sizes), "matrix")
        matrices = job.map(as_matrix, list(zip(blocks, sizes, strict=True)), _STAGE)
        return matrices[0] if len(matrices) == 1 else vstack(matrices, format="csr")
