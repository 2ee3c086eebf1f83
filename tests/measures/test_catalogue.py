import math
import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mlxtend.frequent_patterns import association_rules

from basketry import BasketryError
from basketry.measures.catalogue import MEASURES, find_measure
from basketry.measures.cells import Cells

FROM_CELLS = [name for name, measure in MEASURES.items() if measure.from_cells]
IN_WORDS = {"fisher_p", "hyper_confidence", "hyper_lift", "linkage", "mutual_information"}


def cells_of(c, e, f, d):
    return Cells(c + e + f + d, c + e, c + f, c)


def value(name, n, a, b, c):
    return find_measure(name).compute(Cells(n, [a], [b], [c]))[0]


FULL = np.random.default_rng(0).integers(1, 300, (4, 200))
SMALL = np.array(list(product([1, 2, 9], *[[0, 1, 2, 9]] * 3))).T


@pytest.mark.parametrize(
    ("name", "table", "right"),
    [
        ("confidence", (100, 20, 25, 10), 0.5),
        ("expected", (100, 20, 25, 10), 5),
        ("lift", (100, 20, 25, 10), 2),
        ("added_value", (100, 20, 25, 10), 0.25),
        ("fisher_p", (100, 20, 25, 10), 0.006285),
        ("lift", (100, 40, 60, 20), 0.8333),
        ("lift", (1000, 200, 800, 150), 0.9375),
        ("lift", (1000, 200, 120, 100), 4.1667),
        ("odds_ratio", (7, 5, 3, 3), math.inf),
        ("conviction", (4, 3, 2, 2), 1.5),
        ("conviction", (4, 2, 3, 2), math.inf),
        ("conviction", (4, 2, 4, 2), math.nan),
    ],
)
def test_textbook_values(name, table, right):
    assert value(name, *table) == pytest.approx(right, rel=1e-4, nan_ok=True)


def test_32_bit_counts_do_not_wrap():
    a, b, c = (np.array([count], np.int32) for count in (2**30, 2**30, 2**29))
    cells = Cells(2**31 - 1, a, b, c)
    assert find_measure("lift").compute(cells)[0] == (2**31 - 1) / 2**31
    assert find_measure("leverage").compute(cells)[0] == pytest.approx(-(2**-33), rel=1e-8)


@pytest.mark.parametrize("name", sorted(set(FROM_CELLS) - IN_WORDS))
def test_the_printed_formula_is_the_one_computed(name):
    c, e, f, d = FULL.astype(float)
    terms = {"N": c + e + f + d, "a": c + e, "b": c + f, "c": c, "d": d, "e": e, "f": f}
    terms |= {"min": np.minimum, "max": np.maximum, "sqrt": np.sqrt}
    terms |= {"log": np.log, "log10": np.log10}
    printed = eval(MEASURES[name].formula.replace("·", "*").replace("²", "**2"), terms)
    assert MEASURES[name].compute(cells_of(*FULL)) == pytest.approx(printed, abs=1e-12)


@pytest.mark.parametrize("name", FROM_CELLS)
def test_range_and_symmetry_are_as_listed(name):
    measure = MEASURES[name]
    c, e, f, d = np.hstack([FULL, SMALL])
    cells = cells_of(c, e, f, d)
    values, mirrored = measure.compute(cells), measure.compute(cells_of(c, f, e, d))
    low, high = (
        cells.n if end == "N" else float(end.replace("∞", "inf"))
        for end in measure.range.split(" to ")
    )
    assert not np.any((values < low - 1e-12) | (values > high + 1e-12))
    assert np.array_equal(values, mirrored, equal_nan=True) == measure.symmetric


def test_no_two_measures_are_the_same():
    values = {name: MEASURES[name].compute(cells_of(*FULL)) for name in FROM_CELLS}
    assert not [pair for pair in combinations(values, 2) if np.allclose(*map(values.get, pair))]


def test_every_measure_of_mlxtend_agrees():
    itemsets = pd.DataFrame(
        {
            "support": [0.4, 0.3, 0.5, 0.2, 0.1],
            "itemsets": map(frozenset, ["a", "b", "c", "ab", "ac"]),
        }
    )
    theirs = association_rules(itemsets, num_itemsets=100, min_threshold=0)
    counts = (
        theirs[[f"{side}support" for side in ("antecedent ", "consequent ", "")]] * 100
    ).round()
    cells = Cells(100, *counts.to_numpy().T)
    for name in theirs.columns[2:]:
        assert find_measure(name).compute(cells) == pytest.approx(theirs[name].to_numpy()), name


def test_every_table_measure_of_arules_agrees(data):
    theirs = pl.read_csv(data / "reference/groceries_measures.csv")
    cells = cells_of(*(theirs[f"table.n{cell}"].to_numpy() for cell in ("11", "10", "01", "00")))
    not_of_the_table = {"LHS", "RHS", "count", "boost", "LIC", "improvement", "stdLift"}
    # In these arules' code departs from the definition in its own manual.
    departing = {"casualConfidence", "casualSupport", "collectiveStrength", "leastContradiction"}
    for name in set(theirs.columns) - not_of_the_table - departing:
        if not name.startswith("table."):
            ours = find_measure(name).compute(cells)
            assert ours == pytest.approx(theirs[name].to_numpy(), rel=1e-9, abs=0), name


def test_collective_strength_is_1_under_independence():
    assert value("collective_strength", 100, 20, 25, 5) == 1


def test_a_lower_is_better_measure_sorts_low_values_first():
    low, high = find_measure("imbalance").sort_key(Cells(100, [20, 20], [20, 80], [10, 10]))
    assert low > high


@pytest.mark.parametrize("name", ["interest", "Interest"])
def test_interest_is_refused_naming_both_meanings(name):
    with pytest.raises(BasketryError, match=r"(?s)ambiguous.*lift.*added_value"):
        find_measure(name)


def test_an_unknown_measure_gets_the_nearest_names():
    with pytest.raises(BasketryError, match="Did you mean conviction"):
        find_measure("convicton")
    with pytest.raises(BasketryError, match="The measures are support, confidence"):
        find_measure("?")


def test_every_name_and_alias_finds_its_own_measure():
    for measure in MEASURES.values():
        for name in (measure.name, *measure.aliases):
            assert find_measure(name) is measure


def test_the_list_loads_without_the_heavy_libraries():
    code = (
        "import sys, basketry.measures.catalogue, basketry.options.mining;"
        "sys.exit(bool({'numpy', 'polars', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
