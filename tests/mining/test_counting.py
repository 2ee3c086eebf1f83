import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.jobs import Job
from basketry.kernels.arrays import Sets, offsets_of
from basketry.mining.counting import count_rules, count_sets
from basketry.reading.building import build_baskets
from tests import oracle
from tests.mining.samples import ALGORITHMS, KINDS, skewed_baskets


def as_sets(rows):
    item_ids = np.array([item for row in rows for item in sorted(row)], np.uint32)
    return Sets(offsets_of(np.array([len(row) for row in rows], np.int64)), item_ids)


def weighted(lists, weights):
    names = sorted({item for basket in lists for item in basket})
    rows = as_sets([[names.index(item) for item in basket] for basket in lists])
    return build_baskets(*rows, pl.Series(names), weights)


@given(st.integers(0, 99), st.lists(st.sets(st.integers(0, 7), max_size=4)), st.booleans())
def test_sets_are_counted_by_group(seed, sets, is_weighted):
    rng = np.random.default_rng(seed)
    lists = skewed_baskets(seed, 300, 10, 7)
    weights = rng.integers(1, 100 if is_weighted else 2, len(lists))
    groups = rng.integers(0, 4, len(lists)).astype(np.int32)
    baskets = weighted(lists, weights if is_weighted else None)
    expected = np.zeros((len(sets), 5), np.int64)
    for row, item_ids in enumerate(sets):
        holds = [{baskets.items[i] for i in item_ids} <= set(basket) for basket in lists]
        np.add.at(expected[row], groups[holds], weights[holds])
    assert count_sets(baskets, as_sets(sets), Job(), groups, 5).tolist() == expected.tolist()


def test_named_rules_are_counted_with_their_shorter_rules():
    lists = skewed_baskets(0, 500, 8, 6)
    baskets, counts = bk.read(lists), oracle.count_all(lists)
    rules = [({0}, {1}), ({1, 4, 9}, {2}), ({3, 5}, {0, 7})]
    lattice, nodes = count_rules(baskets, *map(as_sets, zip(*rules, strict=True)), Job())

    def items_at(node):
        return set(lattice.item_ids[lattice.offsets[node] : lattice.offsets[node + 1]].tolist())

    assert [tuple(map(items_at, rule)) for rule in zip(*nodes, strict=True)] == [
        (left | right, left, right) for left, right in rules
    ]
    held = [items_at(node) for node in range(len(lattice.nodes))]
    assert all(wanted in held for wanted in [{1, 9}, {1, 2, 9}, {7}, {3, 5, 7}, {0, 5}])
    labelled = [frozenset(baskets.items[i] for i in item_ids) for item_ids in held]
    assert lattice.counts.tolist() == [counts[items] for items in labelled]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_weight_stands_for_that_many_baskets(algorithm):
    lists = skewed_baskets(5, 400, 12, 6)
    weights = np.random.default_rng(5).integers(1, 40, len(lists))
    repeated = [basket for basket, times in zip(lists, weights, strict=True) for _ in range(times)]
    baskets, options = weighted(lists, weights), {"min_count": 30, "algorithm": algorithm}
    for kind in KINDS:
        found = bk.mine_itemsets(baskets, kind=kind, **options)
        assert oracle.itemsets_in(found) == oracle.itemsets(repeated, 30, kind)
    found = bk.mine_rules(baskets, consequent=[3, 4], **options)
    assert oracle.rules_in(found) == oracle.rules(repeated, 30, consequent=[3, 4])


def test_counts_near_the_limit_do_not_wrap():
    weights = np.array([700_000_000, 300_000_000, 1_000_000_000])
    baskets = weighted([["a", "b"], ["a"], ["c"]], weights)
    rules = bk.mine_rules(baskets, min_support=0.35, min_confidence=0.7, min_lift=2)
    assert rules.table["count", "confidence", "lift"].sort("confidence").rows() == [
        (700_000_000, 0.7, 2.0),
        (700_000_000, 1.0, 2.0),
    ]
