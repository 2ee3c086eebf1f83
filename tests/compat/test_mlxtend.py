"""The layer against the installed mlxtend."""

import gc
import inspect
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from mlxtend import frequent_patterns as theirs

from basketry import BasketryError
from basketry.compat import mlxtend as ours
from basketry.compat.mlxtend.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("ignore:::mlxtend")

MINERS = ["apriori", "fpgrowth", "fpmax", "hmine"]
# None of these is a ratio of small counts, where mlxtend's answer would depend on rounding.
THRESHOLDS = {"lift": 1.0137, "leverage": 0.00137, "conviction": 1.137, "certainty": -0.0137}


def onehot(seed, n_rows=37, n_columns=7):
    random = np.random.default_rng(seed)
    cells = random.random((n_rows, n_columns)) < random.uniform(0.2, 0.9, n_columns)
    cells[:, seed % n_columns] |= seed % 2 == 0
    return pd.DataFrame(cells, columns=[f"item {n}" for n in random.permutation(n_columns)])


def with_nulls(seed):
    frame = onehot(seed, 23, 4).astype(float)
    return frame.mask(np.random.default_rng(seed + 99).random(frame.shape) < 0.12)


def supports(frame):
    found = dict(zip(frame["itemsets"], frame["support"], strict=True))
    assert len(found) == len(frame)
    return found


def by_sides(rules):
    found = {(row[0], row[1]): row[2:] for row in rules.itertuples(index=False)}
    assert len(found) == len(rules)
    return found


def assert_same_rules(found, expected):
    assert list(found.columns) == list(expected.columns)
    found, expected = by_sides(found), by_sides(expected)
    assert found.keys() == expected.keys()
    rows = [found[sides] for sides in expected]
    np.testing.assert_allclose(rows, list(expected.values()), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", theirs.__all__)
def test_signatures_are_mlxtends(name):
    def parameters(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [
            (p.name, list(p.default) if p.name == "return_metrics" else p.default) for p in found
        ]

    assert parameters(ours) == parameters(theirs)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("seed", range(6))
def test_itemsets_are_mlxtends(name, seed):
    options = {"min_support": 0.1 + seed / 20, "use_colnames": seed % 3 > 0}
    if name != "fpmax":
        options["max_len"] = [None, 1, 2, 3, 0, None][seed]
    found, expected = (getattr(each, name)(onehot(seed), **options) for each in (ours, theirs))
    assert supports(found) == supports(expected)


def test_apriori_gives_the_very_same_frame():
    found, expected = (each.apriori(onehot(1), 0.1, use_colnames=True) for each in (ours, theirs))
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(int),
        lambda frame: frame.astype(float),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("boolean"),
        lambda frame: frame.astype(pd.SparseDtype(bool, False)),
        lambda frame: frame.astype(pd.SparseDtype(bool, True)),
        lambda frame: frame.astype(int).astype(pd.SparseDtype(int, 0)),
        lambda frame: frame.astype(float).astype(pd.SparseDtype(float)),
        lambda frame: frame.astype({frame.columns[0]: int}),
        lambda frame: pd.DataFrame(frame.to_numpy().copy("C"), columns=frame.columns, copy=False),
    ],
)
def test_the_type_of_the_columns_changes_nothing(convert):
    found = ours.fpgrowth(convert(onehot(3)), 0.2, use_colnames=True)
    assert supports(found) == supports(theirs.fpgrowth(onehot(3), 0.2, use_colnames=True))


@pytest.mark.parametrize(
    "names", [[30, 10, 20], [("n", "a"), ("n", "b"), ("m", "a")], ["a", "A", 1]]
)
def test_any_column_names_are_kept(names):
    frame = onehot(1, n_columns=3).set_axis(pd.Index(names), axis=1)
    itemsets = ours.apriori(frame, 0.1, use_colnames=True)
    assert supports(itemsets) == supports(theirs.apriori(frame, 0.1, use_colnames=True))
    options = {"min_threshold": 0}
    assert_same_rules(*(each.association_rules(itemsets, **options) for each in (ours, theirs)))


def test_empty_rows_count_as_baskets():
    frame = pd.DataFrame({"a": [True, False, False, False], "b": False})
    assert supports(ours.apriori(frame, 0.25)) == {frozenset({0}): 0.25}


def test_max_len_keeps_the_short_maximal_sets():
    every = supports(theirs.fpmax(onehot(1), 0.2))
    short = {items: support for items, support in every.items() if len(items) <= 3}
    assert supports(ours.fpmax(onehot(1), 0.2, max_len=3)) == short != every


@pytest.mark.parametrize(
    ("count", "n_rows", "least"), [(7, 100, 0.07), (5, 6, 5 / 6), (1, 3, 1 / 3)]
)
@pytest.mark.parametrize("name", MINERS)
def test_a_support_on_the_threshold_is_kept(name, count, n_rows, least):
    frame = pd.DataFrame(np.arange(n_rows)[:, None] < [count, count, count - 1])
    assert supports(getattr(ours, name)(frame, least))[frozenset({0, 1})] == count / n_rows
    assert frozenset({2}) not in supports(getattr(ours, name)(frame, least))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(3))
def test_rules_are_mlxtends(metric, seed):
    itemsets = theirs.fpgrowth(onehot(seed), 0.2, use_colnames=seed > 0)
    itemsets = itemsets.sample(frac=1, random_state=seed)
    options = {"metric": metric, "min_threshold": THRESHOLDS.get(metric, 0.4137)}
    if seed == 2:
        options |= {"num_itemsets": 37, "return_metrics": ["lift", "support"]}
    assert_same_rules(*(each.association_rules(itemsets, **options) for each in (ours, theirs)))


def test_rules_follow_the_itemsets_with_long_antecedents_first():
    itemsets = ours.apriori(onehot(1), 0.2).sample(frac=1, random_state=0)
    found, expected = (
        [(a | b, len(a)) for a, b in by_sides(each.association_rules(itemsets, min_threshold=0))]
        for each in (ours, theirs)
    )
    assert found == expected


@pytest.mark.parametrize("metric", ["confidence", "lift", "leverage"])
def test_rules_on_the_threshold_are_kept_and_none_below(metric):
    itemsets = ours.apriori(onehot(5, n_rows=30, n_columns=5), 0.1)
    share = {items: Fraction(round(30 * each), 30) for items, each in supports(itemsets).items()}
    formula = {
        "confidence": lambda a, b, c: c / a,
        "lift": lambda a, b, c: c / a / b,
        "leverage": lambda a, b, c: c - a * b,
    }[metric]
    every = by_sides(theirs.association_rules(itemsets, min_threshold=0))
    exact = {(a, b): formula(share[a], share[b], share[a | b]) for a, b in every}
    for least in set(exact.values()):
        found = ours.association_rules(itemsets, metric=metric, min_threshold=float(least))
        assert by_sides(found).keys() == {sides for sides in exact if exact[sides] >= least}


def test_pruning_loses_no_rule_of_tiny_support():
    itemsets = pd.DataFrame({"support": [4e-9, 0.5, 3e-9], "itemsets": [[1], [2], [1, 2]]})
    assert len(ours.association_rules(itemsets, min_threshold=0.75)) == 1


@pytest.mark.parametrize("container", [list, tuple, set, lambda items: np.array(list(items))])
def test_saved_itemsets_give_the_same_rules(container):
    itemsets = theirs.apriori(onehot(1), 0.2, use_colnames=True)
    saved = itemsets.assign(itemsets=itemsets["itemsets"].map(container), length=1)
    assert_same_rules(
        ours.association_rules(pd.concat([saved, saved]), min_threshold=0.4137),
        theirs.association_rules(itemsets, min_threshold=0.4137),
    )


@pytest.mark.parametrize("options", [{}, {"return_metrics": ["lift"]}])
@pytest.mark.parametrize("miner", ["fpmax", "apriori"])
def test_support_only_needs_no_subsets(miner, options):
    itemsets = getattr(theirs, miner)(onehot(1), 0.15, use_colnames=True).iloc[::2]
    options = {"support_only": True, "min_threshold": 0.18, **options}
    assert_same_rules(*(each.association_rules(itemsets, **options) for each in (ours, theirs)))


def test_any_missing_subset_is_named():
    itemsets = ours.apriori(pd.DataFrame(np.ones((2, 3), bool)))
    for row, items in enumerate(itemsets["itemsets"][:-1]):
        with pytest.raises(KeyError, match="support_only") as error:
            ours.association_rules(itemsets.drop(index=row))
        assert str(error.value).startswith(f"The itemsets lack {set(items)},")


@pytest.mark.parametrize("name", ["fpgrowth", "fpmax"])
@pytest.mark.parametrize("seed", range(8))
def test_itemsets_with_nulls_are_mlxtends(name, seed):
    options = {"min_support": 0.15 + seed / 20, "null_values": True, "use_colnames": True}
    found, expected = (getattr(each, name)(with_nulls(seed), **options) for each in (ours, theirs))
    assert supports(found) == pytest.approx(supports(expected))


@pytest.mark.parametrize("seed", range(4))
def test_rules_with_nulls_are_mlxtends(seed):
    frame = with_nulls(seed)
    itemsets = ours.fpgrowth(frame, 0.01, null_values=True, use_colnames=seed > 1, max_len=3)
    arguments = (itemsets, len(frame), frame, True, "confidence", 0.4137)
    found, expected = (each.association_rules(*arguments) for each in (ours, theirs))
    # Where mlxtend's rounding leaves a confidence just under 1, its conviction is merely huge.
    expected["conviction"] = expected["conviction"].mask(expected["confidence"] > 1 - 1e-12, np.inf)
    assert len(found)
    assert_same_rules(found, expected)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("frame", [onehot(1), onehot(1)[:0], onehot(1) & False, pd.DataFrame()])
@pytest.mark.parametrize("support_only", [False, True])
def test_an_empty_result_is_an_empty_table(name, frame, support_only):
    itemsets = getattr(ours, name)(frame, 1.0)
    assert itemsets.dtypes.to_dict() == {"support": float, "itemsets": object}
    rules = ours.association_rules(itemsets, support_only=support_only)
    assert (len(itemsets), len(rules)) == (0, 0)
    assert list(rules.columns) == ["antecedents", "consequents", *METRICS]


def test_no_rules_make_the_very_same_frame():
    itemsets = theirs.apriori(onehot(1), 0.2)
    found, expected = (each.association_rules(itemsets, min_threshold=2) for each in (ours, theirs))
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("max_len", [np.inf, 2.0, np.int64(2), 10**30])
def test_max_len_is_any_number_that_mlxtend_takes(name, max_len):
    found = getattr(ours, name)(onehot(1), 0.21, max_len=max_len)
    whole = supports(getattr(theirs, name)(onehot(1), 0.21))
    assert supports(found).keys() == {items for items in whole if len(items) <= max_len}


def rules_of(itemsets, support, *arguments, **options):
    frame = pd.DataFrame({"support": [support], "itemsets": [itemsets]})
    return ours.association_rules(frame, *arguments, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ours.apriori(onehot(1), 0), "above 0 and at most 1"),
        (lambda: ours.apriori(onehot(1), 5), r"got 5.\n.*by len\(df\).$"),
        (lambda: ours.apriori(onehot(1), max_len=-1), "max_len"),
        (lambda: ours.apriori(onehot(1) * 2), "Found value 2"),
        (lambda: ours.apriori((onehot(1) * 2).astype(pd.SparseDtype(int, 0))), "Found value 2"),
        (lambda: ours.apriori(onehot(1).assign(shop="north")), "Found value north"),
        (lambda: ours.fpgrowth(with_nulls(1)), "null_values=False"),
        (lambda: ours.apriori([["fig"]]), "got a list"),
        (lambda: ours.apriori(pd.DataFrame(np.ones((2, 40), bool))), "max_len"),
        (lambda: ours.association_rules(onehot(1)), "'support' and 'itemsets'"),
        (lambda: rules_of({1}, 0.5, metric="interest"), "got 'interest'"),
        (lambda: rules_of({1}, 0.5, "lift", 1), "number of baskets"),
        (lambda: rules_of({1}, 0.5, null_values=True), "df_orig"),
        (lambda: rules_of({1}, 12), "fraction from 0 to 1, got 12"),
        (lambda: rules_of("frozenset({1})", 0.5), "CSV"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(BasketryError, match=message):
        call()


@pytest.mark.parametrize("switch", [gc.disable, gc.enable])
def test_the_garbage_collector_is_left_as_it_was(switch):
    switch()
    ours.association_rules(ours.apriori(onehot(1), 0.2))
    is_enabled = gc.isenabled()
    gc.enable()
    assert is_enabled == (switch is gc.enable)


def test_groceries_gives_mlxtends_rules(data):
    frame = pd.read_csv(data / "files/groceries_onehot.csv.gz").astype(bool)
    found, expected = (each.fpgrowth(frame, 0.004, use_colnames=True) for each in (ours, theirs))
    assert supports(found) == supports(expected)
    assert_same_rules(
        ours.association_rules(found, metric="lift", min_threshold=1.2),
        theirs.association_rules(expected, metric="lift", min_threshold=1.2),
    )
