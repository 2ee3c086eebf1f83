"""The counts that pyfim, arules, SPMF and FPclose give on public data."""

from functools import cache

import polars as pl
import pytest

import basketry as bk

# File, minimum count, itemsets, closed, maximal, confidence, rules.
FIMI = [
    ("chess", 1918, 254_944, 98_392, 3323, 0.9, 1_592_866),
    ("mushroom", 813, 574_431, 4885, 547, 0.9, 3_859_788),
    ("connect", 57_424, 142_127, 8252, 454, 0.95, 972_163),
    ("retail", 9, 240_852, 189_077, 75_200, 0.5, 370_233),
    ("T10I4D100K", 20, 129_875, 107_822, 50_258, 0.5, 243_833),
    ("BMS2", 24, 353_513, 182_599, 24_201, 0.5, 2_199_231),
]
CONDENSED = [
    ("chess", 1278, 1_366_833, 37_929),
    ("mushroom", 9, 147_905, 27_712),
    ("connect", 20_267, 460_411, 11_044),
    ("retail", 3, 1_172_354, 534_399),
    ("T10I4D100K", 5, 769_777, 306_389),
    ("BMS2", 5, 1_009_822, 171_918),
]


@pytest.fixture(scope="module")
def fimi(data):
    return cache(lambda name: bk.read(data / "fimi" / f"{name}.dat.gz"))


@pytest.mark.parametrize("job", FIMI, ids=lambda job: job[0])
def test_itemset_and_rule_counts(fimi, job):
    name, count, n_itemsets, _, _, confidence, n_rules = job
    eclat, *others = (
        bk.mine_itemsets(fimi(name), min_count=count, algorithm=algorithm).table
        for algorithm in ("eclat", "fpgrowth", "apriori")
    )
    assert len(eclat) == n_itemsets
    assert all(other.equals(eclat) for other in others)
    rules = bk.mine_rules(fimi(name), min_count=count, min_confidence=confidence, evidence=False)
    assert len(rules) == n_rules


@pytest.mark.parametrize("job", [(*job[:2], *job[3:5]) for job in FIMI] + CONDENSED, ids=str)
def test_closed_and_maximal_counts(fimi, job):
    name, count, *expected = job
    found = [bk.mine_itemsets(fimi(name), min_count=count, kind=k) for k in ("closed", "maximal")]
    assert list(map(len, found)) == expected


def test_published_closed_counts(data, fimi):
    for name, count, expected in pl.read_csv(data / "reference" / "closed_counts.csv").rows():
        assert len(bk.mine_itemsets(fimi(name), min_count=count, kind="closed")) == expected


def test_rule_counts_on_sales_files(data):
    groceries = bk.read(data / "files" / "groceries.csv")
    assert len(bk.mine_rules(groceries, min_count=3, min_confidence=0.5)) == 311_948
    retail = bk.read(data / "files" / "online_retail.csv.gz", basket="InvoiceNo", item="StockCode")
    assert len(bk.mine_rules(retail, min_count=100, min_confidence=0.5)) == 22_535


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("groceries", {"min_support": 0.001, "min_confidence": 0.5}),
        ("titanic", {"min_support": 0.005, "min_confidence": 0.8, "consequent": "Survived=*"}),
    ],
)
def test_the_rules_of_arules_one_by_one(data, name, options):
    def by_rule(rows):
        return {
            (frozenset(map(str.strip, left)), frozenset(map(str.strip, right))): numbers
            for left, right, *numbers in rows
        }

    columns = ["count", "support", "confidence", "lift"]
    reference = pl.read_csv(data / "reference" / f"{name}_rules.csv", infer_schema_length=None)
    expected = by_rule(reference.select(pl.col("LHS", "RHS").str.split("|"), *columns).rows())
    rules = bk.mine_rules(data / "files" / f"{name}.csv", **options)
    found = by_rule(rules.table.select("antecedent", "consequent", *columns).rows())
    assert found.keys() == expected.keys()
    assert all(found[rule] == pytest.approx(expected[rule], rel=1e-12) for rule in expected)
