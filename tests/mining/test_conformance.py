"""Every algorithm, kind and constraint against brute force."""

import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.mining.rules import splitting
from basketry.mining.search import walker
from tests import oracle
from tests.mining.samples import ALGORITHMS, KINDS, skewed_baskets, small_baskets

counts = st.integers(1, 5)
algorithms = st.sampled_from(ALGORITHMS)
rule_options = st.fixed_dictionaries(
    {},
    optional={
        "min_confidence": st.sampled_from([0.1, 0.25, 1 / 3, 0.5, 0.6, 5 / 6, 1]),
        "min_lift": st.sampled_from([0.5, 1, 1.2, 1.25, 2]),
        "min_size": st.integers(2, 3),
        "max_size": st.integers(3, 5),
        "max_antecedent": st.integers(1, 3),
        "max_consequent": st.sampled_from([2, 3, None]),
    },
)
SHAPES = [(3000, 12, 6, 3), (4000, 300, 5, 2), (20_000, 90, 4, 4), (900, 64, 7, 1), (65, 65, 8, 1)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(small_baskets(), counts, st.integers(1, 3), st.sampled_from([None, 0, 1, 2]))
def test_itemsets_are_those_of_brute_force(algorithm, kind, baskets, count, min_size, extra):
    sizes = {"min_size": min_size, "max_size": None if extra is None else min_size + extra}
    found = bk.mine_itemsets(baskets, min_count=count, kind=kind, algorithm=algorithm, **sizes)
    assert oracle.itemsets_in(found) == oracle.itemsets(baskets, count, kind, **sizes)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(small_baskets(), counts, rule_options)
def test_rules_are_those_of_brute_force(algorithm, baskets, count, options):
    found = bk.mine_rules(baskets, min_count=count, algorithm=algorithm, **options)
    assert oracle.rules_in(found) == oracle.rules(baskets, count, **options)


@pytest.mark.parametrize("sides", [["antecedent"], ["consequent"], ["antecedent", "consequent"]])
@given(small_baskets(), counts, rule_options, algorithms, st.data())
def test_a_targeted_result_is_the_full_one_filtered(
    sides, baskets, count, options, algorithm, data
):
    items = st.lists(st.sampled_from(bk.read(baskets).items), min_size=1, max_size=3)
    named = {side: data.draw(items) for side in sides}
    found = bk.mine_rules(baskets, min_count=count, algorithm=algorithm, **options, **named)
    assert oracle.rules_in(found) == oracle.rules(baskets, count, **options, **named)
    holds = [
        pl.col(side).list.eval(pl.element().is_in(names)).list.any()
        for side, names in named.items()
    ]
    full = bk.mine_rules(baskets, min_count=count, **options).filter(*holds)
    assert_frame_equal(found.table, full.table, check_exact=True)


@pytest.mark.parametrize(("n_baskets", "n_items", "longest", "count"), SHAPES)
def test_larger_data_gives_the_itemsets_of_brute_force(n_baskets, n_items, longest, count):
    lists = skewed_baskets(n_items, n_baskets, n_items, longest)
    baskets, everything = bk.read(lists), oracle.itemsets(lists, count)
    eclat = bk.mine_itemsets(baskets, min_count=count, algorithm="eclat", sort=None)
    assert oracle.itemsets_in(eclat) == everything
    for algorithm in ("fpgrowth", "apriori"):
        other = bk.mine_itemsets(baskets, min_count=count, algorithm=algorithm, sort=None)
        assert_frame_equal(other.table, eclat.table)

    steps = [(whole, whole - {item}) for whole in everything for item in whole]
    counts = {**everything, frozenset(): len(lists)}
    unwanted = {
        "closed": {part for whole, part in steps if counts[whole] == counts[part]},
        "maximal": {part for _, part in steps},
        "generators": {whole for whole, part in steps if counts[whole] == counts[part]},
    }
    for kind, left_out in unwanted.items():
        found = oracle.itemsets_in(bk.mine_itemsets(baskets, min_count=count, kind=kind))
        assert found == {items: n for items, n in everything.items() if items not in left_out}


@pytest.mark.parametrize("algorithm", ["eclat", "fpgrowth"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_search_that_runs_out_of_room_gives_the_same_answer(monkeypatch, algorithm, kind):
    baskets = bk.read(skewed_baskets(1, 3000, 150, 9))
    roomy = bk.mine_itemsets(baskets, min_count=2, kind=kind, algorithm=algorithm)
    monkeypatch.setattr(walker, "_FIRST_ROOM", 4)
    cramped = bk.mine_itemsets(baskets, min_count=2, kind=kind, algorithm=algorithm)
    assert_frame_equal(cramped.table, roomy.table)


@pytest.mark.parametrize(
    "sort", ["evidence", "lift", "fisher_p", "improvement", "adjusted_lift", None]
)
@pytest.mark.parametrize("verdict", [None, ["confirmed", "unproven"]])
def test_the_top_rules_are_the_head_of_the_full_table(monkeypatch, sort, verdict):
    baskets = bk.read(skewed_baskets(2, 2000, 30, 6))
    full = bk.mine_rules(baskets, min_count=4, max_consequent=2, sort=sort)
    wanted = full.filter(pl.col("verdict").is_in(verdict)) if verdict else full
    monkeypatch.setattr(splitting, "_SPLITS_PER_TASK", 256)
    top = bk.mine_rules(baskets, min_count=4, max_consequent=2, sort=sort, top=40, verdict=verdict)
    assert_frame_equal(top.table, wanted.table.head(40), check_exact=True)
    assert top.funnel == full.funnel


@pytest.mark.parametrize("sort", ["count", "size", None])
@pytest.mark.parametrize("min_size", [1, 4])
@pytest.mark.parametrize("kind", ["all", "closed"])
def test_the_top_itemsets_are_the_head_of_the_full_table(sort, min_size, kind):
    baskets = bk.read(skewed_baskets(3, 2000, 60, 7))
    options = {"min_count": 1, "sort": sort, "min_size": min_size, "kind": kind}
    full, top = bk.mine_itemsets(baskets, **options), bk.mine_itemsets(baskets, top=300, **options)
    assert_frame_equal(top.table, full.table.head(300))


def test_the_order_of_rows_and_the_threads_change_nothing():
    lists = skewed_baskets(4, 6000, 40, 8)
    shuffled = [basket[::-1] for basket in random.Random(0).sample(lists, len(lists))]
    first, second = bk.mine_rules(lists, threads=1), bk.mine_rules(shuffled, threads=5)
    assert_frame_equal(first.table, second.table, check_exact=True)
    for kind in KINDS:
        first = bk.mine_itemsets(lists, min_count=3, kind=kind, sort=None, threads=1)
        second = bk.mine_itemsets(shuffled, min_count=3, kind=kind, sort=None, threads=5)
        assert_frame_equal(first.table, second.table, check_exact=True)


@pytest.mark.parametrize("n_baskets", [1, 63, 64, 65, 129])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_edges_of_a_word_are_counted(n_baskets, algorithm):
    lists = [["x", *(item for item in "abcdef" if i % (ord(item) - 95))] for i in range(n_baskets)]
    found = bk.mine_itemsets(lists, min_count=1, algorithm=algorithm)
    assert oracle.itemsets_in(found) == oracle.itemsets(lists, 1)


@pytest.mark.parametrize("n_items", [63, 64, 65, 66])
def test_rows_as_wide_as_a_word_are_merged_rightly(n_items):
    lists = [[i, (i + 1) % n_items, (i + 3) % n_items] for i in range(n_items)] * 70
    found = bk.mine_itemsets(lists, min_count=1)
    assert oracle.itemsets_in(found) == oracle.itemsets(lists, 1)
