"""Spark against brute force, and against one machine to the last bit."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import basketry as bk
import basketry.spark as bks
from basketry.mining import frequent
from basketry.spark import census, gathering, parcels, search
from tests import oracle
from tests.mining.samples import KINDS, skewed_baskets, small_baskets
from tests.mining.test_conformance import counts, rule_options
from tests.spark.cluster import as_arrays, assert_same

# Each example is several Spark jobs.
few = settings(max_examples=5, phases=[Phase.generate])
algorithms = st.sampled_from(["eclat", "fpgrowth"])


@pytest.fixture(scope="module")
def skewed(spark):
    lists = skewed_baskets(5, 4000, 120, 9)
    frame = as_arrays(spark, lists, 3).cache()
    yield frame, bk.read(lists)
    frame.unpersist()


@pytest.mark.parametrize("kind", KINDS)
@settings(few, max_examples=3)
@given(small_baskets(), counts, st.sampled_from([None, 2, 3]), algorithms)
def test_itemsets_are_those_of_brute_force(spark, kind, baskets, count, max_size, algorithm):
    options = {"min_count": count, "kind": kind, "max_size": max_size, "algorithm": algorithm}
    found = bks.mine_itemsets(as_arrays(spark, baskets), items="items", **options)
    assert oracle.itemsets_in(found) == oracle.itemsets(baskets, count, kind, max_size=max_size)


@few
@given(small_baskets(), counts, rule_options, algorithms)
def test_rules_are_those_of_brute_force(spark, baskets, count, options, algorithm):
    frame = as_arrays(spark, baskets)
    found = bks.mine_rules(frame, items="items", min_count=count, algorithm=algorithm, **options)
    assert oracle.rules_in(found) == oracle.rules(baskets, count, **options)


@pytest.mark.parametrize(
    "options",
    [
        *({"kind": kind, "min_count": 3, "sort": None} for kind in KINDS),
        {"algorithm": "fpgrowth", "min_support": 0.001},
        {"top": 50, "min_count": 1},
        {"min_count": 10**6},
    ],
    ids=str,
)
def test_itemsets_are_the_local_ones(skewed, options):
    frame, baskets = skewed
    found = bks.mine_itemsets(frame, items="items", **options)
    assert_same(found, bk.mine_itemsets(baskets, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 3, "max_consequent": 2, "min_confidence": 0.2},
        {"min_count": 2, "consequent": [3, 40], "sort": "lift"},
        {"min_count": 2000},
    ],
    ids=str,
)
def test_rules_and_verdicts_are_the_local_ones(skewed, options):
    frame, baskets = skewed
    assert_same(bks.mine_rules(frame, items="items", **options), bk.mine_rules(baskets, **options))


@pytest.mark.parametrize("options", [{}, {"antecedent": 2}], ids=str)
def test_the_default_threshold_is_the_local_one(monkeypatch, skewed, options):
    frame, baskets = skewed
    monkeypatch.setattr(frequent, "DEFAULT_ITEMSETS", 400)
    found = bks.mine_rules(frame, items="items", **options)
    assert found.settings.min_count > 5
    assert_same(found, bk.mine_rules(baskets, **options))


def test_many_parts_shards_and_passes_change_nothing(monkeypatch, skewed):
    frame, baskets = skewed
    monkeypatch.setattr(frequent, "DEFAULT_ITEMSETS", 2000)
    monkeypatch.setattr(gathering, "PART_ENTRIES", 4000)
    monkeypatch.setattr(search, "SHARD_ENTRIES", 10_000)
    monkeypatch.setattr(parcels, "_FAN_IN", 3)
    monkeypatch.setattr(census, "_NUMBERS_PER_PASS", 5000)
    assert_same(bks.mine_rules(frame, items="items"), bk.mine_rules(baskets))


def test_retail_gives_the_published_number_of_rules(spark, data):
    (path,) = (data / "fimi").glob("retail*")
    found = bks.mine_rules(path, min_count=9, min_confidence=0.5)
    assert len(found) == 370_233
    assert_same(found, bk.mine_rules(path, min_count=9, min_confidence=0.5))


def test_a_runaway_is_refused_by_one_shard_or_by_their_sum(spark):
    giants = as_arrays(spark, [list(range(40))] * 2)
    with pytest.raises(bk.errors.TooManyResultsError, match="more than 100,000 itemsets"):
        bks.mine_itemsets(giants, items="items", min_count=2, max_results=100_000)
    pairs = as_arrays(spark, np.arange(200).reshape(-1, 2).tolist())
    with pytest.raises(bk.errors.TooManyResultsError, match="more than 299 itemsets"):
        bks.mine_itemsets(pairs, items="items", min_count=1, max_results=299)
