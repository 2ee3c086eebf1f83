"""Verdicts on baskets with customers, weeks and stores."""

import math
from collections import Counter
from functools import reduce

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.evidence.census import add_moments, add_rule_sums
from basketry.evidence.chance import Chance
from basketry.jobs import Job
from basketry.kernels.arrays import Sets
from basketry.kernels.customers import RuleQuery
from basketry.kernels.jit import KERNELS
from basketry.mining.census import LocalCensus, census_of
from basketry.options.mining import BELIEVED
from tests.evidence.samples import book_of, loyalty_lines


@pytest.fixture(scope="module")
def lines():
    return loyalty_lines(0)


def verdicts_of(pairs):
    return {(a, b): verdict for a, b, verdict in pairs.table.select("a", "b", "verdict").rows()}


@pytest.mark.parametrize(
    ("seed", "dropped", "alpha"),
    [(0, [], 0.05), (1, [], 0.5), (2, ["customer"], 0.05), (3, ["date", "store"], 0.05)],
)
def test_verdicts_follow_their_definition(seed, dropped, alpha):
    lines = loyalty_lines(seed).drop(dropped)
    book = book_of(lines, alpha)
    rules = bk.mine_rules(lines, min_count=35, max_size=3, max_consequent=2, alpha=alpha)
    assert len(rules.filter(pl.col("antecedent").list.len() == 2, verdict="confirmed"))
    assert ("customers" in rules.table.columns) == ("customer" not in dropped)
    for rule in rules.table.iter_rows(named=True):
        x, y = frozenset(rule["antecedent"]), frozenset(rule["consequent"])
        assert rule["verdict"] == book.verdict(x, y), (x, y)
        if book.customers and len(y) == 1 and (rule["customers"] or rule["verdict"] in BELIEVED):
            assert rule["customers"] == len(book.by_customer(x | y))


def test_each_false_link_is_named_by_its_cause_and_passes_without_that_column(lines):
    causes = {("i05", "i06"): "few_customers", ("i07", "i08"): "season", ("i09", "i10"): "store"}
    real = {("i00", "i01"): "confirmed", ("i11", "i12"): "confirmed"}
    assert (causes | real).items() <= verdicts_of(bk.mine_pairs(lines)).items()
    for pair, option in zip(causes, ["customer", "time", "store"], strict=True):
        found = verdicts_of(bk.mine_pairs(bk.read(lines, **{option: False})))
        assert (causes | {pair: "confirmed"}).items() <= found.items()


def test_a_season_and_a_store_together_account_for_what_neither_does_alone():
    random = np.random.default_rng(0)
    weeks, stores = random.integers(8, size=(2, 20_000))
    chances = np.full((20_000, 30), 0.15)
    chances[:, :2] = np.where((weeks < 3) & (stores < 3), 0.3, 0)[:, None]
    rows, items = np.nonzero(random.random(chances.shape) < chances)
    lines = pl.DataFrame({"order": rows, "item": items, "week": weeks[rows], "shop": stores[rows]})
    rule = bk.explain(bk.read(lines, basket="order", item="item", time="week", store="shop"), 0, 1)
    halfway = (rule.count + rule.size_expected) / 2
    assert max(rule.week_expected, rule.store_expected) < halfway
    assert rule.verdict in ("season", "store")


def test_the_order_of_the_lines_and_the_threads_change_nothing(lines, monkeypatch):
    whole = bk.mine_rules(lines, min_count=20, max_size=3, threads=1).table
    for module in ("index", "margins"):
        monkeypatch.setattr(f"basketry.evidence.{module}.THREAD_ENTRIES", 100)
    monkeypatch.setattr("basketry.evidence.confounders._FACTORS_PER_PASS", 20)
    shuffled = lines.sample(fraction=1, shuffle=True, seed=0)
    assert bk.mine_rules(shuffled, min_count=20, max_size=3, threads=3).table.equals(whole)


def test_a_weight_is_that_many_baskets_of_one_customer_or_of_as_many_strangers(lines):
    weighted = lines.with_columns(times=1 + pl.col("order") % 3)
    repeated = weighted.with_columns(copy=pl.int_ranges("times")).explode("copy")
    repeated = repeated.with_columns(order=3 * pl.col("order") + pl.col("copy")).drop(
        "times", "copy"
    )
    both = bk.read(weighted, weight="times"), bk.read(repeated)
    first, second = (bk.mine_rules(baskets, min_count=60, max_size=3).table for baskets in both)
    assert first.equals(second)
    first, second = (bk.explain(baskets, "i11", "i12") for baskets in both)
    assert first.log10_customer_p == pytest.approx(second.log10_customer_p)
    assert first.habit_expected == pytest.approx(second.habit_expected)


@pytest.mark.parametrize("name", ["Walk-in", "C-9999"])
def test_findings_are_kept_when_nine_baskets_in_ten_have_one_stand_in_for_a_customer(lines, name):
    is_known = pl.col("order") % 10 == 0
    lines = lines.with_columns(customer=pl.when(is_known).then("customer").otherwise(pl.lit(name)))
    found = verdicts_of(bk.mine_pairs(lines))
    assert found["i00", "i01"] == found["i11", "i12"] == "confirmed"


def test_no_kernel_of_these_tests_is_compiled_for_two_signatures(lines):
    baskets = bk.read(lines)
    bk.recount(bk.mine_rules(baskets, max_size=3), baskets)
    bk.explain(baskets, ["i02", "i03"], "i04")
    assert [kernel.__name__ for kernel in KERNELS if len(kernel.signatures) > 1] == []


def blocks_and_whole(baskets, n_blocks=3):
    """Return a census for each block of whole customers, and one of all the baskets."""
    block_of = (
        np.where(baskets.customers < 0, np.arange(len(baskets)), baskets.customers) % n_blocks
    )
    blocks = []
    for rows in (np.flatnonzero(block_of == block) for block in range(n_blocks)):
        sets = baskets.rows.take(rows)
        counts = np.bincount(sets.item_ids, minlength=len(baskets.items))
        blocks.append(
            LocalCensus(sets, counts, Job(), None, baskets.customers[rows], baskets.times[rows])
        )
    return blocks, census_of(baskets, Job())


def test_the_sums_of_blocks_of_whole_customers_add_up(lines):
    blocks, whole = blocks_and_whole(bk.read(lines))
    chance, ids = Chance(whole), np.array([0, 5], np.uint32)
    weeks, rows = chance.partition("week"), np.array([0, 1, 1])
    antecedents = Sets(np.array([0, 1, 3, 4]), np.array([9, 2, 7, 20], np.uint32))
    tables = chance.bands.shares[ids], chance.factors(weeks, ids)
    query = RuleQuery(antecedents, np.array([1, 1.5, 1]), rows, ids, *tables)
    for ask, add in [
        (
            lambda census: census.sum_rules(query, chance.bands, chance.band_of_size, weeks),
            add_rule_sums,
        ),
        (
            lambda census: census.sum_moments(antecedents, Sets(np.arange(3), ids), rows),
            add_moments,
        ),
        (lambda census: census.count_groups(weeks, chance.band_of_size), np.add),
        (lambda census: census.count_pairs(10), np.add),
    ]:
        for added, direct in zip(reduce(add, map(ask, blocks)), ask(whole), strict=True):
            assert added == pytest.approx(direct)


def test_moments_are_the_sums_over_each_customers_own_table(lines):
    baskets, book = bk.read(lines), book_of(lines)
    x, y = frozenset(["i02", "i05"]), frozenset(["i03", "i06"])
    sides = (np.array(sorted(map(baskets.items.index, side)), np.uint32) for side in (x, y))
    sets = (Sets(np.array([0, 2]), side) for side in sides)
    moments = census_of(baskets, Job()).sum_moments(*sets, np.zeros(1, np.int64))
    counts = [book.by_customer(items) for items in (x | y, x, y, frozenset())]
    tables = np.array([[count[name] for count in counts] for name in counts[-1]])
    assert moments.products[0] == pytest.approx(np.triu(tables.T @ tables))
    assert moments.largest[0].tolist() == tables.max(axis=0).tolist()
    assert moments.customers[0] == len(counts[0])


@pytest.fixture(scope="module")
def public(data):
    return {
        "groceries": bk.read(data / "files/groceries.csv"),
        "store": bk.read(data / "files/store_data.csv"),
        "retail": bk.read(
            data / "files/online_retail.csv.gz", basket="InvoiceNo", item="StockCode"
        ),
        "journey": bk.read(data / "files/journey.parquet"),
    }


@pytest.mark.parametrize(
    ("name", "confirmed", "likely"),
    [("groceries", 25, 41), ("store", 16, 31), ("retail", 5599, 4829), ("journey", 2612, 1686)],
)
def test_findings_in_public_data_with_a_threshold_and_without(public, name, confirmed, likely):
    for options in ({"min_count": 5}, {}):
        verdicts = Counter(
            bk.mine_pairs(public[name], verdict=BELIEVED, **options).table["verdict"]
        )
        assert verdicts == pytest.approx({"confirmed": confirmed, "likely": likely}, rel=0.01)


@pytest.mark.parametrize(
    ("name", "pair", "counts", "means", "log_wealth", "verdict"),
    [
        ("retail", ("22697", "22699"), (768, 538), (184.16, 186.94), 748.8, "confirmed"),
        ("retail", ("21927", "22475"), (19, 1), (2.36, 2.22), -0.85, "few_customers"),
        ("retail", ("22086", "23355"), (170, 147), (86.45, 146.90), 26.2, "season"),
        ("journey", (1029112, 1075368), (47, 1), (1.58, 1.59), -0.52, "few_customers"),
    ],
)
def test_figures_of_named_pairs(public, name, pair, counts, means, log_wealth, verdict):
    for sides in (pair, pair[::-1]):
        rule = bk.explain(public[name], *sides)
        assert (rule.count, rule.customers, rule.verdict) == (*counts, verdict)
        assert (rule.size_expected, rule.week_expected) == pytest.approx(means, rel=0.01)
        assert -rule.log10_customer_p * math.log(10) == pytest.approx(log_wealth, rel=0.01)
