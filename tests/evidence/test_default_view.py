"""What a user sees with no threshold given, and on the first screen."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import basketry as bk
from basketry.evidence import pairs as pair_tests
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.linked_pairs import Pairs
from basketry.kernels.tails import log_tail_bound
from basketry.mining import frequent
from basketry.mining.census import census_of
from basketry.options.mining import BELIEVED, VERDICTS
from tests.evidence.samples import loyalty_lines, mixed_baskets

IS_BELIEVED = pl.col("verdict").is_in(BELIEVED)
IS_PAIR = pl.col("antecedent").list.len() == 1


@pytest.mark.parametrize("n_common", [1000, 6])
@pytest.mark.parametrize(
    "options", [{}, {"consequent": ["i12", "i04", "i14", "i01"]}, {"min_confidence": 0.55}]
)
def test_every_believed_pair_below_the_chosen_count_is_added(monkeypatch, n_common, options):
    monkeypatch.setattr(frequent, "DEFAULT_ITEMSETS", 24)
    monkeypatch.setattr(pair_tests, "CUTOFF_ITEMS", n_common)
    baskets = bk.read(loyalty_lines(0))
    rules = bk.mine_rules(baskets, max_size=3, **options)
    is_above = pl.col("count") >= rules.settings.min_count
    every = bk.mine_rules(baskets, min_count=5, max_size=3, **options)
    assert rules.table.equals(every.table.filter(is_above | (IS_BELIEVED & IS_PAIR)))
    assert (n_added := len(rules.filter(~is_above)))
    assert f"Included: {n_added} confirmed or likely rule" in repr(rules)


def test_households_as_baskets_still_show_cat_food_with_litter(data):
    levels = {"catalog": data / "files/journey_products.parquet", "level": "product_category"}
    rules = bk.mine_rules(bk.read(data / "files/journey.parquet", basket="household_id", **levels))
    assert rules.settings.min_count > 500
    assert len(
        rules.filter(antecedent=["CAT FOOD"], consequent=["CAT LITTER"], verdict="confirmed")
    )


def test_pairs_are_judged_alike_with_a_lattice_and_without():
    baskets = bk.read(loyalty_lines(1))
    table = bk.mine_pairs(baskets, min_count=1).table
    ids = np.array(
        [[baskets.items.index(item) for item in table[side]] for side in "ab"], np.uint32
    )
    pairs = Pairs(ids.max(axis=0), ids.min(axis=0), table["count"].to_numpy(writable=True))
    codes = Judge(census_of(baskets, Job())).of_pairs(pairs, Job()).codes
    assert [VERDICTS[code] for code in codes] == table["verdict"].to_list()


@given(st.integers(1, 400), st.floats(0.001, 0.999), st.floats(0, 1))
def test_the_normal_tail_that_sifts_pairs_is_never_above_the_binomial_one(n, share, position):
    mean = n * share
    count = np.ceil(mean + position * (n - mean))
    if 4 * mean <= n or count <= n - mean:
        z = (count - mean) / np.sqrt(mean * (1 - share))
        assert stats.norm.sf(z) <= stats.binom.sf(count - 1, n, share) * (1 + 1e-9)


@given(st.integers(1, 400), st.floats(0.001, 0.999), st.floats(0, 1), st.integers(1, 50))
def test_chernoffs_bound_brackets_the_tails(n, share, position, scale):
    n_baskets, wanted = scale * n + 1, max(1, round(share * scale * n))
    mean = n * wanted / n_baskets
    count = min(n, int(mean + position * (n - mean)) + 1)
    bound, tail = log_tail_bound(n, mean, count), stats.binom.logsf(count - 1, n, mean / n)
    if tail > -600:
        assert bound - np.log(8 * count) / 2 <= tail <= bound + 1e-9
        assert stats.hypergeom.logsf(count - 1, n_baskets, wanted, n) <= bound + 1e-9


@pytest.fixture(scope="module")
def constant_columns():
    random = np.random.default_rng(0)
    cause = random.choice(["p", "q"], 2000)
    effect = np.where(random.random(2000) < 0.9, cause, "r")
    columns = {f"fixed{n:02}": "same" for n in range(17)}
    return bk.read(pl.DataFrame({"cause": cause, "effect": effect, **columns}), layout="table")


@pytest.mark.parametrize("options", [{}, {"consequent": "effect=p"}, {"algorithm": "apriori"}])
def test_constant_columns_are_named_and_spend_none_of_the_budget(constant_columns, options):
    rules = bk.mine_rules(constant_columns, **options)
    assert rules.settings.min_count == 5
    assert len(rules.filter(antecedent=["cause=p"], consequent=["effect=p"], verdict="confirmed"))
    assert all(f"fixed{n:02}=same" in "".join(rules.notes) for n in range(17))


def test_itemsets_where_all_baskets_share_forty_items():
    shared = [f"s{n}" for n in range(40)]
    baskets = bk.read([[*shared, "a", "b"]] * 3 + [[*shared, "a"]] * 2 + [shared])
    for kind, sizes in ("closed", [40, 41, 42]), ("maximal", [42]):
        assert bk.mine_itemsets(baskets, kind=kind).table["items"].list.len().to_list() == sizes
    every = bk.mine_itemsets(baskets)
    assert every.table.select("items", "count").rows() == [(["a"], 5), (["b"], 3), (["a", "b"], 3)]
    assert "Left out 40 items that every basket holds" in repr(every)


def test_an_item_in_every_basket_stays_where_there_is_room_for_it():
    baskets = bk.read([[*basket, "bag"] for basket in mixed_baskets(0, 150, 8)])
    assert bk.mine_rules(baskets).table.equals(bk.mine_rules(baskets, min_count=2).table)


def test_a_long_rule_is_ranked_by_its_baskets_beyond_its_best_shorter_rule():
    baskets = [set(basket) for basket in mixed_baskets(0)]
    rules = bk.mine_rules(baskets, min_count=60, max_size=4, verdict=["confirmed", "redundant"])

    def confidence(x, y):
        return np.mean([y <= basket for basket in baskets if x <= basket])

    def excess(rule):
        x, y, count = set(rule["antecedent"]), set(rule["consequent"]), rule["count"]
        means = [rule["antecedent_count"] * confidence(x - {i}, y) for i in x if len(x) > 1]
        own = count / rule["adjusted_lift"] if rule["adjusted_lift"] else rule["expected"]
        return count - max([own, *means])

    for verdict in ("confirmed", "redundant"):
        scores = [excess(rule) for rule in rules.filter(verdict=verdict).table.head(60).to_dicts()]
        assert scores == pytest.approx(sorted(scores, reverse=True))


def test_the_first_rules_on_census_data_are_no_copies_of_the_first(data):
    rules = bk.mine_rules(data / "files/adult.csv.gz", consequent="income=>50K", top=5)
    assert rules.table["antecedent"].list.len().to_list() == [1] * 5


def test_the_rearrangements_of_a_bundle_show_as_one_row():
    random = np.random.default_rng(0)
    holds = random.random((4000, 12)) < 0.15
    holds[:400, :3] = True
    rules = bk.mine_rules([np.flatnonzero(row).tolist() for row in holds], verdict="confirmed")
    assert len(rules.filter(pl.col("antecedent").list.len() == 2)) == 3
    rows = [line for line in repr(rules).splitlines() if line.endswith("confirmed")]
    assert (sum("↔" in row for row in rows), sum("→" in row for row in rows)) == (3, 1)
    assert "Showing" not in repr(rules)
