"""Apriori and brute force, which count their candidates a level at a time."""

import math

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.jobs import spans
from basketry.kernels.arrays import Ints, offsets_of
from basketry.kernels.candidates import join_siblings
from basketry.kernels.counting import PASS, SKIP
from basketry.kernels.tree import COUNT, ITEM, N_CHILDREN
from basketry.mining.counting import Counter, count_tree, root_items
from basketry.mining.database import Database
from basketry.mining.overlap import wide_overlap
from basketry.mining.search import STAGE, Search
from basketry.mining.search.depth_first import search_eclat
from basketry.mining.trees import adopt, bare_nodes, in_standard_order

_SETS_PER_TASK = 4096
_CROWDED = 500_000
# The columns of a candidate. Its links, the nodes of its subsets, begin with its parent.
_NEW_ITEM, _PARENT = 0, 1
MAX_COMBINATIONS = 2**22
#: Combinations times rows: about a minute's work.
MAX_CHECKS = 10**13


def search_apriori(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets, counting only sets whose subsets are frequent."""
    # Subsets prune no pair of frequent items, so pairs are counted straight from the rows.
    nodes = search_eclat(database, search._replace(max_size=min(2, search.max_size)))
    roots = root_items(nodes)
    counter = Counter(database, search.job, roots=roots)
    start = 1 + len(roots)
    parents = np.repeat(np.arange(start, dtype=np.int32), nodes[:start, N_CHILDREN])
    parents = np.append(np.int32(0), parents)
    others = 1 + np.searchsorted(roots, nodes[start:, ITEM])
    links = np.column_stack([parents[start:], others]).astype(np.int32)

    while len(links) and links.shape[1] < search.max_size:
        if len(links) > _CROWDED:
            # A level at a time, a hopeless job would take gigabytes to reach the limit.
            overlap = search.job.run(lambda: wide_overlap(database, search.min_count), STAGE)
            search.guard.check(overlap.n_itemsets(search.max_size), "itemsets", n_bytes=0)
        candidates = _join(nodes, start, links, search)
        trial = _with_level(nodes, start, candidates)
        slots = _slots(parents, candidates[:, _PARENT])
        counts = counter.count(trial, slots, len(candidates))[:, 0]
        frequent = candidates[counts >= search.min_count]
        nodes, start = _with_level(nodes, start, frequent), len(nodes)
        nodes[start:, COUNT] = counts[counts >= search.min_count]
        links = np.ascontiguousarray(frequent[:, _PARENT:])
        parents = np.append(parents, links[:, 0])
    return search.job.run(lambda: in_standard_order(nodes), STAGE)


def _join(nodes: Ints, start: int, links: Ints, search: Search) -> Ints:
    """Return the candidates that extend the last level, whose first node is `start`."""
    width, tasks = links.shape[1] + 2, spans(len(links), _SETS_PER_TASK)
    sizes: list[int] = []

    def join(task: slice) -> Ints:
        out = np.empty((16 * _SETS_PER_TASK, width), np.int32)
        size = join_siblings(nodes, start + task.start, links[task], search.job.stop, out)
        sizes.append(size)
        n_bytes = sum(sizes) * (16 * width + 64)
        search.guard.check(len(nodes) - 1 + sum(sizes), "itemsets and candidates", n_bytes=n_bytes)
        if size >= len(out):
            out = np.empty((size + 1, width), np.int32)
            join_siblings(nodes, start + task.start, links[task], search.job.stop, out)
        return out[:size].copy()

    return np.concatenate(search.job.map(join, tasks, STAGE))


def _with_level(nodes: Ints, start: int, candidates: Ints) -> Ints:
    grown = np.concatenate([nodes, bare_nodes(len(candidates))])
    grown[len(nodes) :, ITEM] = candidates[:, _NEW_ITEM]
    adopt(grown, candidates[:, _PARENT], start, len(nodes))
    return grown


def _slots(parents: Ints, candidates_parents: Ints) -> Ints:
    """Give each candidate a slot, and skip every branch that has none."""
    slots = np.full(len(parents), SKIP, np.int32)
    ancestors = candidates_parents
    while ancestors.size and slots[0] == SKIP:
        ancestors = ancestors[np.append(True, ancestors[1:] != ancestors[:-1])]
        slots[ancestors] = PASS
        ancestors = parents[ancestors]
    return np.append(slots, np.arange(len(candidates_parents), dtype=np.int32))


def search_brute(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets, counting every combination of frequent items."""
    item_ids = np.flatnonzero(database.item_counts >= search.min_count)
    sizes = range(1, min(search.max_size, len(item_ids)) + 1)
    limit = min(MAX_COMBINATIONS, MAX_CHECKS // max(1, database.rows.n_sets))
    n_combinations = 0
    for size in sizes:
        n_combinations += math.comb(len(item_ids), size)
        if n_combinations > limit:
            raise TooManyResultsError(
                f"Stopped: {len(item_ids):,} frequent items have more than {limit:,} combinations, "
                "too many for brute force. Every other algorithm skips the hopeless ones.",
                what="combinations",
            )

    # A set is extended by each item before its last, so a node has as many children as its rank.
    nodes, start, ranks = bare_nodes(1), 0, np.array([len(item_ids)])
    for _ in sizes:
        parents = np.repeat(np.arange(start, len(nodes)), ranks)
        ranks = np.arange(len(parents)) - np.repeat(offsets_of(ranks)[:-1], ranks)
        nodes, first_parent, start = np.vstack([nodes, bare_nodes(len(ranks))]), start, len(nodes)
        nodes[start:, ITEM] = item_ids[ranks]
        adopt(nodes, parents, first_parent, start)
    count_tree(database, nodes, search.job)
    return search.job.run(lambda: in_standard_order(nodes, search.min_count), STAGE)
