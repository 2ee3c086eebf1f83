"""The search for pairs that are bought apart, which no support threshold can find."""

import numpy as np

from basketry.evidence.apart import are_apart, count_partners
from basketry.evidence.verdicts import Judge, Judgement
from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Longs, offsets_of
from basketry.kernels.tree import ITEM, RuleNodes
from basketry.kernels.verdicts import NO_LIFT
from basketry.mining.backend import Backend
from basketry.mining.categories import CategoryFilter
from basketry.mining.rules.counted import CountedRules
from basketry.mining.search import Search
from basketry.mining.trees import adopt, bare_nodes, build_lattice
from basketry.model.labels import Labels

_BYTES_PER_CANDIDATE = 100


def find_apart(
    backend: Backend,
    judge: Judge,
    search: Search,
    *,
    category_ids: Ints | None = None,
    target: int | None = None,
) -> tuple[CountedRules, int]:
    """Return the pairs apart among the items in `min_count` baskets, and how many were tested.

    The pairs must be of different `category_ids`, and hold the item `target`, if those are given.
    """
    counts, guard, job = backend.item_counts, search.guard, search.job
    n_partners = count_partners(judge, counts[counts >= search.min_count])
    n_partners = n_partners[: np.flatnonzero(n_partners).max(initial=-1) + 1]
    firsts = np.zeros_like(n_partners)
    if target is not None:
        is_other = np.arange(len(n_partners)) != target
        firsts[is_other], n_partners[is_other] = target, n_partners[is_other] > target
    n_roots, n_pairs = len(n_partners), int(n_partners.sum())
    guard.check(n_pairs, "pairs to test", n_bytes=_BYTES_PER_CANDIDATE * n_pairs)

    tree, rarer = _tree_of_pairs(firsts, n_partners)
    backend.count_tree(tree, job)
    lattice = build_lattice(tree, guard, job)
    wholes = np.arange(1 + n_roots, len(tree), dtype=np.int32)
    allowed = CategoryFilter(lattice, backend.levels, category_ids)
    candidates = allowed(RuleNodes(wholes, rarer, 1 + tree[wholes, ITEM]))
    n_candidates = len(candidates.whole)
    apart, size_expected = are_apart(judge, lattice, candidates, job)
    judgement = Judgement(np.full(n_candidates, NO_LIFT, np.uint8), size_expected)
    pairs = CountedRules(lattice, candidates, judgement).take(np.flatnonzero(apart), job)
    if backend.provenance.audit.is_table:
        pairs = _across_columns(pairs, backend.provenance.labels, job)
    return pairs, n_candidates


def _across_columns(pairs: CountedRules, labels: Labels, job: Job) -> CountedRules:
    """Drop the pairs that are two values of one column of a table, which no row can hold."""
    have_met = pairs.lattice.counts[pairs.nodes.whole] > 0
    return pairs.take(np.flatnonzero(~pairs.agree_on(labels.attributes).to_numpy() | have_met), job)


def _tree_of_pairs(firsts: Longs, n_partners: Longs) -> tuple[Ints, Ints]:
    """Return an itemset tree of the pairs to test, and the node of each pair's rarer item.

    Item `i` is paired with `n_partners[i]` consecutive items, starting at `firsts[i]`.
    """
    n_roots = len(n_partners)
    roots = np.repeat(np.arange(1, 1 + n_roots, dtype=np.int32), n_partners)
    tree = bare_nodes(1 + n_roots + len(roots))
    tree[1 : 1 + n_roots, ITEM] = np.arange(n_roots)
    tree[1 + n_roots :, ITEM] = (
        np.arange(len(roots)) + (firsts - offsets_of(n_partners)[:-1])[roots - 1]
    )
    adopt(tree, np.zeros(n_roots, np.int64), 0, 1)
    adopt(tree, roots, 1, 1 + n_roots)
    return tree, roots
