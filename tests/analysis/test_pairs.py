import tracemalloc
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.measures.catalogue import MEASURES
from basketry.reading.building import build_baskets
from tests.evidence.by_the_book import Book
from tests.evidence.samples import from_table, mixed_baskets

COLUMNS = ["a", "b", "count", "expected", "lift", "confidence_ab", "confidence_ba"]
small_baskets = st.lists(st.lists(st.sampled_from("abcdef")), min_size=1, max_size=15).filter(any)


def names(pairs):
    return pairs.table.select("a", "b").rows()


@given(
    small_baskets, st.integers(1, 3), st.sampled_from(["0", "0.5", "1"]), st.sampled_from([0, 1])
)
def test_pairs_are_those_of_a_plain_count(baskets, min_count, min_confidence, min_lift):
    n, count, right = len(baskets), Book(baskets).count, []
    for x, y in combinations("abcdef", 2):
        a, b, c = count(frozenset(x)), count(frozenset(y)), count(frozenset([x, y]))
        if c >= max(min_count, Fraction(min_confidence) * min(a, b)) and c * n >= min_lift * a * b:
            right.append((x, y, c, a * b / n, c * n / (a * b), c / a, c / b))
    limits = {"min_confidence": float(min_confidence), "min_lift": min_lift}
    pairs = bk.mine_pairs(baskets, min_count=min_count, **limits)
    assert pairs.table.columns == [*COLUMNS, "adjusted_lift", "verdict"]
    assert sorted(pairs.table.select(COLUMNS).rows()) == right


def test_pairs_and_rules_agree_and_confirmed_pairs_come_first():
    baskets = bk.read(mixed_baskets(0))
    pairs, rules = bk.mine_pairs(baskets), bk.mine_rules(baskets, max_size=2).table
    rules = rules.select(
        "adjusted_lift", "verdict", a=pl.col("antecedent").list[0], b=pl.col("consequent").list[0]
    ).filter(pl.col("a") < pl.col("b"))
    assert pairs.table.select(rules.columns).sort("a", "b").equals(rules.sort("a", "b"))
    n_confirmed = pairs.funnel["confirmed"]
    assert set(pairs.table["verdict"][:n_confirmed]) == {"confirmed"}
    excess = pairs.table["count"] * (1 - 1 / pairs.table["adjusted_lift"])
    assert all(part.diff().max() < 1e-9 for part in (excess[:n_confirmed], excess[n_confirmed:]))


def test_options_cut_and_order_the_table():
    baskets = bk.read(mixed_baskets(0))
    everything = bk.mine_pairs(baskets, sort="lift")
    assert everything.table["lift"].is_sorted(descending=True)
    top = bk.mine_pairs(baskets, sort="lift", verdict="unproven", top=4)
    assert top.table.equals(everything.table.filter(verdict="unproven").head(4))
    assert top.funnel == everything.funnel
    surest = bk.mine_pairs(baskets, sort="confidence_ba", top=3).table["confidence_ba"]
    assert surest.equals(everything.table["confidence_ba"].sort(descending=True).head(3))
    assert bk.mine_pairs(baskets, evidence=False).table.columns == COLUMNS


def test_a_measure_with_a_direction_gets_a_column_for_each():
    pairs = bk.mine_pairs(from_table(100, 20, 25, 10), measures=["support", "added_value"])
    extra = pairs.table.drop(*COLUMNS, "adjusted_lift", "verdict").row(0, named=True)
    assert extra == {"support": 0.1, "added_value_ab": 0.25, "added_value_ba": 0.2}


def test_integer_items_are_in_numeric_order():
    assert names(bk.mine_pairs([[10, 9], [10, 9], [10]])) == [(9, 10)]


def test_no_pair_gives_every_column_and_a_hint():
    pairs = bk.mine_pairs([["ash", "elm"], ["oak"]], min_count=2)
    assert (len(pairs), pairs.table.columns[:7]) == (0, COLUMNS)
    assert "min_count=1" in pairs.notes[0]


@pytest.mark.parametrize("apart", [False, True])
def test_memory_does_not_grow_with_the_square_of_the_catalogue(apart):
    n_items = 100_000
    codes = np.tile(np.arange(n_items), 2)
    baskets = build_baskets(np.arange(0, len(codes) + 1, 2), codes, pl.Series(range(n_items)))
    bk.mine_pairs(mixed_baskets(0), apart=apart)
    tracemalloc.start()
    n_pairs = len(bk.mine_pairs(baskets, min_count=2, apart=apart, threads=2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_pairs == (0 if apart else n_items // 2)
    assert peak < 200e6


@pytest.mark.parametrize(("n_baskets", "n_items"), [(1500, 22), (190, 8)])
def test_apart_follows_its_definition(n_baskets, n_items):
    baskets = mixed_baskets(1, n_baskets, n_items)
    for position, basket in enumerate(baskets):
        basket.append(["left", "right"][position % 2])
        basket.extend(["rare"] * (position % 16 == 0))
    book, items = Book(baskets), sorted({item for basket in baskets for item in basket})
    right = [pair for pair in combinations(items, 2) if book.is_apart(*pair)]
    pairs = bk.mine_pairs(baskets, apart=True)
    assert sorted(names(pairs)) == right
    assert pairs.table.select("a", "b", "count", "verdict").row(0) == ("left", "right", 0, "apart")


@given(st.integers(2, 60), st.integers(2, 60), st.integers(0, 2), st.integers(0, 60))
def test_the_bound_on_candidates_loses_no_pair(only_x, only_y, both, neither):
    baskets = from_table(only_x + only_y + both + neither, only_x + both, only_y + both, both)
    assert len(bk.mine_pairs(baskets, apart=True, alpha=1e-3)) == Book(baskets, 1e-3).is_apart(
        *"xy"
    )


def test_a_threshold_with_apart_applies_to_each_item():
    baskets = from_table(100, 60, 40, 0)
    assert [len(bk.mine_pairs(baskets, apart=True, min_count=n)) for n in (40, 41)] == [1, 0]


def test_pairs_apart_take_any_measure():
    pairs = bk.mine_pairs(from_table(100, 60, 40, 0), apart=True, measures=list(MEASURES))
    assert pairs.table.select("phi", "improvement_ab").row(0) == pytest.approx((-1, -0.4))


def test_only_a_pair_in_one_category_is_called_substitutes():
    codes = np.arange(300) % 3
    labels, categories = pl.Series(["cola", "pop", "soap"]), pl.Series(["drink", "drink", "home"])
    baskets = build_baskets(np.arange(301), codes, labels, categories=categories)
    table = bk.mine_pairs(baskets, apart=True).table.sort("a", "b")
    assert table["likely_substitutes"].to_list() == [True, False, False]


def test_apart_refuses_options_that_contradict_it():
    with pytest.raises(bk.BasketryError, match="takes no min_lift"):
        bk.mine_pairs([["a", "b"]], apart=True, min_lift=2)


def test_groceries_reference_values(data):
    baskets = bk.read(data / "files/groceries.csv")
    rows = bk.mine_pairs(baskets).table.select("a", "b", "count", "adjusted_lift", "verdict").rows()
    found = {
        (a, b): (count, round(adjusted, 3), verdict) for a, b, count, adjusted, verdict in rows
    }
    assert found["bottled beer", "liquor"] == (46, 7.225, "confirmed")
    assert found["flour", "sugar"] == (49, 3.643, "confirmed")
    assert found["beef", "root vegetables"] == (171, 1.771, "confirmed")
    assert found["other vegetables", "whole milk"] == (736, 1.031, "basket_size")
    assert found["canned beer", "whole milk"] == (87, 0.641, "no_lift")
    apart = names(bk.mine_pairs(baskets, apart=True))
    assert {("UHT-milk", "whole milk"), ("canned beer", "whole milk")} <= set(apart)


def test_two_values_of_one_column_are_no_finding():
    table = pl.DataFrame({"sky": ["sun", "rain"] * 100, "hat": ["on", "off"] * 100})
    pairs = bk.mine_pairs(bk.read(table, layout="table"), apart=True)
    found = set(pairs.table.select("a", "b").rows())
    assert found == {("hat=off", "sky=sun"), ("hat=on", "sky=rain")}
    assert pairs.funnel == {"apart": 2}
