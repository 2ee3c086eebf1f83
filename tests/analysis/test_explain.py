import json
import math
from dataclasses import FrozenInstanceError

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint

import basketry as bk
from basketry.analysis.explain import explain_rules
from basketry.evidence.intervals import lift_interval
from basketry.jobs import Job
from basketry.kernels.arrays import Sets, offsets_of
from basketry.measures.cells import Cells
from basketry.model.explanation import RuleFacts
from basketry.wording.verdicts import describe_rule
from tests.evidence.by_the_book import Book, fisher
from tests.evidence.samples import from_table, mixed_baskets

DIAPERS = from_table(100, 20, 25, 10, "diapers", "beer")


def as_sets(baskets, column):
    sides = [baskets.labels.index.find(side) for side in column.to_list()]
    return Sets(offsets_of(np.array([len(side) for side in sides])), np.concatenate(sides))


def test_the_textbook_rule():
    rule = bk.explain(DIAPERS, ["diapers"], ["beer"])
    assert rule.cells == (10, 10, 15, 65)
    assert (rule.confidence, rule.baseline, rule.expected, rule.lift) == (0.5, 0.25, 5, 2)
    assert (rule.reverse_confidence, rule.coverage, rule.added_value) == (0.4, 0.2, 0.25)
    assert rule.fisher_p == pytest.approx(0.006285, abs=1e-6)
    assert rule.confidence_interval == pytest.approx(proportion_confint(10, 20, method="wilson"))
    for shown in ("P(beer | diapers)", "P(diapers | beer)", "0.006285", "+25 points", "skipped"):
        assert shown in str(rule)
    with pytest.raises(FrozenInstanceError):
        rule.lift = 3


def test_a_lift_of_100_on_one_basket_is_unproven():
    baskets = [["caviar", "vodka"]] + [[f"item {n % 10}"] for n in range(99)]
    rule = bk.explain(baskets, "caviar", "vodka")
    assert (rule.lift, rule.verdict, rule.survives_search) == (100, "unproven", False)
    assert (rule.fisher_p, rule.level) == pytest.approx((0.01, 0.05 / 132))


def test_explanations_agree_with_mined_rules_and_the_definitions():
    lists = mixed_baskets(0)
    baskets, book = bk.read(lists), Book(lists)
    table = bk.mine_rules(baskets, min_count=110, max_size=4, max_consequent=2).table
    sides = (as_sets(baskets, table[name]) for name in ("antecedent", "consequent"))
    explained = explain_rules(baskets, *sides, Job())
    assert {"confirmed", "basket_size", "redundant"} <= {rule.verdict for rule in explained}
    for rule, row in zip(explained, table.iter_rows(named=True), strict=True):
        assert all(getattr(rule, name) == value for name, value in row.items() if value is not None)
        x, y = frozenset(rule.antecedent), frozenset(rule.consequent)
        assert rule.level == pytest.approx(book.level(len(x), len(y)), abs=0, rel=1e-9)
        assert rule.size_expected == (
            pytest.approx(book.size_expected(x, y)) if len(y) == 1 else None
        )
        assert (rule.shorter_rule is not None) == (rule.verdict == "redundant")
        if shorter := rule.shorter_rule:
            z, one = frozenset(shorter.antecedent), frozenset(shorter.consequent)
            assert (len(x - z), shorter.count) == (1, book.count(z | one))
            p = fisher(book.count(z), book.count(x), shorter.count, book.count(x | one))
            assert p > book.level(len(x))
        assert rule.sentences


def test_the_shorter_rule_is_the_one_that_carries_the_link():
    rule = bk.explain(mixed_baskets(0), ["i00", "i12"], "i01")
    assert (rule.verdict, rule.shorter_rule.antecedent) == ("redundant", ["i00"])
    assert "i12 is not shown to add" in " ".join(rule.sentences)


def test_a_mined_row_is_worded_as_its_explanation_is():
    rules = bk.mine_rules(DIAPERS)
    facts = RuleFacts.from_row(rules.table.row(0, named=True), n_baskets=rules.n_baskets)
    assert describe_rule(facts) == bk.explain(DIAPERS, facts.antecedent, facts.consequent).sentences


def test_items_that_never_meet_are_explained():
    rule = bk.explain(mixed_baskets(0), "i06", "i07")
    assert (rule.count, rule.lift, rule.verdict, rule.apart) == (0, 0, "no_lift", True)
    assert rule.examples == ()
    assert rule.lift_interval[0] == 0 < rule.lift_interval[1] < 1


def test_an_antecedent_in_no_basket_has_no_confidence():
    rule = bk.explain(mixed_baskets(0), ["i06", "i07"], "i01")
    assert rule.confidence is rule.lift is rule.lift_interval is rule.adjusted_lift is None
    assert "No basket has" in str(rule)
    assert json.loads(json.dumps(rule.to_dict(), allow_nan=False))["confidence"] is None


def test_a_p_too_small_for_a_float_is_still_shown():
    rule = bk.explain(from_table(4000, 2000, 2000, 2000), "x", "y")
    assert rule.log10_fisher_p == pytest.approx(-math.log10(math.comb(4000, 2000)))
    assert "6.0e-1203" in str(rule)


def test_examples_hold_the_rule_whatever_the_order_of_the_rows():
    baskets = mixed_baskets(0)
    rule = bk.explain(baskets, "i03", "i05")
    assert rule == bk.explain(baskets[::-1], "i03", "i05")
    assert len(rule.examples) == 3
    for example in rule.examples:
        assert set(example.items[:2]) == {"i03", "i05"}
        assert sorted(example.items) in baskets


def test_examples_carry_their_order_numbers():
    lines = pl.DataFrame({"order": ["A1", "A1", "B2"], "product": ["tea", "jam", "tea"]})
    rule = bk.explain(bk.read(lines, basket="order", item="product"), "tea", "jam")
    assert [str(example) for example in rule.examples] == ["A1: tea, jam"]


def test_labels_stay_text():
    rule = bk.explain(from_table(9, 4, 4, 3, "<b>x\x1b[2J", "y_<i>"), "<b>x\x1b[2J", "y_<i>")
    assert "<b>" not in rule._repr_html_()
    assert "<i>" not in rule._repr_html_()
    assert "\x1b" not in str(rule)
    assert "y <i>" not in str(rule)


@pytest.mark.parametrize(
    ("antecedent", "consequent", "message"),
    [
        ("diaper", "beer", "nearest names are 'diapers'"),
        ([], "beer", "antecedent is empty"),
        (["beer", "diapers"], "Beer", "'beer' is on both sides"),
    ],
)
def test_a_rule_that_cannot_be_is_refused(antecedent, consequent, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.explain(DIAPERS, antecedent, consequent)


@pytest.mark.parametrize(
    "shares", [(0.1, 0.1, 0.15, 0.65), (0.005, 0.02, 0.1, 0.875), (0.04, 0.002, 0.002, 0.956)]
)
def test_the_lift_interval_covers_the_truth_95_times_in_100(shares):
    c, e, f, _ = np.random.default_rng(0).multinomial(2000, shares, 20_000).T
    low, high = lift_interval(Cells(2000, c + e, c + f, c), 0.05)
    truth = shares[0] / (shares[0] + shares[1]) / (shares[0] + shares[2])
    assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.95, abs=0.015)


def test_a_pair_below_its_expected_count_shows_the_p_of_being_apart():
    from scipy.stats import fisher_exact

    def explained(both):
        return bk.explain([["a", "b"]] * both + [["a"], ["b"]] * 40 + [["c"]] * 20, "a", "b")

    apart, unclear = explained(2), explained(70)
    for rule in (apart, unclear):
        both, only_a, only_b, neither = rule.cells
        p = fisher_exact([[both, only_a], [only_b, neither]], alternative="less").pvalue
        assert 10**rule.log10_apart_p == pytest.approx(p)
        assert "for being together so seldom" in repr(rule)
        assert "survive" not in repr(rule)
    assert "so they are apart" in repr(apart)
    assert "so they are not shown to be apart" in repr(unclear)
