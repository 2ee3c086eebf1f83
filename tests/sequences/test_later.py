"""What is bought later, against brute force and shops whose answer is known."""

import json
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

import basketry as bk
from basketry.errors import BasketryError, TooManyResultsError
from tests.sequences.oracle import Visit, follow_up
from tests.sequences.samples import counts_of, histories, order_lines, read

NO_LINK = {"n_bundles": 0, "n_substitutes": 0}
MISLEADING = {"tastes": 5, "n_seasonal": 40, "n_launches": 20, "n_local": 20}


def rows_of(found):
    rows = found.table.select(pl.exclude("^.*_category$")).iter_rows(named=True)
    return {(*row.pop("antecedent"), *row.pop("consequent")): row for row in rows}


def confirmed(found):
    return set(rows_of(found.filter(verdict="confirmed")))


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(n_follow_ups=4, **MISLEADING, **NO_LINK)


@pytest.fixture(scope="module")
def baskets(shop):
    return bk.read(shop.lines, category="category")


@pytest.mark.parametrize("names_basket", [False, True])
@given(histories("abcde", most_customers=9), st.integers(1, 8), st.integers(1, 2))
def test_follow_ups_match_brute_force(names_basket, customers, within, min_count):
    source, visits = read(customers, names_basket)
    found = bk.mine_later(source, within=within, min_count=min_count)
    # So few visits make one band and one week, in which an item's chance is its share of them.
    held = Counter(item for history in visits for visit in history for item in visit.items)
    share = {item: count / sum(map(len, visits)) for item, count in held.items()}
    truth = {
        (x, y): follow_up(visits, x, y, within, lambda _, y=y: share[y]) for x in held for y in held
    }
    frequent = {pair for pair, row in truth.items() if row[1] >= min_count}
    rows = rows_of(found)
    assert set(rows) == {(x, y) for x, y in frequent if x != y}
    for (x, y), row in rows.items():
        shown = [row[name] for name in ("eligible", "count", "expected", "median_days")]
        assert shown == pytest.approx(truth[x, y])
        assert row["reverse_count"] == truth[y, x][1]
    repeats = found.repeats.table.select("item", "eligible", "count", "median_days").rows()
    assert set(repeats) == {(x, *truth[x, x][:2], truth[x, x][3]) for x, y in frequent if x == y}


def test_the_expected_count_allows_for_each_visits_size_and_week():
    rng = np.random.default_rng(0)
    customers = [
        [
            Visit(24 * day, day, frozenset(f"i{n}" for n in rng.choice(12 + day // 7, size, False)))
            for day, size in zip(
                rng.choice(28, 6, False).tolist(), rng.integers(1, 4, 6), strict=True
            )
        ]
        for _ in range(150)
    ]
    visits = [visit for history in customers for visit in history]

    def chance_of(y):
        share = {n: np.mean([y in v.items for v in visits if len(v.items) == n]) for n in (1, 2, 3)}
        weeks = [[v for v in visits if v.day // 7 == week] for week in range(4)]
        factor = [sum(y in v.items for v in w) / sum(share[len(v.items)] for v in w) for w in weeks]
        return lambda visit: min(1, share[len(visit.items)] * factor[visit.day // 7])

    rows = rows_of(bk.mine_later(order_lines(customers), within=10, min_count=1))
    chances = {y: chance_of(y) for y in {y for _, y in rows}}
    assert len(rows) > 150
    for (x, y), row in rows.items():
        assert row["expected"] == pytest.approx(follow_up(customers, x, y, 10, chances[y])[2])


def test_planted_follow_ups_are_found_first_and_in_order(shop, baskets):
    found = bk.mine_later(baskets)
    assert confirmed(found) == set(shop.follow_ups) == set(rows_of(found.head(4)))
    assert found.head(4).table["ordered"].all()


@pytest.mark.parametrize("seed", range(5))
def test_tastes_seasons_launches_and_stores_confirm_nothing(seed):
    found = bk.mine_later(bk.datasets.shop(seed=seed, **MISLEADING, **NO_LINK).lines)
    assert len(found) > 1000
    assert not confirmed(found)


def test_products_of_one_store_are_put_down_to_it():
    shop = bk.datasets.shop(40_000, n_local=40, **NO_LINK)
    by_store = rows_of(bk.mine_later(shop.lines, verdict="store"))
    assert by_store
    assert all(shop.local[x] == shop.local[y] for x, y in by_store)
    assert confirmed(bk.mine_later(bk.read(shop.lines, store=False))) >= set(by_store)


def test_a_launch_confirms_nothing_where_time_is_a_number():
    lines = bk.datasets.shop(n_launches=40, **NO_LINK).lines
    seconds = pl.col("date").dt.epoch("s") + pl.col("customer").rank("dense")
    numbered = lines.select("customer", "product", time=seconds)
    found = bk.mine_later(numbered, within=30 * 86_400)
    assert len(found) > 1000
    assert not confirmed(found)


def test_verdicts_and_orders_are_binomial_tests():
    found = bk.mine_later(bk.read(bk.datasets.shop(3000, n_follow_ups=8, strength=0.2).lines))
    level = 0.05 / found.n_items / (found.n_items - 1)
    for row in found.head(100).table.iter_rows(named=True):
        count, eligible = row["count"], row["eligible"]
        p = binom.sf(count - 1, eligible, row["expected"] / eligible)
        assert (row["verdict"] == "confirmed") == (p <= level)
        sign_p = binomtest(count, count + row["reverse_count"]).pvalue
        is_ordered = sign_p <= 0.05 and count > row["reverse_count"]
        assert row["ordered"] == (is_ordered if p <= level else None)


def test_filters_change_no_figure_and_no_verdict(shop, baskets):
    whole, (x, y) = bk.mine_later(baskets, min_count=5), shop.follow_ups[0]
    for options, condition in [
        ({"antecedent": x}, pl.col("antecedent").list.first() == x),
        ({"consequent": y.upper()}, pl.col("consequent").list.first() == y),
        ({"min_confidence": 0.25}, 4 * pl.col("count") >= pl.col("eligible")),
        ({"min_lift": 2}, pl.col("lift") >= 2),
        ({"min_count": 30, "threads": 1}, pl.col("count") >= 30),
    ]:
        some = bk.mine_later(baskets, **{"min_count": 5} | options)
        assert len(some)
        assert some.table.equals(whole.table.filter(condition))
    assert bk.mine_later(baskets, sort="count", top=3).table["count"].to_list() == (
        whole.table["count"].top_k(3).sort(descending=True).to_list()
    )


def test_across_keeps_the_rules_between_categories(shop, baskets):
    category = dict(shop.catalog.select("product", "category").rows())
    whole, across = (rows_of(bk.mine_later(baskets, across=how)) for how in (None, "category"))
    assert across == {(x, y): row for (x, y), row in whole.items() if category[x] != category[y]}
    assert 0 < len(across) < len(whole)
    with pytest.raises(BasketryError, match="needs categories"):
        bk.mine_later([[["a"], ["b"]]], across="category")


def test_a_level_is_followed_in_place_of_the_items(shop):
    found = bk.mine_later(bk.read(shop.lines, level="category"))
    renamed = bk.mine_later(shop.lines.select("customer", "date", "store", item="category"))
    assert rows_of(found) == rows_of(renamed)


def test_no_item_goes_with_its_own_category_when_both_are_mined():
    lines = bk.datasets.shop(300, n_products=20).lines
    both = bk.read(lines, level=["product", "category"])
    own = {
        frozenset((item, f"{name} (category)"))
        for item, name in lines["product", "category"].rows()
    }
    assert not own & set(map(frozenset, rows_of(bk.mine_later(both))))
    plain = bk.mine_sequences(replace(both, levels=None), min_count=14, max_size=3)
    kept = {s: n for s, n in counts_of(plain).items() if not any(p <= v for v in s for p in own)}
    assert counts_of(bk.mine_sequences(both, min_count=14, max_size=3)) == kept
    assert 0 < len(kept) < len(plain)


def test_a_rare_follow_up_is_listed_below_the_automatic_count(monkeypatch):
    monkeypatch.setattr("basketry.mining.sequences.later.DEFAULT_ITEMSETS", 30)
    shoppers = [[[f"a{x}"], [f"a{y}"]] for x in range(9) for y in range(9)] * 20
    shoppers += [[["a0"], ["a1"]]] * 2 + [[["tent"], ["stove"]]] * 8
    found = bk.mine_later(shoppers)
    assert found.settings.min_count == 21
    assert found.table.select("count", "verdict").rows() == [(8, "confirmed"), (22, "unproven")]


def test_too_many_follow_ups_are_refused_with_advice_that_works(baskets):
    for threshold in ({"min_count": 2}, {"min_support": 0.001}):
        with pytest.raises(TooManyResultsError, match="more than 500 follow-ups") as refusal:
            bk.mine_later(baskets, max_results=500, **threshold)
        [remedy] = refusal.value.remedies
        assert 400 < len(bk.mine_later(baskets, min_count=remedy["min_count"])) <= 500


def test_memory_follows_the_pairs_seen_and_not_the_catalogue():
    baskets = bk.read([[[2 * n], [2 * n + 1]] for n in range(50_000)])
    bk.mine_later([[[1], [2]]], min_count=1)
    tracemalloc.start()
    try:
        assert len(bk.mine_later(baskets, min_count=1, threads=2)) == 50_000
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


def test_explain_tells_of_one_rule_as_the_search_does(shop, baskets):
    rows = rows_of(bk.mine_later(baskets, within=20))
    for x, y in (shop.follow_ups[0], list(rows)[-1]):
        later = bk.explain(baskets, x, y, within=20).later
        assert {name: getattr(later, name) for name in rows[x, y]} == rows[x, y]
    assert bk.explain(baskets, x, y).later is None


def test_explain_words_a_rule_that_nobody_followed():
    lists = [[["a"], ["b"]], [["b", "c"]], [["d"], ["a"]]]
    assert "Of those, 0 (0.0%) tried it" in " ".join(
        str(bk.explain(lists, "a", "c", within=5)).split()
    )
    unseen = bk.explain(lists, "c", "a", within=5)
    assert "No customer came back within 5 steps" in str(unseen)
    assert json.loads(json.dumps(unseen.to_dict(), allow_nan=False))["later"]["lift"] is None
    with pytest.raises(BasketryError, match="one item a side"):
        bk.explain(lists, ["a", "b"], "c", within=5)


def test_an_empty_result_says_why():
    assert "No customer came back" in str(bk.mine_later([[["a", "b"]]] * 3))
    assert "No item was tried by 2 customers" in str(bk.mine_later([[["a"], ["b"]]]))
