"""What each shard is sent. None of this needs Spark."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import basketry as bk
from basketry.spark import shards
from basketry.spark.blocks import Block, Packed
from basketry.spark.shards import Sharding, deal_roots
from tests.mining.samples import skewed_baskets


def as_tuples(sets):
    return [tuple(sets.item_ids[start:end].tolist()) for start, end in pairwise(sets.offsets)]


def rows_of_each_shard(baskets, runs, min_count, is_whole=False):
    sharding = Sharding(runs, baskets.item_counts, len(baskets), min_count, is_whole)
    blocks = map(baskets.rows.take, np.array_split(np.arange(len(baskets)), 7))
    sent = list(sharding.cut(Block(Packed.of(rows)) for rows in blocks))
    for shard in range(len(runs)):
        _, database = sharding.receive(value for key, value in sent if key == shard)
        yield list(zip(as_tuples(database.rows), database.weights.tolist(), strict=True))


@pytest.mark.parametrize("is_whole", [False, True])
def test_a_shard_gets_each_basket_up_to_its_last_root(monkeypatch, is_whole):
    monkeypatch.setattr(shards, "_MERGE_FROM", 100)
    baskets = bk.read(skewed_baskets(0, 2000, 300, 8))
    n_roots = np.count_nonzero(baskets.item_counts >= 12)
    runs = deal_roots(np.arange(1.0, n_roots + 1), 5)
    for own, rows in zip(runs, rows_of_each_shard(baskets, runs, 12, is_whole), strict=True):
        expected, found = Counter(), Counter()
        for basket in as_tuples(baskets.rows):
            if roots := [item for item in basket if any(item in run for run in own)]:
                cut = tuple(i for i in basket if i <= (n_roots - 1 if is_whole else max(roots)))
                expected[cut] += len(cut) > 1
        for row, weight in rows:
            found[row] += weight
        assert found == +expected


def test_items_that_are_in_every_basket_reach_their_shard_as_one_row_a_block():
    baskets = bk.read([["bag", "receipt", f"sku {i % 1000}"] for i in range(70_000)])
    common, _ = rows_of_each_shard(baskets, [[range(2)], [range(2, 1002)]], 2)
    assert common == [((0, 1), 10_000)] * 7


@pytest.mark.parametrize("n_shards", [1, 2, 7, 40])
def test_every_root_has_one_shard_and_the_loads_are_even(n_shards):
    loads = 1 / np.arange(5, 3005) ** 0.7
    dealt = deal_roots(loads, n_shards)
    assert sorted(root for runs in dealt for run in runs for root in run) == list(range(3000))
    totals = [sum(loads[run].sum() for run in runs) for runs in dealt]
    assert max(totals) < 1.1 * loads.sum() / n_shards
