from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.evidence.chance import Chance, join_weeks, pool_stores
from basketry.evidence.margins import LocalMargins, week_codes
from basketry.jobs import Job
from tests.evidence.samples import mixed_baskets


def test_a_week_runs_from_monday_to_sunday_before_and_after_1970():
    days = [datetime(1969, 12, 1, 23, 30) + timedelta(days=day) for day in range(70)]
    codes = week_codes(pl.Series(days)).to_list()
    mondays = [day.date() - timedelta(days=day.weekday()) for day in days]
    assert len(set(codes)) == len(set(mondays)) == len(set(zip(codes, mondays, strict=True))) == 10


@pytest.mark.parametrize("join", [join_weeks, pool_stores])
@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_tiny_and_large_ones_stay_apart(join, seed):
    baskets = np.random.default_rng(seed).integers(1, 120, 9)
    groups = join(baskets, 50)
    assert np.bincount(groups, baskets).min() >= 50
    assert len(set(groups[baskets >= 50])) == np.count_nonzero(baskets >= 50)


def test_a_factor_is_the_count_in_a_group_over_what_its_sizes_predict():
    baskets = bk.read(mixed_baskets(0, 600))
    stores = np.random.default_rng(0).integers(3, size=600, dtype=np.int32)
    margins = LocalMargins.of(replace(baskets, stores=stores), Job())
    chance, item_ids = Chance(margins), np.array([7, 2], np.uint32)
    assert chance.partition("week") is None
    bands = margins.bands_of_rows(chance.band_of_size)
    rows = np.split(baskets.rows.item_ids, baskets.rows.offsets[1:-1])
    factors = chance.factors(chance.partition("store"), item_ids)
    for item_id, found in zip(item_ids, factors, strict=True):
        holds = np.array([item_id in row for row in rows])
        shares = np.array([holds[bands == band].mean() for band in bands])
        assert chance.bands.shares[item_id, bands] == pytest.approx(shares)
        assert found == pytest.approx(np.bincount(stores, holds) / np.bincount(stores, shares))
