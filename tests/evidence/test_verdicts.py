import math
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.kernels.tails import log_factorials, log_fisher
from basketry.kernels.verdicts import _beats_chance
from basketry.reading.building import build_baskets, take_baskets
from tests.evidence.by_the_book import Book
from tests.evidence.samples import from_table, mixed_baskets


def verdicts_of(rules):
    rows = rules.table.select("antecedent", "consequent", "verdict", "adjusted_lift").rows()
    return {(frozenset(x), frozenset(y)): tuple(outcome) for x, y, *outcome in rows}


@pytest.mark.parametrize(("seed", "alpha"), [(0, 0.05), (1, 0.5)])
def test_verdicts_follow_their_definition(seed, alpha):
    baskets = mixed_baskets(seed)
    book = Book(baskets, alpha)
    rules = bk.mine_rules(baskets, min_count=95, max_size=4, max_consequent=2, alpha=alpha)
    assert all(rules.funnel[name] for name in ("confirmed", "basket_size", "redundant", "unproven"))
    for (x, y), (verdict, adjusted_lift) in verdicts_of(rules).items():
        assert verdict == book.verdict(x, y), (x, y)
        if len(y) == 1 and (len(x) == 1 or verdict in ("confirmed", "basket_size")):
            assert adjusted_lift == pytest.approx(book.count(x | y) / book.size_expected(x, y))
        elif len(y) > 1 or verdict != "unproven":
            assert adjusted_lift is None


def test_baskets_of_one_size_follow_the_definition_too():
    random = np.random.default_rng(0)
    values = random.integers(3, size=(900, 4))
    values[:, 3] = np.where(random.random(900) < 0.9, values[:, :2].max(axis=1), values[:, 3])
    baskets = (values + 3 * np.arange(4)).tolist()
    book, found = Book(baskets), verdicts_of(bk.mine_rules(baskets, min_count=40))
    assert any(len(x) > 1 and verdict == "confirmed" for (x, _), (verdict, _) in found.items())
    assert all(verdict == book.verdict(*rule) for rule, (verdict, _) in found.items())


def test_a_verdict_does_not_depend_on_thresholds():
    baskets = bk.read(mixed_baskets(2))
    many = verdicts_of(bk.mine_rules(baskets, min_count=20, max_size=3))
    few = verdicts_of(bk.mine_rules(baskets, min_count=150, min_confidence=0.6, max_size=3))
    assert few
    assert few.items() <= many.items()


def test_both_directions_of_a_pair_agree_to_the_last_bit():
    found = verdicts_of(bk.mine_rules(mixed_baskets(3), min_count=1, max_size=2))
    assert all(outcome == found[y, x] for (x, y), outcome in found.items())


def test_a_weight_counts_as_that_many_baskets():
    once = bk.read(mixed_baskets(4, n_baskets=400))
    weights = np.random.default_rng(0).integers(1, 7, once.rows.n_sets)
    weighted = build_baskets(*once.rows, once.labels.names, weights)
    repeated = take_baskets(once, np.repeat(np.arange(once.rows.n_sets), weights))
    first, second = (bk.mine_rules(each, min_count=80, max_size=3) for each in (weighted, repeated))
    assert first.funnel["basket_size"]
    assert first.table.equals(second.table)


@given(st.integers(5, 31), st.floats(0.001, 0.6), st.floats(0.001, 0.6), st.floats(0, 12))
def test_the_bounds_never_change_a_decision(bits, share_a, share_b, z):
    n = 2**bits - 1
    a, b = math.ceil(share_a * n), math.ceil(share_b * n)
    c = min(a, b, a * b // n + 1 + int(z * math.sqrt(a * b / n)))
    factorials, log_p = np.empty(min(n, 1000)), log_fisher(n, a, b, c)
    log_factorials(factorials)
    for margin in (1e-9, 1e-4, 0.3, 3, 30):
        assert _beats_chance(factorials, n, a, b, c, log_p + margin)
        assert not _beats_chance(factorials, n, a, b, c, log_p - margin)


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        ((100, 40, 60, 20), "no_lift"),
        ((100, 20, 25, 5), "no_lift"),
        ((1000, 200, 800, 150), "no_lift"),
        ((1000, 200, 120, 100), "confirmed"),
    ],
)
def test_textbook_verdicts(table, verdict):
    rules = bk.mine_rules(from_table(*table))
    assert rules.table["verdict"].to_list() == [verdict] * 2
    assert rules.table["adjusted_lift"].null_count() == 2
    assert any("basket-size test was skipped" in note for note in rules.notes)


@pytest.mark.parametrize("alpha", [0, 1, 5, -0.1, math.nan, "0.05"])
def test_alpha_on_the_wrong_scale_is_refused(alpha):
    with pytest.raises(bk.BasketryError, match="alpha must be"):
        bk.mine_rules([["a", "b"]] * 3, alpha=alpha)


@given(st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=12).filter(any))
def test_improvement_is_the_gain_over_the_best_shorter_rule(baskets):
    book = Book(baskets)
    rules = bk.mine_rules(
        [sorted(basket) for basket in baskets],
        min_count=1,
        max_consequent=3,
        measures=["improvement"],
    )
    for x, y, confidence, improvement in rules.table.select(
        "antecedent", "consequent", "confidence", "improvement"
    ).rows():
        shorter = [frozenset(z) for size in range(len(x)) for z in combinations(x, size)]
        best = max(book.count(z | frozenset(y)) / book.count(z) for z in shorter)
        assert improvement == pytest.approx(confidence - best)


@pytest.mark.parametrize(
    ("name", "options", "min_count", "funnel"),
    [
        ("files/groceries.csv", {}, 10, [51, 36754, 1268, 930]),
        ("files/store_data.csv", {}, 8, [34, 17589, 259, 980]),
        ("files/bakery.csv", {"exclude": ["NONE"]}, 5, [22, 1465, 14, 733]),
        ("fimi/retail.dat.gz", {}, 44, [1198, 32325, 3540, 3113]),
    ],
)
def test_funnels_of_public_data(data, name, options, min_count, funnel):
    rules = bk.mine_rules(bk.read(data / name, **options), min_count=min_count, max_size=4)
    # These groups do not depend on the cutoff for `likely`, or on which reason is named.
    groups = [["confirmed"], ["likely", "basket_size", "unproven"], ["redundant"], ["no_lift"]]
    assert [sum(rules.funnel[verdict] for verdict in group) for group in groups] == funnel
    assert len(rules.filter(pl.col("verdict") == "confirmed")) == funnel[0]
