import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.options.mining import BELIEVED
from basketry.reading.building import take_baskets
from benchmarks.calibration import (
    CONFOUNDERS,
    alarms,
    deal_customers,
    finds,
    independent,
    loyalty_shop,
    plain_shop,
    read_loyalty,
    read_shop,
    replications,
    shuffle,
    without_columns,
)

RUNS = 20


def shuffled_shop(n_baskets, seed):
    return shuffle(read_shop(bk.datasets.shop(n_baskets)), seed)


@pytest.mark.parametrize("make", [independent, plain_shop, shuffled_shop])
def test_data_with_no_link_raises_no_alarm_in_95_percent_of_runs(make):
    runs = [alarms(make(3000, seed), min_count=8) for seed in range(RUNS)]
    assert all(run["significant"] > 100 for run in runs)
    assert sum(run["confirmed"] + run["apart"] > 0 for run in runs) <= 0.05 * RUNS


@pytest.mark.parametrize("seed", range(3))
def test_planted_bundles_and_substitutes_are_found(seed):
    assert finds(bk.datasets.shop(seed=seed)) == {"confirmed": 1, "findings": 1, "substitutes": 1}


def test_shuffling_keeps_sizes_and_totals_and_nothing_else():
    before = read_shop(bk.datasets.shop(2000))
    after = shuffle(before, seed=0)
    assert np.array_equal(after.rows.sizes, before.rows.sizes)
    assert np.array_equal(after.item_counts, before.item_counts)
    assert alarms(before, 8)["confirmed"] > alarms(after, 8)["confirmed"] == 0


def test_nothing_is_confirmed_in_shuffled_groceries(data):
    found = alarms(shuffle(bk.read(data / "files/groceries.csv"), seed=0), min_count=10)
    assert found["significant"] > 20_000
    assert found["confirmed"] == found["apart"] == 0


@pytest.mark.parametrize("options", CONFOUNDERS.values(), ids=list(CONFOUNDERS))
def test_tastes_seasons_and_stores_raise_alarms_only_without_their_columns(options):
    for seed in range(2):
        baskets = read_loyalty(loyalty_shop(seed, 10_000, **options))
        assert len(bk.mine_pairs(without_columns(baskets), verdict=BELIEVED)) > 10
        assert not len(bk.mine_rules(baskets, max_size=3, verdict=BELIEVED))


@pytest.mark.parametrize("cause", [{"n_seasonal": 30}, {"n_local": 30}, {"n_launches": 30}])
@pytest.mark.parametrize("has_customers", [True, False])
def test_goods_of_different_seasons_or_stores_are_not_apart(cause, has_customers):
    shop = bk.datasets.shop(n_bundles=0, n_products=80, **cause)
    baskets = bk.read(shop.lines if has_customers else shop.lines.drop("customer"))

    def apart(source):
        return set(map(frozenset, bk.mine_pairs(source, apart=True).table["a", "b"].rows()))

    assert apart(baskets) == set(map(frozenset, shop.substitutes))
    if "n_launches" not in cause:
        first, second = min(map(sorted, apart(without_columns(baskets)) - apart(baskets)))
        rule = bk.explain(baskets, first, second)
        assert not rule.apart
        assert "fail a further test of being apart" in repr(rule)


def test_findings_among_half_the_households_hold_among_the_others(data):
    baskets = bk.read(data / "files/journey.parquet")
    groups = deal_customers(baskets, 2, seed=0)
    first, second = (take_baskets(baskets, groups == group) for group in range(2))
    found = pl.concat([replications(first, second), replications(second, first)])
    shares = dict(found.group_by("verdict").agg(pl.col("holds").fill_null(False).mean()).rows())
    assert shares["confirmed"] >= 0.98
    assert shares["likely"] >= 0.93
