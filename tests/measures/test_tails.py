import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from basketry.evidence.size_test import log_binomial
from basketry.measures.catalogue import find_measure
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p


def exact_log_tail(n, a, b, c):
    ways = sum(math.comb(a, k) * math.comb(n - a, b - k) for k in range(c, min(a, b) + 1))
    return math.log(ways) - math.log(math.comb(n, b))


@st.composite
def tables(draw, most):
    c, only_a, only_b, neither = (draw(st.integers(0, most)) for _ in range(4))
    return c + only_a + only_b + neither + 1, c + only_a, c + only_b, c


@given(tables(400))
def test_fisher_agrees_with_whole_number_arithmetic(table):
    n, *counts = table
    [log_p] = log_fisher_p(Cells(n, *([count] for count in counts)))
    assert log_p == pytest.approx(exact_log_tail(*table), abs=1e-10)


@pytest.mark.parametrize("n", [10**4, 10**6, 2**31 - 1])
def test_fisher_agrees_with_scipy_up_to_the_largest_data(n):
    a, b = n // 7, n // 30
    mean = a * b / n
    counts = (mean + math.sqrt(mean) * np.array([-6, -1, 0, 0.1, 1, 6, 20])).astype(int)
    ours = find_measure("fisher_p").compute(Cells(n, a, b, counts))
    # SciPy itself keeps only about six digits at the largest size.
    assert ours == pytest.approx(stats.hypergeom.sf(counts - 1, n, a, b), rel=max(1e-9, n * 1e-14))


def test_fisher_keeps_its_digits_for_rare_items_in_huge_data():
    table = (2**31 - 1, 900, 700, 3)
    [log_p] = log_fisher_p(Cells(table[0], [900], [700], [3]))
    assert log_p == pytest.approx(exact_log_tail(*table), abs=1e-10)


@pytest.mark.parametrize("name", ["fisher_p", "hyper_confidence"])
def test_p_values_too_small_for_a_float_are_still_ordered(name):
    counts = [800, 900, 901, 1000]
    cells = Cells(100_000, 1000, 1000, counts)
    assert not find_measure("fisher_p").compute(cells).any()
    exact = [-exact_log_tail(100_000, 1000, 1000, c) for c in counts]
    assert find_measure(name).sort_key(cells) == pytest.approx(exact, rel=1e-12)


@given(tables(60))
def test_hyper_lift_divides_by_the_exact_quantile(table):
    n, a, b, c = table
    chances = [
        Fraction(math.comb(a, k) * math.comb(n - a, b - k), math.comb(n, b)) for k in range(b + 1)
    ]
    quantile = next(q for q in range(b + 1) if sum(chances[: q + 1]) >= Fraction(99, 100))
    [value] = find_measure("hyper_lift").compute(Cells(n, [a], [b], [c]))
    assert value == pytest.approx(
        c / quantile if quantile else math.inf if c else math.nan, nan_ok=True
    )


@given(st.integers(1, 5000), st.floats(1e-6, 0.999), st.floats(0, 1))
def test_binomial_tails_agree_with_scipy(trials, share, position):
    count = round(position * trials)
    [log_p] = log_binomial(np.array([trials]), np.array([trials * share]), np.array([count]))
    if count <= trials * share:
        assert log_p == 0
        assert stats.binom.sf(count - 1, trials, share) >= 0.5 - 1e-12
    else:
        terms = stats.binom.logpmf(np.arange(count, trials + 1), trials, share)
        assert log_p == pytest.approx(special.logsumexp(terms), rel=1e-9, abs=1e-9)
