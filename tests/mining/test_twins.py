"""Closed and maximal sets of long baskets, in which twins are merged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.mining.database import Database
from basketry.mining.search import twins

BASKETS = st.lists(st.frozensets(st.integers(0, 6)), min_size=1, max_size=6)


def intersections(baskets, min_count):
    """The closed sets are what some of the baskets have in common."""
    found = set()
    for basket in baskets:
        found |= {basket, *(basket & other for other in found)}
    counts = {items: sum(items <= basket for basket in baskets) for items in found if items}
    return {items: count for items, count in counts.items() if count >= min_count}


@given(BASKETS, st.integers(1, 3), st.sampled_from([None, 300, 601]))
def test_twins_are_all_put_back(short, min_count, max_size):
    baskets = [
        frozenset(i + 7 * n for i in basket for n in range(1 + 299 * (i % 2))) for basket in short
    ]
    closed = intersections([*baskets, frozenset([-1])], min_count)
    maximal = {
        items: n for items, n in closed.items() if not any(items < other for other in closed)
    }
    lists = bk.read([sorted(basket) for basket in baskets] + [[-1]])
    for kind, expected in (("closed", closed), ("maximal", maximal)):
        table = bk.mine_itemsets(lists, kind=kind, min_count=min_count, max_size=max_size).table
        found = [
            (frozenset(items), count) for items, count in table.select("items", "count").rows()
        ]
        assert len(found) == len(set(found))
        assert dict(found) == {k: n for k, n in expected.items() if len(k) <= (max_size or 10**6)}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_merging_changes_not_even_the_order(kind, monkeypatch):
    baskets = bk.read(np.random.RandomState(0).random_sample((6, 900)) < 0.5)
    merged = bk.mine_itemsets(baskets, kind=kind, min_count=2, sort=None)
    monkeypatch.setattr(twins, "_LONG_ROW", 10**9)
    assert merged == bk.mine_itemsets(baskets, kind=kind, min_count=2, sort=None)


def test_equal_baskets_of_any_length_are_searched_as_one_item():
    merged = twins.merge_twins(Database.of(bk.read([list(range(5_000))] * 3)), 2)
    assert np.count_nonzero(merged.database.item_counts) == 1
