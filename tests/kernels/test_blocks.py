"""Kernels that work on a block at a time are right on both sides of each block's edge."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.jobs import Job
from basketry.kernels.arrays import Sets, offsets_of
from basketry.mining.counting import count_rules
from basketry.mining.rules.counted import CountedRules
from basketry.mining.tables import ROWS_PER_TASK, item_lists
from basketry.model.labels import Labels

SIZES = [0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 200]


def as_sets(lists):
    sizes = np.array([len(each) for each in lists], np.int64)
    return Sets(offsets_of(sizes), np.array([i for each in lists for i in each], np.uint32))


def as_lists(sets):
    return [part.tolist() for part in np.split(sets.item_ids, sets.offsets[1:-1])]


@pytest.mark.parametrize("threads", [1, 3])
def test_baskets_of_every_size_are_sorted(threads):
    chance = random.Random(0)
    lists = [chance.sample(range(5_000), size) for size in chance.choices(SIZES[1:], k=4_500)]
    baskets = bk.read(lists, threads=threads)
    id_of = {item: item_id for item_id, item in enumerate(baskets.items)}
    assert as_lists(baskets.rows) == [sorted(map(id_of.get, each)) for each in lists]


def test_sets_of_every_size_are_taken_in_any_order():
    chance = random.Random(0)
    lists = [chance.sample(range(999), size) for size in [*SIZES, 3, 1]]
    for rows in ([len(lists) - 1], [0], chance.choices(range(len(lists)), k=300)):
        assert as_lists(as_sets(lists).take(np.array(rows))) == [lists[row] for row in rows]


@pytest.mark.parametrize("in_runs", [False, True])
def test_names_that_differ_in_any_one_byte_are_told_apart(tmp_path, in_runs):
    names = ["a" * at + "b" + "a" * (size - at - 1) for size in SIZES for at in range(size)]
    names += ["a" * size for size in SIZES[1:]]
    # Either each name comes in a run of lines, or all the others come between its lines.
    lines = [(order, name) for name in names for order in range(3)]
    lines = lines if in_runs else sorted(lines, key=lambda line: line[0])
    path = tmp_path / "orders.csv"
    path.write_text("order,item\n" + "".join(f"{order},{name}\n" for order, name in lines))
    baskets = bk.read(path, basket="order", item="item")
    assert (baskets.items, set(baskets.item_counts.tolist())) == (sorted(names), {3})


@pytest.mark.parametrize("n_items", [15, 16, 17, 18])
def test_the_splits_of_a_long_set_are_those_that_are_confident(n_items):
    # Item `i` is the only one missing from `i % 3` baskets, so its rule is 4 in 4 + i % 3.
    whole = list(range(n_items))
    lists = [whole] * 4 + [whole[:i] + whole[i + 1 :] for i in whole for _ in range(i % 3)]
    rules = bk.mine_rules(
        lists, min_count=4, min_size=n_items, min_confidence=0.8, evidence=False, sort=None
    )
    assert sorted(rules.table["consequent"].to_list()) == [[i] for i in whole if i % 3 < 2]


def test_the_excess_of_a_rule_is_over_its_best_shorter_one():
    chance = random.Random(0)
    lists = [[i for i in range(40) if chance.random() < 0.985] for _ in range(400)]
    baskets = bk.read(lists)
    rows = [set(row) for row in as_lists(baskets.rows)]
    lefts = [sorted(chance.sample(range(40), size)) for size in [1, 2, 3, 14, 15, 16, 17, 33] * 4]
    rights = [[chance.choice([i for i in range(40) if i not in left])] for left in lefts]

    def count(*parts):
        return sum(all(i in row for part in parts for i in part) for row in rows)

    def excess(left, right):
        shorter = list(combinations(left, len(left) - 1))
        best = max(Fraction(count(some, right), count(some)) for some in [(), *shorter])
        return float(count(left, right) - count(left) * best)

    found = CountedRules(*count_rules(baskets, as_sets(lefts), as_sets(rights), Job())).excess()
    assert found == pytest.approx(list(map(excess, lefts, rights)), rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("names", [list("edcba"), [9, -1, 7, 0, 5]])
@pytest.mark.parametrize("order", ["rising", "shuffled", "singles", "a run"])
def test_long_columns_of_lists_have_their_labels(names, order):
    lists = [list(some) for size in range(6) for some in combinations(range(5), size)]
    lists += lists[6:] * (3_000 if order in ("shuffled", "a run") else 1)
    picks = np.random.default_rng(0).integers(1, len(lists), ROWS_PER_TASK + 9)
    picks = {
        "rising": np.sort(picks),
        "shuffled": picks,
        "singles": 1 + picks % 5,
        "a run": np.arange(3, len(picks)),
    }[order].astype(np.int32)
    (column,) = item_lists(as_sets(lists), [picks], Labels(pl.Series(names)), Job(2))
    assert column.to_list() == [[names[i] for i in lists[pick]] for pick in picks]
